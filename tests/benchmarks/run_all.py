"""Reruns every benchmark, one after another: python tests/benchmarks/run_all.py [NAME...].

A benchmark is a script of this folder that has a main guard. Each runs with its own defaults, on one BLAS
thread, and prints its tables under its name. Exits 1 if any of them fails.
"""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve()
# The scripts that one run with no argument does not cover.
RUNS = {"fuzz_notes": [["mathematics"], ["macros"]]}


def scripts():
    guarded = (
        path for path in HERE.parent.glob("*.py") if '__name__ == "__main__"' in path.read_text("utf-8")
    )
    return {path.stem: path for path in sorted(guarded) if path != HERE}


def main():
    known, failed = scripts(), []
    if unknown := set(sys.argv[1:]) - known.keys():
        sys.exit(f"there is no benchmark {min(unknown)!r}: choose from {', '.join(known)}")
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    for name in sys.argv[1:] or known:
        for arguments in RUNS.get(name, [[]]):
            print("\n##", name, *arguments, end="\n\n", flush=True)
            if subprocess.run([sys.executable, known[name], *arguments], env=environment).returncode:
                failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
