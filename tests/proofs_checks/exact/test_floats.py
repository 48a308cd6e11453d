from contextlib import suppress
from pathlib import Path

import numpy as np

import theory
from proofs_checks.exact import Search, Undefined, evaluate
from proofs_checks.exact.enclosures import midpoint
from proofs_checks.exact.evaluation import VALUES, Point
from proofs_checks.exact.graph import Graph
from proofs_checks.exact.numerical.floats import OPERATIONS, Batch, to_array
from theory.language.facts import terms_of


def test_every_operation_has_a_float_entry():
    leaves = {"var", "size", "number", "constant", "identity", "zeros", "ones", "pi"}
    leaves |= {"at", "span", "without", "bound"}  # a selector is always evaluated exactly
    leaves |= {"quantified", "coefficients"}  # and so is a quantified fact
    assert {*OPERATIONS, "sizepower"} == set(VALUES) - leaves


def test_float_and_exact_values_agree_on_the_corpora():
    compared = 0
    for path in sorted((Path(__file__).parents[2] / "claims").glob("*.claims")):
        for claim in theory.load(path).claims:
            link = claim.statement and claim.statement.links[0]
            instance = link and Search(claim, link).run("quick").example
            if not instance:
                continue
            ranked = [term.args[0] for term in claim.terms if term.op in ("pinv", "rank")]
            with suppress(Undefined):
                if any(not midpoint(evaluate(term, instance, claim.scope)) for term in ranked):
                    continue  # floating point cannot tell a zero matrix from its rounding error
            graph = Graph(claim.scope)
            values = {name: to_array(value)[None] for name, value in instance.values.items()}
            batch = Batch(Point(graph, instance.sizes, instance.values), values, {})
            for term in terms_of(link.conclusions):
                exact = to_array(midpoint(evaluate(term, instance, claim.scope)))
                error = np.abs(batch.value(graph.node(term)) - exact).max()
                assert error <= 1e-5 * (1 + np.abs(exact).max()), claim.name
                compared += 1
    assert compared > 800
