"""Taking polynomials apart."""

from collections.abc import Iterable

from flint import fmpq, fmpq_mpoly

from transbound.proofs.kernel.algebra import ONE, POLYNOMIALS

Poly = fmpq_mpoly


def generator(index: int) -> Poly:
    return POLYNOMIALS.gen(index)


def degree(poly: Poly, index: int) -> int:
    return int(poly.degrees()[index])


def coefficients(poly: Poly, index: int) -> list[Poly]:
    """Of the powers of one generator, from the constant up."""
    found = []
    while not poly.is_zero():
        poly, rest = divmod(poly, generator(index))
        found.append(rest)
    return found


def constant_term(poly: Poly) -> fmpq:
    return poly[(0,) * POLYNOMIALS.nvars()]


def primitive(poly: Poly) -> Poly:
    """The positive multiple whose coefficients are coprime integers."""
    content = fmpq(0)
    for coefficient in poly.coeffs():
        content = content.gcd(coefficient)
    return poly / content if content else poly


def factors(poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    """A constant, and the irreducible factors with their exponents, shortest first."""
    constant, found = poly.factor()
    return constant, sorted(((factor, int(k)) for factor, k in found), key=lambda pair: len(pair[0]))


def grouped(poly: Poly, indices: Iterable[int]) -> list[Poly]:
    """`poly` as a sum with one part for each monomial in these generators."""
    parts = [poly]
    for index in indices:
        parts = [c * generator(index) ** k for part in parts for k, c in enumerate(coefficients(part, index)) if c]
    return parts


def homogeneous(parts: list[Poly], top: list[Poly], bottom: list[Poly]) -> list[Poly]:
    """The coefficients in t of bottom^d p(top/bottom), where `parts` are p's and the others are linear in t."""
    total, scale = [parts[-1]], [ONE]
    for part in reversed(parts[:-1]):
        total, scale = _times_linear(total, top), _times_linear(scale, bottom)
        total = [a + part * b for a, b in zip(total, scale, strict=True)]
    return total


def _times_linear(parts: list[Poly], linear: list[Poly]) -> list[Poly]:
    return [a * linear[0] + b * linear[1] for a, b in zip([*parts, 0 * ONE], [0 * ONE, *parts], strict=True)]
