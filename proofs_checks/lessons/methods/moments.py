"""Means, covariances and risks, worked out by the rules of a first course."""

from itertools import product

from proofs_checks.lessons.library import finding
from proofs_checks.lessons.methods import calculus, centring, samples, standard
from proofs_checks.lessons.methods.linear import (
    Affine,
    Bilinear,
    coefficient,
    form_of,
    in_parts,
    is_block,
    is_part,
    linear,
    quadratic,
    random_leaves,
)
from proofs_checks.lessons.prose import listed
from proofs_checks.lessons.working.board import Board, Chain, ChainStep, NoWay, quoted
from proofs_checks.lessons.working.calculator import calculation, factored, simplified
from proofs_checks.lessons.working.moves import definitions_of
from proofs_checks.lessons.working.notation import (
    OPEN,
    UNIT,
    block,
    call,
    covariance,
    equal,
    eye,
    flip,
    holds_any,
    inverse,
    is_open,
    length,
    mean,
    meaning,
    minus,
    monomial,
    plus,
    power,
    replaced,
    selected,
    times,
    visible,
    zero,
)
from proofs_checks.lessons.working.vectors import vectorised
from theory.language import ONE, Relation, Term
from theory.language.builders import is_zero, number, summands
from theory.language.existence import stacked
from theory.language.operators import DERIVATIVES
from theory.language.randomness import sources

TRACE_TRICK = "the trace trick: a quadratic form is a trace, and a mean passes through a trace"
LONGEST_UNNAMED = 2  # symbols of a vector that the trace trick writes again and again
SHORT_VALUE = 14  # symbols of a value that is repeated where it is used


def _declared(board: Board, moment: Term) -> tuple[Term, str] | None:
    """The value that the declarations give, and the words for it."""
    scope = board.scope
    if moment.op not in ("E", "Cov", "Var"):
        return None
    if not board.degree(moment.args[0]) or not board.degree(moment.args[-1]):
        why = f"{quoted(moment.args[0])} is not random" if moment.args[0].op == "given" else ""
        return (moment.args[0] if moment.op == "E" else zero(moment.shape)), why
    ours, theirs = (sources([x], scope) for x in (moment.args[0], moment.args[-1]))
    if ours.isdisjoint(theirs) and not scope.correlations:
        return zero(moment.shape), f"{listed(f'`{x}`' for x in sorted(ours | theirs))} are independent"
    if any(x.op != "var" or (x.shape.cols is not ONE and moment.op != "E") for x in moment.args):
        return None
    u, v = (scope.variable(x.value) for x in (moment.args[0], moment.args[-1]))
    if board.degree(u.law[0]) or board.degree(v.law[0]):
        return None
    if u == v:
        value = u.law[0] if moment.op == "E" else u.law[1]
        return value, quoted(equal(moment, value))
    for one in scope.correlations:
        if {one.first, one.second} == {u.name, v.name}:
            return (one.covariance if one.first == u.name else flip(one.covariance)), quoted(one.fact)
    return zero(moment.shape), f"`{min(u.name, v.name)}` and `{max(u.name, v.name)}` are independent"


def _alias(moment: Term) -> Term:
    return covariance(*moment.args) if moment.op in ("Cov", "Var") else moment


def _shifted(board: Board, chain: Chain) -> Chain:
    """One step is enough for the mean or the covariance of a named vector plus a constant."""
    moment = chain.start
    if moment.op not in ("E", "Cov", "Var") or len(moment.args) > 1 or len(chain.steps) != 2:
        return chain
    random = [x for x in summands(meaning(moment.args[0])) if board.degree(x)]
    if meaning(moment.args[0]).op != "add" or len(random) > 1 or random[0].op not in ("var", "ref"):
        return chain
    return Chain(moment).then(chain.end, chain.steps[1 if moment.op == "E" else 0].reason)


def _recall(board: Board, moment: Term) -> None:
    """Takes its value from an earlier claim or a standard result, if one gives it."""
    key = _alias(moment)
    for way in dict.fromkeys([key, covariance(*key.args[::-1]) if key.op == "Cov" else key]):
        if key not in board.page.values and (known := standard.recalled(board, way)) and not is_open(known):
            board.page.values[key] = known if way == key else board.neat(flip(known))


