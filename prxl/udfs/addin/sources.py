"""The text of the VBA modules: the .bas files beside this one, and what the catalogue yields."""

import hashlib
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from prxl.tables.excel_errors import EXCEL_ERRORS
from prxl.udfs.addin.launch import SERVER, Launch
from prxl.udfs.addin.ribbon import ribbon_xml
from prxl.udfs.arguments import MAX_CELLS
from prxl.udfs.catalogue import CATALOGUE, MOST_USED, TOPICS
from prxl.udfs.declaration import Argument, Function, Kind, literal

ADDIN_NAME = "prxl.xlam"
# What Python answers when the add-in that calls it was built from other sources.
STALE = "#STALE"
# ASCII's separators, which part the lists that pass between VBA and Python as text.
GROUP_MARK, PART_MARK = "\x1e", "\x1f"
PLACEHOLDERS = Launch("<Python's folder>\\pythonw.exe", "<the environment's folder>\\", "VERSION")

# Microsoft Defender's rules that stop the add-in.
_DEFENDER_RULES = {
    "process_rule": "D4F940AB-401B-4EFC-AADC-AD5F3C50688A (no child processes from Office)",
    "win32_rule": "92E97FA1-2EDF-4476-BDD6-9DD0B4DDDC7B (no Win32 calls from macros)",
}
_HANDWRITTEN = (
    *("PrxlBridge", "PrxlCells", "PrxlPlace", "PrxlResults"),
    *("PrxlExplain", "PrxlMacros", "PrxlLauncher", "PrxlRibbon"),
)
_GENERATED = "' Written by prxl from its catalogue of functions."
_HIDDEN = ["Option Explicit", "Option Private Module", ""]
_KEYWORDS = {"error", "step"}


def workbook_modules() -> dict[str, str]:
    """The modules of a workbook that calls the add-in."""
    return _named({"PrxlFunctions": _wrappers(), "PrxlForward": _handwritten("PrxlForward")})


@cache
def stamp() -> str:
    """A digest of the add-in. It goes with every call, so that a stale one gets no number."""
    text = "".join(addin_modules(PLACEHOLDERS, digest="").values())
    return hashlib.sha256(text.encode() + ribbon_xml()).hexdigest()[:16]


def addin_modules(launch: Launch, digest: str | None = None) -> dict[str, str]:
    """The add-in's modules, by name. They hold the stamp, unless given another `digest`."""
    return _named(
        {
            "PrxlFunctions": _wrappers(),
            **{name: _handwritten(name, launch) for name in _HANDWRITTEN},
            "PrxlSettings": _settings(launch, stamp() if digest is None else digest),
            "PrxlHelp": _help(),
        }
    )


def _named(bodies: dict[str, str]) -> dict[str, str]:
    return {name: f'Attribute VB_Name = "{name}"\n{body}' for name, body in bodies.items()}


def _handwritten(name: str, launch: Launch = PLACEHOLDERS) -> str:
    text = files(__package__).joinpath(f"{name}.bas").read_text(encoding="ascii")
    fields = {"addin": ADDIN_NAME, "xlwings": launch.xlwings, **_DEFENDER_RULES}
    return re.sub(r"\{\{(\w+)\}\}", lambda found: fields[found[1]], text)


def _text(lines: list[str]) -> str:
    return "\n".join([_GENERATED, *lines]) + "\n"


def _wrappers() -> str:
    lines = ["Option Explicit"]
    for function in CATALOGUE.values():
        lines += ["", *_wrapper(function)]
    return _text(lines)


def _wrapper(function: Function) -> list[str]:
    name, arguments = function.name, function.arguments
    declared = (
        f"{'Optional ' if each.optional else ''}{_parameter(each)} As Variant" for each in arguments
    )
    parameters = list(map(_parameter, arguments))
    # A cell's formula can change in ways that Excel's dependency tree does not follow.
    volatile = any(each.kind is Kind.REFERENCE for each in arguments)
    return [
        f"Public Function {name}({', '.join(declared)}) As Variant",
        f"Attribute {name}.VB_Description = {literal(function.help)}",
        *(["    Application.Volatile"] if volatile else []),
        *(f"    If IsMissing({each}) Then {each} = Empty" for each in parameters),
        f'    {name} = PrxlCall("{name}", Array({", ".join(parameters)}))',
        "End Function",
    ]


