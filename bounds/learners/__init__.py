"""The sources' graph learners, in floats for data and in exact arithmetic for checks, and RANDPERM."""

from transbound.bounds.learners.consistency import Consistency
from transbound.bounds.learners.learner import Decomposition, ExactDecomposition, Learner
from transbound.bounds.learners.permutations import all_draws, randperm, seeded_randperm
from transbound.bounds.learners.sample import unreached
from transbound.bounds.learners.sgt import SpectralGraphTransducer
from transbound.bounds.learners.soft_harmonic import SoftHarmonic
from transbound.bounds.learners.tikhonov import Tikhonov

__all__ = [
    "Consistency",
    "Decomposition",
    "ExactDecomposition",
    "Learner",
    "SoftHarmonic",
    "SpectralGraphTransducer",
    "Tikhonov",
    "all_draws",
    "randperm",
    "seeded_randperm",
    "unreached",
]
