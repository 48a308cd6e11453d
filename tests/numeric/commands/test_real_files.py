"""Files as offices keep them give the right number or a question, and never a wrong number."""

from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from numeric.commands.select import select

SEXES = "variable,level,total\nsex,M,10\nsex,F,10\n"


def workbook(name, rows, formats=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, style in (formats or {}).items():
        book.active[cell].number_format = style
    book.save(name)


def test_a_column_that_is_not_in_use_has_no_say_in_the_decimal_mark(desk):
    report = desk.run("multiple-answers.tsv sexes.csv -w pw -y score -o out.tsv")
    assert desk.figures(report, "score")[2] == pytest.approx(2.912, abs=5e-4)
    assert pd.read_csv("out.tsv", sep="\t")["calibrated_weight"].sum() == pytest.approx(4000)
    line = "codes-with-points.csv sexes.csv -w pw -y income"
    assert "could be 3.254 or 3254. Give the decimal mark, as --decimal" in desk.refusal(line)
    assert desk.figures(desk.run(line + " --decimal comma"), "income")[2] == pytest.approx(4996, abs=0.5)


def test_a_column_of_groups_or_codes_has_no_say_either(desk):
    assert "--decimal" in desk.refusal("codes-with-points.csv sexes.csv -w pw -y income --by ICD")
    line = "codes-with-points.csv -w pw -y income -x sex,ICD --categorical ICD"
    assert "--decimal" in desk.refusal(line, select)


def test_the_numbers_in_use_settle_the_mark_among_semicolons_and_raise_a_question_among_tabs(desk):
    text = "sex;w;y\nF;1000,5;3.254\nM;1000,5;3.254\n"
    desk.put("a.csv", text)
    report = desk.run("a.csv sexes.csv -w w -y y")
    assert desk.figures(report, "y")[2] == 3254
    assert "y in a.csv has a decimal comma, as the other numbers in use have: 3.254 is 3254" in report
    desk.put("a.tsv", text.replace(";", "\t"))
    assert "--decimal" in desk.refusal("a.tsv sexes.csv -w w -y y")
    assert desk.figures(desk.run("a.tsv sexes.csv -w w -y y --decimal comma"), "y")[2] == 3254


@pytest.mark.parametrize("totals", ["mean-age.xlsx", "mean-age.csv"])
def test_the_decimal_comma_of_the_data_leaves_the_totals_of_another_kind_alone(desk, totals):
    desk.put("mean-age.csv", "variable,level,total,mean\nsex,F,2040,\nsex,M,1960,\nage,,,48.125\n")
    report = desk.run(f"people-german.csv {totals} -w pw --decimal comma -y age")
    assert desk.figures(report, "age")[2] == 48.125


def test_the_decimal_comma_of_the_totals_leaves_data_among_commas_alone(desk):
    desk.put("a.csv", "sex,w,y\nF,2000,4.631\nM,2000,4.631\n")
    desk.put("t.csv", "variable;level;total\nsex;F;2.040\nsex;M;1.960\n")
    assert "--totals-decimal comma" in desk.refusal("a.csv t.csv -w w")
    for option in ("--decimal", "--totals-decimal"):
        report = desk.run(f"a.csv t.csv -w w -y y {option} comma")
        assert desk.figures(report, "y")[::2][:2] == [18524, 4.631]


def test_the_decimal_comma_of_one_file_is_a_question_for_another_among_tabs(desk):
    desk.put("t.tsv", "variable\tmean\nage\t48.125\n")
    line = "people-german.csv t.tsv -w pw -y age --decimal comma"
    assert "of each file, with --decimal and --totals-decimal" in desk.refusal(line)
    assert desk.figures(desk.run(line + " --totals-decimal point"), "age")[2] == 48.125


def test_a_typed_number_keeps_its_value_beside_text_with_a_decimal_comma(desk):
    workbook("a.xlsx", [["sex", "y"], ["F", 1.125], ["M", "1,125"], ["M", "1,125"]])
    desk.put("t.csv", SEXES)
    assert desk.figures(desk.run("a.xlsx t.csv -y y --decimal comma"), "y")[2] == 1.125


def test_text_in_a_workbook_is_not_assumed_to_have_a_decimal_point(desk):
    workbook("a.xlsx", [["sex", "typed", "text"], ["F", 1.125, "3.254"], ["M", 1.125, "3.254"]])
    desk.put("t.csv", SEXES)
    assert desk.figures(desk.run("a.xlsx t.csv -y typed"), "typed")[2] == 1.125
    assert "could be 3.254 or 3254" in desk.refusal("a.xlsx t.csv -y typed,text")


def test_totals_a_thousand_times_too_small_are_refused(desk):
    desk.put("t.tsv", "variable\tlevel\ttotal\nsex\tF\t2.040\nsex\tM\t1.960\n")
    assert "Check their unit and decimal mark" in desk.refusal("people.csv t.tsv -w pw")


@pytest.mark.parametrize("totals", ["percents.csv", "percents.xlsx", "bare.csv"])
def test_a_percentage_of_a_0_1_variable_is_read_as_one(desk, totals):
    desk.put("bare.csv", "variable,level,percent\nsex,F,0.51\nsex,M,0.49\nsmoker,,0.24\n")
    assert desk.figures(desk.run(f"people.csv {totals} -w pw"), "smoker")[0] == 1000.08


@pytest.mark.parametrize(
    ("heading", "value", "style", "target"),
    [
        ("percent", 0.24, "0%", 960),
        ("total", 0.24, "0.0%", 960),
        ("share", 0.24, "0%", 960),
        ("percent", 24, '0"%"', 960),
        ("percent", 24, "0\\%", 960),
        ("percent", 0.5, "General", 20),
    ],
)
def test_the_format_of_a_cell_gives_its_unit(desk, heading, value, style, target):
    workbook("t.xlsx", [[], [None, "variable", heading], [None, "smoker", value]], {"C3": style})
    assert desk.figures(desk.run("people.csv t.xlsx -w pw --population 4000"), "smoker")[0] == target


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("variable,level,share\nsmoker,,24", "holds only 0 and 1, so its share cannot be 24"),
        ("variable,level,total\nsmoker,,0.24", "holds only 0 and 1, so its total cannot be 0.24"),
        ("variable,level,share\nsex,F,51\nsex,M,49\nsmoker,,0.24", "could be 0.24% or 24%"),
        ("variable,level,share,se\nsmoker,,0.24,1%", "the unit of the se of smoker is not clear"),
        ("variable,level,share,se\nsmoker,,24%,0.01", "the unit of the se of smoker is not clear"),
        ("variable,level,percent\nsex,F,0.51%\nsex,M,0.49%", "add up to 1, not 100"),
    ],
)
def test_a_figure_whose_unit_is_in_doubt_is_refused(desk, text, message):
    desk.put("t.csv", text)
    assert message in desk.refusal("people.csv t.csv -w pw --population 4000")


