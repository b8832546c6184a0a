"""What `import transbound as tb` offers."""

from typing import TYPE_CHECKING, Any

from transbound.api import formula, replay, solve, tightness
from transbound.bounds import learners, montecarlo
from transbound.bounds.certificates.certificate import Certificate
from transbound.bounds.formula import Formula
from transbound.bounds.symbols import Q, S, beta, c0, c_u, delta, eps, gamma, gamma_g, k, m, mu1, mu2, n, p, p0, u
from transbound.bounds.truncation import Complexity, complexity
from transbound.certifying import certify
from transbound.common.errors import InputError, LimitError
from transbound.common.reals import Enclosure
from transbound.common.resources import resources
from transbound.files.datasets import read_dataset
from transbound.sweeps import Sweep, sweep
from transbound.verify import families
from transbound.verify.auditing import audit
from transbound.verify.best_constant import constant
from transbound.verify.checking import assert_holds, check
from transbound.verify.custom import expectation, quantity, sensitivity, tail
from transbound.verify.exact import partitions, solve_exact
from transbound.verify.proving import prove
from transbound.verify.quantities import (
    ball_rademacher,
    binomial_tail,
    expected_psi,
    expected_sup_gap,
    gap_tail,
    kernel_rademacher,
    lipschitz_tail,
    loss_stability,
    mean_tail,
    rademacher,
    solution_stability,
    sup_gap_tail,
    vanilla_rademacher,
)
from transbound.verify.rates import Rate, rate
from transbound.verify.verdict import Verdict

if TYPE_CHECKING:
    from transbound.bounds.learners import (
        ConsistencyClassifier,
        SoftHarmonicClassifier,
        SpectralGraphTransducerClassifier,
        TikhonovClassifier,
    )
else:

    def __getattr__(name: str) -> Any:
        # The estimators load on first use, because scikit-learn is slow to import.
        if name in __all__:
            return getattr(learners, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "Certificate",
    "Complexity",
    "ConsistencyClassifier",
    "Enclosure",
    "Formula",
    "InputError",
    "LimitError",
    "Q",
    "Rate",
    "S",
    "SoftHarmonicClassifier",
    "SpectralGraphTransducerClassifier",
    "Sweep",
    "TikhonovClassifier",
    "Verdict",
    "assert_holds",
    "audit",
    "ball_rademacher",
    "beta",
    "binomial_tail",
    "c0",
    "c_u",
    "certify",
    "check",
    "complexity",
    "constant",
    "delta",
    "eps",
    "expectation",
    "expected_psi",
    "expected_sup_gap",
    "families",
    "formula",
    "gamma",
    "gamma_g",
    "gap_tail",
    "k",
    "kernel_rademacher",
    "learners",
    "lipschitz_tail",
    "loss_stability",
    "m",
    "mean_tail",
    "montecarlo",
    "mu1",
    "mu2",
    "n",
    "p",
    "p0",
    "partitions",
    "prove",
    "quantity",
    "rademacher",
    "rate",
    "read_dataset",
    "replay",
    "resources",
    "sensitivity",
    "solution_stability",
    "solve",
    "solve_exact",
    "sup_gap_tail",
    "sweep",
    "tail",
    "tightness",
    "u",
    "vanilla_rademacher",
]
