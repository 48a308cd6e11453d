"""Applies axioms, stock lemmas and the user's proved claims, wherever the matcher finds their triggers.

A comment below a claim of laws.claims, theorems.claims, lemmas.claims or classics.claims is its trigger:

    # trigger (OPTION, ...): PATTERN and PATTERN ...

The triggers of a user's claim are the sides of its conclusions.

The matcher sees through multiplying out, transposes, blocks and the rotation of a trace, and the conclusions
are learnt wherever the hypotheses can be shown. A letter that the trigger does not write is 0. A classic
takes only the last three options:

- `met`: fire as soon as the function is met, which suits the axiom that says what it means.
- `level N`: fire from this level of effort, and not from 0.
- `written N`: the first N patterns match only what the author wrote.
- `patient`: spend the effort of the level in hand on the hypotheses, and not only that of level 0.
- `choice N`: of the ways to take one subject apart, use only those with the lowest number that apply.
- `goal KIND`: match only a goal of this kind.
- `bounded`: V, a and b come from a known a I <= V <= b I, or from `lmin` and `lmax`.
- `placed`: i is the place of an eigenvalue in the goal.
- `sliced`: k is the length or offset of a range in the goal.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice
from math import inf
from typing import NamedTuple

from proofs_checks.algebra.patterns import Values, matches, matches_each
from proofs_checks.algebra.steps import Step
from proofs_checks.kernel.algebra import Poly, Rejected
from proofs_checks.kernel.functions import FUNCTIONS
from proofs_checks.kernel.lemmas import library_path
from proofs_checks.kernel.translation import ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Tactic
from proofs_checks.prover.precedents import Lemma
from proofs_checks.prover.stock import STATEMENTS
from theory.language import Claim, Fact, Link, Relation, Size, Term, Variable, parse_term, terms_of, type_term

Subjects = Sequence[Sequence[Poly]]  # for each pattern, what it may be
Words = Sequence[tuple[str, bool]]  # those in play, each with whether it is inside a trace
_LINE = re.compile(r"^claim (?P<name>\w+):|^ *# trigger(?: \((?P<options>.*?)\))?: (?P<patterns>.*)", re.M)


class Trigger(NamedTuple):
    """Raw patterns in the scope of a lemma. `kinds` holds the first kind of letter that each writes."""

    name: str
    patterns: tuple[Term, ...]
    kinds: tuple[str, ...]
    level: int = 0
    met: bool = False  # it fires as soon as its letter is met, and again at each level until it succeeds
    written: int = 0  # so many of its patterns, from the first, look only at what the author wrote
    patient: bool = False  # its hypotheses get the effort of the level in hand, and not only of level 0
    choice: int = 0  # of the ways to take one subject apart, only those with the lowest number are used
    bounded: bool = False  # a classic's V, a and b are those of a known a I <= V <= b I
    placed: bool = False  # a classic's index i is the place of an eigenvalue in the goal
    sliced: bool = False  # a classic's size k is the length, or the offset, of a range in the goal
    goal: str = ""  # it looks only at a goal of this kind


def kinds_of(raw: Term) -> Iterator[str]:
    """The kinds of letter that a raw term writes, from the left."""
    if raw.op == "diag" and len(raw.args) == 1:
        yield "diagvec"
    elif raw.op == "inverse":
        yield "pinv"
    elif raw.op in FUNCTIONS and raw.op not in ("name", "tr", "transpose", "power"):
        yield raw.op
    for arg in raw.args:
        yield from kinds_of(arg)


def read_triggers(text: str) -> Iterator[Trigger]:
    name = ""
    for line in _LINE.finditer(text):
        name = line["name"] or name
        if line["patterns"]:
            patterns = tuple(map(parse_term, line["patterns"].split(" and ")))
            trigger = Trigger(name, patterns, tuple(next(kinds_of(pattern), "") for pattern in patterns))
            for option in filter(None, (line["options"] or "").split(", ")):
                key, _, value = option.partition(" ")
                trigger = trigger._replace(**{key: int(value) if value.isdigit() else value or True})  # type: ignore[arg-type]
            yield trigger


@cache
def all_triggers() -> list[Trigger]:
    """Those that look at letters come first, and among them the better choices."""
    paths = library_path("laws"), library_path("theorems"), STATEMENTS
    triggers = [trigger for path in paths for trigger in read_triggers(path.read_text("utf-8"))]
    return sorted(
        triggers, key=lambda trigger: (trigger.patterns[0].op in ("mul", "tr"), trigger.choice or inf)
    )


@cache
def typed_patterns(trigger: Trigger, lemma: Claim) -> list[Term]:
    return [type_term(pattern, lemma.scope) for pattern in trigger.patterns]


def _found(context: Context, trigger: Trigger, subjects: Subjects) -> Iterator[Values]:
    if lemma := context.logic.lemma(trigger.name):
        patterns = typed_patterns(trigger, lemma)
        context.meter.spend(5 * sum(map(len, subjects)))
        for values in matches_each(patterns, subjects, context.written, {}):
            polys = [value for value in values.values() if isinstance(value, Poly)]
            if len(patterns) == 1 or len(set(polys)) > 1:  # nothing is compared with itself
                yield values


def _is_known(context: Context, name: str, values: Values) -> bool:
    """Whether rewriting already gives the conclusions, so that the hypotheses are not worth an effort."""
    conclusions = context.logic.using(name, lambda need: context.logic.given(*need), values) or ()
    return all(step.kind == ZERO and context.equal(step.poly) for step in conclusions)


def _fire(context: Context, trigger: Trigger, subjects: Subjects, level: int) -> bool:
    """Learns the lemma at each match. A hypothesis that failed is tried again at the next level."""
    show = context.likely if level else context.prove
    effort, applied = level if trigger.patient and level and context.oracle.has_instances else 0, False
    for values in islice(_found(context, trigger, subjects), limits.MOST_MATCHES * len(subjects[-1])):
        instance = trigger.name, frozenset(values.items())
        if not context.done(*instance) and context.untried(level, *instance):
            with context.meter.attempt(limits.GUESS_WORK[level] if effort else limits.LETTER_WORK):
                context.meter.spend(60)
                if effort and _is_known(context, trigger.name, values):
                    continue
                if steps := context.logic.using(trigger.name, lambda need: show(*need, effort), values):
                    context.first(*instance)
                    context.learn(*steps)
        applied |= context.done(*instance)
    return applied


def on_meeting(context: Context, letter: str) -> None:
    for trigger in all_triggers():
        if trigger.met and trigger.kinds[0] == context.algebra.atoms[letter].kind:
            _fire(context, trigger, [[context.algebra.word(letter)]], 0)


def _stretches(context: Context, kind: str, words: Words) -> Iterator[Poly]:
    """Each letter of this kind, or its transpose, with the next letter and with all up to a column's end."""
    algebra = context.algebra
    for word, traced in words:
        ring = (
            word + word[0] if traced and len(word) > 1 and len(algebra.pieces(word + word[0])) < 2 else word
        )
        for i, letter in enumerate(ring[:-1]):
            if kind in (algebra.atoms[letter].kind, algebra.atoms[algebra.mirror(letter)].kind):
                yield algebra.word(ring[i : i + 2])
                if algebra.atoms[(column := algebra.pieces(word[i:])[0])[-1]].cols.constant == 1:
                    yield algebra.word(column)


