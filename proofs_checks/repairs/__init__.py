"""The true statements that are nearest to a false one: likely edits, and forgotten hypotheses.

`search` finds them, and `offers` checks stored ones again without loading the search.
"""
