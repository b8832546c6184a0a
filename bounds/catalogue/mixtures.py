"""The PAC-Bayesian bound for mixtures: section 7 of the paper."""

from sympy import Max, log, sqrt

from transbound.bounds.catalogue.rademacher import ERROR_RATE, symmetrisation_term
from transbound.bounds.formula import Formula
from transbound.bounds.sources import EL_YANIV_PECHYONY
from transbound.bounds.symbols import Q, S, delta, empirical, g0, gamma, kl, max_sq_norm, s

radius = s * Max(kl, g0)
union_confidence_term = sqrt(S / 2 * Q * (log(1 / delta) + 2 * log(log(s * radius / g0) / log(s))))

mixture_risk_bound = Formula(
    "theorem4",
    empirical + Q / gamma * sqrt(2 * radius * max_sq_norm) + symmetrisation_term + union_confidence_term,
    source=EL_YANIV_PECHYONY.at("Theorem 4"),
    summary="Bound on the test error of a mixture of base hypotheses, from its divergence from the prior.",
    domains=ERROR_RATE,
)
