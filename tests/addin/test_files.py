"""The built add-in and the workbook's VBA project, as other tools read them."""

import filecmp
import io
import re
import subprocess
import sys
from importlib.resources import files

import pytest
import xlsxwriter
from oletools.olevba import VBA_Parser

from prxl.core.errors import InputError
from prxl.udfs.addin import doctor, installation, sources, vba
from prxl.udfs.addin.installation import check_interpreter
from prxl.udfs.addin.launch import Launch
from prxl.udfs.catalogue import CATALOGUE, MOST_USED
from tests.addin.excel import interpreter_with
from tests.support import run_prxl

PYTHON = r"C:\prxl\Scripts\python.exe"
SHEETS = 25


@pytest.fixture(scope="module")
def addin(tmp_path_factory):
    path = tmp_path_factory.mktemp("addin") / "prxl.xlam"
    assert run_prxl("addin", "-o", path, "--python", PYTHON).returncode == 0
    return path


@pytest.fixture(scope="module")
def workbook(tmp_path_factory):
    path = tmp_path_factory.mktemp("workbook") / "book.xlsm"
    with xlsxwriter.Workbook(path) as book:
        for _ in range(SHEETS):
            book.add_worksheet()
        book.add_vba_project(io.BytesIO(vba.workbook_project(SHEETS)), is_stream=True)
    return path


def read_with_olevba(path):
    parser = VBA_Parser(str(path))
    modules = {stream.split("/")[-1]: code for _, stream, _, code in parser.extract_macros()}
    parser.close()
    return {name: code.replace("\r\n", "\n") for name, code in modules.items()}


def test_olevba_reads_back_the_addin(addin):
    found = read_with_olevba(addin)
    del found["ThisWorkbook"], found["Sheet1"]
    assert found == sources.addin_modules(Launch.of(PYTHON))
    assert re.findall(r"Public Function (\w+)", found["PrxlFunctions"]) == list(CATALOGUE)


def test_a_workbook_has_the_same_wrappers_and_no_path_or_declare(addin, workbook):
    found = read_with_olevba(workbook)
    sheets = {f"Sheet{number}" for number in range(1, SHEETS + 1)}
    assert set(found) == {"ThisWorkbook", "PrxlFunctions", "PrxlForward", *sheets}
    assert found["PrxlFunctions"] == read_with_olevba(addin)["PrxlFunctions"]
    assert not re.search(r"Declare|\\", "".join(found.values()))


@pytest.mark.parametrize("file", ["addin", "workbook"])
def test_static_analysis_finds_nothing(file, request):
    command = [sys.executable, "-m", "pyvbaanalysis", request.getfixturevalue(file)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "no diagnostics" in done.stdout) == (0, True), done.stdout


def test_the_source_is_within_vbas_limits():
    for text in vba.reader_sources().values():
        assert text.isascii()
        assert max(map(len, text.splitlines())) <= 1023
        assert not re.search(r"( _\n.*){25}", text)


def test_no_function_is_named_like_a_cell():
    assert not [name for name in CATALOGUE if re.fullmatch(r"[A-Z]{1,3}\d+|R\d*C?\d*|C\d*", name)]


def test_insert_function_has_the_most_used_first_and_the_rest_by_topic():
    text = sources.addin_modules(sources.PLACEHOLDERS)["PrxlHelp"]
    described = re.findall(r'Describe "(\w+)", "([^"]+)"', text)
    assert described[:12] == [(name, "prxl: most used") for name in MOST_USED]
    assert sorted(name for name, _ in described) == sorted(CATALOGUE)
    assert ("EQUATESE", "prxl: more on equating") in described
    assert max(len(category) for _, category in described) <= 32, "Excel's limit"


def test_declare_lines_agree_with_xlwings_own(addin):
    pattern = r"Declare PtrSafe Function XLPyDLLActivateAuto .*|\"xlwings\d\d-[^\"]*\"$"
    theirs = files("xlwings").joinpath("xlwings_custom_addin.bas").read_text(encoding="utf-8")
    ours = read_with_olevba(addin)["PrxlLauncher"]
    found = re.findall(pattern, ours, re.MULTILINE)
    # Both put the 64-bit DLL first, under "#If Win64".
    assert len(found) == 4
    assert found == re.findall(pattern, theirs, re.MULTILINE)[:4]


