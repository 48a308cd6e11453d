"""Fuzzes the `.claims` reader with damaged sections of the files in tests/claims.

    python tests/benchmarks/fuzz_claims.py [CPU_SECONDS [SEED [FOLDER]]]

No text may raise. Every span lies in its text, everything read can be typeset, and a model with no faulty
declaration prints as a text that reads back to the same claims. Exits 1 on a failure, and shows its text.
"""

import random
import re
import sys
import time
import traceback
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from theory import parse
from theory.language.latex import to_latex
from theory.language.mathml import to_mathml
from theory.language.operators import FUNCTIONS
from theory.language.properties import PROPERTIES, RELATIONS

CLAIMS = Path(__file__).parents[1] / "claims"
WORDS = [
    *FUNCTIONS,
    *PROPERTIES,
    *RELATIONS,
    *"()[]{},;:'^+-*/#_.0123TIxnp \n\r\t\0\ufeff\u00a0\u2028βΣλ²⁻¹ᵀ₁≤⇒×−İ",
    *("=>", "<=>", " and ", " is ", "^-1", "^+", "^(1/2)", "^n", "^T", "^0", " I ", " 0 ", "I(n)", "ones(n)"),
    *("zeros(n, p)", "1e99", "1e-99", "9" * 99, "^999", "(n - p)", "(n p)", "scalar", ", normal", ", mean 0"),
    *("\nlet ", "\ndefine ", "\nassume ", "\nclaim ", "\nslip ", "\nsection ", "\n  "),
    *(
        "[i]",
        "[i, j]",
        "[i, :]",
        "[:, -j]",
        "[1:p]",
        "[n - 1]",
        "[-1]",
        "^-",
        "^(-n/2)",
        "^k",
        " pi ",
        " | Y",
    ),
    *(
        " ~ N(0, I)",
        " ~ chi2(n)",
        " ~ t(1, 0)",
        " ~ F(p, n)",
        " in col(X)",
        "col(",
        "independent(",
        "sum(i, ",
    ),
    *("(for all beta: ", " for some k: ", "∀", "∃", "∈", "~", "|", "index of n", ", row cov ", ", 0 < k < 1"),
    *("(k)", "(A, z)", "\ninclude ", '"no-such.claims"', "\nassume Cov[Y, Z] = "),
]
AROUND = [
    *("{0}[{1}]", "{0}[i, :]", "{0}[-{1}, :]", "{0}[1:{1}]", "{0}[:, 1]", "sum({1}, {0})", "sum(i, {0})"),
    *("{0}^({1})", "{0}^{1}", "{0}^-{1}", "{0}^- {1}", "{0}^(-{1}/2)", "2^log({0})", "abs({0})", "pi {0}"),
    *(
        "grad({0}, {1})",
        "diff({0}, {1})",
        "E[{0} | {1}]",
        "ginv({0})",
        "eig({0})[1]",
        "{0}({1})",
        "({0} {1})",
    ),
]


def sections(folder):
    texts = (path.read_text("utf-8") for path in sorted(Path(folder).glob("**/*.claims")))
    return [part for text in texts for part in re.split(r"(?m)^(?=section)", re.sub("#.*", "", text))]


def damaged(rng, corpus):
    lines = re.split(r"\n(?=\S)", rng.choice(corpus))
    text = "\n".join(line for line in lines if not line.startswith("claim") or rng.random() < 4 / len(lines))
    pieces = re.findall(r"\w+|\W", text) or [""]
    for _ in range(rng.choice((1, 1, 2, 3, 8))):
        at = rng.randrange(len(pieces))
        match rng.randrange(9):
            case 0:
                pieces[at] = ""
            case 1:
                pieces[at] = rng.choice(WORDS)
            case 2:
                pieces[at] += rng.choice(WORDS) * rng.choice((1, 1, 1, 2, 99, 1500))
            case 3:
                pieces[at] += chr(rng.choice((rng.randrange(0x500), rng.randrange(0x2000, 0x2300))))
            case 4:
                pieces[at] += "".join(pieces[(start := rng.randrange(len(pieces))) : start + 12])
            case 5 if names := [piece for piece in pieces if piece.isalnum() and len(piece) < 3]:
                old, new = rng.choice(names), rng.choice([*names, "I", "0", "T", "E"])
                pieces = [new if piece == old and rng.random() < 0.7 else piece for piece in pieces]
            case _ if places := [k for k, piece in enumerate(pieces) if piece.isalpha() and len(piece) < 3]:
                # Late in the text, so that the declarations stay sound and the claims are read to the end.
                at = max(rng.choice(places), rng.choice(places))
                pieces[at] = rng.choice(AROUND).format(pieces[at], pieces[rng.choice(places)])
    return "".join(pieces)


def meaning(model):
    return [
        (claim.name, claim.slip, claim.statement, claim.scope.variables, claim.scope.hypotheses)
        for claim in model.claims
    ]


def examine(text, counts):
    model = parse(text)
    for problem in filter(None, [*model.problems, *(claim.problem for claim in model.claims)]):
        counts[f"{problem.kind} problems"] += 1
        assert problem.span and 0 <= problem.span.start <= problem.span.end <= len(text), problem
    for claim in model.claims:
        if claim.statement:
            counts["well-formed claims"] += 1
            ElementTree.fromstring(to_mathml(claim.statement))
        to_latex(claim)
    for variable in model.scope.variables:
        ElementTree.fromstring(to_mathml(variable))
    if not model.problems:
        counts["models printed and read back"] += 1
        assert meaning(parse(model.to_claims())) == meaning(model)


def main(seconds=600, seed=0, folder=CLAIMS):
    rng, corpus, counts, failures, slowest = random.Random(int(seed)), sections(folder), Counter(), {}, 0.0
    while time.process_time() < float(seconds):
        text, start = damaged(rng, corpus), time.process_time()
        counts["texts"] += 1
        try:
            examine(text, counts)
        except Exception as error:
            counts["failures"] += 1
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (key := (type(error), place.filename, place.lineno)) not in failures:
                failures[key] = text
                print(f"{error!r:.200} at {place.filename}:{place.lineno} on {text!r}", file=sys.stderr)
        slowest = max(slowest, time.process_time() - start)
    print(dict(counts), f"slowest: {slowest:.2f} s", file=sys.stderr)
    print("| Trial | Cases | Faults |\n|---|---|---|")
    print(f"| Damaged claims files | {counts['texts']:,} | {counts['failures']} |")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
