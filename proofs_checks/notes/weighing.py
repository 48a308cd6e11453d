"""How much a small edit that mends a link counts against it."""

from collections.abc import Iterator

from proofs_checks.notes import rules
from proofs_checks.notes.excuses import PROJECTORS, ROTATIONS, Excuses
from proofs_checks.notes.findings import Blame, Setting
from proofs_checks.notes.misses import KINDS, OF_THE_PEN, Miss, Misses, is_algebra, is_given, says_nothing
from proofs_checks.notes.readings import Trial, stated
from proofs_checks.notes.rules import QUERY, Rule, points
from theory.language import Relation, Term, builders, make_claim
from theory.language.operators import MOMENTS
from theory.notes import trees
from theory.notes.building import Built
from theory.notes.vocabulary import is_letter

SHORT, _LONG = 7, 24  # symbols and operators, in the longer side
_OF_FACTORS = (rules.DIVISOR, rules.SCALAR, rules.FACTOR)
_INDICATORS = frozenset("DIRTWZ")


def _work(misses: Misses, relation: Relation, setting: Setting) -> list[Rule]:
    longest = max(side.nodes for side in relation.terms)
    if longest >= _LONG:
        return [rules.WORK, rules.LONG]
    left, right = (set(trees.names_in(side)) for side in relation.terms)
    if longest >= SHORT or (left == right and len(left) > 1):
        return [rules.WORK]
    is_derived = not setting.first or trees.has_op(relation.left, *MOMENTS, "diff", "grad")
    is_solved = relation.left.op == "name" and relation.left.value in misses.free(relation.right)
    return [] if is_derived or is_solved else [rules.SHORT]


def _definition(built: Built, term: Term) -> Term | None:
    meaning = built.meanings.get(term.value) if term.op == "name" else None
    return meaning.body if meaning else None


