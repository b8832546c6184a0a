"""What a user can say about a file, and the limits on its size."""

from collections.abc import Sequence
from dataclasses import dataclass

from transbound.common.errors import InputError, LimitError, brief, unknown_name

MAX_BYTES = 200_000_000
MAX_ROWS = 1_000_000
MAX_CELLS = 20_000_000
MAX_ENCODED_CELLS = 50_000_000
FORMATS = ("table", "arff", "libsvm", "edges")


@dataclass(frozen=True)
class Options:
    """Each is a flag of the command line. `None` leaves the matter to the file."""

    format: str | None = None
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    skip: int | None = None
    missing: Sequence[str] | None = None
    ignore: Sequence[str] | None = None

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise unknown_name("format", str(self.format), FORMATS, f"choose from {', '.join(FORMATS)}")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be . or , and not {brief(self.decimal)}")
        if self.skip is not None and self.skip < 0:
            raise InputError(f"--skip must be at least 0, not {self.skip}")


def check_size(what: object, rows: int, columns: int, most: int = MAX_CELLS) -> None:
    if rows > MAX_ROWS:
        raise LimitError(f"{what} has more than the limit of {MAX_ROWS:,} rows; take a random part of it")
    if rows * columns > most:
        raise LimitError(f"{what} has more than the limit of {most:,} cells; use fewer rows or columns")
