"""Trying each edition and the ribbon's callback in a real Excel, for `prxl doctor --excel`."""

import os
import platform
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from prxl.core.errors import InputError
from prxl.udfs.addin.launch import spare_other_excels
from prxl.udfs.addin.sources import ADDIN_NAME
from prxl.workbook.template import FILE_NAMES, build
from prxl.workbook.template.sheet import FAIL, PASS, Formulas

_ROWS_NAMED = 5
_SECONDS_ALLOWED = 180
_AUTO_OPEN = 1
_OK, _NO_LAMBDA = "ok", "not run, since this Excel has no LAMBDA"


@dataclass(frozen=True)
class Verdict:
    """How each edition and the tab fared, and the versions."""

    outcomes: dict[str, str]
    versions: str

    @property
    def passed(self) -> bool:
        return set(self.outcomes.values()) <= {_OK, _NO_LAMBDA}

    def __str__(self) -> str:
        outcomes = ", ".join(f"{name} {outcome}" for name, outcome in self.outcomes.items())
        return f"{PASS if self.passed else FAIL}: {outcomes}.\n{self.versions}"


def check_in_excel(addin: Path) -> Verdict:
    """Give each trial a hidden Excel of its own, so that one that hangs spoils no other."""
    try:
        versions, has_lambda = _in_time(_describe, None)
    except InputError as error:
        raise InputError(
            f"Excel could not run the check ({error}): make sure that desktop Excel is installed, "
            "and opens without asking anything."
        ) from None
    outcomes = {
        "plain": _outcome(partial(_edition, "plain"), None),
        "addin": _outcome(partial(_edition, "addin"), addin),
        "lambda": _outcome(partial(_edition, "lambda"), None) if has_lambda else _NO_LAMBDA,
        "tab": _outcome(_tab, addin),
    }
    return Verdict(outcomes, versions)


def _outcome(trial: Callable[[Any], str], addin: Path | None) -> str:
    try:
        outcome = _in_time(trial, addin)
    except InputError as error:
        outcome = f"fails ({error})"
    # The verdict is meant to be passed on, and these folders name the user.
    return outcome.replace(tempfile.gettempdir(), "%TEMP%").replace(str(Path.home()), "~")


def _in_time(trial: Callable[[Any], Any], addin: Path | None) -> Any:
    """Run a trial in a thread that can be left behind, since no COM call has a time limit."""
    state: dict[str, Any] = {}

    def work() -> None:
        try:
            with _excel(addin, state) as excel:
                state["answer"] = trial(excel)
        except Exception as error:  # noqa: BLE001 - xlwings, COM and Excel each fail in their own way
            details = getattr(error, "excepinfo", None)
            state["fault"] = " ".join(str((details and details[2]) or error).split())

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(_SECONDS_ALLOWED)
    fault = state.get("fault")
    if thread.is_alive():
        fate = "was stopped" if _stop(state.get("pid")) else "may still be running"
        fault = (
            f"Excel hung or was asking a question after {_SECONDS_ALLOWED:g} seconds, and {fate}"
        )
    if "answer" not in state:
        raise InputError(str(fault))
    return state["answer"]


def _stop(pid: int | None) -> bool:
    """End our own Excel, unless it has come to show a workbook. xlwings' kill ends others too."""
    if pid is None:
        return False
    import win32gui
    import win32process

    windows: list[int] = []
    # A window may close while we look, and Excel may end by itself.
    with suppress(OSError, win32gui.error):
        win32gui.EnumWindows(lambda window, found: found.append(window), windows)
        own = [each for each in windows if win32process.GetWindowThreadProcessId(each)[1] == pid]
        frames = [each for each in own if win32gui.GetClassName(each) == "XLMAIN"]
        if frames and not any(map(win32gui.IsWindowVisible, frames)):
            os.kill(pid, signal.SIGTERM)
            return True
    return False


@contextmanager
def _excel(addin: Path | None, state: dict[str, Any]) -> Iterator[Any]:
    """A new process, so the user's open workbooks are out of its reach."""
    import xlwings

    spare_other_excels()
    app = xlwings.App(visible=False, add_book=False)
    state["pid"] = app.pid
    try:
        app.api.DisplayAlerts = False
        # Without a book, Excel evaluates nothing and Auto_Open only puts itself off.
        with _closing(app.api.Workbooks.Add()):
            # An Excel that a program starts loads no add-in, and runs no Auto_Open unasked.
            if addin:
                app.api.Workbooks.Open(str(addin), ReadOnly=True).RunAutoMacros(_AUTO_OPEN)
            yield app.api
    finally:
        # Windows may have handed this Excel a file that the user opened meanwhile.
        if app.api.Workbooks.Count:
            app.api.DisplayAlerts = app.api.Visible = app.api.UserControl = True
        else:
            # xlwings' own quit goes on to kill other Excels.
            app.api.Quit()


@contextmanager
def _closing(book: Any) -> Iterator[Any]:
    try:
        yield book
    finally:
        book.Close(SaveChanges=False)


def _describe(excel: Any) -> tuple[str, bool]:
    """The versions, and whether this Excel has LAMBDA."""
    versions = (
        f"Excel {excel.Version} build {excel.Build} on {excel.OperatingSystem}, Python "
        f"{platform.python_version()}, xlwings {version('xlwings')}, prxl {version('prxl')}"
    )
    return versions, excel.Evaluate("=LAMBDA(number,number)(1)") == 1


def _edition(name: Formulas, excel: Any) -> str:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = build(Path(folder) / FILE_NAMES[name], name, exhibits=[])
        with _closing(excel.Workbooks.Open(str(path), ReadOnly=True)) as book:
            excel.CalculateFull()
            sheet = book.Worksheets("Check")
            if sheet.Range("check_result").Value2 == PASS:
                return _OK
            labels = [next(filter(None, row)) for row in sheet.UsedRange.Value2 if FAIL in row]
    rows = [label for label in labels if label != FAIL] or ["no verdict"]
    return f"fails {len(rows):,} ({'; '.join([*dict.fromkeys(rows)][:_ROWS_NAMED])})"


def _tab(excel: Any) -> str:
    answer = excel.Run(f"'{ADDIN_NAME}'!PrxlTryButton")
    return _OK if answer == _OK else f"fails ({str(answer).rstrip('.')})"