def test_the_addin_reads_nothing_that_a_workbook_or_folder_controls(addin):
    code = re.sub(r"(?m)^\s*'.*", "", "\n".join(read_with_olevba(addin).values()))
    assert not re.search(r"\b(CurDir|Environ|Dir|Shell|FullName|Path|Names)\b", code)
    assert ' -I -c ""import ' in code


@pytest.mark.parametrize("folder", [r"C:\Zoë's R&D 100%", "D:\\" + "學校𠀋" * 80, r"\\server\a b"])
def test_any_path_stays_text(folder, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    modules = sources.addin_modules(Launch.of(rf"{folder}\env\Scripts\python.exe"))
    settings = interpreter_with({"PrxlSettings": modules["PrxlSettings"]})

    def run(name):
        return settings.run(name).encode("utf-16", "surrogatepass").decode("utf-16")

    assert run("PrxlDllFolder") == f"{folder}\\env\\"
    assert run("PrxlCommand").startswith(rf'"{folder}\env\Scripts\pythonw.exe" -I -c "import ')


@pytest.mark.parametrize("python", ["python.exe", r"C:\$(x)\python.exe", r'C:\a" b\python.exe'])
def test_a_path_that_cannot_be_launched_is_refused(python):
    with pytest.raises(InputError, match=re.escape(python)):
        Launch.of(python)


def test_builds_are_the_same_each_time(addin, tmp_path):
    installation.build(tmp_path / "again.xlam", Launch.of(PYTHON), force=False)
    assert filecmp.cmp(tmp_path / "again.xlam", addin, shallow=False)
    assert vba.workbook_project() == vba.workbook_project()


def test_the_stamp_changes_with_the_catalogue(monkeypatch):
    before = sources.stamp()
    monkeypatch.setitem(CATALOGUE, "HITRATE", CATALOGUE["RETEST"])
    assert sources.stamp.__wrapped__() != before


@pytest.mark.parametrize(
    ("name", "words"), [("old.xlam", "--force"), ("a.xlsx", "end it with .xlam")]
)
def test_addin_command_loses_no_file(tmp_path, name, words):
    (tmp_path / name).write_text("mine")
    done = run_prxl("addin", "-o", name, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert words in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.skipif(sys.platform == "win32", reason="it would change the user's own Excel")
@pytest.mark.parametrize("command", ["install", "uninstall", "doctor"])
def test_off_windows_says_what_to_use(command):
    done = run_prxl(command)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "prxl workbook" in done.stderr


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda built: built, "built for another Python"),
        (lambda built: b"", "damaged"),
        (lambda built: built[:5000], "damaged"),
        (lambda built: built[:-4000] + bytes(2000) + built[-2000:], "damaged"),
    ],
)
def test_doctor_notices_an_addin_that_is_not_current(addin, tmp_path, monkeypatch, spoil, words):
    path = tmp_path / "prxl.xlam"
    path.write_bytes(spoil(addin.read_bytes()))
    monkeypatch.setattr(installation, "installed_path", lambda: path)
    with pytest.raises(InputError, match=f"{words}.*run prxl install"):
        list(doctor.check_links())


def test_an_arm_python_is_told_to_use_the_x64_one(monkeypatch):
    monkeypatch.setattr("sysconfig.get_platform", lambda: "win-arm64")
    with pytest.raises(InputError, match="install the x64 Python"):
        installation.check_dlls(Launch.of(r"C:\prxl\Scripts\python.exe"))


def test_install_refuses_a_prxl_that_excel_would_not_find(monkeypatch, tmp_path):
    # As if PYTHONPATH had led to another copy, which the add-in's isolated Python does not see.
    monkeypatch.setattr("prxl.__file__", str(tmp_path / "prxl" / "__init__.py"))
    with pytest.raises(InputError, match="install prxl in a virtual environment"):
        check_interpreter(Launch(sys.executable, "", ""))
