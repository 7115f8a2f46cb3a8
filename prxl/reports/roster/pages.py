"""A roster's pages that name no student: the Summary, and its Breakdown by cohort."""

from collections.abc import Callable, Iterator

import numpy as np

from prxl.accuracy.group_bands import GROUP_LEVEL
from prxl.accuracy.local_norms import LocalTest
from prxl.accuracy.normed_test import NormedTest
from prxl.accuracy.ranked_test import Call
from prxl.accuracy.suppression import NEAR_NONE, Privacy
from prxl.core.arrays import Array
from prxl.core.prose import ordinal, rounded
from prxl.output import document as doc
from prxl.output.style import PALETTE, axis, count_axis
from prxl.reports.pages import (
    ALL_ALIKE,
    NO_COUNTS,
    SUMMARY_WIDTHS,
    counted,
    counts,
    plain_words,
    pooled,
    pooled_cohorts,
    pooling_note,
    too_few,
)
from prxl.reports.roster.cut_scores import CutScores
from prxl.reports.roster.method import leaning_of
from prxl.reports.roster.outcomes import Assessment
from prxl.reports.roster.students import list_name
from prxl.tables.cells import as_text
from prxl.tables.grouping import Cells, Rows, mapped, numbered, parted
from prxl.tables.scores import Status

_CHART_ROWS = 18
# With more different cuts than this, each student has their own, and a span would say nothing.
_CUTS_TOLD = 500
_BANDS_TITLE = "How sure are these percentiles?"
_NO_CHART = (
    "The chart of all the percentiles is left out. Beside the groups' figures, it could tell of "
    "the students in a small group."
)
_ONE_SIDED = "The chart is left out, since it would show which side of the cut every child is on."
_ABOUT_BANDS = (
    "No test measures exactly: the same child would score a little differently on another day. A "
    "band is the range of percentiles that this measurement error leaves open."
)
_ABOUT_CALLS = (
    "No test measures exactly: the same child would score a little differently on another day. A "
    "student is too close to call if that could well put them on either side of the cut. For them, "
    "a second test or other evidence should help decide."
)
_TENTHS = [f"{max(start, 1)}\N{EN DASH}{start + 9}" for start in range(0, 100, 10)]
# From light to dark, so that they also differ in grey.
_COLOURS = {Call.BELOW: "#B8C4CE", Call.CLOSE: PALETTE[4], Call.ABOVE: PALETTE[0]}
_TENTHS_AXIS = axis("Percentile", major_gridlines={"visible": False})
_LEVEL_WIDTHS, _LEVEL_CHART_ROWS = (37, 9, 9, 9, 8, 8, 11), 13
# A table's lines other than its levels, and how many fit on the chart's page.
_LINES_BESIDES, _LINES_OVER_A_CHART = 5, 18
_LEVEL_HEADER = "Reported", "Share", "True share", "Low", "High", "Likely misplaced"
_LEVEL_CODES = None, doc.COUNT_FORMAT, *[doc.SHARE_FORMAT] * 4, doc.COUNT_FORMAT
_NO_LEVELS = "The shares by level are left out, since they would tell of every child."
_ABOUT_LEVELS = (
    "The true share is that which a test with no error would find. It lies from low to high "
    f"{GROUP_LEVEL:.0%} of the time. A student is misplaced if their true level is not the "
    "reported one. The test shows about how many are, but not who."
)
_LAYERS = {"Truly lower": "#B8C4CE", "Truly at this level": PALETTE[0], "Truly higher": PALETTE[4]}


