"""Distributions and independence, from the means and covariances of normal vectors."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

from proofs_checks.lessons.methods import standard
from proofs_checks.lessons.methods.linear import Bilinear, forms_of, quadratic, random_leaves
from proofs_checks.lessons.methods.moments import value
from proofs_checks.lessons.prose import listed
from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted, unbracketed
from proofs_checks.lessons.working.calculator import asked, calculation, folded, simplified
from proofs_checks.lessons.working.identities import inverted
from proofs_checks.lessons.working.notation import (
    UNIT,
    Monomial,
    call,
    count,
    covariance,
    equal,
    eye,
    flip,
    holds_any,
    inverse,
    length,
    mean,
    monomial,
    over,
    plus,
    power,
    replaced,
    times,
    visible,
    zero,
)
from theory.language import ONE, Distribution, Fact, Independence, Property, Term
from theory.language.builders import is_zero, number
from theory.language.definitions import parts_of
from theory.language.randomness import sources

_RATIOS = {
    "t": (
        "a t variable is a standard normal over the root of an independent chi-squared per degree of freedom"
    ),
    "F": "an F variable is a ratio of independent chi-squared variables, each per degree of freedom",
}
WORTH_A_NAME = 9  # symbols of a vector or a matrix that is written again and again


def _law(fact: Fact, *families: str) -> Distribution:
    if not isinstance(fact, Distribution) or fact.family not in families:
        raise NoWay
    return fact


def _normal_vectors(board: Board, *terms: Term) -> str:
    names = sorted(sources(terms, board.scope))
    return f"the {'jointly ' if len(names) > 1 else ''}normal {listed(f'`{x}`' for x in names)}"


def normal(board: Board, fact: Fact) -> None:
    law = _law(fact, "N")
    if board.degree(law.subject) > 1:
        raise NoWay
    if not law.given:
        board.idea(
            "a linear function of a normal vector is normal, so only its mean and covariance are needed"
        )
    for moment, wanted in zip((mean(law.subject), covariance(law.subject)), law.parameters, strict=True):
        board.prove(
            equal(Term("given", (moment, *law.given), None, moment.shape) if law.given else moment, wanted)
        )
    if law.given:
        given = listed(map(quoted, law.given))
        return board.state(
            fact,
            f"{quoted(law.subject)} is its regression on {given}, which is then fixed, plus a normal "
            f"residual that is uncorrelated with {given}, and so independent of it",
        )
    if law.subject.op == "var":
        return board.state(fact, "it is its conditional mean, which is normal, plus independent normal noise")
    return board.state(
        fact, f"it is a linear function of {_normal_vectors(board, law.subject)}, with these moments"
    )


def _written(board: Board, q: Term, form: Bilinear) -> Bilinear:
    """With short names, and after a line that gives the form unless it is plain."""
    scalar, u, W, _ = form
    u = folded(board, u)
    if length(u) > WORTH_A_NAME // 2:
        u = _named(board, u)
    form = Bilinear(scalar, u, W, u)
    if not board.routine.alike(form.term, q):
        board.write(calculation(board, q, form.term))
    elif holds_any(q, ["sum"]) or unbracketed(form.term) not in map(unbracketed, (q, board.neat(q))):
        board.write(
            Chain(q).then(
                form.term,
                "write the sum as a matrix product"
                if holds_any(q, ["sum"])
                else "write it as a quadratic form",
            )
        )
    return form


def added(board: Board, fact: Fact) -> None:
    """A sum of forms in vectors that are independent as declared."""
    law = _law(fact, "chi2")
    parts, k = forms_of(board, law.subject), law.parameters[0]
    origins = [x for form in parts for x in sources([form.term], board.scope)]
    if (
        len(parts) < 2
        or len(origins) > len(set(origins))
        or len(law.parameters) > 1
        or board.scope.correlations
    ):
        raise NoWay
    board.idea("independent chi-squared variables add up to one, and so do their degrees of freedom")
    board.write(
        Chain(law.subject).then(plus(*(form.term for form in parts)), "write it as a sum of quadratic forms")
    )
    freedoms = [asked(board, mean(form.term)) for form in parts]
    for form, freedom in zip(parts, freedoms, strict=True):
        board.prove(Distribution(form.term, "chi2", (freedom or k,), random=board.scope.random))
    board.state(fact, f"the terms are independent, as {listed(f'`{x}`' for x in origins)} are")


def chi_squared(board: Board, fact: Fact) -> None:
    law = _law(fact, "chi2")
    k, noncentrality = (*law.parameters, number(0))[:2]
    form = quadratic(board, law.subject)
    is_central = board.seems(equal(mean(form.left), zero(form.left.shape)))
    if not is_central and not board.seems(Property(covariance(form.left), "invertible")):
        form = quadratic(board, law.subject, in_declared=True)
        if not board.seems(Property(covariance(form.left), "invertible")):
            raise NoWay
    scalar, u, middle, _ = _written(board, law.subject, form)
    W = board.neat(times(scalar, middle))
    m, V = value(board, mean(u))[0], value(board, covariance(u))[0]
    if board.seems(equal(times(W, V), eye(u.shape.rows))):
        reason = _standardised(board, law.subject, u, W, V, k)
    else:
        reason = _idempotent(board, u, W, V, k)
    if not is_zero(m):
        at_the_mean = board.neat(times(flip(m), W, m))
        board.say(
            f"The noncentrality is the value of the form at the mean {quoted(m)}, "
            f"which is {quoted(at_the_mean)}."
        )
        if not board.routine.same(at_the_mean, noncentrality):
            board.prove(equal(at_the_mean, noncentrality))
    board.state(fact, reason)


def _standardised(board: Board, q: Term, u: Term, W: Term, V: Term, k: Term) -> str:
    board.idea("standardise the normal vector, so that the form is a sum of independent squares")
    if not board.routine.alike(W, inverse(V)) and monomial(V).word:
        board.write(calculation(board, times(W, V), eye(u.shape.rows)))
    if not board.routine.same(count(u.shape.rows), k):
        raise NoWay
    root = call("sqrt", V)
    whitening = call("sqrt", W) if inverted(monomial(V).matrix) else inverse(root)
    z = board.name(over(u, root) if u.shape.is_scalar else times(whitening, u), "zZw")
    why = f"{quoted(u)} is standardised by the inverse root of its covariance"
    board.state(equal(covariance(z), eye(u.shape.rows)), why)
    board.state(
        equal(q, power(z, 2) if u.shape.is_scalar else times(flip(z), z)),
        f"the matrix of the form is the inverse of {quoted(covariance(u))}",
    )
    if u.shape.is_scalar:
        return "the square of a normal variable of variance 1"
    return f"the sum of the squares of {quoted(k)} independent normal variables of variance 1"


def _idempotent(board: Board, u: Term, W: Term, V: Term, k: Term) -> str:
    board.idea(
        "a form `u' A u` in a normal vector is chi-squared when `A Cov[u]` is idempotent, "
        "with the trace of that as its degrees of freedom"
    )
    chain = simplified(board, Chain(board.neat(times(W, V))))
    P = chain.end
    board.write(
        Chain(monomial(times(W, covariance(u))).term)
        .then(chain.start, f"the matrix of the form, times {quoted(equal(covariance(u), V))}")
        .along(chain)
    )
    if length(P) > WORTH_A_NAME:
        P = board.name(P, "PQMN")
    board.prove(equal(times(P, P), P))
    if k.op == "rank" and k.args[0] != P and board.routine.alike(times(k.args[0], V), P):
        board.prove(equal(call("tr", P), call("rank", P)))
        board.state(equal(call("rank", P), k), f"{quoted(V)} is invertible")
    elif not board.routine.same(call("tr", P), k):
        board.prove(equal(call("tr", P), k))
    if monomial(V).word and board.seems(Property(V, "positive definite")):
        return _whitened(board, u, W, V, k)
    return (
        f"{quoted(P)} is idempotent, so {quoted(k)} of its eigenvalues are 1 and the rest 0; in a basis of "
        f"eigenvectors the form in the normal {quoted(u)} is a sum of that many independent squares "
        "of variance 1"
    )


def _whitened(board: Board, u: Term, W: Term, V: Term, k: Term) -> str:
    """The product of the two matrices is not symmetric, so the eigenvectors are those of a similar matrix."""
    root = call("sqrt", V)
    z, B = board.name(times(inverse(root), u), "zZw"), board.name(times(root, W, root), "BMN")
    board.state(
        equal(times(flip(u), W, u), times(flip(z), B, z)),
        f"{quoted(equal(u, times(root, z)))}, where {quoted(z)} is normal with covariance `I`",
    )
    board.state(
        Property(B, "projector"),
        f"it is symmetric, and is similar to the idempotent {quoted(board.neat(times(W, V)))}",
    )
    return (
        f"{quoted(B)} has {quoted(k)} eigenvalues 1 and the rest 0, so in an orthonormal basis of its "
        "eigenvectors the form is a sum of that many squares of independent normal variables of variance 1"
    )


def _uncorrelated(board: Board, vectors: list[Term]) -> bool:
    return all(board.seems(equal(C := covariance(u, v), zero(C.shape))) for u, v in combinations(vectors, 2))


def _named(board: Board, u: Term) -> Term:
    return board.name(u, "eruw" if u.op == "add" and u.args[0].op == "var" else "uwd")


def _carriers(board: Board, terms: tuple[Term, ...], of_vectors: bool) -> list[Term]:
    """Affine functions of the normal vectors, of which the terms are functions."""
    forms = [quadratic(board, x) if board.degree(x) > 1 else None for x in terms]
    inner = [folded(board, form.left) if form else x for x, form in zip(terms, forms, strict=True)]
    is_enough = of_vectors and _uncorrelated(board, inner)
    for place, u in enumerate(inner):
        leaves = random_leaves(board, u)
        if (
            len(leaves) == 1
            and is_enough
            and _uncorrelated(board, [*inner[:place], *leaves, *inner[place + 1 :]])
        ):
            inner[place] = leaves[0]
    found = []
    for term, form, u in zip(terms, forms, inner, strict=True):
        if form is None:
            if u not in visible(term):
                board.say(f"{quoted(term)} is a function of {quoted(u)}.")
            found.append(u)
            continue
        if length(u) > WORTH_A_NAME // 2:
            u = _named(board, u)
        if not board.routine.alike(form.term, term):
            board.write(calculation(board, term, form.term))
        carrier = u if is_enough or form.middle.op in ("identity", "number") else times(form.middle, u)
        if carrier == u and u not in visible(term):
            board.say(f"{quoted(term)} is a function of {quoted(u)}.", u)
        elif carrier != u:
            A = form.middle
            is_projector = board.seems(Property(A, "projector")) and board.shows(equal(times(A, A), A))
            middle = [] if is_projector else [call("pinv", A)]
            same = equal(
                times(flip(u), A, u), times(flip(carrier), *middle, Term("mul", (A, u), None, u.shape))
            )
            board.say(f"{quoted(term)} is a function of {quoted(carrier)}, since {quoted(same)}.", carrier)
        found.append(carrier)
    return found


def _sole_sources(board: Board, term: Term) -> list[Term]:
    """The term, the one random name of which it is a function, and so on."""
    leaves = random_leaves(board, term.args[0] if term.op == "ref" else term)
    return [term, *_sole_sources(board, leaves[0])] if len(leaves) == 1 and leaves[0].op == "ref" else [term]


def independent(board: Board, fact: Fact, of_vectors: bool = True) -> None:
    """A form u' A u is taken as a function of u or else, without `of_vectors`, of A u."""
    if not isinstance(fact, Independence) or any(x.shape.cols is not ONE for x in fact.terms):
        raise NoWay
    origins = [x for term in fact.terms for x in sorted(sources([term], board.scope))]
    if len(origins) == len(set(origins)) and not board.scope.correlations:
        return board.state(
            fact, f"they are functions of {listed(f'`{x}`' for x in origins)}, which are independent"
        )
    for place, term in enumerate(fact.terms):
        parts = [form.term for form in forms_of(board, term)] if board.degree(term) > 1 else []
        origins = [x for part in parts for x in sources([part], board.scope)]
        if len(parts) > 1 and len(origins) == len(set(origins)):
            board.prove(Independence((*fact.terms[:place], *parts, *fact.terms[place + 1 :])))
            return board.state(fact, f"{quoted(term)} is a function of {listed(map(quoted, parts))}")
    for inner in product(*(_sole_sources(board, x) for x in fact.terms)):
        if inner != fact.terms and len(board.goals) > 1 and standard.quotes(board, Independence(inner)):
            return board.state(fact, "functions of independent variables are independent")
    board.idea("jointly normal vectors that are uncorrelated are independent")
    carriers = _carriers(board, fact.terms, of_vectors)
    for u, v in combinations(carriers, 2):
        board.prove(equal(covariance(u, v), zero(covariance(u, v).shape)))
    why = (
        f"{listed(map(quoted, carriers))} are linear in {_normal_vectors(board, *carriers)} and uncorrelated"
    )
    board.state(
        fact,
        why
        + ("" if carriers == list(fact.terms) else ", and functions of independent vectors are independent"),
    )
    return None


