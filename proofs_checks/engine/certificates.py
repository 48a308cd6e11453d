"""Files of certificates, and their replay through the kernel. Nothing here imports the prover.

A claim may be moved or renamed, and still find its proof. A saved proof is replaced only by one of the same
claim that needs no more conditions or theorems.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from proofs_checks.kernel import Rejected, verify
from proofs_checks.kernel.replay import Acceptance
from theory.language import Claim, Fact, Problem, core_of, show
from theory.language.printing import question_text
from theory.language.questions import answered
from theory.language.scope import Answer

FORMAT, VERSION = "loewner certificates", 1
MOST_BYTES = 100_000_000
_MOST_TRIED = 8  # saved certificates, for one claim


@dataclass(frozen=True)
class Replayed:
    """What the kernel made of a claim. Accepted is less than proved: the hypotheses may have no instance."""

    claim: Claim
    status: Literal["accepted", "conditional", "rejected", "missing"]
    conditions: tuple[Fact, ...] = ()
    rests_on: tuple[str, ...] = ()
    reason: str = ""

    def passes(self, strict: bool = False) -> bool:
        """A slip is expected to have no proof."""
        if self.claim.slip:
            return self.status in ("rejected", "missing")
        return self.status == "accepted" or (self.status == "conditional" and not strict)


def _label(claim: Claim) -> dict[str, Any]:
    label: dict[str, Any] = {
        "name": claim.name,
        "section": claim.scope.section.title,
        "line": claim.span.line if claim.span else None,
        "statement": show(claim.raw) if claim.raw else "",
    }
    if claim.question:
        label["statement"] = f"find {question_text(claim.question)}"
    if claim.answer:
        label |= {"answer": claim.answer.text, "necessary": claim.answer.necessary}
    return label


def dumps(entries: Iterable[dict[str, Any]]) -> str:
    """The text of a file, with one claim and its certificate a line. Raises a Problem if it is too long."""
    lines = (json.dumps(entry, separators=(",", ":")) for entry in entries)
    text = f'{{"format": "{FORMAT}", "version": {VERSION}, "claims": [\n' + ",\n".join(lines) + "\n]}\n"
    if len(text) > MOST_BYTES:
        raise Problem("limit", f"the certificates pass the limit of {MOST_BYTES // 10**6} MB for one file")
    return text


def read(path: str | Path) -> list[dict[str, Any]]:
    """The entries of a file. Raises OSError, or a Problem that names the file."""
    with open(path, "rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise Problem("limit", f"{path} is larger than the limit of {MOST_BYTES // 10**6} MB")
    try:
        saved = json.loads(data)
    except json.JSONDecodeError as error:
        raise Problem("syntax", f"{path}:{error.lineno}: this is not JSON: {error.msg}") from None
    except UnicodeDecodeError:
        raise Problem("syntax", f"{path} is not UTF-8 text") from None
    except (RecursionError, ValueError):
        raise Problem("limit", f"{path} is nested too deeply, or has too long a number") from None
    advice = "write one with `loewner check FILE --certificates OUT.json`"
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise Problem("syntax", f"{path} is not a file of certificates", advice=advice)
    if saved.get("version") != VERSION:
        message = f"{path} has format version {saved.get('version')!r:.20}, and this loewner reads {VERSION}"
        raise Problem("syntax", message, advice=advice)
    entries = saved.get("claims")
    if not isinstance(entries, list) or not all(isinstance(e, dict) and "certificate" in e for e in entries):
        raise Problem("syntax", f"{path}: `claims` must be a list of objects, each with a `certificate`")
    return entries


def _keys(label: dict[str, Any]) -> list[tuple[str, ...]]:
    """Ways to find a claim's entry, the surest first. A label only finds a proof: the kernel judges it."""
    fields = [("name", "statement", "line"), ("name", "statement", "section"), ("name",), ("statement",)]
    return [(*names, *(str(label.get(name)) for name in names)) for names in fields]


def _verify(claim: Claim, certificate: Any) -> Acceptance:
    """A proof of the core, which is quick to replay, or else one that may write any name in scope."""
    core = core_of(claim)
    if core is not claim:
        with suppress(Rejected):
            return verify(core, certificate)
    return verify(claim, certificate)


def _stated(claim: Claim, entry: dict[str, Any]) -> Claim:
    """The claim, or what the entry's answer to a question states."""
    if claim.question is None or claim.answer:
        return claim
    if not isinstance(entry.get("answer"), str):
        raise Rejected("the certificate holds no answer")
    try:
        return answered(claim, Answer(entry["answer"], entry.get("necessary") is not False))
    except Problem as problem:
        raise Rejected(f"the saved answer does not fit the question: {problem.message}") from None


def _replay(claim: Claim, entries: Iterable[dict[str, Any]]) -> Replayed:
    if claim.problem:
        return Replayed(claim, "rejected", reason=f"the claim is ill-formed: {claim.problem.message}")
    best = Replayed(claim, "missing", reason="no certificate was saved for it")
    for entry in entries:
        try:
            stated = _stated(claim, entry)
            conditions, rests_on = _verify(stated, entry["certificate"])
        except Rejected as refusal:
            if best.status == "missing" and entry.get("name") == claim.name:
                best = Replayed(claim, "rejected", reason=str(refusal))
        else:
            if not conditions:
                return Replayed(stated, "accepted", (), rests_on)
            if best.status != "conditional":
                best = Replayed(stated, "conditional", conditions, rests_on)
    return best


def replay(claims: Sequence[Claim], entries: Sequence[dict[str, Any]]) -> Iterator[Replayed]:
    """Each claim as it now stands, against the certificates saved under its name or its statement."""
    index: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for place, entry in enumerate(entries):
        for key in _keys(entry):
            index[key].append(place)
    for claim in claims:
        found = chain.from_iterable(index.get(key, [])[:_MOST_TRIED] for key in _keys(_label(claim)))
        yield _replay(claim, (entries[place] for place in islice(dict.fromkeys(found), 2 * _MOST_TRIED)))


def _supersedes(claim: Claim, new: dict[str, Any], old: dict[str, Any]) -> bool:
    """Whether both entries prove this claim, and the new one needs no more than the old."""
    if new["certificate"] == old["certificate"]:
        return True
    ours, theirs = _replay(claim, [new]), _replay(claim, [old])
    if theirs.status not in ("accepted", "conditional"):
        return False
    return set(ours.conditions) <= set(theirs.conditions) and set(ours.rests_on) <= set(theirs.rests_on)


def merged(proofs: Iterable[tuple[Claim, Any]], saved: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """An entry for each proof, then each saved entry that none of them supersedes."""

    def name(entry: dict[str, Any]) -> tuple[str, ...]:
        return tuple(str(entry.get(field)) for field in ("name", "section", "statement"))

    entries = []
    namesakes: dict[tuple[str, ...], list[tuple[Claim, dict[str, Any]]]] = defaultdict(list)
    for claim, certificate in proofs:
        entries.append(json.loads(json.dumps({**_label(claim), "certificate": certificate})))
        namesakes[name(entries[-1])].append((claim, entries[-1]))
    kept = (old for old in saved if not any(_supersedes(*new, old) for new in namesakes[name(old)]))
    return [*entries, *kept]
