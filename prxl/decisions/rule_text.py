"""Reading a selection rule, such as "1 and (2 or 3)", "1 and mean(2, 3)" or "1 >= 98th or 2"."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, NoReturn

import numpy as np

from prxl.core.domains import PROPORTION
from prxl.core.errors import OutOfRangeError, UnreadableError
from prxl.core.prose import ordinal
from prxl.core.typed import read_number
from prxl.decisions.battery import MOST_TESTS
from prxl.decisions.orthants import Truths

Joining = Literal["and", "or", "mean", "rawmean"]
SIMPLE_RULES: tuple[Joining, ...] = ("and", "or", "mean", "rawmean")
_LONGEST = 500
_DEEPEST = 20
_CUT = r"(?:>=|≥)\s*([\d.]+\s*(?:%|st|nd|rd|th)?)"


class Hurdle(NamedTuple):
    """One test, or the mean of several, against a cut. A mean that `is_raw` is not ranked anew."""

    tests: tuple[int, ...]
    cut: float
    is_raw: bool = False


def cut_as_proportion(text: str) -> float:
    """Read a cut in a rule as a cell's would be read."""
    number = read_number(text, proportion=True)
    if number is None:
        raise UnreadableError(f"The rule has the cut {text!r}: write one such as 95th or 95%.")
    return PROPORTION.checked("A cut in the rule", number)


class RuleText:
    """A rule's `hurdles`, the truth table `passes` with an axis for each, and its full `wording`.

    >>> read = RuleText("2 OR ability >= 98th", ["Ability", "Maths"], [0.9, 0.9])
    >>> read.passes.tolist(), read.wording
    ([[False, True], [True, True]], 'Maths at the 90th or Ability at the 98th')
    """

    def __init__(
        self,
        text: object,
        names: Sequence[str],
        cuts: Sequence[float],
        read_cut: Callable[[str], float] = cut_as_proportion,
    ) -> None:
        if not isinstance(text, str) or len(text) > _LONGEST or text.count("(") > _DEEPEST:
            raise UnreadableError(
                'The rule must be text such as "and", "or", "mean" or "1 and (2 or 3)", of up to '
                f"{_LONGEST} characters and {_DEEPEST} brackets."
            )
        self._rest, self.wording = text.strip(), ""
        self.hurdles: list[Hurdle] = []
        self._names, self._cuts, self._read_cut = names, cuts, read_cut
        numbers = [str(at + 1) for at in range(len(names))]
        self._spellings = list(enumerate(numbers))
        # A simple rule needs no names, which may be "2", "Mean" or "Reading and Writing".
        if (word := re.sub(r"[\s-]", "", text).lower()) in SIMPLE_RULES:
            self._rest = word if "mean" in word else f" {word} ".join(numbers)
        else:
            longest_first = sorted(enumerate(names), key=lambda named: -len(named[1]))
            self._spellings = longest_first + self._spellings
        # Until all are known, each truth table has an axis for as many hurdles as there may be.
        passes = self._joined()
        self.passes = passes.reshape(passes.shape[: len(self.hurdles)])
        if self._rest:
            self._refuse('"and" or "or"')
        used = {test for hurdle in self.hurdles for test in hurdle.tests}
        if unused := [name for test, name in enumerate(names) if test not in used]:
            raise UnreadableError(f"The rule leaves out test {unused[0]}: use it, or remove it.")

    def _joined(self) -> Truths:
        passes, words = self._part(), set()
        while found := self._take(r"(and|or)\b"):
            words.add(word := found[1].lower())
            self.wording += f" {word} "
            passes = passes & self._part() if word == "and" else passes | self._part()
        if len(words) > 1:
            raise UnreadableError(
                'The rule mixes "and" with "or", so it can be read in two ways: add brackets, as '
                'in "1 and (2 or 3)".'
            )
        return passes

    def _refuse(self, wanted: str) -> NoReturn:
        place = f"at {self._rest[:30]!r}" if self._rest else "at its end"
        raise UnreadableError(f"The rule cannot be read {place}, where it needs {wanted}.")

    def _part(self) -> Truths:
        if (test := self._test()) is not None:
            return self._hurdle((test,), is_raw=False)
        if mean := self._take(r"(raw)?mean\b"):
            return self._hurdle(self._averaged(), is_raw=bool(mean[1]))
        if not self._take(r"\("):
            self._refuse(f"a test ({', '.join(self._names)}), a mean or a bracket")
        self.wording += "("
        passes = self._joined()
        self.wording += ")"
        if not self._take(r"\)"):
            self._refuse('"and", "or" or a closing bracket')
        return passes

    def _test(self) -> int | None:
        for test, name in self._spellings:
            words = name.replace("_", " ").split()
            if self._take(r"[\s_]*".join(map(re.escape, words)) + r"(?!\w)"):
                return test
        return None

    def _averaged(self) -> tuple[int, ...]:
        if not self._take(r"\("):
            return tuple(range(len(self._names)))
        tests: list[int] = []
        while not tests or self._take(r"[,;]|and\b"):
            if (test := self._test()) is None or test in tests:
                self._refuse(f"each test of the mean, once ({', '.join(self._names)})")
            tests.append(test)
        if not self._take(r"\)"):
            self._refuse("a comma or a closing bracket")
        return tuple(sorted(tests))

    def _hurdle(self, tests: tuple[int, ...], *, is_raw: bool) -> Truths:
        stated = self._take(_CUT)
        cuts = {self._read_cut(stated[1])} if stated else {self._cuts[test] for test in tests}
        if len(cuts) > 1:
            raise UnreadableError(
                "A mean has one cut, but its tests' cuts differ: give them the same one, or put it "
                'in the rule, as in "mean >= 95th".'
            )
        hurdle = Hurdle(tests, cuts.pop(), is_raw and len(tests) > 1)
        names = ", ".join(self._names[test] for test in tests)
        mean = "raw mean" if is_raw else "mean"
        subject = names if len(tests) == 1 else f"the {mean} of {names}"
        self.wording += f"{subject} at the {ordinal(hurdle.cut)}"
        if hurdle not in self.hurdles:
            self.hurdles.append(hurdle)
        if len(self.hurdles) > MOST_TESTS:
            raise OutOfRangeError(f"A rule may hold up to {MOST_TESTS} different cuts to pass.")
        shape = [2 if at == self.hurdles.index(hurdle) else 1 for at in range(MOST_TESTS)]
        return np.array([False, True]).reshape(shape)

    def _take(self, pattern: str) -> re.Match[str] | None:
        if found := re.match(pattern, self._rest, re.IGNORECASE):
            self._rest = self._rest[found.end() :].lstrip()
        return found
