"""The chance of having met a projection, against simulated truth."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from prxl import InputError
from prxl.accuracy.growth import Growth, growth_chance, margins
from tests.change.simulated_growth import grade

GIVEN = ["first", "second", "projection", "sem", "sem_2"]


def judged(groups):
    def one(group):
        growth = Growth.of(*group[GIVEN].to_numpy().T)
        return group.assign(chance=growth.chances, flips=growth.flips)

    students = pd.concat(map(one, groups), ignore_index=True)
    met = students["second"] - students["first"] >= students["projection"]
    return students.assign(error=students.chance - students.truly, flipped=met != students.again)


def test_chances_come_true_in_grades_of_sixty_wherever_a_student_began():
    random = np.random.RandomState(1)
    students = judged(grade(random, 60) for _ in range(100))
    for ranges in (
        np.digitize(students.chance, [0.1, 0.3, 0.7, 0.9]),
        pd.qcut(students["first"], 6),
    ):
        assert students.error.groupby(ranges, observed=True).mean().abs().max() < 0.04


def test_students_picked_for_low_first_scores_get_no_credit_for_their_bad_luck():
    random = np.random.RandomState(2)
    students = judged(grade(random, 800).nsmallest(200, "first") for _ in range(25))
    assert abs(students.error.mean()) < 0.03


def test_chances_come_true_where_gains_fall_steeply_with_the_first_score():
    random = np.random.RandomState(7)
    students = judged(grade(random, 400, sd=3.5, ahead=2, slope=-0.3) for _ in range(25))
    assert abs(students.error.mean()) < 0.025


@pytest.mark.parametrize("slope", [-0.15, -0.3])
def test_a_larger_gain_from_the_same_start_has_no_lower_chance(slope):
    first = np.r_[170:230, 200, 200, 200]
    projection = np.rint(10 + slope * (first - 200))
    margin = np.r_[np.tile([-7, 4, -2, 0, 7, -4, 2, 1, -1, 0], 6), -6, 0, 6]
    chances = growth_chance(first, first + projection + margin, projection, 3.3)
    assert (np.diff(chances[-3:]) > 0).all()


def test_one_extreme_gain_does_not_make_the_others_go_by_their_first_scores():
    first = np.r_[np.repeat(np.arange(175, 226, 10), 5), 225]
    gains = np.r_[np.tile([4, 7, 10, 13, 16], 6), 45]
    chances = growth_chance(first, first + gains, 10, 3.3)
    assert chances[gains == 4].max() < 0.5 < chances[gains == 16].min()


def test_a_small_class_with_one_target_score_gets_nearly_the_exact_chances():
    random, gaps = np.random.RandomState(8), []
    for group in (grade(random, 20) for _ in range(40)):
        first, second, _, sem, sem_2 = group[GIVEN].to_numpy().T
        # By the simulation's own model: the true gain, given both scores.
        left = 1 / (1 / 14**2 + 1 / sem**2)
        start = left / sem**2 * (first - 200)
        total, shared = 0.81 * left + 4.8**2 + sem_2**2, 4.8**2 - 0.09 * left
        gain = 9 - 0.1 * start + shared / total * (second - 209 - 0.9 * start)
        sd = np.sqrt(0.01 * left + 4.8**2 - shared**2 / total)
        found = growth_chance(first, second, 212 - first, sem, sem_2)
        gaps.append(found - ndtr((gain - 212 + first) / sd))
    assert np.sqrt(np.mean(np.square(gaps))) < 0.09


def test_a_target_score_is_no_code_for_a_student_who_is_far_from_it():
    first, second, _, sem, sem_2 = grade(np.random.RandomState(9), 2_000)[GIVEN].to_numpy().T
    chances = growth_chance(first, second, 225 - first, sem, sem_2)
    assert chances[second < 190].max() < 0.001


@pytest.mark.parametrize("ahead", [-7, 0, 7])
def test_as_many_verdicts_flip_as_were_expected_to(ahead):
    random = np.random.RandomState(3)
    students = judged(grade(random, 300, ahead=ahead) for _ in range(15))
    assert students.flips.mean() == pytest.approx(students.flipped.mean(), abs=0.025)


@pytest.mark.parametrize(("floor", "ceiling"), [(0, 222), (188, 999)])
def test_chances_come_true_at_the_tests_floor_and_ceiling(floor, ceiling):
    random = np.random.RandomState(6)
    groups = [grade(random, 300) for _ in range(20)]
    for group in groups:
        group[["first", "second"]] = group[["first", "second"]].clip(floor, ceiling)
    students = judged(groups)
    is_capped = (students["first"] == floor) | (students["second"] == ceiling)
    assert students.error.groupby(is_capped).mean().abs().max() < 0.06


def test_a_tie_in_decimals_is_met():
    assert 0.3 - 0.1 - 0.2 < 0
    assert margins(np.array([0.1]), np.array([0.3]), np.array([0.2])) == 0


def test_a_missing_figure_costs_only_its_own_student():
    given = grade(np.random.RandomState(4), 30)[GIVEN].set_axis(range(100, 130))
    for row, name in enumerate(GIVEN, 100):
        given.loc[row, name] = np.nan
    assert growth_chance(**given).isna().to_dict() == {row: row < 105 for row in given.index}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda g: g.assign(projection=g["first"] + g.projection), "holds scores, and not gains"),
        (lambda g: g.assign(projection=[-99, *g.projection[1:]]), "projection -99 is far from"),
        (lambda g: g.assign(second=[999, *g["second"][1:]]), "999 stands apart"),
        (lambda g: g.assign(projection=g["second"] - g["first"]), "not all equally far"),
        (lambda g: g[:4], "takes 5 students"),
    ],
)
def test_figures_that_cannot_be_right_are_refused(spoil, message):
    with pytest.raises(InputError, match=message):
        growth_chance(**spoil(grade(np.random.RandomState(5), 30)[GIVEN]))
