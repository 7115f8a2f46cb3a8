"""Reading two item files, of which some items are common, as totals and anchor scores."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prxl.core.arrays import Array
from prxl.core.errors import InputError, OutOfRangeError, UnreadableError, option
from prxl.core.prose import first_few
from prxl.core.typed import has_digit
from prxl.equating.anchor_groups import AnchorGroups, GroupScores
from prxl.equating.distribution import screened_scale
from prxl.equating.scale import Scale
from prxl.equating.scale_table import ScaleTable, link_covariance
from prxl.irt.calibrated_groups import CalibratedGroups, FormItems
from prxl.irt.drift import odd_items
from prxl.irt.fitting import ModelName
from prxl.irt.items import Flags, Indices
from prxl.reliability.drift import are_unlike
from prxl.reliability.item_scores import ItemScores
from prxl.reports.equate.options import EquatingOptions
from prxl.reports.equate.samples import FormRequest, Sample, form_requests
from prxl.reports.options import points_option
from prxl.tables.accounts import Account
from prxl.tables.cells import name_key, value_key
from prxl.tables.headings import may_part_tests
from prxl.tables.item_columns import stem_of
from prxl.tables.item_files import ItemRequest, read_item_file
from prxl.tables.key_files import AnswerKey
from prxl.tables.reading import Values, several_names
from prxl.tables.score_tables import DeclaredScale

_SAME = "same"
_OF_EACH_FORM = "anchor", "items", "unscored", "key", "where"


@dataclass(frozen=True, eq=False)
class _MarkedForm:
    """A form's `items`, and where among them the `common` ones are. Its file's cells are let go.

    unscored: The headings of the items that are not in the total.
    has_set_points: Which items' points were stated or come from a key, and so are certain.
    width: How many columns the file has.
    """

    request: FormRequest
    items: ItemScores
    account: Account
    common: Indices
    unscored: list[str]
    has_set_points: Flags
    width: int

    @property
    def names(self) -> list[str]:
        """The common items' headings."""
        return [self.items.names[at] for at in self.common]

    @property
    def marks(self) -> Array:
        """Each student's marks on the common items."""
        return self.items.scores[:, self.common]

    def place(self, student: int) -> str:
        """Where a student's total is, for a message."""
        return f"In {self.account.name}, the total of row {self.account.used[student]}"


