"""`equate` and `equate_anchor`: from students' scores to a design, and its equating."""

from collections.abc import Sequence

import numpy as np

from prxl.core.arrays import Numbers, labels_of, require_same_labels
from prxl.core.errors import UnreadableError
from prxl.equating.anchor_groups import AnchorGroups, AnchorKind, GroupScores
from prxl.equating.designs import RandomGroups, SingleGroup
from prxl.equating.distribution import ScoreDistribution, one_column, score_range, screened_scale
from prxl.equating.methods import MethodName
from prxl.equating.procedure import AnchorMethodName, AnchorSmoothingName, Procedure
from prxl.equating.result import Equating
from prxl.equating.smoothings import SmoothingName


def equate(
    x: ScoreDistribution | Numbers,
    y: ScoreDistribution | Numbers,
    *,
    method: MethodName = "equipercentile",
    bandwidth: float | None = None,
    smoothing: SmoothingName = "none",
    amount: float | None = None,
    paired: bool = False,
    counts: Numbers = None,
    x_step: float | None = None,
    y_step: float | None = None,
    x_range: Sequence[float] | None = None,
    y_range: Sequence[float] | None = None,
) -> Equating:
    """Find the score on form Y that is equivalent to each score on form X: G^-1(F(x)).

    x, y: Each form's distribution or its students' scores, from equivalent groups.
    method: "equipercentile" (a uniform kernel), "variable" (wider beside empty scores), "normal",
        "kernel" (Holland and Thayer's), "linear", "mean" or "circlearc", which needs the ranges.
    bandwidth: In score steps. It is 1 by default, but "normal" and "kernel" choose their own.
    smoothing: "none", "uniform", "loglinear" or "spline".
    amount: The uniform weight (0.01), the degree (chosen by AIC) or the spline's S (0.2).
    paired: x and y are the same students' scores, in order. One who lacks either is left out.
    counts: With `paired`, how many students have each pair of scores.
    x_step, y_step: For students' scores, the distance between possible scores.
    x_range, y_range: For students' scores, the lowest and highest possible scores.

    >>> x = ScoreDistribution([0, 1, 2], [10, 20, 10])
    >>> y = ScoreDistribution([0, 1, 2], [10, 10, 20])
    >>> equate(x, y)([0, 1, 2]).round(6).tolist()
    [0.0, 1.5, 2.25]
    """
    procedure = Procedure.named(method, bandwidth, smoothing, amount)
    if not paired:
        if counts is not None:
            raise UnreadableError("counts are for paired scores: give two ScoreDistributions.")
        design = RandomGroups(_form("x", x, x_step, x_range), _form("y", y, y_step, y_range))
        return Equating.fit(design, procedure)
    if isinstance(x, ScoreDistribution) or isinstance(y, ScoreDistribution):
        raise UnreadableError(
            "Two frequency tables do not say which scores go together: to pair them, give each "
            "student's scores, or each combination of scores with `counts`."
        )
    xs, ys = one_column("x", x), one_column("y", y)
    if len(xs) != len(ys):
        raise UnreadableError(
            f"Paired scores need a row for each student, but form X has {len(xs):,} and form Y "
            f"has {len(ys):,}."
        )
    require_same_labels(
        {"x": labels_of(x)[:1], "y": labels_of(y)[:1], "counts": labels_of(counts)[:1]}
    )
    weights = None if counts is None else one_column("counts", counts)
    if weights is not None and len(weights) == len(xs):
        weights = np.where(np.isnan(xs + ys), 0, weights)
    forms = _form("x", xs, x_step, x_range, weights), _form("y", ys, y_step, y_range, weights)
    return Equating.fit(SingleGroup.of(xs, ys, weights, forms[0].scale, forms[1].scale), procedure)


def _form(
    name: str,
    scores: ScoreDistribution | Numbers,
    step: float | None,
    ends: Sequence[float] | None,
    counts: Numbers = None,
) -> ScoreDistribution:
    if not isinstance(scores, ScoreDistribution):
        return ScoreDistribution(scores, counts, step=step, **score_range(f"{name}_range", ends))
    if step is not None or ends is not None:
        raise UnreadableError(f"{name} has its scale: give ScoreDistribution the step and range.")
    return scores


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
        "chainedkernel", "frequencykernel", or "blendedlinear" and "blended", which are halfway from
        the chained methods to Levine's.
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
        total = screened_scale(f"{form}_totals", own, weights, f"{form}_", ends, step)
        part = screened_scale(
            f"{form}_anchors", common, weights, "anchor_", anchor_range, anchor_step
        )
        return GroupScores(
            own, common, weights, total, part, lambda row: f"Entry {row + 1} of {form}_totals"
        )

    x = group("x", x_totals, x_anchors, x_counts, x_step, x_range)
    y = group("y", y_totals, y_anchors, y_counts, y_step, y_range)
    return Equating.fit(AnchorGroups.of(x, y, anchor, weight), procedure)
