"""One simulated sitting, saved in many shapes, gives the same scores from each."""

import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest

from prxl import InputError
from prxl.tables.item_files import ItemRequest, read_item_file
from prxl.tables.reading import Reading
from prxl.workbook import equating_report
from tests.items.simulated_items import Design, sitting

RNG = np.random.default_rng(3)
SCORES = sitting(Design(8), 60, RNG)[0].astype(int)
KEY, OTHER, POINTS = "BDACCABD", "CABBDDAC", np.array([1, 1, 2, 1, 3, 1, 1, 2])
NUMBERS, IDS = range(1, 9), [f"S{700 + 7 * at}" for at in range(60)]
NAMES = [f"Q{number}" for number in NUMBERS]


def answers_to(key):
    right = np.array(["ABCD".index(letter) for letter in key])
    return np.array(list("ABCD"))[(right + (1 - SCORES) * RNG.integers(1, 4, SCORES.shape)) % 4]


LETTERS, EARNED = answers_to(KEY), SCORES * POINTS
DIGITS = np.vectorize(" ABCD".index)(LETTERS)
STRINGS = list(map("".join, LETTERS))


def table(header, *blocks):
    columns = [np.array(block, dtype=object).reshape(60, -1) for block in (IDS, *blocks)]
    return [["ID", *header], *np.hstack(columns).tolist()]


def woven(headings, *families, total=None):
    """Several columns for each question. A heading is a pattern for its number."""
    block = np.stack([np.broadcast_to(np.array(own, object), (60, 8)) for own in families], axis=2)
    header = [heading.format(n, POINTS[n - 1]) for n in NUMBERS for heading in headings]
    return table([*header, total], block, EARNED.sum(axis=1)) if total else table(header, block)


def long(header, *families):
    rows = woven("x" * len(families), *families)[1:]
    size = len(families)
    rows = [[row[0], *row[at : at + size]] for row in rows for at in range(1, len(row), size)]
    return [["ID", *header], *(rows[at] for at in RNG.permutation(len(rows)))]


def across(*columns):
    return [list(row) for row in zip(*columns, strict=True)]


def in_order(found):
    """The scores by ID and by item."""
    rows = np.argsort(
        [int(str(name).strip("S Doe,J")) for name in found.table.column(0)[found.items.kept]]
    )
    return found.items.scores[rows][:, np.argsort(found.items.names)]


PLAIN = table(NAMES, LETTERS)


@pytest.fixture
def read(tmp_path):
    def save(rows, name):
        if isinstance(rows, str):
            (path := tmp_path / f"{name[0]}.txt").write_text(rows)
        elif (path := tmp_path / name).suffix == ".csv":
            with path.open("w", newline="") as file:
                csv.writer(file).writerows(rows)
        else:
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(list(row))
            book.save(path)
        return path

    def read(rows, suffix=".csv", keys=None, where=None, ignore=(), **asked):
        asked |= {"key": save(keys, f"key{suffix}")} if keys else {}
        reading = Reading.of(where=where, ignore=ignore)
        return read_item_file(save(rows, f"answers{suffix}"), reading, ItemRequest(**asked))

    return read


MARKS, IS_ESSAY = np.where(SCORES, "C", "X"), np.arange(8) == 4
ZIPGRADE = ["#{} Student Response", "#{} Primary Answer", "#{} Grade Mark", "#{} Points Earned"]
BLACKBOARD = ["Question {}", "Answer {}", "Possible Points {}", "Auto Score {}", "Manual Score {}"]
TEXTS = [f"Why {name}?" for name in "stuvwxyz"]
BY_HAND = np.where(IS_ESSAY, None, EARNED), np.where(IS_ESSAY, EARNED, None)
FAMILIES = {
    "numbers first": woven(
        [*ZIPGRADE, "#{} Points Possible"], LETTERS, [*KEY], MARKS, EARNED, POINTS, total="Earned"
    ),
    "numbered options": woven(["Stu{}", "PriKey{}", "Points{}"], DIGITS, 4, EARNED),
    "marked by hand": woven(BLACKBOARD, TEXTS, LETTERS, POINTS, *BY_HAND),
    "headed by points": woven(["90{0}: Find x, y", "{1}.0"], DIGITS, EARNED, total="score"),
    "repeated headings": woven(["Answer", "Score", "Seconds"], LETTERS, EARNED, DIGITS**3),
    "named by the question": woven(
        ["ItemType", "Why {}?", "EarnedPoints", "Status"], "choice", LETTERS, EARNED, "Graded"
    ),
    "any words": woven(["V{} tid", "V{} resultat"], DIGITS[::-1], EARNED, total="Summa"),
    "a form": woven(["Question {}", "Points - Question {}"], DIGITS, EARNED, total="Total points"),
    "in blocks": table([*(f"c{n}" for n in NUMBERS), *NAMES], DIGITS, EARNED),
}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("name", FAMILIES)
def test_the_scores_are_found_among_each_questions_columns(read, name, suffix):
    found = read(FAMILIES[name], suffix)
    assert np.array_equal(found.items.scores, EARNED)
    assert len(set(found.items.names)) == 8
    assert found.has_points == (name in ("numbers first", "marked by hand", "headed by points"))


def test_the_options_beside_the_scores_are_kept_and_can_be_marked_again(read):
    rows = FAMILIES["numbers first"]
    assert "".join(own.right[0] for own in read(rows).choices.values()) == KEY
    again = read(rows, key="A" + KEY[1:], ignore=["Earned"]).items.scores
    assert np.array_equal(again, (np.array([*"A", *KEY[1:]]) == LETTERS) * POINTS)


def test_an_absent_student_hides_neither_the_key_nor_the_points(read):
    header, *rows = woven(["Response {}", "Key {}", "Possible {}"], LETTERS, [*KEY], POINTS)
    assert np.array_equal(read([header, ["S9999", *[""] * 24], *rows]).items.scores, EARNED)


def test_items_that_are_numbered_in_parts_are_no_students_scores(read):
    rows = table(["1.1", "1.2", "2.1", "2.2"], EARNED[:, 1:5])
    assert np.array_equal(read(rows).items.scores, EARNED[:, 1:5])


def test_answers_beside_their_key_are_marked_by_it(read):
    rows = woven(["Question {}", "Response {}", "Right answer {}"], TEXTS, LETTERS, [*KEY])
    assert np.array_equal(read(rows).items.scores, SCORES)


@pytest.mark.parametrize("total", [None, "Total"])
def test_the_parts_of_questions_are_all_items(read, total):
    names = [f"Q{number}{part}" for number in range(1, 5) for part in "ab"]
    rows = table([*names, total], EARNED, EARNED.sum(axis=1)) if total else table(names, EARNED)
    assert np.array_equal(read(rows).items.scores, EARNED)


def test_a_part_with_many_different_marks_is_not_taken_for_answers(read):
    essays = 60 * SCORES[:, :2] + np.arange(60)[:, None] * 17 % [59, 53]
    rows = table(["Essay 1", "Essay 2", "Quiz 1", "Quiz 2"], essays, SCORES[:, :2])[:13]
    assert read(rows, max_points=[120, 120, 1, 1]).items.items == 4


