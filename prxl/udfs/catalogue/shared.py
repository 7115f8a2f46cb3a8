"""The arguments that functions of several topics take."""

from collections.abc import Sequence
from dataclasses import replace

from prxl.accuracy import model, observed
from prxl.accuracy.group_bands import GROUP_LEVEL
from prxl.accuracy.normed_test import NormedTest
from prxl.core.domains import POSITIVE, PROPORTION, RELIABILITY, TOLERANCE
from prxl.tables.norm_ranges import read_test
from prxl.udfs.declaration import Argument, Kind, one_of, with_default

REL = Argument("rel", "The test's reliability, from 0 to 1.", domain=RELIABILITY)
P = Argument("p", "The student's true percentile, such as 75% or 0.75.", domain=PROPORTION)
TOL = Argument(
    "tol", "How close counts as close. For 10 percentile points write 10% or 0.1.", domain=TOLERANCE
)
NORMS = one_of(
    "norms",
    '"true" (the default): p is the rank among true scores. "observed": p is the rank of the true '
    "score in the published norms.",
    model.NORMS,
)
OBSERVED = Argument(
    "observed", "The percentile on the student's report, such as 94% or 0.94.", domain=PROPORTION
)
CUT = replace(OBSERVED, name="cut", help="The cut as a percentile, such as 95% or 0.95.")
# A block of ranks with a row for each student, and an optional cut that serves a whole call.
OBSERVED_ROWS = replace(OBSERVED, kind=Kind.ROWS, bound_as="edge")
ANY_CUT = replace(CUT, kind=Kind.SETTING, optional=True)
LEVEL = with_default(
    "level",
    "How sure the band is, such as 90%. The default, 68%, is one standard error each way.",
    PROPORTION,
    observed.ONE_SD_LEVEL,
)
GROUP = with_default(
    "group",
    "The percentile of the mean of the student's group, which true, regressed and retest lean "
    "towards. The default is 50%. The sem method does not use it.",
    PROPORTION,
    observed.NATIONAL_GROUP,
)
INTERVAL_LEVEL = replace(
    LEVEL, help="How sure the interval is. The default is 95%.", default=GROUP_LEVEL
)
# For a function that takes it once, and not for each cell.
ONE_INTERVAL_LEVEL = replace(INTERVAL_LEVEL, kind=Kind.SETTING, default=None)
SEMS = Argument("sems", "One SEM in score points, or each student's.", domain=POSITIVE)
NORM_TABLES = (
    Argument("norm_scores", "The norm table's scores. Ranges such as 11-12 are fine.", Kind.TABLE),
    Argument(
        "norm_ranks",
        "The percentile rank of each score, from 0 to 100 or from 0 to 1. <1 and >99 are fine.",
        Kind.TABLE,
    ),
    Argument(
        "sems",
        "The standard error of measurement in score points: one number, or a column beside "
        "sem_scores, or else beside norm_scores.",
        Kind.TABLE,
    ),
    Argument("sem_scores", "The scores that the SEMs belong to.", Kind.TABLE, optional=True),
)
# Normal norms with a standard deviation of 10, and the SEM that gives a reliability of 0.9.
EXAMPLE_NORMS = ([[30], [50], [70]], [[2.275], [50.0], [97.725]], 3.1623)


def normed_test(sem_scores: Sequence[object] = (None,), **ranges: Sequence[object]) -> NormedTest:
    """The test that the NORM_TABLES describe."""
    return read_test(**ranges, sem_scores=sem_scores)
