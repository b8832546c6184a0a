"""The two sizes alone, for statements that read nothing else."""

from transbound.verify.families.family import Family

SPLITS = Family("every m and u", lambda m, u, _: [{"m": m, "u": u}], range(2, 21), range(21, 501))
