"""The eigenvalues and the determinant of a function of a matrix, by those of the matrix."""

from proofs_checks.algebra.factoring import coefficients
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import eig, eigenbasis, lmax
from proofs_checks.kernel.indices import letters, replaced, summation, unused
from proofs_checks.kernel.translation import SEMIDEFINITE, ZERO
from proofs_checks.prover.methods import frames
from proofs_checks.prover.methods.frames import Basis, Frame
from proofs_checks.prover.methods.interlacing import Slack, added, concluded, slack
from proofs_checks.prover.methods.planning import Planner
from proofs_checks.prover.methods.rational_signs import by_rational_sign
from proofs_checks.prover.methods.substituting import scalar_rules
from proofs_checks.prover.tactics.eigenvalues import as_extreme, eigenvalues_in
from theory.language import ONE


def _slope(frame: Frame, F: Poly) -> Poly | None:
    """The divided difference: G with F - f(t) I = G (S - t I), where t is the frame's eigenvalue of S."""
    algebra, total = frame.algebra, F.like({})
    [base] = coefficients(frame.bases[0])
    for word, factor in coefficients(F).items():
        head = base if word.startswith(base) else word[:1]
        if not head:
            continue
        first, rest = algebra.word(head), algebra.word(word[len(head) :], F.rows)
        of_first: Poly | None = algebra.identity(F.rows)
        if head != base:
            kind, args, _, _ = algebra.atoms[head]
            inner = _slope(frame, args[0]) if kind == "pinv" and args[0].conforms(F) else None
            of_first = inner and (own := frame.multiple(first)) and -(own[1] * first * inner)
        if not of_first or not (value := frame.multiple(rest)) or (of_rest := _slope(frame, rest)) is None:
            return None
        total += factor * (value[1] * of_first + first * of_rest)
    return total


def _increasing(planner: Planner, S: Poly, F: Poly, unit: Poly) -> Step | None:
    """eig(F)[j] = f(eig(S)[j]), where F = f(S) and f does not decrease."""
    logic, identity = planner.logic, planner.algebra.identity(S.rows)
    if len(S.terms) > 1 or not (frame := frames.of_one(planner, S, unit)):
        return None
    frame.meet(F)
    if not (found := frame.multiple(F)) or not (G := _slope(frame, F)):
        return None
    t, image, value = unit.T * eig(S), found[1], unit.T * eig(F)
    for fact in frame.facts(F):
        planner.keep(fact)
    bounds = []
    for sign in (1, -1):
        own, M = slack(planner, S, unit, t, sign), (S - t * identity).scaled(sign)
        if not (order := planner.use("commuting_with_a_part", G=G, M=M)):
            return None
        order = planner.restated(order, (image * identity - F).scaled(2 * sign) + G * own.R)
        count = logic.law("rank_of_left_multiple", own.low_rank, G=G, R=own.R, r=own.most)[-1]
        both = order and added(planner, Slack(G * own.R, order, count), slack(planner, F, unit, value, -sign))
        if not both or not (bound := concluded(planner, SEMIDEFINITE, (image - value).scaled(sign), both)):
            return None
        bounds.append(bound)
    return logic.law("order_is_antisymmetric", *bounds, A=value - image)[0]


def _spectra(goal: Poly) -> list[Poly]:
    atoms = [goal.algebra.atoms[letter] for letter in sorted(letters(goal))]
    return [atom.args[0] for atom in atoms if atom.kind == "eig"]


def _at_an_end(planner: Planner, S: Poly, F: Poly) -> Step | None:
    """lmax(F) = f(lmax(S)), where F = f(S) has its largest value there."""
    logic, frame, own = planner.logic, frames.of_largest(planner, S), frames.of_largest(planner, F)
    if not frame or not own:
        return None
    frame.meet(F)
    if not (found := frame.multiple(F)) or not planner.oracle.allows_zero(lmax(F) - found[1]):
        return None
    above = planner.use("largest_eigenvalue", A=F)
    below = planner.show(SEMIDEFINITE, found[1] * planner.algebra.identity(F.rows) - F)
    if not above or not below:
        return None
    bounds = (at.rules.reduced(logic.apply("sandwich", x, at.v)) for at, x in ((frame, above), (own, below)))
    return logic.law("order_is_antisymmetric", *bounds, A=lmax(F) - found[1])[0]


def _simpler(F: Poly, matrices: list[Poly]) -> list[Poly]:
    """Those of which F may be a function."""
    return [
        S for S in matrices if S not in (F, -F) and S.conforms(F) and all_letters([S]) <= all_letters([F])
    ]


