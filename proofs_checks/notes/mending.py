"""Whether shapes that clash are a slip: they are if moving a transpose or changing a subscript mends them."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from proofs_checks.notes.findings import Blame
from proofs_checks.notes.readings import Reader, stated
from proofs_checks.repairs import slips
from proofs_checks.repairs.edits import Walk
from proofs_checks.repairs.slips import Change, Slips, Vocabulary
from theory.language import Claim, Problem, Relation, Scope, Term, builders
from theory.language.builders import flattened, named
from theory.language.inference import unknowns
from theory.notes import trees
from theory.notes.building import Reading, shape_link
from theory.notes.macros import Unreadable
from theory.notes.shaping import Conflict
from theory.notes.writing import write

_EDITS_TRIED = 60  # in each round
_ROUNDS = 3
_MOST_SIBLINGS, _LATEST_NAMES = 6, 200
_OF_SUBSCRIPT = 1.05  # the cost of a wrong one
_OF_SHAPE = Slips((slips.transposes, slips.names), (slips.orders, slips.lost_transposes))


def says_nothing(relation: Relation) -> bool:
    """An edit that only makes the two sides the same explains nothing: it would mend any `A B = B A`."""
    return flattened(relation.left) == flattened(relation.right)


def is_telling(conflict: Conflict) -> bool:
    """A scalar that is added to a matrix, or a matrix that divides, is shorthand rather than a slip."""
    message = conflict.problem.message
    shorthand = "1 x 1" in message or "divide" in message or "blocks" in message
    return conflict.in_link and ("do not conform" in message or not shorthand)


def _gets_further(new: Conflict, old: Conflict) -> bool:
    """An edit that leaves the same clash in the same place has only made the link longer."""
    same = (new.problem.message, new.problem.span) == (old.problem.message, old.problem.span)
    return new.in_link and new.progress > old.progress and not same


class Mender:
    """Of a link that is `defining`, only the right side has to conform."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.knowledge, self.notation = reader, reader.knowledge, reader.notation

    def siblings(self, names: list[str], among: Iterable[str]) -> dict[Term, list[Change]]:
        """For each name, the others that differ from it only in their subscripts."""
        symbols = {name: self.notation.symbol(name) for name in (*names, *among)}
        kinds = {name: (replace(s, subscript=""), s.indices & set("ijkt")) for name, s in symbols.items()}
        found = {}
        for name in names:
            others = [other for other in kinds if other != name and kinds[other] == kinds[name]]
            found[named(name)] = [(_OF_SUBSCRIPT, named(other)) for other in others[:_MOST_SIBLINGS]]
        return found

    def conflict(
        self, relation: Relation, memory: str, defining: bool, search: bool = True
    ) -> Conflict | None:
        fact = replace(relation, left=relation.right) if defining else relation
        try:
            shape_link(self.knowledge, [fact], Reading(memory=memory), search)
        except Conflict as conflict:
            return conflict
        except Unreadable as fault:
            return Conflict(Problem("shape", str(fault)), -1, False)
        return None

    def mendings(self, relation: Relation, conflict: Conflict, defining: bool) -> list[Relation]:
        """The edits that make it conform. Where none does, one that gets further is edited again."""
        entries = self.knowledge.entries
        known = [name for name, entry in entries.items() if entry.shape or entry.meanings[-1].terms]
        shapes = (self.knowledge[name].shape for name in self.knowledge.closure(relation.terms))
        sizes = sorted(
            {size for shape in shapes for size in shape or () if size.names and not unknowns(size)}
        )
        alike = self.siblings(trees.names_in(*relation.terms), known[-_LATEST_NAMES:])
        units = [Term("identity", value=(size,)) for size in sizes]
        alike |= {unit: [(_OF_SUBSCRIPT, other) for other in units if other != unit] for unit in units}
        mended: list[Relation] = []
        for _ in range(_ROUNDS):
            start = relation
            walk = Walk(_OF_SHAPE, Vocabulary(alike), within=conflict.problem.span)
            for new in islice(walk.of_relation(start), _EDITS_TRIED):
                if (defining and new.left != start.left) or new in mended:
                    continue
                if (remaining := self.conflict(new, "all", defining, search=False)) is None:
                    mended.append(new)
                elif _gets_further(remaining, conflict):
                    relation, conflict = new, remaining
            if mended or relation is start:
                break
        return mended

    def blame(self, relation: Relation, conflict: Conflict, defining: bool) -> Blame | None:
        """Either a mended link is true, or the shapes that clash were stated in so many words."""
        names = trees.names_in(*relation.terms)
        if not conflict.in_link or any(map(self.is_recast, names)):
            return None
        firm = any(map(self.is_shaped, names)) and self.conflict(relation, "firm", defining) is not None
        bodies = (self.knowledge.meaning(name).body for name in names)
        firm |= any(
            body
            and body.op == "block"
            and len(trees.names_in(body)) > 1
            and all(cell.op in ("name", "number") for cell in body.args)
            for body in bodies
        )
        general = not defining and self.reader.attempt(stated(relation), Reading(memory="none")).truth
        if (general or defining) and not firm:
            return None
        mended = self.mendings(relation, conflict, defining)
        candidates = [] if defining else [new for new in mended if not says_nothing(new)][:4]
        trials = (self.reader.decide(stated(new)).holding for new in candidates)
        meant = next((trial.built.claim for trial in trials if trial and trial.built), None)
        if meant:
            return Blame(self.misshapen(relation, conflict.problem, meant.scope), meant)
        if not (mended and firm and not general and is_telling(conflict)):
            return None
        problem = conflict.problem
        if len(mended) == 1 and not says_nothing(mended[0]):
            advice = f"this would conform: {write(mended[0], self.notation)}"
            problem = Problem(problem.kind, problem.message, problem.span, advice)
        return Blame(self.misshapen(relation, problem, self.scope_of(mended[0].right)))

    def scope_of(self, term: Term) -> Scope:
        built = self.reader.attempt(stated(Relation("=", term, term)), Reading()).built
        return built.claim.scope if built else Scope()

    def misshapen(self, relation: Relation, problem: Problem, scope: Scope) -> Claim:
        """The ill-formed claim, in the scope of one that conforms, which shows the shapes that were taken."""
        return Claim("", scope, stated(trees.on_terms(relation, trees.shown)), None, problem)

    def is_recast(self, name: str) -> bool:
        """Whether this section has given the symbol a value for an example, perhaps of another shape."""
        facts = (given.fact.terms for given in self.knowledge.givens if not given.lasting)
        return any(
            terms[0] == builders.named(name) and trees.has_op(terms[-1], "block", "ones") for terms in facts
        )

    def is_shaped(self, name: str) -> bool:
        """Whether the notes leave no doubt about what kind of thing a symbol is."""
        said = self.knowledge[name].firm or self.knowledge.meaning(name).body is not None
        return said or name in self.knowledge.oblong or self.notation.symbol(name).bold
