"""What every edition holds: the paper's values and figures, and nothing that Excel refuses."""

import csv
import re
from collections import Counter
from zipfile import ZipFile

import numpy as np
import pytest
from lxml import etree

import prxl
from prxl.tables.excel_errors import EXCEL_ERRORS
from prxl.udfs.catalogue import CATALOGUE, MOST_USED
from prxl.workbook.template import FILE_NAMES
from prxl.workbook.template.sheet import LEFT
from tests.support import ROOT
from tests.workbooks import assert_valid, formulas, lint, without_repeated_cells

FIGURES = {"IA": 3, "IB": 3, "IC": 2, "ID": 2, "IE": 3, "IF": 1, "IG": 1, "IH": 1}
FIGURES |= {"IIA": 2, "IIB": 2, "IIC": 1, "IIIA": 9, "IIIB": 0}


def sheet_of(table):
    return "Table 1" if table == "1" else f"Exhibit {table[:-1]}"


@pytest.mark.parametrize("name", FILE_NAMES)
def test_an_edition_is_valid_and_shows_no_error(edition, stored, name, tmp_path):
    assert_valid(without_repeated_cells(edition(name), tmp_path / edition(name).name))
    assert list(lint(edition(name)))[:10] == []
    values = stored(name)
    # The add-in's trials need two errors, which stand in a hidden column.
    meant = [("Check", "M1"), ("Check", "M2")] if name == "addin" else []
    assert [cell for cell, value in values.items() if value in EXCEL_ERRORS] == meant
    assert values["Check", "B4"] == "PASS"
    assert [values["Check", f"D{row}"] for row in (9, 10, 11)] == [1707, 69, 0]


def test_every_printed_value_is_a_formula_on_its_exhibit(edition, stored):
    values = stored("plain")
    live = [(cell[0], values.get(cell)) for cell in formulas(edition("plain"))]
    spare = Counter((sheet, round(value, 5)) for sheet, value in live if isinstance(value, float))
    with (ROOT / "prxl/workbook/rogosa_tables.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    wanted = Counter((sheet_of(row["table"]), round(float(row["exact"]), 5)) for row in rows)
    assert (wanted.total(), len({row["table"] for row in rows})) == (1776, 20)
    assert wanted - spare == Counter()


def test_the_editions_differ_only_in_their_formulas(edition, stored):
    plain, named, numbers = (edition(name) for name in ("plain", "lambda", "values"))
    cell = "Exhibit IA", "F18"
    by_name = [formulas(path).items() for path in (named, edition("addin"))]
    # The add-in's self-test moves the rest of its Check sheet down.
    lambdas, addin = ({at: text for at, text in each if at[0] != "Check"} for each in by_name)
    # Only the add-in's "My test" has a norm table to watch.
    assert {sheet for sheet, _ in lambdas.keys() ^ addin.keys()} == {"My test"}
    assert lambdas[cell] == "HITRATE($B18,$F$4,F$9)"
    assert addin[cell] == "HITRATE($B10:$B20,$F$4,C$9:L$9)"
    assert formulas(numbers) == {}
    assert stored("values")[cell] == pytest.approx(0.577, abs=5e-4)
    words = " ".join(formulas(plain).values())
    newer = set(re.findall(r"_xlfn\.([\w.]+)\(", words))
    assert newer <= {"F.INV", "NORM.S.DIST", "NORM.S.INV", "NORM.DIST", "NORM.INV"}
    assert set(re.findall(r"([\w.]+)\(", words)).isdisjoint(CATALOGUE)


def test_the_spearman_brown_table(sheets):
    sheet = sheets["Table 1"]
    lengths = [round(sheet.value(row, LEFT + 6)) for row in range(11, 19)]
    assert lengths == [10, 12, 16, 20, 27, 38, 60, 127]


def test_every_figure_is_drawn(sheets):
    titles = [chart.title.value for sheet in sheets.values() for _, chart in sheet.charts]
    frames = Counter(found[1] for title in titles if (found := re.match(r"Figure (\w*\d)", title)))
    numbered = [f"{name}{at + 1}" for name, count in FIGURES.items() for at in range(count)]
    assert len(numbered) == 30
    assert frames == dict.fromkeys([*numbered, "3", "4", "5"], 1) | {"IC1": 3, "IC2": 4, "ID2": 4}


def test_charts_have_titled_axes_and_cached_numbers(edition, sheets):
    with ZipFile(edition("plain")) as archive:
        parts = [name for name in archive.namelist() if name.startswith("xl/charts/chart")]
        charts = [etree.fromstring(archive.read(name)) for name in parts]
    assert len(charts) == sum(len(sheet.charts) for sheet in sheets.values())
    assert sum(chart.find(".//{*}surface3DChart") is not None for chart in charts) == 3
    for chart in charts:
        assert chart.findtext("{*}chart/{*}title//{*}v")
        for axis in chart.iter("{*}catAx", "{*}valAx", "{*}serAx"):
            assert axis.findtext("{*}title//{*}t")
        for series in chart.iter("{*}ser"):
            assert series.findtext("{*}tx//{*}v")
            (heights,) = series.iter("{*}val", "{*}yVal")
            drawn = [float(point.text) != 0 for point in heights.iter("{*}v")]
            assert sum(drawn) >= min(len(drawn), 2)


@pytest.mark.parametrize(
    ("name", "chart", "p", "inverse"),
    [
        ("Exhibit IA", 2, 0.5, prxl.hit_rate_tolerance),
        ("Exhibit ID", 4, 0.9, prxl.hit_rate_tolerance),
        ("Exhibit IIB", 1, 0.75, prxl.retest_tolerance),
    ],
)
def test_interpolated_contours_are_close_to_exact_ones(sheets, name, chart, p, inverse):
    curves = sheets[name].charts[chart][1].series
    assert len(curves) == 8
    for curve in curves:
        level = float(curve.name.value.partition("%")[0]) / 100
        exact = 100 * inverse(np.linspace(0.7, 0.95, 11), p, level)
        assert [points for (points,) in curve.y.value] == pytest.approx(exact, abs=0.4)


def test_every_numeric_input_is_validated(sheets):
    for sheet in sheets.values():
        ruled = [rule.cells.corners for rule in sheet.rules]
        for (row, column), entry in sheet.entries.items():
            if entry.style == "input" and entry.look["num_format"] != "@":
                assert any(a <= row <= c and b <= column <= d for a, b, c, d in ruled)


def test_the_start_sheet_leads_from_a_question_to_every_other(sheets):
    start = sheets["Start"]
    links = {row: entry.link for (row, _), entry in start.entries.items() if entry.link}
    assert list(links.values()) == [name for name, each in sheets.items() if not each.hidden][1:]
    questions = [start.value(row, LEFT) for row in links if start.value(row, LEFT)]
    assert len(questions) >= 10
    assert all(question.endswith("?") for question in questions)


def test_the_functions_sheet_lists_the_catalogue(sheets):
    texts = [entry.content for entry in sheets["Functions"].entries.values()]
    assert [each.name for each in CATALOGUE.values() if each.signature not in texts] == []
    names = [text for text in texts if text in CATALOGUE]
    assert names == [*MOST_USED, *CATALOGUE]
