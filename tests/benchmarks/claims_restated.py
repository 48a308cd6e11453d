"""Whether a proved claim only says again what the kernel takes on trust. A helper of claims.py."""

from proofs_checks.kernel import library
from proofs_checks.kernel.rules import RULES
from theory.language import Property, Relation, Term, show

ZERO = Term("zeros")
SIZED = ("identity", "zeros", "ones", "size", "sizepower")  # their values are sizes, which may be any
FLIPPED = {"<=": ">=", "<": ">"}


def trusted():
    return library("laws") | library("theorems")


def spellings(fact):
    """The fact as trees, the usual one first."""
    if isinstance(fact, Property):
        A = fact.term
        symmetric, semidefinite = Term("=", (A, Term("transpose", (A,)))), Term(">=", (A, ZERO))
        usual = {"symmetric": symmetric, "positive semidefinite": semidefinite, "nonnegative": semidefinite}
        return [usual.get(fact.name) or Term(fact.name, (A,))]
    if not isinstance(fact, Relation):
        return [Term(show(fact))]  # a quantifier or a distribution matches only its own words
    if fact.op in FLIPPED:
        return [Term(FLIPPED[fact.op], fact.terms[::-1])]
    orders = [fact.terms, fact.terms[::-1]] if fact.op in ("=", "!=") else [fact.terms]
    return [Term(fact.op, terms) for terms in orders]


def bare(term):
    if term.op == "ref":
        return bare(term.args[0])
    if term.op == "number" and term.value == 0:
        return ZERO
    op = "mul" if term.op == "scale" else term.op
    return Term(op, tuple(map(bare, term.args)), None if op in SIZED else term.value)


def matches(pattern, term, names):
    """Whether the term is the pattern with something put for each variable, which `names` records."""
    if pattern.op == "var":
        return names.setdefault(pattern.value, term) == term
    alike = (pattern.op, pattern.value, len(pattern.args)) == (term.op, term.value, len(term.args))
    return alike and all(matches(*pair, names) for pair in zip(pattern.args, term.args, strict=True))


def all_match(wanted, names):
    """Whether each pattern matches one of its facts, with one meaning for each variable."""
    if not wanted:
        return True
    (pattern, facts), *rest = wanted
    return any(
        matches(bare(spellings(pattern)[0]), bare(tree), more := dict(names)) and all_match(rest, more)
        for fact in facts
        for tree in spellings(fact)
    )


def is_written_in_the_library(conclusion, hypotheses):
    return any(
        all_match([(stated, [conclusion]), *((need, hypotheses) for need in link.premises)], {})
        for law in trusted().values()
        for link in law.statement.links
        for stated in link.conclusions
    )


def is_one_instance(certificate):
    """Whether the proof does nothing but put hypotheses into one trusted claim."""
    steps = [step for link in certificate["links"] for step in link["steps"]]
    used = {
        step[1] if step[0] == "instance" else None for step in steps if step[0] in RULES.keys() - {"given"}
    }
    return len(used) == 1 and used <= trusted().keys()


def restates(result):
    claim = result.claim
    return result.verdict == "proved" and (
        is_one_instance(result.certificate)
        or all(
            is_written_in_the_library(conclusion, [*claim.scope.hypotheses, *link.premises])
            for link in claim.statement.links
            for conclusion in link.conclusions
        )
    )
