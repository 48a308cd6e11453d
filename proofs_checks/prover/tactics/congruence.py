"""Functions of equal arguments are equal."""

from proofs_checks.algebra.words import all_letters, letters_of, sole_letter, traced_words
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import FUNCTIONS
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from theory.language.operators import OPERATORS, Degree

# The laws of these act on the form of their arguments.
_EXPANDED = ("kron", "hadamard", "diagvec", "vec", "power")
# Every other nonlinear function, except `det`, which is factored.
_MATCHED = tuple(
    name
    for name, record in OPERATORS.items()
    if name in FUNCTIONS and record.degree is Degree.OTHER and name not in ("det", "ones", *_EXPANDED)
)


def equal_arguments(context: Context, goal: Poly, level: int) -> None:
    """Puts arguments in normal form, where that expands the function or meets another use of it."""
    atoms, logic = context.algebra.atoms, context.logic
    kinds = [kind for kind in (*_EXPANDED, *_MATCHED) if level or kind != "pinv"]
    if not context.topics.isdisjoint(kinds):
        context.system.complete(level)
    seen: dict[Poly, Poly] = {}
    for letter, args in context.atoms(*kinds):
        kind = atoms[sole_letter(letter)].kind
        for place, arg in enumerate(arg for arg in args if isinstance(arg, Poly)):
            rest, step = context.system.to_normal(arg)
            steps = [step] if rest != arg and (kind in _EXPANDED or not any(map("".join, rest.terms))) else []
            if (
                kind in _MATCHED
                and (other := seen.setdefault(FUNCTIONS[kind](*args[:place], rest, *args[place + 1 :]), arg))
                != arg
            ):
                steps += filter(
                    None, (context.equal(arg - way) for way in (other, other.T) if way.conforms(arg))
                )
            for step in steps:
                if context.first("equal", letter, place, step.poly):
                    context.learn(logic.apply("substitute", kind, list(args), place, step))


def words_in_play(context: Context, goal: Poly) -> list[tuple[str, bool]]:
    """The words of the goal, the facts, the rules and the arguments, each with whether it is inside a trace.

    A rule counts only if its letters are no heavier than the written ones, or laws would feed on themselves.
    """
    atoms, system = context.algebra.atoms, context.system
    heaviest = max(
        (system.weight(x) for x in all_letters([goal, *context.written]) if atoms[x].kind in _EXPANDED),
        default=1,
    )
    polys = [context.normal(goal), *(context.normal(fact.poly) for fact in context.facts)]
    rules = [rule.step.poly for rule in system.rules if len(rule.word) <= limits.SHORT_RULE]
    polys += [
        p
        for p in rules
        if all(system.weight(x) <= heaviest for x in letters_of(p) if atoms[x].kind in _EXPANDED)
    ][: limits.MOST_IN_PLAY]
    args = [arg for _, args in context.atoms(*_MATCHED, "det") for arg in args]
    polys += [*args, *map(context.normal, args)]
    polys += [arg for _, args in context.atoms(*_EXPANDED) for arg in args if isinstance(arg, Poly)]
    words = {(word, False): None for poly in polys for _, word in poly.terms if word}
    words |= {(word, True): None for poly in polys for word in traced_words(poly)}
    ways = ((way, traced) for word, traced in words for way in (word, context.algebra.mirror(word)))
    return list(dict.fromkeys(ways))
