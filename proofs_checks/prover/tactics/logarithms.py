"""Logarithms turn every known product into a sum, and rewriting does the rest.

An equation between products of exponentials, roots and powers is proved by taking its logarithm.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from math import prod

from flint import fmpq, fmpq_mat

from proofs_checks.algebra.factoring import ScalarRing
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import common_factor, letters_of, proportion, scalar, sole_atom, sole_letter
from proofs_checks.kernel.algebra import Poly, Terms
from proofs_checks.kernel.functions import exp, log, pinv
from proofs_checks.kernel.translation import INVERTIBLE, ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Tactic
from proofs_checks.prover.tactics.case_splits import from_absurdity
from proofs_checks.prover.tactics.indices import at_index
from proofs_checks.prover.tactics.log_ratios import one_ratio, structurally
from proofs_checks.prover.tactics.positivity import Positive, kept, positive, product_of
from proofs_checks.prover.tactics.sums import sum_laws
from theory.language import ONE


def _magnitude(context: Context, s: Poly, level: int) -> tuple[Positive, bool] | None:
    """The absolute value of a nonzero scalar if its sign is known, or else its square; and which."""
    if found := positive(context, s, level) or positive(context, -s, level):
        return found, False
    if nonzero := context.invertible(s, level):
        square = context.logic.apply("sandwich", context.logic.identity(ONE), s)
        return kept(context, Positive(square, context.logic.invertible_product(nonzero, nonzero))), True
    return None


def log_of_product(context: Context, factors: Sequence[Positive]) -> tuple[Positive, Step]:
    """The product, and that its logarithm is the sum of theirs."""
    logic = context.logic
    if not factors:
        return product_of(context, []), context.use("log_of_one")[0]
    total, steps = factors[0], [logic.given(ZERO, logic.one.scaled(0))]
    for factor in factors[1:]:
        context.meter.spend(60)
        steps += logic.law("log_of_product", *total, *factor, s=total.poly, t=factor.poly)
        total = product_of(context, [total, factor])
    return total, logic.combine((1, None, step, None) for step in steps)


def _relate(context: Context, left: list[Poly], right: list[Poly], level: int) -> bool:
    """Learns the logarithm of an equation between two products, which rewriting must show."""
    left, right = ([s for s in side if s != context.logic.one] for side in (left, right))
    if left == right:
        return True
    if len(left + right) > limits.MOST_LOGGED_FACTORS:
        return False
    sizes = {}
    for s in dict.fromkeys(left + right):
        if (found := _magnitude(context, s, level)) is None:
            return False
        sizes[s] = found
    copies = 2 if any(is_square for _, is_square in sizes.values()) else 1
    (a, first), (b, second) = (
        log_of_product(context, [sizes[s][0] for s in side for _ in range(1 if sizes[s][1] else copies)])
        for side in (left, right)
    )
    context.meet(a.poly - b.poly)
    for size, _ in sizes.values():
        if sole_letter(pinv(size.poly)) in context.met:
            context.learn(size.nonzero)
    if not (equation := context.prove(ZERO, a.poly - b.poly)):
        return False
    same = context.logic.substituted("log", a.poly, equation)
    context.learn(
        context.logic.combine([(1, None, same, None), (-1, None, first, None), (1, None, second, None)])
    )
    return True


def _primes(context: Context, whole: int) -> list[Poly]:
    factors = fmpq(abs(whole)).p.factor_smooth(limits.SMALL_PRIME_BITS)
    return [context.algebra.number(prime) for prime, count in factors for _ in range(count)]


def _fraction(context: Context, s: Poly) -> tuple[Poly, list[Poly]]:
    """A sum with its denominators multiplied away, and those denominators."""
    atoms, below = context.algebra.atoms, list[Poly]()
    while len(s.terms) > 1 and len(below) < 2 * limits.DEEPEST_CLEARING:
        reciprocals = sorted({x for scalars, _ in s.terms for x in scalars if atoms[x].kind == "pinv"})
        x = next((x for x in reversed(reciprocals) if context.at_hand(INVERTIBLE, atoms[x].args[0])), None)
        if x is None:
            break
        with_x = s.like({(m.replace(x, "", 1), ""): c for (m, _), c in s.terms.items() if x in m})
        below.append(atoms[x].args[0])
        s = with_x + (s - with_x * context.algebra.word(x)) * below[-1]
    return s, below


def _factors(context: Context, s: Poly) -> tuple[list[Poly], list[Poly]]:
    """Those above and below the line, each as often as it divides a scalar."""
    s, below = _fraction(context, s)
    if len(s.terms) == 1:
        [((scalars, _), c)] = s.terms.items()
        above = list(map(context.algebra.word, scalars))
    elif (ring := ScalarRing(s)).small:
        c, factors = ring.exact(s).factor()
        above = [s.like(ring.terms(factor)) for factor, count in factors for _ in range(count)]
    else:
        c, above = fmpq(1), [s]
    return above + _primes(context, c.p), below + _primes(context, c.q)


def _explain(context: Context, x: Poly, level: int) -> None:
    """Learns the logarithm of a factor that is a reciprocal, a root, a power or an exponential."""
    if context.done("logged", x) or not context.untried(level, "logged", x):
        return
    is_done = True
    if atom := sole_atom(x, "pinv"):
        is_done = _relate(context, [x, atom.args[0]], [], level)
    elif atom := sole_atom(x, "sqrt"):
        is_done = _relate(context, [x, x], [atom.args[0]], level)
    elif atom := sole_atom(x, "exp"):
        context.learn(*context.use("log_of_exp", s=atom.args[0]))
    elif (atom := sole_atom(x, "power")) and context.algebra.at_least(atom.args[1], 0):
        if is_done := bool(positive(context, atom.args[0], level)):
            context.learn(context.use("log_of_power", s=atom.args[0], k=atom.args[1] + ONE)[-1])
    if is_done:
        context.first("logged", x)


def _split(context: Context, s: Poly, level: int) -> None:
    if (
        context.done("factored", s)
        or not context.untried(level, "factored", s)
        or not positive(context, s, level)
    ):
        return
    if s == context.logic.one:
        context.learn(log_of_product(context, [])[1])
    above, below = _factors(context, s)
    if _relate(context, [s, *below], above, level):
        context.first("factored", s)
    for x in dict.fromkeys(above):
        _explain(context, x, level)


def _rewrite(context: Context, s: Poly, level: int) -> None:
    """The logarithm of s is that of its normal form."""
    rest, equation = at_index(context, s) if "index" in context.topics else context.system.to_normal(s)
    if rest != s and context.first("log of a normal form", s, rest):
        if context.done("factored", s) and (known := positive(context, s)):
            change = context.logic.scaled(equation, -1)
            kept(context, Positive(*(context.logic.changed(step, change) for step in known)))
        context.learn(context.logic.substituted("log", s, equation))


def _logged_rules(context: Context, level: int) -> None:
    """Takes the logarithm of each rule for a product, if it holds a letter whose logarithm is in play."""
    algebra = context.algebra
    logged = {x for _, (s,) in context.atoms("log") if len(s.terms) == 1 for x in letters_of(s)}
    for rule in list(context.system.scaled.values()):
        if rule.word or not rule.scalars or not rule.tail or logged.isdisjoint(letters_of(rule.step.poly)):
            continue
        if all(algebra.atoms[x].kind != "log" for x in letters_of(rule.step.poly)) and len(rule.tail) == 1:
            if context.untried(level, "logged rule", rule.step.poly):
                lead = scalar(algebra, rule.scalars)
                _relate(context, list(map(algebra.word, rule.scalars)), [lead - rule.step.poly], level)


def logarithms(context: Context, goal: Poly, level: int) -> None:
    for _ in range(limits.LOGARITHM_ROUNDS):
        version = context.version
        for learn in (_split, _rewrite):
            if context.version != version:
                continue
            for _, (s,) in context.atoms("log"):
                with context.meter.attempt(limits.LETTER_WORK):
                    learn(context, s, min(level, 1))
        if not context.normal(goal):
            return
        if context.version == version and "summation" in context.topics:
            sum_laws(context, goal, 0)
        if context.version == version:
            _logged_rules(context, 0)
        if context.version == version:
            return


def exponentiated(context: Context, a: Positive, b: Positive, step: Step) -> Step:
    """a = b from log(a) = log(b), or a >= b from log(a) >= log(b)."""
    logic = context.logic
    if step.kind == ZERO:
        found = logic.substituted("exp", log(a.poly), step)
    else:
        [found] = logic.law("exp_keeps_order", step, s=log(b.poly), t=log(a.poly))
    first, second = (logic.law("exp_of_log", *x, s=x.poly)[0] for x in (a, b))
    return logic.changed(found, logic.combine([(-1, None, first, None), (1, None, second, None)]))


def nonzero_by(context: Context, s: Poly, nonzero: Step, consequence: Callable[[Step], Step]) -> Step:
    """s != 0, where `consequence` leads from s = 0 to the vanishing of a scalar that is nonzero."""
    logic = context.logic
    absurd = logic.cancel(nonzero, consequence(logic.apply("suppose", ZERO, s)), logic.one)
    first = from_absurdity(context.logic, absurd, INVERTIBLE, s)
    return logic.apply("cases", s, 0, first, logic.apply("suppose", INVERTIBLE, s))


def _without_logs(context: Context, kind: str, a: Positive, b: Positive, level: int) -> Step | None:
    """What `kind` says of log(a) - log(b), from the same of a - b."""
    logic, inner = context.logic, context.fork()
    inner.topics.discard("log")
    inner.first("in logarithms")
    inner.reopen()
    if not (step := inner.attack(kind, a.poly - b.poly, level)):
        return None
    if kind == INVERTIBLE:
        return nonzero_by(
            context, log(a.poly) - log(b.poly), step, lambda zero: exponentiated(context, a, b, zero)
        )
    if kind == ZERO:
        return logic.substituted("log", a.poly, step)
    return logic.law("log_keeps_order", *a, *b, step, s=b.poly, t=a.poly)[0]


def _expanded(context: Context, step: Step, goal: Poly, level: int) -> Step | None:
    context.meet(gap := goal - step.poly)
    if context.prove(ZERO, structurally(gap), level) or context.normal(gap):
        logarithms(context, gap, 0)
    return context.restated(step, goal, level)


def _by_determinants(context: Context, gap: Poly, level: int) -> Step | None:
    """The logarithms in a sum are of determinants whose products are equal, and the rest is zero too."""
    if not (single := one_ratio(context, structurally(gap))) or not context.oracle.allows_zero(single[0].gap):
        return None
    (_, a, b), weight, _ = single
    step = _without_logs(context, ZERO, a, b, level)
    return step and _expanded(context, context.logic.times(weight.poly, step), gap, level)


def by_exponentiating(kind: str) -> Tactic:
    def tactic(context: Context, goal: Poly, level: int) -> Step | None:
        """w (log(a) - log(b)) + r compares with 0 as a does with b exp(-r / w)."""
        if not goal.is_scalar or context.nested or context.done("in logarithms"):
            return None
        logic, inner = context.logic, context.fork()
        if not (single := one_ratio(inner, goal) or one_ratio(inner, inner.normal(goal))):
            return None
        (_, a, b), w, rest = single
        if (shift := inner.normal(-rest * pinv(w.poly))) and not inner.oracle.allows_zero(shift):
            b = product_of(inner, [b, *filter(None, [positive(inner, exp(shift))])])
        if not (step := _without_logs(inner, kind, a, b, level)):
            return None
        if kind == INVERTIBLE:
            step = logic.invertible_product(w.nonzero, step)
        else:
            step = logic.apply("scale", w.nonnegative, step)
        return _expanded(inner, step, goal, level)

    return tactic


def compared_by_logs(context: Context, kind: str, a: Positive, b: Positive, level: int) -> Step | None:
    """What `kind` says of a - b, from the same of log(a) - log(b)."""
    gap = log(a.poly) - log(b.poly)
    context.meet(gap)
    context.first("in logarithms")
    context.reopen()
    step = _by_determinants(context, gap, level) if kind == ZERO and "det" in context.topics else None
    if not step:
        logarithms(context, gap, level)
        step = context.prove(kind, gap) or context.attack(kind, gap, level)
    if not step:
        return None
    if kind == INVERTIBLE:
        return nonzero_by(
            context, a.poly - b.poly, step, lambda zero: context.logic.substituted("log", a.poly, zero)
        )
    return exponentiated(context, a, b, step)


def is_radical(context: Context, letter: str) -> bool:
    """Whether a scalar letter is an exponential, a root or a power, or the reciprocal of one."""
    kind, args, _, _ = context.algebra.atoms[letter]
    if kind == "pinv" and len(args[0].terms) == 1:
        return any(is_radical(context, x) for x in next(iter(args[0].terms))[0])
    return kind in ("exp", "sqrt", "power")


def two_products(context: Context, poly: Poly, level: int) -> Iterator[tuple[Positive, Positive, Poly]]:
    """a, b and P with poly = (a - b) P, where a and b each collect the terms with the same radicals."""
    groups: dict[str, Terms] = defaultdict(dict)
    for (scalars, word), c in poly.terms.items():
        groups["".join(x for x in scalars if is_radical(context, x))][scalars, word] = c
    if len(groups) != 2:
        return
    first, second = (poly.like(terms) for terms in groups.values())
    (m, P), (k, Q) = common_factor(first), common_factor(second)
    ways = [(m, k.scaled(-ratio), P)] if (ratio := proportion(Q, P)) else []
    if poly.is_scalar and len(poly.terms) > 2:
        ways.append((first, -second, context.logic.one))
    for u, v, rest in ways:
        for a, b in ((u, v), (-v, -u)):
            if (above := positive(context, a, level)) and (below := positive(context, b, level)):
                yield above, below, rest
                break


def by_logarithms(kind: str) -> Tactic:
    def tactic(context: Context, goal: Poly, level: int) -> Step | None:
        if (context.nested and not level) or context.done("in logarithms"):
            return None
        logic = context.logic
        for form in dict.fromkeys((goal, context.normal(goal))):
            for a, b, P in two_products(context, form, min(level, 1)):
                factor = None if kind == ZERO else context.likely(kind, P, level)
                if kind != ZERO and not factor:
                    continue
                if context.oracle.allows(Judgement(kind, a.poly - b.poly)):
                    if step := compared_by_logs(context.fork(), kind, a, b, level):
                        if factor is None:
                            step = logic.times(None, step, P)
                        elif kind == INVERTIBLE:
                            step = logic.invertible_product(step, factor)
                        else:
                            step = logic.apply("scale", step, factor)
                        return context.restated(step, goal)
        return None

    return tactic


def _whole_power(s: Poly, k: int) -> Poly:
    return prod([s if k > 0 else pinv(s)] * abs(k), start=s.algebra.number(1))


def _learn_equal(context: Context, x: Poly, value: Poly) -> Step | None:
    inner = context.fork()
    inner.meet(value)
    a, b = positive(inner, x), positive(inner, value)
    return compared_by_logs(inner, ZERO, a, b, 0) if a and b and x != value else None


def exponentials(context: Context, goal: Poly, level: int) -> None:
    """Writes the exponentials, roots and powers as products of one exponential for each monomial."""
    radicals = [x for x, _ in context.atoms("exp", "sqrt", "power") if x.is_scalar and positive(context, x)]
    radicals = radicals[: limits.MOST_PAIRED_LETTERS]
    if context.done("in logarithms") or not context.untried(level, "exponentials", *radicals):
        return
    for x in radicals:
        context.meet(log(x))
    logarithms(context, context.logic.one, 0)
    exponents = {x: context.normal(log(x)) for x in radicals}
    units: dict[str, fmpq] = {}
    for exponent in exponents.values():
        for (m, _), c in exponent.terms.items():
            is_log = sole_atom(scalar(context.algebra, m), "log")
            units[m] = units.get(m, fmpq(1 if is_log else 0)).gcd(c)
    free = [m for m in units if not sole_atom(scalar(context.algebra, m), "log")]
    table = [exponent.terms.get((m, ""), 0) for exponent in exponents.values() for m in free]
    if fmpq_mat(len(exponents), len(free), table).rank() == len(exponents):
        return  # no product of them is anything simpler
    bases = {}
    for m, unit in units.items():
        bases[m] = exp(scalar(context.algebra, m).scaled(unit))
        if (atom := sole_atom(scalar(context.algebra, m), "log")) and unit.q <= limits.HIGHEST_RADICAL:
            if unit == 1:
                bases[m] = atom.args[0]
            else:
                context.learn(_learn_equal(context, _whole_power(bases[m], int(unit.q)), atom.args[0]))
    for x, exponent in exponents.items():
        counts = {m: int(c / units[m]) for (m, _), c in exponent.terms.items()}
        if sum(map(abs, counts.values())) <= limits.MOST_LOGGED_FACTORS:
            value = prod((_whole_power(bases[m], k) for m, k in counts.items()), start=context.logic.one)
            if step := _learn_equal(context, x, value):
                context.learn(positive(context, value) and context.at_hand(INVERTIBLE, value))
                context.meet(value)
                context.system.eliminate(letters_of(x)[0], step)
