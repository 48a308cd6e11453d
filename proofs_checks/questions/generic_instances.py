"""Instances at which nothing is equal by accident, as far as the hypotheses allow."""

from collections.abc import Sequence
from itertools import combinations

from flint import fmpq, fmpq_mat

from proofs_checks.exact import Generator, Instance, Pool, Seeded
from proofs_checks.exact.adjusting import unmet
from proofs_checks.exact.enclosures import precisely
from proofs_checks.questions import limits
from theory.language import Claim, Link, Relation, Term, subterms

_OF_ANY_RANK = ("pinv", "ginv", "rank")
# A style of draw and a least size. The later ones serve hypotheses that dense matrices do not meet.
_PLANS = [(style, least) for least in (limits.SMALLEST_SIZE, 1) for style in ("generic", "aligned", "plain")]
_SIZE_TRIES, _MOVES, _LAST_RESORT_WORK = 60, 8, 50_000


def _varied(value: fmpq_mat, choices: Seeded, lower_rank: bool) -> fmpq_mat | None:
    """A scalar that is no special number, or a matrix that has lost a rank."""
    rows, cols = value.nrows(), value.ncols()
    if rows == cols == 1:
        return (value if value[0, 0] else fmpq_mat([[1]])) * fmpq(900 + choices.choose(100), 1009) ** 2
    if not lower_rank or min(rows, cols) == 1:
        return None
    v = fmpq_mat(cols, 1, [1 + choices.choose(9) for _ in range(cols)])
    image = value * v
    if value == value.transpose() and (weight := (v.transpose() * image)[0, 0]):
        return value - image * image.transpose() / weight
    return value - image * v.transpose() / (v.transpose() * v)[0, 0]


def _keeps_a_gap(sizes: dict[str, int], found: Sequence[Instance]) -> bool:
    """Whether a size, or a difference such as n - p, would be one number at all the instances."""
    gaps = (
        {*each.items(), *(((x, y), each[x] - each[y]) for x, y in combinations(sizes, 2))}
        for each in (sizes, *(instance.sizes for instance in found))
    )
    return len(found) == limits.INSTANCES - 1 and bool(set.intersection(*gaps))


def _sizes(
    generator: Generator, choices: Seeded, least: int, found: Sequence[Instance]
) -> dict[str, int] | None:
    """Drawn until they are allowed and unequal, since sizes that are fitted lie at the edge of what is."""
    names = generator.sizing.names
    for attempt in range(_SIZE_TRIES):
        sizes = {name: least + choices.choose(limits.SIZE_CHOICES + attempt // 8) for name in names}
        if len(set(sizes.values())) == len(sizes) and generator.sizing.allows(sizes):
            is_forced = attempt > _SIZE_TRIES // 2  # it seems that the hypotheses keep the gap
            if is_forced or not _keeps_a_gap(sizes, found):
                return sizes
    return generator.sizing.fit([least + choices.choose(limits.SIZE_CHOICES) for _ in names])


def typical_instances(claim: Claim, terms: Sequence[Term]) -> list[Instance]:
    """The terms exist at each. Where ranks may matter some are low, and in one the indices meet."""
    generator, choices = Generator(claim.scope, (), terms, claim.dimensions, claim.sizes), Seeded()
    ranks_matter = any(term.op in _OF_ANY_RANK for term in subterms([*terms, *claim.scope.granted]))
    found: list[Instance] = []
    for style, least in (plan for plan in _PLANS for _ in range(limits.INSTANCES + 2)):
        sizes = _sizes(generator, choices, least, found)
        with precisely():
            adjuster = generator.adjuster(choices, style)
            point = None if sizes is None else generator.attempt(adjuster, sizes, {}, _MOVES)
            if point is None:
                continue
            for name, variable in generator.graph.variables.items():
                if variable.index_of:
                    value = fmpq_mat([[1]]) if len(found) == 1 else None
                else:
                    value = _varied(point.values[name], choices, ranks_matter and len(found) % 3 != 2)
                if value is not None:
                    changed = point.changed({name: value})
                    point = changed if unmet(changed, generator.conditions) is None else point
            found.append(point.instance())
        if len(found) == limits.INSTANCES:
            break
    if len(found) < limits.INSTANCES:
        pool = Pool(claim, Link((), tuple(Relation("=", term, term) for term in terms)))
        drawn = dict.fromkeys(point.instance() for point in pool.hostile(_LAST_RESORT_WORK))
        found += sorted(drawn, key=lambda instance: -sum(instance.sizes.values()))
    return found[: limits.INSTANCES]
