import json
from copy import copy
from dataclasses import replace

import pytest

import transbound as tb
from transbound.proofs.attempt import prove_theorem
from transbound.proofs.derivations import DERIVATIONS, derivation_trees
from transbound.proofs.derivations.derivation import Assumption, Step, at_most
from transbound.proofs.search import Points
from transbound.verify.claims import CLAIMS


@pytest.mark.parametrize("id", DERIVATIONS)
def test_is_proved_from_claims_that_hold(id):
    found = tb.prove(id)
    assert found.verdict == "proved", found.reason
    assert found.assumes
    assert all(CLAIMS[claim].recorded != "refuted" for claim in found.assumes)


@pytest.mark.parametrize("id", DERIVATIONS)
def test_the_conclusion_needs_each_assumption_that_it_cites(id):
    derivation = DERIVATIONS[id]
    last = derivation.conclusion
    for dropped in (premise for premise in last.premises if isinstance(premise, Assumption)):
        points = Points(derivation.theorem(Step(last.relation, "", *(x for x in last.premises if x is not dropped))))
        points.look()
        points.look_harder()
        assert points.counterexample, dropped.text


@pytest.mark.parametrize("id", ["eq4", "theorem2", "eq22", "eq29"])
def test_a_smaller_bound_does_not_follow(id):
    theorem = DERIVATIONS[id].theorem(DERIVATIONS[id].conclusion)
    subject, bound = theorem.claims[0].args
    assert prove_theorem(replace(theorem, claims=[at_most(subject, bound / 2)])).verdict == "refuted"


def test_a_false_step_leaves_the_derivation_undecided(monkeypatch):
    broken = copy(DERIVATIONS["eq29"])
    broken.remarks = (Step(at_most(tb.m, tb.u), ""),)
    monkeypatch.setitem(DERIVATIONS, "eq29", broken)
    found = tb.prove("eq29")
    assert (found.verdict, found.reason) == ("undecided", "the step m <= u is not proved: it fails at m=2 u=1")


def test_the_trees_are_plain_data():
    trees = derivation_trees()
    assert json.loads(json.dumps(trees)) == trees
    assert trees["eq4"]["conclusion"]["premises"][0]["claim"] == "lemma2"
