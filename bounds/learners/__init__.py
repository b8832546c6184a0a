"""The sources' graph learners, in floats for data and in exact arithmetic for checks, and RANDPERM."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from transbound.bounds.learners.consistency import Consistency
from transbound.bounds.learners.labels import reveal
from transbound.bounds.learners.learner import Decomposition, ExactDecomposition, Learner
from transbound.bounds.learners.neighbours import neighbour_graph
from transbound.bounds.learners.permutations import all_draws, randperm, seeded_randperm
from transbound.bounds.learners.sample import unreached
from transbound.bounds.learners.sgt import SpectralGraphTransducer
from transbound.bounds.learners.soft_harmonic import SoftHarmonic
from transbound.bounds.learners.tikhonov import Tikhonov

__all__ = [
    "Consistency",
    "ConsistencyClassifier",
    "Decomposition",
    "ExactDecomposition",
    "Learner",
    "SoftHarmonic",
    "SoftHarmonicClassifier",
    "SpectralGraphTransducer",
    "SpectralGraphTransducerClassifier",
    "Tikhonov",
    "TikhonovClassifier",
    "UnreachedWarning",
    "all_draws",
    "neighbour_graph",
    "randperm",
    "reveal",
    "seeded_randperm",
    "unreached",
]

if TYPE_CHECKING:
    from transbound.bounds.learners.estimators import (
        ConsistencyClassifier,
        SoftHarmonicClassifier,
        SpectralGraphTransducerClassifier,
        TikhonovClassifier,
        UnreachedWarning,
    )
else:

    def __getattr__(name: str) -> Any:
        # The estimators load on first use, because scikit-learn is slow to import.
        if name in __all__:
            return getattr(import_module(f"{__name__}.estimators"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
