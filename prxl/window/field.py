"""One option's line in the window: its label, its boxes, and its help or its error."""

import sys
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import Any

import wx

from prxl.reports.jobs import CHOICE, FILE, SWITCH
from prxl.tables.guesses import Uses
from prxl.window.form import TICKED, Form

# Shares of the line's width. The help has the rest.
_LABEL, _BOXES = 0.13, 0.43
_TABLES = "Tables|*.xlsx;*.xlsm;*.csv;*.tsv;*.txt|All files|*"
GAP = 4
# Each on a light background, and on a dark one.
HELP, TO_DO, ERROR = ("#595959", "#B8B8B8"), ("#0B4F9E", "#8FC1FF"), ("#B3261E", "#FF9C94")


class _Named(wx.Accessible):
    """Windows would name a control after the text before it, which fits only a line's first."""

    def GetName(self, child: int) -> tuple[int, str]:  # noqa: N802
        is_whole = child == wx.ACC_SELF
        return (wx.ACC_OK, self.GetWindow().GetName()) if is_whole else (wx.ACC_NOT_IMPLEMENTED, "")


def named(control: Any, name: str) -> Any:
    """A control, under the name that a screen reader says."""
    control.SetName(name)
    if sys.platform == "win32":
        control.SetAccessible(_Named(control))
    return control


