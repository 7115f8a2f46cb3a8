"""The item report's calibration: with a bank, its anchors and the pass mark that it carries."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from prxl.core.arrays import one_number
from prxl.core.domains import FINITE
from prxl.core.errors import InputError, UnreadableError, concerning, option
from prxl.irt.calibration import Calibration
from prxl.irt.fitting import Marks, ModelName, calibrate
from prxl.irt.items import Flags, Items
from prxl.irt.parameters import item_key
from prxl.irt.scoring import AbilityTable, ability_table
from prxl.irt.standards import CarriedMark, ability_of_mark, carry_mark
from prxl.reports.items.options import ItemsOptions
from prxl.tables.item_banks import Bank
from prxl.tables.item_columns import named_columns
from prxl.tables.item_files import ItemFile
from prxl.tables.reading import several_names


class OldMark(NamedTuple):
    """Last year's pass mark, and the form that it was on."""

    cut: float
    form: Items


@dataclass(frozen=True, eq=False)
class IrtFindings:
    """The `calibration` has the scored items, which are the `form`, and then any pretest items.

    is_banked: Which items the bank has already, whether or not they were held.
    carried: The pass mark that the bank gives, from any `old` one.
    freed: What that would be, if the anchors that have moved were not held.
    """

    model: ModelName
    calibration: Calibration
    form: Items
    abilities: AbilityTable
    bank: Bank | None
    is_banked: Flags
    old: OldMark | None = None
    carried: CarriedMark | None = None
    freed: CarriedMark | None = None

    @classmethod
    def of(cls, asked: ItemsOptions, file: ItemFile) -> "IrtFindings":
        """Calibrate the candidates as one group."""
        bank = None if asked.bank is None else Bank.read(asked.beside("bank"))
        marks, scored = _marks(file), np.arange(file.items.items)
        model = asked.model or ("2pl" if bank and bank.parameters.has_unequal_slopes else "rasch")
        keys = np.array(_keys(marks.names))
        is_banked = np.isin(keys, _keys(bank.parameters.among(marks.names).names if bank else ()))
        is_freed = _freed(asked, file, keys.tolist(), is_banked)

        def fit(is_freed: Flags) -> Calibration:
            anchors = bank.parameters.without(keys[is_freed].tolist()) if bank else None
            return calibrate(marks, model, anchors, asked.d)

        found = fit(is_freed)
        found.require_form(scored)
        form = found.items.take(scored)
        _refuse_other_points(file, form)
        made = cls(model, found, form, ability_table(form), bank, is_banked)
        theta = one_number(option("theta_cut"), asked.theta_cut, FINITE)
        if bank and asked.old_form:
            cut = one_number(option("old_cut"), asked.old_cut, FINITE) or 0
            old = OldMark(cut, bank.form(asked.old_form).as_items(asked.d))
            with concerning("old_cut"):
                made, theta = replace(made, old=old), ability_of_mark(old.form, old.cut)
        if theta is None:
            return made
        with concerning("old_cut" if asked.old_form else "theta_cut"):
            made = replace(made, carried=carry_mark(found, scored, theta))
        if found.has_moved.any():
            with suppress(InputError):
                steady = fit(is_freed | found.has_moved)
                made = replace(made, freed=carry_mark(steady, scored, theta))
        return made


def _keys(names: Iterable[str]) -> list[str]:
    return list(map(item_key, names))


def _freed(asked: ItemsOptions, file: ItemFile, keys: Sequence[str], is_banked: Flags) -> Flags:
    """The anchors that are not to be held."""
    is_freed = np.zeros_like(is_banked)
    for name in several_names(asked.free):
        named = (file.table.header[at] for at in named_columns(file.table, [name], "free"))
        is_named = np.isin(keys, _keys(named))
        if not (is_named & is_banked).any():
            raise UnreadableError(
                f"{option('free')} names {name!r}, which is not both in the bank and on this form."
            )
        is_freed |= is_named
    if is_freed.any() and is_freed[is_banked].all():
        raise UnreadableError(f"{option('free')} names every anchor: leave some to link the form.")
    return is_freed


def _refuse_other_points(file: ItemFile, form: Items) -> None:
    """An anchor has the bank's points, which must be any that were stated or that a key gives."""
    for item in np.flatnonzero(form.points != file.items.max_points).tolist():
        if file.has_points or item in file.choices:
            raise UnreadableError(
                f"The item {form.names[item]!r} is worth {file.items.max_points[item]:g} here, but "
                f"{form.points[item]} in the bank: correct {option('max_points')} or the bank, or "
                f"if it is now marked otherwise, add {option('free', form.names[item])}."
            )


def _marks(file: ItemFile) -> Marks:
    """The scored items, and then the pretest items, each among those who were given it."""
    items = file.items
    if not file.unscored:
        return Marks(items.names, items.max_points, items.scores)
    names = [*items.names, *(each.name for each in file.unscored)]
    points = np.append(items.max_points, [each.points for each in file.unscored])
    scores = np.hstack([items.scores, file.pretest])
    return Marks(names, points, np.nan_to_num(scores), np.isnan(scores))
