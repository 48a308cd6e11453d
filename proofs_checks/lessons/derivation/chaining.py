"""Chains of terms with their reasons: written from a calculation, and shortened to fit."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from proofs_checks.algebra.calculation import Rewritten
from proofs_checks.algebra.equations import STATED, Replacement
from proofs_checks.algebra.folding import Folder, Unwritable
from proofs_checks.lessons.derivation.reasons import Reason, joined, since
from proofs_checks.lessons.derivation.record import DERIVED
from proofs_checks.lessons.prose import listed
from theory.language import Fact, Relation, Term, show, subterms
from theory.language.builders import factors, product, summands, unsized, untyped

LONGEST_TERM = 130  # characters, for a stage that is worth a line
LONGEST_EQUATION = 60  # for one quoted in a reason
WORTH_REPEATING = 25  # for a term that may be shown twice
OF_ASIDE, OF_LINE = 60, 15  # what being in an aside, and each line of its chain, adds to the length of a term


class Line(NamedTuple):
    """`op term`, and why. A step that is `kept` is never merged into the next."""

    term: Term
    reasons: tuple[Reason, ...]
    op: str = "="
    kept: bool = False


@dataclass
class Draft:
    """A term and the steps from it. An `aside` serves a later chain, and is shortened first."""

    start: Term
    steps: list[Line] = field(default_factory=list)
    aside: bool = False

    @property
    def end(self) -> Term:
        return self.steps[-1].term if self.steps else self.start

    def then(self, term: Term, *reasons: Reason, op: str = "=", kept: bool = False) -> None:
        if op != "=" or unsized(untyped(term)) != unsized(untyped(self.end)):
            self.steps.append(Line(term, reasons, op, kept))
        elif self.steps:
            self.steps[-1] = Line(term, self.steps[-1].reasons, self.steps[-1].op, kept)

    def join(self, other: "Draft") -> None:
        """Goes on backwards along a chain that ends at the same value."""
        terms = [other.start, *(step.term for step in other.steps)]
        if self.steps and not other.steps and not self.steps[-1].kept:
            self.steps[-1] = self.steps[-1]._replace(term=other.start)
        elif self.steps or not other.steps:
            self.then(other.end, regrouping(self.end, other.end))
        for term, step in zip(terms[-2::-1], other.steps[::-1], strict=True):
            self.then(term, *step.reasons)

    def merge(self, place: int) -> None:
        """Leaves out one term, and gives its reasons to the next."""
        first, second = self.steps[place : place + 2]
        self.steps[place : place + 2] = [second._replace(reasons=first.reasons + second.reasons)]

    def merges(self) -> list[tuple[int, int]]:
        """The places that can be merged, each after the length of its term."""
        pairs = enumerate(zip(self.steps, self.steps[1:], strict=False))
        return [(len(show(a.term)), i) for i, (a, b) in pairs if a.op == b.op == "=" and not a.kept]

    def facts(self) -> list[Fact]:
        lefts = [self.start, *(step.term for step in self.steps)]
        facts: list[Fact] = []
        for left, step in zip(lefts, self.steps, strict=False):
            fact = Relation(step.op, left, step.term)
            own = {show(fact), show(Relation(step.op, step.term, left))}
            reasons = [
                x._replace(text="" if x.ground else x.brief) if x.text in own else x for x in step.reasons
            ]
            facts.append(replace(fact, reason=joined(reasons)))
        return facts


def _shows_norm(term: Term) -> bool:
    return any(part.op == "norm" for part in subterms([untyped(term)]))


def regrouping(before: Term, after: Term) -> Reason:
    """Why two terms are equal that multiply out alike."""
    ours, theirs = (list(subterms([unsized(untyped(term))])) for term in (before, after))
    defined = {part.value for part in subterms([before, after]) if part.op == "ref"}
    names = [{part.value for part in parts if part.op == "name"} & defined for parts in (ours, theirs)]
    if changed := sorted(names[0] - names[1]) or sorted(names[1] - names[0]):
        return Reason(f"the definition{'s' if len(changed) > 1 else ''} of {listed(changed)}")
    differing = set(ours).symmetric_difference(theirs)
    ops = {part.op for part in differing}
    if ops & {"block", "diag"}:
        return Reason("multiply the blocks out")
    if "norm" in ops and not _shows_norm(before):
        holders = [x for x in subterms([before]) if x.op == "ref" and x.value in names[0]]
        if holders := [x for x in holders if _shows_norm(x.args[0])]:
            return Reason(f"multiply out, with the definition of {holders[0].value}")
    if "norm" in ops:
        return Reason(
            "a squared norm is a sum of squares, tr(A' A)" if "tr" in ops else "write out the squared norm"
        )
    if "div" in ops:
        return Reason("collect the scalars")
    if "tr" in ops:
        return Reason("a trace is linear, and unchanged by rotating or transposing its product")
    transposed = {part.args[0].op for part in differing if part.op == "transpose"}
    if "mul" in transposed:
        return Reason("transposing reverses a product")
    if transposed and (invariant := ops & {"det", "rank"}):
        return Reason(f"transposing does not change {listed(sorted(invariant))}")
    if transposed - {"name"} and len(summands(before)) != len(summands(after)):
        return Reason("multiply out and collect terms")
    if transposed - {"name", "select"}:
        return Reason("the rules of transposition")
    if any(part.op in ("inverse", "pinv") and part.args[0].op == part.op for part in differing):
        return Reason("inverting twice gives the matrix back")
    if ops & {"kron", "hadamard", "vec"}:
        return Reason(f"{listed(sorted(ops & {'kron', 'hadamard', 'vec'}))} is linear in each argument")
    return Reason(
        "regroup" if len(factors(untyped(after))) >= len(factors(untyped(before))) else "multiply out"
    )


def _replaced(folder: Folder, rule: Replacement) -> Term:
    """What a rule replaces, as a raw term."""
    return product(map(folder.term, rule.factors or [rule.left]))


def cited(folder: Folder, rule: Replacement) -> Reason:
    """The equation of a rule in the claim's names, with its ground."""
    text = ""
    with suppress(Unwritable):
        text = show(Relation("=", folder.typed(_replaced(folder, rule), rule.left), folder.shown(rule.right)))
    ground = rule.ground if isinstance(rule.ground, str) else since([rule.ground])
    if ground in (STATED, DERIVED):
        return Reason(text or ground, ground, text)
    if not text or len(text) > LONGEST_EQUATION or ground.endswith(text):
        text = "" if ground else rule.brief
    return Reason(text, ground, rule.brief)


