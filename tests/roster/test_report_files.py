import csv
import tempfile
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from prxl.core.errors import InputError
from prxl.output import nameless_workbook
from prxl.reports import result
from prxl.workbook import report
from tests.support import ROOT, run_prxl
from tests.workbooks import assert_valid, lint

OPTIONS = {"percentile": "PR", "rel": 0.9, "cut": 95}
TEXTS = ["=1+1", "Sheet1!A1", "https://example.org", "<r>a & b</r>", "{=A1}", "a\x01b", "_x0041_"]


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def schools(*names):
    ids = [f"S{number:04d}" for number in range(len(names))]
    return pd.DataFrame({"ID": ids, "School": names, "PR": 94})


def test_a_workbooks_cells_come_through_as_they_were(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["ID", "Code", "Born", "Note", "PR"])
    book.active.append([7, "007", datetime(2015, 3, 1), True, 94, None, "unheaded"])
    book.active["A2"].number_format = "00000"
    book.active["C2"].number_format = "d mmm yyyy"
    book.save(tmp_path / "in.xlsx")
    for name in ("out.xlsx", "out.csv"):
        report(tmp_path / "in.xlsx", tmp_path / name, **OPTIONS)
    header, row = openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets[0].rows
    assert [cell.value for cell in row[:7]] == [cell.value for cell in book.active[2]]
    assert (row[0].number_format, row[2].number_format) == ("00000", "d mmm yyyy")
    assert (header[7].value, header[-1].value) == ("Band low", "Note (prxl)")
    expected = ["00007", "007", "2015-03-01", "TRUE", "94", "", "unheaded"]
    assert csv_rows(tmp_path / "out.csv")[1][:7] == expected


def test_a_csv_files_identifiers_stay_text_and_its_numbers_become_numbers(students, tmp_path):
    text = (
        "ID;Long;Born;Day;N;PR\n"
        "123;1234567890123456789;2015-03-01;01/02/2015;1.234;94,5\n"
        "007;1;;;;50\n"
    )
    (tmp_path / "in.csv").write_text(text, encoding="utf-8")
    first, second = (list(row.values())[:6] for row in students(tmp_path / "in.csv"))
    assert first == [
        "123",
        "1234567890123456789",
        datetime(2015, 3, 1),
        "01/02/2015",
        "1.234",
        94.5,
    ]
    assert second[0] == "007"


def test_a_dataframes_awkward_values(students):
    roster = pd.DataFrame(
        {
            "ID": [12345678901234567],
            "When": [pd.Timestamp("2024-05-01 09:00", tz="UTC")],
            "Old": [datetime(1899, 1, 1)],
            "Ratio": [float("inf")],
            "PR": [94],
        }
    )
    row = list(students(roster)[0].values())
    assert row[:4] == ["12345678901234567", "2024-05-01T09:00:00+00:00", "1899-01-01", "inf"]


@pytest.mark.parametrize("shared_bytes", [0, 10_000])
def test_text_stays_text_everywhere(tmp_path, monkeypatch, shared_bytes):
    monkeypatch.setattr(nameless_workbook, "MAX_SHARED_BYTES", shared_bytes)
    roster = pd.DataFrame({"=Name": TEXTS, "PR": range(92, 99)})
    report(roster, tmp_path / "out.xlsx", **OPTIONS)
    assert not list(lint(tmp_path / "out.xlsx"))
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        sheets = [archive.read(name) for name in archive.namelist() if "worksheets/s" in name]
        assert not any(b"<f>" in sheet or b"hyperlink" in sheet for sheet in sheets)
    again = {"sheet": "Students", "percentile": "PR", "rel": 0.9}
    report(tmp_path / "out.xlsx", tmp_path / "out.csv", **again)
    assert [row[0] for row in csv_rows(tmp_path / "out.csv")] == ["'=Name", "'=1+1", *TEXTS[1:]]


