"""What the commands that read a data set share, and `sample`."""

import inspect
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from transbound.cli.shell import Json, print_json

if TYPE_CHECKING:
    from transbound.files.datasets import Dataset

Command = TypeVar("Command", bound=Callable[..., None])

DataFile = Annotated[
    str,
    typer.Argument(
        metavar="FILE", help="CSV, TSV, xlsx, ARFF, LIBSVM or an edge list; or digits, breast_cancer, wine or iris."
    ),
]
Label = Annotated[
    str | None, typer.Option(metavar="COL", help="The label column: its name, its position from 1, or last.")
]


def _flag(kind: Any, metavar: str, description: str) -> Any:
    return Annotated[kind | None, typer.Option(metavar=metavar, help=description)]


_READING_FLAGS = {
    "labels": _flag(Path, "FILE", "Labels by node or by row number, such as a filled-in sample."),
    "header": Annotated[bool | None, typer.Option("--header/--no-header", help="Whether the first row has names.")],
    "separator": _flag(str, "CHAR", "What separates the cells: a character, tab or space."),
    "decimal": _flag(str, "MARK", "The decimal mark: . or ,"),
    "sheet": _flag(str, "NAME", "The sheet of a workbook."),
    "skip": _flag(int, "N", "Lines above the table."),
    "missing": _flag(list[str], "TEXT", "Another mark for a missing value or label; may be repeated."),
    "ignore": _flag(list[str], "COL", "A column to leave out; may be repeated."),
    "format": _flag(str, "NAME", "table, arff, libsvm or edges."),
}


def reading_flags(command: Command) -> Command:
    """Gives a command the flags that say how to read a file. It takes them as `**reading`, and hands them to `load`."""
    signature = inspect.signature(command)
    *own, _ = signature.parameters.values()
    flags = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _READING_FLAGS.items()
    ]
    command.__signature__ = signature.replace(parameters=[*own, *flags])  # type: ignore[attr-defined]
    command.__annotations__.update(_READING_FLAGS)
    return command


def load(file: str | Path, label: str | None = None, **reading: Any) -> "Dataset":
    """Reads a data set, and says on standard error what was read."""
    from transbound.files.datasets import read_dataset

    dataset = read_dataset(file, label=label, **reading)
    typer.echo(dataset.summary(), err=True)
    return dataset


@reading_flags
def sample(
    file: DataFile,
    count: Annotated[int, typer.Option(metavar="M", help="How many rows to draw.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Write the drawn rows here, as CSV.")],
    label: Label = None,
    seed: Annotated[int, typer.Option(help="Seed of the draw.")] = 0,
    as_json: Json = False,
    **reading: Any,
) -> None:
    """Draw the rows to be labelled, uniformly at random.

    \b
    transbound sample data.csv --count 200 --out todo.csv
    transbound certify data.csv --labels todo.csv    # once its label column is filled in
    """
    from transbound.common.errors import InputError
    from transbound.files.datasets.sampling import draw_rows

    if reading["labels"] or (label and Path(label).suffix and Path(label).is_file()):
        raise InputError("sample takes no file of labels: it draws a new set of rows, for certify --labels")
    dataset = load(file, label, need_labels=False, **reading)
    drawn = draw_rows(len(dataset.y), count, seed)
    dataset.save_sample(out, drawn)
    then = shlex.join(["transbound", "certify", file, "--labels", str(out), *_as_typed({"label": label, **reading})])
    if as_json:
        print_json({"rows": [dataset.key(i) for i in drawn], "n": len(dataset.y), "seed": seed, "next": then})
    else:
        typer.echo(f"Drew {count:,} of {len(dataset.y):,} uniformly, with seed {seed}, and wrote them to {out}.")
        typer.echo("Fill in its label column for every row: skipping the hard ones voids the guarantee. Then run")
        typer.echo(f"  {then}")


def _as_typed(flags: dict[str, Any]) -> list[str]:
    words = []
    for name, value in flags.items():
        if isinstance(value, bool):
            words.append(f"--{name}" if value else f"--no-{name}")
        elif value is not None:
            words += [f"--{name}={item}" for item in (value if isinstance(value, list | tuple) else [value])]
    return words
