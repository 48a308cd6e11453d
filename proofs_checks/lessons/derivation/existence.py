"""Why each inverse, root and logarithm of a claim exists."""

from dataclasses import replace
from itertools import islice, permutations

from proofs_checks.exact import Pool
from proofs_checks.kernel.setting import obligations
from proofs_checks.kernel.translation import INVERTIBLE, Judgement
from proofs_checks.lessons.derivation.reasons import phrase, since
from proofs_checks.lessons.derivation.record import Record
from proofs_checks.lessons.derivation.signs import Signs
from proofs_checks.lessons.working.notation import equal, flip, inverse, meaning, minus, times
from proofs_checks.repairs.variants import holds_at
from theory.language import Fact, Property, Statement, Term, show, subterms
from theory.language.facts import Quantified

ASSUMED = "assumed: it was not shown to follow from the hypotheses"


def _as_partialled(record: Record, term: Term) -> str:
    """The reason, if it is the Gram matrix of one block of independent columns less its fit on the other."""
    for fact in record.hypotheses:
        if not isinstance(fact, Property) or fact.name != "full column rank":
            continue
        whole = meaning(fact.term)
        if whole.op != "block" or len(whole.args) != 2 or whole.args[0].shape.rows != whole.shape.rows:
            continue
        points = [*islice(Pool(record.claim, record.link).generic(), 2)]
        for W, X in permutations(whole.args):
            left = minus(W, times(X, inverse(times(flip(X), X)), flip(X), W))
            gram = times(flip(left), left)
            if gram.shape == term.shape and points and all(holds_at(x, equal(term, gram)) for x in points):
                what = "squared length" if term.shape.is_scalar else "Gram matrix"
                return (
                    f"it is the {what} of the residual of `{show(W)}` on `{show(X)}`, "
                    f"and the columns of `{show(fact.term)}` are independent"
                )
    return ""


def why_invertible(record: Record, judgement: Judgement, fact: Fact | None = None) -> str:
    """Why the matrix of a judgement is invertible. `fact` is how the claim writes that."""
    signs = Signs(record)
    if judgement in record.givens:
        return since([record.givens[judgement]])
    if isinstance(fact, Property) and signs.poly(fact.term) == judgement.poly:
        if (sign := signs.sign(fact.term)) and sign.strict:
            adjective = "positive" if fact.term.shape.is_scalar else "positive definite"
            form = signs.at_sight(fact.term, True) if not sign.why(True) else since(sign.why(True))
            return phrase(f"it is {adjective}", form)
        if grounds := signs.invertible(fact.term):
            return since(grounds)
    if fact and (reason := _as_partialled(record, fact.terms[0])):
        return reason
    theorem = record.theorems.get(judgement)
    origins = [record.origins[x] for x in record.ancestry(theorem, whole=False)] if theorem else []
    if origins and origins[-1].law == "one_sided_inverse" and not judgement.poly.is_scalar:
        if isinstance(fact, Property) and fact.term.op == "Cov":
            return phrase("it is positive definite", since(record.hypotheses_of(judgement)))
        return since(record.hypotheses_of(judgement)) or "it has a one-sided inverse"
    return record.summary(judgement, otherwise="it is a nonzero multiple of `I`")


def plainly(fact: Fact) -> Fact:
    """An invertible scalar is a nonzero one, and two quantifiers are one."""
    if isinstance(fact, Quantified):
        inner = plainly(fact.body.facts[0])
        if isinstance(inner, Quantified):
            return replace(inner, bound=(*fact.bound, *inner.bound))
        return replace(fact, body=Statement(((inner,),)))
    if isinstance(fact, Property) and fact.name == "invertible" and fact.term.shape.is_scalar:
        return replace(fact, name="nonzero")
    return fact


def _goes_without_saying(record: Record, fact: Fact) -> bool:
    """It is a hypothesis, or all but one, or is arithmetic on sizes and on scalars that are declared."""
    term, judgements = fact.terms[0], record.translator.judgements(fact)
    if isinstance(fact, Quantified):
        return False
    if all(part.shape.is_scalar for part in subterms([term])) or not any(x.poly for x in judgements):
        return True
    is_declared_by_blocks = term.op == "diag" and all(x.op == "var" for x in term.args)
    if is_declared_by_blocks and (sign := Signs(record).sign(term)) and sign.strict:
        return True
    if (
        term.shape.is_scalar
        and (sign := Signs(record).sign(term))
        and sign.strict
        and len(set(sign.why(True))) < 2
    ):
        return True
    turned = [Judgement(x.kind, x.poly.T) for x in judgements]
    stated = [record.givens.get(x) or record.givens.get(y) for x, y in zip(judgements, turned, strict=True)]
    return all(x and not (isinstance(x, Property) and x.name.startswith("full")) for x in stated)


def existence_lines(record: Record) -> list[Fact]:
    lines, seen = [], set()
    for fact in obligations(record.link):
        judgements = record.translator.judgements(fact)
        if fact in record.assumed:
            reason = ASSUMED
        elif tuple(judgements) in seen or _goes_without_saying(record, fact):
            continue
        elif isinstance(fact, Quantified):
            sign = Signs(record).sign(fact.body.facts[0].terms[0]) if fact.nesting == 1 else None
            reason = (
                phrase("it is positive", since(sign.why(True)))
                if sign and sign.strict
                else record.summary(*judgements)
            )
        elif judgements[0].kind == INVERTIBLE:
            reason = why_invertible(record, judgements[0], fact)
        else:
            reason = Signs(record).at_sight(fact.terms[0], len(judgements) > 1) or record.summary(*judgements)
        seen.add(tuple(judgements))
        lines.append(replace(plainly(fact), reason=reason))
    return lines
