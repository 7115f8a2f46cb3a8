"""The template workbook: Rogosa's exhibits, live, and sheets for the user's own test."""

import datetime
from collections.abc import Callable, Iterable
from pathlib import Path

from prxl.core.domains import choose
from prxl.core.files import PathLike, check_output, check_suffix, writing
from prxl.workbook.template.contents import describe
from prxl.workbook.template.sheet import Formulas
from prxl.workbook.template.writer import write

FILE_NAMES: dict[Formulas, str] = {
    "plain": "prxl.xlsx",
    "addin": "prxl-addin.xlsm",
    "lambda": "prxl-lambda.xlsx",
    "values": "prxl-values.xlsx",
}

# Roughly, the shares of the time that go on describing the sheets and on writing their cells.
_DESCRIBING, _WRITING = 0.3, 0.5


def build(
    path: PathLike,
    formulas: Formulas = "plain",
    *,
    force: bool = False,
    exhibits: Iterable[str] | None = None,
    reliability: float | str | None = None,
    sem: float | str | None = None,
    sd: float | str | None = None,
    percentile: float | str | None = None,
    tolerance: float | str | None = None,
    standard: float | str | None = None,
    other_percentile: float | str | None = None,
    target: float | str | None = None,
    test_name: str | None = None,
    office: str | None = None,
    date: str | datetime.date | None = None,
    progress: Callable[[float], None] | None = None,
) -> Path:
    """Write the template workbook, and give its path. The same call gives the same bytes.

    path: The file to write. `force` replaces it if it exists.
    formulas: The edition: "plain" (Excel 2010 formulas), "addin" (an .xlsm that calls the add-in),
        "lambda" (named LAMBDAs) or "values" (numbers only).
    exhibits: Which to keep, such as ["IA", "IIA", "Table 1"].
    reliability, sem, sd: The test on the sheet "My test": its reliability, or an SEM and an SD.
    percentile, other_percentile, tolerance, standard, target: That sheet's other inputs. They are
        read as its cells are, so percentiles are proportions or text such as "75th".
    test_name, office, date: The heading of that sheet's brief, as text. Each is blank by default.
    progress: Called now and then with the share of the work that is done, from 0 to 1.
    """
    edition = choose("formulas", formulas, tuple(FILE_NAMES))
    check_output(check_suffix(path, Path(FILE_NAMES[edition]).suffix), force=force)
    presets: dict[str, object] = {"test_name": test_name, "office": office, "date": date}
    presets |= {"reliability": reliability, "sem": sem, "sd": sd, "target": target}
    presets |= {"percentile": percentile, "other_percentile": other_percentile}
    presets |= {"tolerance": tolerance, "standard": standard}
    tell = progress or (lambda share: None)
    tell(0)
    with writing(path, force=force) as draft:
        sheets = describe(edition, presets, exhibits)
        tell(_DESCRIBING)
        write(draft, sheets, edition, lambda share: tell(_DESCRIBING + _WRITING * share))
    tell(1)
    return Path(path)
