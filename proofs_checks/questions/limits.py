"""The caps on the search for an answer. Each counts work, so that no answer depends on the machine."""

INSTANCES = 5  # at which terms are compared, each at sizes of its own
SMALLEST_SIZE, SIZE_CHOICES = 3, 6  # in smaller matrices, too much is equal by accident

LONGEST_KNOWN_WORD = 3  # letters of a product that is recognised by its value
MOST_KNOWN_WORDS = 2500
MOST_SCALARS = 16  # whose products are recognised
MOST_PAIRS = 12  # of known terms, that are tried as the two terms of a sum
LARGEST_NUMBER = 200  # above or below, in a coefficient that is recognised

ALLOWANCE = 3_000_000  # products of terms, for one question
MOST_TERMS = 400  # in a polynomial that is shortened
MOST_SEARCHED = 800  # terms of all the polynomials that are taken apart, to shorten one
MOST_BLOCKS = 9  # in an answer
FIRST_DEPTH, DEPTH = 2, 5  # of taking apart. The user's own sums get only the first.
MOST_UNKNOWNS = 40  # of a polynomial that FLINT factors
SHORTEST = 3  # the length of a form that is not worth a search
MOST_MOVED = 20  # terms of a condition, among which the two sides are sought
BARRED = 1000  # the length of a name that the answer may not use

SCREENING_WORK = 2500  # for a counterexample to a sign, a rank or a condition
MOST_SCREENED = 10  # products that vanish where a condition holds
