"""Why a bound holds for all parameters."""

from transbound.proofs.attempt import Attempt, prove_inequality

__all__ = ["Attempt", "prove_inequality"]
