"""Writing a whole file: atomically, and never over a file that the command has read."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from transbound.common.errors import InputError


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


def write_fields(path: Path, document: Mapping[str, object]) -> None:
    """JSON with one field on each line, which keeps a matrix or a certificate from filling the screen."""
    lines = (f"  {json.dumps(name)}: {json.dumps(value, separators=(',', ':'))}" for name, value in document.items())
    write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")
