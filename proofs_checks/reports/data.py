"""Reports as plain data, for `--json`."""

from typing import Any

from proofs_checks.engine.results import Report, Result, Skipped, Verdict
from proofs_checks.reports.excerpts import located, problem_data
from theory.language import show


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
        "section": claim.scope.section,
        "statement": claim.raw and show(claim.raw),
        "slip": claim.slip,
        "counterexample": result.counterexample and result.counterexample.to_json(),
        "failed": result.failed and show(result.failed),
        "problem": claim.problem and problem_data(claim.problem),
        "conditions": [show(fact) for fact in result.conditions],
        "assuming": [show(fact) for fact in result.assuming],
        "instances": result.instances,
        "sizes": result.verdict == Verdict.TESTED and list(result.sizes),
        "remaining": result.remaining,
        "remark": result.remark,
    }
    data |= {key: value for key, value in optional.items() if value}
    if result.verdict in (Verdict.PROVED, Verdict.CONDITIONAL):
        data["rests_on"] = list(result.rests_on)
    if result.verdict in (Verdict.REFUTED, Verdict.ILL_FORMED):
        data["repairs"] = [
            {"kind": repair.kind, "fact" if repair.kind == "assume" else "statement": repair.text}
            | ({"latex": repair.written} if repair.written else {})
            for repair in result.repairs
        ]
    return data


def _skipped_data(skipped: Skipped) -> dict[str, Any]:
    cell = {} if skipped.cell is None else {"cell": skipped.cell}
    return {"file": skipped.file, "line": skipped.line, **cell, "reason": skipped.reason}


def report_data(report: Report, strict: bool = False) -> dict[str, Any]:
    counts = report.counts
    return {
        "claims": [result_data(result, strict) for result in report],
        "problems": [problem_data(problem) for problem in report.problems],
        "skipped": [_skipped_data(skipped) for skipped in report.skipped],
        "counts": {str(verdict): counts[verdict] for verdict in reversed(Verdict)},
        "passed": report.passes(strict),
    }
