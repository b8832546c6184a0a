"""Certificates and their replay, in the terminal."""

from decimal import ROUND_CEILING
from fractions import Fraction

from transbound.bounds.certificates.certificate import Certificate, statement
from transbound.bounds.certificates.guarantee import Guarantee
from transbound.bounds.certificates.saved import CONFIRMS, DOES_NOT_CONFIRM, CertificateReplay
from transbound.common.digits import decimal_text
from transbound.report.terminal import fields, say, table


def show_certificate(found: Certificate) -> None:
    say(str(found))
    held, compared = found.holdout, len(found.methods) + len(found.skipped) > 1
    lines = {
        "method": found.method + (", the best below" if compared else ""),
        "learner": found.learner,
        "sample": f"{found.m:,} labelled and {found.u:,} unlabelled rows; delta = {found.delta:g}; seed {found.seed}",
        "held out": f"{held.errors:,} wrong of {held.size:,}" if held else None,
        "bound": None if held or compared else _sum(found.chosen),
        "terms": None if held or compared else _terms(found.chosen),
        "baseline": _baseline(found),
        "test error": None if found.test_error is None else f"{found.test_error:.3g} ({found.test_errors:,} wrong)",
    }
    fields(lines.items())
    if compared:
        say()
        _side_by_side(found)
        say()
        fields(("skipped", f"{name}: {reason}") for name, reason in found.skipped.items())
    remarks = [*(("note", note) for note in found.notes), *(("warning", warning) for warning in found.warnings)]
    fields([("assumes", " ".join(found.assumes)), *remarks])


def _side_by_side(found: Certificate) -> None:
    parts = ("empirical", "complexity", "slack")
    numeric = ("delta", *parts, "sum", "max errors")
    rows = [
        [
            each.method,
            f"{float(each.delta):.3g}",
            *(_up(each.parts[name]) if name in each.parts else "-" for name in parts),
            _up(each.raw_bound),
            "vacuous" if each.vacuous else f"{each.max_errors:,}",
            _terms(each),
        ]
        for each in found.methods
    ]
    table(["method", *numeric, "terms"], rows, numeric=numeric)


def _baseline(found: Certificate) -> str:
    constant = found.baseline
    rate = _up(Fraction(constant.max_errors, found.u))
    text = f"always predicting the majority class certifies {rate} ({constant.max_errors:,} wrong), at its own delta"
    return text + ("; this certificate is no better" if constant.max_errors <= found.max_errors else "")


def _sum(guarantee: Guarantee) -> str:
    parts = " + ".join(f"{name} {_up(part)}" for name, part in guarantee.parts.items())
    return f"{_up(guarantee.raw_bound)} = {parts}"


def _terms(guarantee: Guarantee) -> str:
    terms = {name: term for name, term in guarantee.terms.items() if name != "empirical"}
    return ", ".join(f"{name}={term if isinstance(term, int) else _up(term)}" for name, term in terms.items())


def _up(value: Fraction) -> str:
    return decimal_text(value, 3, ROUND_CEILING)


def show_certificate_replay(found: CertificateReplay) -> None:
    if found.guarantee is None or found.delta is None:
        say("the file does not replay")
        fields([("reason", found.reason)])
        return
    guarantee = found.guarantee
    say("the certificate replays" + (", and is vacuous" if guarantee.vacuous else ""))
    lines = {
        "it says": statement(guarantee.max_errors, guarantee.u, found.delta),
        "method": f"{guarantee.method}: {_terms(guarantee)}",
        "confirmed": CONFIRMS,
        "unconfirmed": DOES_NOT_CONFIRM,
    }
    fields(lines.items())
