"""Home languages, and an office's own wording."""

import re

import openpyxl
import pandas as pd
import pytest

from prxl import InputError
from prxl.reports.parents.phrases import PHRASES
from prxl.workbook import report, write_wording

SPANISH = ["Spanish", "español", "ESPANOL", "SPA", "es-MX", "es_419", " Spanish; Castilian "]


@pytest.fixture
def wording(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "wording.csv").write_text(text, encoding=encoding)
        return tmp_path / "wording.csv"

    return write


def test_spanish(said):
    assert said({"Subject": ["Reading"], "Term": "Fall 2026", "PR": 94}, language="es") == [
        "Este resultado corresponde a Lectura, otoño 2026. El puntaje de su hijo o hija está en el "
        "percentil 94. Considerando el error de medición, su rango va desde el percentil 89 hasta "
        "el percentil 97. Un rango como este no acierta en aproximadamente 1 de cada 3 "
        "estudiantes. La probabilidad de que realmente esté por encima del punto de corte (el "
        "percentil 95) es de aproximadamente 30%. Esta prueba por sí sola no basta para saberlo."
    ]


def test_each_language_has_the_same_figures():
    for name, phrase in PHRASES.items():
        english, spanish = (
            set(re.findall(r"\{(\w+)\}", text)) for text in (phrase.english, phrase.spanish)
        )
        assert english | spanish <= set(phrase.placeholders), name
        assert {"number" if each == "ordinal" else each for each in english} == spanish, name


def test_a_column_of_home_languages(told):
    homes = [*SPANISH, "English", "en-US", "Estonian", "Estonian", None, "Hmong"]
    made, rows = told({"Home": homes, "PR": [50] * (len(homes) - 1) + ["ABS"]}, language="home")
    assert [row["Sentence for parents"][:2] for row in rows] == ["El"] * 7 + ["Yo"] * 5 + [""]
    assert made.in_english == {"Estonian": 2, "blank": 1}
    assert "fell back to English: 3 (Estonian 2 and blank 1)" in str(made)
    assert "model-translated" in str(made)
    assert "model-translated" not in str(told({"Home": ["en"], "PR": 50}, language="Home")[0])
    with pytest.raises(InputError, match="'fr', which is neither a language"):
        told({"PR": [50]}, language="fr")


