"""Families of instances: each can be iterated over, smallest first, and has a `.strategy()` for Hypothesis."""

from transbound.verify.families.offered import classes, graphs, populations

__all__ = ["classes", "graphs", "populations"]