def value(board: Board, moment: Term) -> tuple[Term, str]:
    """Of a moment or a derivative, with the words that cite it. Lines work it out, unless it is known."""
    if found := _declared(board, moment):
        return found
    values, key = board.page.values, _alias(moment)
    if key not in values and key.op == "Cov" and (turned := covariance(*key.args[::-1])) in values:
        values[key] = board.neat(flip(values[turned]))
    _recall(board, moment)
    values = board.page.values
    if key not in values:
        chain = (factored if moment.op == "Bias" else simplified)(board, worked(board, moment))
        board.write(_shifted(board, chain))
        board.page.values[key] = chain.end
    found_value = board.page.values[key]
    return found_value, quoted(equal(moment, found_value)) if length(
        found_value
    ) <= SHORT_VALUE else "from above"


def remember(board: Board, fact: Relation) -> None:
    for moment, other in (fact.terms, fact.terms[::-1]):
        if moment.op in OPEN and not is_open(other):
            board.page.values[_alias(moment)] = other


def worked(board: Board, term: Term) -> Chain:
    """From a term to one without moments and derivatives."""
    chain = Chain(term)
    while is_open(chain.end):
        end = chain.end
        if names := [x for x in visible(end) if x.op == "ref" and is_open(x)]:
            opened = replaced(end, lambda x: x.args[0] if x in names else None)
            chain.then(opened, definitions_of(names))
            continue
        moments = [x for x in visible(end) if x.op in OPEN]
        if not moments:
            raise NoWay
        sole = moments[0]
        is_of_names = all(x.op in ("ref", "var") and board.degree(x) == 1 for x in sole.args)
        is_inline = len(moments) == 1 and (
            sole == term or not is_of_names or sole.op not in ("E", "Cov", "Var")
        )
        if sole.op == "E" and board.degree(sole.args[0]) > 1 and any(x.op == "add" for x in visible(end)):
            is_inline = False  # the trace trick is not dragged through a sum
        if is_inline := is_inline and not _declared(board, sole):
            _recall(board, sole)
        if is_inline and _alias(sole) not in board.page.values:
            for step in _steps(board, sole).steps:
                chain.then(_put(end, {sole: step.term}), step.reason)
            if chain.end == end:
                raise NoWay
            continue
        found = {moment: value(board, moment) for moment in moments}
        reasons = sorted(dict.fromkeys(why for _, why in found.values() if why), key=lambda x: x[0] != "`")
        new = _put(end, {moment: new for moment, (new, _) in found.items()})
        why = listed(reasons).replace(" and from above", ", and the rest from above")
        chain.steps.append(ChainStep(board.neat(new), why or "a constant does not vary"))
    return chain


def _put(term: Term, values: dict[Term, Term]) -> Term:
    new = replaced(term, values.get)
    return new if new.op != "add" else plus(*new.args)


def _steps(board: Board, moment: Term) -> Chain:
    """From one moment to simpler ones."""
    chain, args = Chain(moment), moment.args
    if moment.op in DERIVATIVES:
        return calculus.steps(board, moment, worked, value)
    if moment.op == "given":
        return _conditional(board, moment)
    if inner := [x for arg in args for x in visible(arg) if x.op in OPEN or (x.op == "ref" and is_open(x))]:
        values = {x: worked(board, x).end if x.op == "ref" else value(board, x)[0] for x in inner}
        new = Term(moment.op, tuple(board.neat(_put(arg, values)) for arg in args), None, moment.shape)
        return chain.then(new, "from above")
    if moment.op in ("E", "Cov", "Var") and all(map(is_block, args)):
        return _of_parts(board, moment)
    match moment.op:
        case "E":
            return _mean(board, chain, args[0])
        case "Bias":
            target = mean(args[1]) if board.degree(args[1]) else args[1]
            return chain.then(minus(mean(args[0]), target), "the definition of bias")
        case "MSEM" | "MSE":
            return _risk(board, chain, moment)
    return _covariance(board, chain, args[0], args[-1])


def _of_parts(board: Board, moment: Term) -> Chain:
    """A mean or covariance of blocks of declared vectors is a block of theirs."""
    (x, rows, _), (y, cols, _) = (meaning(part).args for part in (moment.args[0], moment.args[-1]))
    whole = mean(x) if moment.op == "E" else covariance(x, y)
    found = value(board, whole)[0]
    picks = [rows] if moment.op == "E" else [rows, cols]
    cell = board.expander.blockwise(selected(meaning(found), *picks))
    cell = selected(found, *picks) if cell.op == "select" else cell
    return Chain(moment).then(board.neat(cell), f"that block of {quoted(equal(whole, found))}")


def _is_claimed(board: Board, moment: Term) -> bool:
    return any(_alias(moment) in map(_alias, goal.terms) for goal in board.goals[:1])


