"""The rules for every cell."""

from dataclasses import replace

import numpy as np
import pytest

from prxl.core.domains import POSITIVE
from prxl.udfs import call, explain
from prxl.udfs.catalogue import CATALOGUE
from prxl.udfs.declaration import Kind
from tests.support import column

HIT = pytest.approx(0.6846, abs=5e-4)  # Table IB1, at reliability .9 and tolerance .1
COM_NOT_AVAILABLE, COM_SPILL = -2146826246, -2146826243


@pytest.mark.parametrize("p", [0.75, "0.75", " 0,75 ", "75%", "75 %", "75th", "75TH", "7.5e-1"])
def test_a_proportion_may_be_text_that_states_its_unit(p):
    assert call("hitrate", 0.9, p, "10%") == HIT


@pytest.mark.parametrize(
    ("p", "token", "reason"),
    [
        (75, "#NUM!", "write 75% or 0.75"),
        ("75", "#NUM!", "write 75% or 0.75"),
        (0, "#NUM!", "above 0"),
        ("1e999", "#NUM!", "inf"),
        ("high", "#VALUE!", '"high"'),
        ("nan", "#VALUE!", '"nan"'),
        ("1,234", "#VALUE!", '"1,234"'),
        (True, "#VALUE!", "TRUE"),
        (None, "#N/A", "blank"),
        ("", "#N/A", "blank"),
        ("  ", "#N/A", "blank"),
        ("#DIV/0!", "#DIV/0!", "#DIV/0!"),
        (COM_NOT_AVAILABLE, "#N/A", "#N/A"),
        (COM_SPILL, "#SPILL!", "#SPILL!"),
    ],
)
def test_a_bad_value_is_an_error_with_a_reason_and_spoils_only_its_cell(p, token, reason):
    assert call("HITRATE", 0.9, p, 0.1) == token
    assert reason in explain("HITRATE", 0.9, p, 0.1)
    cells = column(0.75, p, 0.75)
    assert call("HITRATE", 0.9, cells, 0.1) == [[HIT], [token], [HIT]]
    assert reason in explain("HITRATE", 0.9, cells, 0.1, row=1)
    assert explain("HITRATE", 0.9, cells, 0.1, row=2) is None


@pytest.mark.parametrize("tol", [1, 10])
def test_a_tolerance_in_points_is_not_clipped_into_a_certain_hit(tol):
    assert call("HITRATE", 0.9, 0.5, tol) == "#NUM!"


@pytest.mark.parametrize("function", CATALOGUE.values(), ids=CATALOGUE)
def test_no_function_reads_a_required_blank_as_zero(function):
    for position, argument in enumerate(function.arguments[: len(function.example.arguments)]):
        if argument.kind is Kind.EACH and not argument.optional:
            values = list(function.example.arguments)
            values[position] = None
            assert set(np.ravel(call(function.name, *values))) == {"#N/A"}


def test_options_ignore_case_and_spaces_and_a_blank_is_the_default():
    assert call("HITRATE", 0.9, 0.75, 0.1, "") == HIT
    assert call("HITRATE", 0.9, 0.75, 0.1, " TRUE ") == HIT
    assert call("HITRATE", 0.9, 0.75, 0.1, "Ob served") != HIT
    for option in ("local", True, 1, [["true", "true"]]):
        assert call("HITRATE", 0.9, 0.75, 0.1, option) == "#VALUE!"
    assert call("HITRATE", 0.9, 0.75, 0.1, "#REF!") == "#REF!"
    assert call("HITRATE", 0.9, 0.75, 0.1, "true", 1) == "#VALUE!"


def test_a_row_against_a_column_spills_a_grid():
    grid = call("RETEST", column(0.85, 0.9), 0.5, [[0.05, 0.1, 0.2]])
    assert np.round(grid, 3).tolist() == [[0.188, 0.367, 0.663], [0.226, 0.436, 0.754]]


def test_ranges_of_different_lengths_are_not_paired():
    values = (column(0.8, 0.9), column(0.1, 0.2, 0.3), 0.1)
    assert call("HITRATE", *values) == "#VALUE!"
    assert "rel is 2 by 1, p is 3 by 1" in explain("HITRATE", *values)
    assert call("HITRATE", [[0.9], [0.8, 0.7]], 0.5, 0.1) == "#VALUE!"


def test_several_results_take_a_column_and_give_a_row_for_each():
    bands = call("PRBAND", 0.9, column(0.95, None, 0.95), column(None, None, 95))
    assert bands == [pytest.approx([0.908, 0.9751], abs=5e-5), ["#N/A"] * 2, ["#NUM!"] * 2]
    assert call("PRBAND", 0.9, [[0.5, 0.6]]) == "#VALUE!"


def test_a_blank_second_reliability_is_the_first_and_a_refused_cell_spares_the_rest():
    found = call("RELIABLECHANGE", column(0.9, 1, 1), 0.5, 0.75, column(None, None, 0.8))
    expected = pytest.approx(0.67449 / 0.2**0.5, abs=1e-4)
    assert found == [[expected], ["#NUM!"], [expected]]


def test_too_many_cells_are_refused_with_the_limit():
    values = ([[0.9] * 2000], [[0.5]] * 1001, 0.1)
    assert call("RETEST", *values) == "#NUM!"
    assert "2,000,000" in explain("RETEST", *values)


def test_a_refusal_that_no_cell_can_mend_is_the_whole_result(monkeypatch):
    def refuse(**_):
        POSITIVE.check("amount", np.array(-1.0))

    monkeypatch.setitem(CATALOGUE, "PRMEAN", replace(CATALOGUE["PRMEAN"], compute=refuse))
    assert call("PRMEAN", 0.9, column(0.5, 0.6)) == "#NUM!"


@pytest.mark.parametrize(("rank", "bound"), [(1.0, ">99"), (100.0, ">99"), (0.0, "<1")])
def test_the_advice_for_a_rank_of_0_or_100_keeps_it_at_its_own_end(rank, bound):
    assert f'write "{bound}"' in explain("CUTCHANCE", 0.9, rank, 0.5)
    assert f'write "{bound}"' in explain("PRBAND", 0.9, rank)
    assert call("CUTCHANCE", 0.9, bound, 0.5) == pytest.approx(min(rank, 1), abs=1e-6)


def test_a_bad_table_is_explained_before_a_blank_score():
    values = (None, column(0, 1, "2-3"), column(1, 2, 1))
    assert call("PERCENTILERANK", *values) == "#VALUE!"
    assert '"2-3"' in explain("PERCENTILERANK", *values)


@pytest.mark.parametrize("heading", ["Group", "ELL"])
def test_groups_that_are_a_row_apart_from_their_responses_are_refused(heading):
    responses, groups, _ = CATALOGUE["ITEMDIF"].example.arguments
    groups = [["ELL" if group == "F" else "Other"] for (group,) in groups]
    # The heading may be one of the groups' own names.
    level = call("ITEMDIF", [["A", "B"], *responses], [[heading], *groups], "ELL")
    assert level[1][1] == pytest.approx(-2.35 * np.log(4))
    for apart in (
        ([["A", "B"], *responses], [*groups, [None]]),
        ([*responses, [None, None]], [["Group"], *groups]),
    ):
        assert "a row apart" in explain("ITEMDIF", *apart, "ELL")