def _subjects(
    context: Context, head: str, kind: str, written: bool, words: Callable[[], Words]
) -> list[Poly]:
    """Where a pattern looks: at what is written, at traces, at stretches of words, or at letters."""
    algebra = context.algebra
    found: Iterable[Poly]
    if head not in ("mul", "tr"):
        found = (letter for letter, _ in context.atoms(kind) if not written or letter in context.written)
        if kind == "rank":
            found = islice(found, limits.MOST_RANKS)
    elif written:
        found = context.written
    elif head == "tr":
        found = (algebra.trace(algebra.word(word)) for word, traced in words() if traced)
    else:
        found = _stretches(context, kind, words())
    return list(dict.fromkeys(found))


def fire(
    context: Context, triggers: Iterable[Trigger], level: int, words: Callable[[], Words] = tuple
) -> None:
    """One round. What it brings into play waits for the next."""
    subjects_of = cache(partial(_subjects, context, words=words))
    for trigger in triggers:
        if not context.topics.issuperset(trigger.kinds):
            continue
        subjects = [
            subjects_of(pattern.op, trigger.kinds[place], place < trigger.written)
            for place, pattern in enumerate(trigger.patterns)
        ]
        if len(subjects) > 1:
            _fire(context, trigger, subjects, level)
            continue
        for poly in subjects[0]:
            if any(context.done("taken apart", poly, choice) for choice in range(trigger.choice)):
                continue
            if context.untried(level, id(trigger), poly) and _fire(context, trigger, [[poly]], level):
                context.first("taken apart", poly, trigger.choice or None)