class Pages:
    """Those of one file, whose rows have the `assessment`. Each count is checked for privacy first.

    `occasions` has how many rows each row's student has before it, and `fewest` is the smallest
    group that may be shown.
    """

    def __init__(self, assessment: Assessment, occasions: Rows, fewest: int) -> None:
        self._all, self._scored, self._fewest = assessment, assessment.scored, fewest
        self._question = assessment.question
        self._topics = numbered(assessment["topic"], occasions)[0]
        self.by_call = self._privacy("call")
        # A student has a result in each subject and term.
        self._noun = "results" if self.by_call.has_several_topics else "students"

    def _privacy(self, *columns: str) -> Privacy:
        """The check for counting the rows by some of their columns."""
        own = self._all
        answers = (np.where(own.has_figures, numbered(own[name])[0], -1) for name in columns)
        return Privacy(self._topics, *answers, fewest=self._fewest)

    def summary(self, source: str, *, has_chart: bool) -> doc.Page:
        """`source` says whose rows it has."""
        question, side = self._question, "below" if self._question.below else "above"
        title = f"Who is really {side} the cut?" if question.has_cut else _BANDS_TITLE
        blocks: list[doc.Block] = [doc.title(title), doc.note(source)]
        if not self.by_call.has_enough():
            blocks += [doc.finding(too_few(self._fewest)), *self._counts(has_calls=False)]
            return doc.Page("Summary", SUMMARY_WIDTHS, blocks, is_for_board=True)
        has_calls = question.has_cut and self.by_call.shows()
        everyone = f"{len(self._scored):,} {self._noun}"
        if question.has_cut:
            finding = f"Of {everyone}, {self._as_reported()} {self._calls_finding(has_calls)}"
        else:
            finding = f"Among {everyone}, {self._bands_finding()}"
        blocks += [doc.finding(finding), *map(doc.note, cut_both_ways(self._all))]
        if question.levels:
            blocks += [*self._level_blocks(question.levels), *self._counts(has_calls=False)]
        else:
            blocks += [*self._counts(has_calls), doc.GAP, self._ranks_chart(has_calls, has_chart)]
        about = _ABOUT_CALLS if question.has_cut else _ABOUT_BANDS
        blocks += [doc.heading("How to read this"), doc.paragraph(about)]
        if question.has_cut:
            listed = (
                f'The sheet "{list_name(question)}" names those who scored {question.side} the cut '
                "or are too close to call, with the likeliest first."
            )
            blocks.append(doc.note(listed, is_private=True))
        more = 'The sheet "Method" says how the figures were made.'
        blocks += map(doc.note, [more, *leaning_of(self._all)])
        widths = _LEVEL_WIDTHS if question.levels else SUMMARY_WIDTHS
        is_short = not (question.levels and np.ptp(self._scored["topic"]))
        return doc.Page(
            "Summary", widths, blocks, is_first=True, is_one_page=is_short, is_for_board=True
        )

    def breakdown(self, allows: Callable[[Rows], bool]) -> list[doc.Page]:
        """The summary's counts for each grade or the like, unless they would tell of some child.

        Other pages' groups may be such that `allows` refuses these, given each cohort's line.
        """
        question, cohorts, scored = self._question, self._all.sitting.cohorts, self._scored
        privacy = self._privacy("side", "level") if question.levels else self.by_call
        if not (privacy.shows() if question.has_cut else privacy.has_enough()):
            return []
        members, hidden, lines = pooled_cohorts(
            self._all["cohort"], len(cohorts), privacy, by_answer=question.has_cut
        )
        if not allows(lines):
            return []
        # The Summary has each subject and term's levels, from which these could be subtracted.
        sizes = Privacy(scored["topic"], fewest=self._fewest)
        if question.levels and not sizes.allows_both(scored["topic"], lines[scored["cohort"]]):
            return []
        rows = []
        for at, own in members.items():
            headings, found = zip(*_cohort_counts(self._all.take(own)), strict=True)
            rows.append([cohorts[at].label, *found])
        by, columns = plain_words(self._all.norms.matching.columns), len(headings)
        codes, header = [None, *[doc.COUNT_FORMAT] * columns], ["Group", *headings]
        blocks: list[doc.Block] = [
            doc.title("The counts for each group"),
            doc.note(f"By {by}. {pooling_note(self._fewest)}" if hidden else f"By {by}."),
            doc.Figures(header, pooled(rows, hidden), codes, 3 if question.levels else 2),
        ]
        widths = max(91 - 9 * max(columns, 5), 22), *[9] * max(columns, 5)
        return [doc.Page("Breakdown", widths, blocks, repeated_row=2, is_for_board=True)]

    def _as_reported(self) -> str:
        question, is_placed = self._question, ~np.isnan(self._scored["side"])
        whose = " of their group" if self._all.norms.matching.is_local else ""
        cut = question.the_cut if question.cut is None else f"the cut ({question.the_cut}{whose})"
        count = self._scored.is_past.sum()
        # A rank such as >50 may be on either side.
        many = f"{count:,}" if is_placed.all() else f"at least {count:,}"
        if is_placed.any() and not self._privacy("side").shows():
            many = ALL_ALIKE.lower() if count > NEAR_NONE else "one or none"
        return f"{many} scored {question.side} {cut}."

    def _calls_finding(self, is_exact: bool) -> str:
        calls, start = self._scored.count("call"), "Allowing for measurement error,"
        if not is_exact:
            call = max(Call, key=calls.__getitem__)
            where = call.lower() if call is Call.CLOSE else f"{call.lower()} it"
            return f"{start} {ALL_ALIKE.lower()} are {where}."
        are = {call: counted(calls[call], "is", "are") for call in Call}
        sides = Call.ABOVE, Call.BELOW
        asked, other = sides[::-1] if self._question.below else sides
        return (
            f"{start} {are[asked]} {asked.lower()} it, {are[other]} {other.lower()} it, and "
            f"{are[Call.CLOSE]} too close to call on this test alone."
        )

    def _bands_finding(self) -> str:
        widths = self._scored["high"] - self._scored["low"]
        if not (widths >= 0).any():
            return "every band runs past the norm table."
        points = round(100 * np.quantile(widths[widths >= 0], 0.5, method="inverted_cdf"))
        span = f"about {points} percentile points" if points > 1 else "a percentile point or less"
        return f"measurement error gives the typical percentile a band that spans {span}."

    def _counts(self, has_calls: bool) -> Iterator[doc.Block]:
        statuses, calls = self._all.count("status"), self._scored.count("call")
        rows, scored = statuses.total(), statuses.pop(Status.SCORED, 0)
        yield doc.heading("Counts")
        yield counts({"Rows in the roster": rows, Status.SCORED: scored}, is_marked=True)
        if has_calls:
            yield counts({call: calls[call] for call in Call}, scored, indent=1)
        yield counts({"With no figures": rows - scored}, is_marked=True)
        yield counts({each: statuses[each] for each in Status if statuses[each]}, indent=1)

    def _ranks_chart(self, has_calls: bool, has_chart: bool) -> doc.Block:
        """The chart by tenths of the scale, which shows no one student, or why there is none."""
        scored = self._scored
        points = mapped(lambda rank: rounded(100 * rank, 0), scored["standing"])
        tenths = points.astype(np.intp).clip(max=99) // 10
        if self._question.has_cut:
            offsets = tenths - (100 * scored["cut"]).round() // 10
            if not has_calls or min((offsets >= 0).sum(), (offsets <= 0).sum()) <= NEAR_NONE:
                return doc.note(_ONE_SIDED if has_calls else NO_COUNTS)
            chart = _calls_chart(scored["call"], tenths, self._noun)
        else:
            chart = _bands_chart(scored["low"], scored["high"], tenths)
        return doc.Charts(_CHART_ROWS, [chart]) if has_chart else doc.note(_NO_CHART)

    def _level_blocks(self, cuts: CutScores) -> Iterator[doc.Block]:
        """A table for each subject and term, or one for all if that hides a child, and a chart."""
        privacy, rows = self._privacy("side", "level"), np.flatnonzero(self._all.has_figures)
        if not privacy.shows(rows):
            yield doc.note(_NO_LEVELS)
            return
        parts = parted(rows, self._all["topic"])
        if not all(map(privacy.shows, parts)):
            parts = [rows]
        for own in map(self._all.take, parts):
            name = ", ".join(filter(None, own["about"][0])) if parts[1:] else ""
            yield from (doc.GAP, _level_table(own, cuts, name or "Level"))
        yield doc.note(_ABOUT_LEVELS)
        if len(parts) * (len(cuts.names) + _LINES_BESIDES) > _LINES_OVER_A_CHART:
            yield doc.NEW_PAGE
        yield doc.Charts(_LEVEL_CHART_ROWS, [_levels_chart(self._scored, cuts, self._noun)])


