"""`equate_anchor`: from two groups' totals and anchor scores to their equating."""

from collections.abc import Sequence

from prxl.core.arrays import Array, Numbers, labels_of, require_same_labels
from prxl.core.errors import InputError, OutOfRangeError, UnreadableError
from prxl.core.screening import MisfitError
from prxl.equating.anchor_groups import AnchorGroups, AnchorKind, GroupScores
from prxl.equating.distribution import ScoreDistribution, one_column, score_range
from prxl.equating.procedure import AnchorMethodName, AnchorSmoothingName, Procedure
from prxl.equating.result import Equating
from prxl.equating.scale import Scale


def equate_anchor(
    x_totals: Numbers,
    x_anchors: Numbers,
    y_totals: Numbers,
    y_anchors: Numbers,
    *,
    anchor: AnchorKind,
    method: AnchorMethodName = "chainedlinear",
    smoothing: AnchorSmoothingName = "none",
    x_range: Sequence[float] | None = None,
    y_range: Sequence[float] | None = None,
    anchor_range: Sequence[float] | None = None,
    weight: float | None = None,
    bandwidth: float | None = None,
    x_counts: Numbers = None,
    y_counts: Numbers = None,
    x_step: float | None = None,
    y_step: float | None = None,
    anchor_step: float | None = None,
) -> Equating:
    """Equate form X to form Y when their groups may differ, through items that both groups took.

    x_totals, x_anchors: The scores of each student who took X. One who lacks either is left out.
    y_totals, y_anchors: The same for Y.
    anchor: "internal" if the common items count towards the total, or else "external".
    method: "chainedlinear", "chained" (equipercentile), "frequency" (frequency estimation),
        "tucker", "levine", "levinetrue", "braunholland", "nominal" (nominal weights), "circlearc",
        "chainedkernel" or "frequencykernel".
    smoothing: "none", or "loglinear" to fit each group's table of totals by anchor scores.
    x_range, y_range, anchor_range: The lowest and highest possible scores. "circlearc" needs the
        first two, and "nominal" all three.
    weight: The share of X's group in the synthetic population, by default its share of the
        students. The chained methods, "levinetrue" and "circlearc" are the same for any weight.
    bandwidth: For the two kernel methods, in score steps. By default they choose their own.
    x_counts, y_counts: For a joint frequency table, how many students each row stands for.
    x_step, y_step, anchor_step: The distance between possible scores.

    X's group is a point ahead on the anchor, which is worth 10 points, but only 7 ahead in total:

    >>> result = equate_anchor([17, 27, 37], [2, 3, 4], [10, 20, 30], [1, 2, 3], anchor="internal")
    >>> round(result(27), 6)
    30.0
    """
    procedure = Procedure.for_anchor(method, bandwidth, smoothing)

    def group(
        form: str,
        totals: Numbers,
        anchors: Numbers,
        counts: Numbers,
        step: float | None,
        ends: Sequence[float] | None,
    ) -> GroupScores:
        given = {f"{form}_totals": totals, f"{form}_anchors": anchors}
        given |= {} if counts is None else {f"{form}_counts": counts}
        require_same_labels({name: labels_of(values)[:1] for name, values in given.items()})
        own, common, *rest = (one_column(name, values) for name, values in given.items())
        if len(own) != len(common):
            raise UnreadableError(
                f"{form}_totals has {len(own):,} scores but {form}_anchors has {len(common):,}: "
                "give a row for each student."
            )
        weights = rest[0] if rest else None
        total = _scale(f"{form}_totals", own, weights, form, step, ends)
        part = _scale(f"{form}_anchors", common, weights, "anchor", anchor_step, anchor_range)
        return GroupScores(
            own, common, weights, total, part, lambda row: f"Entry {row + 1} of {form}_totals"
        )

    x = group("x", x_totals, x_anchors, x_counts, x_step, x_range)
    y = group("y", y_totals, y_anchors, y_counts, y_step, y_range)
    return Equating.fit(AnchorGroups.of(x, y, anchor, weight), procedure)


def _scale(
    name: str,
    scores: Array,
    counts: Array | None,
    prefix: str,
    step: float | None,
    ends: Sequence[float] | None,
) -> Scale:
    """The scale of one column, once it is screened. A refusal names the column and its options."""
    cures = {"drop": "leave it out", "range": f"{prefix}_range", "step": f"{prefix}_step"}
    declared = score_range(cures["range"], ends)
    try:
        return ScoreDistribution(scores, counts, step=step, **declared).scale
    except MisfitError as error:
        why = error.complaint.format(**cures)
        raise OutOfRangeError(f"In {name}, the score {error.score:.15g} {why}.") from None
    except InputError as error:
        raise type(error)(f"In {name}: {error.marked}") from None