def test_a_translated_export_has_commas_dashes_and_unfinished_attempts(read):
    header = ["Estado", "Avaliar/10,00", *(f"Q. {n} /{POINTS[n - 1]},00" for n in NUMBERS)]
    grades = [f"{total / 1.2:.2f}".replace(".", ",") for total in EARNED.sum(axis=1)]
    cells = np.where(SCORES, [f"{own},00" for own in POINTS], ["-", *["0,00"] * 7])
    rows = table(header, ["Finalizada"] * 60, grades, cells)
    rows += [[IDS[0], "Em progresso", "-", "1,00", *"-" * 7], ["S9999", "Nunca", *"-" * 9]]
    rows += [["S9998", "Finalizada", "Not yet graded", *["Requires grading"] * 8]]
    found = read(rows)
    assert np.array_equal(found.items.scores, EARNED)
    assert (found.items.points, list(found.account.counts.values())) == (12, [3])
    means = ["Media geral", "", "6,00", *(f"{mean:.2f}" for mean in EARNED.mean(axis=0))]
    assert np.array_equal(read([*rows[:61], means]).items.scores, EARNED)
    some = ["Q. 1 /1,00,Q. 3 /2,00:Q. 8 /2,00"]
    assert read(rows[:61], items=some, ignore=["Avaliar/10,00"]).items.items == 7
    with pytest.raises(InputError, match="'Avaliar/10,00' is"):
        read(rows, items=some)
    waiting = ["S9997", "Finalizada", "Ainda sem nota", *cells[0, :7], "Requer nota"]
    assert np.array_equal(read([*rows, waiting, means, means]).items.scores, EARNED)


TOTALS, ASKED = EARNED.sum(axis=1), [f"What is {n} + 2?" for n in NUMBERS]
MOODLES = [f"Q. {n} /{POINTS[n - 1]}.00" for n in NUMBERS]


def beside(*patterns):
    return [pattern.format(text) for text in ASKED for pattern in patterns]


def pairs(*families):
    return np.stack(families, axis=2)


