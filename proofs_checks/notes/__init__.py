"""Checks lecture notes as they are written.

`following` walks the notes and learns from them, `readings` finds a reading in which a link holds, `guessing`
vets its guesses, `blaming` says whether one that fails is the author's slip, and
`checking` has the verdicts confirmed. `scalars` and `rewriting` take up the links that are left.
"""

from proofs_checks.notes.checking import check_notes
from proofs_checks.notes.drafting import draft
from theory.notes.books import files_read

__all__ = ["check_notes", "draft", "files_read"]
