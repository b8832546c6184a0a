from pathlib import Path

import pytest
from shell import refusal, run

VOTING = Path(__file__).parents[3] / "../shared/data/house-votes-84.data"
FIELDS = ("generic", "kernel", "mean", "lower", "upper")
FIGURE_1 = {
    108: (0.383, 0.391, 0.331, 0.322, 0.341),
    217: (0.563, 0.578, 0.489, 0.480, 0.499),
    435: (0.899, 1.238, 0.804, 0.784, 0.824),
}


@pytest.mark.skipif(not VOTING.exists(), reason="the Voting data are not here")
def test_figure_1_on_voting():
    found = run(["complexity", VOTING, "--label", "1", "--ranks", "108,217", "--json"]).json
    assert (found["m"], found["u"], found["draws"]) == (145, 290, 100_000)
    for row, (rank, expected) in zip(found["ranks"], FIGURE_1.items(), strict=True):
        assert row["rank"] == rank
        assert [row[name] for name in FIELDS] == pytest.approx(expected, abs=0.015)


def test_the_table_rounds_bounds_outwards_and_the_plot_is_written(tmp_path):
    command = ["complexity", "iris", "--draws", "100", "--reveal", "0.2", "--delta", "1/10"]
    shown, full = run([*command, "--plot", tmp_path / "figure.svg"]), run([*command, "--json"]).json["ranks"][-1]
    assert (shown.status, "m = 30, u = 120" in shown.out, "150 rows" in shown.err) == (0, True, True)
    cells = next(line for line in shown.out.splitlines() if line.startswith(" 150")).split()[1:]
    moved = {name: float(cell) - full[name] for name, cell in zip(FIELDS, cells, strict=True)}
    assert max(map(abs, moved.values())) < 1e-4
    assert moved["lower"] <= 0 <= min(moved["generic"], moved["kernel"], moved["upper"])
    assert "generic bound (22)" in (tmp_path / "figure.svg").read_text(encoding="utf-8")


def test_a_partly_labelled_graph_has_its_own_m(tmp_path):
    (tmp_path / "g.edges").write_text("a b\nb c\nc d\nd e\n")
    (tmp_path / "g.labels").write_text("a red\nc red\ne blue\n")
    found = run(["complexity", tmp_path / "g.edges", "--labels", tmp_path / "g.labels", "--draws", "9", "--json"]).json
    assert (found["m"], found["u"], found["ranks"][-1]["rank"]) == (3, 2, 5)


def test_a_table_without_labels_needs_the_share(tmp_path):
    table = tmp_path / "points.csv"
    table.write_text("width,height\n1,2\n3,1\n4,7\n2,5\n")
    assert "--label" in refusal(["complexity", table])
    result = run(["complexity", table, "--reveal", "1/2", "--draws", "9", "--json"])
    assert result.json["m"] == 2
    assert "every column is taken as a feature" in result.err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--ranks 3,x", "rank"),
        ("--ranks 151", "at most"),
        ("--reveal 1", "reveal"),
        ("--plot figure.bmp", "png"),
        ("--draws 1000000000000", "--budget"),
        ("--seed -1", "seed"),
    ],
)
def test_bad_input_names_its_cause(flags, cause):
    assert cause in refusal(f"complexity iris {flags}")
