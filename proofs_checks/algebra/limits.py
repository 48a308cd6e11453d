"""The caps on rewriting, matching and factoring. Those of the search for a proof are in prover/limits.py."""

BACKSTOP = 60.0  # CPU seconds, against runaway input; the largest budget of work takes about one
FIRST_DOUBT = 30_000  # the work after which a search for a counterexample starts to keep pace

# Completion, by level of effort.
LONGEST_OVERLAP = (8, 11, 16)
MOST_RULES = (70, 200, 400)
COMPLETION_WORK = (6_000, 40_000, 150_000)  # for one call
SHORT_OVERLAP = 4  # is worked through however many rules there are

# Overlaps around a trace.
LONGEST_CYCLIC_RULE = 5
MOST_CYCLIC_RULES = 50
MOST_TRACES = 60  # in one round

LARGEST_WRITTEN = 200  # nodes of a subterm that the matcher knows as it was written
LONGEST_SPLIT_SUM = 3  # terms of a sum that it takes apart however it was written

# What FLINT is asked to factor.
MOST_SCALARS = 12
MOST_FACTORED_TERMS = 200
