"""The rules for tables of scores, and the equating functions as a cell runs them."""

import pytest

from prxl.equating import loglinear
from prxl.udfs import call, explain
from tests.support import column

SCORES, COUNTS = column(0, 1, 2), column(1, 2, 1)
CLASS = [3, 9, 4, 7, 7, 1, 8, 2, 6, 5, 3]


def table(*rows):
    return [column(*each) for each in zip(*rows, strict=True)]


@pytest.mark.parametrize(
    "ranges",
    [
        table((20, 1), (0, 1), (10, 1), (10, 1)),
        table(("Grade 5", None), (None, ""), ("Score", "N in 2024"), (0, 1), (10, 2), (20, 1)),
        table((2024, None), (0, 1), (10, 2), (20, 1)),
        table((2024, "Count"), (0, 1), (10, 2), (20, 1)),
        table((0, 1), (None, None), (10, 2), (20, 1), (30, None), (None, 0)),
        table((0, 1), (10, 2), (20, 1), ("Total", 4), ("Source: the 2024 sitting", None)),
        table(("All students", 4), (0, 1), (10, 2), (20, 1)),
        table(("0", "1"), (" 10 ", "2,0"), (20, 1)),
        ([[0, 10, 20]], column(1, 2, 1)),
        (column("Form 2", 10, "ABS", 0, None, "*", 20, 10, ""),),
    ],
)
def test_tables_as_people_keep_them(ranges):
    assert call("PERCENTILERANK", 7, *ranges) == pytest.approx(0.35)


@pytest.mark.parametrize(
    ("ranges", "token", "words"),
    [
        (([[0, 1], [1, 2]],), "#VALUE!", "block"),
        ((SCORES, column(1, 2)), "#VALUE!", "3 cells but counts has 2"),
        (table(("700+", 5), (699, 1), (698, 2)), "#VALUE!", 'Entry 1 of scores is "700+"'),
        (table((400, 5), ("390-399", 1)), "#VALUE!", '"390-399"'),
        ((column("700+", 1, 2),), "#VALUE!", '"700+"'),
        ((column(1, "12a", 2),), "#VALUE!", '"12a"'),
        ((column(1.0, True),), "#VALUE!", "TRUE"),
        (table((0, 1), (1, 2), (None, 3)), "#VALUE!", "Entry 3 of counts is 3, but has no score"),
        (table((0, 1), (1, 2), ("Total", 4)), "#VALUE!", '"Total"'),
        (table((0, "<5"), (1, 20), (2, 30)), "#VALUE!", '"<5"'),
        (table(("700+", "1,234"), (1, 20)), "#VALUE!", '"1,234"'),
        (table((0, 1), (1, -2)), "#NUM!", "Entry 2 of counts is -2"),
        (table((0, 0), (1, 0)), "#NUM!", "above 0"),
        (table(("Score", 2024), (0, 5), (1, 9)), "#NUM!", "year"),
        (table((2023, 2024), (0, 5), (1, 9)), "#NUM!", "year"),
        ((column(2024, 12, 30),), "#NUM!", "year"),
        (table((0, 1), (1, 2), (2, 4), (3, 2), (4, 1), (10, 10)), "#NUM!", "sum of the scores"),
        ((column(*range(1, 11), 2.5, 5.227),), "#NUM!", "average"),
        ((column(*range(1, 11), 55, 10, 1, 10),), "#NUM!", "total"),
        ((column(*CLASS, 55),), "#NUM!", "total"),
        ((column(*CLASS, 4, None, 4.92, 59),), "#NUM!", "average"),
        ((column(*CLASS * 10, 4.1),), "#NUM!", "Entry 111 of scores is 4.1"),
        ((column(0, 1, 100_001),), "#NUM!", "100,000"),
        ((SCORES, column(None, None, None)), "#N/A", "no counts"),
        ((column("ABS", None),), "#N/A", "no scores"),
        (table((0, 1), (1, "#DIV/0!")), "#DIV/0!", "Entry 2 of counts"),
        ((column(1.0, -2146826246),), "#N/A", "Entry 2 of scores"),
    ],
)
def test_tables_that_are_refused(ranges, token, words):
    assert call("PERCENTILERANK", 1, *ranges) == token
    assert words in explain("PERCENTILERANK", 1, *ranges)


def test_scores_and_counts_near_2000_are_not_years():
    assert call("PERCENTILERANK", 2000, column(2000, 1800, 2400)) == pytest.approx(0.5)
    assert call("PERCENTILERANK", 0, *table((0, 2000), (1, 250), (2, 250))) == pytest.approx(0.4)


def test_a_leading_blank_count_still_belongs_to_the_scale():
    assert call("EQUATE", 0, SCORES, column(None, 1, 1), SCORES, COUNTS) == -0.5


def test_a_bad_score_spoils_only_its_own_cell():
    arguments = (column(2, 9, None, "ABS"), SCORES, COUNTS, column(0, 10, 10, 20), None)
    assert call("EQUATE", *arguments) == column(pytest.approx(20), "#NUM!", "#N/A", "#VALUE!")
    assert "9 is off form X's scale" in explain("EQUATE", *arguments, row=1)


def test_options_and_steps():
    forms = (column(0, 2), None, column(0, 10), None)
    assert call("EQUATE", 2, *forms, " Linear ") == pytest.approx(10)
    assert call("EQUATE", 0.25, *forms, None, "", None, None, 1, 5) == pytest.approx(1.25)
    assert call("EQUATE", 2, *forms, "linear", None, "spline") == "#VALUE!"
    assert call("EQUATE", 2, *forms, None, 0.5) == "#NUM!"
    assert call("EQUATETABLE", *forms, "irt") == "#VALUE!"


def test_a_standard_error_with_no_value_says_why():
    arguments = (0, SCORES, column(0, 1, 1), SCORES, COUNTS)
    assert call("EQUATESE", *arguments) == "#N/A"
    assert "no students" in explain("EQUATESE", *arguments)


@pytest.fixture
def fitted(monkeypatch):
    calls, fit = [], loglinear.fit
    monkeypatch.setattr(loglinear, "fit", lambda *given: calls.append(given) or fit(*given))
    return calls


@pytest.mark.parametrize(("name", "degree", "fits"), [("EQUATE", 5, 1), ("EQUATESE", 2, 3)])
def test_filling_down_fails_once(fitted, name, degree, fits):
    for _ in range(5):
        assert call(name, 1, SCORES, COUNTS, SCORES, COUNTS, "", "", "loglinear", degree) == "#NUM!"
    assert len(fitted) == fits


def test_filling_down_fits_once(fitted):
    forms = (SCORES, column(171, 293, 118), SCORES, column(99, 301, 187))
    for name, fits in (("EQUATE", 2), ("EQUATESE", 6)):
        for row in range(50):
            assert call(name, row / 25, *forms, None, None, "loglinear", 1) != "#NUM!"
        assert len(fitted) == fits


def test_the_cache_tells_true_from_one():
    assert call("EQUATE", 1, SCORES, column(1.0, 2.0, 1.0), SCORES, COUNTS) == 1
    assert call("EQUATE", 1, SCORES, column(True, 2.0, 1.0), SCORES, COUNTS) == "#VALUE!"