def by_lemma(kind: str) -> Tactic:
    def tactic(context: Context, goal: Poly, level: int) -> Step | None:
        """The goal is the conclusion of a lemma whose trigger it matches."""
        for trigger in all_triggers():
            if trigger.goal == kind and trigger.kinds[0] in context.topics:
                for values in _found(context, trigger, [list(dict.fromkeys([goal, context.normal(goal)]))]):
                    for step in context.use(trigger.name, level, **values):
                        return context.restated(step, goal)
        return None

    return tactic


def _substitutions(context: Context, sides: list[Term]) -> Iterator[Values]:
    """Whatever makes the largest side of a claim a written term, and as many of the others as it can."""
    written = context.written
    if not (compound := [side for side in sides if side.args]):
        return
    first, *others = sorted(compound, key=lambda side: -side.nodes)
    for poly in written:
        context.meter.spend(10)
        for values in matches(first, poly, written, {}):
            for side in others:
                values = next(matches_each([side], [list(written)], written, values), values)
            yield values


def _relations(facts: Iterable[Fact]) -> list[Sequence[Term]]:
    return [fact.operands for fact in facts if isinstance(fact, Relation)]


def _sides(context: Context, facts: Iterable[Fact]) -> list[list[Poly]]:
    """Those of each relation that can be said in the names of the claim in hand."""
    found = []
    for terms in _relations(facts):
        with suppress(Rejected):
            found.append([context.logic.setting.translator.poly(term) for term in terms])
    return found


def _as_relation(
    context: Context, terms: Sequence[Term], relations: Iterable[list[Poly]], given: Values
) -> Iterator[Values]:
    for sides in relations:
        context.meter.spend(10)
        yield from matches_each(terms, [[side] for side in sides], context.written, given)


def _link_values(context: Context, link: Link, known: list[list[Poly]]) -> Iterator[Values]:
    """Where a conclusion is wanted, the premises are known, or some side is written."""
    wanted = _sides(context, context.logic.setting.link.conclusions)
    whole = [_as_relation(context, terms, wanted, {}) for terms in _relations(link.conclusions)]
    partly = (_substitutions(context, terms_of(facts)) for facts in (link.conclusions, link.premises))
    premises, met = _relations(link.premises), [Values()]
    for terms in premises:
        found = (values for start in met for values in _as_relation(context, terms, known, start))
        met = list(islice(found, limits.MOST_MATCHES))
    for values in chain(*whole, met, *partly):
        for terms in premises:
            values = next(_as_relation(context, terms, known, values), values)
        yield values


def precedent_values(context: Context, lemmas: Sequence[Lemma]) -> Iterator[tuple[Claim, int, Values]]:
    """Each link of each proved claim, with its values as it stands and at its matches, or as it says."""
    setting = context.logic.setting
    links = [(lemma, *link) for lemma in lemmas for link in enumerate(_links(lemma.claim))]
    stated = (
        fact for lemma, _, link in links if not (lemma.at or link.premises) for fact in link.conclusions
    )
    known = _sides(context, [*setting.hypotheses, *stated])
    for (lemma, _, at), index, link in links:
        names = (variable.name for variable in lemma.scope.variables)
        own: Values = {
            x: setting.variable(x) for x in names if isinstance(setting.claim.scope.names.get(x), Variable)
        }
        if at:
            yield lemma, index, own | {x: setting.translator.poly(term) for x, term in at}
            continue
        as_it_stands = own | {name: Size.of(name) for name in lemma.sizes if name in setting.claim.sizes}
        found: list[Values] = []
        for values in chain([as_it_stands], _link_values(context, link, known)):
            if len(found) == limits.MOST_MATCHES:
                break
            if (polys := own | {x: A for x, A in values.items() if isinstance(A, Poly)}) not in found:
                found.append(polys)
                yield lemma, index, polys | values


def _links(lemma: Claim) -> Sequence[Link]:
    return lemma.statement.links if lemma.statement else ()


def apply_precedents(context: Context, lemmas: Sequence[Lemma]) -> None:
    """Learns each proved claim wherever its hypotheses can be shown."""

    def show(need: Judgement) -> Step | None:
        return (
            context.logic.given(*need) if need in context.logic.setting.givens else context.likely(*need, 1)
        )

    for lemma, index, values in precedent_values(context, lemmas):
        with context.meter.attempt(limits.PRECEDENT_WORK):
            for step in context.logic.instance(lemma, values, show, index) or ():
                context.assume(step)
