"""The sources' algebra, by the id of what is derived. A derivation in one of these modules is known to `prove`."""

from typing import Any

from transbound.proofs.derivations import concentration, mixtures, rademacher, stability, ulr
from transbound.proofs.derivations.derivation import Derivation

__all__ = ["DERIVATIONS", "Derivation", "derivation_trees"]

DERIVATIONS: dict[str, Derivation] = {
    entry.id: entry
    for module in (concentration, rademacher, ulr, mixtures, stability)
    for entry in vars(module).values()
    if isinstance(entry, Derivation)
}


def derivation_trees() -> dict[str, dict[str, Any]]:
    """Every tree as plain data, with no search and no check."""
    return {id: derivation.tree() for id, derivation in DERIVATIONS.items()}
