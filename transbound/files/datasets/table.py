"""Finding the table in a file's rows: its title, its header and its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from transbound.common.errors import InputError, brief
from transbound.files.datasets.cells import BLANK, NO_NUMBER, fold, is_date, is_number
from transbound.files.datasets.options import Options, check_size
from transbound.files.datasets.rows import Grid, Row

LABEL_NAMES = ("label", "class", "target")
_LONGEST_TITLE = 30
_ROWS_COMPARED = 2000


@dataclass(frozen=True)
class Column:
    position: int
    name: str
    cells: Sequence[str]
    nominal: bool = False
    """Declared to hold categories, even if they look like numbers."""

    def __str__(self) -> str:
        return f"column {self.position}" + (f" ({brief(self.name)})" if self.name else "")


@dataclass(frozen=True)
class Table:
    source: str
    columns: list[Column]
    lines: Sequence[int]
    separator: str | None = None
    notes: tuple[str, ...] = ()

    def column(self, wanted: str) -> Column:
        """By name or by position from 1. Where a name is a number, `name:3` and `position:3` tell the two apart."""
        key = fold(wanted)
        named = [column for column in self.columns if key and fold(column.name) == key.removeprefix("name:")]
        place = _position(key, len(self.columns))
        if len(named) > 1:
            places = " or ".join(str(column.position) for column in named)
            raise InputError(f"{self.source} has several columns named {brief(wanted)}; give the position, {places}")
        if named and place is not None and key.isdecimal() and named[0].position != place + 1:
            raise InputError(f"{key} is one column's name and another's position; write name:{key} or position:{key}")
        if named:
            return named[0]
        if place is None:
            raise InputError(f"unknown column {brief(wanted)} in {self.source}; {self.choices()}")
        return self.columns[place]

    def choices(self) -> str:
        names = [brief(column.name) for column in self.columns if column.name]
        shown = names if len(names) <= 20 else [*names[:10], "...", *names[-5:]]
        positions = f"a position from 1 to {len(self.columns)}, or last"
        return f"give one of {', '.join(shown)}, {positions}" if names else f"it has no header, so give {positions}"


def _position(key: str, width: int) -> int | None:
    digits = re.fullmatch(r"(?:position:)?(\d{1,9})", key)
    place = int(digits[1]) if digits else {"first": 1, "last": width}.get(key, 0)
    return place - 1 if 1 <= place <= width else None


def find_table(grid: Grid, label: str | None, options: Options) -> Table:
    width, key = grid.width(), fold(label or "")
    check_size(grid.path, len(grid.rows) - 1, width)
    place = _position(key, width)
    start = title_length(grid.rows, width) if options.skip is None else 0
    rows = grid.rectangle(grid.rows[start:], width)
    while not any(row.cells[0] for row in rows):
        rows = [Row(line, cells[1:]) for line, cells in rows]
        place = _position(key, len(rows[0].cells))
    header = options.header
    if header is None:
        first = [fold(cell) for cell in rows[0].cells]
        named = place is None and bool(key) and key in first
        header = _is_header(grid, rows, first.index(key) if named else place, named)
    names = rows.pop(0).cells if header else [""] * len(rows[0].cells)
    if not rows:
        raise InputError(f"{grid.path} has a header and no rows of data")
    for line, cells in rows:
        if cells == names:
            raise InputError(f"{grid.path}, line {line}: the header is repeated; delete that line")
    by_column = zip(*(row.cells for row in rows), strict=True)
    columns = [Column(j, name, cells) for j, (name, cells) in enumerate(zip(names, by_column, strict=True), 1)]
    notes = [f"passed over a title, to line {grid.rows[start - 1].line}"] if start else []
    notes += [] if header else ["no header"]
    return Table(str(grid.path), columns, [row.line for row in rows], grid.separator, tuple(notes))


def title_length(rows: list[Row], width: int) -> int:
    """How many rows at the top are prose, and not a header or a row of data that lacks some cells."""
    below = [row.cells[0] for row in rows[:_ROWS_COMPARED]]
    for count, (_, cells) in enumerate(rows[: min(_LONGEST_TITLE, len(rows) - 1)]):
        filled = [cell for cell in cells if cell]
        if is_number(filled[0]) or filled[0] in BLANK or below.count(filled[0]) > 1:
            return count
        if len(cells) < width or any(cells[width:]):
            prose = len(filled) <= max(1, width // 2) or " " in filled[0] or filled[0].endswith(":")
            title = cells[0].startswith(("#", "sep=")) or prose or _is_heading(rows[count + 1 : _ROWS_COMPARED], width)
        else:
            # A spreadsheet pads a title to the table's width. So does a row with only its first cells known.
            rest = rows[count + 1 : _ROWS_COMPARED]
            sparse = len(filled) <= max(1, width - 2)
            title = sparse and (_is_heading(rest, width) or (len(filled) == 1 and cells[0] != "" and _numeric(below)))
        if not title:
            return count
    return min(_LONGEST_TITLE, len(rows) - 1)


def _is_heading(rows: list[Row], width: int) -> bool:
    """Whether the first well-filled row reads as a header."""
    full = [cells[:width] for _, cells in rows if len(cells) >= width and sum(map(bool, cells)) > width // 2]
    votes = Counter(_vote(column) for column in zip(*full, strict=True))
    return not votes["number"] and (votes["name"] > 0 or votes["rare"] > max(1, votes["common"]))


def _numeric(cells: Sequence[str]) -> bool:
    known = [cell for cell in cells[:100] if fold(cell) not in NO_NUMBER]
    return 2 * sum(is_number(cell) or is_date(cell) for cell in known) > len(known)


def _vote(column: Sequence[str]) -> str | None:
    """What the top cell is beside the rest: a number or a name above numbers, or a common or a rare category."""
    top, rest = fold(column[0]), column[1:]
    if top in NO_NUMBER:
        return "common" if top == "?" else None
    if _numeric(rest):
        return "number" if is_number(top) or is_date(top) else "name"
    counts = Counter(map(fold, rest))
    return "common" if top in counts else "rare" if 2 * len(counts) <= len(rest) else None


def _is_header(grid: Grid, rows: list[Row], label: int | None, named: bool) -> bool:
    """The features decide. The label column can only stop the reading, so that hidden labels choose nothing."""
    columns = list(zip(*(row.cells for row in rows[:_ROWS_COMPARED]), strict=True))
    labels = columns.pop(label) if label is not None else None
    votes = Counter(map(_vote, columns))
    tops = [column[0] for column in columns]
    if named:
        return votes["common"] <= votes["name"] + votes["rare"] + votes["number"] + 1
    if len(rows) == 1 or (votes["name"] and not votes["number"]):
        return not any(map(is_number, tops))
    if not votes["number"] and votes["rare"] > 2 * votes["common"]:
        return True
    counting = tops in ([str(j + start) for j in range(len(tops))] for start in (0, 1))
    numbered = counting and len(tops) > 1 and any(column[0] not in column[1:] for column in columns)
    titled = labels is not None and (fold(labels[0]) in LABEL_NAMES or _vote(labels) == "name")
    if votes["number"] + votes["common"] > votes["rare"] and not (votes["name"] or numbered or titled):
        return False
    raise InputError(
        f"cannot tell whether line {rows[0].line} of {grid.path}, {brief(', '.join(rows[0].cells))}, "
        "is a header or a row of data; say --header or --no-header"
    )
