"""The claims above in a section, which a proof may cite."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from proofs_checks.lessons.working.board import Board
from proofs_checks.prover import LIGHT
from proofs_checks.repairs.search import outright_proof
from proofs_checks.repairs.variants import links
from theory.language import Claim, Fact, Quantified, Relation


@lru_cache(maxsize=256)
def _is_proved(claim: Claim) -> bool:
    return outright_proof(claim, LIGHT) is not None


def _with_ends(facts: Sequence[Fact]) -> list[Fact]:
    """With the equation between the start of each chain of equations and each later term of it."""
    found = list(facts)
    for fact in facts:
        if isinstance(fact, Relation) and fact.op == "=":
            starts = [
                x.left for x in found if isinstance(x, Relation) and x.op == "=" and x.right == fact.left
            ]
            found += [Relation("=", x, fact.right) for x in starts]
    return found


def earlier(board: Board) -> dict[Fact, Claim]:
    """What the claims above in the section conclude, from no premise but ours. They may be false."""
    claims = board.claim.scope.section.claims
    if all(x.name != board.claim.name for x in claims):
        return {}
    return {
        board.renamed(fact): claim
        for claim in takewhile(lambda x: x.name != board.claim.name, claims)
        for link in links(claim)
        if not claim.slip and set(link.premises) <= set(board.link.premises)
        for fact in _with_ends(link.conclusions)
        if not isinstance(fact, Quantified)
    }


def cites(board: Board, *facts: Fact) -> bool:
    """States the facts, if each is in an earlier claim that the kernel proves."""
    above, found = earlier(board), []
    for fact in facts:
        twins = (claim for x, claim in above.items() if _is_twin(board, fact, x) and _is_proved(claim))
        if (claim := next(twins, None)) is None:
            return False
        found.append(claim)
    for fact, claim in zip(facts, found, strict=True):
        board.state(fact, f"proved above, as {claim.name}")
        board.learn(fact, "from above")
    return True


def _is_twin(board: Board, fact: Fact, other: Fact) -> bool:
    if not isinstance(fact, Relation) or not isinstance(other, Relation) or fact.op != other.op:
        return fact == other
    ways = (other.terms, other.terms[::-1]) if fact.op == "=" else (other.terms,)
    return any(all(map(board.routine.same, fact.terms, way)) for way in ways)
