"""What is written stays what it was, in a spreadsheet too."""

import codecs
import csv
import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from numeric.tables import Table, Total, code_margins, read_table, write_table

FORMULAS = [
    "=1+1",
    "+41 79 123 45 67",
    "-2+3",
    "@SUM(A1)",
    " =A1",
    "\t=A1",
    "-",
    '=IF(1,"a")',
    "-5 to 0",
    "{=1}",
]
HARMLESS = ["-5", "+1.5", "-1,5", "-1e-05", "-1,234.5", "-5%", "-Inf", "a=b", "'x", "http://x", "<r>x</r>"]


def column(name, texts):
    return Table.from_frame(pd.DataFrame({name: texts}))


def fields(path):
    with path.open(newline="", encoding="utf-8") as file:
        return [row[0] for row in csv.reader(file)]


def test_text_that_looks_like_a_formula_is_escaped_and_numbers_are_not(tmp_path):
    formulas = FORMULAS[:-1]
    table = column("=name", formulas + HARMLESS)
    assert write_table(tmp_path / "out.csv", table, {}) == len(formulas) + 1
    assert fields(tmp_path / "out.csv") == ["'=name", *("'" + text for text in formulas), *HARMLESS]
    assert write_table(tmp_path / "out.csv", table, {}, exact_text=True) == 0
    assert fields(tmp_path / "out.csv") == ["=name", *formulas, *HARMLESS]


def test_an_escaped_level_still_matches_its_total(tmp_path):
    write_table(tmp_path / "out.csv", column("band", ["-5 to 0", "1 to 5"]), {})
    totals = [Total("band", "1 to 5", 3), Total("band", "-5 to 0", 4)]
    margin = code_margins(read_table(tmp_path / "out.csv"), totals).variables[0]
    assert margin.X.toarray().tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("encoding", "bom"), [("utf-8", False), ("utf-8-sig", True), ("utf-16", True), ("cp1252", False)]
)
def test_a_byte_order_mark_is_kept(tmp_path, encoding, bom):
    (tmp_path / "a.csv").write_bytes("a,b\r\né,1\r\n".encode(encoding))
    write_table(tmp_path / "out.csv", read_table(tmp_path / "a.csv"), {})
    assert (tmp_path / "out.csv").read_bytes() == (
        codecs.BOM_UTF8 if bom else b""
    ) + "a,b\r\né,1\r\n".encode()


def test_weights_read_back_to_the_last_bit(tmp_path):
    rng = np.random.default_rng(0)
    weights = (rng.normal(size=(500, 2)) * 10.0 ** rng.integers(-30, 30, (500, 1)))[:, 0]
    write_table(tmp_path / "out.csv", column("a", range(500)), {"w": weights})
    assert read_table(tmp_path / "out.csv").numbers("w").tolist() == weights.tolist()


def test_a_workbook_holds_text_as_text(tmp_path):
    assert write_table(tmp_path / "out.xlsx", column("=name", FORMULAS + HARMLESS), {}) == 0
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["=name", *FORMULAS, *HARMLESS]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    assert [path.name for path in tmp_path.iterdir()] == ["out.xlsx"]


def test_a_column_of_text_becomes_numbers_only_if_it_looks_the_same(tmp_path):
    (tmp_path / "a.csv").write_text("id;w;card;y\n007;1,50;1234567890123456;NA\n8;-2;1;3\n")
    table = read_table(tmp_path / "a.csv").using_numbers(["w"])
    write_table(tmp_path / "out.xlsx", table, {"new": np.array([0.25, 2])})
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert list(sheet.values)[1:] == [("007", 1.5, "1234567890123456", "NA", 0.25), ("8", -2, "1", 3, 2)]
    assert sheet["B2"].number_format == "0.00"


def test_a_number_with_two_readings_stays_text_in_a_workbook(tmp_path):
    (tmp_path / "a.csv").write_text("code;income\n250.0;3.254\n1.5;6.043\n")
    write_table(tmp_path / "out.xlsx", read_table(tmp_path / "a.csv"), {})
    assert list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1] == (250, "3.254")


def test_the_cells_of_a_workbook_keep_their_types(tmp_path):
    rows = [("a", "b"), (1, "1"), (True, datetime.datetime(2024, 5, 6, 7, 8)), (2.5, datetime.time(7, 8))]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    write_table(tmp_path / "out.xlsx", read_table(tmp_path / "a.xlsx"), {})
    assert repr(list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)) == repr(rows)


def test_values_that_excel_cannot_hold_become_text(tmp_path):
    frame = pd.DataFrame(
        {"big": [2**62 + 1], "list": [[1]], "old": [datetime.date(1850, 1, 1)], "inf": [np.inf], "no": [None]}
    )
    frame.to_parquet(tmp_path / "a.parquet")
    write_table(tmp_path / "out.xlsx", read_table(tmp_path / "a.parquet"), {})
    written = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1]
    assert written == (str(2**62 + 1), "[1]", "1850-01-01", "inf", None)


@pytest.mark.parametrize(
    ("texts", "message"),
    [(["x" * 40_000], "longer than the 32,767"), (np.zeros(2**20), "holds 1,048,575 rows")],
)
def test_what_a_worksheet_would_cut_off_is_refused(tmp_path, texts, message):
    with pytest.raises(ValueError, match=message):
        write_table(tmp_path / "out.xlsx", column("a", texts), {})
    assert not list(tmp_path.iterdir())
