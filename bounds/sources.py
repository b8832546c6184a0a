"""The publications that the catalogue cites."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Publication:
    short: str
    reference: str

    def at(self, place: str) -> "Source":
        return Source(self, place)


@dataclass(frozen=True)
class Source:
    publication: Publication
    place: str

    def __str__(self) -> str:
        return f"{self.publication.short}, {self.place}"


EL_YANIV_PECHYONY = Publication(
    "El-Yaniv and Pechyony (2009)",
    "R. El-Yaniv and D. Pechyony. Transductive Rademacher Complexity and its Applications. "
    "Journal of Artificial Intelligence Research, 2009.",
)
VALKO = Publication(
    "Valko's slides",
    "M. Valko. Graphs in Machine Learning: Transductive Generalization Bounds. "
    "Lecture slides, Inria and ENS Paris-Saclay.",
)
DERIVED_HERE = Publication(
    "transbound",
    "Derived in docs/sharper.md. Not peer reviewed, and not claimed to be new.",
)
