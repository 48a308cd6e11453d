"""From a certificate to a derivation that a person would write.

A certificate is a long list of small steps on multiplied-out polynomials. `record` reads it, `equations`
takes from it and from the hypotheses the equations worth citing, `calculation` looks for a short way from
one side to the other by those, and `folding` writes each stage in the claim's own names.
"""
