"""Property-based tests of numerical code against formulas. The public names are those of `proofs_checks`.

Nothing is imported here, because pytest imports this package in every run, for its plugin.

The cases are exact instances of the hypotheses. Some have entries of 32 bits, which single precision cannot
hold. Seven in ten are put in other units (`scaling`), which exposes an absolute jitter or cut-off. A formula
that cannot be rescaled, such as (I + A)^-1, is tried near unit scale only, where a jitter below about 1e-9
passes. Ordinary inputs have condition numbers up to 2^12, or 2^18 if they are semidefinite.

The tolerance of an entry is the sum of three parts. The figures in brackets are for single precision.

- Conditioning: 32 times the worst of three evaluations with noise of 2^-44 (2^-22) in every input and step.
  It allows for cancellation, and for the root of a singular matrix.
- A floor of 2^-30 (2^-16) of the largest entry, well above this precision and below the next.
- Other routes: 2^-46 h (2^-21 h) of the largest entry, since a rearrangement may lose what the formula does
  not. h is the squared condition number of a matrix that is inverted, that of an input times the ratio of two
  terms that are added, or the ratio of an exponential to 1.

A case is set aside if that sum passes a thousandth (1/32) of the answer, or if rounding blurs a rank, and a
hard case also if it is missed by less than 64 (2) times its tolerance. A fact is judged against the size of
its terms. Before a result fails, `scatter` may excuse an error below 2^-16 (2^-9) that jumps about as
rounding does. Last, `twins` asks that the cases could have shown a fault, so 1e15 I + A is a ValueError for
any function.
"""
