"""The stability bound for the soft harmonic solution. The slides' n_l is m."""

from sympy import log, sqrt

from transbound.bounds.formula import Formula
from transbound.bounds.sources import VALKO
from transbound.bounds.symbols import beta, c_u, delta, gamma_g, lambda_L, m

harmonic_beta = Formula(
    "stability.beta",
    2 * (sqrt(2) / (gamma_g + 1) + sqrt(2 * m) * (1 - c_u) / c_u * (lambda_L + gamma_g) / (gamma_g**2 + 1)),
    source=VALKO.at("the bound on beta"),
    summary="Bound on how far the soft harmonic solution moves at a node when one labelled node changes.",
)

stability_slack = Formula(
    "stability.slack",
    beta + sqrt(2 * log(2 / delta) / m) * (m * beta + 4),
    source=VALKO.at("the transductive error, after Belkin, Matveeva and Niyogi (2004)"),
    summary="Bound on the risk minus the empirical risk of a beta-stable learner, with probability 1 - delta.",
)

harmonic_gap = Formula(
    "stability.gap",
    stability_slack.subs(beta=harmonic_beta).written,
    source=VALKO.at("the transductive error at the bound on beta"),
    summary="Bound on the risk minus the empirical risk of the soft harmonic solution.",
)