def by_spectral_mapping(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """Puts f(t) for each eigenvalue of f(S), where the goal also holds an eigenvalue of S."""
    atoms, values = planner.algebra.atoms, eigenvalues_in(goal)
    extremes = {x: atoms[x].args[0] for x in sorted(all_letters([goal])) if atoms[x].kind == "lmax"}
    if not goal.is_scalar or (not values and len(extremes) < 2):
        return None

    def image(letter: str) -> Step | None:
        if letter in extremes:
            F = extremes[letter]
            bases = [S for S in _simpler(F, list(extremes.values())) if len(S.terms) == 1]
            return next(filter(None, (_at_an_end(planner, S, F) for S in bases)), None)
        if letter not in values:
            return None
        F, unit = values[letter]
        found = (_increasing(planner, S, F, unit) for S in _simpler(F, _spectra(goal)))
        return as_extreme(planner.plain, F, unit) or next(filter(None, found), None)

    rest, change = scalar_rules(planner, [goal], image).to_normal(goal)
    step = planner.show(kind, rest) if rest != goal else None
    return step and planner.logic.changed(step, change)


def _entry(W: Poly, e: Poly) -> Poly | None:
    """g, if W is the sum of the g e e', as the matrix of a product over an index is."""
    algebra, total = W.algebra, W.algebra.zero(ONE, ONE)
    for word, factor in coefficients(W).items():
        term = e * e.T
        if word:
            if len(word) > 1 or algebra.atoms[word].kind != "summation":
                return None
            bound, body = algebra.atoms[word].args
            term = replaced(body, {sole_letter(bound): e})
        if coefficients(term).keys() != coefficients(e * e.T).keys():
            return None
        total += factor * next(iter(coefficients(term).values()))
    return total


def _as_product(basis: Basis, F: Poly, entries: list[Poly]) -> Step | None:
    """det(F) is the product of the f(t), with f written as one of the entries if it equals one."""
    planner, logic, e, Q = basis.planner, basis.logic, basis.e, eigenbasis(basis.bases[0])
    basis.meet(F)
    if not (found := basis.multiple(F)):
        return None
    facts = [*planner.facts, *basis.facts(F)]
    zeros = ((g, by_rational_sign(planner.plain, ZERO, found[1] - g, facts)) for g in (*entries, found[1]))
    g, same = next((g, zero) for g, zero in zeros if zero)
    orthogonal = logic.apply("spectral_theorem", basis.bases[0], 1)
    terms = [(1, Q.T, found[3], e.T), (1, found[1], orthogonal, e * e.T), (1, e, same, e.T)]
    diagonal = logic.apply("summed", logic.combine(terms), e)
    assert diagonal.poly == Q.T * F * Q - summation(e, g * e * e.T)
    rotated = logic.law("det_is_invariant", orthogonal, A=F, Q=Q)[-1]
    return logic.changed(rotated, logic.substituted("det", Q.T * F * Q, diagonal))


def by_products_of_eigenvalues(planner: Planner, kind: str, goal: Poly) -> Step | None:
    algebra, equations = planner.algebra, list[Step]()
    matrices = [
        algebra.atoms[x].args[0] for x in sorted(all_letters([goal])) if algebra.atoms[x].kind == "det"
    ]
    if not matrices:
        return None
    for S in _spectra(goal):
        e = unused(S.rows, goal, *planner.plain.supposed)
        entries = {W: _entry(W, e) for W in matrices if W.conforms(S)}
        basis = frames.of_one(planner, S, e)
        for F in (W for W, entry in entries.items() if entry is None):
            if basis and (equation := _as_product(basis, F, list(filter(None, entries.values())))):
                equations.append(equation)
    return planner.by_tactics(kind, goal, 1, equations) if equations else None


def by_entries_of_a_spectrum(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """An equation between columns of eigenvalues holds at a generic index."""
    if kind != ZERO or goal.cols is not ONE or goal.is_scalar or not _spectra(goal):
        return None
    logic, e = planner.logic, unused(goal.rows, goal, *planner.plain.supposed)
    context = planner.plain.fork()
    context.learn(*logic.law("index_is_a_unit", i=e))
    rest, change = context.system.to_normal(e.T * goal)
    entry = planner.holding(planner.theorems, by_entries_of_a_spectrum).show(ZERO, rest)
    return entry and logic.apply("summed", logic.times(e, logic.changed(entry, change)), e)
