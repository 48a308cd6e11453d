"""Files as people save them give the same numbers, and are written out again unchanged."""

import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow
import pyarrow.parquet
import pyreadstat
import pytest

from numeric.tables import FileOptions, Total, code_margins, read_table, write_table

CLEAN = "id,sex,w\n001,M,10.5\n002,F,1200.25\n010,F,3\n"
FRAME = pd.DataFrame({"id": ["001", "002", "010"], "sex": ["M", "F", "F"], "w": [10.5, 1200.25, 3]})
NEW = {"new": np.array([0.1, 1 / 3, 2.0])}


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", /, **options):
        (tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "data.csv", ["sex", "w"], FileOptions(**options))

    return read


def assert_clean(table):
    labels, codes = table.categories("id")
    assert [labels[code] for code in codes] == ["001", "002", "010"]
    assert table.numbers("w").tolist() == [10.5, 1200.25, 3]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1\u00a0200"),
        CLEAN.replace("1200.25", '"1,200.25"'),
        CLEAN.replace(",", " , ").upper(),
        CLEAN.replace("\n", ",\n\n,,,\n  \n"),
        "Survey of 2024, wave 1\nWeight:,w\n\n" + CLEAN,
        "sep=,\n" + CLEAN.strip(),
    ],
)
def test_each_form_of_csv_reads_as_the_clean_one(read, text):
    assert_clean(read(text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_encodings_of_excel_need_no_option(read, encoding):
    assert read(CLEAN.replace("M", "Männlich"), encoding).labels("sex")[0] == ["Männlich", "F"]


def test_a_number_with_two_readings_is_not_guessed(read):
    text = "sex;w\nM;1.234\nF;7\n"
    with pytest.raises(ValueError, match=r"line 2: w is '1\.234', which could be 1\.234 or 1234"):
        read(text).numbers("w")
    assert read(text, decimal=",").numbers("w")[0] == 1234
    assert read("sex;w;x\nM;1.234;0,5\nF;7;1\n").using_numbers(["x"]).numbers("w")[0] == 1234
    with pytest.raises(ValueError, match="which could be"):
        read('sex,w,answers\nM,"1,234","1,2"\n').numbers("w")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\n011,M\n", "line 6: the row has 2 field"),
        (CLEAN + "011,M,1,5\n", "line 5: the row has 4 field"),
        (CLEAN.replace("002,F", '002,"F'), "line 3: a quotation mark"),
        (CLEAN.replace("10.5", "NA"), "line 2: w is missing"),
        (CLEAN.replace("10.5", "1_0"), "line 2: w is '1_0', not a number"),
        (CLEAN.replace("id", "w"), "2 columns named 'w'"),
        (CLEAN.replace(",w", ",wt"), "no column 'w': did you mean 'wt'"),
        (CLEAN + "Total,,1213.75\n", "line 5: this row looks like a sum"),
        (CLEAN + ",,1213.75\n", "line 5: this row looks like a sum"),
        (CLEAN.replace("010,F", "010,f"), "line 4: sex is 'f' here but 'F' elsewhere"),
        (CLEAN.replace("010,F", "010,NA"), "line 4: sex is missing"),
        ("\n\n", "is empty"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(read, text, message):
    with pytest.raises(ValueError, match=message):
        table = read(text)
        table.refuse_sum_row(), table.numbers("w"), table.categories("sex")


WRITERS = {
    "xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    "parquet": lambda path: FRAME.astype({"sex": "category"}).to_parquet(path),
    "dta": lambda path: FRAME.to_stata(path, write_index=False),
    "xpt": lambda path: pyreadstat.write_xport(FRAME, str(path)),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_is_read_and_written_with_its_values(tmp_path, suffix):
    WRITERS[suffix](tmp_path / f"data.{suffix}")
    table = read_table(tmp_path / f"data.{suffix}", ["w"])
    assert_clean(table)
    write_table(tmp_path / "out.csv", table, {})
    assert (tmp_path / "out.csv").read_text() == CLEAN
    write_table(tmp_path / "out.parquet", table, NEW)
    assert pd.read_parquet(tmp_path / "out.parquet").to_dict("list") == FRAME.assign(**NEW).to_dict("list")


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_damaged_file_is_refused(tmp_path, suffix):
    (tmp_path / f"data.{suffix}").write_text(CLEAN)
    with pytest.raises(ValueError, match="cannot be read as"):
        read_table(tmp_path / f"data.{suffix}")


def test_the_sheet_is_found_by_its_header_and_rows_keep_their_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes"
    sheet = book.create_sheet("wave 1")
    sheet["B3"], sheet["B4"], sheet["B5"] = "w", 1, "two"
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(ValueError, match="row 5: w is 'two'"):
        read_table(tmp_path / "book.xlsx", ["w"]).numbers("w")
    book.copy_worksheet(sheet)
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(ValueError, match="choose one"):
        read_table(tmp_path / "book.xlsx", ["w"])
    assert len(read_table(tmp_path / "book.xlsx", ["w"], FileOptions(sheet="Wave 1"))) == 2


@pytest.mark.parametrize("levels", [("female", "male"), ("2", "1")])
def test_stata_levels_match_by_label_or_by_code(tmp_path, levels):
    frame = pd.DataFrame({"sex": [1, 2, 2], "x": [1.5, np.nan, 0]})
    frame.to_stata(tmp_path / "data.dta", write_index=False, value_labels={"sex": {1: "Male", 2: "Female"}})
    table = read_table(tmp_path / "data.dta")
    margin = code_margins(table, [Total("sex", level, 10) for level in levels]).variables[0]
    assert margin.X.toarray().tolist() == [[0, 1], [1, 0], [1, 0]]
    assert table.numbers("x", allow_missing=True) == pytest.approx([1.5, np.nan, 0], nan_ok=True)
    write_table(tmp_path / "out.csv", table, {})
    assert (tmp_path / "out.csv").read_text() == "sex,x\nMale,1.5\nFemale,\nFemale,0\n"


def test_parquet_keeps_its_types(tmp_path):
    stored = pyarrow.table(
        {
            "big": [2**62 + 1, None, 3],
            "list": [[1], [], None],
            "day": pyarrow.array([0, 1, None], pyarrow.date32()),
            "flag": [True, False, None],
        }
    )
    pyarrow.parquet.write_table(stored, tmp_path / "data.parquet")
    table = read_table(tmp_path / "data.parquet")
    write_table(tmp_path / "out.parquet", table, NEW)
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").drop_columns("new").equals(stored)
    write_table(tmp_path / "out.csv", table, {})
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == f"{2**62 + 1},[1],1970-01-01,True"


def test_csv_cells_are_written_as_they_were_read(read, tmp_path):
    table = read(';sex;w;note\n007; M ;1,50;"a;\nb"\n1e3;NA;2,5;\n-0;;3;"say ""hi"""\n')
    write_table(tmp_path / "out.csv", table, NEW)
    assert (tmp_path / "out.csv").read_text() == (
        ';sex;w;note;new\n007; M ;1,50;"a;\nb";0,1\n1e3;NA;2,5;;0,3333333333333333\n-0;;3;"say ""hi""";2,0\n'
    )


def test_a_file_of_many_batches_keeps_every_row(read, tmp_path, monkeypatch):
    monkeypatch.setattr("numeric.tables.writing.BATCH_CELLS", 1)
    monkeypatch.setattr("numeric.tables.delimited.BATCH", 3000)
    text = "sex,w\n" + "".join(f"{i % 300:03},{i}\n" for i in range(3500))
    table = read(text)
    write_table(tmp_path / "out.csv", table, {})
    assert (tmp_path / "out.csv").read_text() == text
    assert len(table.labels("sex")[0]) == 300


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(read, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    table = read(CLEAN)
    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr("numeric.tables.cells.Cells.run", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_table(tmp_path / "out.csv", table, NEW)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "data.csv": CLEAN,
        "out.csv": "old",
    }


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(
        ValueError, match=r"reading Excel needs the files extra: pip install 'loewner\[files\]'"
    ):
        read_table(tmp_path / "data.xlsx")