class Field(wx.Panel):
    """`changed` is called when the user edits it. One that is repeated always has a spare line."""

    def __init__(self, parent: Any, form: Form, name: str, changed: Callable[[], None]) -> None:
        super().__init__(parent)
        self._form, self._name, self._changed = form, name, changed
        self._declared = declared = form.fields[name]
        self._lines: list[list[Any]] = []
        self._text, self._width = "", 0
        self._label = wx.StaticText(self)
        # Repeated boxes stand two abreast, unless they hold a table's long name.
        abreast = 2 if declared.is_repeated and not declared.is_argument else 1
        columns = max(len(declared.parts), abreast)
        self._grid = wx.GridSizer(columns, self.FromDIP(wx.Size(GAP, GAP)))
        self._boxes = wx.BoxSizer()
        self._boxes.Add(self._grid, 1)
        self._add_line()
        if FILE in declared.kind:
            browse = named(wx.Button(self, label="File…"), f"{declared.label}: choose a file")
            browse.Bind(wx.EVT_BUTTON, self._browse)
            self._boxes.Add(browse, 0, wx.LEFT, self.FromDIP(GAP))
        self.note = wx.StaticText(self)
        line = wx.BoxSizer()
        line.Add(self._label, 0, wx.TOP, self.FromDIP(GAP))
        line.Add(self._boxes, 0, wx.RIGHT, self.FromDIP(2 * GAP))
        line.Add(self.note, 1, wx.TOP, self.FromDIP(GAP))
        self.SetSizer(line)
        self.say()

    @property
    def uses(self) -> Uses:
        """What it holds, without its empty lines."""
        return [use for use in map(self._words, self._lines) if any(use)]

    def fill(self, uses: Uses) -> None:
        """Show some answers. The boxes stay as they are if they hold those already."""
        if uses == self.uses:
            return
        while self._declared.is_repeated and len(self._lines) <= len(uses):
            self._add_line()
        for line, use in zip_longest(self._lines, uses[: len(self._lines)]):
            for box, word in zip(line, use or [""] * len(line), strict=True):
                if isinstance(box, wx.CheckBox):
                    box.SetValue(bool(word))
                elif isinstance(box, wx.Choice):
                    box.SetSelection(max(box.FindString(word or self._declared.default or ""), 0))
                else:
                    box.ChangeValue(word)

    def say(self, message: str = "", colours: tuple[str, str] = HELP) -> None:
        """Put a message beside it, or else its help."""
        self._text = message or self._form.advice(self._name)
        self.note.SetForegroundColour(colours[wx.SystemSettings.GetAppearance().IsDark()])
        self._wrap()

    def fit(self, width: int) -> None:
        """Take the line's width. Every keystroke asks this of every field."""
        if width != self._width:
            self._width = width
            self._wrap()

    def _wrap(self) -> None:
        width = self._width
        label, boxes = round(_LABEL * width), round(_BOXES * width)
        self._label.SetLabelText("" if self._declared.kind is SWITCH else self._declared.label)
        self._label.Wrap(label - self.FromDIP(GAP))
        self._label.SetMinSize((label, -1))
        self._boxes.SetMinSize((boxes, -1))
        self.note.SetLabelText(self._text)
        self.note.Wrap(width - label - boxes - self.FromDIP(3 * GAP))

    def focus(self) -> None:
        """Go to the gap in a half-filled line, or else to the first box."""
        for line in self._lines:
            if any(words := self._words(line)) and not all(words):
                line[words.index("")].SetFocus()
                return
        self._lines[0][0].SetFocus()

    def _words(self, line: list[Any]) -> list[str]:
        if isinstance(line[0], wx.CheckBox):
            return TICKED[0] if line[0].GetValue() else [""]
        if isinstance(line[0], wx.Choice):
            word = line[0].GetStringSelection()
            return ["" if word == self._declared.default else word]
        return [box.GetValue().strip() for box in line]

    def _add_line(self) -> None:
        declared = self._declared
        line: list[Any] = []
        number = f" {len(self._lines) + 1}" if declared.is_repeated else ""
        for at, part in enumerate(declared.parts):
            hint = part.lower() if len(declared.parts) > 1 else ""
            box = named(self._box(line, at, hint), f"{declared.label}{number} {hint}".strip())
            height = max(box.GetBestSize().height, self.GetCharHeight() + self.FromDIP(2 * GAP))
            box.SetMinSize((1, height))
            if before := line or (self._lines and self._lines[-1]):
                box.MoveAfterInTabOrder(before[-1])
            # The wheel would change the value of a box that the user only meant to scroll past.
            box.Bind(wx.EVT_MOUSEWHEEL, self.GetParent().GetEventHandler().ProcessEvent)
            self._grid.Add(box, 0, wx.EXPAND)
            line.append(box)
        self._lines.append(line)

    def _box(self, line: list[Any], at: int, hint: str) -> Any:
        declared = self._declared
        if declared.kind is SWITCH:
            box, event = wx.CheckBox(self, label=declared.label), wx.EVT_CHECKBOX
        elif declared.kind is CHOICE:
            choices = [*declared.choices] if declared.default else ["", *declared.choices]
            box, event = wx.Choice(self, choices=choices), wx.EVT_CHOICE
            box.SetStringSelection(declared.default or "")
        elif self._form.has_offers(self._name, at):
            box, event = wx.ComboBox(self), wx.EVT_TEXT
            for opening in (wx.EVT_SET_FOCUS, wx.EVT_COMBOBOX_DROPDOWN):
                box.Bind(opening, partial(self._offer, line, at))
            box.Bind(wx.EVT_KILL_FOCUS, lambda left: (left.Skip(), box.SelectNone()))
        else:
            box, event = wx.TextCtrl(self), wx.EVT_TEXT
        if event is wx.EVT_TEXT:
            box.SetHint(hint or (str(declared.default) if declared.has_default else ""))
        box.Bind(event, self._edited)
        return box

    def _offer(self, line: list[Any], at: int, event: Any) -> None:
        event.Skip()
        box, offers = line[at], self._form.offers(self._name, self._words(line), at)
        if offers != box.GetItems():
            # Setting the list clears the text.
            with wx.EventBlocker(box):
                text = box.GetValue()
                box.SetItems(offers)
                box.ChangeValue(text)
                box.SelectAll()

    def _edited(self, _event: Any = None) -> None:
        self._form.typed[self._name] = self.uses
        if self._declared.is_repeated and any(self._words(self._lines[-1])):
            self._add_line()
        self._changed()

    def _browse(self, _event: Any) -> None:
        style = wx.FD_OPEN | wx.FD_FILE_MUST_EXIST
        with wx.FileDialog(self, self._declared.label, wildcard=_TABLES, style=style) as dialog:
            if dialog.ShowModal() == wx.ID_OK:
                self.fill([*(self.uses if self._declared.is_repeated else []), [dialog.GetPath()]])
                self._edited()
