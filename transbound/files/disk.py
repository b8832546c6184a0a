"""Reading and writing whole files. A write is atomic, and never replaces a file that the command has read."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from charset_normalizer import from_bytes

from transbound.common.errors import InputError, LimitError

MAX_FILE_BYTES = 20_000_000


def read_bytes(path: Path) -> bytes:
    """`-` is standard input."""
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with path.expanduser().open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise LimitError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
    return data


def read_text(path: Path) -> str:
    decoded = from_bytes(read_bytes(path)).best()
    if decoded is None:
        raise InputError(f"{path} is not a text file; save it as CSV or JSON")
    return str(decoded)


def check_writable(path: Path, *, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output before the work that would fill it."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder; give a file name")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {path.parent} does not exist")
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder {path.parent} is not writable")
    if any(path.resolve() == other.expanduser().resolve() for other in inputs):
        raise InputError(f"cannot write {path}: this command also reads or writes it; choose another name")


def write_atomically(path: Path, content: str | bytes) -> None:
    check_writable(path)
    target = path.resolve()
    draft = target.with_name(f".{os.getpid()}.{target.name[:100]}")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
