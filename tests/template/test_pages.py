"""How the template prints: as it is laid out, and as LibreOffice renders it."""

import re
import subprocess
from collections import Counter
from itertools import pairwise
from math import ceil

import openpyxl
import pytest
from lxml import etree

from prxl.workbook.template.charts import ramp
from prxl.workbook.template.sheet import LEFT, PAGE_HEIGHT
from tests.libreoffice import convert
from tests.support import require_program
from tests.workbooks import on_a4

MOST_PAGES, SMALLEST_POINTS = 45, 9
ZOOM = 3
PAPER_WIDTHS = {"Letter": 612, "A4": 595}


@pytest.fixture(scope="module")
def printed(edition, tmp_path_factory):
    """Each paper's pages, as XML. The editions share a layout, and differ in their print areas."""
    folder = tmp_path_factory.mktemp("printed")
    books = edition("values"), on_a4(edition("plain"), folder / "a4.xlsx")
    reader = [require_program("pdftohtml"), "-xml", "-stdout", "-i", "-zoom", str(ZOOM)]
    texts = (
        subprocess.run([*reader, pdf], check=True, capture_output=True).stdout
        for pdf in convert(books, folder, "pdf", recalculate_on_load=False)
    )
    return dict(zip(PAPER_WIDTHS, map(etree.fromstring, texts), strict=True))


def fill(sheet):
    """How much of a page there is between each page break and the next."""
    tops = [sheet.first_printed, *sheet.page_breaks, sheet.end_of_print]
    return [sheet.height(*ends) * sheet.print_scale / PAGE_HEIGHT for ends in pairwise(tops)]


def words(page):
    return " ".join("".join(text.itertext()) for text in page.iter("text"))


@pytest.mark.slow
@pytest.mark.parametrize("paper", PAPER_WIDTHS)
def test_it_prints_on_few_pages_in_legible_type(printed, sheets, paper):
    pages = printed[paper].findall("page")
    assert {round(float(page.get("width")) / ZOOM) for page in pages} == {PAPER_WIDTHS[paper]}
    assert len(pages) <= MOST_PAGES
    # No page spills over, sideways or down, and nothing hidden prints.
    planned = Counter(
        {name: sum(map(ceil, fill(each))) for name, each in sheets.items() if not each.hidden}
    )
    footers = Counter(words(page).partition(" Page ")[0] for page in pages)
    assert footers.keys() == planned.keys()
    assert footers - planned == Counter()
    sizes = [float(font.get("size")) / ZOOM for font in printed[paper].iter("fontspec")]
    assert min(sizes) >= SMALLEST_POINTS
    # LibreOffice also puts an unseen ### at the right edge for a number in a hidden column.
    too_narrow = [text for text in printed[paper].iter("text") if "###" in words(text)]
    assert all(float(text.get("left")) > 0.85 * ZOOM * PAPER_WIDTHS[paper] for text in too_narrow)


@pytest.mark.slow
@pytest.mark.parametrize("paper", PAPER_WIDTHS)
def test_my_test_prints_as_a_brief(printed, paper):
    brief = words(printed[paper].findall("page")[1])
    assert "Our test How accurate" in brief
    assert "This test: 58%" in brief
    assert "technical manual" not in brief


def test_every_page_but_a_lists_last_is_well_filled(sheets):
    for sheet in (each for each in sheets.values() if not each.hidden):
        shares = fill(sheet)
        if sheet.name == "Functions" or sheet.folded:
            shares.pop()
        assert min(shares, default=1) > 0.6, sheet.name


def test_no_chart_covers_anything_crosses_a_page_or_has_a_hole_beside_it(sheets):
    for sheet in sheets.values():
        taken = set(sheet.values)
        for box, _ in sheet.charts:
            cells = {(row, box.column + at) for row in box.row_range for at in range(box.columns)}
            assert taken.isdisjoint(cells), sheet.name
            taken |= cells
            assert not any(box.row < top < box.row + box.rows for top in sheet.page_breaks)
        for box, _ in sheet.charts:
            assert {(box.row, LEFT), (box.row, len(sheet.widths))} <= taken, sheet.name


def test_charts_speak_in_percentiles_and_points(sheets):
    curves = sheets["Exhibit IC"].charts[0][1].series
    assert [each.name.value for each in curves] == [f"{p}th percentile" for p in range(90, 40, -10)]
    assert [tick for (tick,) in curves[0].x.value if tick is not None] == [0, 5, 10, 15, 20, 25]
    by_tolerance = sheets["Exhibit IA"].charts[1][1].series
    assert by_tolerance[2].name.value == "Within 10 points"
    assert [each.colour for each in by_tolerance] == ramp(6)[::-1]
    (bell, *_) = sheets["Figures 3-5"].charts[0][1].series
    assert [tick for (tick,) in bell.x.value if tick is not None] == list(range(530, 771, 40))


def test_a_ramp_gets_darker_in_every_step():
    brightness = [sum(bytes.fromhex(colour[1:])) for colour in ramp(8)]
    assert brightness == sorted(set(brightness), reverse=True)


def test_a_list_prints_down_to_its_last_filled_row(edition, stored):
    live, fixed = (
        openpyxl.load_workbook(edition(name), read_only=True) for name in ("plain", "values")
    )
    filled = live["Students"].defined_names["__"].value
    assert filled == "OFFSET('Students'!$B$1:$H$514,0,0,'Students'!$A$1)"
    assert stored("plain")["Students", "A1"] == 44
    assert [str(cells) for cells in fixed["Students"]._print_area.ranges] == ["B1:H44"]
    live.close()
    fixed.close()


def test_the_values_edition_asks_for_nothing(stored):
    texts = [value for value in stored("values").values() if isinstance(value, str)]
    assert [text for text in texts if re.search("past(e|ing)|yellow", text, re.IGNORECASE)] == []
