"""The hunt for points: some that meet the hypotheses, and a small one at which a claim fails."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice, pairwise
from random import Random
from typing import Any

import sympy
from sympy import Symbol

from transbound.bounds.backends.balls import Value
from transbound.bounds.domain import Domain
from transbound.proofs.kernel import Theorem
from transbound.proofs.search.probe import Point, Probe, Reading

_GRID, _WALK, _DESCENT_STARTS, _DESCENT_STEPS, _MOST_CONFIRMED, _MOST_SAMPLES = 150, 450, 3, 500, 12, 300
_LARGEST_WITH_SUMS, _LANDMARKS_TRIED = 60, 20
_SMALL_TEXT = "1 0 2 1/2 -1 3 1/3 4 2/3 3/2 -2 5 1/4 3/4 -1/2 6 7 8 9 10 1/10 9/10 1/20 20"
_SMALL = list(map(Fraction, _SMALL_TEXT.split()))
_LARGE = [Fraction(10) ** k for k in (2, 3, 4, 6, 9, 12, 20, 40, 100, 300, 1000)]


class Points:
    """The same theorem always gets the same points."""

    def __init__(self, theorem: Theorem) -> None:
        self.probe = Probe(theorem)
        self.counterexample: Point | None = None
        self.undefined_at: Point | None = None
        self._random = Random(0)
        self._seen: dict[tuple[Fraction, ...], tuple[Point, Reading]] = {}
        self._confirmations = {"fails": _MOST_CONFIRMED, "undefined": _MOST_CONFIRMED}
        sides = sympy.Tuple(*(side for each in (*self.probe.claims, *self.probe.hypotheses) for side in each[:2]))
        self._largest = _LARGEST_WITH_SUMS if sides.has(sympy.Sum) else _LARGE[-1] ** 20
        self._landmarks = sorted(_landmarks(Fraction(x.p, x.q) for x in sides.atoms(sympy.Rational)))
        self._small = {s: _small_values(theorem.domains[s]) for s in self.probe.free}

    def look(self) -> None:
        """A quick look: the smallest points, and then a random walk that reaches huge and tiny values."""
        for point in islice(_by_height(self._small), _GRID):
            self._visit(point)
            if self.counterexample is not None:
                return
        self._stretch()
        self._walk(_WALK)
        if not self._feasible():
            self.look_harder()
        elif len(self.probe.free) <= 2:
            self._descend(self._feasible()[0][0], 0)

    def look_harder(self) -> None:
        """A longer walk, and descents from the points that came closest."""
        self._walk(3 * _WALK)
        for measure in (0, 1):
            seen = list(self._seen.values())
            for point, _ in [*seen[:1], *sorted(seen, key=lambda pair: _cost(pair[1], measure))[:_DESCENT_STARTS]]:
                self._descend(point, measure)

    def samples(self) -> list[Sequence[Value]]:
        found = [reading.values for point, reading in self._feasible() if _height(point) < 300]
        first, rest = found[:8], found[8:]
        return first + self._random.sample(rest, min(len(rest), _MOST_SAMPLES))

    def meeting_hypotheses(self) -> Point | None:
        simplest = sorted((point for point, _ in self._feasible()), key=_height)[:_MOST_CONFIRMED]
        return next((point for point in simplest if self.probe.confirm(point)), None)

    def _feasible(self) -> list[tuple[Point, Reading]]:
        return [pair for pair in self._seen.values() if not pair[1].unmet]

    def _admits(self, point: Point) -> bool:
        return all(x in self.probe.domains[s] and abs(x) <= self._largest for s, x in point.items())

    def _visit(self, point: Point) -> Reading:
        key = tuple(point[symbol] for symbol in self.probe.free)
        if key not in self._seen:
            self._seen[key] = point, (reading := self.probe.at(point))
            if reading.suspect and self.counterexample is None and self._confirms(point, "fails", reading):
                self.counterexample = self._shrunk(point)
            elif reading.undefined and self.undefined_at is None and self._confirms(point, "undefined", reading):
                self.undefined_at = point
        return self._seen[key][1]

    def _confirms(self, point: Point, outcome: str, reading: Reading) -> bool:
        # Settling a tie takes algebra, which is slow, so only a few are tried.
        is_clear = reading.margins is not None and reading.margins[1] < 0
        self._confirmations[outcome] -= not is_clear
        return (is_clear or self._confirmations[outcome] >= 0) and self.probe.confirm(point) == outcome

    def _stretch(self) -> None:
        """Each variable, and all at once, towards the far ends of its domain and at the landmarks."""
        for start, _ in self._feasible()[:1]:
            far = _LARGE[1::3]
            for value in (*far, *(1 / x for x in far), *self._landmarks[-_LANDMARKS_TRIED:]):
                moves = [{s: value} for s in self.probe.free if self._admits({s: value})]
                for move in (*moves, {s: value for each in moves for s in each}):
                    self._visit({**start, **move})

    def _walk(self, steps: int) -> None:
        if not self.probe.free or not self._seen:
            return
        here, reading = min(self._seen.values(), key=lambda pair: pair[1][:2])
        for _ in range(steps if self._largest > _LARGEST_WITH_SUMS else steps // 4):
            if self.counterexample is not None:
                return
            there = dict(here)
            for symbol in self._random.choices(self.probe.free, k=self._random.choice((1, 2, len(there)))):
                options = (self._proposal(symbol, there) for _ in range(10))
                there[symbol] = next((x for x in options if self._admits({symbol: x})), there[symbol])
            if (found := self._visit(there)).unmet <= reading.unmet:
                here, reading = there, found

    def _proposal(self, symbol: Symbol, point: Point) -> Fraction:
        choose, domain = self._random.choice, self.probe.domains[symbol]
        other = point[choose(self.probe.free)]
        other = other if _height({symbol: other}) < 4000 else Fraction(1)
        scale = choose(_LARGE[: choose((2, 4, len(_LARGE)))])
        value = choose(
            [
                choose(self._small[symbol]),
                choose(self._small[symbol]),
                Fraction(self._random.randint(1, 60), 1 if domain.integer else self._random.randint(1, 20)),
                choose((scale, scale, 1 / scale, 1 - 1 / scale, -scale)),
                choose(self._landmarks or _SMALL),
                choose((other, other, other + 1, other - 1, 2 * other, other / 2, other * other)),
                other * choose(self._landmarks or _SMALL),
            ]
        )
        return Fraction(math.floor(value) + choose((0, 0, 1))) if domain.integer else value

    def _descend(self, point: Point, measure: int) -> None:
        """One variable at a time, with a step that doubles while it helps and halves when it does not."""
        steps = {
            symbol: Fraction(1) if self.probe.domains[symbol].integer else x / 2 or Fraction(1)
            for symbol, x in point.items()
        }
        best = _cost(self._visit(point), measure)
        for _ in range(_DESCENT_STEPS // max(len(steps), 1)):
            for symbol, step in steps.items():
                if self.counterexample is not None:
                    return
                for move in (step, -step):
                    there = {**point, symbol: point[symbol] + move}
                    if self._admits(there) and (found := _cost(self._visit(there), measure)) < best:
                        point, best, steps[symbol] = there, found, 2 * move
                        break
                else:
                    steps[symbol] = step if self.probe.domains[symbol].integer and abs(step) == 1 else step / 2

    def _shrunk(self, point: Point) -> Point:
        def fails(there: Point) -> bool:
            return self._admits(there) and self.probe.at(there).suspect

        small = point
        for _ in range(3):
            while (halved := self._halved(small)) != small and fails(halved):
                small = halved
            for symbol in self.probe.free:
                small = self._simplest(small, symbol, fails)
        return small if small != point and self.probe.confirm(small) == "fails" else point

    def _halved(self, point: Point) -> Point:
        return {s: Fraction(math.ceil(x / 2)) if self.probe.domains[s].integer else x for s, x in point.items()}

    def _simplest(self, point: Point, symbol: Symbol, fails: Callable[[Point], bool]) -> Point:
        now = point[symbol]
        roundings = (now.limit_denominator(10**k) for k in range(40))
        for value in (*self._small[symbol], *roundings):
            if value == now or fails({**point, symbol: value}):
                now = value
                break
        for build, high in ((Fraction, now), (lambda k: Fraction(1, k), 1 / now if now else now)):
            if high.denominator == 1 and high > max(_SMALL):
                now = build(_least(int(high), lambda k: fails({**point, symbol: build(k)})))  # noqa: B023
        return {**point, symbol: now}


def _cost(reading: Reading, measure: int) -> tuple[Any, ...]:
    """Meeting the hypotheses comes first, and then one of the claim's two margins."""
    return reading.unmet, reading.shortfall, reading.margins[measure] if reading.margins else math.inf


