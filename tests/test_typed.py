"""The one parser of typed values, and the one ordinal."""

import numpy as np
import pytest

from prxl import NormedTest
from prxl.core.prose import ordinal
from prxl.core.typed import parse, readings, unit_of
from prxl.workbook.template.expressions import expression
from prxl.workbook.template.variables import PERCENTILE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" 12 ", (12, "", "")),
        ("0,5", (0.5, "", "")),
        ("1.234", (1.234, "", "")),
        ("1234,567", (1234.567, "", "")),
        ("\N{MINUS SIGN}2e-1", (-0.2, "", "")),
        ("94th", (94, "th", "")),
        ("7,5 %", (7.5, "%", "")),
        ("< 1", (1, "", "<")),
        (">=99th", (99, "th", "≥")),
        ("99+", (99, "", ">")),
        *((bad, None) for bad in ("", ".", "1,234", "1 234", "0.5.1", "11-12", "nan", "<1+", "9o")),
    ],
)
def test_a_value_that_stands_alone(text, expected):
    assert parse(text) == expected


def test_any_spelling_reads_back_as_its_number():
    rng = np.random.default_rng(0)
    for number in (rng.normal(size=200) * 10.0 ** rng.integers(0, 8, 200)).round(2):
        for thousands, mark in (",.", ".,", " ,", "'."):
            text = f"{number:,.2f}".translate({ord(","): thousands, ord("."): mark})
            assert readings(text)[mark].number == number
            assert parse(str(readings(f"≥{text}%")[mark])) == (number, "%", "≥")


def test_a_norm_table_reads_the_bounds_that_a_roster_does():
    assert NormedTest([1, 2, 3], ["≤1", 50, "≥99"], 1).rank([1, 3]).tolist() == [0.005, 0.995]


@pytest.mark.parametrize(
    ("numbers", "in_a_roster", "in_a_norm_table"),
    [
        ([0.5, 20, 94], "points", "points"),
        ([0.2, 0.94, 1], None, "proportion"),
        ([0.1, 99], None, "points"),
        ([0.2, 0.94, 99], None, None),
    ],
)
def test_points_or_proportions(numbers, in_a_roster, in_a_norm_table):
    assert unit_of(numbers, may_hold_codes=True) == in_a_roster
    assert unit_of(numbers, may_hold_codes=False) == in_a_norm_table


@pytest.mark.parametrize("words", ["1st", "11th", "13th", "22nd", "93rd", "97.5th", "99.11th"])
def test_the_template_and_the_reports_write_one_ordinal(words):
    share = float(words[:-2]) / 100
    assert ordinal(share) == PERCENTILE.ordinal(expression(share)).value == words
