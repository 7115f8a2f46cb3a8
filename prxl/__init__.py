"""Percentile-rank accuracy (Rogosa, 1999) and test equating (Hanson, 1993).

Percentiles, tolerances and probabilities are all proportions. The functions broadcast like NumPy,
return a float for scalars, keep a pandas index, and pass NaN through. Bad input raises an
InputError, a kind of ValueError, that names the argument and the value.
"""

from prxl.accuracy.change import rank_change, score_change
from prxl.accuracy.group_accuracy import group_hit_rate
from prxl.accuracy.group_bands import group_band, group_places
from prxl.accuracy.group_differences import group_gap
from prxl.accuracy.group_shares import group_share
from prxl.accuracy.growth import growth_chance
from prxl.accuracy.inverses import (
    hit_rate_reliability,
    hit_rate_tolerance,
    retest_reliability,
    retest_tolerance,
)
from prxl.accuracy.levels import level_chance, level_share
from prxl.accuracy.local_norms import LocalTest, local_rank
from prxl.accuracy.normed_test import NormedTest
from prxl.accuracy.observed import cut_chance, percentile_band, reliable_change
from prxl.accuracy.one_score import (
    above_standard,
    band_tolerance,
    hit_rate,
    hit_rate_average,
    items_needed,
    rank_mean,
    rank_se,
)
from prxl.accuracy.own_norms import own_norms
from prxl.accuracy.ranked_test import Call, NormalTest, roster_chance
from prxl.accuracy.sittings import sittings_chance
from prxl.accuracy.two_scores import compare2, retest, reversal
from prxl.core.errors import InputError, NotAvailableError, OutOfRangeError, UnreadableError
from prxl.decisions.classification import Classification, cut_accuracy, roster_accuracy
from prxl.decisions.livingston_lewis import score_accuracy
from prxl.decisions.rules import RuleAccuracy, rule_accuracy, rule_chance
from prxl.decisions.two_stages import ScreenAccuracy, retest_accuracy, screen_accuracy
from prxl.equating.distribution import ScoreDistribution
from prxl.equating.from_scores import equate, equate_anchor
from prxl.equating.result import Equating
from prxl.irt.fitting import irt_items
from prxl.irt.linking import irt_link
from prxl.irt.scoring import equate_irt, irt_table
from prxl.reliability.coefficients import item_reliability, reliability_band
from prxl.reliability.conditional_sems import sem_table
from prxl.reliability.dif import item_dif
from prxl.reliability.drift import item_drift
from prxl.reliability.item_analysis import item_statistics, option_statistics

__all__ = [
    "Call",
    "Classification",
    "Equating",
    "InputError",
    "LocalTest",
    "NormalTest",
    "NormedTest",
    "NotAvailableError",
    "OutOfRangeError",
    "RuleAccuracy",
    "ScoreDistribution",
    "ScreenAccuracy",
    "UnreadableError",
    "above_standard",
    "band_tolerance",
    "compare2",
    "cut_accuracy",
    "cut_chance",
    "equate",
    "equate_anchor",
    "equate_irt",
    "group_band",
    "group_gap",
    "group_hit_rate",
    "group_places",
    "group_share",
    "growth_chance",
    "hit_rate",
    "hit_rate_average",
    "hit_rate_reliability",
    "hit_rate_tolerance",
    "irt_items",
    "irt_link",
    "irt_table",
    "item_dif",
    "item_drift",
    "item_reliability",
    "item_statistics",
    "items_needed",
    "level_chance",
    "level_share",
    "local_rank",
    "option_statistics",
    "own_norms",
    "percentile_band",
    "rank_change",
    "rank_mean",
    "rank_se",
    "reliability_band",
    "reliable_change",
    "retest",
    "retest_accuracy",
    "retest_reliability",
    "retest_tolerance",
    "reversal",
    "roster_accuracy",
    "roster_chance",
    "rule_accuracy",
    "rule_chance",
    "score_accuracy",
    "score_change",
    "screen_accuracy",
    "sem_table",
    "sittings_chance",
]