def test_a_hidden_column_is_read_only_if_it_is_named(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Subject", "Home", "PR"], ["Secret", "es", 50]):
        book.active.append(row)
    book.active.column_dimensions.group("A", "B", hidden=True)
    book.save(tmp_path / "in.xlsx")
    report(tmp_path / "in.xlsx", tmp_path / "out.csv", percentile="PR", rel=0.9, language="Home")
    assert pd.read_csv(tmp_path / "out.csv")["Sentence for parents"][0].startswith("El puntaje")


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_starting_file_changes_nothing(said, tmp_path, ending):
    path = write_wording(tmp_path / f"wording.{ending}")
    roster = {"PR": [*range(1, 100)] * 2, "Home": ["en"] * 99 + ["es"] * 99, "Subject": "Math"}
    assert said(roster, language="Home", wording=path) == said(roster, language="Home")
    with pytest.raises(InputError, match="exists"):
        write_wording(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_office_rewords_and_adds_languages(said, wording, encoding):
    path = wording(
        "Phrase,English,中文 / Chinese / zh,العربية / ar\n"
        "about_subject,,科目\N{FULLWIDTH LEFT CURLY BRACKET}subject}。,-\n"
        "score_at,Rank: { Ordinal }.,第{number}百分位。,المئين {number}\n"
        "band_sem,-,-,-\nplace_at,,{number},{number}\nword: Math,Maths,数学,\n",
        encoding,
    )
    roster = {"Home": ["en", "zh-Hans", "中文", "AR"], "Subject": "Math", "PR": 42}
    assert said(roster, language="Home", wording=path) == [
        "This result is for Maths. Rank: 42nd.",
        *["科目数学。 第42百分位。"] * 2,
        "المئين 42",
    ]
    assert said({"PR": [42]}, language="Chinese", wording=path) == ["第42百分位。"]
    with pytest.raises(InputError, match="no العربية for chance_about, which a student needs"):
        said({"PR": [94]}, language="ar", wording=path)


def test_a_heading_is_spanish_wherever_it_says_so(said, wording):
    path = wording("Phrase,SP / Spanish\nscore_at,Percentil {number}.\nband_sem,-\n")
    roster = {"Home": ["SP", "Spanish", "es"], "PR": 42}
    assert said(roster, language="Home", wording=path) == ["Percentil 42."] * 3


@pytest.mark.parametrize(
    "placeholder",
    ["{name}", "{number.real}", "{number[0]}", "{number:>9}", "{number!r}", "{0}", "{}", "{low}"],
)
def test_only_a_phrases_own_placeholders_are_allowed(said, wording, placeholder):
    path = wording(f"Phrase,English\nluck,Luck.\nscore_at,At {placeholder}.\n")
    words = f"row 3, column 'English' has the placeholder {placeholder}, but score_at may have only"
    with pytest.raises(InputError, match=re.escape(words)):
        said({"PR": [50]}, wording=path)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Phrase,English\nscore_at,At {number\n", "row 2.*a { with no partner"),
        ("Phrase,English\nscore_at,At {{number}}\n", "row 2.*a { with no partner"),
        ("Phrase,English\nscore_as,At\n", "row 2.*did you mean score_at"),
        ("Phrase,English\nluck,A\nLuck,B\n", "row 3 has Luck again, after row 2"),
        ("Phrase,English,en\nluck,A,B\n", "two columns for the language 'en'"),
        ("Phrase,English,\nscore_at,A,{number}\n", "row 2, column C has wording, but no heading"),
        ("Phrase,English\nplace_at,-\n", "part of other sentences"),
        ("Phrase,English\nluck,\n", "has no wording"),
        ("Phrase,Vietnamese\nluck,May m?n\n", "lost some letters"),
        ("Phrase,Vietnamese\nluck,May mắn\n", "no English: add language='Vietnamese'"),
        (f"Phrase,English\nluck,{'a' * 1_001}\n", "over 1,000 characters"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cure(said, wording, text, words):
    with pytest.raises(InputError, match=words):
        said({"PR": [50]}, wording=wording(text))


def test_wording_and_subjects_stay_text_and_the_file_is_never_replaced(said, wording, tmp_path):
    path = wording("Phrase,English\nabout_subject,={subject}\n")
    assert said({"Subject": ["{low} A1"], "PR": 50}, wording=path)[0].startswith("'={low} A1 Your")
    with pytest.raises(InputError, match="is an input"):
        report(pd.DataFrame({"PR": [50]}), path, percentile="PR", rel=0.9, wording=path, force=True)


@pytest.mark.parametrize(
    ("level", "share"), [(None, "1 in 3"), (0.9, "1 in 10"), (0.95, "1 in 20"), (0.6, "2 in 5")]
)
def test_a_parent_is_told_how_often_a_band_misses(said, level, share):
    assert said({"PR": [50]}, level=level)[0].endswith(f"about {share} children.")


@pytest.mark.parametrize("language", ["French", "Spanish", "English"])
def test_an_older_wording_file_gets_no_sentence_of_prxls_among_its_own(told, wording, language):
    text = f"Phrase,{language}\nscore_at,Rang {{number}}.\nplace_at,{{number}}\n"
    text += "band_sem,De {low} à {high}.\n"
    made, rows = told({"PR": [8]}, language=language, wording=wording(text))
    assert rows[0]["Sentence for parents"] == "Rang 8. De 4 à 14."
    assert "add the phrase band_misses" in str(made)
    text += "band_misses,Faux {misses} fois sur {number}.\n"
    made, rows = told({"PR": [8]}, language=language, wording=wording(text))
    assert rows[0]["Sentence for parents"] == "Rang 8. De 4 à 14. Faux 1 fois sur 3."
    assert "band_misses" not in str(made)


def test_a_band_that_is_left_out_is_not_said_to_miss(said, wording):
    text = f"Phrase,English\nband_sem,-\nband_misses,{PHRASES['band_misses'].english}\n"
    assert said({"PR": [8]}, wording=wording(text)) == [
        "Your child's score is at the 8th percentile."
    ]
