"""What a column's heading says that it holds."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from prxl.tables.cells import name_key

_PERSON = "(student|pupil|child|candidate|examinee|learner)s?"
_SEASON = "fall|winter|spring|summer"
_GROWTH = re.compile(rf"(typical)?({_SEASON})to({_SEASON})(projected|observed)?growth")
_GROUP = re.compile(
    r"(student|tested|test|norm)?(?P<kind>grade|age|year|subject|term|season|period|window|form"
    r"|level|measure|measurementscale|fallwinterspring)(level|group|name)?(whenassessed)?"
)
_VENDORS_GROUPS = {
    **dict.fromkeys(("assessmentgrade", "gradeassessed", "gradeplacement"), "grade"),
    **dict.fromkeys(("yeargroup", "yearlevel"), "grade"),
    **dict.fromkeys(("benchmarkperiod", "normingwindow", "screeningperiodwindowname"), "term"),
    **dict.fromkeys(("measurename", "recordtype", "subjectarea", "contentarea"), "subject"),
    "semester": "term",
}
# Scales whose values could pass for percentiles. NCE is not the end of SCIENCE.
_OTHER_SCALE = re.compile(
    r"stanine|decile|(?<![a-z])nce(?![a-z])|(?-i:[a-z]NCE)|(curve|grade)equiv|(raw|scaled?)score"
    r"|correct",
    re.IGNORECASE,
)
# What an item is worth, as in "Q. 3 /2.50", "Essay (4 pts)" or "Q3 [2 Marks]".
POINTS_IN_HEADING = re.compile(
    r".*(?:\s/\s?(?=[\d.,]+$)|[(\[](?=.*[)\]]$))(\d+(?:[.,]\d+)?)( ?(?:pt|point|mark)s?\.?[)\]])?",
    re.IGNORECASE | re.DOTALL,
)
# These are matched with a label's words, in lower case.
KEY_LABEL = re.compile(
    r"((answer|scoring|master|pri) ?)?key|(correct|right|primary)( ?(answer|response|option)s?)?"
    r"|answers?|mark scheme"
)
POINTS_LABEL = re.compile(
    r"(max(imum)?|possible) ?(point|mark|score)s?|(points|marks) ?(possible|available)|points"
    r"|out of|possible"
)
# Where each row is an item, these cannot be a student's name or result.
WORTH_LABEL = re.compile(
    rf"{POINTS_LABEL.pattern}|(max\.? |item )?(pts|marks?|score|weight(ing)?|point values?|worth)"
    r"|max(imum)?"
)
ITEM_LABEL = re.compile(r"(items?|questions?|q)[ _]?(id|name|no|number|#)?|no|number|#")
DOMAIN_LABEL = re.compile(
    r"domain|(content )?area|topic|strand|standard|section|category|subtest|subscale"
)


@lru_cache(maxsize=10_000)
def _plain(heading: str) -> str:
    return re.sub(r"\W", "", name_key(heading))


def _like(pattern: str) -> Callable[[str], bool]:
    """A test of a whole heading, in lower case and without its spaces and marks."""
    compiled = re.compile(pattern)
    return lambda heading: bool(compiled.fullmatch(_plain(heading)))


# Who the student is.
_is_identifier = _like(
    rf"(ss|sas|la|s)?id|upn|(state|local|district)?{_PERSON}(state|local)?(id|identifier|number|no)"
    r"|(state|local)id"
)
is_name = _like(rf"{_PERSON}|({_PERSON})?(full|last|first|family|given|sur|fore)?name")
is_part_of_name = _like(rf"({_PERSON})?(last|first|family|given|sur|fore)name")
_is_row_number = _like(r"|no|nr|number|row|index|seat|roll(no|number)?|case|rank|unnamed0|.*id")
_is_school = _like(r"(current|home|testing)?(school|campus|building|site)(name)?")
_has_a_place = _like(r".*(district|school|campus|class(?!if)|room|teacher).*")

# These hold grades only if their cells do too: a Year may be 2026, and a Current Grade may be B+.
may_be_grade = _like(
    rf"({_PERSON}|school|academic|nc|current)?(year|yr)(name)?|(enrolled|current)grade(level)?|gr"
)

# What was tested. Under a subtest's heading, Total is an ordinary value.
is_subtest = _like(r"((sub)?(test|scale)|subject|domain|measure|section|part|strand|area)(name)?")
_is_test = _like(r"((sub)?(test|scale)|assessment|domain|strand)(name)?")
_is_form = _like(r"(test|exam|quiz|key)?(form|version|booklet)(code|id|name|number|no)?")
_is_course = _like(r"(subject|course)(code|id|name|title)?|(exam|quiz|test)(code|name|title)?")
# The column that is TRUE for the tests that the publisher counts.
marks_counted = _like(r"growthmeasureyn")

# The result. Under a descriptor's heading, Average is an ordinary value.
is_descriptor = _like(r".*(level|descript(or|ion)|classification|category|band|range|rating)")
# Only those in a test's own norms.
is_percentile = _like(r"(?!.*(growth|local|district|school))(.*(percentile|ptile|pctl).*|n?pr)")
is_sem = _like(r".*((standard|std)err(or)?.*|sem)|se|c?sem(overall|total)")
_has_score = _like(r".*score.*|(test)?rit")
# A score or an SEM of the whole test, and not of one strand.
is_overall = _like(r".*(overall|composite|total).*|scaled?score(standarderror)?")
# Each student's total, perhaps as a share or a grade.
is_total = _like(
    r"(sub|grand)?total.*|.*total|sum|mean|average|(test|raw|final)?(score|mark|point)s?|grade\d{3,}"
    r"|(number|num|n|percent|pct)(correct|right)|percent(age)?|pct"
    r"|earned(points|pts)|pointsearned"
)
_is_of_whole_test = _like(r"scaled?scores?|number|num|n|class(room)?|school|teacher|date")


def is_score(heading: str) -> bool:
    """Whether the column holds scores of some kind."""
    others = is_sem, is_percentile, is_descriptor
    return _has_score(heading) and not any(kind(heading) for kind in others)


def is_other_scale(heading: str) -> bool:
    """Whether the column holds stanines, NCEs or scores, which are not percentiles."""
    return not is_percentile(heading) and any(map(_OTHER_SCALE.search, (heading, _plain(heading))))


def numbers_rows(heading: str) -> bool:
    """Whether a column may run 1, 2, 3 only because it counts the students."""
    return _is_identifier(heading) or is_name(heading) or _is_row_number(heading)


def is_no_item(heading: str) -> bool:
    """Whether a column among the items holds an ID, a group, or a figure for the whole test."""
    kinds = numbers_rows, is_norm_group, is_percentile, is_total, _is_of_whole_test, _is_form
    return bool(heading) and any(kind(heading) for kind in kinds)


def is_version(heading: str) -> bool:
    """Whether the column says which version a student took, and so which key is theirs."""
    return _is_form(heading) or _plain(heading) == "key"


def group_kind(heading: str) -> str:
    """What a norm group's column holds, such as "grade" for Grade Level, or else the heading."""
    found = _GROUP.fullmatch(_plain(heading))
    return _VENDORS_GROUPS.get(_plain(heading), found["kind"] if found else heading)


