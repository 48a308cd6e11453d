"""Searches for certificates. It may be wrong without harm, because the kernel replays whatever it finds.

Each inverse, root, quotient and eigenvalue of a conclusion is first shown to exist, or becomes a condition.
Each conclusion is then attacked at three levels of effort by the `tactics`, which multiply everything out:
rewriting with completion for equations, and sums of squares for orders. Where two levels fail, the `methods`
take the goal apart, the named theorems of classics.claims are tried, and last a letter is put for a define.
Guesses are screened on exact instances, and the search for a counterexample keeps pace. A backstop of 60 CPU
seconds ends a runaway search. Sums of squares are proposed in floating point, so a few certificates differ
between machines.

Most new reasoning is a lemma, and needs no code. State it in lemmas.claims with a trigger (see `triggers`),
or in classics.claims if few claims need it, and run `python -m proofs_checks.prover.restock`.

Write a tactic only where something must be guessed that no pattern shows. It is a function `(context, goal,
level)` that gives a step which proves the goal, or None; an extension adds to what is known. `context.use`
applies a lemma, `context.prove` sets a subgoal, and `context.likely` asks a few instances. Put its caps in
limits.py, list it in `STRATEGY` with its level and the letters that it needs, and add a claim that needs it
to tests/proofs_checks/prover/moves.claims. All moves spend from one budget, so then run
tests/benchmarks/claims.py.
"""

from proofs_checks.algebra.budget import Budget, Doubt, TimedOut
from proofs_checks.prover.limits import FULL, LIGHT, MODERATE
from proofs_checks.prover.link import Stuck
from proofs_checks.prover.precedents import Lemma, Precedents
from proofs_checks.prover.proving import prove

__all__ = [
    "FULL",
    "LIGHT",
    "MODERATE",
    "Budget",
    "Doubt",
    "Lemma",
    "Precedents",
    "Stuck",
    "TimedOut",
    "prove",
]
