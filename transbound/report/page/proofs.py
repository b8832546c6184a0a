"""The derivations' proofs. The search is slow and the kernel quick, so what the search found is kept."""

import json
from importlib.resources import files

from transbound.verify.proving import Proof, prove, replay_proof

_SECONDS = 20


def checked_proof(id: str) -> Proof:
    """`proved` only if the kernel accepts it now. A kept proof that no longer fits is searched for again."""
    kept = files("transbound.report.page") / "kept" / f"{id}.json"
    if kept.is_file() and (found := replay_proof(json.loads(kept.read_bytes()))).replayed:
        return found
    return prove(id, budget=_SECONDS)
