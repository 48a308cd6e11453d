"""The true statements that are nearest to a false one: likely edits, forgotten hypotheses, known results.

`search` finds them, and `offers` checks stored ones again without loading the search.

There are three sources. Guesses undo a slip or add a hypothesis (`edits`, `slips`, `forgotten`). The results
of a course (`course_rules`) are put into the author's names (`instantiating`) as a claim (`recalling`) or as
a define (`redefining`). Values, laws and conditions are worked out (`derived`, `fitting`). Notes use only
guesses and fitted laws. All have prices on one scale, in part by how alike two statements read (`likeness`).

Likeliest first, an edit is of the direction of an order, a transpose, an inverse, a sign, a similar name, the
order of factors, a power, a count such as n - p, or a missing factor. A hypothesis is that something is
nonzero, symmetric or of full rank, that two matrices commute, a range, an order, a mean of 0, or what a known
result needs. What is worked out is the value of a moment, a derivative or another left side, a missing term,
the right law or scale, or the condition that `when` finds.

The cheapest candidate always takes the next of these tests, and most fail the first:

1. Before it is typed, it is evaluated at the counterexample and at instances that all candidates share. An
   order is also tried with the variables in units far apart, since many false ones hold at whole numbers.
2. It must hold at instances of its own, one of which has no variable zero but by a null hypothesis.
3. It must hold near the counterexample, where a statement that is nearly as false fails too.
4. The kernel must accept an outright proof of its text, as that is read back.

`trivial` and `merit` bar a candidate that says nothing, and `subject` and `merit` rank last one that is
beside the point. A repair keeps its certificate and an instance, so both witnesses check a cached one again.
"""
