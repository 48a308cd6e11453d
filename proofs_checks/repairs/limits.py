"""Every cap on the search for repairs. Work is counted as the prover and the exact evaluator count it."""

from proofs_checks.prover import Budget

MOST_REPAIRS = 3
RUNNER_UP = 0.08  # how much dearer than the best repair another may be
DEAREST = 3.05  # the price past which a repair is beside the point
LARGEST_CLAIM = 400  # symbols
MOST_EDITS, MOST_PAIRS = 4_000, 600
TYPING_WORK = 40_000  # symbols, over all the candidates
WORK_ON_FRESH, INSTANCE_WORK = 300_000, 400_000  # after which no candidate is started, and none is finished
SLOW = 75_000  # the work after which whoever waits is told that the search has become slow

# The instances that all candidates share.
NEAR_POINTS, FAR_POINTS = 6, 32  # the later ones are in units far apart, and are for orders
MOST_POINTS = 60
BENCH_WORK = 12_000
SCREENING_WORK = 20  # counted for each candidate, beside its arithmetic

# The instances of one candidate, before and after a proof has failed.
NEAR_DRAWS = 12
COMPARED_POINTS = 3  # at which two repairs are compared
GLANCE, FIRST_LOOK, SECOND_LOOK = 800, 2_500, 8_000
LONGER_IF_SCARCE = 3  # times the work, where no instance so far is dense, or each has a variable zero
POOL_WORK = 300  # counted for setting them up

# Nine in ten of the proofs that succeed take a third of the least budget. A failure takes all of it.
MOST_FAILURES, FIRST_BUDGET, LATER_BUDGET = 3, Budget(3, 120_000), Budget(1, 45_000)
LIKELY, LIKELY_BUDGET = 1.6, Budget(3, 800_000)  # for a first edit so cheap that it is almost surely right
LIKELY_EQUATION = 2.0  # few equations hold by chance

MOST_DERIVED, DERIVED_LOOK = 3, 3000  # values or conditions that are tried, and the work to refute each
ALLOWANCE = 70_000  # products of terms, to work one out. The condition for ridge regression takes 62,000.
LONGEST_CONDITION = 120  # characters
LONGEST_SUM = 9  # terms, of a product that is multiplied out
LONGER_VALUE = 6  # symbols more than the author's, for a value in the author's names

# The rules of a course.
MOST_BOUND_NAMES = 14  # of the claim, that a rule's variables may stand for
MOST_MATCHES, MOST_BINDINGS = 6, 24  # of one rule: by the form of a side, and by shapes alone
DEAREST_RECALLED = 2.5
MOST_REDEFINED = 3  # of the defines that a claim uses
