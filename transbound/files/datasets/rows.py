"""Delimited text and workbooks, as rows of trimmed cells."""

import csv
import io
import re
import warnings
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from transbound.common.errors import InputError, LimitError, brief
from transbound.files.datasets.cells import fold
from transbound.files.datasets.options import MAX_BYTES, Options, check_size
from transbound.files.reading import read_bytes, read_words

# In order of preference: a decimal comma is as regular as the semicolon beside it.
_SEPARATORS = "\t;,| "
_SEPARATOR_NAMES = {"tab": "\t", r"\t": "\t", "semicolon": ";", "comma": ",", "space": " "}
_WORKBOOKS = (".xlsx", ".xlsm")


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    """The rows of a file that are not blank."""

    path: Path
    rows: list[Row]
    separator: str | None = None

    def __post_init__(self) -> None:
        if not self.rows:
            raise InputError(f"{self.path} has no rows of data")

    def width(self) -> int:
        """How many columns most rows have, less the empty ones at the right."""
        counts = Counter(len(row.cells) for row in self.rows)
        usual = width = max(counts, key=lambda length: (counts[length], length))
        while not any(row.cells[width - 1] for row in self.rows if len(row.cells) == usual):
            width -= 1
        return width

    def rectangle(self, rows: list[Row], width: int) -> list[Row]:
        for line, cells in rows:
            if len(cells) < width or any(cells[width:]):
                mend = "--skip N passes over a title" if line == rows[0].line else "--separator names the separator"
                raise InputError(
                    f"{self.path} has ragged rows: line {line} has {len(cells)} cells where {width} are expected; "
                    f"mend that line, with ? for a missing value ({mend})"
                )
        return [row if len(row.cells) == width else Row(row.line, row.cells[:width]) for row in rows]


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in _WORKBOOKS


def text_of(path: Path) -> str:
    if path.suffix.lower() in (".xls", ".ods", ".parquet", ".zip", ".gz", ".bz2", ".npy", ".npz", ".json"):
        raise InputError(f"cannot read {path}: {path.suffix} files are not supported; save the table as CSV or xlsx")
    text = read_words(path, MAX_BYTES).lstrip("\ufeff").rstrip("\x1a")
    if "\0" in text:
        raise InputError(f"{path} is not a text file; save it as CSV or xlsx")
    if not text or text.isspace():
        raise InputError(f"{path} is empty")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    check_size(path, text.count("\n") - 1, 1)
    return text


def split_text(path: Path, text: str, options: Options, quote: str = '"') -> Grid:
    lines = text.split("\n")
    skip = options.skip or 0
    separator = _named_separator(options.separator) if options.separator else _sniff(path, lines[skip:])
    check_size(path, 1, 0 if separator == " " else text.count(separator))
    source = (f"{line.expandtabs(1).strip() if separator == ' ' else line}\n" for line in islice(lines, skip, None))
    reader = csv.reader(source, delimiter=separator, quotechar=quote, skipinitialspace=True)
    rows, line = [], skip + 1
    try:
        for record in reader:
            if record and record[-1].endswith("\n") and skip + reader.line_num == len(lines) > line:
                raise InputError(f"{path}, line {line}: a quotation mark is never closed")
            if any(cells := [cell.strip() for cell in record]):
                rows.append(Row(line, cells))
            line = skip + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}; is a quotation mark left open?") from None
    return Grid(path, rows, separator)


def _named_separator(name: str) -> str:
    separator = _SEPARATOR_NAMES.get(name.lower(), name)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"--separator must be one character, tab or space, not {brief(name)}")
    return separator


def _sniff(path: Path, lines: list[str]) -> str:
    # The sniffer gives up on titles and ragged rows, so it is shown the outlines of the most ordinary lines.
    filled = islice((line.strip(" ") for line in lines if line.strip(_SEPARATORS)), 200)
    outlines = [re.sub(" +", " ", re.sub(rf'"[^"]*"|[^"{_SEPARATORS}]+|"', "x", line)) for line in filled]
    outlines.sort(key=lambda outline: [outline.count(separator) for separator in _SEPARATORS])
    middle, reach = len(outlines) // 2, len(outlines) // 8
    ordinary = "\n".join(outlines[middle - reach : middle + reach + 1])
    if not ordinary.strip("x\n"):
        return ","
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff(ordinary, _SEPARATORS).delimiter
    except csv.Error:
        raise InputError(f"{path} has ragged rows under every usual separator; give --separator") from None


def read_workbook(path: Path, options: Options) -> Grid:
    import pandas

    content = io.BytesIO(read_bytes(path, MAX_BYTES))
    try:
        if sum(part.file_size for part in ZipFile(content).infolist()) > MAX_BYTES:
            raise LimitError(f"{path} unpacks to more than the limit of {MAX_BYTES // 10**6} MB; save it as CSV")
        with warnings.catch_warnings(action="ignore"):
            frames = pandas.read_excel(content, None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    except InputError:
        raise
    except Exception as error:  # Damage surfaces as any error of the zip, XML and workbook layers.
        raise InputError(f"{path} is damaged, or not an xlsx workbook ({brief(str(error))}); save it again") from None
    sheets = {str(name): frame for name, frame in frames.items() if not frame.empty}
    if not sheets:
        raise InputError(f"{path} is empty")
    chosen = [name for name in sheets if options.sheet is None or fold(name) == fold(options.sheet)]
    if len(chosen) != 1:
        cause = "several sheets" if chosen else f"no sheet {brief(options.sheet)} with data"
        raise InputError(f"{path} has {cause}; choose one of {', '.join(map(brief, sheets))} with --sheet NAME")
    values = sheets[chosen[0]].fillna("").to_numpy()
    rows = (Row(line, [str(cell).strip() for cell in cells]) for line, cells in enumerate(values, 1))
    return Grid(path, [row for row in islice(rows, options.skip, None) if any(row.cells)])
