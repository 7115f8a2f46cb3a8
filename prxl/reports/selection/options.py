"""What `selection_report` takes, and the criteria that a programme selects on."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from itertools import combinations
from typing import ClassVar, TypeAlias

import numpy as np

from prxl.core.arrays import Array
from prxl.core.domains import POSITIVE, Domain
from prxl.core.errors import UnreadableError, concerning, option
from prxl.core.files import PathLike
from prxl.core.prose import and_list
from prxl.core.typed import Unit, Zero
from prxl.decisions.battery import CORRELATION, MOST_TESTS, SOME_RELIABILITY, Battery
from prxl.decisions.rules import SelectionRule
from prxl.decisions.selection import own_correlation
from prxl.reports import options as shared
from prxl.reports.jobs import COLUMN, NUMBER, TEXT, declare, table
from prxl.reports.options import ReadingOptions, number_option, percentile_option
from prxl.tables import guesses
from prxl.tables.cells import name_key
from prxl.tables.table import Source

# An option that is repeated, with several words each time.
Repeated: TypeAlias = Sequence[Sequence[str | float]]


class SelectionOptions(ReadingOptions):
    """Apply a selection rule over several tests."""

    command = "select"
    basic = "test", "correlation", "rule"
    topics: ClassVar = {"Long files": ("test_column", "percentile"), "Calculation": ("weight",)}
    examples = (
        "prxl select roster.xlsx --test Ability 0.95 95 --test Maths 0.9 90\n"
        "    --correlation Ability Maths 0.7 --rule and -o selection.xlsx"
    )

    rosters: Source | list[Source] | tuple[Source, ...] = table(
        "Rosters", "One or more sheets or CSV files of percentiles.", "ROSTERS..."
    )
    output: PathLike | None = shared.OUTPUT
    _: KW_ONLY
    test: Repeated = declare(
        TEXT | COLUMN,
        "Tests",
        "A test, its reliability and its cut, such as Maths 0.9 90. A test is a column of "
        "percentiles, a value in `test_column`, or a file's name. NAME=OTHER gives a short name to "
        "a long one.",
        (),
        form="TEST RELIABILITY CUT",
        guess=guesses.tests,
        values_of="test_column",
    )
    correlation: Repeated = declare(
        TEXT,
        "Correlations",
        "Two tests and their observed correlation. Give it for each pair.",
        (),
        form="TEST TEST CORRELATION",
        values_of="test",
    )
    rule: str = declare(
        TEXT,
        "Rule",
        'and, or, mean, rawmean, or a mix such as "Ability and (Maths or Reading)".',
        "and",
        form="and|or|mean|rawmean|MIX",
    )
    weight: Repeated = declare(
        TEXT, "Weights", "A test's weight in a mean.", (), form="TEST WEIGHT", values_of="test"
    )
    id: str | Sequence[str] = declare(
        COLUMN,
        "Student ID",
        "What identifies a student, across rows and files. Write StudentID=SID where files differ "
        "on a name.",
        (),
        form="COLUMN[=OTHER_NAME]",
        guess=guesses.student,
    )
    test_column: str | None = declare(
        COLUMN, "Tests' column", "In a long file, the column of tests."
    )
    percentile: str | None = declare(
        COLUMN, "Percentiles", "The column of percentiles, in a long file or one that is one test."
    )
    group: float | str | None = shared.GROUP
    level: float | str | None = declare(
        NUMBER, "Level", "How sure a call is. The default, 0.68, asks for a chance over 84%."
    )
    keep: str | Sequence[str] = shared.KEEP
    join: Source | None = shared.JOIN
    by: str | Sequence[str] = shared.BY
    summarize: str | Sequence[str] = shared.SUMMARIZE
    compare: str | None = shared.COMPARE
    join_sheet: str | None = shared.JOIN_SHEET
    unit: Unit | None = shared.UNIT
    zero: Zero = shared.ZERO


class Criteria:
    """The tests' `names`, and for each, what the files call it, its reliability and its cut.

    `correlations` has NaN for a pair that was not given.
    """

    def __init__(self, asked: SelectionOptions) -> None:
        tests = _shaped("test", asked.test, "a name", "a reliability", "a cut")
        if not 2 <= (count := len(tests)) <= MOST_TESTS:
            hint = " For one test, use the report on who is over the cut." if count == 1 else ""
            raise UnreadableError(
                f"Give {option('test')} for each of 2 to {MOST_TESTS} tests, not {count}.{hint}"
            )
        parted = [str(name).partition("=") for name, _, _ in tests]
        names = [name.strip() for name, _, _ in parted]
        sources = [(source or name).strip() for name, _, source in parted]
        for spellings in (names, sources):
            if len(set(map(name_key, spellings)) - {""}) < count:
                raise UnreadableError(f"Each {option('test')} needs a name of its own.")
        self.names, self.sources, self._text, self._unit = names, sources, asked.rule, asked.unit
        self.rels = [_number("test", rel, SOME_RELIABILITY, "reliability") for _, rel, _ in tests]
        self.cuts = [
            percentile_option(f"The cut of {name}", cut, asked.unit) for name, _, cut in tests
        ]
        self.correlations = _correlations(names, asked.correlation)
        self.weights = _weights(names, asked.weight)

    def rule(self, ranks: Array) -> SelectionRule:
        """The rule. The students' `ranks` serve only to suggest a correlation that is missing."""
        self._refuse_missing_correlations(ranks)
        with concerning("correlation"):
            battery = Battery.of(self.rels, self.correlations, self.names)
        with concerning("rule"):
            return SelectionRule(battery, self.cuts, self._text, self.weights, self._cut_in_rule)

    def _cut_in_rule(self, text: str) -> float:
        return percentile_option("A cut in the rule", text, self._unit)

    def _refuse_missing_correlations(self, ranks: Array) -> None:
        pairs = combinations(range(len(self.names)), 2)
        if not (missing := [pair for pair in pairs if np.isnan(self.correlations[pair])]):
            return
        names, found = self.names, [round(own_correlation(ranks, pair), 2) for pair in missing]
        offered = [[names[a], names[b], r] for (a, b), r in zip(missing, found, strict=True)]
        message = (
            f"There is no {option('correlation')} for {offered[0][0]} and {offered[0][1]}: give "
            "each pair's, from a manual or a study."
        )
        if not np.isnan(found).any():
            message += (
                " If these students are a whole year group, and not only those who were nominated, "
                f"their own figures will do: {option('correlation', offered)}"
            )
        raise UnreadableError(message)