def _risk(board: Board, chain: Chain, risk: Term) -> Chain:
    u, target = risk.args
    bias = Term("Bias", (u, target), None, u.shape)
    spread = covariance(minus(u, target) if board.degree(target) else u)
    board.hint("split the risk into the variance and the squared bias, and find each")
    if not board.degree(target) and board.seems(unbiased := equal(mean(u), target)):
        board.prove(unbiased)
        total = spread if risk.op == "MSEM" or u.shape.is_scalar else call("tr", spread)
        return chain.then(total, f"risk is variance plus squared bias, and {quoted(u)} is unbiased")
    if risk.op == "MSEM":
        return chain.then(plus(spread, times(bias, flip(bias))), "risk is covariance plus squared bias")
    if u.shape.is_scalar:
        return chain.then(plus(spread, power(bias, 2)), "risk is variance plus squared bias")
    return chain.then(
        plus(call("tr", spread), times(flip(bias), bias)), "risk is total variance plus squared bias"
    )


def _mean(board: Board, chain: Chain, u: Term) -> Chain:
    if u.op == "var":
        given = board.scope.variable(u.value).law[0]
        return chain.then(mean(given), f"the tower rule, with the conditional mean of {quoted(u)}")
    inner, named = meaning(u), f"{definitions_of([u])}; " if u.op == "ref" else ""
    if board.degree(u) == 1:
        board.hint("a mean is linear, so fixed matrices pass through it")
        leaves = random_leaves(board, inner)
        if len(leaves) > 1 and any(x.op == "sum" for x in visible(inner)):
            inner, named = board.neat(linear(board, u).term), ""
            leaves = random_leaves(board, inner)
        return chain.then(_put(inner, {x: mean(x) for x in leaves}), f"{named}a mean is linear")
    if (Y := samples.sample_in(board, u)) and not u.shape.is_scalar:
        return samples.mean_steps(board, chain, u, Y)
    if (outside := _linearly(board, inner)) != mean(inner):
        action = (
            "write the sum as a matrix product" if vectorised(board, inner) != inner else "a mean is linear"
        )
        return chain.then(outside, named + action)
    chain.then(mean(inner), named.removesuffix("; "))
    if not u.shape.is_scalar:
        word = monomial(inner).word
        if len(word) != 2 or word[0].shape.cols is not ONE:
            raise NoWay
        left, right = word[0], flip(word[1])
        if left == right and left.op == "var" and _is_claimed(board, chain.start):
            board.idea(centring.SPLITTING)
            return centring.split(board, chain.start, left, None)
        value = plus(covariance(left, right), times(mean(left), flip(mean(right))))
        return chain.then(value, "a second moment is the covariance plus the product of the means")
    return _mean_of_form(board, chain, form_of(board, inner))


def _linearly(board: Board, term: Term) -> Term:
    """The mean of a term of degree 2, with all that is fixed outside."""
    if not board.degree(term):
        return term
    if term.op == "add":
        return plus(*(_linearly(board, arg) for arg in term.args))
    if term.op == "tr":
        return call("tr", _linearly(board, term.args[0]))
    if term.op == "sum" and vectorised(board, term) != term:
        return _linearly(board, vectorised(board, term))
    one = monomial(term)
    places = [place for place, x in enumerate(one.word) if board.degree(x)]
    random = [x for x in one.above if board.degree(x)]
    fixed = one._replace(above=tuple(x for x in one.above if x not in random))
    if places and random:
        return mean(term)
    if places:
        core = mean(times(*one.word[places[0] : places[-1] + 1]))
        return fixed._replace(word=(*one.word[: places[0]], core, *one.word[places[-1] + 1 :])).term
    if fixed.term == UNIT:
        return mean(one.term)
    core = _linearly(board, monomial(times(*random)).term)
    return monomial(times(fixed.term, core)).term