def test_a_percent_cell_is_questioned_where_formats_cannot_be_read(desk, monkeypatch):
    monkeypatch.setattr("numeric.tables.workbooks.WITH_FORMATS", ())
    monkeypatch.setattr("numeric.tables.totals.WITH_FORMATS", ())
    assert desk.figures(desk.run("people.csv percents.xlsx -w pw"), "smoker")[0] == 1000.08
    workbook("t.xlsx", [["variable", "percent"], ["smoker", 0.24]], {"B2": "0%"})
    assert "could be 0.24% or 24%" in desk.refusal("people.csv t.xlsx -w pw")


@pytest.mark.parametrize(
    ("data", "options", "note"),
    [
        ("people-windows.csv", "", "people-windows.csv is read as Windows-1252."),
        ("people-windows.csv", "--encoding cp1252", "people-windows.csv is read as Windows-1252."),
        ("people-utf16.txt", "", "people-utf16.txt is read as UTF-16."),
        ("people-utf16.txt", "--encoding utf-16", "people-utf16.txt is read as UTF-16."),
        ("people.csv", "--encoding cp1252", ""),
    ],
)
def test_each_file_is_decoded_by_itself(desk, data, options, note):
    clean = desk.run("people.csv cities.csv -w pw")
    report = desk.run(f"{data} cities.csv -w pw -o out.csv {options}")
    assert desk.figures(report, "city=Zürich") == desk.figures(clean, "city=Zürich")
    assert note in report and report.count("is read as") == bool(note)
    assert "Zürich" in Path("out.csv").read_text("utf-8")


