"""The ways in which a link that fails may be right after all."""

from collections.abc import Iterable, Iterator

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Setting
from proofs_checks.notes.mending import has_doubtful_prime, has_prime
from proofs_checks.notes.readings import Outcome, Reader, Trial
from proofs_checks.notes.rules import Rule
from theory.language import ONE, Property, Relation, Term, builders, terms_of
from theory.notes import trees
from theory.notes.building import Built
from theory.notes.interpreting import Reading
from theory.notes.knowledge import Meaning
from theory.notes.shaping import is_solid
from theory.notes.vocabulary import DIFFERENCES

_FORMS_TRIED = 4
LEAST_ROUNDED = 10  # units of the last digit: nobody rounds to one digit with an equals sign
PROJECTORS = ("P", "H", "M", "Q", "Pi", "C", "J")
ROTATIONS = ("U", "V", "Q", "P", "O", "Gamma")
_STRUCTURES = (
    "symmetric",
    "diagonal",
    "skew",
    "orthogonal",
    "orthonormal columns",
    "idempotent",
    "projector",
    "positive definite",
)


def _is_primed_number(typed: Term) -> bool:
    """Whether it is a defined scalar with a prime, which may be its derivative."""
    is_turned = typed.op == "transpose" and typed.shape.is_scalar and typed.args[0].op == "ref"
    return is_turned and has_prime(typed)