def _shaped(keyword: str, entries: Repeated, *parts: str) -> Repeated:
    if any(isinstance(entry, str | float | int) or len(entry) != len(parts) for entry in entries):
        raise UnreadableError(f"Each entry of {option(keyword)} must be {and_list(parts)}.")
    return entries


def _number(keyword: str, given: object, domain: Domain, noun: str) -> float:
    number = number_option(keyword, given, Domain(proportion=domain.proportion))
    if number is None:
        raise UnreadableError(f"{option(keyword)} has {given!r} for a {noun}: write a number.")
    return domain.checked(f"A {noun} in {option(keyword)}", number)


def _position(keyword: str, names: Sequence[str], given: object) -> int:
    """A test, by its name or else its number."""
    keys = [*map(name_key, names), *(str(at + 1) for at in range(len(names)))]
    if name_key(str(given)) not in keys:
        raise UnreadableError(
            f"{option(keyword)} names {given!r}, but the tests are {', '.join(names)}."
        )
    return keys.index(name_key(str(given))) % len(names)


def _correlations(names: Sequence[str], entries: Repeated) -> Array:
    matrix = np.where(np.eye(len(names)), 1.0, np.nan)
    for *tests, value in _shaped("correlation", entries, "one test", "another", "a number"):
        one, other = (_position("correlation", names, test) for test in tests)
        if not np.isnan(matrix[one, other]):
            raise UnreadableError(
                f"{option('correlation')} has {names[one]} with {names[other]}, which it has "
                "already: give each pair of different tests once."
            )
        number = _number("correlation", value, CORRELATION, "correlation")
        matrix[one, other] = matrix[other, one] = number
    return matrix


def _weights(names: Sequence[str], entries: Repeated) -> Array | None:
    if not entries:
        return None
    given = {
        _position("weight", names, test): _number("weight", value, POSITIVE, "weight")
        for test, value in _shaped("weight", entries, "a test", "a number")
    }
    if len(given) != len(names) or len(entries) != len(names):
        raise UnreadableError(f"Give {option('weight')} once for every test, or not at all.")
    return np.array([given[at] for at in range(len(names))])