def _least(high: int, holds: Callable[[int], bool]) -> int:
    """A number up to `high` at which `holds` turns true, given that it is true at `high`."""
    low = 0
    while high - low > 1:
        middle = math.isqrt(max(low, 1) * high) if high > 4 * low + 4 else (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def _height(point: Point) -> int:
    return sum(x.numerator.bit_length() + x.denominator.bit_length() for x in point.values())


def _small_values(domain: Domain) -> list[Fraction]:
    ends = [Fraction(end) for end in (domain.low, domain.high) if abs(end) < math.inf]
    return [x for x in dict.fromkeys([*_SMALL, *(end + x for end in ends for x in _SMALL[:5])]) if x in domain]


def _landmarks(numbers: Iterable[Fraction]) -> set[Fraction]:
    """Where the numbers in a statement suggest that something changes."""
    marks = sorted({abs(x) for x in numbers if x})
    marks += [(a + b) / 2 for a, b in pairwise(marks)]
    marks += [1 / x for x in marks]
    return {y for x in marks for y in (x, -x, x + 1, x - 1, 2 * x, x / 2, x * x, Fraction(math.isqrt(math.floor(x))))}


def _by_height(values: dict[Symbol, list[Fraction]]) -> Iterator[Point]:
    """The whole grid, in order of the sum of the positions in the lists."""

    def with_total(symbols: list[Symbol], total: int) -> Iterator[dict[Symbol, Fraction]]:
        if not symbols:
            yield from [{}] if total == 0 else []
            return
        for position, value in enumerate(values[symbols[0]][: total + 1]):
            yield from ({symbols[0]: value} | rest for rest in with_total(symbols[1:], total - position))

    for total in range(sum(map(len, values.values())) + 1):
        yield from with_total(list(values), total)
