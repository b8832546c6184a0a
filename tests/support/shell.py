"""Runs the command line in this process, as a user would type it."""

import contextlib
import io
import json
import shlex
from dataclasses import dataclass
from unittest import mock

from transbound.cli import main


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run(command, stdin=""):
    arguments = shlex.split(command) if isinstance(command, str) else [str(part) for part in command]
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch("sys.argv", ["transbound", *arguments]),
        mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
        mock.patch("transbound.cli.shell.cores", return_value=1),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as exit:
            return Result(exit.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("main returned without an exit status")


def refusal(command, stdin=""):
    """The message of a command that must be refused as bad input."""
    result = run(command, stdin)
    assert (result.status, result.out) == (2, ""), result
    assert "Traceback" not in result.err
    return result.err