EXPORTS = {
    "counts before the items": table(["Questions", "Correct", *NAMES], [8] * 60, TOTALS, EARNED),
    "points in brackets": table(
        ["Total Score", "Views", *(f"{n}: Sum ({POINTS[n - 1]}.0 pts)" for n in NUMBERS)],
        *(TOTALS, DIGITS[:, 0], EARNED),
    ),
    "responses after grades": table(
        ["Grade/12.00", *MOODLES, "Q. 9 /0.00", *(f"Response {n}" for n in NUMBERS)],
        *(TOTALS, EARNED, [0] * 60, LETTERS),
    ),
    "a translated form": table(
        ["Gesamt", *beside("{}", "Punkte: {}")], TOTALS, pairs(DIGITS, EARNED)
    ),
    "a form with unmarked questions": table(
        ["Name [Score]", "Class [Score]", *beside("{}", "{} [Score]")],
        [["-- / 0", "0.00 / 0"]] * 60,
        pairs(LETTERS, np.char.add(np.char.mod("%.2f / ", EARNED), POINTS.astype(str))),
    ),
    "parts headed as scores": table(
        [f"Q{n} {part}" for n in range(1, 5) for part in ("Method", "Answer mark")], EARNED
    ),
    "parts among numbers": table(["1a", "1b", "2", "3a", "4", "5a", "5b", "5c"], EARNED),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_the_items_are_told_from_an_exports_other_columns(read, name):
    found = read(EXPORTS[name])
    assert np.array_equal(found.items.scores, EARNED)
    assert found.has_points == (name in ("points in brackets", "responses after grades"))


@pytest.mark.parametrize("name", ["headed by points", "repeated headings"])
@pytest.mark.parametrize("decimals", [".0", ""])
def test_headings_that_pandas_renamed_are_read_as_they_were_saved(tmp_path, name, decimals):
    header, *rows = FAMILIES[name]
    header = [own.replace(".0", decimals) for own in header]
    pd.DataFrame(rows, columns=header).to_csv(path := tmp_path / "saved.csv", index=False)
    found = read_item_file(pd.read_csv(path), Reading(), ItemRequest())
    assert (found.items.scores.tolist(), found.items.points) == (EARNED.tolist(), 12)


def test_an_answer_that_awaits_its_mark_is_no_zero(read):
    by_hand = BY_HAND[1].copy()
    by_hand[2, 4] = None
    rows = woven(BLACKBOARD, TEXTS, LETTERS, POINTS, BY_HAND[0], by_hand)
    with pytest.raises(InputError, match=r"row 4, column 'Auto Score 5' has no score.*blanks"):
        read(rows)
    assert np.array_equal(read(rows, blanks="drop").items.scores, np.delete(EARNED, 2, axis=0))


def test_shuffled_questions_go_by_their_wording_and_not_their_place(read):
    places = [np.roll(NAMES, at) for at in range(60)]
    rows = long(["Question ID", "Question", "Score"], places, TEXTS, SCORES)
    with pytest.raises(InputError, match="shuffled") as refusal:
        read(rows, long=["Question ID", "Score"])
    assert np.array_equal(in_order(read(rows, long=refusal.value.cures[0].value)), SCORES)


@pytest.mark.parametrize(
    "header",
    [
        *(["", "Item", "Key", word] for word in ("Pts", "Score", "Max", "Value", "Total points")),
        ["Key Letter", "Question Number", "Response/Mapping", "Point Value"],
    ],
)
def test_a_keys_points_count_under_their_usual_headings(read, header):
    keys = [header, *across([""] * 8, NUMBERS, KEY, POINTS)]
    assert np.array_equal(read(PLAIN, keys=keys).items.scores, EARNED)


KEYS = {
    "one row": [KEY],
    "one labelled row": [["Key", *KEY]],
    "one cell": [[KEY]],
    "one column": [[letter] for letter in KEY],
    "one column, titled": [["Quiz 3", ""], ["Key", ""], *([letter, ""] for letter in KEY)],
    "numbered lines": [[f"{n}. {letter}"] for n, letter in enumerate(KEY, 1)],
    "pairs": across(NAMES, KEY)[::-1],
    "numbered pairs": across(NUMBERS, KEY),
    "pairs under a title": [["Autumn key"], ["Frage", "Antwort"], *across(NUMBERS, KEY)],
    "pairs that end in separators": across(map(float, NUMBERS), KEY, [""] * 8),
    "two rows": [NAMES, KEY],
    "two labelled rows": [["Question", *NUMBERS], ["Answer", *KEY]],
    "a bank": [["No.", "Stem", "Correct option"], *across(NUMBERS, TEXTS, KEY)],
}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("name", KEYS)
def test_a_key_file_may_have_any_shape(read, name, suffix):
    assert np.array_equal(in_order(read(PLAIN, suffix, KEYS[name])), SCORES)


def test_an_item_with_no_answer_in_the_key_holds_scores(read):
    rows = table(NAMES, np.where(np.arange(8) % 3 == 1, SCORES, LETTERS))
    key = ["" if at % 3 == 1 else letter for at, letter in enumerate(KEY)]
    for top in ([], [["Item", "Key"]]):
        assert np.array_equal(read(rows, keys=[*top, *across(NAMES, key)]).items.scores, SCORES)


def test_a_key_file_may_have_domains_with_or_without_answers(read):
    areas = ["Number", "Shape"] * 4
    assert read(PLAIN, keys=[["Item", *NAMES], ["Key", *KEY], ["Strand", *areas]]).domains == areas
    listed = [["Item", "Skill"], *across(NAMES, areas)]
    assert read(table(NAMES, SCORES), keys=listed, domain="Skill").domains == areas
    scored = read(table(NAMES, SCORES), keys=listed[:-1], domain="Skill", unscored=["Q8"])
    assert (scored.domains, scored.unscored[0].name) == (areas[:-1], "Q8")
    found = read([PLAIN[0], ["Key", *KEY], *PLAIN[1:]], keys=listed, domain="Skill")
    assert (found.domains, found.items.scores.tolist()) == (areas, SCORES.tolist())


IS_B, ORDER = np.arange(60) % 2 == 1, [3, 7, 0, 5, 1, 6, 2, 4]
VERSIONS = np.where(IS_B, "B", "A")
SHUFFLED = table(["Version", *NAMES], VERSIONS, np.where(IS_B[:, None], answers_to(OTHER), LETTERS))
SCRAMBLED = table(["Form", *NAMES], VERSIONS, np.where(IS_B[:, None], LETTERS[:, ORDER], LETTERS))
MOVED = [KEY[at] for at in ORDER]


@pytest.mark.parametrize(
    "keys",
    [
        [["Version", *NAMES], ["A", *KEY], ["B", *OTHER]],
        [["Item", "Form A", "Form B"], *across(NUMBERS, KEY, OTHER)],
        [["Version", "Key"], ["A", KEY], ["B", OTHER]],
        [["Form", "Item", "Key"], *across("A" * 8 + "B" * 8, NAMES * 2, KEY + OTHER)],
        None,
    ],
)
def test_each_version_is_marked_by_its_own_key(read, keys):
    rows = [*SHUFFLED, ["S9999", *[""] * 9], ["S9998", "", *"-" * 8]]
    rows += [] if keys else [["Key", "A", *KEY], ["Key", "B", *OTHER]]
    with pytest.raises(InputError, match=r"versions A and B.*where.*ignore='Version'.*Same as"):
        read(rows, keys=keys)
    assert np.array_equal(read(rows, keys=keys, where={"Version": "B"}).items.scores, SCORES[IS_B])
    found = read(rows, keys=keys, ignore=["Version"])
    assert (found.items.scores.tolist(), found.choices) == (SCORES.tolist(), {})


def test_scrambled_versions_come_together_only_by_their_map(read):
    same_as = [*[""] * 8, *(at + 1 for at in ORDER)]
    columns = "A" * 8 + "B" * 8, [*NUMBERS] * 2, [*KEY, *MOVED], same_as
    keys = [["Form", "Item", "Key", "Same as"], *across(*columns)]
    assert np.array_equal(read(SCRAMBLED, keys=keys).items.scores, SCORES)
    with pytest.raises(InputError, match="difficulties do not match"):
        read(SCRAMBLED, keys=[row[:3] for row in keys], ignore=["Form"])
    with pytest.raises(InputError, match="other items"):
        read(SCRAMBLED, keys=[*keys[:-1], ["B", 8, "C", "New"]])
    with pytest.raises(InputError, match="row 3, column 'Form' is B, a version that has no key"):
        read(SCRAMBLED, keys=keys[:9])


GAPS = ["".join(row) for row in np.where(SCORES, LETTERS, [*" *.E-EE "])]
BITS = ["".join(map(str, row)) for row in SCORES]


def lines(pattern, strings, *top):
    rows = (pattern.format(700 + 7 * at, own) for at, own in enumerate(strings))
    return "\n".join([*top, *map(str.rstrip, rows)])


SHAPES = {
    "key above": ([["Quiz 3"], ["Key", *KEY], ["Points", *[1] * 8], *PLAIN], {}),
    "topics above": ([["", *["Number", "Shape"] * 4], *PLAIN], {"key": KEY}),
    "packed": (table(["Grade", "Marked"], [7] * 60, STRINGS), {"key": KEY}),
    "packed with blanks": (table(["Answers"], GAPS), {"key": KEY}),
    "packed under its key": ([["KEY", KEY], *table(["Answers"], STRINGS)], {}),
    "packed with no header": (table(["Answers"], STRINGS)[1:], {"key": KEY}),
    "packed scores": (table(["Vector"], BITS), {}),
    "packed with commas": (table(["Answers"], list(map(",".join, LETTERS))), {"key": KEY}),
    "packed with spaces": (table(["Answers"], list(map(" ".join, LETTERS))), {"key": KEY}),
    "packed with two marks": (
        table(["Answers"], ["".join(row) for row in np.where(SCORES, LETTERS, "(A,B)")]),
        {"key": KEY},
    ),
    "packed with another test": (
        [*table(["Test", "Answers"], ["Art"] * 60, STRINGS), ["S1", "Music", "ABCDE" * 3]],
        {"key": KEY, "where": {"Test": "Art"}},
    ),
    "packed twice": (table(["Raw", "Scored"], STRINGS, BITS), {"items": ["Scored"]}),
    "fixed": (lines("{:6} Doe, Jo    {}", GAPS), {"key": KEY}),
    "fixed with no gap": (lines("{:06}{}", STRINGS, f"KEY   {KEY}"), {}),
    "not padded": (lines("{} {}", BITS), {}),
    "a key on each page": (
        [PLAIN[0], ["Key", *KEY], *PLAIN[1:30], PLAIN[0], ["Key", *KEY], *PLAIN[30:]],
        {},
    ),
    "fixed under headings": (lines("{:<8}{}  7", STRINGS, "Pupil   Responses"), {"key": KEY}),
    "fixed scores": (lines("{:06}{}", BITS), {}),
    "long": (long(["Item", "Score"], NAMES, SCORES), {"long": ["Item", "Score"]}),
    "long options": (long(["N", "Gave"], NUMBERS, LETTERS), {"long": ["N", "Gave"], "key": KEY}),
    "long with its key": (
        long(["Item", "Topic", "Response", "Key"], NAMES, [*"xy"] * 4, LETTERS, [*KEY]),
        {"long": ["Item", "Response"]},
    ),
    "across with its key": (
        across(["Item", *NAMES], ["Type", *["MC"] * 8], ["Key", *KEY], *PLAIN[1:]),
        {"across": True},
    ),
    "a list": (table([*NAMES, "EAL"], SCORES, IS_B * 1), {"items": ["Q1, Q2-Q5,Q6:Q8"]}),
    "a pattern": (table([*NAMES, "EAL"], SCORES, IS_B * 1), {"items": ["q*"]}),
}


@pytest.mark.parametrize("name", SHAPES)
def test_another_shape_gives_the_same_scores(read, name):
    rows, asked = SHAPES[name]
    for suffix in [".txt"] if isinstance(rows, str) else [".csv", ".xlsx"]:
        assert np.array_equal(in_order(read(rows, suffix, **asked)), SCORES)


@pytest.mark.parametrize(
    "text",
    [
        lines("{:06} A{}", STRINGS, f"KEY    A{KEY}"),
        lines("{:06}{}", [f"{1 + at % 2}{own}" for at, own in enumerate(BITS)]),
        lines("{:06} {}", [f"{own}{own.count('1'):02}" for own in BITS]),
        lines("{:06} {} 1", BITS),
    ],
    ids=["form", "sex", "total", "grade"],
)
def test_a_code_that_touches_the_answers_is_asked_about(read, text):
    with pytest.raises(InputError, match="may be a code or a total") as refusal:
        read(text)
    assert np.array_equal(read(text, items=[refusal.value.cures[0].value]).items.scores, SCORES)


def test_a_long_file_keeps_points_marks_by_hand_and_each_students_group(read):
    header = [heading.removesuffix(" {}") for heading in ["Question ID", *BLACKBOARD[1:], "Sex"]]
    rows = long(header, NAMES, LETTERS, POINTS + 1, *BY_HAND, VERSIONS[:, None])
    with pytest.raises(InputError, match="row for each student and item") as refusal:
        read(rows)
    found = read(rows, long=refusal.value.cures[0].value)
    order = [IDS.index(name) for name in found.table.column(0)]
    assert np.array_equal(found.items.scores, EARNED[order])
    assert found.items.points == 20
    assert found.table.column(found.table.find("Sex")).tolist() == VERSIONS[order].tolist()


LONG = long(["Item", "Score"], NAMES, SCORES)
REFUSED = {
    "lost some answers.*as Text": [
        (table(["Answers"], [int(own) for own in BITS]), {}),
        (table(["Answers"], [float(f"1{own * 3}") for own in BITS]), {}),
        (table(["Answers"], [f"1{own * 2}"[:15] + "0" * 9 for own in BITS]), {}),
    ],
    "no column 'R1'": [(PLAIN, {"key": {f"R{n}": "A" for n in NUMBERS}})],
    "column 'Q8' is 9": [
        (
            lines("{:06} {}", [own[:7] + own[7].replace("0", "9") for own in BITS]),
            {"items": ["Q1:Q8"]},
        )
    ],
    "out of place": [
        (table(["Answers"], [f" {BITS[0]}", *BITS[1:]]), {}),
        (table(["Answers"], [own.strip() for own in GAPS]), {"key": KEY}),
    ],
    "row 2.*unlike the other answers": [
        (table(["Answers"], ["B%A&CxZ7", *STRINGS[1:]]), {"key": KEY})
    ],
    "'Q1 confidence' may or may not": [
        (woven(["Q{}", "Q{} confidence"], SCORES, DIGITS[::-1]), {})
    ],
    "'Recall' may or may not": [
        (
            table(
                [*(f"Q{n}{part}" for n in range(1, 5) for part in "ab"), "Recall"],
                SCORES,
                SCORES[:, ::2].sum(axis=1),
            ),
            {},
        )
    ],
    "packed in several columns": [(SHAPES["packed twice"][0], {})],
    "key has 8 answers.*9 items": [(lines("{:06}A{}", STRINGS), {"key": KEY})],
    "may not be a student's": [(lines("{:06}{}", STRINGS, f"000000{KEY}"), {"key": KEY})],
    "second answer": [([*LONG, LONG[1]], {"long": ["Item", "Score"]})],
    "order is unclear": [
        (long(["N", "Gave"], TEXTS, LETTERS), {"long": ["N", "Gave"], "key": KEY})
    ],
    "both Maths and Reading": [
        (
            long(["Item", "Score", "Subject"], NAMES, SCORES, ["Maths", "Reading"] * 4),
            {"long": ["Item", "Score"]},
        )
    ],
    "different orders": [
        (woven(BLACKBOARD, np.array(TEXTS)[DIGITS], LETTERS, POINTS, *BY_HAND), {}),
    ],
}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    ("words", "rows", "asked"), [(words, *case) for words in REFUSED for case in REFUSED[words]]
)
def test_what_could_be_misread_is_refused(read, words, rows, asked, suffix):
    with pytest.raises(InputError, match=words):
        read(rows, suffix, **asked)


