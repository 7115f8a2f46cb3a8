"""The real window on Windows, by keyboard alone, from the shipped callback to the report."""

import re
import shlex
import time

import pytest

from prxl.udfs.addin import sources
from prxl.window.form import Form
from tests.addin.wine import AS_USERS_HAVE_IT, PRXL
from tests.support import ROOT, run_prxl
from tests.window.model import opened_in_excel
from tests.workbooks import stored_values

pytestmark = pytest.mark.slow

FOLDER = r"C:\window"
SETTLED = "Ready|See the note"
# For each job: the open workbooks, what the user types, and the command that asks the same.
CASES = {
    "report": (
        ["map"],
        "95",
        "--percentile TestPercentile --score TestRITScore --sem TestStandardError --cut 95 "
        "--match Subject --match Grade --match TermName --where GrowthMeasureYN=TRUE",
    ),
    "change": (
        ["terms"],
        "{Down}{Tab}{Down}{Down}",
        "--id StudentID --term Term --first Fall --second Spring --match Subject --score Score "
        "--sem SEM --percentile Percentile",
    ),
    "select": (
        ["selection"],
        "Ability{Tab}0.95{Tab}95{Tab}Maths{Tab}0.9{Tab}90{Tab}{Tab}{Tab}{Tab}"
        "{Down}{Tab}{Down}{Down}{Tab}0.7",
        "--test Ability 0.95 95 --test Maths 0.9 90 --correlation Ability Maths 0.7 --id StudentID",
    ),
    "items": (["answers"], "18", "--cut 18"),
    "equate": (
        ["new_form_totals", "old_form_totals"],
        "{Shift+Tab}{Shift+Tab}simulated_old_form_totals.xlsx, sheet 'Data'{Tab}{Tab}"
        "Total{Tab}Total{Tab}Common{Tab}{Tab}i{Tab}42",
        "--x Total --y Total --anchor Common --anchor-kind internal --cut 42 --y-sheet Data",
    ),
}


@pytest.fixture(scope="module")
def folder(windows):
    (path := windows.host_path(FOLDER)).mkdir()
    return path


@pytest.fixture(scope="module")
def user(windows, folder):
    with windows.worker(folder, AS_USERS_HAVE_IT, "window/wine_user.py") as send:
        send("record_openings", FOLDER)
        yield send


@pytest.fixture
def window(user):
    """The same, with any window closed afterwards."""
    yield user
    user("close_windows")


def open_window(user, folder, button, names):
    books = [opened_in_excel(ROOT / f"examples/simulated_{name}.csv", folder) for name in names]
    user("open_books", *(rf"{FOLDER}\{book.name}" for book in books))
    assert user("press", button) == []
    user("wait_for", SETTLED)
    return books


def save_as(user, folder, name):
    """Press Run, and say where. Give the report, once it has been opened."""
    (opened := folder / "opened.txt").unlink(missing_ok=True)
    user("keys", "{Enter}")
    user("wait_for", "^Save: ")
    user("keys", rf"{{Home}}{{Shift+End}}{FOLDER}\{name}{{Enter}}")
    user("wait_for", "Wrote ")
    end = time.monotonic() + 60
    while not (opened.exists() and opened.read_text()) and time.monotonic() < end:
        time.sleep(0.1)
    assert opened.read_text() == rf"{FOLDER}\{name}"
    return folder / name


def in_the_windows_words(cells, button):
    """A report's advice names fields in place of flags. The command that repeats it does not."""
    labels = {name.replace("_", "-"): each.label for name, each in Form(button).fields.items()}

    def worded(cell):
        is_prose = isinstance(cell, str) and not cell.startswith(f"prxl {button}")
        return (
            re.sub("--([a-z-]+)", lambda flag: f"“{labels[flag[1]]}”", cell) if is_prose else cell
        )

    return {place: worded(cell) for place, cell in cells.items()}


