"""Lecture notes in LaTeX, Markdown and notebooks, read into the claim language. No verdicts.

`books` gives the chapters, each a tree of `document`; `items`, `chains` and `formulas` read it; `clauses`
and `helps` read what is said about it, and `stances` and `extents` whether that holds and for how long;
`knowledge`, `shaping` and `building` turn a link into a claim,
and `expanding` and `equations` into plain algebra.
"""

SUFFIXES = (".tex", ".ltx", ".rnw", ".md", ".markdown", ".rmd", ".qmd", ".ipynb")  # in lower case