def cut_both_ways(assessment: Assessment) -> list[str]:
    """The cut as a percentile and as a score, in case the user meant the one for the other."""
    question, cohorts, scored = assessment.question, assessment.sitting.cohorts, assessment.scored
    if not assessment.norms.score:
        return []
    scores, ranks = list[float](), list[float]()
    distinct = scored.take(numbered(scored["cohort"], scored["cut"])[1])
    for cohort, cut in zip(distinct["cohort"], distinct["cut"].tolist(), strict=True):
        if isinstance(test := cohorts[cohort].test, NormedTest | LocalTest):
            if question.levels and test.covers(cut):
                scores, ranks = [*scores, cut], [*ranks, float(test.rank(cut))]
            elif question.cut and test.covers_rank(cut):
                scores.append(test.score_at(cut))
        if len(scores) > _CUTS_TOLD:
            return []
    if not scores:
        return []

    def span(values: list[float], shown: Callable[[float], str]) -> str:
        return " to ".join(dict.fromkeys(shown(end(values)) for end in (min, max)))

    if question.levels:
        about = span(ranks, lambda rank: f"the {ordinal(np.clip(rank, 0.01, 0.99), 0)}")
        return [f"The cut is a score of {span(scores, as_text)}, about {about} percentile."]
    about = span(scores, lambda score: f"{rounded(score, 0 if abs(score) >= 10 else 1):g}")
    return [f"The cut is {question.the_cut}, a score of about {about}."]


