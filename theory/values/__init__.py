"""The values of formulas at arrays. It imports NumPy, so a Model imports it only when a formula is called.

An input is anything that NumPy converts. A vector has one axis or two, and a `diagonal` matrix may be its
diagonal. Sizes that the arrays do not settle, and the parameters of a define, are passed by name. A random
vector is passed as its observed value. Pandas objects are never aligned: it is a ValueError if two label one
size differently, though default labels yield to others. NaN and infinity are ValueErrors too, and a missing
or unknown name is a TypeError. `ginv` is the Moore-Penrose inverse.

`exact` takes integers, Fractions, Decimals, and floats as the decimals that they print as. It raises at an
irrational step, so a matrix root or an eigenvalue needs all the eigenvalues to be rational.

Each hypothesis whose names were all passed is checked, so leave out a dear one that the formula does not
need. An equation may be missed by 1e-9 of the size of its terms, or 1e-5 with a float32 input. A matrix is
singular if its condition number, once rows and columns are rescaled, is above 4.5e15.
"""
