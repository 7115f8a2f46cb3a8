"""A selection's page for a board, with the finding, the counts and other rules, and its method."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from prxl.accuracy.suppression import NEAR_NONE, Privacy
from prxl.core.prose import count_lines, ordinal, plural
from prxl.decisions.rule_text import Joining
from prxl.decisions.selection import (
    Alternative,
    AsReported,
    Expected,
    Selection,
    TrueStanding,
    own_correlation,
)
from prxl.output import document as doc
from prxl.reports.pages import ALL_ALIKE, NO_COUNTS, counted, leaning, privacy_of, too_few

LIST = "Meet the rule"
WIDTHS = (14, 22, 11, 11, 11, 11, 11)
_EXPECTED, _WITHHELD = "#,##0.0", "withheld"
_REPORTED = {
    AsReported.YES: "Meet the rule",
    AsReported.NO: "Do not meet it",
    AsReported.OPEN: "Incomplete: a score is missing",
}
_RULES: dict[Joining, str] = {
    "and": "AND: the {} on every test",
    "or": "OR: the {} on any test",
    "mean": "Mean: the {} among means",
}


def leaning_of(selection: Selection) -> str:
    """The sentence on the prior behind the chances."""
    return leaning(selection.group, [selection.basis])


def finding(selection: Selection, fewest: int = 0) -> str:
    """The result, in a few sentences that name nobody. A page gives its `fewest`, for privacy."""
    admitted, wrongly, missed = selection.expected
    # Those with no score have no chance, so they add nothing to the number expected.
    unscored, qualified = np.isnan(selection.chances).sum(), selection.undecided_qualified
    undecided = (selection.reported == AsReported.OPEN).sum() - unscored

    def expected(count: float, among: int, noun: str, end: str) -> str:
        """To expect all or none of a few students would tell of each one."""
        is_told = among and (among >= fewest or 0 < round(count) < among)
        return f"{_about(count, noun)} {end}" if is_told else ""

    refused = len(selection) - admitted - undecided - unscored
    errors = (
        expected(wrongly, admitted, "wrong admission", "among them"),
        expected(missed, refused, "student", "left out who would truly qualify"),
    )
    meet = counted(admitted, "meets", "meet")
    texts = [f"Of {plural(len(selection), 'student')}, {meet} the rule as reported."]
    if any(errors):
        texts.append(f"Since tests have error, expect {', and '.join(filter(None, errors))}.")
    if undecided:
        told = expected(qualified, undecided, "student", "among them to qualify")
        start = f"For {plural(undecided, 'student')} the scores on file cannot decide it"
        texts.append(f"{start}: expect {told}." if told else f"{start}.")
    if unscored:
        texts.append(f"There is no score at all for {plural(unscored, 'student')}.")
    return " ".join(texts)


def _about(expected: float, noun: str) -> str:
    whole = round(expected)
    return f"about {plural(whole, noun)}" if whole else f"less than one {noun}"


def summary_page(
    selection: Selection,
    source: str,
    alternatives: Sequence[Alternative],
    remarks: Mapping[str, int],
    fewest: int,
) -> doc.Page:
    """`source` says whose results they are."""
    is_admitted = np.where(np.isnan(selection.chances), -1, selection.reported == AsReported.YES)
    privacy = Privacy(np.zeros_like(is_admitted), is_admitted, fewest=fewest)
    told, is_enough = finding(selection, fewest), privacy.has_enough()
    if not privacy.shows():
        side = "meet" if selection.expected.admitted > NEAR_NONE else "do not meet"
        alike = f"{ALL_ALIKE} of the {len(selection):,} students {side} the rule as reported."
        told = f"{alike} {NO_COUNTS}" if is_enough else too_few(fewest)
    blocks: list[doc.Block] = [
        doc.title("Who meets the rule?"),
        doc.note(source),
        doc.finding(told),
        doc.paragraph(
            f"The rule, in percentiles: {selection.rule.wording}. {leaning_of(selection)}"
        ),
    ]
    if privacy.shows():
        blocks += [doc.GAP, *_counts(selection, fewest)]
        blocks += _other_rules(selection, alternatives, fewest)
    if is_enough:
        blocks += _tests(selection, fewest)
    listed = f'The sheet "{LIST}" names those who do or may, with the likeliest first.'
    blocks += [doc.GAP, *(doc.note(x, is_private=True) for x in [listed, *count_lines(remarks)])]
    return doc.Page("Summary", WIDTHS, blocks, 2, is_first=is_enough, is_for_board=True)


def _counts(selection: Selection, fewest: int) -> Iterator[doc.Block]:
    """The students by whether they meet the rule as reported, and by their call."""
    rows, privacy = [], privacy_of(np.full(len(selection), None), selection.calls, fewest=fewest)
    for met, label in _REPORTED.items():
        students = np.flatnonzero(selection.reported == met)
        if students.size or met is not AsReported.OPEN:
            calls, is_shown = Counter(selection.calls[students]), privacy.shows(students)
            shown = (calls[call] if is_shown else _WITHHELD for call in TrueStanding)
            rows.append([label, len(students), *shown])
    header = ["As reported", "Students", *map(str, TrueStanding)]
    yield doc.Figures(header, rows, [None, *[doc.COUNT_FORMAT] * 4], header_lines=2)
    if any(_WITHHELD in row for row in rows):
        yield doc.note(
            f"Calls are withheld for fewer than {fewest} students, or where all or all "
            "but one have the same."
        )


def _other_rules(
    selection: Selection, alternatives: Sequence[Alternative], fewest: int
) -> Iterator[doc.Block]:
    """What each would do with the same number of places, if enough students have every score."""

    def row(label: str, expected: Expected, in_common: int) -> list[object]:
        admitted, wrongly, missed = expected
        return [label, admitted, wrongly, missed, wrongly + missed, in_common]

    complete, chosen = len(selection.complete), selection.complete.expected
    # The errors expected among one student are that child's own chance.
    intakes = [chosen.admitted, *(other.expected.admitted for other in alternatives)]
    if not alternatives or complete < fewest or {1, complete - 1} & set(intakes):
        return
    rows = [row("This rule", chosen, chosen.admitted)]
    for rule, cut, expected, in_common in alternatives:
        rows.append(row(_RULES[rule].format(ordinal(cut, 1)), expected, in_common))
    errors = "Wrongly admitted", "Missed", "Errors in all"
    header = "Rule", "Admitted", *errors, "Also meet this rule"
    yield doc.heading("Other rules, for the same number of places")
    yield doc.Figures(header, rows, [None, doc.COUNT_FORMAT, *[_EXPECTED] * 3, doc.COUNT_FORMAT], 2)
    yield doc.note(
        f"This compares the {complete:,} students who have every score. Each cut fills as nearly "
        "the same number of places as ties allow. Each rule is judged by its own standard, which "
        "is truly meeting that rule. The rules seek different children, as the last column shows, "
        "so errors alone do not choose between them.",
    )


def _tests(selection: Selection, fewest: int) -> Iterator[doc.Block]:
    """Each test's figures and each pair's."""
    battery, ranks = selection.rule.battery, selection.ranks.rank
    known = [test[~np.isnan(test)] for test in ranks.T]
    medians = [100 * np.median(test) if len(test) >= fewest else None for test in known]
    rows = list(zip(battery.names, battery.rels, map(len, known), medians, strict=True))
    header = ["Test", "Reliability", "Students with a score", "Median percentile"]
    yield doc.heading("The tests")
    yield doc.Figures(header, rows, [None, "0.00#", doc.COUNT_FORMAT, "0"], 2)
    yield doc.GAP
    pairs = [
        [battery.listed(pair), battery.reported[pair].item(), own_correlation(ranks, pair)]
        for pair in combinations(range(len(battery.names)), 2)
    ]
    header = ["Correlation", "As given", "In these students"]
    yield doc.Figures(header, pairs, [None, "0.00#", "0.00"], 2)


def method(selection: Selection) -> Iterable[tuple[str, str]]:
    """How the figures were made, by label."""
    sure = f"{(1 + selection.level) / 2:.0%}"
    return {
        "Truly": "A student truly qualifies if the percentiles that tests with no error would give "
        "them meet the same rule. For a mean, their true mean is ranked among all students' true "
        "means. A reported percentile at the cut passes.",
        "Chance": "It uses all of a student's scores, which are taken to be jointly normal, with "
        f"independent errors. {leaning_of(selection)} The expected counts "
        "are sums of the chances.",
        "Call": f"A call of likely is over {sure} sure.",
        "Missing": "A missing score is never a fail. The chance allows for what the student's "
        "other scores say of it.",
    }.items()
