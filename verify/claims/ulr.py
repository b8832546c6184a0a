"""Bounds on the complexity through a decomposition h = U alpha: sections 5.1 and 5.2 of the paper."""

from transbound.bounds.catalogue import ulr as formulas
from transbound.verify.claim import Check, Claim
from transbound.verify.families.matrices import KERNELS, MATRICES
from transbound.verify.quantities import ball_rademacher, frobenius_squared, kernel_rademacher, matrix_trace

generic_bound = Claim(
    "eq22",
    Check(
        ball_rademacher <= formulas.generic_bound.subs(frobenius_sq=frobenius_squared),
        over=MATRICES.crossed(mu1=["3/2"]),
    ),
    source=formulas.generic_bound.source,
    summary="The complexity of a ball of coefficients is bounded through the Frobenius norm of U.",
)

kernel_bound = Claim(
    "eq25",
    Check(kernel_rademacher <= formulas.kernel_bound.subs(trace=matrix_trace), over=KERNELS.crossed(mu2=["3/2"])),
    source=formulas.kernel_bound.source,
    summary="The complexity of a ball in the kernel's norm is bounded through the trace of U.",
)
