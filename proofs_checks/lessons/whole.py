"""All the parts of a lesson at once."""

from proofs_checks.engine.results import Result
from proofs_checks.lessons.examples import failure, worked_example
from proofs_checks.lessons.parts import Lesson
from proofs_checks.lessons.proofs import proof
from proofs_checks.lessons.weakening import needs
from proofs_checks.repairs.search import repairs


def lesson(result: Result) -> Lesson:
    """Each part that the verdict allows. Repairs that the result already has are kept."""
    mended = result.repairs or repairs(result)
    return Lesson(result, proof(result), worked_example(result), needs(result), failure(result), mended)
