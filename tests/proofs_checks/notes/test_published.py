"""Published chapters and the founding lecture, read in place and unedited."""

from pathlib import Path

import pytest

from proofs_checks.notes import check_notes
from proofs_checks.notes.walking import walk
from theory.notes.books import read_chapters

COMPANION = Path(__file__).resolve().parents[2] / "fixtures/notes/pc-and-mixed-estimators.claims"
LECTURE = "lectures/pc-and-mixed-estimators.md"


def flagged(report):
    return {result.claim.span.line for result in report if not result.passes()}


@pytest.mark.parametrize(
    ("name", "macros", "found", "also_wrong", "held"),
    [
        ("belzile-fwl/03-fwl.Rmd", ["belzile-fwl/macros.tex"], {59, 73}, {62, 74, 75, 228}, 4),
        ("french-theory/05-linear-model-theory-notebook.qmd", [], {453}, set(), 112),
        ("gesis-weighting/GESISsusc2015_Day3.Rnw", [], {635}, set(), 0),
        ("lmu-ridge/slides/regularization/slides-bias-var-ridge-deepdive.tex", [], set(), set(), 17),
        ("statproofbook-mvn/mvn-cond.md", [], set(), set(), 9),
    ],
)
def test_the_slips_of_a_chapter_are_flagged_and_nothing_else(shared, name, macros, found, also_wrong, held):
    report = check_notes(shared / "notes" / name, [shared / "notes" / file for file in macros])
    assert found <= flagged(report) <= found | also_wrong
    assert sum(result.verdict in ("proved", "conditional") for result in report) >= held


def test_shapes_reveal_slips_in_the_lecture_with_no_help(shared):
    slips = {finding.span.line for finding in walk(*read_chapters(shared / LECTURE)).findings if finding.slip}
    assert {31, 44, 45, 47, 49, 117, 125} <= slips <= {31, 33, 44, 45, 47, 49, 54, 90, 97, 98, 117, 125}


def test_a_companion_finds_every_slip_that_the_lecture_prints(shared):
    report = check_notes(shared / LECTURE, [COMPANION])
    assert len(COMPANION.read_text().splitlines()) <= 30
    assert flagged(report) == {31, 33, 44, 45, 47, 49, 54, 90, 97, 98, 117, 125}
    proved = {result.claim.span.line for result in report if result.verdict == "proved"}
    assert {8, 12, 29, 42, 43, 49, 54, 113, 115, 119, 134, 147, 150, 154, 156} <= proved