def _mean_of_form(board: Board, chain: Chain, form: Bilinear) -> Chain:
    _, u, A, v = form
    if u.shape.is_scalar:
        means = power(mean(u), 2) if u == v else times(mean(u), mean(v))
        return chain.then(
            plus(covariance(u, v), means), "a second moment is the variance plus the squared mean"
        )
    middle = [] if A.op == "identity" else [A]
    if u == v and length(u) > LONGEST_UNNAMED:
        u = v = board.name(u, "uwdr")
        chain.then(mean(times(flip(u), *middle, u)), definitions_of([u]))
    result, centred = call("tr", times(*middle, covariance(v, u))), equal(mean(u), zero(u.shape))
    is_centred = board.seems(centred) and is_zero(value(board, mean(u))[0])
    if not is_centred:
        result = plus(result, times(flip(mean(u)), *middle, mean(v)))
    if TRACE_TRICK in board.page.ideas:
        return chain.then(
            result, "the trace trick, as above" + (f"; {quoted(centred)}" if is_centred else "")
        )
    board.idea(TRACE_TRICK)
    chain.then(
        mean(call("tr", times(*middle, v, flip(u)))),
        "a scalar is its own trace, whose factors may be rotated",
    )
    chain.then(call("tr", times(*middle, mean(times(v, flip(u))))), "a mean passes through a trace")
    if is_centred:
        return chain.then(result, f"{quoted(centred)}, so the second moment is the covariance")
    second = equal(mean(times(v, flip(u))), plus(covariance(v, u), times(mean(v), flip(mean(u)))))
    return chain.then(
        result,
        quoted(second) if length(u) == 1 else "a second moment is the covariance plus the squared mean",
    )


def _covariance(board: Board, chain: Chain, u: Term, v: Term) -> Chain:
    if max(board.degree(u), board.degree(v)) > 1:
        return _of_forms(board, chain, u, v)
    if Y := samples.sample_in(board, u, v):
        return samples.covariance_steps(board, chain, u, v, Y)
    if u.op == v.op == "var":
        return _of_levels(board, chain, u, v)
    if "block" in (meaning(u).op, meaning(v).op):
        upper, lower = (meaning(x).args if meaning(x).op == "block" else (x,) for x in (u, v))
        blocks = block([[covariance(x, y) for y in lower] for x in upper])
        return chain.then(blocks, "the blocks are the covariances of the parts")
    moving = [plus(*(y for y in summands(x) if board.degree(y))) for x in (u, v)]
    if moving != [u, v] and all(x.op in ("ref", "select", "var") for x in moving):
        return chain.then(covariance(*moving), "adding a constant does not change a covariance")
    (x, rows), (y, cols) = (
        (w.args[0], w.args[1]) if w.op == "select" and w.args[0].shape.cols is ONE else (w, None)
        for w in (u, v)
    )
    if rows or cols:
        return chain.then(selected(covariance(x, y), rows, cols), "read it off the covariance matrix")
    origins = listed(f"`{x}`" for x in sorted(sources([u, v], board.scope)))
    if u == v:
        board.hint(
            f"{quoted(u)} is linear in {origins}, so use the rule for the covariance of a linear function"
        )
    else:
        board.hint(f"both are linear in {origins}, and a covariance is linear in each argument")
    if named := _in_standard_names(board, u, v):
        left, right = named
    elif (ours := in_parts(board, u)) and (theirs := in_parts(board, v)):
        left, right = ours, theirs
    elif len(shared := random_leaves(board, meaning(u))) == 1 and shared == random_leaves(board, meaning(v)):
        left, right = linear(board, u), linear(board, v)
    elif u in random_leaves(board, meaning(v)) and len(random_leaves(board, meaning(v))) == 1 and u != v:
        left, right = Affine([(eye(u.shape.rows), u)], zero(u.shape)), linear(board, v)
    else:
        left = linear(board, u, in_declared=u != v and v.op != "var")
        right = left if u == v else linear(board, v, in_declared=True)
    pairs = [(A, covariance(x, y), B) for A, x in left.parts for B, y in right.parts]
    apart = [found[1] for _, C, _ in pairs if (found := _declared(board, C)) and is_zero(found[0])]
    pairs = [pair for pair in pairs if not ((found := _declared(board, pair[1])) and is_zero(found[0]))]
    if len(pairs) == 1 and _is_the_rule(board, chain.start, pairs[0]):
        _from_the_definition(board, chain, pairs[0])
        rule = "the definition of covariance"
    elif all(
        not monomial(x).word and abs(monomial(x).weight) == 1 and not monomial(x).above
        for A, _, B in pairs
        for x in (A, B)
    ):
        rule = (
            "a covariance is linear in each argument"
            if len(pairs) != 1 or apart
            else "adding a constant does not change a covariance"
        )
    elif len(pairs) > len(left.parts):
        rule = "a covariance is linear in each argument, with the fixed matrices on the right transposed"
    elif u == v and all(monomial(x).word == () for x, _, _ in pairs):
        rule = "a fixed factor comes out squared"
    elif u == v:
        rule = "a fixed matrix comes out on the left, and its transpose on the right"
    elif len(pairs) > 1:
        rule = "a covariance is linear in each argument"
    else:
        rule = "a fixed matrix comes out on its own side, transposed on the right"
    result = plus(
        zero(chain.start.shape), *(monomial(times(A, C, board.neat(flip(B)))).term for A, C, B in pairs)
    )
    apart = [f"{x}, so there is no cross term" for x in dict.fromkeys(apart)]
    return chain.then(result, "; ".join([rule, *apart]))