def test_equating_reads_the_same_shapes():
    def equated(forms, **asked):
        made = equating_report(
            forms[0], y_source=forms[1], anchor_kind="internal", method="tucker", **asked
        )
        return made.table

    sittings = np.split(sitting(Design(20), 600, RNG)[0].astype(int), 2)
    wide = [pd.DataFrame(own).add_prefix("Q").rename(columns={"Q0": "Q20"}) for own in sittings]
    wide = [own[[f"Q{n}" for n in range(1, 21)]].rename_axis("ID") for own in wide]
    right = equated(wide, anchor="Q1:Q8")
    tall = [own.reset_index().melt("ID", var_name="Item") for own in wide]
    assert equated(tall, anchor="Q1,Q2:Q8", long=("Item", "value")).equals(right)
    packed = [own.astype(str).sum(axis=1).to_frame("Answers") for own in wide]
    assert equated(packed, anchor="Q1:Q8").equals(right)


def test_blank_answers_stay_in_place_after_ids_of_any_length(read):
    strings = ["  " + own[2:] if at % 7 == 0 else own for at, own in enumerate(STRINGS)]
    right = SCORES.copy()
    right[::7, :2] = 0
    lines = "".join(f"{at} {own}\n" for at, own in enumerate(strings, 8))
    assert np.array_equal(read(lines, key=KEY).items.scores, right)
    with pytest.raises(InputError, match="start its answers before"):
        read("".join(map("{}{}\n".format, IDS, strings)), key=KEY)


@pytest.mark.parametrize(("mark", "worth"), [(" ", 0.5), (";", 1), ("|", 1)])
def test_packed_scores_may_have_a_separator_of_their_own(read, mark, worth):
    rows = table(["Responses"], [mark.join(map(str, own)) for own in SCORES * worth])
    assert np.array_equal(read(rows).items.scores, SCORES * worth)


def test_a_version_has_its_own_points_and_no_other_key(read):
    rows = table(["Version", *NAMES], ["A", "B"] * 30, LETTERS)
    rows.insert(1, ["Key", "A", *OTHER])
    with pytest.raises(InputError, match="B, a version that has no key"):
        read(rows, ignore="Version")
    rows.insert(1, ["Key", "B", *KEY])
    points = [["A", n, 1] for n in NUMBERS] + [["B", n, POINTS[n - 1]] for n in NUMBERS]
    found = read(rows, keys=[["Version", "Item", "Points"], *points], where={"Version": "B"})
    assert np.array_equal(found.items.scores, EARNED[1::2])


