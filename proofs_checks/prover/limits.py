"""Every cap on the search for a proof. A tuple has one entry for each level of effort.

Work is in the units of `SearchMeter`. The caps on rewriting are in algebra/limits.py.
"""

from proofs_checks.algebra.budget import Budget

FULL = Budget(2, 750_000)
MODERATE = Budget(2, 150_000)
LIGHT = Budget(1, 80_000)
RESTOCKING = Budget(2, 5_000_000)

# The work of one attempt.
TACTIC_WORK = (40_000, 150_000, 150_000)  # one tactic or extension
EXISTENCE_WORK = (30_000, 100_000, 150_000)  # showing that one written term exists
GUESS_WORK = (0, 10_000, 20_000)  # a fact that may help
ZERO_SUM_WORK = (0, 15_000, 30_000)  # finding that a hypothesis is a vanishing sum of squares
SUBGOAL_WORK = (0, 25_000, 50_000)  # a goal that would settle the one in hand
PAIR_WORK = (0, 50_000, 100_000)  # the order that compares two products of determinants
BOUNDS_WORK = (0, 60_000, 150_000)  # the two inequalities that make an equation
CASE_WORK = (0, 3_000, 60_000)  # both cases of one split
ABSURDITY_WORK = (6_000, 26_000, 46_000)  # showing that one positive thing is at most zero
LETTER_WORK = 20_000  # all that is learnt of one letter, or by one trigger
FACT_WORK = 100_000  # taking in one hypothesis, or one conclusion that has been proved
PRECEDENT_WORK = 30_000  # the hypotheses of one instance of an earlier claim
REMAINDER_WORK = 20_000  # reducing what could not be proved, to show it
DOUBT_WORK = 3_000  # looking for an instance at which a written term does not exist
GLANCE_WORK = 500  # the same, before any proof that it does is tried

# Shares of the work that is left.
EXISTENCE_SHARE = 1 / 4
NUMERATOR_SHARE = 0.4  # to show that the denominator of a t or F hypothesis is a chi-squared
PENROSE_SHARE = 1 / 3  # checking a claimed Moore-Penrose inverse
EARLY_SHARE = 1 / 2  # the first two levels
ADVICE_SHARE = 1 / 5  # applying earlier claims
ADVISED_SHARE = 1 / 3  # the first two levels again, with what they say
UNADVISED_SHARE = 4 / 5  # the last level without it

# Depths.
DEEPEST_SUBGOAL = 12
DEEPEST_CASE = 2  # suppositions, one inside another
DEEPEST_UNFOLDING = 3  # of the facts in a sum of squares into their own squares
DEEPEST_FACE = 4  # restrictions of a Gram program to a face of its cone
DEEPEST_CLEARING = 4  # inverses or denominators that are multiplied away, one after another
LONGEST_STRIPPED = 3  # letters that are removed from the start of an equation
HIGHEST_NILPOTENT = 4
MOST_COMMUTING_FACTORS = 3

# Rounds, in each of which an extension works on what the last one added.
EXTENSION_ROUNDS = (1, 3, 3)
LAW_ROUNDS = (5, 6, 8)
LEMMA_ROUNDS = 3
DETERMINANT_ROUNDS = 8

# The terms of a polynomial that is still worth a guess.
SHORT = 4
MEDIUM = 8
LONG = 12
LONGEST_SQUARED = 60
LONGEST_DOUBLED = 24  # letters of a word in an order whose sides are squared
SHORT_RULE = 3  # letters of a rule whose words are in play

# How many are tried, the earliest or simplest first.
MOST_FACTORS = 3  # scalar factors of a polynomial, or inverses to clear
MOST_SPLITS = 5  # ways to take one matrix apart
MOST_CASES = 6  # scalars to split on
MOST_WEIGHTS = 6  # facts to serve as the F of Z' F Z, or matrices to serve as its Z
MOST_STRICT_FACTS = (2, 4, 6)  # to contradict
MOST_PAIRED = 8  # things that are tried two at a time
MOST_PAIRED_LETTERS = 12
MOST_FACTS = 30  # that may vanish
MOST_RULES_TRIED = (0, 40, 80)  # for cancelling
MOST_IN_PLAY = 60  # rules or pieces of traces that are searched for laws to apply
MOST_LETTERS = 150  # after which laws are applied for only one round
MOST_DETERMINANTS = (16, 36, 60)
MOST_RANKS = 30
MOST_SIGNED = 20  # determinants whose sign is looked for
MOST_POWERS = 20  # in one round
MOST_ADDED_RANKS = 5  # in the hypotheses, for Cochran's theorem
MOST_INNER_INVERSES = 30
MOST_MATCHES = 6  # of one earlier claim, or of a trigger for each subject
MOST_PRODUCTS = (0, 10, 20)  # of commuting facts
MOST_INEQUALITIES = (0, 14, 28)  # instances of Cauchy-Schwarz in one sum of squares

