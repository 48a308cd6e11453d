"""The stated limits on input. Each is far above what a lecture holds."""

FILE_BYTES = 10_000_000
DECLARATIONS = 2000  # names and assumed facts in one section
NESTING = 100  # operators inside operators, through defines too; a sum is one level, however long
DIGITS = 100  # in one number
DEGREE = 1000  # factors in one product, once powers and defines are written out
NODES = 200_000  # symbols and operators in one expression, once defines are written out
UNSIZED_USES = 200  # in one expression, of defines whose I or 0 takes its size from each use
FIXED_SIZE = 200  # rows or columns, with every size name at 1
SIZE_DEGREE = 6  # size names multiplied together in one size
SIZE_TERMS = 200  # terms in one size
USES = 1000  # in one expression, of defines with parameters
PARAMETERS = 50  # of one define
CORRELATIONS = 50  # pairs of random vectors that one section gives a covariance
SUMS = 4  # sums and products inside one another
DERIVATIVES = 4  # inside one another, where a Hessian counts as two
QUANTIFIERS = 4  # inside one another
INCLUDES = 100  # in one model, whose files may have FILE_BYTES in all