def test_a_bonus_is_not_dropped_unasked(read):
    headings = ["Answer {}", "Auto Score {}", "Possible Points {}"]
    rows = woven(headings, LETTERS, EARNED, [*POINTS[:7], 0])
    with pytest.raises(InputError, match="points of 'Auto Score 8'"):
        read(rows)
    assert np.array_equal(read(rows, max_points=[*POINTS]).items.scores, EARNED)
    totals = ["Total", *EARNED[:, :7].sum(axis=1)]
    found = read([[*row, total] for row, total in zip(rows, totals, strict=True)])
    assert np.array_equal(found.items.scores, EARNED[:, :7])


def long_test(seed):
    """The scores of 200 students on 40 items, and their IDs."""
    scores = sitting(Design(40), 200, np.random.default_rng(seed))[0].astype(int)
    return scores, [f"{700 + 7 * at:06}" for at in range(200)]


@pytest.mark.parametrize("pattern", ["{0} {1}{2}\n", "{0} {2}{1}\n", "{0} {2} {1}\n"])
def test_a_flag_that_touches_the_scores_is_asked_about(read, pattern):
    scores, ids = long_test(5)
    bits = ["".join(map(str, row)) for row in scores]
    plain = "".join(map("{} {}\n".format, ids, bits))
    assert np.array_equal(read(plain).items.scores, scores)
    text = "".join(map(pattern.format, ids, [0, 1] * 100, bits))
    with pytest.raises(InputError, match="run of 41 answers") as refusal:
        read(text)
    assert np.array_equal(read(text, items=[refusal.value.cures[0].value]).items.scores, scores)


@pytest.mark.parametrize("is_fixed", [False, True])
def test_a_string_that_alone_lost_its_first_blanks_is_refused(read, is_fixed):
    scores, ids = long_test(6)
    cells, key = np.where(scores, [*KEY * 5], [*OTHER * 5]), KEY * 5
    cells[3:5, :2] = cells[10:40, -3:] = " "
    strings = ["".join(row).rstrip() for row in cells]

    def saved():
        rows = [["ID", "Answers"], *zip(ids, strings, strict=True)]
        return "".join(f"{name:8}{own}\n" for name, own in rows) if is_fixed else rows

    assert np.array_equal(read(saved(), key=key).items.scores, scores * (cells != " "))
    strings[4] = strings[4].lstrip()
    with pytest.raises(InputError, match=r"row 6.*lost some blanks"):
        read(saved(), key=key)


def test_a_short_string_is_refused_where_others_keep_their_last_blanks(read):
    strings = [STRINGS[0][1:], f" {STRINGS[1][1:]}", f"{STRINGS[2][:-1]} ", *STRINGS[3:]]
    with pytest.raises(InputError, match=r"row 2.*has 7 answers where others have 8"):
        read(table(["Answers"], strings), key=KEY)


def test_packed_answers_may_come_before_the_ids(read):
    rows = [row[::-1] for row in table(["Answers"], STRINGS)]
    assert np.array_equal(read(rows, key=KEY).items.scores, SCORES)


def test_retakes_go_by_their_dates_though_the_first_row_has_none(read):
    header, *rows = table(["Sat", *NAMES], ["", *["2026-03-09"] * 59], SCORES)
    found = read([header, *rows, [IDS[1], "2026-03-02", *1 - SCORES[1]]], attempt="last")
    assert np.array_equal(found.items.scores, SCORES)


@pytest.mark.parametrize(
    ("heading", "first", "later"),
    [("Attempt date", "28/02/2026", "02/03/2026"), ("Attempted", 8, 7), ("Attempt passed", 1, 0)],
)
def test_only_a_column_of_the_attempts_numbers_goes_by_its_digits(read, heading, first, later):
    rows = [*table([heading, *NAMES], [first] * 60, SCORES), [IDS[1], later, *1 - SCORES[1]]]
    assert np.array_equal(read(rows, attempt="first").items.scores, SCORES)


@pytest.mark.parametrize("heading", ["Attempt", "attempt_n", "Attempt (1 = first)"])
def test_attempts_go_by_their_numbers_and_not_by_the_rows_order(read, heading):
    header, *rows = table([heading, *NAMES], [1] * 60, SCORES)
    found = read([header, [IDS[1], 2, *1 - SCORES[1]], *rows], attempt="first")
    assert np.array_equal(found.items.scores, SCORES)


def test_a_pretest_essay_on_which_nobody_got_0_is_no_chosen_option(read):
    essay = 1 + SCORES[:, :3].sum(axis=1)
    found = read(table([*NAMES, "Q9"], SCORES, essay), unscored=["Q9"])
    assert np.array_equal(found.pretest[:, 0], essay)


def test_a_dash_for_a_manual_score_leaves_the_machines(read):
    by_hand = BY_HAND[0], np.where(IS_ESSAY, EARNED.astype(str), "-")
    wide = woven(BLACKBOARD, TEXTS, LETTERS, POINTS, *by_hand)
    assert np.array_equal(read(wide).items.scores, EARNED)
    rows = long(["Item", "Auto Score", "Manual Score"], NAMES, *by_hand)
    assert np.array_equal(in_order(read(rows, long=["Item", "Auto Score"])), EARNED)


def test_a_code_in_an_unscored_item_is_refused_though_the_others_have_points(read):
    rows = table(NAMES, SCORES[:, :7], [0, 1, 1, 9] * 15)
    with pytest.raises(InputError, match="column 'Q8' is 9"):
        read(rows, unscored=["Q8"], max_points=[1] * 7)


def test_a_total_beside_the_run_shows_which_of_its_ends_are_items(read):
    # Everyone got the first item right, and the flag goes with high scores.
    scores = np.column_stack([[1] * 60, SCORES])
    bits, totals = [f"1{own}" for own in BITS], scores.sum(axis=1)
    plain = "".join(map("{} T {:2} {}\n".format, IDS, totals, bits))
    assert np.array_equal(read(plain).items.scores, scores)
    with pytest.raises(InputError, match="run of 10 answers") as refusal:
        read("".join(map("{} T {:2} {}{:d}\n".format, IDS, totals, bits, totals > 5)))
    assert refusal.value.cures[0].value == "Q1:Q9"


def test_a_flag_that_a_space_sets_off_is_asked_about_though_it_goes_with_high_scores(read):
    with pytest.raises(InputError, match="whose last is unlike"):
        read("".join(map("{} {} {:d}\n".format, IDS, BITS, SCORES.sum(axis=1) > 4)))


@pytest.mark.parametrize("spaces", ["", "  "])
def test_a_line_that_starts_a_place_early_or_late_is_refused(read, spaces):
    strings = [(spaces if at == 9 else " ") + own for at, own in enumerate(BITS)]
    strings[20] = strings[20][:-2]
    with pytest.raises(InputError, match="row 10"):
        read(lines("{:04}X{}", strings), items=["Q1:Q8"])


def test_a_string_that_lost_an_answer_from_its_middle_is_refused(read):
    scores, ids = long_test(6)
    strings = ["".join(row) for row in np.where(scores, [*KEY * 5], [*OTHER * 5])]
    strings[4] = strings[4][:12] + strings[4][13:]
    with pytest.raises(InputError, match=r"row 5.*lost some blanks"):
        read("".join(map("{:8}{}\n".format, ids, strings)), key=KEY * 5)


