"""The manual's examples give what it says, its labels are real, and its links lead somewhere."""

import csv
import doctest
import importlib
import pkgutil
import re
import shlex
import shutil
import sys
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import pytest
from openpyxl.formula import Tokenizer
from openpyxl.utils import range_boundaries

import prxl
from prxl import udfs
from prxl.reports import JOBS
from tests.support import ROOT, run_prxl
from tests.workbooks import stored_values

GUIDE = sorted((ROOT / "docs" / "guide").glob("*.md"))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^ *```(sh|python)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
# These run the tests or the benchmarks themselves, or install prxl, as test_packaging does.
NOT_RUN_HERE = ("python run.py test", "python -m benchmarks", "python -m pip", "pip install")
FIGURE = r"-?\d*\.?\d+%?"
# A formula, and any answer: after "gives", or in the next cell of a table.
FORMULA = re.compile(
    rf"`(=(?!PRXLWHY)[A-Z][^`]*)`(?: (?:gives|\|) (`#[^`]+`|{FIGURE}(?:(?:,| and) {FIGURE})*))?"
)


def name_of(page):
    return f"{page.parent.name}/{page.name}" if page.parent != ROOT else page.name


def text_of(page):
    return page.read_text(encoding="utf-8")


def one_line(text):
    return " ".join(text.split())


def pages_with(pattern):
    pages = [page for page in PAGES if pattern.search(text_of(page))]
    return pytest.mark.parametrize("page", pages, ids=name_of)


@pages_with(BLOCK)
def test_examples_run_and_say_what_the_page_quotes(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace, said = {}, []
    for language, block in BLOCK.findall(text_of(page)):
        if language == "python":
            exec(compile(block, page.name, "exec"), namespace)
            continue
        for line in block.replace("\\\n", " ").splitlines():
            if line.strip() and not line.startswith(NOT_RUN_HERE):
                program, *arguments = shlex.split(line.replace("python run.py", "prxl"), True)
                assert program == "prxl", line
                done = run_prxl(*arguments, cwd=tmp_path)
                assert done.returncode == 0, f"{line}\n{done.stderr}"
                said.append(done.stdout)
    for quote in re.findall(r"(?:^> .*\n)+", text_of(page), re.MULTILINE):
        cells = [cell for book in Path().glob("*.xlsx") for cell in stored_values(book).values()]
        assert one_line(quote.replace("> ", "")) in one_line(" ".join(map(str, said + cells)))


def sheet_of(names):
    """Some example files as Excel would open them, side by side."""

    def cell(text):
        return float(text) if re.fullmatch(r"-?[\d.]+", text) else text or None

    tables = [csv.reader(text_of(ROOT / "examples" / name).splitlines()) for name in names]
    return np.hstack([np.array([[*map(cell, row)] for row in rows], object) for rows in tables])


def calculate(formula, files):
    """What a cell shows for a formula of prxl's, whose ranges are in those example files."""

    def cells(address):
        left, top, right, bottom = range_boundaries(address)
        return sheet_of(files)[(top or 1) - 1 : bottom, left - 1 : right]

    def call(name, *values):
        return udfs.call(name, *(v.tolist() if isinstance(v, np.ndarray) else v for v in values))

    def as_python(token):
        match token.type, token.subtype:
            case "FUNC", "OPEN":
                return f"call({token.value[:-1]!r},"
            case "ARRAY", side:
                return "[[" if side == "OPEN" else "]]"
            case "OPERAND", "RANGE":
                return f"cells({token.value!r})"
            case "OPERATOR-POSTFIX", _:
                return "/100"
        return token.value.strip()

    code = "".join(map(as_python, Tokenizer(formula).items))
    return eval(re.sub(",(?=,)", ",None", code), {"call": call, "cells": cells})


@pages_with(FORMULA)
def test_formulas_give_the_answers_beside_them(page):
    """A formula's ranges are in the files that were last named in `backticks` in one paragraph."""
    files = []
    for paragraph in map(one_line, text_of(page).split("\n\n")):
        files = re.findall(r"`(simulated_\w+\.csv)`", paragraph) or files
        for formula, answer in FORMULA.findall(paragraph):
            if not answer and page not in GUIDE:
                continue
            shown = np.array(calculate(formula, files), object).ravel().tolist()
            errors = [f"`{cell}`" for cell in shown if str(cell).startswith("#")]
            assert errors == [answer] * answer.startswith("`"), formula
            numbers = (cell for cell in shown if isinstance(cell, int | float))
            figures = re.findall(FIGURE, answer)
            found = [written_like(figure, next(numbers)) for figure in figures]
            assert found == figures, formula


def written_like(figure, number):
    decimals = len(figure.rstrip("%").partition(".")[2])
    text = f"{number:.{decimals}{'%' if figure.endswith('%') else 'f'}}"
    return text.removeprefix("0") if figure.startswith(".") else text


def test_the_guide_quotes_prxlwhy():
    assert udfs.explain("HITRATE", 0.9, 75, 0.1) in text_of(ROOT / "docs/guide/errors.md")


@pytest.mark.parametrize("page", GUIDE, ids=name_of)
def test_a_page_of_the_guide_has_a_picture_and_the_windows_own_labels(page):
    """Bold type is kept for labels."""
    jobs = [pkgutil.resolve_name(job).options for job in JOBS.values()]
    fields = {option.label for job in jobs for option in job.declared.values()}
    fields |= {topic for job in jobs for topic in job.by_topic()}
    sources = [ROOT / "prxl/udfs/addin/ribbon.xml", *(ROOT / "prxl/window").glob("*.py")]
    buttons = re.findall(r'label="(.+?)"', "".join(map(text_of, sources)).replace("&", ""))
    text = one_line(text_of(page))
    assert set(re.findall(r"\*\*(.+?)\*\*", text)) <= {*fields, *buttons}
    assert f"(../images/{page.stem}.png)" in text
    assert f"(docs/guide/{page.name})" in text_of(ROOT / "README.md")


def test_every_option_in_the_manual_exists():
    commands = [*JOBS, "addin", "doctor", "wording", "workbook"]
    helps = " ".join(run_prxl(command, "--help").stdout for command in commands)
    flag = re.compile(r"(?<![\w-])--[a-z][\w-]*")
    assert set(flag.findall(" ".join(map(text_of, PAGES)))) <= set(flag.findall(helps))


def test_every_file_that_the_architecture_names_exists():
    paths = [path.as_posix() for path in (ROOT / "prxl").rglob("*.*")]
    named = re.findall(r"`([\w/]+\.(?:py|xml))`", text_of(ROOT / "docs/architecture.md"))
    lost = [name for name in named if not any(path.endswith(f"/{name}") for path in paths)]
    assert [name for name in lost if not (ROOT / name).exists()] == []


def test_docstring_examples_give_what_they_show():
    modules = [each.name for each in pkgutil.walk_packages(prxl.__path__, "prxl.")]
    modules = [name for name in modules if not name.startswith(("prxl.__main__", "prxl.window"))]
    results = [doctest.testmod(importlib.import_module(name)) for name in modules]
    assert sum(result.attempted for result in results) > 20
    assert sum(result.failed for result in results) == 0


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", *sorted((ROOT / "udfs").glob("*.md"))], ids=name_of
)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("path", sorted((ROOT / "benchmarks").glob("*.py")), ids=lambda p: p.stem)
def test_the_benchmarks_still_load(path, monkeypatch):
    """They take too long to run here, and their peers are not installed."""
    pytest.importorskip("resource")
    for peer in ("girth", "mirt", "pyequate"):
        monkeypatch.setitem(sys.modules, peer, MagicMock())
    assert importlib.import_module(f"benchmarks.{path.stem}").__doc__
