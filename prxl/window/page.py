"""One job's page in the window: its table, its fields, and the steps from Run to the report."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import wx
from wx.lib.scrolledpanel import ScrolledPanel

from prxl.reports.result import Result
from prxl.udfs.addin.ribbon import label_of
from prxl.window.field import ERROR, GAP, TO_DO, Field, named
from prxl.window.form import ROWS_SHOWN, Form, Look
from prxl.window.runner import Runner
from prxl.window.worker import Worker

_PAUSE_MILLISECONDS = 400
_AFRESH = "Empty every field but the table, and fill them in from its headings alone?"
_REPLACE = "Some of this report's files exist already. Replace them?"
_REPORTS = "Excel workbook|*.xlsx|CSV, with the main list alone|*.csv"


class Page(wx.Panel):
    """Each edit tries the job, to show its rows and any error. Run does that again, and saves."""

    def __init__(self, parent: Any, form: Form, runner: Runner, worker: Worker) -> None:
        super().__init__(parent)
        self.form, self._runner, self._worker = form, runner, worker
        self._fields: dict[str, Field] = {}
        self._faulty: list[str] = []
        self.is_running, self._is_new = False, True
        self._pause = wx.CallLater(_PAUSE_MILLISECONDS, self.check)
        self._pause.Stop()
        self._body = body = ScrolledPanel(self)
        self._places = {name: wx.BoxSizer() for name in form.fields}
        self._show_field(form.main)
        self._preview = named(wx.ListCtrl(body, style=wx.LC_REPORT), "The table's first rows")
        self._told = named(wx.TextCtrl(body, style=wx.TE_MULTILINE | wx.TE_READONLY), "Rows used")
        self._headings = {topic: wx.StaticText(body, label=topic) for topic in form.topics}
        body.SetSizer(self._lay_out_body())
        body.SetupScrolling(scroll_x=False)
        whole = wx.BoxSizer(wx.VERTICAL)
        whole.Add(body, 1, wx.EXPAND | wx.ALL, self.FromDIP(GAP))
        whole.Add(wx.StaticLine(self), 0, wx.EXPAND)
        for row in self._foot():
            whole.Add(row, 0, wx.EXPAND | wx.ALL, self.FromDIP(GAP))
        self.SetSizer(whole)
        body.Bind(wx.EVT_SIZE, self._resized)
        self._arrange()

    def _lay_out_body(self) -> Any:
        """The first field, the table's rows and their account, and then the other fields."""
        lines, gap = wx.BoxSizer(wx.VERTICAL), self.FromDIP(GAP)
        lines.Add(self._places[self.form.main], 0, wx.EXPAND)
        for control, height in ((self._preview, ROWS_SHOWN + 4.5), (self._told, 4.6)):
            control.SetMinSize((1, round(height * self.GetCharHeight())))
            lines.Add(control, 0, wx.EXPAND | wx.ALL, gap)
        above = {names[0]: self._headings[topic] for topic, names in self.form.topics.items()}
        for name in list(self.form.fields)[1:]:
            if name in above:
                above[name].SetFont(self.GetFont().Bold().Larger())
                lines.Add(above[name], 0, wx.EXPAND | wx.ALL, gap)
            lines.Add(self._places[name], 0, wx.EXPAND)
        return lines

    def _foot(self) -> list[Any]:
        """Three rows: the topics, the command, and the buttons."""
        more = wx.StaticText(self, label="&More:")
        self._ticks = {topic: wx.CheckBox(self, label=topic) for topic in self.form.topics}
        label = wx.StaticText(self, label="The same, as a command")
        self._command = named(wx.TextCtrl(self, style=wx.TE_READONLY), label.GetLabel())
        afresh = wx.Button(self, label="Start &afresh")
        self._status = wx.StaticText(self, style=wx.ST_ELLIPSIZE_END | wx.ST_NO_AUTORESIZE)
        self._gauge = named(wx.Gauge(self), "Progress")
        self.run, self._cancel = wx.Button(self, label="&Run"), wx.Button(self, wx.ID_CANCEL)
        for topic, tick in self._ticks.items():
            tick.Bind(wx.EVT_CHECKBOX, partial(self._show_topic, topic))
        afresh.Bind(wx.EVT_BUTTON, self._start_afresh)
        self.run.Bind(wx.EVT_BUTTON, self._run)
        self._cancel.Bind(wx.EVT_BUTTON, self.stop)
        rows = {
            wx.WrapSizer(): (more, *self._ticks.values()),
            wx.BoxSizer(): (label, self._command),
            wx.BoxSizer(): (afresh, self._status, self._gauge, self.run, self._cancel),
        }
        flags = wx.ALIGN_CENTRE | wx.LEFT | wx.RIGHT | wx.RESERVE_SPACE_EVEN_IF_HIDDEN
        for row, controls in rows.items():
            for control in controls:
                stretches = control in (self._command, self._status)
                row.Add(control, stretches, flags, self.FromDIP(GAP))
        return list(rows)

    def open(self) -> None:
        """Come into view. The first time, a glance fills in the fields while the rest is read."""
        self.run.SetDefault()
        if self._is_new:
            glance = partial(self._runner.glance, dict(self.form.typed))
            self._start("Reading the table…", glance, self._glanced, lambda _: self.check())
        else:
            self.check()

    def check(self, *, is_run: bool = False) -> None:
        """Look at the tables, and try the job."""
        self._pause.Stop()
        self._set_running(is_run)
        look = partial(self._runner.look, dict(self.form.typed), afresh=is_run)
        self._start("Reading the table…", look, self._looked, self._failed)

    def stop(self, _event: Any = None) -> None:
        """Cancel whatever is going on."""
        self._pause.Stop()
        self._worker.cancel()
        self._rest("Cancelled. Nothing was saved." if self.is_running else "")

    def list_open(self) -> None:
        """The user is back from Excel, where they may have opened another workbook."""
        if not self._gauge.IsShown():
            self._worker.start(lambda _: self._runner.list_open())

    def press(self, letter: str) -> bool:
        """Do what Alt and a letter stand for, if anything. Windows would look only in one field."""
        if letter == "M":
            next(iter(self._ticks.values())).SetFocus()
        elif letter == "A":
            self._start_afresh(None)
        elif letter == "R":
            self._run(None)
        return letter in ("M", "A", "R")

    def _run(self, _event: Any) -> None:
        self.check(is_run=True)

    def _glanced(self, look: Look) -> None:
        if look.suggested:
            self.form.look = look
            self._arrange()
            self._focus_once()
        self.check()

    def _focus_once(self) -> None:
        if self._is_new:
            self._is_new, first = False, self.form.next_to_fill
            if first:
                self._fields[first].focus()
            else:
                self.run.SetFocus()

    def _looked(self, look: Look) -> None:
        # Nothing is saved on a guess that the user has not seen.
        is_held = self.form.see(look) and self.is_running
        self._arrange()
        self._show_table(None)
        if look.tables:
            self._focus_once()
        made = partial(self._made, is_held=is_held)
        self._start("Working…", partial(self._runner.run, self.form.answers), made, self._failed)

    def _made(self, made: Result[Any], *, is_held: bool) -> None:
        self._show_result(made)
        self._mark([])
        is_wanted, title = self.is_running and not is_held, label_of(self.form.command)
        self._rest(
            "The fields have been filled in: check them, and press Run." if is_held else "Ready."
        )
        if is_wanted and (path := ask_where(self, title, _REPORTS, *self.form.place_to_save())):
            # The dialog has asked about that one name, but not about each school's or the board's.
            is_alone = made.asked.has_one_file and "board" not in self.form.answers
            self._save(made, path, force=is_alone)

    def _save(self, made: Result[Any], path: Path, *, force: bool) -> None:
        def saved(_: None) -> None:
            open_file(path.parent if len(made.files) > 1 or made.board else made.files[0])
            # The window may have been closed meanwhile.
            if self:
                self._show_result(made)
                self._rest(" ".join(made.wrote()))

        def failed(error: Exception) -> None:
            self._rest("Nothing was saved.")
            if "force" not in (cure.keyword for cure in getattr(error, "cures", ())):
                wx.MessageBox(self.form.sentence(error), "prxl", wx.ICON_ERROR, self)
            elif _agrees(self, _REPLACE):
                self._save(made, path, force=True)

        self._set_running(True)
        write = partial(self._runner.save, made, path, force)
        self._start("Writing…", write, saved, failed, leaves_a_file=True)

    def _failed(self, error: Exception) -> None:
        was_run, (names, message) = self.is_running, self.form.fault(error)
        self._show_result(None)
        self._rest(f"See the note beside “{self.form.fields[names[0]].label}”.")
        # Until Run is pressed, an error is only what remains to be done.
        self._mark(names, f"Error: {message}" if was_run else message, ERROR if was_run else TO_DO)
        if was_run:
            self._fields[names[0]].focus()
            self._body.ScrollChildIntoView(self._fields[names[0]])

    def _start(self, status: str, work: Any, done: Any, failed: Any, **how: bool) -> None:
        self._status.SetLabelText(status)
        self._gauge.Show()
        self._gauge.Pulse()
        self._worker.start(work, done, failed, self._show_progress, **how)

    def _show_progress(self, rows: int, total: int | None) -> None:
        if total:
            self._gauge.SetValue(self._gauge.GetRange() * rows // total)
            self._status.SetLabelText(f"Written {rows:,} of {total:,} rows…")
        elif rows:
            self._gauge.Pulse()
            self._status.SetLabelText(f"Working, with {rows:,} rows read…")

    def _rest(self, status: str) -> None:
        self._set_running(False)
        self._gauge.Hide()
        self._status.SetLabelText(status)

    def _set_running(self, is_running: bool) -> None:
        self.is_running = is_running
        self._cancel.Enable(is_running)

    def _edited(self) -> None:
        self.stop()
        self._show_result(None)
        self._relayout()
        self._pause.Start()

    def _start_afresh(self, _event: Any) -> None:
        if _agrees(self, _AFRESH):
            self.form.start_afresh()
            self.check()

    def _show_topic(self, topic: str, _event: Any) -> None:
        self._arrange()
        if self._ticks[topic].GetValue():
            self._fields[self.form.topics[topic][0]].focus()
            top = self._body.CalcUnscrolledPosition(self._headings[topic].GetPosition()).y
            self._body.Scroll(0, top // self._body.GetScrollPixelsPerUnit()[1])

    def _show_field(self, name: str) -> Field:
        """Each is made when it is first needed, since a job has dozens."""
        if name not in self._fields:
            self._fields[name] = field = Field(self._body, self.form, name, self._edited)
            self._places[name].Add(field, 1, wx.ALL, self.FromDIP(GAP))
            made = [each for each in self.form.fields if each in self._fields]
            # The second field follows the table's rows, as it does without help.
            if (at := made.index(name)) > 1:
                field.MoveAfterInTabOrder(self._fields[made[at - 1]])
        return self._fields[name]

    def _arrange(self) -> None:
        """Show the basic fields, those of a ticked topic, and any that is in use or at fault."""
        form, answers = self.form, self.form.answers
        ticked = (names for topic, names in form.topics.items() if self._ticks[topic].GetValue())
        wanted = form.in_view.union(self._faulty, *ticked)
        with wx.FrozenWindow(self):
            for name in form.fields:
                if name in wanted:
                    self._show_field(name).fill(answers.get(name, []))
                if name in self._fields:
                    self._fields[name].Show(name in wanted)
            for topic, heading in self._headings.items():
                heading.Show(not wanted.isdisjoint(form.topics[topic]))
            self._relayout()

    def _mark(self, names: list[str], message: str = "", colours: tuple[str, str] = TO_DO) -> None:
        """Show the fields that could cure an error, with its message beside the first."""
        if self._faulty:
            self._fields[self._faulty[0]].say()
        self._faulty = names
        if names:
            self._show_field(names[0]).say(message, colours)
        self._arrange()

    def _resized(self, event: Any) -> None:
        event.Skip()
        self._relayout()

    def _relayout(self) -> None:
        # The scroll bar's room is always left, so that its coming changes no line's height.
        bar = wx.SystemSettings.GetMetric(wx.SYS_VSCROLL_X, self)
        for field in self._fields.values():
            field.fit(self._body.GetSize().width - bar - 2 * self.FromDIP(GAP))
        self._body.FitInside()
        self._body.Layout()

    def _show_result(self, made: Result[Any] | None) -> None:
        self._told.ChangeValue("\n".join(self.form.told(made)))
        self._command.ChangeValue(self._runner.command_of(made) if made else "")
        if made:
            self._show_table(made)

    def _show_table(self, made: Result[Any] | None) -> None:
        view, bold = self._preview, self._preview.GetFont().Bold()
        with wx.FrozenWindow(view):
            view.ClearAll()
            roles, *rows = self.form.first_rows(made)
            for role in roles:
                view.AppendColumn(role)
            for row in rows:
                view.Append(row)
            for at, texts in enumerate(zip(roles, *rows, strict=True)):
                widest = max(view.GetFullTextExtent(text, bold)[0] for text in texts)
                view.SetColumnWidth(at, widest + self.FromDIP(4 * GAP))
            if rows:
                view.SetItemFont(0, bold)


def _agrees(parent: Any, question: str) -> bool:
    return wx.MessageBox(question, "prxl", wx.YES_NO | wx.NO_DEFAULT, parent) == wx.YES


def ask_where(parent: Any, title: str, kinds: str, folder: str, name: str) -> Path | None:
    """The file that the user chooses to save. If it exists, they have agreed to replace it."""
    style = wx.FD_SAVE | wx.FD_OVERWRITE_PROMPT
    with wx.FileDialog(parent, f"Save: {title}", folder, name, kinds, style) as dialog:
        return Path(dialog.GetPath()) if dialog.ShowModal() == wx.ID_OK else None


def open_file(path: Path) -> None:
    """Do as a double click on it does."""
    if sys.platform == "win32":
        from win32api import GetWindowsDirectory

        # xlwings ends every program that a button's process starts when Excel closes, and with it
        # any unsaved work. One that Explorer starts is not ours.
        subprocess.Popen(f'"{GetWindowsDirectory()}\\explorer.exe" "{path}"')
    else:
        wx.LaunchDefaultApplication(str(path))
