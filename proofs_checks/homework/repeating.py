"""Whether an answer merely repeats its question.

Padding only adds to a term, so a padded question *holds* the question: striking parts out leaves it. That
catches padding which `forms` does not remove. A moment or a derivative cannot be repeated at all, since no
answer may hold one.
"""

from collections import Counter
from collections.abc import Callable, Container
from functools import cache
from typing import NamedTuple

from proofs_checks.homework.forms import COMPARISONS, coefficient, form_of, said, transposed
from theory.language import Claim, Term, subterms, terms_of
from theory.language.binders import free_names
from theory.language.cores import written_names
from theory.language.operators import DERIVATIVES, MOMENTS
from theory.language.questions import answer_terms

REPEATS = "this only repeats the question"
_INVERSES = ("inverse", "pinv", "ginv")
_BLIND_TO_TRANSPOSES = ("tr", "det", "rank", "norm")
_LONGER = 1.5  # than loewner's own answer, where that too is only the question in other names
_SHORTER = 2  # times: where loewner's answer is so much shorter than the question, an answer must be shorter


def holds_moment(terms: list[Term]) -> bool:
    """Or a derivative."""
    return any(part.op in MOMENTS or part.op in DERIVATIVES for part in subterms(terms))


def _holds(question: Term, answer: Term) -> bool:
    """Whether a form can be had by striking out parts of another. What is inverted once is not itself."""

    @cache
    def letters(form: Term) -> Counter[Term]:
        if form.op in ("var", "ref", "size"):
            return Counter([form])
        return sum(map(letters, form.args), Counter())

    @cache
    def within(part: Term, whole: Term, inverted: bool = False) -> bool:
        if not inverted and (part == whole or matches(part, whole)):
            return True
        return any(within(part, arg, inverted != (whole.op in _INVERSES)) for arg in whole.args)

    @cache
    def reach(chain: Term, start: int, whole: Term) -> int:
        """How far along a chain of factors it gets from the start, taking them in order."""
        if start == len(chain.args):
            return start
        ends = [start + 1 if within(chain.args[start], whole) else start]
        if whole.op == "mul":
            for factor in whole.args:
                start = reach(chain, start, factor)
            ends.append(start)
        elif whole.op not in _INVERSES:
            ends += (reach(chain, start, arg) for arg in whole.args)
        return max(ends)

    def matches(part: Term, whole: Term) -> bool:
        is_inverse = part.op in _INVERSES[:2] and whole.op in _INVERSES[_INVERSES.index(part.op) :]
        if part.shape != whole.shape or not (is_inverse or (part.op, part.value) == (whole.op, whole.value)):
            return False
        if not letters(part) <= letters(whole):
            return False
        if part.op in _BLIND_TO_TRANSPOSES:
            (inside,), (found,) = part.args, whole.args
            ways = (inside, transposed(inside, inwards=True))
            return any(way.shape == found.shape and within(way, found) for way in ways)
        if part.op == "add":
            return all(
                within(coefficient(summand)[1], whole) for summand in part.args if summand.op != "number"
            )
        if part.op == "scale":
            return all(within(factor, whole) for factor in part.args)
        if part.op == "mul":
            return reach(part, 0, whole) == len(part.args)
        pairs = zip(part.args, whole.args, strict=False)
        return len(part.args) == len(whole.args) and all(
            a.shape == b.shape and within(a, b) for a, b in pairs
        )

    return within(question, answer)


class _Piece(NamedTuple):
    """A value, or one fact of a condition."""

    kind: str
    form: Term

    def is_in(self, other: "_Piece") -> bool:
        if self.kind != other.kind and not (self.kind == "zero" and other.kind in COMPARISONS):
            return False
        if self.kind not in COMPARISONS:
            return _holds(self.form, other.form)
        form = coefficient(self.form)[1]
        return (bool(form.args) or form.shape == other.form.shape) and _holds(form, other.form)


def _pieces(claim: Claim, side: int, kept: Container[str] = (), inwards: bool = False) -> list[_Piece]:
    """Of an answered question: side 0 is the question, and 1 its answer."""
    assert claim.question and claim.statement
    if claim.question.kind == "value":
        return [_Piece("value", form_of(claim.statement.facts[0].terms[side], kept, inwards))]
    facts = (one for fact in claim.statement.parts[1 - side] for one in said(fact, kept, inwards))
    return [
        _Piece(one.kind, one.difference if one.kind in COMPARISONS else Term("fact", one.sides))
        for one in facts
    ]


def _echoes(claim: Claim, kept: Container[str] = ()) -> bool:
    """Transposes are taken inwards only if the answer has some to take: `B' A'` does answer `(A B)'`."""
    ways = {False, _pieces(claim, 1, kept) != _pieces(claim, 1, kept, inwards=True)}
    for inwards in ways:
        answer = _pieces(claim, 1, kept, inwards)
        if all(any(map(piece.is_in, answer)) for piece in _pieces(claim, 0, kept, inwards)):
            return True
    return False


def _size(claim: Claim, side: int) -> int:
    return sum(piece.form.nodes for piece in _pieces(claim, side))


def _length(terms: list[Term], kept: Container[str]) -> int:
    """As they were written, with only the student's own defines written out."""
    lengths: dict[Term, int] = {}
    for part in subterms(terms):
        inside = sum(lengths[arg] for arg in part.args)
        if part.op == "ref":
            lengths[part] = 1 if part.value in kept else inside
        else:
            lengths[part] = 1 + inside
    return sum(lengths[term] for term in terms)


def _answer_length(claim: Claim, kept: Container[str]) -> int:
    assert claim.question and claim.statement
    return _length(answer_terms(claim.question, claim.statement), kept)


def _is_fair_renaming(answer: Claim, best: Claim | None, asked: int, kept: Container[str]) -> bool:
    """The question in other names, as `H Y` is for `X b`, counts only where loewner can do no better."""
    if best and not _echoes(best):
        return False
    longest: float = asked
    if best and not _echoes(best, kept):
        longest = max(asked, _LONGER * _answer_length(best, kept))
    return _answer_length(answer, kept) <= longest


def repetition(task: Claim, answer: Claim, solve: Callable[[], Claim | None]) -> str:
    """Why an answered question does not count, or nothing. `solve` gives loewner's own answer, if any."""
    question, kept = task.question, task.scope.names
    assert question and answer.statement
    if question.kind not in ("value", "when"):
        return ""
    asked = terms_of(answer.statement.parts[-1])
    if question.kind == "value":
        asked = asked[:1]
    if holds_moment(asked) or _size(answer, 1) < _size(answer, 0):
        return ""
    length, names = _length(asked, kept), written_names(question.terms).intersection(kept)
    if question.using is not None and not names.issubset(question.using):
        # To write it in the names that are allowed is then an answer, unless far more can be done.
        if asked[0].op == "ref":
            return ""
        if _echoes(answer, question.using) and (best := solve()) and not _echoes(best, question.using):
            return REPEATS
        if not free_names(asked).issubset(question.using):
            return ""
    elif _echoes(answer, kept) and _answer_length(answer, kept) >= length:
        return REPEATS
    elif _echoes(answer):
        return "" if _is_fair_renaming(answer, solve(), length, kept) else REPEATS
    best = solve()
    if best and _SHORTER * _size(best, 1) < _size(best, 0):
        return "this is no simpler than the question"
    return ""
