from itertools import permutations

import pytest

from prxl.tables.terms import in_order, in_time_order


@pytest.mark.parametrize(
    "terms",
    [
        ["Autumn", "Winter", "Spring"],
        ["Spring 2026", "Fall 2026", "Winter 2027"],
        ["Spring 25-26", "Fall 2026 - 2027", "Winter 2026-27", "Spring 2027"],
        ["9/15/2026", "12/1/2026", "1/20/2027"],
        ["Term 2 2026", "Term 1 2027"],
        ["15/09/2026", "01/12/2026", "20/01/2027"],
        ["9/15/26", "12/1/26", "1/20/27"],
        ["Autumn 1", "Autumn 2", "Spring 1"],
        ["Autumn 2 2026-27", "Spring 1 2026-27", "Autumn 1 2027-28"],
        ["Fall 2026", "Winter 2026", "Spring 2027"],
        ["Winter 2026", "Spring 2026", "Fall 2026"],
        ["Winter 2026", "Fall 2026"],
        ["Q4 25-26", "Q1 26-27", "Q2 26-27"],
        ["09/10/2026", "04/05/2027"],
        ["BOY", "MOY", "EOY"],
        ["2024-25", "2025-26", "2026-27"],
    ],
)
def test_terms_and_dates_sort_by_time(terms):
    assert all(in_time_order(each) == terms for each in permutations(terms))


def test_other_groups_sort_by_name_and_number():
    keys = [("10",), ("k",), ("2",), ("art",)]
    assert sorted(keys, key=in_order) == [("art",), ("k",), ("2",), ("10",)]