def extend(chain: Draft, folder: Folder, stage: Rewritten, opening: Sequence[Reason] = ()) -> None:
    """Adds the stages of a calculation, each written so that what the next one replaces can be seen.

    The chain ends at the first stage's value already, or comes to it for the `opening` reasons.
    """
    path, pending = stage.path, list(opening)
    for current, following in zip(path, [*path[1:], None], strict=True):
        pending += [cited(folder, rule) for rule in current.rules]
        if following is None:
            if pending:
                term = folder.shown(current.poly)
                chain.steps.append(Line(term, _completed(pending, chain.end, term)))
            continue
        with suppress(Unwritable):
            term = folder.exposing(current.poly, [(x.left, _replaced(folder, x)) for x in following.rules])
            if len(show(term)) <= LONGEST_TERM and (pending or _reveals(chain.end, term)):
                chain.then(term, *_completed(pending, chain.end, term))
                pending = []


def _completed(reasons: Sequence[Reason], before: Term, after: Term) -> tuple[Reason, ...]:
    """The reasons for a step, with the routine algebra that they do not cover."""
    if not reasons:
        return (regrouping(before, after),)
    if (
        _shows_norm(before)
        and not _shows_norm(after)
        and not any("norm(" in reason.text for reason in reasons)
    ):
        return *reasons, Reason("multiply out the squared norm")
    return tuple(reasons)


def _reveals(before: Term, after: Term) -> bool:
    """Whether two ways of writing a term differ by more than order and brackets."""
    first, second = (sorted(x for x in show(term) if x not in "()") for term in (before, after))
    return first != second


def shorten(chains: Sequence[Draft], lines: int) -> None:
    """Leaves out terms that were shown before. Then, to fit so few lines, the longest, first in asides."""
    seen: set[str] = set()
    for chain in chains:
        texts = [show(step.term) for step in chain.steps]
        for _, place in reversed(chain.merges()):
            if texts[place] in seen and len(texts[place]) > WORTH_REPEATING:
                chain.merge(place)
        seen.update(texts)
    while sum(len(chain.steps) for chain in chains) > lines:
        options = [
            (length + (OF_ASIDE if chain.aside else 0) + OF_LINE * len(chain.steps), i, place)
            for i, chain in enumerate(chains)
            for length, place in chain.merges()
        ]
        if not options:
            return
        _, i, place = max(options)
        chains[i].merge(place)
