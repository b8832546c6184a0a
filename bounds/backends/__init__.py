"""One expression, several arithmetics: NumPy, float intervals, mpmath, and fractions with Arb balls."""