class Excuses:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.knowledge, self.notation = reader, reader.knowledge, reader.notation

    def of_reading(self, built: Built, setting: Setting) -> Iterator[Rule]:
        knowledge = self.knowledge
        defined = [knowledge[name] for name, meaning in built.meanings.items() if meaning.body]
        if setting.first and any(entry.section < knowledge.section and not entry.pinned for entry in defined):
            yield rules.FAR
        symbols = [self.notation.symbol(name) for name, meaning in built.meanings.items() if not meaning.body]
        valued = [symbol.letter for symbol in symbols if symbol.arguments or symbol.label]
        written = terms_of(built.claim.raw.facts) if built.claim.raw else []
        if has_doubtful_prime(self.notation, written) or any(map(_is_primed_number, built.claim.terms)):
            yield rules.PRIME
        if any(map(self.is_operator, built.claim.terms)):
            yield rules.OPERATOR
        if any(fact.terms[0].op == "Cov" and fact.terms[-1].op == "name" for fact in built.assuming):
            yield rules.UNEXPLAINED  # its covariance is only a guess
        if built.guessed or len(valued) > len(set(valued)):
            yield rules.LOOSE

    def is_arbitrary(self, relation: Relation) -> bool:
        knowledge, names = self.knowledge, self.knowledge.closure(relation.terms)
        both = all(trees.names_in(side) and side.op != "name" for side in relation.terms)
        return both and all(
            knowledge[name].arbitrary and knowledge[name].section == knowledge.section for name in names
        )

    def is_rounded(self, relation: Relation) -> bool:
        """Whether it sets arithmetic equal to a whole number next to its value."""
        worked, result = relation.terms
        if relation.op != "=" or result.op != "number" or trees.names_in(worked):
            return False
        below, above = (builders.number(result.value + step) for step in (-1, 1))
        bounds = Relation("<", below, worked), Relation("<", worked, above)
        return result.value >= LEAST_ROUNDED and bool(self.reader.holds(Reading(), *bounds))

    def is_other_convention(self, relation: Relation) -> bool:
        """Whether it defines a bias as the truth less the mean, as some books do."""
        left, right = relation.terms
        if relation.op != "=" or left.op != "Bias" or right.op != "add":
            return False
        return right.args[-1].op == "neg" and right.args[-1].args[0] == builders.applied("E", left.args[0])

    def is_operator(self, typed: Term) -> bool:
        """Whether it is a delta or a d before a symbol."""
        first = typed.args[0] if typed.op in ("scale", "mul") else typed
        return (
            first is not typed and first.op == "var" and self.notation.symbol(first.value).key in DIFFERENCES
        )

    def are_unexplained(self, names: Iterable[str]) -> bool:
        for name in names:
            entry, symbol = self.knowledge[name], self.notation.symbol(name)
            is_design = entry.in_model or name in self.knowledge.oblong
            is_doubted = name in self.knowledge.doubted_here and not is_design
            is_derived = entry.special or entry.unread or symbol.opaque or is_doubted
            if is_derived and not entry.pinned and not entry.meanings[-1].body:
                return True
        return False

    def holds_if(self, outcome: Outcome) -> bool:
        built = outcome.trials[0].built
        if built and (self.structure(outcome) or self.holds_for_scalar(outcome, built)):
            return True
        return any(map(self.holds_without_definitions, outcome.trials[:_FORMS_TRIED]))

    def holds_without_definitions(self, trial: Trial) -> bool:
        """A derivative may hold the other symbols still, whatever they were defined as."""
        terms = terms_of(trial.statement.facts)
        bare = dict.fromkeys(trees.names_in(*terms), Meaning())
        is_derivative = any(trees.has_op(term, "derivative") for term in terms)
        return is_derivative and bool(self.reader.attempt(trial.statement, Reading(bare)).truth)

    def holds_for_scalar(self, outcome: Outcome, built: Built) -> bool:
        """Whether it is only a guess that some symbol is no scalar, and the link holds if it is one."""
        knowledge = self.knowledge
        guesses = [
            name
            for name in trees.names_in(*outcome.relation.terms)
            if not (built.shapes.found[name].is_scalar or is_solid(knowledge, name))
            if not (knowledge[name].firm or knowledge.meaning(name).body or name in knowledge.oblong)
        ]
        if any(trees.has_op(side, "tr", "det") for side in outcome.relation.terms):
            guesses = [name for name in guesses if not self.notation.symbol(name).capital]
        groups = [frozenset(guesses), *(frozenset([name]) for name in guesses[:3])] if guesses else []
        return any(
            self.reader.attempt(outcome.statement, Reading(scalars=group)).truth
            for group in dict.fromkeys(groups)
        )

    def unknown(self, relation: Relation) -> list[str]:
        """The symbols whose meaning was not found."""
        found = []
        for name, meaning in self.knowledge.closure(relation.terms).items():
            entry, symbol = self.knowledge[name], self.notation.symbol(name)
            if meaning.terms or entry.pinned or name in self.notation.sizes:
                continue
            if symbol.letter in ("sigma", "lambda", "n") and not symbol.accents and not symbol.bold:
                continue
            derived = entry.special or symbol.accents or symbol.arguments or symbol.label
            if not entry.introduced or derived:
                found.append(name)
        return found

    def structure(self, outcome: Outcome) -> Property | None:
        """A property of one matrix, not stated, with which the link would hold."""
        built = outcome.trials[0].built
        if not built:
            return None
        for variable in built.claim.scope.variables:
            name, symbol = variable.name, self.notation.symbol(variable.name)
            entry = self.knowledge[name]
            if (
                entry.pinned
                or entry.in_model
                or variable.random
                or not symbol.capital
                or variable.shape.cols == ONE
            ):
                continue
            usual = ["projector"] if symbol.letter in PROJECTORS else []
            if symbol.letter in ROTATIONS:
                usual.append("orthogonal" if variable.shape.is_square else "orthonormal columns")
            usual = [said for said in usual if not (entry.doubts(said) or variable.shape.cols.constant)]
            # What the text mentioned in words that were not understood may well be meant.
            usual += [said for said in _STRUCTURES if said in entry.unread]
            if name not in trees.names_in(*outcome.relation.terms):
                continue
            for said in usual:
                fact = Property(builders.named(name), said)
                if (
                    said not in entry.properties
                    and self.reader.attempt(outcome.statement, Reading(hypotheses=(fact,))).truth
                ):
                    return fact
        return None