BANKED = [f"ALG-{number}" for number in (31, 7, 12, 90, 4, 55, 18, 26)]


@pytest.mark.parametrize("rows", [PLAIN, table(["Answers"], STRINGS), lines("{:06} {}", STRINGS)])
def test_a_key_gives_items_their_names_in_a_bank(read, rows):
    keys = [["Item", "Key", "Bank item"], *across(NUMBERS, KEY, BANKED)]
    found = read(rows, keys=keys, unscored=["ALG-26"])
    assert ([*found.items.names], found.unscored[0].name) == (BANKED[:7], "ALG-26")
    assert np.array_equal(found.items.scores, SCORES[:, :7])
    with pytest.raises(InputError, match="calls an item 'ALG-31'"):
        read(rows, keys=[*keys[:-1], [8, "D", "ALG-31"]])
    with pytest.raises(InputError, match=r"no column 'ALG-31'.*Bank item"):
        read(rows, keys=[["Item", "Key"], *across(BANKED, KEY)])


def test_items_1_1_and_1_10_are_two_items(read):
    names = ["1.1", "1.2", "1.10", "1.20", "2.1", "2.10", "2.3", "2.30"]
    keys = [["Item", "Key"], *across(names, KEY)[::-1]]
    tall = long(["Item", "Gave"], names, LETTERS)
    for rows, asked in (table(names, LETTERS), {}), (tall, {"long": ["Item", "Gave"]}):
        found = read(rows, keys=keys, **asked)
        means = dict(zip(found.items.names, found.items.scores.mean(axis=0), strict=True))
        assert means == dict(zip(names, SCORES.mean(axis=0), strict=True))


def test_numbered_options_that_the_key_has_missed_are_no_scores(read):
    key = [" ABCD".index(letter) for letter in KEY]
    with pytest.raises(InputError, match=r"no answer for .*'Q8'"):
        read(table(NAMES, DIGITS), keys=[["Item", "Key"], *across(NAMES, [*key[:7], ""])])


def test_domains_in_order_must_be_one_for_each_item(read):
    with pytest.raises(InputError, match=r"7 domains.*8 items"):
        read(table(NAMES, SCORES), keys=[["Domain"], *[["Number"], ["Shape"]] * 3, ["Data"]])


def test_the_version_that_the_others_refer_to_gives_the_order(read):
    same_as = [*(at + 1 for at in ORDER), *[""] * 8]
    columns = "B" * 8 + "A" * 8, [*NUMBERS] * 2, [*MOVED, *KEY], same_as
    keys = [["Form", "Item", "Key", "Same as"], *across(*columns)]
    assert np.array_equal(read(SCRAMBLED, keys=keys).items.scores, SCORES)


def test_the_items_of_a_shuffled_long_file_come_in_the_order_of_their_codes(read):
    rows = long(["Item", "Score"], BANKED, SCORES)
    names = read(rows, long=["Item", "Score"]).items.names
    assert [*names] == [f"ALG-{number}" for number in (4, 7, 12, 18, 26, 31, 55, 90)]


@pytest.mark.parametrize("asked", [{"key": KEY}, {"key": KEY, "items": ["Q*"]}])
def test_a_key_in_order_is_refused_if_the_columns_are_not(read, asked):
    rows = table(np.take(NAMES, ORDER), LETTERS[:, ORDER])
    with pytest.raises(InputError, match="as Q4, Q8, Q1") as refusal:
        read(rows, **asked)
    found = read(rows, key=MOVED, items=[refusal.value.cures[-1].value])
    assert np.array_equal(in_order(found), SCORES)


def test_listed_points_or_strata_are_refused_if_the_keys_rows_are_out_of_order(read):
    keys = [["Item", "Key"], *across(NUMBERS, KEY)[::-1]]
    for asked in {"max_points": [*POINTS]}, {"has_strata": True}:
        with pytest.raises(InputError, match="may be in another order"):
            read(PLAIN, keys=keys, **asked)
    found = read(PLAIN, keys=keys, max_points=[*POINTS], items=["Q1:Q8"])
    assert np.array_equal(found.items.scores, EARNED)


@pytest.mark.parametrize("entry", ["B or D", "B,D", "*", "All", "B. 42", 2, "True"])
def test_a_key_that_is_not_written_like_its_answers_is_refused(read, entry):
    with pytest.raises(InputError, match=r"'Q1'.*nobody gave its key"):
        read(PLAIN, key=[entry, *KEY[1:]])


def test_a_typed_answer_may_be_one_that_nobody_got(read):
    rows = table(NAMES, DIGITS[:, 0] * 1.5, LETTERS[:, 1:])
    assert np.array_equal(read(rows, key=[42, *KEY[1:]]).items.scores[:, 1:], SCORES[:, 1:])
    with pytest.raises(InputError, match="trust_key"):
        read(rows, key=["No solution", *KEY[1:]])
    assert not read(rows, key=["No solution", *KEY[1:]], trusts_key=True).items.scores[:, 0].any()


def test_another_forms_key_is_refused(read):
    scores, ids = long_test(7)
    right = np.array(["ABCD".index(letter) for letter in KEY * 5])
    wrong = np.random.default_rng(0).integers(1, 4, scores.shape)
    letters = np.array([*"ABCD"])[(right + (1 - scores) * wrong) % 4]
    rows = [["ID", "Answers"], *zip(ids, map("".join, letters), strict=True)]
    assert np.array_equal(read(rows, key=KEY * 5).items.scores, scores)
    other = (KEY[1:] + KEY[0]) * 5
    with pytest.raises(InputError, match=r"but not with the key.*trust_key"):
        read(rows, key=other)
    assert np.array_equal(read(rows, key=other, trusts_key=True).items.scores, letters == [*other])


def test_a_row_with_no_option_is_refused_in_digits_or_beside_an_essay(read):
    with pytest.raises(InputError, match="row 62 has none of the test's options"):
        read([*PLAIN, ["S9999", *DIGITS[0]]], key=KEY)
    rows = [*table(NAMES, LETTERS[:, :7], EARNED[:, 7]), ["S9999", *"X" * 7, ""]]
    with pytest.raises(InputError, match="row 62 has none of the test's options"):
        read(rows, key=KEY[:7] + "-")


@pytest.mark.parametrize(
    ("label", "cells"),
    [
        *((label, POINTS) for label in ("Full marks", "Point value", "Max Points Possible")),
        ("Period 1", EARNED[:30].mean(axis=0).round(2)),
    ],
)
def test_a_row_of_points_or_averages_is_no_student_among_names(read, label, cells):
    names = [
        f"{first} {last}" for first in ("Mark", "Jo", "Al", "Bo") for last in "ABCDEFGHIJKLMNO"
    ]
    rows = [["Name", *NAMES], *([name, *row] for name, row in zip(names, EARNED, strict=True))]
    assert read([*rows, ["Mark", *POINTS], ["Amy Marks", *POINTS]]).items.students == 62
    with pytest.raises(InputError, match="row 32 may not be a student's"):
        read([*rows[:31], [label, *cells], *rows[31:]])


