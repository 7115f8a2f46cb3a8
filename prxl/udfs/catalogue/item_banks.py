"""The functions of item response theory, which take or give a table of item parameters."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from prxl.irt.calibration import FEWEST_FOR_SLOPE
from prxl.irt.fitting import MODELS, irt_items
from prxl.irt.linking import LINK_METHODS, irt_link
from prxl.irt.scoring import LINKS, SCORE_METHODS, irt_conversion, irt_table
from prxl.tables.cells import is_blank
from prxl.tables.item_cells import read_item_block
from prxl.tables.item_parameters import read_parameter_block
from prxl.udfs.catalogue.item_responses import RESPONSES, groups_beside
from prxl.udfs.declaration import Argument, Example, Function, Kind, Rows, headed, one_of

_LAYOUT = (
    "under a header: Item, b (or b1, b2... for partial credit), and if needed a, c and Model, "
    'which is "graded" for graded items.'
)
_X_ITEMS = Argument("x_items", f"Form X's items, {_LAYOUT}", Kind.BLOCK)
_Y_ITEMS = Argument(
    "y_items", "Form Y's, likewise. An item is common if both have its name.", Kind.BLOCK
)
_D = Argument(
    "d",
    "The constant that multiplies each a: 1.7 for the normal metric, or 1 for logits. It is "
    "needed for a table that has slopes but no column D.",
    Kind.SETTING,
    optional=True,
)
# Equal items make a total binomial, so each example can be worked by hand.
_X: Rows = [["Item", "b"], ["P", 0], ["Q", 0]]
_Y: Rows = [["Item", "b"], ["P", 1], ["Q", 1], ["R", 1]]


def _tables(given: dict[str, Any]) -> dict[str, Any]:
    """The arguments, with each block of parameters read."""
    blocks = given.keys() & {"items", "x_items", "y_items", "fixed"}
    return given | {name: read_parameter_block(name, given[name]) for name in sorted(blocks)}


def _calibration(
    responses: Sequence[Sequence[Any]], groups: Sequence[Any] = (), **given: Any
) -> list[list[Any]]:
    items = read_item_block(responses, blanks="zero")
    # A blank cell names no bank.
    if given.get("fixed") == [[None]]:
        del given["fixed"]
    named = None if all(map(is_blank, groups)) else groups_beside(groups, responses, items)
    return headed(irt_items(items, groups=named, **_tables(given)).table(), unknown="")


FUNCTIONS = (
    Function(
        "IRTITEMS",
        "Rasch or 2PL item parameters from item scores, under a header, with standard errors, "
        "infit, outfit and each anchor's displacement. An item with no parameters has a note.",
        (
            replace(RESPONSES, help=f"{RESPONSES.help} A blank is an item that was not given."),
            one_of(
                "model",
                f'"rasch" (the default), or "2pl", which needs {FEWEST_FOR_SLOPE} students for '
                "each item. Either takes partial credit.",
                MODELS,
            ),
            Argument(
                "fixed",
                "A bank, under a header: Item, b (or b1, b2...) and any a. The items that it names "
                "are anchors, held at its values.",
                Kind.BLOCK,
                optional=True,
            ),
            replace(_D, help="The constant that multiplies each a of the bank: 1 or 1.7."),
            Argument(
                "groups",
                "Each student's group, which has its own mean and spread. By default a group is "
                "those who were given the same form.",
                Kind.TABLE,
                optional=True,
            ),
        ),
        _calibration,
        Example(
            ([[1, 1], [1, 1], [1, 1], [1, 0], [0, 1], [0, 0], [0, 0], [0, 0]],),
            [
                ["Item", "a", "b1", "Error of b1", "Takers", "Infit", "Outfit", "D", "Note"],
                ["Item 1", 1, 0, 1.4142, 8, 1, 1, 1, ""],
                ["Item 2", 1, 0, 1.4142, 8, 1, 1, 1, ""],
            ],
        ),
        python="irt_items",
    ),
    Function(
        "IRTTABLE",
        "A form's raw-to-theta table, under a header: each raw score, its theta, theta's standard "
        "error, and the conditional SEM in raw points, which LEVELCHANCE and SCOREBAND take.",
        (replace(_X_ITEMS, name="items", help=f"The form's items, {_LAYOUT}"), _D),
        lambda **given: headed(irt_table(**_tables(given)).table()),
        Example(
            (_X,),
            [
                ["Raw score", "Theta", "Error of theta", "SEM"],
                [0, -1.7346, 1.9803, 0.505],
                [1, 0, 1.4142, 0.7071],
                [2, 1.7346, 1.9803, 0.505],
            ],
        ),
        python="irt_table",
        unknown="Guessing alone would earn this score, so it stands for no ability: report it as "
        "the lowest theta in the table.",
    ),
    Function(
        "IRTLINK",
        "A and B, side by side, which put one calibration on another's scale through their common "
        "items: Y's theta is A times X's, plus B.",
        (
            _X_ITEMS,
            _Y_ITEMS,
            one_of(
                "method",
                '"stockinglord" (the default), "haebara", "meanmean" or "meansigma". For Rasch '
                "items A is 1.",
                LINK_METHODS,
            ),
            _D,
        ),
        lambda **given: [list(irt_link(**_tables(given)))],
        Example((_X, _Y), [[1, 1]]),
        python="irt_link",
    ),
    Function(
        "EQUATEIRT",
        "The score on form Y that is equivalent to a score on form X, from their item parameters. "
        "With one bank, nobody need have sat either form.",
        (
            Argument("x", "The raw score on form X."),
            _X_ITEMS,
            _Y_ITEMS,
            one_of(
                "method",
                '"true" (the default) for IRT true-score equating, or "observed" for '
                "observed-score equating.",
                SCORE_METHODS,
            ),
            one_of(
                "link",
                'A method of IRTLINK, by default "stockinglord", or "none" if both forms\' items '
                "are from one bank.",
                LINKS,
            ),
            _D,
        ),
        lambda conversion, x: conversion(x),
        Example((1, _X, _Y), 1.5),
        fit=lambda **given: irt_conversion(**_tables(given)),
        python="equate_irt",
    ),
)
