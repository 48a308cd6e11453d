"""The step at which a false claim breaks, and all the parts of a lesson at once."""

from proofs_checks.engine.results import Result
from proofs_checks.exact import Pool, Search
from proofs_checks.lessons.contents import Failure, Lesson
from proofs_checks.lessons.examples import work_out_failure, worked_example
from proofs_checks.lessons.proofs import proof
from proofs_checks.lessons.weakening import needs
from proofs_checks.prover import LIGHT
from proofs_checks.repairs.search import outright_proof, repairs
from proofs_checks.repairs.variants import broken, links, stating

EARLIER_STEP_WORK = 20_000


def failure(result: Result) -> Failure | None:
    """The first step of a refuted claim that is false. It may come before the one that refuted the claim."""
    claim, instance, failed = result.claim, result.counterexample, result.failed
    if claim.statement is None or instance is None or failed is None:
        return None
    point = Pool(claim).point(instance)
    link = next(link for link in links(claim) if broken(point, link) == failed)
    sound = []
    for fact in link.conclusions[: link.conclusions.index(failed)]:
        step = stating(claim, link.premises, fact)
        if outright_proof(step, LIGHT):
            sound.append(fact)
            continue
        found = Search(step, links(step)[0], work=EARLIER_STEP_WORK).run("thorough").counterexample
        if found and set(found.sizes) >= set(instance.sizes):
            instance, failed = found, fact
            break
    place = next(place for place, fact in enumerate(claim.statement.facts) if fact == failed)
    return Failure(work_out_failure(claim, instance, failed, link.premises), link, place, tuple(sound))


def lesson(result: Result) -> Lesson:
    """Each part that the verdict allows. Repairs that the result already has are kept.

    No others are sought for notes, since only the reader knows which guesses a repair needs.
    """
    mended = result.repairs if result.repairs or result.hypotheses is not None else repairs(result)
    return Lesson(result, proof(result), worked_example(result), needs(result), failure(result), mended)
