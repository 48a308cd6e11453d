"""Property-based tests of numerical code against formulas. The public names are those of `proofs_checks`.

Nothing is imported here, because pytest imports this package in every run, for its plugin.
"""
