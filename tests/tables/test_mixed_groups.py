"""Both errors of the checks for mixed tests and for items that were not given, by simulation."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import screening
from prxl.workbook import report


@pytest.mark.parametrize("name", screening.ONE_TEST)
@pytest.mark.parametrize("size", [24, 400])
def test_an_ordinary_difference_is_seldom_asked_about(name, size):
    assert screening.asked_about(screening.ONE_TEST[name], size, 200) <= 0.02


@pytest.mark.parametrize(("gap", "size"), [(3.2, 400), (5, 60)])
def test_two_tests_are_asked_about(gap, size):
    assert screening.asked_about(screening.apart(gap), size, 200) >= 0.9


@pytest.mark.parametrize(("name", "truth"), [*zip(screening.BLANKS, (0, 0, 1, 1, 1), strict=True)])
def test_planned_blanks_are_told_from_omissions(name, truth):
    refused = screening.taken_as_not_given(screening.BLANKS[name], 150, 100)
    assert refused == pytest.approx(truth, abs=0.03)


def test_an_export_of_many_schools_and_many_columns_of_levels_is_not_refused():
    rng, size = np.random.default_rng(0), 6_000
    z = rng.normal(size=size)
    roster = pd.DataFrame({"School": np.arange(size) // 40, "Score": (200 + 15 * z).round()})
    for at in range(12):
        other = rng.normal(0.9 * z, 0.44) if at % 2 else roster["Score"] / 15 - 200 / 15
        roster[f"Band {at}"] = np.sort(rng.uniform(-1.5, 1.5, 1 + at % 3)).searchsorted(other)
    assert report(roster, score="Score", sem=3, local_norms="School").with_figures == size


@pytest.mark.parametrize(("one", "other"), [("7.1", "7.10"), ("1.2", "1.20"), ("10E1", "1E2")])
def test_classes_that_only_look_like_one_number_stay_apart(tmp_path, one, other):
    rows = [f"{1000 + at},{name},{20 + at}" for at, name in enumerate([one] * 12 + [other] * 15)]
    (tmp_path / "in.csv").write_text("\n".join(["ID,Class,PR", *rows]))
    asked = {"percentile": "PR", "rel": 0.9}
    made = report(tmp_path / "in.csv", summarize="Class", **asked)
    assert {group.name: group.size for group in made.groups} == {one: 12, other: 15}
    assert report(tmp_path / "in.csv", where={"Class": f"0{other}"}, **asked).rows == 15
