"""Equating beside pyequate, tabulating beside bare NumPy, and filling down beside hashing."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyequate
from scipy.stats import betabinom

from benchmarks.race import Race, as_sent
from prxl import ScoreDistribution, equate, equate_anchor
from prxl.tables.scale_files import ERROR
from prxl.udfs import call
from prxl.workbook import equating_report
from tests.equating.anchored import TwoYears

ITEMS = 40
YEARS = TwoYears(ITEMS)


def _forms(items):
    """Simulated counts for two forms, of about 100 students a score, with no score empty."""
    rng = np.random.default_rng(0)
    scores = np.arange(items + 1)
    x, y = (
        1 + rng.multinomial(100 * items, betabinom.pmf(scores, items, a, b))
        for a, b in ((3.2, 3.0), (2.6, 2.9))
    )
    return scores, x, y


def _students(scores, counts):
    return pd.Series(np.repeat(scores, counts))


def _agree(tolerance):
    def check(ours, theirs):
        np.testing.assert_allclose(ours["equivalent"], theirs["equated"], rtol=0, atol=tolerance)

    return check


def _equate(scores, x, y, **options):
    return equate(ScoreDistribution(scores, x), ScoreDistribution(scores, y), **options)


def unsmoothed(scale):
    """pyequate gets students' scores: its route from counts is over three times slower."""
    scores, x, y = _forms(ITEMS * scale)
    xs, ys = _students(scores, x), _students(scores, y)
    return Race(
        f"unsmoothed equating of {len(scores)} scores, from counts to table",
        "pyequate",
        lambda: _equate(scores, x, y).to_frame(),
        lambda: pyequate.equipercen(xs, ys, 0, scores[-1]),
        _agree(1e-9),
        target=5,
        faster=True,
    )


def loglinear(scale):
    """pyequate fits only degree 6 here, though its usual route fits all six degrees."""
    scores, x, y = _forms(ITEMS * scale)
    top = int(scores[-1])

    def theirs():
        fits = [pyequate.presmooth(counts, 0, top, [6], stepup=False) for counts in (x, y)]
        forms = np.repeat(["X", "Y"], len(scores))
        columns = {"form": forms, "order": 6, "score": np.tile(scores, 2)}
        smoothed = pd.DataFrame(columns | {"smoothed_freq": np.concatenate(fits)})
        return pyequate.equipercen(score_min=0, score_max=top, presmoothed_df=smoothed, order=6)

    return Race(
        f"log-linear equating of {len(scores)} scores, degree 6",
        "pyequate",
        lambda: _equate(scores, x, y, smoothing="loglinear", amount=6).to_frame(),
        theirs,
        _agree(1e-5),
        target=10,
        faster=True,
    )


def bootstrap(scale):
    scores, x, y = _forms(ITEMS)
    replications = 1000 * scale

    def theirs():
        rng = np.random.default_rng(1)
        tables = []
        for _ in range(replications):
            xs, ys = (_students(scores, rng.multinomial(n.sum(), n / n.sum())) for n in (x, y))
            tables.append(pyequate.equipercen(xs, ys, 0, ITEMS)["equated"])
        return np.std(tables, axis=0, ddof=1)

    def check(ours, theirs):
        # The draws differ, and so do the rules for the empty scores of a resample's tails.
        np.testing.assert_allclose(ours[3:-3], theirs[3:-3], rtol=0.12)

    return Race(
        f"{replications:,} bootstrap replications",
        "a loop over pyequate",
        lambda: _equate(scores, x, y).bootstrap(scores, replications=replications),
        theirs,
        check,
        target=30,
        faster=True,
    )


def tabulating(scale):
    students = 1_000_000 * scale
    rng = np.random.default_rng(0)
    xs, ys = (rng.binomial(ITEMS, rng.beta(a, 3, students)) for a in (3.2, 2.6))
    edges = np.arange(ITEMS + 2) - 0.5

    def theirs():
        x, y = np.bincount(xs), np.bincount(ys)
        return np.interp(x.cumsum() - x / 2, np.append(0, y.cumsum()), edges)[xs]

    return Race(
        f"tabulate two forms of {students:,} scores, and convert one",
        "bincount and indexing",
        lambda: equate(xs, ys)(xs),
        theirs,
        lambda ours, theirs: np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9),
        target=10,
    )


def _by_frequency(scores):
    return equate_anchor(*scores, anchor="internal", method="frequency", weight=0.5, **YEARS.ranges)


def _joint_table(counts):
    """What pyequate's `joint_distribution` gives, by a quicker route."""
    shares = counts / counts.sum()
    marginal = shares.sum(axis=1)
    names = [*range(YEARS.common + 1), "Marginal", "Cumulative"]
    return pd.DataFrame(np.column_stack([shares, marginal, marginal.cumsum()]), columns=names)


