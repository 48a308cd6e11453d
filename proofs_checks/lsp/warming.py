"""Imported only by the process that workers are forked from. It loads what each of them would have to."""

import gc
import signal
from importlib import import_module

from proofs_checks.engine.cache import version
from proofs_checks.running import check
from theory import parse

_MODULES = (
    "numpy",
    "platformdirs",
    "proofs_checks.cli",
    "proofs_checks.lsp.claims_jobs",
    "proofs_checks.lsp.notes_jobs",
    "proofs_checks.lsp.workers",
    "proofs_checks.questions",
    "proofs_checks.repairs.search",
    "proofs_checks.reports.text",
)
_SAMPLE = """
let X : n x p, full column rank
claim 0 <= X (X'X)^-1 X' <= I
claim (X'X)^-1 X'X = X'X
"""  # whose proof and repair load the laws and lemmas

signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server ends its workers, and they need print no traceback
for _name in _MODULES:
    import_module(_name)
version()
check(parse(_SAMPLE), jobs=1, cache=False)
gc.freeze()