@pytest.mark.parametrize("button", CASES)
def test_a_button_gives_the_commands_report(window, windows, folder, tmp_path, button):
    names, typed, flags = CASES[button]
    books = open_window(window, folder, button, names)
    before = [book.read_bytes() for book in books]
    window("keys", typed)
    made = stored_values(save_as(window, folder, f"{button}.xlsx"))
    arguments = [*books, *shlex.split(flags), "--sheet", "Data", "-o", tmp_path / "command.xlsx"]
    assert run_prxl(button, *arguments).returncode == 0
    expected = in_the_windows_words(stored_values(tmp_path / "command.xlsx"), button)
    assert made.keys() == expected.keys()
    assert [
        (v, made[at]) for at, v in expected.items() if made[at] != pytest.approx(v, abs=1e-6)
    ] == []
    assert [book.read_bytes() for book in books] == before
    # pywin32 keeps its own list of COM's classes in gen_py.
    assert [path.name for path in windows.drive.glob("users/*/Temp/*")] in ([], ["gen_py"])


def test_an_error_a_mended_cell_and_next_term(window, folder):
    open_window(window, folder, "report", ["roster"])
    left, top, right, bottom = window("place")
    assert (left >= 0, top >= 0, right <= 1366, bottom <= 768) == (True,) * 4
    window("keys", "95{Enter}")
    assert "\n95\n" in window("wait_for", "Error: “Percentiles” needs “Reliability”")
    # The focus has gone to the cure, and Excel's cells are still answered.
    window("keys", "0.9")
    answer = window("calculate", sources.stamp(), "HITRATE", [0.9, 0.5, 0.1])
    assert answer == pytest.approx(0.577, abs=5e-4)
    window("set_cell", "D2", 12)
    assert stored_values(save_as(window, folder, "mended.xlsx"))["Students", "D2"] == 12
    window("close_windows")
    window("press", "report")
    assert "--rel 0.9 --cut 95" in window(
        "wait_for", "(?s)As last time: Cut and Reliability.*Ready"
    )
    assert save_as(window, folder, "again.xlsx").exists()
    window("keys", "{Ctrl+Tab}")
    assert "First term" in window("wait_for", "(?s)Results\nsimulated_roster.xlsx.*See the note")


def test_without_excel_every_control_has_a_name_and_a_run_can_be_cancelled(window, folder):
    rows = "".join(f"S{at},{at % 99 + 1}\n" for at in range(60_000))
    (folder / "large.csv").write_text("Student,Percentile\n" + rows)
    window("start", "window", rf"{FOLDER}\large.csv")
    window("wait_for", SETTLED)
    window("keys", "95{Tab}{Tab}{Tab}{Tab}{Tab}{Tab}0.9")
    # Each topic is ticked, which takes the focus to its first field.
    for earlier in reversed(range(len(Form("report").topics))):
        window("keys", "{Alt+M}" + "{Tab}" * earlier + "{Space}")
    window("wait_for", "(?s)Rank within.*Ready")
    names = window("spoken_names")
    assert {"Cut", "Cut: choose a file", "Only these rows 1 value", "Rows used"} <= set(names)
    assert len(names) > 40
    assert [name for name in names if not name[:1].isupper()] == []
    window("keys", "{Enter}")
    window("wait_for", "^Save: ")
    window("keys", rf"{{Home}}{{Shift+End}}{FOLDER}\cancelled.xlsx{{Enter}}")
    window("wait_for", "Writ")
    window("keys", "{Esc}")
    window("wait_for", "Cancelled. Nothing was saved.")
    window("close_windows")
    assert not list(folder.glob("cancelled*"))


def test_the_doctors_trial_and_the_button_that_checks_the_set_up(user, windows):
    windows.run(PRXL, "install", variables=AS_USERS_HAVE_IT)
    user("open_books")
    assert user("press", "try") == user("press", "doctor") == []
    assert "Excel reached Python" in user("wait_for", "set up correctly|install")
    user("keys", "{Enter}")
