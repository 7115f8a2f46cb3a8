"""How often prxl stops at a scanner's simulated file, when it should and when it should not.

`python -m benchmarks.packed_answers` prints the figures of docs/reference/answers.md.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator

from prxl import InputError
from prxl.tables.item_files import ItemRequest, read_item_file
from prxl.tables.reading import Reading
from tests.items.simulated_items import DESIGNS, sitting

SIZES, RUNS = (25, 60, 400), 300
TESTS = [DESIGNS[name] for name in ("60 items", "40 multiple-choice items", "20 easy items")]
# Each changes the strings of answers, which start with the space that follows the ID.
Change = Callable[[Generator, list[str]], list[str]]


def with_blanks(rng: Generator, strings: list[str]) -> list[str]:
    """One answer in 50 is skipped, and one student in 5 runs out of time."""
    cells = np.array([list(string) for string in strings])
    cells[rng.random(cells.shape) < 0.02] = " "
    lacking = rng.integers(1, 7, len(cells)) * (rng.random(len(cells)) < 0.2)
    return ["".join(row[: len(row) - count]) for row, count in zip(cells, lacking, strict=True)]


def with_flag(rng: Generator, strings: list[str]) -> list[str]:
    return [f" {rng.integers(2)}{string[1:]}" for string in strings]


def lost_blank(rng: Generator, strings: list[str]) -> list[str]:
    return [*with_blanks(rng, strings[:-1]), f" {strings[-1][2:]}"]


def lost_answer(rng: Generator, strings: list[str]) -> list[str]:
    place = rng.integers(1, len(strings[-1]) // 2)
    return [*strings[:-1], strings[-1][:place] + strings[-1][place + 1 :]]


SOUND: dict[str, Change] = {"Sound": lambda _, strings: strings, "Sound, with blanks": with_blanks}
SHIFTS: dict[str, Change] = {
    "A line starts a place early": lambda rng, s: [*with_blanks(rng, s[:-1]), s[-1][1:]],
    "A line starts a place late": lambda rng, s: [*with_blanks(rng, s[:-1]), f" {s[-1]}"],
    "A line lost its first blank": lost_blank,
    "A line lost an answer in its first half": lost_answer,
}
OF_SCORES: dict[str, Change] = {
    "A flag touches the scores": with_flag,
    "Every line lost its first zeros": lambda _, s: [f" {int(string)}" for string in s],
}


def is_stopped(change: Change, students: int, run: int, has_letters: bool, path: Path) -> bool:
    """Whether a file is refused. If prxl asks for the items of a shifted one, they are named."""
    rng = np.random.default_rng([students, run])
    scores = sitting(TESTS[run % len(TESTS)], students, rng)[0].astype(int)
    cells, key, items = scores.astype(str), None, scores.shape[1]
    if has_letters:
        right, letters = rng.integers(4, size=items), np.array(list("ABCD"))
        cells = letters[(right + (1 - scores) * rng.integers(1, 4, scores.shape)) % 4]
        key = "".join(letters[right])
    strings = change(rng, [" " + "".join(row) for row in cells])
    path.write_text("".join(f"S{7000 + at}X{string}\n" for at, string in enumerate(strings)))
    named = [f"Q1:Q{items}"] if change in SHIFTS.values() else []
    try:
        read_item_file(path, Reading(), ItemRequest(items=named, key=key, blanks="zero"))
    except InputError:
        return True
    return False


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "answers.txt")
        for has_letters, changes in (False, SOUND | OF_SCORES | SHIFTS), (True, SOUND | SHIFTS):
            print("Letters and a key" if has_letters else "0s and 1s", "for", SIZES, "students")
            for name, change in changes.items():
                stopped = (
                    np.mean([is_stopped(change, n, run, has_letters, path) for run in range(RUNS)])
                    for n in SIZES
                )
                print(f"| {name} |", *(f"{share:.0%} |" for share in stopped), flush=True)


if __name__ == "__main__":
    main()