@dataclass(frozen=True, eq=False)
class CommonItems:
    """Both forms' marks, with the common items matched one to one.

    The anchor is those of them that are `kept`, which is all unless some have drifted.
    """

    asked: EquatingOptions
    x: _MarkedForm
    y: _MarkedForm
    kept: Flags

    @classmethod
    def read(cls, asked: EquatingOptions) -> "CommonItems":
        """Read both files. Unless Y's common items are named, they have the headings of X's."""
        x, y = form_requests(asked)
        if x.shares_table_with(y):
            raise UnreadableError(
                f"Give form Y's item file too, or name the columns of totals with {option('x')} "
                f"and {option('y')}."
            )
        if [name.strip().lower() for name in several_names(asked.anchor)] == [_SAME]:
            if asked.y_anchor:
                raise UnreadableError(
                    f"{option('y_anchor')} has no use with {option('anchor', _SAME)}: leave it out."
                )
            on_x, on_y = _same_headings(*_both(asked.but(anchor=()), x, y))
            asked = asked.but(anchor=on_x, y_anchor=on_y)
        first, second = _both(asked, x, y)
        _refuse_counted_pretest(asked, first, second)
        if len(first.common) != len(second.common):
            raise UnreadableError(
                f"{option('anchor')} names {len(first.common)} items but {option('y_anchor')} "
                f"names {len(second.common)}: name the same items, in the same order."
            )
        for form in (first, second):
            if len(form.common) == form.items.items:
                raise UnreadableError(
                    f"Every item of {form.account.name} is named as common: give "
                    f"{option('anchor')} only those that are on both forms."
                )
        for own, other in ((first, second), (second, first)):
            _refuse_other_points(own, other)
        made = cls(asked, first, second, np.ones(len(first.common), dtype=bool))
        if (odd := odd_items(first.marks, second.marks, made.points)).size:
            raise OutOfRangeError(
                "The items that are named as common are not alike in difficulty on the two forms: "
                f"{first_few([made.names[at] for at in odd])} are far easier on X than the rest. "
                f"Leave out any that leaked, check the keys, and give {option('anchor')} and "
                f"{option('y_anchor')} the same items, in the same order."
            )
        return made

    @property
    def names(self) -> list[str]:
        """Each common item's heading on X, with its heading on Y if that is another."""
        pairs = zip(self.x.names, self.y.names, strict=True)
        return [own if own == other else f"{own} ({other} on Y)" for own, other in pairs]

    @property
    def points(self) -> Array:
        """What each common item is worth. One group may have had nobody with full marks."""
        x, y = (form.items.max_points[form.common] for form in (self.x, self.y))
        return np.maximum(x, y)

    @cached_property
    def design(self) -> AnchorGroups:
        """The design of their totals and anchor scores."""
        x, y = self._group(self.x), self._group(self.y)
        return AnchorGroups.of(x, y, self.asked.anchor_kind, self.asked.weight)

    def sample(self, form: _MarkedForm) -> Sample:
        """Where a form's totals came from."""
        origin = f"{self._counted(form).sum()} items of {form.request.table_name}"
        return Sample(origin, form.account.counts, form.account)

    def calibrated(self, model: ModelName) -> CalibratedGroups:
        """Both forms on one scale. A common item that is not `kept` is fitted apart on each."""
        x, y = (
            FormItems(form.items, form.common[self.kept], self._counted(form))
            for form in (self.x, self.y)
        )
        return CalibratedGroups.of(self.design, x, y, model)

    def covariance(self, scales: ScaleTable | None, raws: Array | float) -> Array:
        """That of this link with the one that made Y's table, if Y's students were in both."""
        items, totals = self.y.items, self._totals(self.y)
        common = {value_key(name) for name in scales.common} if scales else set()
        was_common = np.array([value_key(name) in common for name in items.names])
        if not scales or was_common.sum() != len(common) or not scales.is_from(totals):
            return np.zeros_like(raws)
        return link_covariance(totals, (items.scores @ was_common, self.y.marks.sum(axis=1)), raws)

    def _counted(self, form: _MarkedForm) -> Flags:
        """Which of a form's items are in its total."""
        is_common = np.isin(np.arange(form.items.items), form.common)
        return ~is_common | (self.asked.anchor_kind == "internal")

    def _totals(self, form: _MarkedForm) -> Array:
        return (form.items.scores @ self._counted(form)).round(9)

    def _group(self, form: _MarkedForm) -> GroupScores:
        def scale(sums: Array, declared: DeclaredScale, full_marks: float) -> Scale:
            ends = (0, full_marks) if declared.ends is None else declared.ends
            place = f"the sums of {form.request.table_name}"
            return screened_scale(place, sums, None, declared.prefix, ends, declared.step)

        points = form.items.max_points.copy()
        points[form.common] = self.points
        totals, anchors = self._totals(form), (form.marks @ self.kept).round(9)
        total_scale = scale(totals, form.request.scale, points[self._counted(form)].sum())
        anchor = self.asked.scale("anchor")
        if not self.kept.all():
            anchor = anchor._replace(ends=None)
        anchor_scale = scale(anchors, anchor, self.points[self.kept].sum())
        return GroupScores(totals, anchors, None, total_scale, anchor_scale, form.place)


def _both(
    asked: EquatingOptions, x: FormRequest, y: FormRequest
) -> tuple[_MarkedForm, _MarkedForm]:
    first = _marked(asked, x, asked.anchor, asked.items, asked.unscored, asked.key)
    try:
        common, items = asked.y_anchor or first.names, asked.y_items or asked.items
        second = _marked(asked, y, common, items, asked.y_unscored, asked.y_key)
    except InputError as error:
        # The item reader knows only X's options, and would send the user to those.
        raise error.renaming({name: f"y_{name}" for name in _OF_EACH_FORM}) from None
    # One pattern or span may find the same items on both forms, but in another order.
    places = dict(zip(map(name_key, second.names), second.common, strict=True))
    keys = list(map(name_key, first.names))
    if asked.y_anchor == asked.anchor and sorted(keys) == sorted(places):
        second = replace(second, common=np.array([places[key] for key in keys], dtype=np.intp))
    return first, second