def test_the_encoding_of_the_totals_is_named_too(desk):
    desk.put("t.csv", Path("cities.csv").read_text("utf-8"), "cp1252")
    assert "t.csv is read as Windows-1252" in desk.run("people.csv t.csv -w pw")


def test_a_hidden_sheet_is_read_only_by_name(desk):
    book = openpyxl.Workbook()
    old, new = book.active, book.create_sheet("current")
    old.sheet_state, book.active = "hidden", 1
    for sheet, weight, y in [(old, "w", 999), (new, "weight", 1)]:
        for row in [["sex", weight, "y"], *[[sex, 1, y] for sex in "MFMF"]]:
            sheet.append(row)
    book.save("book.xlsx")
    desk.put("t.csv", SEXES)
    assert "the hidden sheet 'Sheet' than on 'current'" in desk.refusal("book.xlsx t.csv -w w -y y")
    report = desk.run("book.xlsx t.csv -y y")
    assert "book.xlsx (sheet 'current')" in report and desk.figures(report, "y")[2] == 1
    assert desk.figures(desk.run("book.xlsx t.csv -y y --sheet Sheet"), "y")[2] == 999


def test_the_special_missing_values_of_sas_are_missing(desk):
    desk.put("t.csv", SEXES)
    desk.put("sas.csv", "sex,y\nM,yes\nF,.A\nM,no\nF,yes\nM,._\nF,no\n")
    assert "y is missing in 2 row(s)" in desk.run("sas.csv t.csv -y y")


def test_a_missing_value_of_stata_matches_by_its_label(desk):
    pyreadstat.write_dta(
        pd.DataFrame({"sex": [1, 2, "a"] * 2}),
        "m.dta",
        missing_user_values={"sex": ["a"]},
        variable_value_labels={"sex": {1: "M", 2: "F", "a": "Refused"}},
    )
    desk.put("t.csv", SEXES + "sex,Refused,5\n")
    assert desk.figures(desk.run("m.dta t.csv"), "sex=Refused")[:3] == [5, 2, 5]


@pytest.mark.parametrize(("version", "town"), [(114, "Ìîñêâà"), (117, "Ìîñêâà"), (118, "Москва")])
def test_an_encoding_applies_to_stata_files_from_before_unicode(desk, version, town):
    pd.DataFrame({"sex": list("MF"), "town": town}).to_stata("a.dta", version=version, write_index=False)
    desk.put("t.csv", SEXES)
    desk.run("a.dta t.csv --encoding cp1251 -o out.csv")
    assert pd.read_csv("out.csv")["town"].tolist() == ["Москва"] * 2


def test_the_report_counts_the_cells_that_were_escaped(desk):
    desk.put("a.csv", "sex,note\nM,=1+1\nF,-5\nF,=1+1\n")
    desk.put("t.csv", SEXES)
    assert "Escaped 2 cell(s)" in desk.run("a.csv t.csv -o out.csv")
    assert "Escaped" not in desk.run("a.csv t.csv -o out.csv --exact-text")
    assert pd.read_csv("out.csv")["note"].tolist() == ["=1+1", "-5", "=1+1"]