def test_subtotals_of_scattered_items_are_asked_about_but_essays_are_not(read):
    parts = EARNED[:, ::2].sum(axis=1), EARNED[:, 1::2].sum(axis=1)
    with pytest.raises(InputError, match=r"'AO1' may or may not be an item.*Q1:Q8"):
        read(table([*NAMES, "AO1", "AO2"], EARNED, *parts))
    essays = (part + DIGITS[:, 0] % 2 for part in parts)
    assert read(table([*NAMES, "Essay 1", "Essay 2"], EARNED, *essays)).items.items == 10


def test_points_in_some_headings_count_beside_items_that_are_worth_1(read):
    names = [f"Q{n} ({worth} pts)" if worth > 1 else f"Q{n}" for n, worth in enumerate(POINTS, 1)]
    assert np.array_equal(read(table(names, LETTERS), key=KEY).items.scores, EARNED)
    assert read(table([*NAMES[:7], "Q8 Find 10 / 2"], SCORES)).items.points == 8


def test_a_keys_alternate_answer_is_right_too(read):
    keys = [["Item", "Key", "Alternate key"], *across(NUMBERS, KEY, ["D", "N/A", "-", *[""] * 5])]
    right = np.column_stack([np.isin(LETTERS[:, 0], ["B", "D"]), SCORES[:, 1:]])
    assert np.array_equal(read(PLAIN, keys=keys).items.scores, right)


def hard_test(rng):
    """A is right, most who are wrong are lured by B, and one in five only guess."""
    scores = sitting(Design(20, -3, slope=0.6), 25, rng)[0]
    guesses = rng.integers(4, size=scores.shape)
    chosen = np.where(scores, 0, np.where(rng.random(scores.shape) < 0.95, 1, guesses))
    return np.where(rng.random((25, 1)) < 0.2, guesses, chosen)


def test_the_key_of_a_very_hard_test_is_not_taken_for_another_forms(read):
    rng = np.random.default_rng(0)
    for _ in range(20):
        letters = np.array([*"ABCD"])[hard_test(rng)]
        rows = [["ID", "Answers"], *zip(IDS, map("".join, letters), strict=False)]
        assert np.array_equal(read(rows, key="A" * 20).items.scores, letters == "A")


def sorted_as_text():
    """The names, scores and rows of a test whose columns are Q1, Q10, Q11 and so on."""
    scores, ids = long_test(5)
    names = sorted(f"Q{number}" for number in range(1, 41))
    return names, scores, [["ID", *names], *across(ids, *scores.T)]


@pytest.mark.parametrize("asked", ["Q2:Q3", "Q1:Q9", "Q11:Q20", "Q9:Q10", "Q1:Q40"])
def test_a_span_is_refused_if_columns_sorted_as_text_give_it_other_numbers(read, asked):
    with pytest.raises(InputError, match=r"run of columns.*lies (in|out)side it"):
        read(sorted_as_text()[2], unscored=[asked])


def test_the_spans_that_are_advised_for_columns_sorted_as_text_can_be_given(read):
    names, scores, rows = sorted_as_text()
    assert [item.name for item in read(rows, unscored=["Q21:Q23"]).unscored] == names[13:16]
    with pytest.raises(InputError, match="may be in another order") as refusal:
        read(rows, max_points=[1] * 40)
    found = read(rows, max_points=[1] * 40, items=[c.value for c in refusal.value.cures[1:]])
    assert np.array_equal(found.items.scores, scores)


@pytest.mark.parametrize("points", ["({} Points)", "({}pts)", "[{} marks]", "({} pts.)"])
def test_points_in_headings_are_read_however_they_are_written(read, points):
    names = [f"Q{n} {points.format(worth)}" for n, worth in enumerate(POINTS, 1)]
    for first in names[0], "Q1":
        found = read(table([first, *names[1:]], LETTERS), key=KEY)
        assert np.array_equal(found.items.scores, EARNED)
    with pytest.raises(InputError, match="points of 'Q8' as a blank"):
        read(table([*names[:7], "Q8"], LETTERS[:, :7], EARNED[:, 7]), key=KEY[:7] + "-")


def test_pooled_items_have_the_first_versions_numbers_and_one_version_its_own(read):
    same_as = [*[""] * 8, *[at + 1 for at in ORDER] * 2]
    columns = "A" * 8 + "B" * 8 + "C" * 8, [*NUMBERS] * 3, [*KEY, *MOVED * 2], same_as
    keys = [["Form", "Item", "Key", "Same as"], *across(*columns)]
    rows = table(["Form", *NAMES], [*"BC"] * 30, LETTERS[:, ORDER])
    assert np.array_equal(read([*rows, ["S9999", *[""] * 9]], keys=keys).items.scores, SCORES)
    for alone in (
        read(rows, keys=keys, where={"Form": "B"}),
        read([rows[0], *rows[1::2]], keys=keys),
    ):
        assert np.array_equal(alone.items.scores, SCORES[::2, ORDER])


def test_pooled_versions_must_leave_out_the_same_items(read):
    same_as = [*[""] * 8, *[at + 1 for at in ORDER]]
    columns = "A" * 8 + "B" * 8, [*NUMBERS] * 2, [*KEY, *MOVED], same_as
    on_a, on_b = "NNNNNNNY", "".join("NY"[at == 7] for at in ORDER)
    is_b = np.arange(60)[:, None] % 2
    rows = table(["Form", *NAMES], [*"AB"] * 30, np.where(is_b, LETTERS[:, ORDER], LETTERS))
    header = ["Form", "Item", "Key", "Same as", "Pretest"]
    found = read(rows, keys=[header, *across(*columns, on_a + on_b)])
    assert np.array_equal(found.items.scores, SCORES[:, :7])
    with pytest.raises(InputError, match="other unscored items"):
        read(rows, keys=[header, *across(*columns, "N" * 8 + on_b)])


def test_a_pretest_item_that_a_few_skipped_is_wrong_for_them(read):
    scores, ids = long_test(5)
    cells = scores.astype(object)
    cells[np.flatnonzero(scores[:, 39] == 0)[:12], 39] = None
    names = [f"Q{number}" for number in range(1, 41)]
    found = read([["ID", *names], *across(ids, *cells.T)], unscored=["Q40"])
    assert np.array_equal(found.pretest, scores[:, 39:])


@pytest.mark.parametrize(
    ("stem", "totals"),
    [("Q", ["Written"]), ("Q", ["Total", "Written"]), ("E", ["Total", "Written"])],
)
def test_essays_with_points_in_their_headings_are_not_the_whole_test(read, stem, totals):
    essays = np.random.default_rng(0).binomial(4, SCORES.mean(axis=1, keepdims=True), (60, 3))
    scores = np.hstack([SCORES, essays])
    sums = np.column_stack([scores.sum(axis=1), essays.sum(axis=1)])[:, -len(totals) :]
    rows = table([*totals, *NAMES, *(f"{stem}{n} [4 marks]" for n in (9, 10, 11))], sums, scores)
    if "Total" in totals:
        assert np.array_equal(read(rows).items.scores, scores)
    else:
        with pytest.raises(InputError, match="'Written' may or may not be an item"):
            read(rows)


