"""Batches that go to the fast parser give what the csv module alone would."""

import csv
import io
import random

import pytest

from numeric.tables import delimited, read_table, write_table

CELLS = [
    "007",
    "1.50",
    "True",
    "NA",
    "",
    " ",
    " a ",
    "#x",
    "é",
    "-1",
    "1e3",
    "a\\b",
    "it's",
    "\x1a",
    "\u2028",
]
CELLS += ["1234567", "12345678", "1234567é", "Zürich 東京 Zürich", "x" * 40]
QUOTED = ["a,b", 'say "hi"', '"']
ODD_LINES = [
    "",
    " ",
    ",,",
    ' ,"",',
    "1,2,3,",
    '"a\nb",2,3',
    '"\r\n1,2,3\n",2,3',
    "a\0b,2,3",
    "\ufeff1,2,3",
    'a"b,2,3',
]
FAULTY_LINES = ["1,2", "1,2,3,4", "1,2\n1,2,3,4", "1,2,3,4\n1,2", '1,2,"3', '1,"2"x,3']


def outcome(path):
    try:
        table = read_table(path, ["a"])
    except ValueError as error:
        return str(error)
    return [(table.place(row), [cells.text(row) for cells in table.columns]) for row in range(len(table))]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(delimited, "FIRST_ROWS", 40)
    monkeypatch.setattr(delimited, "SNIFFED", 100)
    monkeypatch.setattr(delimited, "BATCH", 100)


@pytest.mark.parametrize("seed", range(60))
def test_both_parsers_give_the_same_cells_lines_and_errors(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    lines = ["a,b,c", *(f"1,{i},{'x' * (seed % 4 * 9 + 1)}" for i in range(45))]
    for _ in range(60):
        line = io.StringIO()
        csv.writer(line).writerow(rng.choices(CELLS + QUOTED if seed % 2 else CELLS, k=3))
        lines.append(line.getvalue()[:-2] if rng.random() < 0.95 else rng.choice(ODD_LINES))
    if seed % 3 == 0:
        lines.insert(rng.randrange(50, 100), FAULTY_LINES[seed // 3 % len(FAULTY_LINES)])
    end = rng.choice(["\n", "\r\n", "\r"])
    (tmp_path / "data.csv").write_bytes((end.join(lines) + rng.choice([end, ""])).encode())
    fast = outcome(tmp_path / "data.csv")
    monkeypatch.setattr(delimited._Reader, "_add_if_plain", lambda *_: False)
    assert fast == outcome(tmp_path / "data.csv")
    assert isinstance(fast, str) == (seed % 3 == 0)


def test_the_fast_parser_keeps_the_spelling_of_codes(tmp_path):
    text = "a,b,c\n" + "007,1.50,TRUE\n" * 200
    (tmp_path / "data.csv").write_text(text)
    write_table(tmp_path / "out.csv", read_table(tmp_path / "data.csv"), {})
    assert (tmp_path / "out.csv").read_text() == text


def test_a_long_cell_is_read_and_the_limit_of_the_csv_module_is_put_back(tmp_path):
    (tmp_path / "long.csv").write_text("sex,note\nM," + "x" * 140_000 + "\nF,y\n")
    limit = csv.field_size_limit()
    assert len(read_table(tmp_path / "long.csv").cells("note").text(0)) == 140_000
    assert csv.field_size_limit() == limit