def _cohort_counts(cohort: Assessment) -> list[tuple[str, int]]:
    """A line of the Breakdown: each heading, and its count."""
    question, scored = cohort.question, cohort.scored
    found, calls = [("Rows", len(cohort)), (str(Status.SCORED), len(scored))], scored.count("call")
    if not (cuts := question.levels):
        return found + [(str(call), calls[call]) for call in Call if question.has_cut]
    levels = scored.count("level")
    over = scored.true_counts()[0].expected[cuts.main] if len(scored) else 0
    return [
        *found,
        *((name, levels[at]) for at, name in enumerate(cuts.names)),
        (f"Truly {question.side} the cut", round(len(scored) - over if question.below else over)),
        (str(Call.CLOSE), calls[Call.CLOSE]),
    ]


def _level_table(scored: Assessment, cuts: CutScores, heading: str) -> doc.Figures:
    """Each level's share, as reported and truly."""
    (over, at), moves, size = scored.true_counts(), _moves(scored, cuts), len(scored)
    reported, misplaced = moves.sum(axis=1), moves[:, 0] + moves[:, 2]
    figures = np.column_stack([reported, reported / size, *at.shares(), misplaced]).round(3)
    rows: list[list[object] | doc.Line] = [
        [name, round(count), *shares, round(wrong)]
        for name, (count, *shares, wrong) in zip(cuts.names, figures.tolist(), strict=True)
    ]
    if len(cuts.starts) > 1:
        share, low, high = np.array(over.shares())[:, cuts.main]
        count, name = int(scored.is_past.sum()), f"{cuts.main_name} or higher"
        if scored.question.below:
            share, low, high = 1 - share, 1 - high, 1 - low
            name = f"{cuts.names[cuts.main]} or lower"
        shares = np.round([count / size, share, low, high], 3).tolist()
        rows.append(doc.Line([name, count, *shares, None], is_marked=True))
    rows.append(doc.Line(["All", size, *[None] * 4, round(misplaced.sum())], is_marked=True))
    return doc.Figures([heading, *_LEVEL_HEADER], rows, _LEVEL_CODES, 2)


def _moves(scored: Assessment, cuts: CutScores) -> Array:
    """For each reported level, how many are expected to be truly lower, the same and higher."""
    counts = (scored["level"] == np.arange(len(cuts.names))[:, None]) @ scored["chances"]
    lower, higher = np.tril(counts, -1).sum(axis=1), np.triu(counts, 1).sum(axis=1)
    return np.column_stack([lower, counts.diagonal(), higher])


def _levels_chart(scored: Assessment, cuts: CutScores, noun: str) -> doc.Chart:
    moves = _moves(scored, cuts).round()
    layers = [
        doc.Layer(name, counts.tolist(), colour)
        for (name, colour), counts in zip(_LAYERS.items(), moves.T, strict=True)
    ]
    title = f"Where the {noun} at each level truly belong"
    about = f"{title}: a bar for each reported level, coloured by the true one."
    across = axis("Reported level", major_gridlines={"visible": False})
    up = count_axis(noun.capitalize(), int(moves.sum(axis=1).max()))
    return doc.Chart("column", title, about, across, up, cuts.names, layers, legend={})


def _calls_chart(calls: Cells, tenths: Rows, noun: str) -> doc.Chart:
    layers = [
        doc.Layer(call.value, np.bincount(tenths[calls == call], minlength=10).tolist(), colour)
        for call, colour in _COLOURS.items()
    ]
    title = f"Where the {noun} stand against the cut"
    about = f"{title}: a bar for each ten percentiles, coloured by the call."
    up = count_axis(noun.capitalize(), np.bincount(tenths).max())
    return doc.Chart("column", title, about, _TENTHS_AXIS, up, _TENTHS, layers, legend={})


def _bands_chart(lows: Array, highs: Array, tenths: Rows) -> doc.Chart:
    is_in = (tenths == np.arange(10)[:, None])[:, lows <= highs]
    low, high = (100 * is_in @ end[lows <= highs] / is_in.sum(1).clip(1) for end in (lows, highs))
    layers = [
        doc.Layer("Band low", low.round(1).tolist(), None),
        doc.Layer("Band", (high - low).round(1).tolist(), PALETTE[0]),
    ]
    title = "The average band, for each range of percentiles"
    about = f"{title}, as a bar from its low end to its high end."
    up = axis("Band, in percentiles", min=0, max=100, major_unit=10)
    return doc.Chart("column", title, about, _TENTHS_AXIS, up, _TENTHS, layers)
