"""Drops each side condition of the kernel in turn: python tests/benchmarks/mutate_kernel.py [WORD...].

A mutant is a temporary copy of the kernel with one change, and is caught if a test of the kernel then fails.
Every `require`, each half of an `and` inside one and every `raise` of a refusal is dropped. `EDITS` lists the
conditions that are written in other ways. With words, only the mutants whose label holds one are run.
"""

import ast
import os
import resource
import shutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import pytest

import proofs_checks

KERNEL = Path(proofs_checks.__file__).parent / "kernel"
TESTS = Path(__file__).parents[1] / "proofs_checks" / "kernel"
EDITS = {
    "algebra": [
        (" and self.conforms(other)", ""),
        ("self.rows is other.rows and self.cols is other.cols", "self.rows is other.rows"),
        ("self.rows is other.rows and self.cols is other.cols", "self.cols is other.cols"),
        ("size - d, bound - 1", "size - d, bound - 2"),
        ("self.at_least(offset, 0) and ", ""),
        ("is None and not self.is_scalar", "is None and not self.is_square"),
        (" and self.at_least(total - offset - length, 0)", ""),
        ("elif transposed != atom.args", "elif not transposed"),
        ("self.at_least(b - a - m, 0)", "self.at_least(b - a, 1)"),
        ("self.at_least(a - b - n, 0)", "self.at_least(a - b, 1)"),
        ("self.at_least(b - a, 0) and ", ""),
        (" and self.at_least(a + m - b - n, 0)", ""),
        ("self.at_least(a - b, 0) and ", ""),
        (" and self.at_least(b + n - a - m, 0)", ""),
        (" and self.atoms[piece[0]].rows is ONE", ""),
        ("self.atoms[piece[-1]].cols is ONE and ", ""),
    ],
    "functions": [
        ("atom.kind == kind and ", ""),
        ("all(c < 0 for", "any(c < 0 for"),
        ("A if one == A else", "A if A.is_scalar else"),
        ("in b.terms:\n            return algebra", "in a.terms:\n            return algebra"),
        ("in b.terms:\n            return a\n", "in a.terms:\n            return a\n"),
    ],
    "indices": [
        ("[*parts, *values.values()]", "parts"),
        ("apart(free, parts, bound=True)", "apart(free, [], bound=True)"),
        ("poly.cols is ONE and poly.terms", "poly.terms"),
        (' and poly.terms == {("", word): UNIT}', ""),
        (' and kinds <= {"index", "injection"}', ""),
        ("args[1], *values.values())", "args[1])"),
        (" if k not in taken", ""),
        ("word[-1] == e and e not in within(algebra, word[:-1])", "word[-1] == e"),
        (" and e not in within(algebra, word[1:-1])", ""),
        ('core in ("", e, row, e + row) and ', ""),
        ("len(ends) == len(scalars) <=", "len(ends) <="),
        (" <= 2 - len(core):", ":"),
        ("len(scalars) == 1 and not core", "len(scalars) == 1"),
    ],
    "distributions": [
        (" and f == self.part(f, 0, 1)", ""),
        ("*self.vanishing(curved), ", ""),
        ("*self.vanishing(mean_gap), ", ""),
        (", covariance_gap]", "]"),
        ("centre - d if d else centre, ", ""),
        (", self.mean(f) - centre - k]", "]"),
        ("return moments + ", "return moments or "),
        ("self.algebra.cited.add(THEOREM)", "pass"),
    ],
    "derivatives": [
        (" and atom.rows is A.rows", ""),
        ("if len(s.terms) != 1:", "if False:"),
        (" and not _as_power(A)", ""),
        ("trace(adjugate(A) * d(A))", "trace(det(A) * pinv(A) * d(A))"),
        ("(len(like.algebra.atoms),)", "(like.rows, like.cols)"),
        ("unused(x.cols, A, e)", "unused(x.cols, A)"),
        ("unused(x.rows, A)", "unused(x.rows, x)"),
    ],
    "moments": [
        ("for letter in everything) == len(held)", "for letter in everything)"),
        ("joined.append(Strand(None, C[1], None))", "pass"),
        ("if Z in self.noises else", "if Z else"),
        (" and last.cols is ONE", ""),
        ("len(places) == 2 and ", ""),
    ],
    "quantifiers": [
        (' or (quantifier == "some" and not ifs)', ' or quantifier == "some"'),
        ("args if x == x.T else None", "args if x.is_square else None"),
        ("(letter, place)", "(letter, 0)"),
        ("(text, A), A.cols", '("", A), A.cols'),
        ("(text, A), A.cols", "(text,), A.cols"),
    ],
    "translation": [
        ("if one.first == first else", "if one.first else"),
        ("self.poly(variable.law[0], bound)", "self.poly(variable.law[0])"),
        ("word)) > 1 for", "word)) > 2 for"),
        ("combinations(fact.terms, 2)", "[fact.terms[:2]]"),
        ("for _ in range(2)]", "for _ in range(1)] * 2"),
        ("inner.is_moving = True", "pass"),
        ("self._variable(name, bound) if name in self.scope.random else ", ""),
        ("allowed + ifs", "ifs"),
        ("free, [], allowed))", "free, [], thens))"),
        (" and not self.is_inside", ""),
        ("for name in names], self._values())", "for name in names], [])"),
        ('any(gives(said, "symmetric") for said in variable.properties)', "zero.is_square"),
        ('fact.quantifier == "all" and ', ""),
        (" and not fact.body.arrows", ""),
        (" and names.isdisjoint(free_names(self.scope.laws_behind(fact.terms)))", ""),
        (" or term.value % 2", ""),
        ("for one in (*needed, *facts)", "for one in facts"),
        ("if number not in taken)", "if True)"),
        ("[(SEMIDEFINITE, A), (INVERTIBLE, A)]", "[(SEMIDEFINITE, A)]"),
        ("[(ZERO, A - A.T), (ZERO, A * A - A)]", "[(ZERO, A * A - A)]"),
    ],
    "setting": [
        (' and gives(fact.name, "symmetric")', ""),
        (
            "(*claim.scope.hypotheses, *link.premises)\n",
            "(*claim.scope.hypotheses, *claim.statement.facts)\n",
        ),
        ("*outer_terms(link.premises)]", "*outer_terms(claim.statement.facts)]"),
        ("*obligations(self.link), ", ""),
    ],
    "spectra": [
        ("[(A + A.T).scaled(fmpq(1, 2)) - Q", "[A - Q"),
        ("M = (A + A.T).scaled(fmpq(1, 2))", "M = A"),
        ("rank(size + M)", "rank(size - M)"),
        ("j - rank(size - M)", "j - rank(size + M)"),
    ],
    "rules": [
        (" and is_unit(args[0])", ""),
        ("Theorem(ZERO, statement, left)", "Theorem(ZERO, statement)"),
        ("[every, *premises]", "[every]"),
        ("[every, *premises]", "premises"),
        ("    return derived(ZERO, statement, theorems)\n", "    return Theorem(ZERO, statement)\n"),
        ("[place], [some])", "[place], [])"),
        ("    _require_shown(thens, theorems)\n", ""),
        ("    _require_shown(ifs, premises)\n", ""),
        ('_require_shown(quantifiers.said_at(statement, "some", values)[1], theorems)', "pass"),
        (" if not premise.cases}", "}"),
        (" or not parts.is_reversible", ""),
        ("SEMIDEFINITE and poly.is_square", "SEMIDEFINITE"),
        (' and poly.terms["", ""] > 0', ""),
        ("len(poly.terms) > 1 or ", ""),
        ("kind == INVERTIBLE or (", "kind != SEMIDEFINITE or ("),
        ("frozenset().union(*[premise.cases for premise in premises])", "frozenset()"),
        ("[factor, F]", "[F]"),
        ("summation(e, theorem.poly), [theorem]", "summation(e, theorem.poly), []"),
        ("letters(L, R)", "letters(L)"),
        ("letters(L, R)", "letters(R)"),
        ("*(values[v.name] for v in lemma.scope.variables if v.name in values)", "*values.values()"),
        ("[nonnegative, nonzero]", "[nonzero]"),
        ("(first.cases - {one}) | (second.cases - {other})", "(first.cases | second.cases) - {one, other}"),
        ("algebra.count(algebra.dimension(size))", "algebra.count(size)"),
        ("(*sizes.values(), *(", "(*(), *("),
        ("if not d.surely_positive", "if False"),
    ],
    "replay": [
        (" and not made.cases", ""),
        ("algebra.identity(setting.algebra.dimension(size))", "algebra.identity(size)"),
        ("algebra.dimension(rows)", "rows"),
        ("algebra.dimension(cols)", "cols"),
        ("    check_size(size, None)\n", ""),
        ("given is int and data >= 0", "given is int"),
        (" or not isinstance(self.made[data], kind)", ""),
        ("assumed += replay.assumed", "assumed = replay.assumed"),
        ("left = replay.algebra.allowance", "pass"),
        ("left -= proofs[-1].work", "pass"),
        ("sha256(ascii(links).encode()).digest()", "b''"),
        ("_find(key, lemmas) is claim", "True"),
        ("for proof in proofs for item", "for proof in proofs[-1:] for item"),
    ],
}