# Logarithms and exponentials.
LOGARITHM_ROUNDS = 20
MOST_LOGGED_FACTORS = 40  # of a product whose logarithm is taken
SMALL_PRIME_BITS = 15  # of the primes that are taken out of a number
HIGHEST_RADICAL = 12
MOST_TANGENTS = 3  # logarithms or exponentials that are compared two at a time

# The oracle's assorted instances, and the work of its hostile ones, grow each time that the work doubles.
ORACLE_STEP = 10_000
ORACLE_DRAWS = ((3, 0), (5, 0), (8, 0), (8, 1_000), (12, 3_000))
MOST_HOSTILE = 24

# Indices.
SUMMAND_WORK = (15_000, 60_000, 120_000)  # one guess at the terms of a sum
MOST_GENERIC = 2  # generic indices in one goal
MOST_SPECIALISATIONS = 9  # of one fact about every index

# Fixed sizes.
MOST_ENTRIES = 36
LARGEST_DETERMINANT = 5
LARGEST_MINORS = 3  # of a semidefinite matrix whose minors become facts
MOST_EXPANDED_TERMS = 8000  # of one determinant

# Sums of squares.
WIDEST_GRAM = (24, 30, 36)  # elements of one block
MOST_UNKNOWNS = (1500, 3000, 5000)  # in all the blocks
MOST_WORDS = 1500
MOST_MULTIPLIERS = 1500
LONGEST_DIVIDED = 9  # letters of a scalar monomial whose divisors are all tried
MOST_QUOTIENTS = 40  # divisors of the goal's scalars, and facts' scalars to divide them by
SOLVER_ITERATIONS = 40

# Earlier claims.
MOST_PRECEDENTS = 12  # that are applied to one claim
MOST_CANDIDATES = 24  # that are asked whether they are proved
NEAREST_PRECEDENTS = 4  # that are candidates whatever they say
DEEPEST_OUTLINE = 3

# Quantifiers.
DEEPEST_STATEMENT = 5
STATEMENT_ROUNDS = 3  # of statements that come out of statements
MOST_INSTANCES = (2, 6, 10)  # of a `for all`, for each letter that it binds
MOST_SOLUTIONS = 8  # of the equations in a `for some`
MOST_GUESSES = 60  # at a witness, among the terms in play
MOST_WITNESSES = (8, 5, 2)  # that the instances allow, and for which a proof is tried
WITNESS_SHARE = (1 / 20, 1 / 4, 2 / 3)  # of the work that is left, for one of them
SUFFICIENT_SHARE = 4 / 5  # for a proof from a sufficient condition
# Methods.
METHOD_WORK = 250_000  # one method on one goal
PART_WORK = (10_000, 80_000)  # the tactics on one part of a goal, by level
METHODS_SHARE = 2 / 3  # of the work that is left
DEEPEST_PLAN = 4  # methods, one inside another
MOST_BASES = 4  # matrices or pairs whose eigenvalues are tried for one goal
MOST_UNDOINGS = 8  # steps of the search for a left inverse
SIGN_DRAWS = 80  # points at which the sign of a scalar is looked at
MOST_ORDERS = 12  # known ones, the latest first, of which a goal may be a congruence
CLASSIC_WORK = 70_000  # the hypotheses of one named theorem, or the way from it to the goal
MOST_CLASSIC_MATCHES = 8  # of one trigger
MOST_SIMPLIFICATIONS = 8  # of one hypothesis, one after another
MOST_CLEARED_TERMS = 60
GENERALISATION_SHARE = 1 / 3  # of the work that is left
GENERALISATION_WORK = 200_000  # one claim with letters in place of its defines
MOST_GENERALISATIONS = 4
LONGEST_REMAINDER = 160  # characters of what was left to prove; beyond it the conclusion is shown as written
