"""Runs in Windows Python, and does what it is sent, since each start under Wine takes seconds.

A request is a line of JSON: a function's name, and its arguments. It plays the user at a prompt,
or Excel.
"""

import _winapi
import io
import json
import locale
import os
import sys
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

import pythoncom
from win32com.client import VARIANT

from prxl.cli import main
from prxl.udfs.addin import doctor, installation
from prxl.udfs.addin.doctor import connect

SHARE_READ = 1
APPDATA = os.environ["APPDATA"]
held, servers = ExitStack(), ExitStack()
# Each of these starts another Python. The real `prxl install` of test_wine.py runs the first.
installation.check_interpreter = lambda launch: None
doctor._round_trip = cache(doctor._round_trip)


def run(arguments, folder=None):
    """Run a command with its output redirected. A folder is its AppData too."""
    sys.argv, os.environ["APPDATA"] = ["prxl", *arguments], folder or APPDATA
    stream = io.TextIOWrapper(io.BytesIO(), locale.getencoding(), write_through=True)
    with chdir(folder or "."), redirect_stdout(stream), redirect_stderr(stream):
        try:
            main()
        except SystemExit as end:
            return end.code or 0, "\n".join(stream.buffer.getvalue().decode().splitlines())


def hold(*files):
    """Keep just these files open as Excel does: to read and write, while others may only read."""
    held.close()
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    for file in files:
        handle = _winapi.CreateFile(file, access, SHARE_READ, 0, _winapi.OPEN_EXISTING, 0, 0)
        held.callback(_winapi.CloseHandle, handle)


def ask(dll, command, stamp, calls):
    """Make calls as the add-in does."""
    server = _server(dll, command)
    return [server(stamp, name, _as_vba_sends({"list": values})) for name, values in calls]


@cache
def _server(dll, command):
    return servers.enter_context(connect(Path(dll), command))


def _as_vba_sends(value):
    """Rows are a 2-D array and numbers are Doubles. A dict marks any other type."""
    array = pythoncom.VT_ARRAY | pythoncom.VT_VARIANT
    match value:
        case list():
            return VARIANT(array, [[_as_vba_sends(cell) for cell in row] for row in value])
        case {"list": items}:
            return VARIANT(array, [_as_vba_sends(item) for item in items])
        case {"error": number}:
            # pywin32 cannot send a chosen VT_ERROR, but it receives one as this same int.
            return number - 2146828288
        case {"long": number}:
            return number
        case None:
            return VARIANT(pythoncom.VT_EMPTY, None)
    return float(value) if type(value) is int else value


with servers:
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        print("answer:", json.dumps(globals()[name](*arguments)), flush=True)
