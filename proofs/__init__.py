"""Why a bound holds for all parameters."""
