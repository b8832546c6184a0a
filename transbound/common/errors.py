"""The errors that are the caller's to mend. Any other exception is a fault of the program."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, the mend."""


class LimitError(InputError):
    """Valid input that is past a stated limit, or that cannot finish within the budget."""


def unknown_name(what: str, name: str, known: Iterable[str], hint: str) -> InputError:
    """The error for a name that is not among `known`, with the nearest ones if any is near."""
    nearest = get_close_matches(name.lower(), list(known), n=3)
    advice = f"did you mean {' or '.join(nearest)}?" if nearest else hint
    return InputError(f"unknown {what} {brief(name)}; {advice}")


def brief(value: object, width: int = 40) -> str:
    """A user's value, quoted and cut to fit in a one-line message."""
    text = repr(value)
    return text if len(text) <= width else text[: width - 3] + "..."
