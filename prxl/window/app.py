"""What each of the ribbon's buttons opens. `prxl window` opens the same."""

import ctypes
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import wx

from prxl.core.errors import cause_of
from prxl.reports import JOBS
from prxl.udfs.addin.ribbon import label_of, received
from prxl.window.excel import OpenSheets
from prxl.window.field import named
from prxl.window.form import Form
from prxl.window.page import Page, ask_where, open_file
from prxl.window.runner import Runner
from prxl.window.worker import Worker

_SIZE, _SMALLEST = (1120, 720), (640, 360)
_WORKBOOK = "Excel workbook|*.xlsx"
_WRITERS = {
    "template": ("prxl.xlsx", "prxl.workbook.template:build"),
    "wording": ("wording.xlsx", "prxl.reports.parents.wording_file:write_wording"),
}


class Window(wx.Frame):
    """A tab for each job, which keeps its answers while another is in view."""

    def __init__(self, command: str, worker: Worker, excel: OpenSheets | None, file: str) -> None:
        super().__init__(None, title="prxl")
        self._excel, self._worker = excel, worker
        self._pages: dict[str, Page] = {}
        self._page: Page | None = None
        self._tabs = named(wx.Notebook(self), "Question")
        for each in JOBS:
            self._tabs.AddPage(wx.Panel(self._tabs), label_of(each), each == command)
        room = wx.Display().GetClientArea()
        self.SetMinSize(self.FromDIP(wx.Size(*_SMALLEST)))
        self.SetRect(wx.Rect(self.FromDIP(wx.Size(*_SIZE))).CentreIn(room).Intersect(room))
        if (icon := Path(sys.prefix, "prxl.ico")).is_file():
            self.SetIcon(wx.Icon(str(icon)))
        self._tabs.Bind(wx.EVT_NOTEBOOK_PAGE_CHANGED, lambda _: self._turn())
        self.Bind(wx.EVT_CLOSE, self._close)
        self.Bind(wx.EVT_ACTIVATE, self._activated)
        self.Bind(wx.EVT_CHAR_HOOK, self._key)
        if excel:
            self._worker.start(lambda _: excel.selected(), self._turn, lambda _: self._turn())
        else:
            self._turn(file)

    def _turn(self, table: str = "") -> None:
        """Show the chosen job, on the table that was in view."""
        command, last = list(JOBS)[self._tabs.GetSelection()], self._page
        if command not in self._pages:
            form, holder = Form(command), self._tabs.GetCurrentPage()
            form.typed[form.main] = [[table]] if table else []
            with wx.FrozenWindow(holder):
                self._pages[command] = Page(holder, form, Runner(form, self._excel), self._worker)
                holder.SetSizer(sizer := wx.BoxSizer())
                sizer.Add(self._pages[command], 1, wx.EXPAND)
                holder.Layout()
        self._page = self._pages[command]
        if last:
            last.stop()
            self._page.form.follow(last.form)
        self._page.open()

    def _activated(self, event: Any) -> None:
        event.Skip()
        if self._page and event.GetActive():
            self._page.list_open()

    def _key(self, event: Any) -> None:
        page, key = self._page, event.GetKeyCode()
        # On a Mac, Option types accents.
        is_alt = event.GetModifiers() == wx.MOD_ALT and sys.platform != "darwin"
        if key == wx.WXK_F1:
            show_help()
        elif key == wx.WXK_TAB and event.RawControlDown():
            self._tabs.AdvanceSelection(not event.ShiftDown())
        elif page and key == wx.WXK_ESCAPE and page.is_running:
            page.stop()
        elif not (page and is_alt and page.press(chr(key))):
            event.Skip()

    def _close(self, event: Any) -> None:
        if self._page:
            self._page.stop()
        self._worker.cancel()
        event.Skip()


def main(button: str, *tickets: str, file: str = "") -> None:
    """Do what a button does, until the user has finished. Any `tickets` lead to Excel."""
    if sys.platform == "win32":
        # Otherwise Windows would stretch the window, and blur it.
        ctypes.windll.user32.SetProcessDPIAware()
    app = wx.App()
    # Started from Excel, Python has nowhere to print.
    sys.excepthook = lambda _kind, error, _trace: _tell(cause_of(error), wx.ICON_ERROR)
    # COM's objects belong to one thread, which must not be the window's.
    with ThreadPoolExecutor(1) as thread, ExitStack() as ending:
        excel, held = None, ExitStack()
        if tickets:
            excel = OpenSheets(*thread.submit(held.enter_context, received(*tickets)).result())
            ending.callback(thread.submit, held.close)
            ending.callback(thread.submit, excel.let_go)
        if button in JOBS:
            window = Window(button, Worker(thread, wx.CallAfter), excel, file)
            window.Show()
            window.Raise()
            app.MainLoop()
        elif button in _WRITERS:
            _write(button, *_WRITERS[button])
        elif button == "doctor":
            _check_set_up()
        else:
            show_help()


def show_help() -> None:
    """Open the manual in the user's browser."""
    open_file(resolve_name("prxl.window.manual:write_manual")())


def _write(button: str, name: str, writer: str) -> None:
    if path := ask_where(None, label_of(button), _WORKBOOK, "", name):
        _patiently(f"Writing {path.name}…", lambda: resolve_name(writer)(path, force=True))
        open_file(path)


def _check_set_up() -> None:
    check = "prxl.udfs.addin.doctor:check_links"
    links = _patiently("Checking the set-up…", lambda: list(resolve_name(check)(from_excel=True)))
    _tell("\n\n".join(["prxl is set up correctly.", *links]), wx.ICON_INFORMATION)


def _patiently(message: str, work: Callable[[], Any]) -> Any:
    with wx.ProgressDialog("prxl", message) as dialog, ThreadPoolExecutor(1) as thread:
        task = thread.submit(work)
        while not wait([task], timeout=0.1).done:
            dialog.Pulse()
    return task.result()


def _tell(message: str, icon: int) -> None:
    wx.MessageBox(message, "prxl", icon)