def _in_standard_names(board: Board, u: Term, v: Term) -> tuple[Affine, Affine] | None:
    """Both as sums of the scalars that they show, if standard results give the covariances of those."""
    leaves = [random_leaves(board, x) for x in (u, v)]
    if leaves == [[u], [v]] or not all(x.op == "ref" and x.shape.is_scalar for part in leaves for x in part):
        return None
    for x, y in product(*leaves):
        if not any(finding.uses(board, (C,), [C]) for C in (covariance(x, y), covariance(y, x))):
            return None
    left, right = (
        Affine([(board.neat(coefficient(whole, x)), x) for x in part], zero(whole.shape))
        for whole, part in zip((u, v), leaves, strict=True)
    )
    return left, right


def _is_the_rule(board: Board, moment: Term, pair: tuple[Term, Term, Term]) -> bool:
    """Whether the claim is itself the rule for the covariance of A y and B z."""
    A, C, B = pair
    found = _declared(board, C)
    return bool(found and found[0].op == A.op == B.op == "var" and _is_claimed(board, moment))


def _from_the_definition(board: Board, chain: Chain, pair: tuple[Term, Term, Term]) -> None:
    A, C, B = pair
    u, v, d, e = (minus(x, mean(x)) for args in (chain.start.args, C.args) for x in (args[0], args[-1]))
    board.idea("subtract the mean, and take the fixed matrices out of the expectation")
    chain.then(mean(times(u, flip(v))), "the definition of covariance")
    centred = [equal(u, times(A, d)), equal(v, times(B, e))]
    chain.then(mean(times(A, d, flip(e), flip(B))), listed(map(quoted, centred)))
    chain.then(times(A, mean(times(d, flip(e))), flip(B)), "a mean is linear")


def _of_levels(board: Board, chain: Chain, u: Term, v: Term) -> Chain:
    """Of declared vectors, where the mean of one is random."""
    order = [x.name for x in board.scope.variables]
    later = max(u, v, key=lambda x: order.index(x.value))
    given, noise = board.scope.variable(later.value).law
    before = listed(f"`{x}`" for x in sorted(sources([given], board.scope)))
    why = f"{quoted(later)} is {quoted(given)} plus noise that is uncorrelated with {before}"
    if later.shape.cols is not ONE:
        raise NoWay
    if u == v:
        return chain.then(plus(covariance(given), noise), why)
    return chain.then(covariance(given, v) if later == u else covariance(u, given), why)


def _as_form(board: Board, q: Term) -> Bilinear:
    """Without its constant, and with a line that says so unless that is plain."""
    has_sums = any(x.op == "add" and x.shape.is_scalar and board.degree(x) > 1 for x in visible(meaning(q)))
    parts = summands(board.expander.expanded(meaning(q), keep_vectors=True)) if has_sums else [q]
    random = [x for x in parts if board.degree(x)]
    form = quadratic(board, plus(*random))
    if not board.routine.alike(form.term, plus(*random)) or holds_any(q, ["sum"]):
        board.write(calculation(board, plus(*random), form.term))
    return form


def _of_forms(board: Board, chain: Chain, u: Term, v: Term) -> Chain:
    if board.degree(v) < 2:
        return chain.then(flip(covariance(v, u)), "transposing exchanges the arguments")
    t, y, B, _ = _as_form(board, v)
    s, x, A, _ = (t, y, B, y) if u == v else _as_form(board, u) if board.degree(u) > 1 else (UNIT, u, UNIT, u)
    if x == y and length(y) > LONGEST_UNNAMED:
        x = y = board.name(y, "uwdr")
    C = covariance(x, y)
    if board.degree(u) == 1:
        rule = "for normal vectors, `Cov[w, u' A u] = 2 Cov[w, u] A E[u]`"
        result = times(number(2), t, C, B, mean(y))
    else:
        rule = "for a normal vector with mean `m` and covariance `V`, "
        rule += (
            "`Var[u' A u] = 2 tr(A V A V) + 4 m' A V A m`"
            if u == v
            else "`Cov[u' A u, u' B u] = 2 tr(A V B V) + 4 m' A V B m`"
        )
        inner = times(A, C, B, covariance(y, x))
        traced = times(number(2), inner if inner.shape.is_scalar else call("tr", inner))
        result = times(s, t, plus(traced, times(number(4), flip(mean(x)), A, C, B, mean(y))))
    if y.op == "var" and B.op == "var" and t == s == UNIT and not is_zero(value(board, mean(y))[0]):
        rule = _centred(board, chain, u, Bilinear(s, x, A, x), Bilinear(t, y, B, y))
    else:
        board.idea("write it as a quadratic form in a normal vector, whose variance is known")
    return chain.then(board.neat(result), rule)


