"""From a certificate to a derivation, where no method of a textbook applies.

A certificate is a long list of small steps on multiplied-out polynomials. `record` reads it, and takes from
it the equations worth citing. `proofs_checks.algebra` looks for a short way from one side to the other, and
writes each stage in the claim's own names.
"""
