"""Exact instances: evaluation, the one generator, and the search for the smallest counterexample.

    finding = Search(claim, claim.statement.links[0]).run("thorough")

A `Finding` has a `counterexample` and the fact that `failed`, or else an `example`, the count of `instances`
and their `sizes`. A hypothesis must be rigorously true, and a conclusion that an enclosure cannot decide
counts as having held. `evaluate` and `holds` judge one term or fact at an `Instance`, and `draw` makes one.
All else that needs instances takes them from a `Pool`. No code is shared with the kernel or the prover.

Limits:

- Instances are rational, and nonlinear equations with few rational solutions, such as A'A = 3 I, may get
  none. A hypothesis of a t or an F is met only by chance.
- A term has at most 250,000 entries, and a sum 1,000 terms with those inside it. A matrix past 12 rows or
  columns is drawn as a dense 4 x 4 corner and a diagonal, or as a pattern.
- A value is `Undecided` if it needs over 40 distinct eigenvalues of one block, a product in a moment with
  over 500,000 pairs of terms or 10 million entries, a logarithm beyond 5,000, the `ginv` of an irrational
  matrix, or a derivative in over 141 entries, of over 20,000 operations, or through a conditional moment of
  anything but affine columns.
- A quantifier is argued over 128 entries in all, on a lattice of 600 points, and to degree 60 in one scalar.
  A law or an inverse that varies with a bound vector is not argued.
"""

from proofs_checks.exact.choices import Choices, Seeded
from proofs_checks.exact.evaluation import Point, evaluate
from proofs_checks.exact.generator import Generator, draw
from proofs_checks.exact.instance import Instance, Undecided, Undefined
from proofs_checks.exact.pool import Pool
from proofs_checks.exact.refutation import completed, first_false
from proofs_checks.exact.screening import Screen, Sifted
from proofs_checks.exact.search import Finding, Search
from proofs_checks.exact.stating import holds, truth

__all__ = [
    "Choices",
    "Finding",
    "Generator",
    "Instance",
    "Point",
    "Pool",
    "Screen",
    "Search",
    "Seeded",
    "Sifted",
    "Undecided",
    "Undefined",
    "completed",
    "draw",
    "evaluate",
    "first_false",
    "holds",
    "truth",
]
