"""A change report's pages, which name no one: the summary, its breakdown, and the method."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from prxl.accuracy.change import Movement
from prxl.accuracy.group_bands import GROUP_LEVEL
from prxl.accuracy.group_shares import GroupShare
from prxl.accuracy.observed import half_width
from prxl.core.prose import plural
from prxl.output import document as doc
from prxl.output.style import PALETTE, axis, count_axis
from prxl.reports.change.comparison import GROWTH, Flags, Tally
from prxl.reports.change.projections import MET, NOT_MET, Met
from prxl.reports.pages import (
    ALL_ALIKE,
    NO_COUNTS,
    SUMMARY_WIDTHS,
    counts,
    in_words,
    leaning,
    plain_words,
    pooled,
    pooled_cohorts,
    pooling_note,
    too_few,
)
from prxl.tables.grouping import Rows

QUESTIONS = {"score": "Did the score reliably change?", "rank": "Did the rank reliably move?"}

_CHART_ROWS = 12
_BY_CHANCE = ["Rises by chance", "Falls by chance"]
_COLOURS = {
    Movement.FELL: PALETTE[1],
    Movement.STEADY: "#B8C4CE",
    Movement.ROSE: PALETTE[0],
    Movement.UNKNOWN: PALETTE[6],
}
_RELIABLE = "A change is reliable if it is larger than measurement error explains."
FIRST_SCORES = "the first scores"
_NO_NORMS = (
    "With no norms, the counts by chance take it that the students were not picked by their first "
    "scores."
)
_NO_COUNT = (
    "No count of flags by chance is given for students who seem to have been picked by their "
    "second scores, since that picks their luck too."
)
_INTERVALS = (
    "The first interval is for students like these, and the second for these very students."
)
# Simulated chances were off by .10 or more at a reliability of .2, and by under .04 at .5.
_LOW_RELIABILITY = 0.3
_ALIKE = " These gains differ by little more than error, so each student's chance is rough."
_BESIDE_GROUPS = (
    "There are no counts by subject or grade, since beside the groups' figures they could tell of "
    "a few students."
)
_BOTH_QUESTIONS = " A child who grows as their peers do has a higher score and the same rank."


def by_chance(flags: Flags) -> str:
    """How many chance alone would flag, such as "about 3.9 each way", or nothing if unknown."""
    if math.isnan(flags.by_chance):
        return ""
    both = flags.rose_by_chance, flags.fell_by_chance
    rose, fell = (f"{count:,.0f}" if count >= 10 else f"{round(count, 3):.2g}" for count in both)
    return f"about {rose} each way" if rose == fell else f"about {rose} rising and {fell} falling"


def leaning_of(tally: Tally) -> str:
    """The sentence on the prior behind the counts by chance, or on why there are none."""
    if not all(map(by_chance, tally.flags.values())):
        return _NO_COUNT
    if not tally.bases:
        return _NO_NORMS
    return leaning(
        tally.comparison.pairs.norms.group, tally.bases, "counts by chance", FIRST_SCORES
    )


def growth_finding(growth: Met) -> str:
    """How many met their projection as reported, and how sure that is."""
    text = (
        f"Of {plural(growth.students, 'gain')}, {growth.met:,} ({growth.share.share:.0%}) met the "
        "projection as reported."
    )
    if not (truly := growth.truly):
        return text
    text += (
        f" Allowing for measurement error, {truly.share.low:.0%} to {truly.share.high:.0%} truly "
        f"did. If both tests were sat again, about {truly.flips:.0%} of the verdicts would flip."
    )
    if unplaced := growth.students - truly.students:
        text += f" Those two figures leave out {unplaced:,} that cannot be judged."
    return text


def summary_page(tally: Tally, source: str) -> doc.Page:
    """`source` says whose results they are."""
    findings = [_finding(tally, each) for each in tally.answers if tally.privacy(each).has_enough()]
    within = plain_words(tally.comparison.pairs.within)
    blocks: list[doc.Block] = [
        doc.title("Who really changed?"),
        doc.note(source),
        doc.finding("\n".join(findings) or too_few(tally.fewest)),
        doc.heading(f"Students, once for each {within}" if within else "Students"),
        counts(tally.presence),
    ]
    if len(tally.shown) < len(findings):
        blocks.append(doc.note(NO_COUNTS))
    if tally.growth and GROWTH in tally.shown:
        blocks += _growth_table(tally.growth)
    asked = {question: flags for question, flags in tally.flags.items() if question in tally.shown}
    for question, flags in asked.items():
        blocks += [doc.heading(QUESTIONS[question]), counts(flags.answers, flags.total)]
        if flags.unanswered:
            blocks.append(counts({"No answer": sum(flags.unanswered.values())}))
    if asked:
        both = _BOTH_QUESTIONS if len(asked) > 1 else ""
        advice = f'{_RELIABLE} {leaning_of(tally)}{both} The sheet "Method" says more.'
        blocks += [doc.GAP, doc.Charts(_CHART_ROWS, [_chart(asked)]), doc.note(advice)]
    is_first = bool(findings)
    return doc.Page(
        "Summary", SUMMARY_WIDTHS, blocks, is_first=is_first, is_one_page=True, is_for_board=True
    )


def _growth_table(growth: Met) -> Iterator[doc.Block]:
    def row(label: str, share: GroupShare) -> list[object]:
        return [label, float(share.share), f"{share.low:.0%} to {share.high:.0%}"]

    rows, truly = [row("Met it as reported", growth.share)], growth.truly
    if truly:
        rows.append(row("Truly met it", truly.share))
        rows.append(["Verdicts that would flip on another day", truly.flips, None])
    yield doc.heading("Was the projection met?")
    header = "", "Share", f"{GROUP_LEVEL:.0%} interval"
    yield doc.Figures(header, rows, [None, doc.SHARE_FORMAT, "General"])
    if truly:
        yield doc.Figures((), [["Reliability of the gains", truly.reliability]], [None, "0.00"])
        yield doc.note(_INTERVALS + (_ALIKE if truly.reliability < _LOW_RELIABILITY else ""))


def _finding(tally: Tally, question: str) -> str:
    if question not in tally.shown:
        answers = Counter(filter(None, tally.answers[question]))
        noun, answer = "gain" if question == GROWTH else question, answers.most_common(1)[0][0]
        return f'Of {answers.total():,} {noun}s, {ALL_ALIKE.lower()} have the answer "{answer}".'
    if tally.growth and question == GROWTH:
        return growth_finding(tally.growth)
    flags = tally.flags[question]
    rose, fell = (f"{count:,}" if count else "none" for count in (flags.rose, flags.fell))
    text = f"Of {flags.total:,} {question}s, {rose} reliably rose and {fell} fell."
    return f"{text} Chance alone would give {luck}." if (luck := by_chance(flags)) else text


def _chart(asked: Mapping[str, Flags]) -> doc.Chart:
    # Bars are drawn from the bottom up.
    questions = list(asked)[::-1]
    layers = [
        doc.Layer(move.value, [asked[each].answers.get(move, 0) for each in questions], colour)
        for move, colour in _COLOURS.items()
        if any(move in flags.answers for flags in asked.values())
    ]
    title, names = "How many reliably changed", [f"{each.capitalize()}s" for each in questions]
    across = count_axis("", max(flags.total for flags in asked.values()))
    down = axis("", major_gridlines={"visible": False})
    described = f"{title}: a bar for each question, coloured by the answer."
    return doc.Chart("bar", title, described, across, down, names, layers, legend={})


def breakdown_pages(tally: Tally, source: str, allows: Callable[[Rows], bool]) -> list[doc.Page]:
    """The sheet, if there is anything to break the counts down by, and enough students.

    Other pages' groups may be such that `allows` refuses these, given each cohort's line.
    """
    blocks: list[doc.Block] = []
    if set(QUESTIONS) <= set(tally.shown):
        both = Counter(zip(*map(tally.answers.__getitem__, QUESTIONS), strict=True))
        header = ["", *(f"Rank: {rank.lower()}" for rank in Movement)]
        rows = [
            [f"Score: {score.lower()}", *(both[score, rank] for rank in Movement)]
            for score in Movement
            if score is not Movement.UNKNOWN
        ]
        codes = [None, *[doc.COUNT_FORMAT] * len(Movement)]
        blocks += [doc.heading("The two answers together"), doc.Figures(header, rows, codes, 3)]
    if tally.shown and tally.comparison.pairs.norms.matching.columns:
        blocks += _by_cohort(tally, allows)
    top = doc.title("The counts, broken down"), doc.note(source)
    page = doc.Page("Breakdown", (25, *[12] * 4, 9, 9), [*top, *blocks], is_for_board=True)
    return [page] if blocks else []


def _by_cohort(tally: Tally, allows: Callable[[Rows], bool]) -> Iterator[doc.Block]:
    comparison, columns = tally.comparison, tally.comparison.pairs.norms.matching.columns
    # One question's counts could give away another's, so the same groups are pooled for all.
    members, hidden, lines = pooled_cohorts(
        comparison.cohort_of[tally.rows], len(comparison.cohorts), tally.privacy(*tally.shown)
    )
    if not allows(lines):
        yield doc.note(_BESIDE_GROUPS)
        return
    for question in tally.shown:
        noun, answers, luck = "projection", [MET, NOT_MET], []
        if question != GROWTH:
            noun, answers, luck = question, list(map(str, Movement)), _BY_CHANCE
        rows = []
        for cohort, own in members.items():
            found = Counter(tally.answers[question][own])
            row = [comparison.cohorts[cohort].label, *(found[each] for each in answers)]
            if luck:
                flags = comparison.flags(question, tally.rows[own])
                row += flags.rose_by_chance, flags.fell_by_chance
            rows.append(row)
        shown = pooled(rows, hidden)
        codes = [None, *[doc.COUNT_FORMAT] * len(answers), *["#,##0.0"] * len(luck)]
        yield doc.heading(f"The {noun}, by {plain_words(columns)}")
        yield doc.Figures([", ".join(map(in_words, columns)), *answers, *luck], shown, codes, 2)
        if any(math.isnan(row[-1]) for row in shown):
            yield doc.note(_NO_COUNT)
    if hidden:
        yield doc.note(pooling_note(tally.fewest))


def method(tally: Tally) -> Iterator[tuple[str, str]]:
    """Labelled paragraphs on how the answers were reached."""
    level, norms = tally.comparison.level, tally.comparison.pairs.norms
    if tally.growth:
        yield (
            "The projection",
            "A gain meets it if it is at least as large. The chance that the true gain did leans "
            "on all the gains in the same subject and grade, whatever the school. It allows for "
            "both SEMs, and for luck in the first score: bad luck there passes for growth. The "
            "true share comes from this file's own students. The reliability is the part of the "
            "variance of gain less projection that is not measurement error.",
        )
    yield (
        "Reliable",
        f"An index is a change divided by its standard error. It is flagged beyond "
        f"{half_width(level):.2f}, either way, which measurement error alone passes for "
        f'{100 * (1 - level):.3g}% of students. "{Movement.STEADY}" means that a change was '
        "not shown, and not that there was none.",
    )
    if "score" in tally.answers:
        yield (
            "The score",
            "The gain is set against both terms' standard errors of measurement (SEMs), so both "
            "scores must be on one scale. Ordinary growth counts as a rise.",
        )
    if "rank" in tally.answers:
        source = "the file's own scores and percentiles, within each term and match, and the SEMs"
        if norms.is_normal:
            source = "the percentiles and the reliability, on normal norms"
        elif norms.published:
            source = "each term's norm table and the SEMs"
        yield (
            "The rank",
            f"It comes from {source}. A student who grows as their peers do keeps their rank. A "
            "capped rank, such as 99, could be anywhere beyond the cap: where that would change "
            f'the answer, it is "{Movement.UNKNOWN}".',
        )
    yield (
        "By chance",
        "Students with a low first score rise by chance more often than others, and those with a "
        "high one fall (regression to the mean). So the counts add up each student's own chance. "
        + leaning_of(tally),
    )
