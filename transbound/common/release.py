"""The installed version of transbound."""

from functools import cache


@cache
def release() -> str:
    from importlib.metadata import version  # Slow to import, and `--help` does without it.

    return version("transbound")