def _centred(board: Board, chain: Chain, u: Term, first: Bilinear, second: Bilinear) -> str:
    """The steps that derive the rule, where the claim is the rule itself. Returns the last reason."""
    fourth = ", and Isserlis' theorem gives the fourth" if board.degree(u) > 1 else ""
    board.idea(f"centre the vector: its odd moments vanish{fourth}")
    y, m = second.left, value(board, mean(second.left))[0]
    d = board.name(minus(y, m), "dwzu")

    def parts(A: Term) -> tuple[Term, Term]:
        return times(flip(d), A, d), times(number(2), flip(m), A, d)

    square, cross = parts(second.middle)
    constant = f"put {quoted(equal(y, plus(m, d)))}, multiply out, and drop the constant"
    odd = f"the third moments of the centred normal {quoted(d)} vanish"
    if board.degree(u) == 1:
        chain.then(covariance(u, plus(square, cross)), constant).then(covariance(u, cross), odd)
        return "a covariance is linear in each argument"
    ours = parts(first.middle)
    chain.then(covariance(plus(*ours), plus(square, cross)), constant)
    chain.then(plus(covariance(ours[0], square), covariance(ours[1], cross)), odd)
    name = d.value
    return (
        f"for the first term, sum Isserlis' formula `Cov[{name}[i] {name}[j], {name}[k] {name}[l]] = "
        "V[i, k] V[j, l] + V[i, l] V[j, k]` over the entries, where `V = "
        f"Cov[{name}]`; the second is linear in `{name}`"
    )


def _conditional(board: Board, moment: Term) -> Chain:
    inner, *given = moment.args
    u, w, v = inner.args[0], inner.args[-1], stacked(given)
    if any(board.degree(x) > 1 for x in inner.args) or inner.op not in ("E", "Cov", "Var"):
        raise NoWay
    is_pair = (u.op == v.op == "var" and board.scope.correlations) or (is_part(u) and is_part(v))
    if is_pair and u == w:
        return _by_the_residual(board, moment, u, v)
    board.idea("jointly normal vectors are conditioned by regression")
    gain = times(covariance(u, v), inverse(covariance(v)))
    if inner.op == "E":
        return Chain(moment).then(
            plus(mean(u), times(gain, minus(v, mean(v)))), "the conditional mean of jointly normal vectors"
        )
    schur = minus(covariance(u, w), times(gain, covariance(v, w)))
    return Chain(moment).then(
        schur, "the conditional covariance of jointly normal vectors is the Schur complement"
    )


def _by_the_residual(board: Board, moment: Term, u: Term, v: Term) -> Chain:
    """Derives the formula, where the claim is about a pair whose covariances are declared."""
    board.idea(
        f"take from {quoted(u)} its regression on {quoted(v)}: what is left is independent of {quoted(v)}"
    )
    gain = board.neat(times(value(board, covariance(u, v))[0], inverse(value(board, covariance(v))[0])))
    w = board.name(minus(u, times(gain, v)), "wze")
    if covariance(w, v) not in board.page.values:
        value(board, covariance(w, v))
        board.say(f"So {quoted(w)} and {quoted(v)}, being jointly normal and uncorrelated, are independent.")
    split = quoted(equal(u, plus(w, times(gain, v))))
    why = (
        f"{split}, where {quoted(w)} is independent of {quoted(v)} and the second term is fixed given "
        f"{quoted(v)}"
    )
    if moment.args[0].op == "E":
        return Chain(moment).then(plus(mean(w), times(gain, v)), why)
    apart = (
        f"{quoted(w)} differs from {quoted(u)} by a function of {quoted(v)}, with which it is uncorrelated"
    )
    return Chain(moment).then(covariance(w), why).then(covariance(w, u), apart)