def is_norm_group(heading: str) -> bool:
    """Whether each value of the column, such as a grade, would have its own norms."""
    return bool(_GROUP.fullmatch(_plain(heading))) or _plain(heading) in _VENDORS_GROUPS


def needs_own_table(heading: str) -> bool:
    """Whether one norm table for several of the column's values is most likely a mistake."""
    return group_kind(heading) in ("grade", "subject", "measurementscale", "term", "season")


def is_stage(heading: str) -> bool:
    """Whether a column's values, such as grades, are for different students in the same subject."""
    return group_kind(heading) in ("grade", "age", "year", "level", "form")


def is_occasion(heading: str) -> bool:
    """Whether the column says when a test was taken, so that its values go out of date."""
    is_window = group_kind(heading) in ("period", "window")
    return _is_year(heading) or is_window or bool(term_columns([heading]))


def is_place(heading: str) -> bool:
    """Whether the column says where a student is taught, or by whom."""
    return (_is_school(heading) or _has_a_place(heading)) and not is_occasion(heading)


def _is_year(heading: str) -> bool:
    return group_kind(heading) == "year" or _plain(heading) in ("schoolyear", "academicyear")


def names_a_test(heading: str) -> bool:
    """Whether the column says which test, or which form of it, a row is from."""
    is_named = _is_form(heading) or _is_course(heading) or _is_test(heading)
    return is_named or bool(subject_columns([heading]))


