"""The slides on the soft harmonic solution."""

from fractions import Fraction

from sympy import Eq, sqrt

from transbound.bounds.catalogue import stability as formulas
from transbound.bounds.learners import SoftHarmonic
from transbound.bounds.sources import VALKO
from transbound.bounds.symbols import gamma_g
from transbound.common.reals import Real
from transbound.common.values import Matrix, Vector
from transbound.verify import exact
from transbound.verify.claim import Check, Claim
from transbound.verify.families.family import as_matrix
from transbound.verify.families.matrices import gram
from transbound.verify.families.networks import GRAPHS, SIGNED_GRAPHS
from transbound.verify.quantities import laplacian_norm, loss_stability, solution_stability
from transbound.verify.quantity import measured

SETTINGS = {"c_u": ("1/4", "1"), "gamma_g": ("0", "1", "30")}
PROBLEMS = GRAPHS.crossed(**SETTINGS)
shrinkage = 1 / (1 + gamma_g)


@measured
def closed_form_error(W: Matrix, y: Vector, m: int, c_u: Fraction, gamma_g: Fraction) -> Fraction:
    """The largest distance, over partitions and nodes, between the slides' closed form and the minimiser."""
    learner = SoftHarmonic(c_u=c_u, gamma_g=gamma_g)
    pairs = zip(exact.partitions(len(y), m), exact.harmonic_solutions(W, y, m, c_u, gamma_g), strict=True)
    return max(
        abs(printed - true)
        for (train, _), minimiser in pairs
        for printed, true in zip(learner.solve_exact(W, y, train), minimiser, strict=True)
    )


@measured
def largest_prediction(W: Matrix, y: Vector, m: int, c_u: Fraction, gamma_g: Fraction) -> Fraction:
    """The largest magnitude of the solution, over partitions and nodes."""
    return max(abs(value) for solution in exact.harmonic_solutions(W, y, m, c_u, gamma_g) for value in solution)


# With labels +-1 and a solution within s of 0, each squared loss lies between (1 - s)^2 and (1 + s)^2.
@measured(range=(-4 * shrinkage, 4 * shrinkage))
def risk_gap_quantile(W: Matrix, y: Vector, m: int, c_u: Fraction, gamma_g: Fraction, delta: Fraction) -> Fraction:
    """The least x with P(risk over all nodes - empirical risk > x) <= delta."""
    gaps = []
    solutions = exact.harmonic_solutions(W, y, m, c_u, gamma_g)
    for (train, _), solution in zip(exact.partitions(len(y), m), solutions, strict=True):
        losses = [(value - label) ** 2 for value, label in zip(solution, y, strict=True)]
        gaps.append(Fraction(sum(losses), len(y)) - Fraction(sum(losses[i] for i in train), m))
    return exact.Law.of(gaps).quantile(delta)


@measured
def resolvent_norm_squared(W: Matrix, m: int, c_u: Fraction, gamma_g: Fraction) -> Real:
    """The squared spectral norm of (C^-1 Q + I)^-1, with the first m nodes labelled."""
    nodes = range(len(W))
    L = exact.laplacian(W)
    system = [[(L[i][j] + gamma_g * (i == j)) / (1 if i < m else c_u) + (i == j) for j in nodes] for i in nodes]
    columns = as_matrix(exact.solve_exact(system, [int(i == j) for i in nodes]) for j in nodes)
    return exact.largest_eigenvalue(gram(columns))


closed_form = Claim(
    "stability.closed_form",
    Check(Eq(closed_form_error, 0), over=PROBLEMS.up_to(4)),
    source=VALKO.at("the closed-form solution"),
    summary="(C^-1 Q + I)^-1 y minimises the soft harmonic objective.",
)

bounded_solution = Claim(
    "stability.range",
    Check(largest_prediction <= 1, over=PROBLEMS),
    source=VALKO.at("the range of the solution"),
    summary="With labels in [-1, 1], the solution lies in [-1, 1].",
)

_beta = formulas.harmonic_beta.subs(lambda_L=laplacian_norm)

beta_bound = Claim(
    "stability.beta",
    Check(solution_stability <= _beta, over=PROBLEMS),
    Check(loss_stability <= _beta, over=PROBLEMS),
    source=formulas.harmonic_beta.source,
    summary="One swap moves the solution, and its squared loss, by at most beta at any node.",
)

risk_bound = Claim(
    "stability.risk",
    Check(
        risk_gap_quantile <= formulas.harmonic_gap.subs(lambda_L=laplacian_norm),
        over=SIGNED_GRAPHS.crossed(**SETTINGS, delta=("1/20", "1/2")),
    ),
    source=formulas.harmonic_gap.source,
    summary="With probability 1 - delta, the risk is at most the empirical risk plus the transductive error.",
    note="With labels +-1 it cannot fail at any size: the risks differ by at most 4/(1 + gamma_g), which is less "
    "than the transductive error at the slides' beta.",
    vacuous=True,
)

resolvent_bound = Claim(
    "stability.resolvent",
    # 1/(lambda_m(Q)/lambda_M(C) + 1), where lambda_m(Q) = gamma_g and lambda_M(C) = 1.
    Check(sqrt(resolvent_norm_squared) <= shrinkage, over=PROBLEMS),
    source=VALKO.at("a step that we reconstructed"),
    summary="The spectral norm of (C^-1 Q + I)^-1 is at most 1/(lambda_m(Q)/lambda_M(C) + 1).",
    kind="reading",
    note="The slides print no proof, and do not state this step. It bounds the eigenvalues of the matrix, but the "
    "matrix is not symmetric, so its norm can be larger. The bound on beta holds regardless.",
)