def _by_pyequate(*counts):
    return pyequate.fe(*map(_joint_table, counts), 0, ITEMS, 0.5)["e_yx"].to_numpy()


def _counted(scores):
    """Each group's counts of totals by anchor scores."""
    edges = np.arange(ITEMS + 2), np.arange(YEARS.common + 2)
    return [np.histogram2d(scores[at], scores[at + 1], edges)[0] for at in (0, 2)]


def frequency_estimation(scale):
    students = 1500 * scale
    scores = YEARS.scores(np.random.default_rng(0), students)
    return Race(
        f"frequency estimation, from {students:,} students a form to the table",
        "pyequate",
        lambda: _by_frequency(scores).table()["equivalent"],
        lambda: _by_pyequate(*_counted(scores)),
        # The two differ on purpose at a rank of 0 or 1.
        lambda ours, theirs: np.testing.assert_allclose(ours[3:-3], theirs[3:-3], atol=1e-9),
        target=30,
        faster=True,
    )


def anchor_bootstrap(scale):
    """The loop is timed on 200 replications, whatever prxl does."""
    scores, replications, timed = YEARS.scores(np.random.default_rng(0), 1500), 1000 * scale, 200
    groups = _counted(scores)

    def theirs():
        rng = np.random.default_rng(1)
        drawn = [
            rng.multinomial(1500, each.ravel() / 1500, timed).reshape(timed, *each.shape)
            for each in groups
        ]
        tables = list(map(_by_pyequate, *drawn))
        return np.std(tables, axis=0, ddof=1)

    return Race(
        f"{replications:,} bootstrap replications of frequency estimation",
        "a loop over pyequate",
        lambda: _by_frequency(scores).bootstrap(np.arange(ITEMS + 1), replications=replications),
        theirs,
        lambda ours, theirs: np.testing.assert_allclose(ours[6:-3], theirs[6:-3], rtol=0.2),
        target=100,
        faster=True,
        their_share=replications / timed,
    )


def anchor_report(scale):
    """The report bootstraps a dozen methods, three of them smoothed, and the table of one."""
    years, students, folder = TwoYears(200, 60), 2000 * scale, tempfile.TemporaryDirectory()
    rng, scores = np.random.default_rng(0), []
    for form in "xy":
        marks = pd.DataFrame(years.responses(rng, form, students).astype(int)).add_prefix("Q")
        marks.rename_axis("ID").to_csv(Path(folder.name, f"{form}.csv"))
        scores += [marks.sum(axis=1), marks.loc[:, :"Q59"].sum(axis=1)]

    def ours():
        x, y, output = (Path(folder.name, name) for name in ("x.csv", "y.csv", "out.xlsx"))
        link = {"anchor": "Q0:Q59", "anchor_kind": "internal"}
        return equating_report(x, output, y_source=y, cut=120, force=True, **link).table

    def theirs():
        advised = {"method": "blended", "smoothing": "loglinear"}
        result = equate_anchor(*scores, anchor="internal", **advised, **years.ranges)
        return result.bootstrap(np.arange(years.items + 1))

    return Race(
        f"`prxl equate --anchor`, 200 items with 60 common, {students:,} students a form",
        "one smoothed bootstrap",
        ours,
        theirs,
        lambda table, errors: np.testing.assert_allclose(table[ERROR], errors, atol=1e-6),
        target=5,
    )


def _filled_down(name, scale):
    """A hundred cells of a formula that is filled down. COM sends each one its tables afresh."""
    students = 5000 * scale
    x, x_anchor, y, y_anchor = YEARS.scores(np.random.default_rng(0), students)
    arguments = {
        "EQUATE": (x, None, y, None),
        "EQUATEANCHOR": (x, x_anchor, y, y_anchor, "internal"),
        "SCORECHANCE": (0.9, np.sort(x), ScoreDistribution(x).percentile_rank(np.sort(x)), 2.5),
    }[name]
    sent = [tuple(map(as_sent, arguments)) for _ in range(10)] * 10
    spilled = np.ravel(call(name, as_sent(x[:100]), *sent[0]))

    return Race(
        f"{name} filled down, on tables of {students:,} students",
        "hashing its tables",
        lambda: [call(name, score, *own) for score, own in zip(x.tolist(), sent, strict=False)],
        lambda: list(map(hash, sent)),
        lambda ours, _: np.testing.assert_allclose(ours, spilled),
        target=5,
    )


def equate_filled_down(scale):
    return _filled_down("EQUATE", scale)


def anchor_filled_down(scale):
    return _filled_down("EQUATEANCHOR", scale)


def norms_filled_down(scale):
    return _filled_down("SCORECHANCE", scale)


RACES = (
    unsmoothed,
    loglinear,
    bootstrap,
    tabulating,
    frequency_estimation,
    anchor_bootstrap,
    anchor_report,
    equate_filled_down,
    anchor_filled_down,
    norms_filled_down,
)