class Weigher:
    def __init__(self, excuses: Excuses) -> None:
        self.excuses, self.notation = excuses, excuses.notation

    def blames(self, trial: Trial, setting: Setting, place: list[Rule]) -> Iterator[Blame]:
        """One for each edit, of the kinds that could earn a query."""
        assert trial.built is not None
        built, misses = trial.built, Misses(self.notation, trial)
        context = [*trial.rules, *place, *self.of_link(trial, misses, setting)]
        for kind in misses.kinds():
            at_best = rules.RESTATED if kind.rule in OF_THE_PEN else rules.ALGEBRA
            if points([kind.rule, *context, *_work(misses, misses.relation, setting), at_best]) < QUERY:
                return
            for miss in misses.of_kind(kind, on_left=not setting.understood):
                found = (
                    kind.rule,
                    *context,
                    *self.of_step(miss, misses, trial, setting),
                    *self.of_edit(miss, built, setting),
                )
                meant = make_claim("", stated(miss.new), built.claim.scope)
                span = miss.old.left.span if miss.is_on_left else None
                yield Blame(built.claim, found, meant, built.assuming, built.grounds, built.written, span)

    def of_link(self, trial: Trial, misses: Misses, setting: Setting) -> Iterator[Rule]:
        assert trial.built is not None
        built, head = trial.built, misses.relation.left
        yield from self.excuses.of_reading(built, setting)
        body = _definition(built, head)
        if setting.first and head.op == "name" and not (body and body.op in MOMENTS):
            yield rules.REDEFINED
        if setting.first and body and not trees.names_in(body, misses.relation.right):
            yield rules.POSED  # as the matrix of the next example is
        left, right = map(misses.free, misses.relation.terms)
        written = set(trees.names_in(*trial.relation.terms))
        defined = written.intersection(x for meaning in built.meanings.values() for x in meaning.names)
        if any(self.is_value(built, name) for name in (left ^ right) - defined):
            yield rules.OPAQUE

    def is_value(self, built: Built, name: str) -> bool:
        """Whether it is the value of a function or a word, or a formula that was not read."""
        symbol = self.notation.symbol(built.members.get(name, name))
        return (
            symbol.opaque
            or bool(symbol.arguments)
            or (symbol.letter.islower() and not is_letter(symbol.letter))
        )

    def may_be_own_square(self, built: Built, name: str) -> bool:
        """Whether it is named as an indicator or a projector is."""
        symbol = self.notation.symbol(built.members.get(name, name))
        if symbol.letter in _INDICATORS:
            return bool(symbol.subscript)
        is_matrix = any(v.name == name and not v.shape.is_scalar for v in built.claim.scope.variables)
        is_named = symbol.letter in (*PROJECTORS, "S") and not self.excuses.knowledge[name].arbitrary
        return is_named and (is_matrix or symbol.letter == "P")

    def of_step(self, miss: Miss, misses: Misses, trial: Trial, setting: Setting) -> Iterator[Rule]:
        """What the mended step does."""
        assert trial.built is not None
        sides, rule = set(map(builders.flattened, miss.new.terms)), miss.kind.rule
        is_undone = says_nothing(miss.new) or is_given(miss.new, trial) or misses.cancels(miss)
        if is_undone:
            yield rules.UNDONE
        else:
            # The longer a step is, the likelier it also uses a fact that such an edit would undo.
            is_doubtful = miss.kind.may_be_fact and rule not in OF_THE_PEN
            yield from (
                each for each in _work(misses, miss.new, setting) if not (is_doubtful and each is rules.LONG)
            )
        is_identity = not (is_undone or miss.kind.may_be_fact) and is_algebra(miss.new)
        if is_identity or self.excuses.is_arbitrary(trial.relation):
            yield rules.ALGEBRA
        if setting.names_left and miss.old.left.op != "name" and rule is not rules.SIGN:
            yield rules.REDEFINED
        body = _definition(trial.built, miss.new.left)
        if body and rule in OF_THE_PEN and miss.new.right.nodes > SHORT and builders.flattened(body) in sides:
            yield rules.RESTATED

    def of_edit(self, miss: Miss, built: Built, setting: Setting) -> Iterator[Rule]:
        """The facts that may account for it."""
        absolute = (term for term in built.claim.terms if term.op == "norm" and term.args[0].shape.is_scalar)
        if miss.kind.rule is rules.SIGN and any(absolute):
            yield rules.SIGNED
        may_square = miss.kind.rule in (rules.EXPONENT, rules.FACTOR)
        if may_square and any(self.may_be_own_square(built, name) for name in miss.names):
            yield rules.BINARY
        letters = {self.notation.symbol(name).letter for name in miss.names}
        may_be_fact = miss.kind.may_be_fact or (miss.kind.rule is rules.MARK and letters <= set(ROTATIONS))
        if may_be_fact and setting.cited:
            yield rules.CITED
        is_member = (
            miss.kind.rule in (rules.NAME, rules.MARK)
            and built.guessed
            and not miss.names.isdisjoint(built.members)
        )
        if is_member or (may_be_fact and self.excuses.are_unexplained(miss.names)):
            yield rules.UNEXPLAINED
        elif miss.kind.rule is rules.NAME:
            yield rules.RENAMED
        if miss.kind.rule in _OF_FACTORS and not setting.first and not is_algebra(miss.old):
            yield rules.RENAMED

    def against_textbook(self, trial: Trial) -> Blame | None:
        """A definition that is one sign, transpose or inverse away from that of every textbook."""
        assert trial.built is not None
        built, misses = trial.built, Misses(self.notation, trial)
        for kind in (kind for kind in KINDS if kind.rule in OF_THE_PEN):
            for miss in misses.of_kind(kind, on_left=False):
                if miss.new.right.nodes >= SHORT:
                    meant = make_claim("", stated(miss.new), built.claim.scope)
                    return Blame(built.claim, (rules.UNUSUAL,), meant, built.assuming, built.grounds)
        return None
