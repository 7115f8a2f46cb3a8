"""Answer sheets whose true scores are known, and how the item report's figures bear out."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

import prxl
from prxl.decisions.livingston_lewis import BinomialModel
from prxl.decisions.true_totals import TrueTotals
from prxl.reliability.dif import item_dif
from prxl.reliability.item_analysis import Choices, ItemFlag, OptionStatistics
from prxl.reliability.item_scores import ItemScores
from prxl.reliability.subscores import Worth, subscores

OPTIONS = 4


@dataclass(frozen=True)
class Design:
    """A kind of test, under a three-parameter logistic model."""

    items: int
    ease: float = 0.0
    guessing: float = 0.0
    slope: float = 1.0
    points: int = 1


DESIGNS = {
    "60 items": Design(60, 0.5),
    "40 multiple-choice items": Design(40, 0.3, 0.25, 1.3),
    "20 hard multiple-choice items": Design(20, -0.7, 0.25, 1.3),
    "20 easy items": Design(20, 2.0),
    "20 hard items": Design(20, -2.0),
    "10 items": Design(10),
    "12 three-point items": Design(12, 0.5, points=3),
}


def sitting(design, students, rng):
    """The item scores, and each student's true total."""
    slopes = design.slope * rng.lognormal(0, 0.3, design.items)
    logits = slopes * (rng.normal(size=(students, 1)) - rng.normal(-design.ease, 1, design.items))
    chances = design.guessing + (1 - design.guessing) * expit(logits)
    return rng.binomial(design.points, chances).astype(float), design.points * chances.sum(axis=1)


def candidates(design, students, classes, seed, cut_ranks=(0.05, 0.3, 0.95), level=0.68):
    """For each of many classes' students: their rank, what was said of them, and what is so.

    Each class sits another test. "chance", "passes" and "bias" have a row for each cut.
    """
    rng, sittings = np.random.default_rng(seed), []
    for _ in range(classes):
        scores, true = sitting(design, students, rng)
        items = ItemScores.of(scores, design.points)
        table, totals = prxl.sem_table(items), items.totals
        cuts = np.quantile(true, cut_ranks).round().clip(1, items.points - 1)
        model = BinomialModel.of(prxl.item_reliability(items).alpha, table.scores, table.counts)
        belief = TrueTotals(model, totals, 1)
        low, high = belief.band(level)
        passes = true >= cuts[:, None]
        is_right = (totals >= cuts[:, None]) == passes
        sittings.append(
            {
                "rank": table.ranks[totals.astype(int)],
                "covered": (low <= true) & (true <= high),
                "chance": [belief.chance(cut) for cut in cuts],
                "passes": passes,
                "bias": [[model.classify(cut, 1).accuracy] for cut in cuts] - 1.0 * is_right,
            }
        )
    return {name: np.hstack([each[name] for each in sittings]) for name in sittings[0]}


def worst_gap(chances, outcomes):
    """The largest gap, in any of seven ranges of chances, between them and what came true."""
    bins = np.digitize(chances, [0.05, 0.2, 0.4, 0.6, 0.8, 0.95])
    sizes = np.bincount(bins)
    # In a smaller range, luck alone would make a gap of .02.
    is_full = sizes >= 600
    return abs(np.bincount(bins, chances - outcomes)[is_full] / sizes[is_full]).max()


def miskey_rates(students, classes, seed, design=DESIGNS["40 multiple-choice items"]):
    """The shares of miskeyed and of sound items that are flagged: from scores, and with options."""
    rng, flagged = np.random.default_rng(seed), []
    for _ in range(classes):
        right = sitting(design, students, rng)[0]
        # Option 0 is right, but the first two items are keyed as option 1.
        chosen = np.where(right, 0, rng.integers(1, OPTIONS, right.shape))
        items = ItemScores.of(chosen == (np.arange(design.items) < 2))
        by_score = np.array(prxl.item_statistics(items).flags) == ItemFlag.MISKEYED
        by_option = [
            OptionStatistics.of(Choices(tuple("ABCD"), (), own), marks, items.totals - marks).rival
            is not None
            for own, marks in zip(chosen.T, items.scores.T, strict=True)
        ]
        flagged.append([by_score, by_score | by_option])
    flagged = np.array(flagged)
    return flagged[..., :2].mean(axis=(0, 2)), flagged[..., 2:].mean(axis=(0, 2))


def dif_rates(items, focal, gap, runs, shift=0.0):
    """The shares in class B or C, and in C, of sound items and of one `shift` logits harder.

    The items are multiple-choice, and the focal group is a third of all and `gap` SDs weaker.
    """
    rng, is_focal, classes = np.random.default_rng(0), np.arange(3 * focal) < focal, []
    for _ in range(runs):
        slopes, places = 1.5 * rng.lognormal(0, 0.3, items), rng.normal(-0.3, 1, items)
        logits = slopes * ((rng.normal(size=3 * focal) - gap * is_focal)[:, None] - places)
        logits[is_focal, 0] -= shift
        scores = rng.random(logits.shape) < 0.2 + 0.8 * expit(logits)
        classes.append(item_dif(scores, is_focal, True).classes)
    flags = np.array([np.isin(classes, ["B", "C"]), np.equal(classes, "C")])
    return flags[..., 1:].mean(axis=(1, 2)), flags[..., 0].mean(axis=1)


def domain_sitting(rng, students, items, correlation):
    """Four domains of so many items, whose skills correlate. It gives the first's true scores."""
    shared, own = rng.normal(size=(students, 1)), rng.normal(size=(students, 4))
    skills = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
    chances = expit(1.3 * (skills[:, :, None] - np.linspace(-1.8, 1.2, items)))
    scores = (rng.random(chances.shape) < chances).reshape(students, -1)
    first = next(subscores(ItemScores.of(scores), np.repeat(list("ABCD"), items)))
    return first, chances[:, 0].sum(axis=1), scores.sum(axis=1)


def subscore_rates(students, items, correlation, runs):
    """How often a subscore is said to add to the total, or may, and how often its band holds."""
    rng, found = np.random.default_rng(0), []
    for _ in range(runs):
        first, true, _ = domain_sitting(rng, students, items, correlation)
        band = first.band(0.68)
        held = ((band[0] <= true) & (true <= band[1])).mean() if band else np.nan
        found.append([first.worth is Worth.MORE, first.worth is not Worth.NO_MORE, held])
    return np.nanmean(found, axis=0)
