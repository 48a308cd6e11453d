"""A student's answers, held to the declarations and questions of an exercise.

Nothing that the student declares reaches an answer but defines and unrestricted names. Each answer is put
into the exercise's own question, in the exercise's own scope, and gets its verdict like any claim.
"""

from proofs_checks.homework.exercises import Exercise
from proofs_checks.homework.marking import mark

__all__ = ["Exercise", "mark"]
