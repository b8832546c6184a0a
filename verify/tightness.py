"""Truth against bound over sizes, with the instance that comes closest at each."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

from transbound.bounds.formula import Formula
from transbound.bounds.symbols import ALIASES
from transbound.common.digits import to_digits
from transbound.common.errors import InputError, LimitError, brief
from transbound.common.work import check_deadline, report_progress
from transbound.verify.claim import Check, Claim
from transbound.verify.instance import Instance, count_points, read_input, to_json, with_test_size
from transbound.verify.looseness import Term, split_looseness
from transbound.verify.search import climb
from transbound.verify.statement import Outcome, log10

MAX_ROWS = 10_000
_SEARCH_STEPS = 200


@dataclass(frozen=True)
class Row:
    claim: str
    relation: str
    inputs: dict[str, Any]
    size: int
    truth: str
    bound: str
    log10_ratio: float | None
    """Of the truth to the bound; None unless both are positive."""
    holds: bool
    informative: bool
    closeness: float
    searched: bool
    """Whether an optimiser found the instance, rather than the family listing it."""
    terms: tuple[Term, ...]

    def to_json(self) -> dict[str, Any]:
        names = ("claim", "relation", "truth", "bound", "log10_ratio", "holds", "informative", "searched")
        terms = [term.to_json() for term in self.terms]
        return {name: getattr(self, name) for name in names} | {"inputs": to_json(self.inputs), "terms": terms}


@dataclass(frozen=True)
class Tightness:
    rows: tuple[Row, ...]
    varied: tuple[str, ...]
    """The names that were given a range."""
    warnings: tuple[str, ...]

    def series(self) -> dict[tuple[str, str], list[Row]]:
        """The rows of each relation of each claim."""
        grouped: dict[tuple[str, str], list[Row]] = {}
        for row in self.rows:
            grouped.setdefault((row.claim, row.relation), []).append(row)
        return {key: sorted(rows, key=lambda row: row.size) for key, rows in grouped.items()}

    @property
    def closest(self) -> list[Row]:
        return [max(rows, key=lambda row: row.closeness) for rows in self.series().values()]

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": [row.to_json() for row in self.rows],
            "closest": [row.to_json() for row in self.closest],
            "warnings": list(self.warnings),
        }


@dataclass(frozen=True)
class Span:
    """A range of one input. It gives each whole number if there are at most 100, and otherwise a spread of values."""

    low: object
    high: object

    def values(self, name: str) -> list[Any]:
        low, high = read_input(name, self.low), read_input(name, self.high)
        if low > high:
            raise InputError(f"the range of {name} is empty: {low} is above {high}")
        if not isinstance(low, int):
            return sorted({low + (high - low) * Fraction(i, 10) for i in range(11)})
        if high - low < 100:
            return list(range(low, high + 1))
        if high > 10**18:
            raise LimitError(f"the range of {name} must end by 10^18")
        first = max(low, 1)
        return sorted({low, high} | {round(first * (high / first) ** (i / 24)) for i in range(1, 24)})


def tightness_of(claims: Sequence[Claim], settings: Mapping[str, object], *, seed: int = 0) -> Tightness:
    """`settings` pins an input to a value, a `Span` or `range` of values, or a `Formula` in other inputs."""
    settings = {ALIASES.get(name, name): value for name, value in settings.items()}
    checks = [(claim, check) for claim in claims for check in claim.checks if check.statement.is_inequality]
    if identities := [claim.id for claim in claims if all(claim is not other for other, _ in checks)]:
        raise InputError(f"{identities[0]} is not an inequality, so it has no tightness; use `transbound audit`")
    known = {"m", "u", "n"}.union(*(check.inputs for _, check in checks))
    if unknown := [name for name in settings if name not in known]:
        raise InputError(f"unknown input {brief(unknown[0])}: the inputs are {', '.join(sorted(known))}")

    tied = {name: value for name, value in settings.items() if isinstance(value, Formula)}
    grids = {name: _grid(name, value) for name, value in settings.items() if name not in tied}
    if math.prod(map(len, grids.values())) > MAX_ROWS:
        raise LimitError(f"the ranges give more than {MAX_ROWS:,} rows; narrow them")
    cells = [
        (claim, check, cell)
        for claim, check in checks
        for values in product(*grids.values())
        for cell in _cells(check, dict(zip(grids, values, strict=True)), tied)
    ]
    rows: list[Row] = []
    skipped: dict[str, InputError] = {}
    for done, (claim, check, cell) in enumerate(cells, 1):
        try:
            rows.extend(_row(claim, check, cell, tied, seed))
        except InputError as error:
            skipped.setdefault(claim.id, error)
        report_progress("Measuring tightness", done, len(cells))
    if not rows:
        raise next(iter(skipped.values()), InputError("no instance has these inputs"))
    warnings = tuple(f"{id}: some rows are left out: {error}" for id, error in skipped.items())
    return Tightness(tuple(rows), tuple(name for name, grid in grids.items() if len(grid) > 1), warnings)


def _grid(name: str, value: object) -> list[Any]:
    if isinstance(value, Span):
        return value.values(name)
    return [read_input(name, item) for item in (value[: MAX_ROWS + 1] if isinstance(value, range) else [value])]


def _cells(check: Check, pinned: Instance, tied: Mapping[str, Formula]) -> Iterator[Instance]:
    """One set of pinned inputs for each row. Where they leave the size open, the family's sizes are taken in turn."""
    family, named = check.family, pinned.keys() | tied.keys()
    if count_points(pinned) or "n" in pinned or (family.size_name in named):
        yield pinned
    elif tied.keys() & {"m", "u"} and not {"m", "u"} <= named:
        free = "m" if "u" in tied else "u"
        yield from ({**pinned, free: size} for size in sorted({max(n // 2, 1) for n in family.sizes}))
    elif {"m", "u"} <= named:
        yield pinned
    else:
        given = pinned.get("m") or pinned.get("u") or 0
        sizes = [n for n in family.sizes if n > given] or [2 * given]
        yield from ({**pinned, "n": n} for n in sizes)


def _row(claim: Claim, check: Check, cell: Instance, tied: Mapping[str, Formula], seed: int) -> Iterator[Row]:
    listed = start = None
    for outcome in check.outcomes(_instances(check, cell, tied, seed)):
        check_deadline()
        if outcome.holds is not None:
            listed = max(listed or outcome, outcome, key=Outcome.rank)
            if check.family.space and check.family.space(outcome.instance):
                start = max(start or outcome, outcome, key=Outcome.rank)
    best = listed
    if listed and listed.holds and listed.closeness and start and not cell.keys() & {"V", "U", "W"}:
        pinned = {name: value for name, value in start.instance.items() if name in cell or name in tied}
        steps = _SEARCH_STEPS if (count_points(start.instance) or 0) <= 10 else _SEARCH_STEPS // 10
        best = max(
            listed, *climb(check, start.instance, steps=steps, seed=seed, pinned=pinned), listed, key=Outcome.rank
        )
    if best is None or best.truth is None or best.bound is None:
        return
    above, below = log10(best.truth), log10(best.bound)
    inputs = dict(with_test_size(check.relevant(best.instance)))
    yield Row(
        claim.id,
        str(check.statement),
        inputs,
        count_points(inputs) or inputs.get("m", 0),
        to_digits(best.truth).value,
        to_digits(best.bound).value,
        None if above is None or below is None else above - below,
        bool(best.holds),
        best.informative,
        best.rank()[1],
        best is not listed,
        split_looseness(check, best.instance),
    )


def _instances(check: Check, cell: Instance, tied: Mapping[str, Formula], seed: int) -> Iterator[Instance]:
    for sizes in _splits(check, _completed(cell, {k: f for k, f in tied.items() if k in ("m", "u", "n")})):
        everything = _completed({**cell, **sizes}, {k: f for k, f in tied.items() if k not in sizes and k != "n"})
        pinned = {name: value for name, value in everything.items() if name in check.inputs}
        if set(check.required) - {"eps" if check.tail else ""} <= everything.keys():
            yield pinned
            continue
        seen = set()
        for member in check.family.of_split(sizes["m"], sizes["u"], seed):
            instance = {**member, **{name: value for name, value in pinned.items() if name not in sizes}}
            if (key := tuple(instance.items())) not in seen:
                seen.add(key)
                yield instance


def _completed(values: Instance, tied: Mapping[str, Formula]) -> Instance:
    completed = dict(values)
    for name, formula in tied.items():
        if missing := [needed for needed in formula.parameters if needed not in completed]:
            raise InputError(f"{name} is given in terms of {missing[0]}, which has no value")
        value = formula.value(**{needed: completed[needed] for needed in formula.parameters})
        completed[name] = read_input(name, to_digits(value).value)
    return completed


def _splits(check: Check, pinned: Instance) -> Iterable[dict[str, int]]:
    if check.family.size_name == "m":
        return [{"m": pinned.get("m") or pinned["n"], "u": 0}]
    n = pinned.get("n") or count_points(pinned) or 0
    choices = [pinned["m"]] if "m" in pinned else [n - pinned["u"]] if "u" in pinned else check.family.splits(n)
    return [{"m": m, "u": n - m} for m in choices if 0 < m < n and pinned.get("u", n - m) == n - m]
