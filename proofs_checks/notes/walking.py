"""One pass over a set of notes."""

import gc
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from numeric.collector import collector_paused
from proofs_checks.notes import rules
from proofs_checks.notes.findings import Finding
from proofs_checks.notes.following import Follower
from proofs_checks.notes.helping import Helper
from proofs_checks.notes.laws.inspecting import Inspector
from proofs_checks.notes.looks.looking import odd_looks
from proofs_checks.notes.misprints import turned_shape, unclosed_bracket
from proofs_checks.notes.remarking import indefinite
from proofs_checks.notes.rewriting import Rewriter
from proofs_checks.notes.rules import QUERY
from proofs_checks.notes.scalars.reckoning import Reckoner
from theory.language import Problem, show
from theory.notes.books import Chapter
from theory.notes.citations import Citations
from theory.notes.constancy import constancies
from theory.notes.declaring import Declarer
from theory.notes.document import Heading, Help, Unread
from theory.notes.knowledge import Knowledge
from theory.notes.misreadings import is_condition, misreading
from theory.notes.reading import Notes, read_notes
from theory.notes.statements import Caveat, Chain, Declaration, StatedIndependence
from theory.notes.symbols import Notation
from theory.notes.writing import write


@dataclass
class Walked:
    """Every link, and every display without one, in the order of the notes."""

    notation: Notation
    findings: list[Finding]
    problems: list[Problem]
    cells: dict[tuple[str, int], int]  # in a notebook, by file and line


def _without_links(notes: Notes, findings: list[Finding]) -> Iterator[Finding]:
    """Silence is never approval, so a display in which no link was found is counted too."""
    judged = {finding.math for finding in findings}
    for formula in notes.formulas:
        math, continues = formula.math, any(not chain.sides for chain in formula.chains)
        silent = math.display and math not in judged and not continues
        if formula.fault or (silent and any(token.text != " " for token in math.tokens)):
            reason = "it is read as a declaration" if formula.declarations else "it states no relation"
            yield Finding(math, math.span, reason=formula.fault or reason)


def _note_misreadings(knowledge: Knowledge, chain: Chain, findings: list[Finding]) -> None:
    """Of the links of a chain that hold, or may yet."""
    for finding, sign, sides in zip(findings, chain.relations, pairwise(chain.sides), strict=False):
        left, right = (side.term for side in sides)
        finding.misreading = indefinite(sides)
        if not (left and right and (finding.claim or finding.statement)) or finding.slip:
            continue
        if is_condition(knowledge.notation, chain, sign, left, right):
            finding.misreading, finding.is_condition = "it is read as a condition", True
        finding.misreading = finding.misreading or misreading(knowledge, left, right, finding.assuming)
        finding.require(constancies(knowledge, (left, right)))


def _keep_surest(findings: list[Finding]) -> None:
    """One slip is one message: so of a line, and of one clash of shapes, only the surest alarm stays."""
    seen: set[object] = set()
    for finding in sorted(findings, key=lambda finding: -finding.sureness):
        if not finding.suspicion or not (finding.slip or finding.query):
            break
        problem = finding.suspicion.claim.problem
        keys = {
            (finding.span.source.name, finding.span.line),
            *([problem.message] if problem and rules.CLASH in finding.suspicion.rules else []),
        }
        if not seen.isdisjoint(keys) and rules.DECLARED not in finding.suspicion.rules:
            finding.claim, finding.suspicion, finding.shown = None, None, True
            finding.reason = "it fails, but most likely for a slip that is shown elsewhere"
        seen |= keys
    blamed = {finding.span for finding in findings if finding.slip}
    for finding in findings:
        if finding.claim and finding.assuming and not finding.suspicion and finding.span in blamed:
            finding.claim, finding.shown = None, True
            finding.reason = "it follows from an earlier line, which may share the slip that is shown here"


