"""Times a book cold, unchanged, and after each of some edits: python tests/benchmarks/editing.py FOLDER...

The edit adds a sentence and a display to one file of a copy. Times are CPU seconds, start-up included.
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from proofs_checks.cli.named_files import gather
from theory.notes.document import Math

EDIT = "\n\nFor an $m \\times m$ matrix $Z$ we have $$(Z + {0} Z)' = Z' + {0} Z'.$$\n\n"


def seconds(folder):
    environment = os.environ | {"LOEWNER_CACHE_DIR": str(folder.parent / "cache"), "LOEWNER_NO_CACHE": ""}
    environment["LOEWNER_STATE_DIR"] = str(folder.parent / "state")
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "proofs_checks.cli", "check", "."]
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure(book, scratch):
    folder = Path(shutil.copytree(book, Path(scratch, "book")))
    chapters = [each.chapter for each in gather([folder]) if each.chapter]
    displays = {each: [x for x in each.pieces() if isinstance(x, Math) and x.display] for each in chapters}
    cold, warm, edited = seconds(folder), seconds(folder), []
    for number, own in enumerate(filter(None, displays.values()), 2):
        source = own[0].span.source
        if not source.name.endswith(".ipynb"):
            place = max(source.text.rfind("\n\n", 0, own[0].span.start), 0)
            Path(source.name).write_text(source.text[:place] + EDIT.format(number) + source.text[place:])
            edited.append(seconds(folder))
    count, times = sum(map(len, displays.values())), (cold, warm, statistics.median(edited), max(edited))
    print(f"| {book.name} | {count} | " + " | ".join(f"{each:.1f}" for each in times) + " |", flush=True)


if __name__ == "__main__":
    print("| Book | Displays | Cold | Unchanged | After an edit, median | Slowest |\n" + "|---" * 6 + "|")
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(name), scratch)
