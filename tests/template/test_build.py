"""`build` and `prxl workbook`, as a user calls them."""

import filecmp
from datetime import date
from importlib import import_module
from zipfile import ZipFile

import openpyxl
import pytest
from click.testing import CliRunner
from lxml import etree

import prxl
from prxl.core.errors import InputError
from prxl.workbook import build
from tests.support import run_prxl

command = import_module("prxl.cli.workbook")


def answers(path):
    book = openpyxl.load_workbook(path, data_only=True)
    named = {
        name: next(each.destinations)
        for name, each in book.defined_names.items()
        if name.startswith("my_")
    }
    return book, {name: book[sheet][cell].value for name, (sheet, cell) in named.items()}


def test_the_command_writes_the_same_bytes_and_keeps_an_existing_file(edition, tmp_path):
    written = run_prxl("workbook", "--formulas", "addin", cwd=tmp_path)
    assert (written.returncode, written.stdout) == (0, "Wrote prxl-addin.xlsm\n")
    assert filecmp.cmp(tmp_path / "prxl-addin.xlsm", edition("addin"), shallow=False)

    (tmp_path / "prxl.xlsx").write_bytes(b"mine")
    refused = run_prxl("workbook", cwd=tmp_path)
    assert refused.returncode == 1
    assert "--force" in refused.stderr
    assert (tmp_path / "prxl.xlsx").read_bytes() == b"mine"


def test_presets_and_chosen_exhibits(tmp_path):
    path = tmp_path / "mine.xlsx"
    path.write_bytes(b"old")
    chosen = ["iia", "Table 1", "Exhibit IA"]
    heading = {"test_name": "=1+1 & <b>", "office": "<r>007</r>", "date": date(2027, 5, 1)}
    inputs = {"sem": 3, "sd": 10, "percentile": "75th", "tolerance": 0.05}
    shares = []
    build(path, force=True, exhibits=chosen, progress=shares.append, **inputs, **heading)
    assert (shares[0], shares[-1], shares) == (0, 1, sorted(shares))
    book, mine = answers(path)
    assert book.sheetnames[book.sheetnames.index("Exhibit IA") :][:4] == [
        "Exhibit IA",
        "Exhibit IIA",
        "Table 1",
        "Functions",
    ]
    assert (mine["my_reliability"], mine["my_reliability_used"]) == (None, 0.91)
    assert mine["my_hit_rate"] == pytest.approx(prxl.hit_rate(0.91, 0.75, 0.05))
    texts = ["=1+1 & <b>", "<r>007</r>", "2027-05-01"]
    assert [mine[f"my_{name}"] for name in heading] == texts
    assert [book["My test"][cell].value for cell in ("B26", "B28", "K28")] == texts


def test_the_command_heads_the_brief(monkeypatch):
    asked = {}
    monkeypatch.setattr(command, "build", lambda *_, **options: asked.update(options))
    heading = ["--test-name", "Reading", "--office", "Assessment", "--date", "May"]
    assert CliRunner().invoke(command.workbook, heading).exit_code == 0
    assert (asked["test_name"], asked["office"], asked["date"]) == ("Reading", "Assessment", "May")


def test_the_values_edition_offers_no_inputs(edition):
    with ZipFile(edition("values")) as archive:
        sheets = [archive.read(name) for name in archive.namelist() if "worksheets/sheet" in name]
    assert {(b"<sheetProtection" in each, b"<dataValidation" in each) for each in sheets} == {
        (True, False)
    }


def test_the_values_edition_stores_no_text_for_each_empty_result(edition):
    with ZipFile(edition("values")) as archive:
        texts = etree.fromstring(archive.read("xl/sharedStrings.xml"))
    assert ["".join(text.itertext()) for text in texts].count("") <= 1


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.xlsm", {}, "end it with .xlsx"),
        ("a.xlsx", {"formulas": "addin"}, "end it with .xlsm"),
        ("a.csv", {"formulas": "values"}, "end it with .xlsx"),
        ("a.xlsx", {"formulas": "vba"}, "plain, addin, lambda, values"),
        ("missing/a.xlsx", {}, "does not exist"),
        ("a.xlsx", {"exhibits": ["IA", "IZ"]}, "no exhibit 'IZ'"),
        ("a.xlsx", {"percentile": 75}, "write 75% or 0.75"),
        ("a.xlsx", {"reliability": float("nan")}, "reliability is blank"),
        ("a.xlsx", {"tolerance": 0}, "tolerance is 0"),
        ("a.xlsx", {"test_name": "x" * 81}, "shorten it to 80"),
        ("a.xlsx", {"office": "a\x00b"}, "cannot show"),
        ("a.xlsx", {"sem": 3}, "both an SEM and an SD"),
        ("a.xlsx", {"sem": 3, "sd": 10, "reliability": 0.9}, "either a reliability"),
        ("a.xlsx", {"sem": 30, "sd": 10}, "larger than sd"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        build(tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []
