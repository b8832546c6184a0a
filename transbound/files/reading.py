"""Reading a whole file, or standard input."""

import json
import sys
from pathlib import Path

from charset_normalizer import from_bytes

from transbound.common.errors import InputError, LimitError

MAX_FILE_BYTES = 20_000_000
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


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


def read_text(path: Path) -> str:
    """For numbers and JSON: UTF-8, -16 or -32. Another encoding can only spoil a title."""
    data = read_bytes(path)
    return data.decode(json.detect_encoding(data), errors="replace")


def read_words(path: Path, limit: int) -> str:
    """For a table with text in it, which may also be in Windows-1252."""
    # Valid UTF-8 is almost never anything else, though a short file of it can score worse.
    matches = from_bytes(read_bytes(path, limit), cp_isolation=_ENCODINGS)
    decoded = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if decoded is None:
        raise InputError(f"{path} is not a text file, or has an unusual encoding; save it as text in UTF-8")
    return str(decoded)
