"""Scores the checking of public books and their errata: python tests/benchmarks/books.py CLONES [PART [WORD]]

CLONES holds a clone of each repository as OWNER+NAME/repo. PART is `open` or `aside`, and WORD picks
repositories by name. books/README.md describes the labels and each row of the table.
"""

import argparse
import json
import posixpath
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath

LABELS = Path(__file__).resolve().parent / "books"
FLAGGED = {"refuted", "ill-formed"}
HOLDING = {"proved", "conditional"}
NOT_A_LINK = re.compile(r"it (is read as|restates|states no relation)")  # among the reasons for a skip
SYMBOL = re.compile(r"\w+|[^\s()]")

INCLUDED = re.compile(r"\\(?:input|include)\{([^}#]+)\}")
CODE = re.compile(
    r"^[ \t]*```+ *\{?(?:r|python|julia|stan|code-cell)\b.*?^[ \t]*```|^<<[^\n]*>>=.*?^@|<!--.*?-->",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
TEX_COMMENT = re.compile(r"(?<!\\)%.*")
DISPLAY = re.compile(
    r"\$\$.*?\$\$|(?<!\\)\\\[.*?\\\]|```\{math\}.*?```"
    r"|\\begin\{(equation|align|alignat|flalign|eqnarray|gather|multline|displaymath)\*?\}.*?\\end\{\1\*?\}",
    re.DOTALL,
)


class NotMeasuredError(Exception):
    """A clone or a commit is missing, or the checker gave no result."""


class Snapshot:
    """The files of a repository at one commit."""

    def __init__(self, clones, repo, commit):
        folder = clones / repo.replace("/", "+") / "repo"
        self.folder = folder / ".git" if (folder / ".git").is_dir() else folder
        self.commit = commit
        self.paths = set(self.git("ls-tree", "-rz", "--name-only", commit).decode().split("\0")[:-1])

    def git(self, *words, given=b""):
        run = subprocess.run(["git", "--git-dir", self.folder, *words], input=given, capture_output=True)
        if run.returncode:
            raise NotMeasuredError(run.stderr.decode(errors="replace").strip())
        return run.stdout

    def read(self, path):
        name = f"{self.commit}:{path}\n".encode()
        header, _, body = self.git("cat-file", "--batch", "--follow-symlinks", given=name).partition(b"\n")
        if b" blob " not in header:
            raise NotMeasuredError(f"{path} is not in the clone at {self.commit}")
        return body[:-1]

    def matching(self, patterns):
        """The paths that fit a pattern from the root, where `*` stays within one folder."""
        return sorted(
            path for path in self.paths if any(PurePosixPath("/", path).match(f"/{one}") for one in patterns)
        )

    def export(self, paths, root):
        """Writes the files, and those that they include. A LICENSE marks the root as the project's."""
        root.mkdir(parents=True, exist_ok=True)
        (root / "LICENSE").touch()
        waiting = list(paths)
        while waiting:
            path = waiting.pop()
            if path not in self.paths or path.endswith(".py") or (root / path).exists():
                continue
            content = self.read(path)
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content)
            for name in INCLUDED.findall(content.decode(errors="replace")):
                included = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
                waiting += [included, f"{included}.tex"]


def count_displays(path):
    """Counts by delimiters alone, so that the count does not move with the reader."""
    text = path.read_text("utf-8", errors="replace")
    if path.suffix == ".ipynb":
        cells = json.loads(text).get("cells", [])
        text = "\n\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    text = CODE.sub("", text)
    if path.suffix in {".tex", ".Rnw"}:
        text = TEX_COMMENT.sub("", text)
    count = 0
    for found in DISPLAY.finditer(text):
        lead = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        inline = path.suffix == ".md" and found[0].startswith("$$") and lead.strip()  # as kramdown has it
        if not inline:
            count += 1
    return count


def check(root, targets, macros):
    """The checker's JSON, with a `place` added to each entry, and its CPU seconds on a cold cache."""
    options = [word for path in macros for word in ("--macros", path)]
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = ["env", "LOEWNER_NO_CACHE=1", "loewner", "check", *targets, *options, "--json"]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
    try:
        result = json.loads(run.stdout)
    except json.JSONDecodeError:
        raise NotMeasuredError(f"loewner gave no JSON: {run.stderr.strip()[-300:]}") from None
    for entry in (*result["claims"], *result["queries"]):
        path = posixpath.relpath((root / entry["file"]).resolve(), root.resolve())
        cell = entry.get("cell")
        entry["place"] = (path if cell is None else f"{path}#{cell}", entry["line"])
    return result, seconds


def with_verdict(result, verdicts):
    return [claim for claim in result["claims"] if claim["verdict"] in verdicts]


def restates_a_fact(claim):
    """Whether a link has just the symbols of one of its own hypotheses, in any order."""
    symbols = sorted(SYMBOL.findall(claim["statement"]))
    return any(symbols == sorted(SYMBOL.findall(fact["statement"])) for fact in claim.get("hypotheses", []))


def count_links(result):
    restated = [claim for claim in with_verdict(result, HOLDING) if restates_a_fact(claim)]
    skipped = [entry for entry in result["skipped"] if not NOT_A_LINK.match(entry["reason"])]
    return {
        "decided": len(with_verdict(result, HOLDING | FLAGGED)) - len(restated),
        "links": len(result["claims"]) - len(restated) + len(result["queries"]) + len(skipped),
        "restated": len(restated),
    }


