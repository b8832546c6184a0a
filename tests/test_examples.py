import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = sorted((ROOT / "examples").glob("*.py"))
MANUAL = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def _in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(script):
    """Runs a script and then its tests, and counts those. It is in this process, to pay for the imports once."""
    tests = [value for name, value in runpy.run_path(str(script)).items() if name.startswith("test_")]
    for test in tests:
        test()
    return len(tests)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_an_example_confirms_what_it_states(example, capsys):
    assert run(example) or capsys.readouterr().out
    if example.stem == "tightness_sweep":
        assert Path("tightness.png").read_bytes().startswith(b"\x89PNG")


def test_the_manual_links_to_every_example():
    assert sorted(re.findall(r"\.\./examples/(\w+\.py)", MANUAL)) == [example.name for example in EXAMPLES]


def test_the_snippets_of_the_manual_run_in_order():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    script = Path("manual.py")
    script.write_text("\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.S)), encoding="utf-8")
    assert run(script)
    pyplot.close("all")
