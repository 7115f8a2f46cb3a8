"""Each catalogue entry is complete, and users' formulas keep working."""

import numpy as np
import pytest

from prxl.udfs import call
from prxl.udfs.catalogue import CATALOGUE
from prxl.udfs.declaration import EXAMPLE_TOLERANCE

FORMS = "x_scores x_counts y_scores y_counts method bandwidth smoothing amount x_step y_step"
FORMS += " x_range y_range"
GROUPS = "x_totals x_anchors y_totals y_anchors anchor method smoothing x_range y_range"
GROUPS += " anchor_range weight"
NORMS = "norm_scores norm_ranks sems sem_scores"
# Saved workbooks depend on these. An argument may be added only at the end.
RELEASED = {
    "HITRATE": "rel p tol norms",
    "HITRATEAVG": "rel tol",
    "ABOVESTANDARD": "rel p standard norms",
    "RETEST": "rel p tol",
    "REVERSAL": "rel p_1 p_2",
    "COMPARE2": "rel p_1 p_2 bound",
    "BANDTOL": "rel p",
    "PRMEAN": "rel p",
    "PRSE": "rel p",
    "HITRATETOL": "rel p prob",
    "RETESTTOL": "rel p prob",
    "HITRATEREL": "p tol prob",
    "RETESTREL": "p tol prob",
    "TESTLENGTH": "rel items target_rel",
    "PERCENTILERANK": "x scores counts step score_range",
    "SCOREATRANK": "p scores counts step score_range",
    "EQUATE": f"x {FORMS}",
    "EQUATETABLE": FORMS,
    "EQUATESE": f"x {FORMS}",
    "EQUATEANCHOR": f"x {GROUPS}",
    "EQUATEANCHORTABLE": GROUPS,
    "PRBAND": "rel observed level method group",
    "CUTCHANCE": "rel observed cut method group range_end",
    "ROSTERCHANCE": "rel observed cut group",
    "LOCALRANK": "scores sem cut groups",
    "RELIABLECHANGE": "rel first second rel_2",
    "SCOREBAND": f"score {NORMS} level",
    "SCORECHANCE": f"score cut {NORMS}",
    "TESTHITRATE": f"p tol {NORMS}",
    "TESTRETEST": f"p tol {NORMS}",
    "TESTREVERSAL": f"p_1 p_2 {NORMS}",
    "SCORECHANGE": "first second sem sem_2",
    "RANKCHANGE": "first second norm_scores norm_ranks sems norm_scores_2 norm_ranks_2 sems_2",
    "GROUPHITRATE": "rel p tol n summary error spread norms",
    "GROUPBAND": "rel observed level summary error",
    "GROUPSHARE": "rel observed cut level error",
    "RULECHANCE": "rels correlations observed cuts rule weights group",
    "RULEACCURACY": "rels correlations cuts rule result weights",
    "SCREENACCURACY": "rel cut validity screen_cut result group",
    "LEVELCHANCE": "scores sems cuts result",
    "LEVELSHARE": "scores sems cuts level",
    "GROWTHCHANCE": "first second projection sem sem_2",
    "GROUPGAP": "first second cut paired level",
    "SITTINGSCHANCE": "rel observed cut group practice best_of",
    "RETESTACCURACY": "rel cut sittings keep result within",
    "ITEMREL": "responses method strata max_points blanks",
    "RELBAND": "rel students items level",
    "ITEMSTATS": "responses max_points blanks",
    "ITEMDIF": "responses groups focal max_points blanks",
    "IRTITEMS": "responses model fixed d groups",
    "IRTTABLE": "items d",
    "IRTLINK": "x_items y_items method d",
    "EQUATEIRT": "x x_items y_items method link d",
    "SEMTABLE": "responses method strata max_points blanks",
    "CUTACCURACY": "rel cuts result norms",
    "SCOREACCURACY": "rel cuts score_range scores counts result",
    "ROSTERACCURACY": "scores sems cuts result",
    "PRXLWHY": "cell",
}


def test_released_functions_keep_their_names_and_argument_order():
    assert CATALOGUE.keys() == RELEASED.keys()
    for name, arguments in RELEASED.items():
        names = [argument.name for argument in CATALOGUE[name].arguments]
        assert names[: len(arguments.split())] == arguments.split()


@pytest.mark.parametrize("function", CATALOGUE.values(), ids=CATALOGUE)
def test_example_gives_its_stated_result(function):
    found = np.array(call(function.name, *function.example.arguments), dtype=object)
    expected = np.array(function.example.result, dtype=object)
    assert found.shape == expected.shape
    assert list(found.flat) == pytest.approx(list(expected.flat), abs=EXAMPLE_TOLERANCE)


@pytest.mark.parametrize("function", CATALOGUE.values(), ids=CATALOGUE)
def test_help_fits_the_insert_function_dialog(function):
    for each in (function, *function.arguments):
        assert 0 < len(each.help) <= 255
        assert each.help.isascii()


def test_an_unknown_function_is_named():
    with pytest.raises(ValueError, match="no function 'HITRAT'"):
        call("HITRAT", 0.9)
