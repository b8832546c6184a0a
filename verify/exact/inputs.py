"""Checks of the inputs that several quantities share."""

from fractions import Fraction

from transbound.common.errors import InputError
from transbound.common.values import Matrix, integer, matrix, rational, short_text


def training_size(m: object, n: int, points: str) -> int:
    """`m`, leaving at least one of the n points for the test set. `points` says what was counted."""
    size = integer("m", m, least=1)
    if size >= n:
        raise InputError(f"m must be less than n = {n}, the number of {points}, not {short_text(size)}")
    return size


def between(name: str, value: object, low: int, high: Fraction | int) -> Fraction:
    number = rational(name, value)
    if not low <= number <= high:
        raise InputError(f"{name} must lie between {low} and {high}, not {short_text(number)}")
    return number


def nonnegative(name: str, value: object) -> Fraction:
    number = rational(name, value)
    if number < 0:
        raise InputError(f"{name} must be at least 0, not {short_text(number)}")
    return number


def square(name: str, value: object) -> Matrix:
    rows = matrix(name, value)
    if len(rows) != len(rows[0]):
        raise InputError(f"{name} must be square, not {len(rows)} by {len(rows[0])}")
    return rows


def symmetric(name: str, value: object) -> Matrix:
    rows = square(name, value)
    for i, row in enumerate(rows):
        for j in range(i):
            if row[j] != rows[j][i]:
                raise InputError(
                    f"{name} must be symmetric, but row {j + 1}, column {i + 1} is {short_text(rows[j][i])} "
                    f"and row {i + 1}, column {j + 1} is {short_text(row[j])}"
                )
    return rows