def _parameter(argument: Argument) -> str:
    return f"{argument.name}_" if argument.name in _KEYWORDS else argument.name


def _categories() -> dict[str, str]:
    """Each function's category in Insert Function, which lists a function only once."""
    categories = dict.fromkeys(MOST_USED, "prxl: most used")
    for topic in TOPICS:
        rest = [each.name for each in topic.functions if each.name not in MOST_USED]
        more = "more on " if len(rest) < len(topic.functions) else ""
        categories |= dict.fromkeys(rest, f"prxl: {more}{topic.name}")
    return categories


def _help() -> str:
    lines = [*_HIDDEN, "Public Sub PrxlDescribeAll()"]
    for name, category in _categories().items():
        function = CATALOGUE[name]
        helps = ", _\n        ".join(literal(each.help) for each in function.arguments)
        lines.append(
            f'    Describe "{name}", "{category}", {literal(function.help)}, Array( _\n'
            f"        {helps})"
        )
    return _text(
        [
            *lines,
            "End Sub",
            "",
            "Private Sub Describe(ByVal title As String, ByVal topic As String, "
            "ByVal about As String, ByVal helps As Variant)",
            '    Application.MacroOptions Macro:="\'" & ThisWorkbook.Name & "\'!" & title, _',
            "        Description:=about, Category:=topic, ArgumentDescriptions:=helps",
            "End Sub",
        ]
    )


def _settings(launch: Launch, digest: str) -> str:
    spilling = {
        name: literal("".join("1" if each.spills else "0" for each in function.arguments))
        for name, function in CATALOGUE.items()
    }
    with_rows = {name: True for name, function in CATALOGUE.items() if function.results}
    return _text(
        [
            *_HIDDEN,
            f'Public Const PRXL_SERVER As String = "{SERVER}"',
            f'Public Const PRXL_STAMP As String = "{digest}"',
            f'Public Const PRXL_STALE As String = "{STALE}"',
            f"Public Const PRXL_MAX_CELLS As Long = {MAX_CELLS}",
            f'Public Const PRXL_MAX_CELLS_TEXT As String = "{MAX_CELLS:,}"',
            f"Public Const PRXL_GROUP_MARK As Long = {ord(GROUP_MARK)}",
            f"Public Const PRXL_PART_MARK As Long = {ord(PART_MARK)}",
            "",
            *_string_function("PrxlCommand", launch.command),
            "",
            *_string_function("PrxlDllFolder", launch.dll_folder),
            "",
            *_table_function("PrxlErrorNumber", "Long", EXCEL_ERRORS),
            "",
            "' A 1 for each argument that gives a result for each of its cells.",
            *_table_function("PrxlSpillingArguments", "String", spilling),
            "",
            "' Whether one student's results make a row.",
            *_table_function("PrxlGivesRows", "Boolean", with_rows),
        ]
    )


def _table_function(name: str, kind: str, table: Mapping[str, object]) -> list[str]:
    return [
        f"Public Function {name}(ByVal key As String) As {kind}",
        "    Select Case key",
        *(f'    Case "{key}": {name} = {value}' for key, value in table.items()),
        "    End Select",
        "End Function",
    ]


def _string_function(name: str, text: str) -> list[str]:
    """Spell out any text in short ASCII lines, since VBA's source has a code page of its own."""
    wide = text.encode("utf-16-le", "surrogatepass")
    units = "".join(chr(unit) for unit in memoryview(wide).cast("H"))
    pieces = (
        literal(plain) if plain else f"ChrW({ord(other)})"
        for plain, other in re.findall(r"([ -~]{1,200})|(.)", units, re.DOTALL)
    )
    return [
        f"Public Function {name}() As String",
        "    Dim built As String",
        *(f"    built = built & {piece}" for piece in pieces),
        f"    {name} = built",
        "End Function",
    ]