def _renamed(board: Board, term: Term) -> Term:
    """With the user's names for the random parts that taking a ratio apart has written out."""
    names = [x for x in board.names if board.degree(x)]
    return replaced(term, lambda part: next((x for x in names if board.routine.alike(part, x)), None))


def _scaled(board: Board, part: Distribution) -> Distribution:
    """With a short form of the fixed scalar before its subject."""
    scale, core = part.subject.args[0], _renamed(board, part.subject.args[1])
    short = asked(board, scale)
    if short is None:
        raise NoWay
    one = monomial(short)
    top, bottom = one._replace(below=()).term, Monomial(Fraction(1), one.below).term
    subject = core if top == UNIT else times(top, core)
    is_central = is_zero(part.parameters[-1])
    return replace(
        part,
        subject=subject if bottom == UNIT else over(subject, bottom),
        parameters=part.parameters[:1] if is_central else part.parameters,
        random=board.scope.random,
    )


def _standard(board: Board, part: Distribution) -> Distribution:
    """The numerator of a t, over its standard deviation."""
    u = _renamed(board, part.subject.args[1])
    value(board, mean(u))
    V = value(board, covariance(u))[0]
    top = replace(part, subject=over(u, call("sqrt", V)), random=board.scope.random)
    board.state(top, f"it is linear in {_normal_vectors(board, u)}, and is divided by its standard deviation")
    return top


def ratio(board: Board, fact: Fact) -> None:
    law, parts = _law(fact, "t", "F"), parts_of(fact)
    if parts is None:
        raise NoWay
    board.idea(_RATIOS[law.family])
    board.say("First the numerator.")
    if law.family == "t":
        top = _standard(board, parts.numerator)
    else:
        board.prove(top := _scaled(board, parts.numerator))
    board.say("Next the denominator.")
    board.prove(bottom := _scaled(board, parts.chi_squared))
    board.say("Then their independence.")
    board.prove(Independence(tuple(_renamed(board, x) for x in parts.independence.terms)))
    above = board.name(top.subject, "ZzU" if law.family == "t" else ("Q1", "U"))
    below = over(
        board.name(bottom.subject, "QUW" if law.family == "t" else ("Q2", "W")), bottom.parameters[0]
    )
    whole = (
        over(above, call("sqrt", below)) if law.family == "t" else over(over(above, top.parameters[0]), below)
    )
    board.write(Chain(law.subject).then(whole, "the scale cancels between the numerator and the denominator"))
    board.state(fact, f"the definition of the {law.family} distribution")
