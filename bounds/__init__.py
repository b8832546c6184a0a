"""What is claimed: formulas, their back ends, and the learners that they are about."""
