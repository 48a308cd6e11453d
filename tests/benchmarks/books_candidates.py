"""Finds candidate errata in a history: python tests/benchmarks/books_candidates.py GIT_DIRECTORY...

A candidate is a small edit inside mathematics that its commit makes once or twice; an edit made more often is
a change of notation. Each is printed as a line of JSON, with the edit marked as [-old-]{+new+}. Most are not
errors: read each one in its file before it goes into books/errata.json. The output quotes the authors, so it
stays out of the project.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from difflib import SequenceMatcher
from functools import lru_cache

SOURCES = [f":(icase)*.{suffix}" for suffix in ("tex", "Rnw", "Rmd", "qmd", "md")]
MOST_LINES = 4  # in one hunk
MOST_TOKENS = 14  # changed in one line
MOST_REPEATS = 2  # of one edit in one commit
MOST_HUNKS = 80  # in one commit: more is a rewrite

MATHEMATICS = re.compile(
    r"\$\$.*?\$\$|(?<!\\)\\\[.*?\\\]|\\\(.*?\\\)|(?<!\\)\$(?:[^$\n]|\n(?!\n))+\$"
    r"|\\begin\{(equation|align|alignat|eqnarray|gather|multline)\*?\}.*?\\end\{\1\*?\}",
    re.DOTALL,
)
TOKEN = re.compile(r"\\(?:label|tag|text|mbox|begin|end|\w*ref|[hv]space)\*?\{[^{}]*\}|\\[A-Za-z]+|\\.|\S")
LAYOUT = re.compile(
    r"[{}&$.,;:~]|\\\W|\\(?:label|tag|text|mbox|begin|end|\w*ref|[hv]space)\*?\{.*"
    r"|\\(?:left|right|[bB]igg?[lr]?|q?quad|math\w+|bm|boldsymbol|nonumber|notag|[lc]?dots|cdot|limits)"
)
HUNK = re.compile(r"^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@.*\n((?:[-+\\].*\n)*)", re.MULTILINE)


def git(folder, *words):
    command = ["git", "-c", "core.quotepath=off", "--git-dir", folder, *words]
    return subprocess.run(command, capture_output=True).stdout.decode(errors="replace")


@lru_cache(maxsize=8)
def formulas(folder, commit, path):
    """The offset of each line of a file, and the spans of its formulas."""
    text = git(folder, "cat-file", "blob", f"{commit}:{path}")
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    return starts, [found.span() for found in MATHEMATICS.finditer(text)]


def in_mathematics(folder, commit, path, line, column):
    starts, spans = formulas(folder, commit, path)
    return line <= len(starts) and any(start <= starts[line - 1] + column < end for start, end in spans)


def small_edits(old, new):
    """The edits of a line that are more than layout, as (column, removed, added); none if they are large."""
    was, now = (
        [token for token in TOKEN.finditer(line) if not LAYOUT.fullmatch(token[0])] for line in (old, new)
    )
    matcher = SequenceMatcher(None, [token[0] for token in was], [token[0] for token in now], autojunk=False)
    changes = [spans for tag, *spans in matcher.get_opcodes() if tag != "equal"]
    if not was or sum(j - i + m - k for i, j, k, m in changes) > MOST_TOKENS:
        return []
    return [
        (
            was[i].start() if i < len(was) else was[-1].end(),
            old[was[i].start() : was[j - 1].end()] if j > i else "",
            new[now[k].start() : now[m - 1].end()] if m > k else "",
        )
        for i, j, k, m in changes
    ]


def marked(old, edits):
    for column, removed, added in reversed(edits):
        old = f"{old[:column]}[-{removed}-]{{+{added}+}}{old[column + len(removed) :]}"
    return old.strip()


def edited_lines(patch):
    """Each line that was replaced by one line, as (path, line before, line after, old, new)."""
    for piece in patch.split("\ndiff --git ")[1:]:
        if (header := re.search(r"^--- a/(.*?)\t?$", piece, re.MULTILINE)) is None:
            continue
        for before, after, body in HUNK.findall(piece + "\n"):
            old, new = ([line[1:] for line in body.split("\n") if line.startswith(sign)] for sign in "-+")
            if len(old) == len(new) <= MOST_LINES:
                for offset, pair in enumerate(zip(old, new, strict=True)):
                    yield header[1], int(before) + offset, int(after) + offset, *pair


def candidates(folder):
    options = ["-p", "-U0", "--no-merges", "--no-renames", "--full-history", "--diff-filter=M"]
    for patch in git(folder, "log", *options, "--format=%x00%H %P %s", "--", *SOURCES).split("\0")[1:]:
        if patch.count("\n@@ ") > MOST_HUNKS:
            continue
        after, before, subject = patch.partition("\n")[0].split(" ", 2)
        lines = [(*place, old, small_edits(old, new)) for *place, old, new in edited_lines(patch)]
        repeats = Counter((removed, added) for *_, edits in lines for _, removed, added in edits)
        for path, line, line_after, old, edits in lines:
            if any(
                repeats[removed, added] <= MOST_REPEATS and in_mathematics(folder, before, path, line, column)
                for column, removed, added in edits
            ):
                yield {
                    "before": before,
                    "after": after,
                    "subject": subject,
                    "path": path,
                    "line": line,
                    "line_after": line_after,
                    "edit": marked(old, edits),
                }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", metavar="GIT_DIRECTORY")
    folders = parser.parse_args().folders
    if not folders:
        print("not run: name the git directories to search")
    for folder in folders:
        for candidate in candidates(folder):
            print(json.dumps(candidate))


if __name__ == "__main__":
    main()