def dropped(source):
    """Each node that states a condition, with what to put in its place."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "require":
            test = node.args[0]
            parts = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]
            yield from ((part, "True") for part in parts)
        elif isinstance(node, ast.Raise) and node.exc and not node.cause:
            yield node, "pass"


def mutants():
    for path in sorted(KERNEL.glob("*.py")):
        source = path.read_text("utf-8")
        lines = source.splitlines(keepends=True)
        for node, new in dropped(source):
            start = len("".join(lines[: node.lineno - 1])) + node.col_offset
            old = ast.get_source_segment(source, node)
            yield path.name, old, source[:start] + new + source[start + len(old) :]
        for old, new in EDITS.get(path.stem, ()):
            assert source.count(old) == 1, f"{path.name} does not hold {old!r} exactly once"
            yield path.name, f"{old} -> {new}", source.replace(old, new)


def status(folder, test):
    """The exit status of one test file, run in a child that imports the kernel from this folder."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    proofs_checks.__path__.insert(0, folder)
    options = ["-x", "-q", "--tb=no", "--assert=plain", "-p", "no:cacheprovider"]
    return os._exit(pytest.main([*options, str(TESTS / f"test_{test}.py")]))


def main():
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.dont_write_bytecode = True
    import_module("proofs_checks.exact")  # once, for all the children
    files, counts, survivors = (
        [
            "conditions",
            "certificates",
            "exact",
            "distributions",
            "indices",
            "derivatives",
            "quantifiers",
            "spectra",
        ],
        {},
        [],
    )
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(KERNEL, Path(folder, "kernel"), ignore=shutil.ignore_patterns("*.pyc")))
        if any(status(folder, test) for test in files):
            sys.exit("the tests fail on the kernel as it is")
        for name, change, source in list(mutants()):
            label = f"{name}: {' '.join(change.split())}"
            if sys.argv[1:] and not any(word in label for word in sys.argv[1:]):
                continue
            compile(source, name, "exec")
            original = (copy / name).read_text("utf-8")
            (copy / name).write_text(source, "utf-8")
            first = name in ("replay.py", "lemmas.py", "setting.py", "translation.py")
            caught = any(status(folder, test) for test in sorted(files, key=lambda t: t != files[first]))
            (copy / name).write_text(original, "utf-8")
            counts.setdefault(name, []).append(caught)
            if not caught:
                survivors.append(label)
                print(f"survived: {label}", file=sys.stderr)
    total = sum(map(len, counts.values()))
    print(f"| Mutants | Caught |\n|---|---|\n| {total} | {total - len(survivors)} |")
    sys.exit(bool(survivors))


if __name__ == "__main__":
    main()