def query_of(finding: Finding, notation: Notation) -> str:
    """What is odd about a link, and what may have been meant."""
    blame = finding.suspicion
    assert blame is not None
    if blame.meant and blame.meant.raw:
        return f"{blame.rules[0].reason}: {write(blame.meant.raw, notation, blame.written)}"
    if problem := blame.claim.problem:
        return "; ".join(filter(None, (problem.message, problem.advice)))
    return blame.rules[0].reason if blame.rules[0].points >= QUERY else finding.reason


def name_claims(findings: list[Finding]) -> None:
    """Names each link for its line, and says how it was read."""
    counts: Counter[str] = Counter()
    for finding in findings:
        if claim := finding.claim:
            name = claim.name or f"line_{finding.span.line}"
            counts[name] += 1
            if counts[name] > 1:
                name += f"_{counts[name]}"
            note = f"read as: {show(claim.raw)}" if claim.raw and finding.math else ""
            finding.claim = replace(claim, name=name, span=finding.span, note=note)


@collector_paused()
def walk(chapter: Chapter) -> Walked:
    """Raises OSError, or a Problem that names a companion."""
    path, notes = chapter.path, read_notes(chapter)
    knowledge = Knowledge(notes)
    follower, declarer = Follower(knowledge, Citations(chapter)), Declarer(knowledge)
    sources = (formula.math.span.source for formula in notes.formulas)
    helper = Helper(follower.reader, next((source for source in sources if source.name == str(path)), None))
    for companion in chapter.companions:
        helper.add_companion(companion)
    findings = follower.findings
    inspector, reckoner, rewriter = Inspector(follower), Reckoner(knowledge), Rewriter(follower.reader)
    for step in notes.steps:
        span = step.math.span if isinstance(step, Chain) else getattr(step, "span", None)
        helper.reach(span)
        if isinstance(step, Caveat | Chain | Declaration | StatedIndependence):
            knowledge.reach(step.clause, span, getattr(step, "extent", None))
        match step:
            case Heading():
                follower.new_section()
            case Declaration():
                declarer.declare(step)
            case Caveat():
                declarer.note(step)
            case StatedIndependence():
                knowledge.separate(step)
            case Chain(sides=[side]):
                follower.inspect(step.math, side)
            case Chain():
                seen = len(findings)
                follower.follow(step)
                reckoner.reckon(step, findings[seen:])
                rewriter.follow(step, findings[seen:])
                _note_misreadings(knowledge, step, findings[seen:])
                gc.collect(0)  # all its readings are garbage now, and are looked at only this once
            case Unread(reason, place, chapter=True):
                helper.problems.append(Problem("name", reason, place))
            case Unread(reason, place):
                findings.append(Finding(None, place, reason=reason))
            case Help():
                helper.add_comment(step)
        if isinstance(step, Chain):
            inspector.inspect(step)
    helper.finish()
    findings += (turned_shape(*each) for each in declarer.turned)
    findings += filter(None, map(unclosed_bracket, notes.formulas))
    findings += list(odd_looks(notes.formulas, findings))
    for finding in findings:
        if finding.claim and (doubt := finding.doubt or finding.misreading) and not finding.slip:
            finding.claim, finding.reason, finding.shown = None, doubt, True
        if finding.suspicion and (finding.slip or finding.query):
            finding.span = finding.suspicion.span or finding.span
    _keep_surest(findings)
    for finding in findings:
        if finding.query:
            finding.claim, finding.reason = None, query_of(finding, notes.notation)
    findings += [*_without_links(notes, findings), *helper.findings]
    order = {name: number for number, name in enumerate(dict.fromkeys(f.span.source.name for f in findings))}
    findings.sort(
        key=lambda finding: (order[finding.span.source.name], finding.span.line, finding.span.start)
    )
    name_claims(findings)
    cells = {
        (math.span.source.name, line): math.passage.cell
        for math in (formula.math for formula in notes.formulas)
        if math.passage.cell is not None
        for line in range(math.span.line, math.span.source.line_at(math.span.end) + 1)
    }
    return Walked(notes.notation, findings, helper.problems, cells)
