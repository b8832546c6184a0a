"""Reading a whole file, or standard input."""

import sys
from pathlib import Path

from charset_normalizer import from_bytes

from transbound.common.errors import InputError, LimitError

MAX_FILE_BYTES = 20_000_000


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """`-` is standard input."""
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with path.expanduser().open("rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise LimitError(f"{path} is larger than the limit of {limit // 10**6} MB")
    return data


def read_text(path: Path, limit: int = MAX_FILE_BYTES, encodings: list[str] | None = None) -> str:
    decoded = from_bytes(read_bytes(path, limit), cp_isolation=encodings).best()
    if decoded is None:
        raise InputError(f"{path} is not a text file, or has an unusual encoding; save it as text in UTF-8")
    return str(decoded)