@pytest.mark.parametrize("right", [("1/2", "0.5"), ("0.5", "1/2")])
def test_a_key_or_its_alternate_may_be_a_fraction(read, right):
    typed = np.resize(["1/2", "0.5", "1", "2", "3/4"], 60)
    columns = NUMBERS, [right[0], *KEY[1:]], [right[1], *[""] * 7]
    keys = [["Item", "Key", "Alternate key"], *across(*columns)]
    found = read(table(NAMES, typed, LETTERS[:, 1:]), keys=keys)
    assert np.array_equal(found.items.scores[:, 0], np.isin(typed, right))


@pytest.mark.parametrize("alternate", ["A, C", "A or C", "A/C"])
def test_an_alternate_key_that_lists_several_answers_is_refused(read, alternate):
    keys = [["Item", "Key", "Alternate key"], *across(NUMBERS, KEY, [alternate, *[""] * 7])]
    with pytest.raises(InputError, match=r"'Q1'.*alternate key"):
        read(PLAIN, keys=keys)


@pytest.mark.parametrize("heading", ["ID", "Name", "First name"])
def test_a_row_of_modes_is_no_student_but_a_child_may_be_called_so(read, heading):
    firsts = [f"{a}{b}n" for a in "BDFHJKLRST" for b in "aeiouy"]
    names = {"ID": IDS, "Name": [f"{name} Lee" for name in firsts], "First name": firsts}[heading]
    rows, modes = [[heading, *NAMES], *across(names, *SCORES.T)], 1 * (SCORES.mean(axis=0) > 0.5)
    assert read([*rows, ["Mode", *modes]]).items.students == 60
    child = {"ID": "S9999", "Name": "Ann Mode", "First name": "Mode"}[heading]
    assert read([*rows, [child, *1 - modes]]).items.students == 61


def test_a_key_must_alternate_its_letters_just_as_the_answers_do(read):
    def alternating(letters):
        later = np.vectorize(lambda letter: "FGHJ"["ABCD".index(letter)])(letters)
        return np.where(np.arange(8) % 2, later, letters)

    rows, key = table(NAMES, alternating(LETTERS)), [*alternating([*KEY])]
    assert np.array_equal(read(rows, key=key).items.scores, SCORES)
    for unlike in (rows, KEY), (PLAIN, key):
        with pytest.raises(InputError, match=r"'Q2'.*nobody gave its key"):
            read(unlike[0], key=unlike[1])


@pytest.mark.parametrize(
    ("heading", "yes", "no"),
    [
        ("Scored", "Y", "N"),
        ("Scored?", 1, 0),
        ("Scored (Y/N)", "Y", "-"),
        ("Scored", "Scored", "Pretest"),
        ("Operational", "Yes", ""),
        ("Pretest", "", "Y"),
        ("Pretest", "-", "Pretest"),
    ],
)
def test_a_keys_table_may_say_which_items_are_scored(read, heading, yes, no):
    for flags, scored in ([yes] * 6 + [no] * 2, 6), (["Machine"] * 8, 8), ([yes] * 8, 8):
        keys = [["Item", "Key", heading], *across(NUMBERS, KEY, flags)]
        found = read(PLAIN, keys=keys)
        assert np.array_equal(found.items.scores, SCORES[:, :scored])
        assert [item.name for item in found.unscored] == NAMES[scored:]
    keys = [["Item", heading], *across(NUMBERS, [yes] * 6 + [no] * 2)]
    for rows in table(NAMES, SCORES), [*PLAIN, ["Key", *KEY]]:
        assert np.array_equal(read(rows, keys=keys).items.scores, SCORES[:, :6])


def test_an_item_is_unscored_if_either_column_says_so_and_a_doubtful_entry_is_refused(read):
    header = ["Item", "Key", "Scored", "Pretest"]
    keys = [header, *across(NUMBERS, KEY, "YYYYYYNY", "NNNNNNNY")]
    assert np.array_equal(read(PLAIN, keys=keys).items.scores, SCORES[:, :6])
    with pytest.raises(InputError, match=r"P. under 'Scored': write Y or N"):
        read(PLAIN, keys=[header[:3], *across(NUMBERS, KEY, "YYYYYYYP")])


def test_a_key_may_call_an_external_anchor_unscored(read):
    keys = [["Item", "Key", "Scored"], *across(NUMBERS, KEY, "YYYYYNNN")]
    found = read(PLAIN, keys=keys, anchor=["Q6:Q7"], is_external=True)
    assert np.array_equal(found.items.scores, SCORES[:, :7])


def test_absent_among_worded_options_is_no_wrong_answer(read):
    words = {"A": "Paris", "B": "Rome", "C": "Oslo", "D": "Not sure"}
    rows, key = table(NAMES, np.vectorize(words.get)(LETTERS)), [*map(words.get, KEY)]
    assert read([*rows, ["S9998", *["Not sure"] * 8]], key=key).items.students == 61
    with pytest.raises(InputError, match=r"row 62 has none.*missing='ABSENT'"):
        read([*rows, ["S9999", *["Absent"] * 8]], key=key)


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        (["Value"], [KEY]),
        (["Key", "Value"], [KEY, TEXTS]),
        (["Key", "Credit"], [KEY, ["Full"] * 8]),
        (["Key", "Bank item"], [KEY, ["New"] * 8]),
    ],
)
def test_a_column_of_a_key_is_not_taken_for_points_or_names_against_its_cells(
    read, header, columns
):
    found = read(PLAIN, keys=[["Item", *header], *across(NUMBERS, *columns)]).items
    assert (found.scores.tolist(), [*found.names]) == (SCORES.tolist(), NAMES)


def test_an_unscored_item_may_be_worth_nothing(read):
    columns = NUMBERS, KEY, [*POINTS[:7], 0], "YYYYYYYN"
    found = read(PLAIN, keys=[["Item", "Key", "Points", "Scored"], *across(*columns)])
    assert np.array_equal(found.items.scores, EARNED[:, :7])
    assert np.array_equal(found.pretest, SCORES[:, 7:])


def test_work_that_was_marked_down_is_no_row_of_averages(read):
    rows = [*table(NAMES, EARNED), ["S9999", *(0.9 * POINTS * [1, 1, 1, 0, 1, 1, 0, 1]).round(1)]]
    assert read(rows).items.students == 61


def test_a_version_whose_students_were_all_absent_is_passed_over(read):
    rows = [*table(["Form", *NAMES], ["A"] * 60, LETTERS), ["S9999", "B", *[""] * 8]]
    keys = [["Item", "Form A", "Form B"], *across(NUMBERS, KEY, OTHER)]
    assert np.array_equal(read(rows, keys=keys).items.scores, SCORES)
