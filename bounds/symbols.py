"""The parameters of the catalogue, each with its domain, and the paper's named abbreviations."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from sympy import E, Expr, Max, Rational, Symbol, log, sqrt

from transbound.bounds.domain import COUNT, NONNEGATIVE, POSITIVE, PROBABILITY, REAL, SIZE, Domain


@dataclass(frozen=True)
class Parameter:
    symbol: Symbol
    domain: Domain
    latex: str
    meaning: str


PARAMETERS: dict[str, Parameter] = {}
"""By name, in the order in which formulas list their parameters."""

ALIASES = {"n_l": "m"} | dict.fromkeys(("epsilon", "varepsilon", "ε"), "eps") | {"δ": "delta", "c_0": "c0"}


def _parameter(name: str, domain: Domain, latex: str, meaning: str) -> Symbol:
    PARAMETERS[name] = Parameter(Symbol(name, **domain.assumptions()), domain, latex, meaning)
    return PARAMETERS[name].symbol


m = _parameter("m", SIZE, "m", "training size")
u = _parameter("u", SIZE, "u", "test size")
k = _parameter("k", COUNT, "k", "number of ones in the population")
p = _parameter("p", PROBABILITY, "p", "a probability")
eps = _parameter("eps", POSITIVE, r"\epsilon", "deviation")
beta = _parameter("beta", NONNEGATIVE, r"\beta", "the most that one swap moves the function")
range_sq = _parameter("range_sq", NONNEGATIVE, r"\hat r^2", "largest sum of the squared ranges of a martingale's steps")
mu1 = _parameter("mu1", NONNEGATIVE, r"\mu_1", "bound on the norm of alpha")
mu2 = _parameter("mu2", NONNEGATIVE, r"\mu_2", "bound on sqrt(alpha' U alpha)")
frobenius_sq = _parameter("frobenius_sq", NONNEGATIVE, r"\lVert U\rVert_F^2", "sum of the squared entries of U")
trace = _parameter("trace", NONNEGATIVE, r"\operatorname{tr}U", "trace of U")
lambda_max = _parameter("lambda_max", NONNEGATIVE, r"\lambda_{\max}", "largest singular value of U")
c_fit = _parameter("c_fit", POSITIVE, r"c_{\mathrm{fit}}", "weight of the fit to the labels, the c of (27) and (30)")
c_u = _parameter("c_u", Domain(0, 1, low_open=True), "c_u", "weight of an unlabelled node in the fit")
gamma_g = _parameter("gamma_g", NONNEGATIVE, r"\gamma_g", "ridge added to the Laplacian")
lambda_L = _parameter("lambda_L", NONNEGATIVE, r"\lambda_M(L)", "largest eigenvalue of the Laplacian")
delta = _parameter("delta", Domain(0, 1, low_open=True, high_open=True), r"\delta", "probability of failure")
draws = _parameter("draws", SIZE, r"n_{\mathrm{draws}}", "number of sign vectors drawn")
mean_sup = _parameter("mean_sup", REAL, r"\bar g", "mean of the suprema over the draws")
empirical = _parameter("empirical", REAL, r"\widehat{L}", "mean on the training set")
R = _parameter("R", NONNEGATIVE, "R", "Rademacher complexity")
mean_psi = _parameter("mean_psi", NONNEGATIVE, r"\mathbf{E}\psi", "mean of the supremum with a ghost sample")
B1 = _parameter("B1", Domain(high=0), "B_1", "lower limit of the entries")
B2 = _parameter("B2", NONNEGATIVE, "B_2", "upper limit of the entries")
gamma = _parameter("gamma", POSITIVE, r"\gamma", "margin")
r = _parameter("r", SIZE, "r", "number of eigenvectors kept")
kl = _parameter("kl", NONNEGATIVE, r"\mathrm{KL}", "divergence of the posterior from the prior")
g0 = _parameter("g0", POSITIVE, "g_0", "smallest divergence on the union bound's grid")
s = _parameter("s", Domain(1, low_open=True), "s", "ratio of the union bound's grid")
max_sq_norm = _parameter(
    "max_sq_norm", NONNEGATIVE, r"\sup_h\lVert h\rVert_2^2", "largest squared norm of a base hypothesis"
)
max_entry = _parameter(
    "max_entry", NONNEGATIVE, r"\sup_h\lVert h\rVert_\infty", "largest magnitude of an entry of a base hypothesis"
)
tilt = _parameter("tilt", POSITIVE, r"\lambda_{\mathrm{tilt}}", "factor in the exponent of a moment")
width = _parameter("width", NONNEGATIVE, r"B_{\mathrm{width}}", "length of an interval that holds every value")
max_diagonal = _parameter(
    "max_diagonal", POSITIVE, r"\kappa_{\max}", "largest diagonal entry of (L + (gamma_g + c_u) I)^-1"
)
y_change = _parameter("y_change", NONNEGATIVE, r"\lVert y_2-y_1\rVert", "distance between the two label vectors")
y_norm = _parameter("y_norm", NONNEGATIVE, r"\lVert y_1\rVert", "norm of the first label vector")
C_change = _parameter("C_change", NONNEGATIVE, r"\lVert C_1^{-1}-C_2^{-1}\rVert", "distance between the inverses of C")
C1_max = _parameter("C1_max", POSITIVE, r"\lambda_M(C_1)", "largest weight in the first fit")
C2_max = _parameter("C2_max", POSITIVE, r"\lambda_M(C_2)", "largest weight in the second fit")
Q_min = _parameter("Q_min", NONNEGATIVE, r"\lambda_m(Q)", "smallest eigenvalue of the regulariser")
Q_max = _parameter("Q_max", NONNEGATIVE, r"\lambda_M(Q)", "largest eigenvalue of the regulariser")

half = Rational(1, 2)

n = Symbol("n", integer=True, positive=True)
Q, S, c0, p0 = (Symbol(name, positive=True) for name in ("Q", "S", "c0", "p0"))

DEFINITIONS: dict[Symbol, Expr] = {
    n: m + u,
    Q: 1 / m + 1 / u,
    S: (m + u) / ((m + u - half) * (1 - 1 / (2 * Max(m, u)))),
    c0: sqrt(32 * log(4 * E) / 3),
    p0: m * u / (m + u) ** 2,
}
ABBREVIATIONS = {symbol.name: symbol for symbol in DEFINITIONS}


def symbol_named(name: str) -> Symbol:
    """Our symbol of that name. A name that the catalogue does not use is a positive real."""
    name = ALIASES.get(name, name)
    if name in PARAMETERS:
        return PARAMETERS[name].symbol
    return ABBREVIATIONS.get(name) or Symbol(name, positive=True)


def our_symbol(symbol: Symbol, *, beside: Collection[Symbol]) -> Symbol:
    """What a user's SymPy symbol stands for, in an expression that also has the symbols `beside`.

    It is ours if it has the name of a quantity's input or of one of ours beside it. Otherwise it keeps what was
    declared of it, and is a positive real if nothing was.
    """
    name = symbol.name.removeprefix("\\")
    ours = symbol_named(name)
    is_known = ours.name in PARAMETERS or ours in DEFINITIONS
    if is_known and (ours in beside or ours in (*DEFINITIONS, m, u, k, eps, delta, mu1, mu2, c_u, gamma_g)):
        return ours
    return symbol if symbol.is_real else Symbol(name, positive=True)


def default_domain(symbol: Symbol) -> Domain:
    known = PARAMETERS.get(symbol.name)
    if known and known.symbol == symbol:
        return known.domain
    signs = [
        (symbol.is_positive, POSITIVE),
        (symbol.is_negative, Domain(high=0, high_open=True)),
        (symbol.is_nonnegative, NONNEGATIVE),
        (symbol.is_nonpositive, Domain(high=0)),
    ]
    return replace(next((domain for holds, domain in signs if holds), REAL), integer=bool(symbol.is_integer))
