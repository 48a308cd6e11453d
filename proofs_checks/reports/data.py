"""Reports as plain data, for `--json`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from proofs_checks.engine.results import Hypothesis, Query, Repair, Report, Result, Skipped, Verdict
from proofs_checks.reports.excerpts import located, problem_data
from theory.language import Claim, show
from theory.language.printing import question_text


def answer_data(claim: Claim) -> dict[str, Any]:
    if not claim.question or not claim.answer:
        return {}
    if claim.question.kind == "when":
        return {"answer": claim.answer.text, "necessary": claim.answer.necessary}
    return {"answer": claim.answer.text}


def result_data(result: Result, strict: bool = False) -> dict[str, Any]:
    claim = result.claim
    data = {
        "name": result.name,
        **located(claim.span),
        "verdict": str(result.verdict),
        "seconds": round(result.seconds, 6),
        "passed": result.passes(strict),
    }
    if result.cell is not None:
        data["cell"] = result.cell
    optional = {
        "section": claim.scope.section.title,
        "statement": claim.raw and show(claim.raw),
        "question": claim.question and question_text(claim.question),
        "slip": claim.slip,
        "counterexample": result.counterexample and result.counterexample.to_json(),
        "failed": result.failed and show(result.failed),
        "problem": claim.problem and problem_data(claim.problem),
        "conditions": [show(fact) for fact in result.conditions],
        "assuming": [show(fact) for fact in result.assuming],
        "narrowed": list(map(asdict, result.narrowed)),
        "instances": result.instances,
        "sizes": result.verdict == Verdict.TESTED and list(result.sizes),
        "remaining": result.remaining,
        "remark": result.remark,
    }
    data |= {key: value for key, value in optional.items() if value}
    data |= answer_data(claim)
    if result.verdict in (Verdict.PROVED, Verdict.CONDITIONAL):
        data["rests_on"] = list(result.rests_on)
    if result.verdict in (Verdict.REFUTED, Verdict.ILL_FORMED):
        data["repairs"] = [_repair_data(repair) for repair in result.repairs]
    if result.hypotheses is not None:
        data["hypotheses"] = [{"statement": each.statement, **_place(each)} for each in result.hypotheses]
    return data


def _repair_data(repair: Repair) -> dict[str, Any]:
    data: dict[str, Any] = {
        "kind": repair.kind,
        "fact" if repair.kind == "assume" else "statement": repair.text,
    }
    if repair.definition:
        data["define"] = repair.definition
    if repair.written:
        data["latex"] = repair.written
    if repair.conditions:
        data["verdict"] = str(Verdict.CONDITIONAL)
        data["assuming"] = [show(fact) for fact in repair.conditions]
    return data


def _place(item: Hypothesis | Query | Skipped) -> dict[str, Any]:
    cell = {} if item.cell is None else {"cell": item.cell}
    return {"file": item.file, "line": item.line, **cell}


def _skipped_data(skipped: Skipped) -> dict[str, Any]:
    dismissed = {"dismissed": True} if skipped.dismissed else {}
    return {**_place(skipped), "reason": skipped.reason, **dismissed}


def report_data(parts: Sequence[tuple[Report, bool]]) -> dict[str, Any]:
    """Of the reports of a run, each with whether it is judged strictly."""
    report = Report.joined(part for part, _ in parts)
    counts = report.counts
    return {
        "claims": [result_data(result, strict) for part, strict in parts for result in part],
        "problems": [problem_data(problem) for problem in report.problems],
        "skipped": list(map(_skipped_data, report.skipped)),
        "queries": [{**_place(query), "reason": query.reason} for query in report.queries],
        "counts": {str(verdict): counts[verdict] for verdict in reversed(Verdict)},
        "passed": all(part.passes(strict) for part, strict in parts),
    }