def score_book(clones, book, root):
    snapshot = Snapshot(clones, book["repo"], book["commit"])
    snapshot.export(snapshot.matching(book["paths"] + book["macros"] + book.get("support", [])), root)
    result, seconds = check(root, book.get("check", ["."]), book["macros"])
    flagged = {claim["place"] for claim in with_verdict(result, FLAGGED)}
    real, false = (
        {(path, line) for path, lines in book[label].items() for line in lines}
        for label in ("real", "false_alarms")
    )
    unjudged = sorted(flagged - real - false)
    counts = {
        "displays": sum(count_displays(root / path) for path in snapshot.matching(book["paths"])),
        "known": len(real),
        "real": len(flagged & real),
        "false": len(flagged & false),
        "unjudged": len(unjudged),
        "queries": len(result["queries"]),
        **count_links(result),
        "problems": len(result["problems"]),
        "seconds": round(seconds, 1),
    }
    print(f"{book['repo']}:", ", ".join(f"{name} {count}" for name, count in counts.items()))
    for title, places in (("not yet judged", unjudged), ("slip not flagged", sorted(real - flagged))):
        for path, line in places:
            print(f"    {title}: {path}:{line}")
    return {"books": 1, **counts}


def lines_after(before, after, lines):
    """Where the given lines of a file stand once it is corrected."""
    old, new = (path.read_bytes().split(b"\n") for path in (before, after))
    moved = set()
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        inside = [line for line in lines if start < line <= end]
        if end - start == new_end - new_start:
            moved.update(line + new_start - start for line in inside)
        elif inside:
            moved.update(range(new_start + 1, new_end + 1))
    return sorted(moved)


def said_of(erratum, root, lines):
    """Whether the lines are flagged, whether they are queried, and the statements on them that hold."""
    result, _ = check(root, [erratum["path"]], erratum["macros"])
    places = {(erratum["path"], line) for line in lines}
    return (
        any(claim["place"] in places for claim in with_verdict(result, FLAGGED)),
        any(query["place"] in places for query in result["queries"]),
        {claim["statement"] for claim in with_verdict(result, HOLDING) if claim["place"] in places},
    )


def score_erratum(clones, erratum, root):
    """An alarm counts if the correction ends it. A proof is wrong if the correction changes it."""
    path, lines = erratum["path"], erratum["lines"]
    before, after = root / "before", root / "after"
    for folder in (before, after):
        Snapshot(clones, erratum["repo"], erratum[folder.name]).export([path, *erratum["macros"]], folder)
    flagged, queried, holding = said_of(erratum, before, lines)
    outcome, wrongly_held = "missed", set()
    if flagged or queried or holding:
        corrected = lines_after(before / path, after / path, lines)
        still_flagged, still_queried, still_holding = said_of(erratum, after, corrected)
        wrongly_held = holding - still_holding
        if flagged and not still_flagged:
            outcome = "flagged"
        elif queried and not still_flagged and not still_queried:
            outcome = "queried"
    print(f"{erratum['repo']} {erratum['before'][:7]} {path}:{lines[0]} ({erratum['kind']}): {outcome}")
    for statement in sorted(wrongly_held):
        print(f"    said to hold: {statement}")
    return {"errata": 1, outcome: 1, "wrongly_held": int(bool(wrongly_held))}


def share(part, whole):
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "0 of 0"


def book_rows(total):
    displays = max(total["displays"], 1)
    return {
        "Books, displays": f"{total['books']}, {total['displays']}",
        "Flagged lines: real, false, not yet judged": "{real}, {false}, {unjudged}".format_map(total),
        "Judged lines that are real slips": share(total["real"], total["real"] + total["false"]),
        "Known slips flagged": share(total["real"], total["known"]),
        "Queries": f"{total['queries']}, or {40 * total['queries'] / displays:.2f} for 40 displays",
        "Links decided": f"{share(total['decided'], total['links'])}, besides {total['restated']} restated",
        "Links decided for 100 displays": f"{100 * total['decided'] / displays:.1f}",
        "CPU seconds": f"{total['seconds']:.0f}, or {500 * total['seconds'] / displays:.1f} for 500 displays",
    }


def errata_rows(total):
    return {
        "Errata flagged": share(total["flagged"], total["errata"]),
        "Errata flagged or queried": share(total["flagged"] + total["queried"], total["errata"]),
        "Errata called proved or conditional": share(total["wrongly_held"], total["errata"]),
    }


SETS = {"books": (score_book, book_rows), "errata": (score_erratum, errata_rows)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="?", type=Path)
    parser.add_argument("part", nargs="?", choices=["open", "aside"], default="open")
    parser.add_argument("word", nargs="?", default="")
    parser.add_argument("--only", choices=SETS, help="score the books or the errata, not both")
    parser.add_argument("--labels", type=Path, default=LABELS, help="where books.json and errata.json are")
    given = parser.parse_args()
    if given.clones is None:
        print("not run: name a folder of clones")
        return
    sys.stdout.reconfigure(line_buffering=True)
    rows, unmeasured = {}, 0
    for name in [given.only] if given.only else SETS:
        score, rows_of = SETS[name]
        total = Counter()
        for entry in json.loads((given.labels / f"{name}.json").read_text("utf-8")):
            if entry.get("part", "open") != given.part or given.word.lower() not in entry["repo"].lower():
                continue
            with tempfile.TemporaryDirectory() as folder:
                try:
                    total.update(score(given.clones, entry, Path(folder)))
                except NotMeasuredError as error:
                    print(f"{entry['repo']}: not measured: {error}")
                    unmeasured += 1
        rows |= rows_of(total)
    print("\n| Measure | Figure |\n|---|---|")
    for title, figure in rows.items():
        print(f"| {title} | {figure} |")
    if unmeasured:
        sys.exit(f"{unmeasured} not measured, and left out of the table")


if __name__ == "__main__":
    main()
