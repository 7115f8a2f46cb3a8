"""Several tests that the same students take: their reliabilities, and how they correlate."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations

import numpy as np

from prxl.core.arrays import Array, Numbers, as_floats
from prxl.core.domains import Domain
from prxl.core.errors import NotAvailableError, OutOfRangeError, UnreadableError
from prxl.core.prose import and_list, plural

MOST_TESTS = 5
# With no reliability there is no true score to rank.
SOME_RELIABILITY = Domain(0, 1, includes_high=True, proportion=True)
CORRELATION = Domain(-1, 1, proportion=True)
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Battery:
    """The tests' `names` and `rels`, and the covariances of their `reported` z scores."""

    names: tuple[str, ...]
    rels: Array
    reported: Array

    @classmethod
    def of(cls, rels: Numbers, correlations: Numbers, names: Sequence[str] = ()) -> "Battery":
        """Check them. Tests with no `names` are numbered from 1."""
        values = as_floats("rels", rels).ravel()
        if not 2 <= len(values) <= MOST_TESTS:
            raise UnreadableError(
                f"A rule takes from 2 to {MOST_TESTS} tests, but there are reliabilities for "
                f"{len(values)}."
            )
        values = for_each_test("rels", values, len(values), SOME_RELIABILITY)
        named = tuple(names) or tuple(str(at + 1) for at in range(len(values)))
        battery = cls(named, values, _matrix(as_floats("correlations", correlations), values))
        battery._refuse_impossible()
        # Only tests with no error can get this far.
        if np.linalg.eigvalsh(battery.reported)[0] < ROUNDING:
            raise OutOfRangeError(
                "By these correlations, one test is only a mix of the others: leave it out."
            )
        return battery

    @cached_property
    def errors(self) -> Array:
        """The covariances of the errors."""
        return np.diag(1 - self.rels)

    @property
    def true(self) -> Array:
        """The covariances of the true scores, among themselves and with the reported ones."""
        return self.reported - self.errors

    def listed(self, tests: Sequence[int]) -> str:
        """Such as "tests 1, 2 and 3", or "Maths and Reading"."""
        names = [self.names[at] for at in tests]
        noun = "tests" if len(names) > 1 else "test"
        return f"{noun} {and_list(names)}" if names[-1].isdigit() else and_list(names)

    def _refuse_impossible(self) -> None:
        """Name the fewest tests whose true scores could not correlate as they would have to."""
        size, true = len(self.rels), self.true
        for tests in chain(*(combinations(range(size), some) for some in range(2, size + 1))):
            if np.linalg.eigvalsh(true[np.ix_(tests, tests)])[0] >= -ROUNDING:
                continue
            why = "correlations impossible: each pair is possible, but not all of them together"
            if len(tests) == 2:
                r, most = true[tests], np.floor(1000 * self.rels[[*tests]].prod() ** 0.5) / 1000
                why = f"correlation impossible: they allow up to {most:g} either way, not {r:g}"
            raise OutOfRangeError(
                f"The reliabilities of {self.listed(tests)} make their {why}. Give correlations as "
                "observed, with no correction for attenuation."
            )


def for_each_test(name: str, given: Numbers, tests: int, domain: Domain) -> Array:
    """A number for each test, where one number stands for all."""
    values = as_floats(name, given).ravel()
    if len(values) not in (1, tests):
        raise UnreadableError(f"{name} has {len(values)} values, but there are {tests} tests.")
    return np.resize(_checked(name, values, domain), tests)


def _checked(name: str, values: Array, domain: Domain) -> Array:
    if np.isnan(values).any():
        raise NotAvailableError(f"{name} has a blank: fill it in, since a blank is not a zero.")
    domain.check_whole(name, values)
    return values


def _matrix(given: Array, rels: Array) -> Array:
    size = len(rels)
    upper = np.triu_indices(size, 1)
    if given.shape == (size, size):
        pairs = _off_diagonal(given, rels)
    elif given.size == len(upper[0]) == max(given.shape, default=1):
        pairs = given.ravel()
    else:
        order = ", ".join(f"{one + 1}-{other + 1}" for one, other in zip(*upper, strict=True))
        raise UnreadableError(
            f"correlations has {plural(given.size, 'value')}, which does not fit "
            f"{size} tests: give a block of {size} by {size}, or a row for the pairs {order}."
        )
    matrix = np.eye(size)
    matrix[upper] = matrix.T[upper] = _checked("correlations", pairs, CORRELATION)
    return matrix


def _off_diagonal(block: Array, rels: Array) -> Array:
    """Manuals print one triangle or both, and on the diagonal 1, the reliability or nothing."""
    diagonal = block.diagonal()
    if ((abs(diagonal - 1) > ROUNDING) & (abs(diagonal - rels) > ROUNDING)).any():
        raise UnreadableError(
            "The diagonal of correlations must hold 1, the reliabilities in order, or blanks."
        )
    upper = np.triu_indices(len(rels), 1)
    above, below = block[upper], block.T[upper]
    if (differs := abs(above - below) > ROUNDING).any():
        at = int(differs.argmax())
        raise UnreadableError(
            f"correlations has both {above[at]:g} and {below[at]:g} for tests {upper[0][at] + 1} "
            f"and {upper[1][at] + 1}: keep the observed one, not the one corrected for attenuation."
        )
    return np.where(np.isnan(above), below, above)
