"""Rows read = rows used + rows left out, in every report, on seeded and messy files."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from prxl.workbook import change_report, equating_report, items_report, report, selection_report

ITEMS = [f"Q{number}" for number in range(1, 13)]
TESTS = {"test": [("A", 0.9, 80), ("B", 0.9, 80)], "correlation": [(1, 2, 0.6)]}
PERCENTILES = {"percentile": "A", "rel": 0.9}
FORMS = {"x": "X", "y": "Y", "method": "mean"}
JOBS = {
    "report": (report, PERCENTILES | {"cut": 80}),
    "change": (change_report, PERCENTILES | {"percentile_2": "B"}),
    "select": (selection_report, TESTS),
    "items": (items_report, {"items": "Q1:Q12", "attempt": "first"}),
    "equate": (equating_report, FORMS | {"attempt": "first"}),
    "equate, paired": (equating_report, FORMS | {"attempt": "first", "paired": True}),
}


def messy_file(rng, path, *, has_retakes):
    """Write a file, and give each kind of row's numbers, as a spreadsheet would show them."""
    size = int(rng.integers(30, 60))
    ability = rng.normal(size=(size, 1))
    table = pd.DataFrame(1 * (ability + rng.normal(size=(size, 12)) > 0), columns=ITEMS)
    table[["A", "B"]] = rng.integers(2, 99, (size, 2))
    table[["X", "Y"]] = rng.integers(10, 30, (size, 2))
    table.insert(0, "Region", "East")
    table.insert(0, "ID", [f"S{number:03}" for number in range(size)])
    header, blanks = list(table), [""] * 16
    rows = [("student", list(row)) for row in table.itertuples(index=False)]
    odd = {
        "elsewhere": lambda n: [f"W{n:03}", "West", *rows[0][1][2:]],
        "absent": lambda n: [f"A{n:03}", "East", *blanks],
        "coded": lambda n: [f"C{n:03}", "East", *["999"] * 16],
        "subtotal": lambda n: ["Class average", "East", *[0.5] * 12, *[20.5] * 4],
        "header": lambda n: header,
        "empty": lambda n: [],
    }
    for number in range(rng.integers(3, 15)):
        kind = rng.choice(list(odd))
        rows.insert(rng.integers(5, len(rows) - 3), (kind, odd[kind](number)))
    rows += [("retake", rows[1][1])] * has_retakes + [("note", ["Source: made up", "", *blanks])]
    lines = ["A title", *(",".join(map(str, row)) for row in [header, *(r for _, r in rows)])]
    path.write_text("\n".join(lines), encoding="utf-8")
    return pd.Series([kind for kind, _ in rows], range(3, len(rows) + 3))


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("seed", range(6))
def test_every_row_is_used_or_left_out_for_one_reason(job, seed, tmp_path):
    run, options = JOBS[job]
    source, output = tmp_path / "in.csv", tmp_path / "out.xlsx"
    kinds = messy_file(np.random.default_rng(seed), source, has_retakes="attempt" in options)
    made = run(source, output, where={"Region": "East"}, missing=999, **options)
    rows, students = kinds.index[kinds != "empty"], kinds.index[kinds == "student"]
    method = "\n".join(str(row[1]) for row in openpyxl.load_workbook(output)["Method"].values)
    assert len(made.accounts) == 1 + job.startswith("equate")
    for account in made.accounts:
        assert account.used.tolist() == students.tolist()
        assert sorted([*account.used, *np.concatenate([*account.left_out.values()])]) == [*rows]
        used = len(students)
        for text in (str(made), method):
            assert f"Rows read: {len(rows)}. Used: {used}. Left out: {len(rows) - used}." in text
            for reason, numbers in account.left_out.items():
                assert (
                    f"{reason}: {len(numbers)}. Row{'s' * (len(numbers) > 1)} {numbers[0]}" in text
                )


def test_each_schools_file_accounts_for_its_own_rows_alone(tmp_path):
    roster = pd.DataFrame({"School": ["North", "South", "North", "South"], "A": [50, 60, None, 70]})
    report(roster, tmp_path / "out.xlsx", by="School", **PERCENTILES)
    north, south = (
        str([*openpyxl.load_workbook(tmp_path / f"out-{name}.xlsx")["Method"].values])
        for name in ("North", "South")
    )
    assert ("Used: 1. Left out: 1." in north, "Blank: 1. Row 3." in north) == (True, True)
    assert ("Used: 2. Left out: 0." in south, "Blank" in south) == (True, False)
