"""The reference values in tests/cases, which come from independent computations."""

import json
from pathlib import Path


def cases(name):
    return json.loads((Path(__file__).parents[1] / "cases" / f"{name}.json").read_text(encoding="utf-8"))