def may_part_tests(heading: str) -> bool:
    """The same, or whether each of its values, such as grades or years, often has its own."""
    return _is_year(heading) or needs_own_table(heading) or names_a_test(heading)


def columns_that(header: Sequence[str], *kinds: Callable[[str], bool]) -> list[int]:
    """The columns of the first kind, and then those of each other."""
    return [at for kind in kinds for at, name in enumerate(header) if kind(name)]


def _of_groups(header: Sequence[str], *kinds: str) -> list[int]:
    return [at for kind in kinds for at, name in enumerate(header) if group_kind(name) == kind]


def naming_columns(header: Sequence[str]) -> list[int]:
    """The columns that tell students apart: identifiers first, and then names."""
    return columns_that(header, _is_identifier, is_name)


def school_columns(header: Sequence[str]) -> list[int]:
    """The columns that name a student's school."""
    return columns_that(header, _is_school)


def grade_columns(header: Sequence[str]) -> list[int]:
    """The columns that give a student's grade."""
    return _of_groups(header, "grade")


def subject_columns(header: Sequence[str]) -> list[int]:
    """The columns that say what was tested, with the likeliest first."""
    # MAP's Reading and Language Usage are two courses, with their own norms, under one subject.
    courses = columns_that(header, _like("course")) if any(map(marks_counted, header)) else []
    return courses + _of_groups(header, "subject", "measurementscale", "measure")


def tested_columns(header: Sequence[str]) -> list[int]:
    """The same, or else those that name the test or the course."""
    return subject_columns(header) or columns_that(header, _is_test, _is_course)


def year_columns(header: Sequence[str]) -> list[int]:
    """The columns that say in which year a test was taken."""
    return columns_that(header, _is_year)


def term_columns(header: Sequence[str]) -> list[int]:
    """The columns that say when a test was taken, with the likeliest first."""
    return _of_groups(header, "term", "season", "fallwinterspring")


def sitting_columns(header: Sequence[str]) -> list[int]:
    """The columns that tell one student's rows apart: what was tested, and when."""
    # Beside a subject, a test's name tells only its level.
    tested = subject_columns(header) or columns_that(header, _is_test)
    return tested + term_columns(header) + _of_groups(header, "window")


def placing_columns(header: Sequence[str]) -> list[int]:
    """The first column, if there is one, for each of the school, subject, grade and term."""
    kinds = school_columns, subject_columns, grade_columns, term_columns
    return [at for kind in kinds for at in kind(header)[:1]]


def school_and_grade(header: Sequence[str]) -> list[int]:
    """Those of the `placing_columns` that stay the same in all of one student's rows."""
    return school_columns(header)[:1] + grade_columns(header)[:1]


def growth_columns(header: Sequence[str], kind: str, seasons: Sequence[str]) -> list[int]:
    """The columns of "projected", "typical" or "observed" growth between two seasons, as in MAP."""
    found = enumerate(_GROWTH.fullmatch(_plain(name)) for name in header)
    return [at for at, m in found if m and [m[1] or m[4], m[2], m[3]] == [kind, *seasons]]