def _refuse_counted_pretest(asked: EquatingOptions, x: _MarkedForm, y: _MarkedForm) -> None:
    """`unscored` is for X alone, but the user may have meant it for both."""
    if asked.y_items:
        return
    scored = set(map(stem_of, x.items.names))
    stems = {stem for stem in map(stem_of, x.unscored) if stem and stem not in scored}
    alike = [name for name in y.items.names if stem_of(name) in stems]
    named = [name for name in y.items.names if name_key(name) in map(name_key, x.unscored)]
    # A single item is more likely a flawed one that was struck from X.
    evens_out = not y.unscored and 1 < len(named) < 2 * (y.items.items - x.items.items)
    if doubtful := alike or (named if evens_out else []):
        raise UnreadableError(
            f"{option('unscored')} is for form X alone, but form Y has {first_few(doubtful)} too. "
            f"If Y's total counts them, name all its items with {option('y_items')}. If not, add "
            f"{option('y_unscored', ','.join([*y.unscored, *doubtful]))}."
        )


def _same_headings(x: _MarkedForm, y: _MarkedForm) -> tuple[list[str], list[str]]:
    """The items that both files have, as each spells them, unless they may only be named alike."""
    own, other = ({name_key(name): name for name in each.items.names} for each in (x, y))
    shared = [key for key in own if key in other]
    plain = [own[key] for key in shared if not has_digit(key)]
    share = len(shared) / min(len(own), len(other))
    if not shared:
        why = "have no item's heading in common"
    elif share == 1 or (share > 0.5 and _is_numbered(x) and _is_numbered(y)):
        why = f"both seem just to number their items, as in {own[shared[0]]!r}"
    elif 0 < 2 * len(plain) < len(shared):
        why = f"both have {plain[0]!r}, which is not headed like the other common items"
    else:
        marks = (
            each.items.scores[:, [list(names).index(key) for key in shared]]
            for each, names in ((x, own), (y, other))
        )
        if not are_unlike(*marks):
            return [own[key] for key in shared], [other[key] for key in shared]
        why = "share some headings, but those items are not alike in difficulty"
    raise UnreadableError(
        f"{x.account.name} and {y.account.name} {why}: in place of {option('anchor', _SAME)}, name "
        f"the common items, as in {option('anchor', 'Q1:Q15')}, or head each item by its own code."
    )


def _is_numbered(form: _MarkedForm) -> bool:
    """Whether the items' headings could give their places on the form, as MATH101_7 could."""
    numbers = [min(map(int, re.findall(r"\d{1,9}", name)), default=0) for name in form.items.names]
    return 0 < max(numbers) <= form.width


def _marked(
    asked: EquatingOptions,
    form: FormRequest,
    common: Values,
    items: Values,
    unscored: Values,
    key: AnswerKey | None,
) -> _MarkedForm:
    request = ItemRequest(
        items=several_names(items),
        unscored=several_names(unscored),
        anchor=several_names(common),
        ids=several_names(asked.id),
        is_external=asked.anchor_kind == "external",
        key=key,
        trusts_key=asked.trust_key,
        max_points=points_option(asked.max_points),
        blanks=asked.blanks,
        attempt=asked.attempt,
        across=asked.across,
        long=asked.long or (),
        parts_tests=may_part_tests,
        # The file's own total may leave out the common items, which may not be known yet.
        checks_totals=bool(common),
    )
    file = read_item_file(form.source, replace(form.reading, missing=form.codes), request)
    names = [file.table.header[at] for at in file.table.roles["anchor"]]
    for name in names:
        if name not in file.items.names:
            raise UnreadableError(
                f"{file.table.name}, column {name!r} is not one of its items: name only items "
                f"as common, or if it holds anchor scores, name the totals with {option('x')} and "
                f"{option('y')}."
            )
    places = np.array([file.items.names.index(name) for name in names], dtype=np.intp)
    has_set_points = file.has_points | np.isin(np.arange(file.items.items), [*file.choices])
    width, left_out = len(file.table.header), [item.name for item in file.unscored]
    return _MarkedForm(form, file.items, file.account, places, left_out, has_set_points, width)


def _refuse_other_points(own: _MarkedForm, other: _MarkedForm) -> None:
    """A common item that is marked out of more on one form would make that group seem stronger."""
    for at, there, name in zip(own.common, other.common, own.names, strict=True):
        points, most = own.items.max_points[at], other.items.max_points[there]
        if most > points and own.has_set_points[at]:
            raise UnreadableError(
                f"The common item {name!r} is worth {points:g} in {own.account.name}, but "
                f"{most:g} in {other.account.name}: mark it alike on both forms, or leave it "
                f"out of {option('anchor')}."
            )