def test_each_school_gets_only_its_own_students_under_a_safe_name(tmp_path):
    names = ["North", "NORTH", "A/B", "A:B", "A_B", "../up", "CON", None, "é" * 300, "é" * 301]
    roster = schools(*names, *names, "North ")
    made = report(roster, tmp_path / "out.xlsx", by="school", **OPTIONS)
    assert sorted(made.files) == sorted(tmp_path.iterdir())
    assert len({path.name.casefold() for path in made.files}) == len(names)
    assert made.files[0].name == "out-North.xlsx"
    for number, path in enumerate(made.files):
        with zipfile.ZipFile(path) as archive:
            everything = b"".join(map(archive.read, archive.namelist()))
        present = [index for index in range(21) if f"S{index:04d}".encode() in everything]
        assert present == list(range(number, 21, 10))


def test_nothing_is_written_if_any_school_would_be_refused(tmp_path, monkeypatch):
    (tmp_path / "out-South.csv").write_text("mine", encoding="utf-8")
    with pytest.raises(InputError, match="force=True"):
        report(schools("North", "South"), tmp_path / "out.csv", by="School", **OPTIONS)
    monkeypatch.setattr(result, "MAX_FILES", 2)
    with pytest.raises(InputError, match="limit of 2 files"):
        report(schools("A", "B", "C"), tmp_path / "out.csv", by="School", **OPTIONS)
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == ["mine"]


def test_an_input_is_never_replaced(tmp_path):
    path = tmp_path / "out-North.csv"
    schools("North").to_csv(path)
    for output, by in ((path, None), (tmp_path / "out.csv", "School")):
        with pytest.raises(InputError, match="is an input"):
            report(path, output, by=by, force=True, **OPTIONS)


def test_scratch_files_stay_beside_the_output_and_are_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))

    def interrupt(done, total):
        if total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        report(schools("North"), tmp_path / "out.xlsx", progress=interrupt, **OPTIONS)
    assert not list(tmp_path.iterdir())
    assert report(schools("North"), tmp_path / "out.xlsx", **OPTIONS).files == (
        *tmp_path.iterdir(),
    )


def test_more_rows_than_a_sheet_holds(tmp_path, monkeypatch):
    monkeypatch.setattr(result, "MAX_SHEET_ROWS", 2)
    roster = schools("A", "A", "B")
    with pytest.raises(InputError, match=r"\.csv.*`by`"):
        report(roster, tmp_path / "out.xlsx", **OPTIONS)
    assert report(roster, tmp_path / "out.csv", **OPTIONS).rows == 3
    assert report(roster, tmp_path / "out.xlsx", by="School", **OPTIONS).rows == 3


def test_a_cell_too_long_for_a_sheet_is_not_cut_short(students):
    with pytest.raises(InputError, match="32,767 characters"):
        students(schools("x" * 40_000))


def test_the_command(tmp_path):
    roster, norms, sems = (
        ROOT / "examples" / f"simulated_{name}.csv" for name in ("roster", "norms", "sems")
    )
    command = ["report", roster, "--score", "score", "--norms", norms, "--sem", sems, "--cut", 95]
    done = run_prxl(*command, "-o", "out.xlsx", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Rows read: 40. Used: 37" in done.stdout
    assert_valid(tmp_path / "out.xlsx")
    again = run_prxl(*command, "-o", "out.xlsx", cwd=tmp_path)
    assert again.returncode == 1
    assert again.stderr.count("\n") == 1


def test_a_long_run_shows_progress(tmp_path):
    (tmp_path / "in.csv").write_text("PR\n" + "94\n" * 60_000, encoding="utf-8")
    done = run_prxl("report", "in.csv", "--percentile=PR", "--rel=0.9", "-oout.csv", cwd=tmp_path)
    assert done.stderr.splitlines() == ["Read 50,000 rows", "Wrote 50,000 of 60,000 rows"]
