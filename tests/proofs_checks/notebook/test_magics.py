"""Cells in a shell. A front end that names its cells is played by giving `cell`."""

import atexit

import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

LET, ASSUME, CLAIM = "let A, B : n x n\n", "assume A B = B A\n", "claim commute: A A B = B A A\n"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "proofs_checks")
    yield shell
    shell.restore_sys_module_state()
    atexit.unregister(shell.atexit_operations)
    shell.atexit_operations()  # now, while the folder of its history is still there
    InteractiveShell.clear_instance()


@pytest.fixture
def run(shell):
    def call(text, cell=None, name=""):
        outcome = shell.run_cell(f"%%claims {name}\n{text}", store_history=True, cell_id=cell)
        outcome.raise_error()
        return outcome.result

    return call


def verdict(report):
    (result,) = report
    return result.verdict


@pytest.mark.parametrize("cells", ["abc", [None] * 3])
def test_declarations_carry_over_and_what_is_assumed_is_shown(run, cells):
    _, _, report = (run(text, cell) for text, cell in zip((LET, ASSUME, CLAIM), cells, strict=True))
    assert verdict(report) == "proved"
    assert "From the cells above: assume A B = B A" in repr(report)


@pytest.mark.parametrize("cell", ["a", None])
def test_a_cell_may_be_run_again_or_edited(run, cell):
    assert verdict(run(LET + ASSUME + CLAIM, cell)) == verdict(run(LET + ASSUME + CLAIM, cell)) == "proved"
    run("define C = A B")
    run(LET, cell)
    assert verdict(run("claim C = B A")) == "refuted"
    run("let A, B : n x n, diagonal", cell)
    assert verdict(run("claim C = B A")) == "proved"


@pytest.mark.parametrize("edited", ["%%claims\nassume A = A'", "%%claims\n", "1 + 1", "%%claims no name\n#"])
def test_a_hypothesis_goes_with_its_line_whatever_the_cell_becomes(shell, run, edited):
    run(LET, "a"), run(ASSUME, "b")
    shell.run_cell(edited, cell_id="b")
    assert verdict(run(CLAIM, "c")) == "refuted"
    run(ASSUME, "b")
    assert verdict(run(CLAIM, "c")) == "proved"


def test_a_hypothesis_does_not_reach_the_cells_above_it(run):
    run(LET, "a"), run(CLAIM, "b"), run(ASSUME, "c")
    report = run(CLAIM, "b")
    assert verdict(report) == "refuted" and "is not used" in report.notes[0]


def test_a_cell_that_is_put_in_above_is_found_by_its_names(run):
    run(LET, "a")
    assert verdict(run("claim D' = D", "d")) == "ill-formed"
    run("define C = A B", "b"), run("define D = C + C'", "c")
    assert verdict(run("claim D' = D", "d")) == "proved"


def test_an_unnamed_edit_is_known_by_its_claim_or_by_the_name_of_its_report(shell, run):
    run(LET), run(ASSUME + CLAIM)
    report = run(CLAIM)
    assert verdict(report) == "refuted" and "is forgotten" in report.notes[0]
    run(ASSUME, name="given"), run("assume A = A'", name="given")
    assert run("claim A B = B A", name="last") is shell.user_ns["last"]
    assert verdict(shell.user_ns["last"]) == "refuted"


def test_at_a_front_end_that_names_no_cell_a_lone_assumption_replaces_the_last(shell, run):
    shell.get_parent = lambda: {"content": {"allow_stdin": True}}
    run(LET), run(ASSUME), run("assume A = A'")
    assert [result.verdict for result in run(CLAIM + "claim A is symmetric")] == ["refuted", "proved"]


@pytest.mark.parametrize("cells", ["abc", [None] * 3])
def test_what_was_assumed_of_a_name_goes_when_it_is_declared_anew(run, cells):
    for text, cell in zip((LET, ASSUME, LET), cells, strict=True):
        run(text, cell)
    assert verdict(run(CLAIM)) == "refuted"


def test_a_cell_does_not_replace_one_that_it_needs(run):
    run(LET + "define C = A")
    assert "declared twice" in run("define C = B").problems[0].message
    assert verdict(run("claim C = A")) == "proved"


def test_a_faulty_hypothesis_bars_the_claims_below_until_it_is_mended(run):
    run(LET, "a")
    assert run("asume A B = B A", "b").problems[0].span.line == 2
    assert verdict(run(CLAIM, "c")) == "ill-formed"
    run(ASSUME, "b")
    assert verdict(run(CLAIM, "c")) == "proved"


def test_a_faulty_edit_of_an_unnamed_cell_leaves_nothing_of_it(run):
    run(LET + ASSUME), run("let A, B : n x n, symetric")
    assert verdict(run(CLAIM)) == "ill-formed"


def test_a_section_or_a_reset_forgets_everything(shell, run):
    run(LET + ASSUME, "a")
    report = run("section Two\n" + LET + CLAIM, "b")
    assert (verdict(report), report.carried) == ("refuted", ())
    assert shell.run_line_magic("claims", "").formula("A B")(A=[[2]], B=[[3]]).tolist() == [[6]]
    shell.run_line_magic("claims", "reset")
    assert verdict(run(CLAIM)) == "ill-formed"


def test_a_cell_is_typeset_and_its_text_stays_text(run):
    html = run("section <b>$1$</b>\nlet beta : p x 1\nclaim <script>: beta = 0\nclaim `<i>`")._repr_html_()
    assert "<math" in html and "β" in html and "&lt;b&gt;" in html
    assert not any(tag in html for tag in ("<b>$", "<script>", "<i>`"))


def test_a_claim_on_the_line_of_the_magic_is_not_dropped(shell):
    with pytest.raises(UsageError, match="start the claims on the next line"):
        shell.run_cell_magic("claims", "assume A = 0", LET)


def test_an_included_file_is_read_as_it_now_stands(run, tmp_path):
    for text, expected in ((LET + ASSUME, "proved"), (LET, "refuted")):
        (tmp_path / "model.claims").write_text(text)
        if expected == "proved":
            run('include "model.claims"', "a")
        assert verdict(run(CLAIM, "b")) == expected
