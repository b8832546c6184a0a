"""Truth against bound over sizes."""

from transbound.verify.tightness.plan import Span
from transbound.verify.tightness.rows import Row, Tightness, tightness_of

__all__ = ["Row", "Span", "Tightness", "tightness_of"]
