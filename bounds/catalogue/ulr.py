"""Bounds on the complexity of a learner written as h = U alpha: sections 5 and 6 of the paper."""

from sympy import log, sqrt

from transbound.bounds.formula import Formula
from transbound.bounds.sources import EL_YANIV_PECHYONY
from transbound.bounds.symbols import Q, delta, draws, frobenius_sq, lambda_max, m, mean_sup, mu1, mu2, n, r, trace, u

generic_bound = Formula(
    "eq22",
    mu1 * sqrt(2 / (m * u) * frobenius_sq),
    source=EL_YANIV_PECHYONY.at("equation (22)"),
    summary="Bound on the complexity of {U alpha : |alpha| <= mu1}.",
)

kernel_bound = Formula(
    "eq25",
    mu2 * sqrt(2 * trace / (m * u)),
    source=EL_YANIV_PECHYONY.at("equation (25)"),
    summary="Bound on the complexity of {U alpha : alpha' U alpha <= mu2^2}, for a kernel matrix U.",
)

hoeffding_margin = mu1 * lambda_max * sqrt(n) * sqrt(2 * log(1 / delta) / draws)

monte_carlo_upper_limit = Formula(
    "eq26",
    Q * (mean_sup + hoeffding_margin),
    source=EL_YANIV_PECHYONY.at("equation (26)"),
    summary="Upper limit on the complexity from drawn sign vectors, with probability 1 - delta.",
)

monte_carlo_lower_limit = Formula(
    "eq26.lower",
    Q * (mean_sup - hoeffding_margin),
    source=EL_YANIV_PECHYONY.at("section 5.3"),
    summary="The matching lower limit, where each supremum is computed exactly.",
)

spectral_transducer_bound = Formula(
    "eq29",
    sqrt(2 * r * Q),
    source=EL_YANIV_PECHYONY.at("equation (29)"),
    summary="Bound on the complexity of the spectral graph transducer with r eigenvectors.",
)
