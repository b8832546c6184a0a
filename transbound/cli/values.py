"""`eval`, `solve` and `exact`."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from transbound.cli.shell import Assignments, Budget, DigitCount, InputFile, Jobs, Json, Let, print_json, working
from transbound.common.errors import InputError

if TYPE_CHECKING:
    from transbound.common.reals import Real

Expression = Annotated[str, typer.Argument(metavar="ID|EXPR", help="A formula's id, or an expression.")]


def evaluate(
    expression: Expression,
    assignments: Assignments = None,
    digits: DigitCount = 30,
    file: InputFile = None,
    let: Let = None,
    budget: Budget = 60,
    as_json: Json = False,
) -> None:
    """Evaluate a formula, with rigorous limits.

    \b
    transbound eval theorem2.slack m=145 u=290 delta=0.05
    """
    from transbound.bounds.notation import read_formula
    from transbound.files.inputs import split_assignments

    with working(budget):
        formula = read_formula(expression, let=split_assignments(let or ()))
        answers = _answers(lambda inputs: formula.value(**inputs), assignments, file, digits)
    _print(answers, as_json, reading=str(formula))


def exact(
    quantity: Annotated[str, typer.Argument(metavar="QUANTITY")],
    assignments: Assignments = None,
    digits: DigitCount = 30,
    file: InputFile = None,
    budget: Budget = 60,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Compute a quantity by exact enumeration.

    A vector or matrix is inline JSON, or @FILE in CSV, JSON or .npy.

    \b
    transbound exact rademacher "V=[[1,0,1],[0,1,1]]" m=1
    """
    from transbound.verify.quantities import find_quantity

    found = find_quantity(quantity)
    with working(budget, jobs):
        answers = _answers(lambda inputs: found(**inputs), assignments, file, digits)
    _print(answers, as_json)


def solve(
    expression: Expression,
    name: Annotated[str, typer.Option("--for", metavar="NAME", help="The parameter to solve for.")],
    below: Annotated[str, typer.Option(metavar="X", help="The threshold.")],
    assignments: Assignments = None,
    let: Let = None,
    budget: Budget = 60,
    as_json: Json = False,
) -> None:
    """Find where a formula falls below a threshold.

    A value may be an expression in the parameter that is solved for.

    \b
    transbound solve theorem2.slack --for m --below 1 u=m delta=0.05
    """
    from transbound import api
    from transbound.files.inputs import split_assignments

    with working(budget):
        formula = api.formula(expression, let=split_assignments(let or ()))
        solution = api.solve(formula, name, below, split_assignments(assignments or ()))
    if as_json:
        print_json(solution.to_json() | {"reading": str(formula)})
    else:
        typer.echo(f"{solution.name} = {solution.text}")
        meaning = "and every larger value searched give" if solution.side == "any" else f"is the {solution.side} with"
        typer.echo(f"  {meaning} {formula} < {below}")


def _answers(
    compute: Callable[[dict[str, Any]], "Real"], assignments: list[str] | None, file: Path | None, digits: int
) -> dict[str, Any] | list[dict[str, Any]]:
    from transbound.common.digits import check_digits, decimal_text, to_digits
    from transbound.files.inputs import read_requests

    def answer(inputs: dict[str, Any]) -> dict[str, Any]:
        value = compute(inputs)
        return asdict(to_digits(value, digits)) | {"decimal": decimal_text(value, digits)}

    check_digits(digits)
    requests = read_requests(assignments or (), file)
    if isinstance(requests, dict):
        return answer(requests)
    answers = []
    for position, inputs in enumerate(requests, 1):
        try:
            answers.append(answer(inputs))
        except InputError as error:
            raise InputError(f"entry {position} of --input: {error}") from None
    return answers


def _print(answers: dict[str, Any] | list[dict[str, Any]], as_json: bool, **common: str) -> None:
    if as_json:
        print_json([answer | common for answer in answers] if isinstance(answers, list) else answers | common)
        return
    for answer in answers if isinstance(answers, list) else [answers]:
        typer.echo(answer["value"] if len(answer["value"]) <= 2000 or not answer["exact"] else answer["decimal"])
        if not answer["exact"]:
            typer.echo(f"  certainly in [{answer['lower']}, {answer['upper']}]")
        elif len(answer["value"]) > 2000:
            typer.echo(f"  a fraction of {len(answer['value']):,} characters, which --json gives in full")
        elif "/" in answer["value"]:
            typer.echo(f"  exactly; as a decimal, {answer['decimal']}")
    for label, text in common.items():
        typer.echo(f"  {label}: {text}")
