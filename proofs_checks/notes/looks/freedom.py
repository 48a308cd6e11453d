"""The degrees of freedom of a law, against the look of the statistic that is said to have it."""

from collections.abc import Sequence

from proofs_checks.notes import rules
from proofs_checks.notes.looks.oddities import PART, Oddity
from proofs_checks.notes.looks.products import SYMBOL, Product, Sum, is_difference


def _shifted(count: Sum) -> tuple[set[tuple[float, str]], float]:
    """Its terms in symbols, and the number that is added to them."""
    symbolic = {(term.number, term.key) for term in count if term.factors}
    return symbolic, sum(term.number for term in count if not term.factors)


def odd_freedom(statistic: Sum, freedoms: Sequence[Sum]) -> Oddity | None:
    """A count that scales a chi-squared, t or F statistic, and is a number away from its degrees of freedom.

    A letter alone rightly scales a mean, or a variance by maximum likelihood, but not `Z / sqrt(V / n)`.
    """
    term, usual = statistic[0], list(map(_shifted, freedoms))
    is_ratio = sorted(x.power for x in term.factors) == [-0.5, 0.5, 1] and "bar" not in term.key
    for factor in term.factors if len(statistic) == 1 else ():
        if is_difference(factor) or (factor.op == SYMBOL and is_ratio):
            alone = Product(1.0, (factor._replace(power=1.0),), factor.written)
            count = _shifted(factor.args[0] if factor.args else (alone,))
            if count not in usual and any(count[0] == symbolic for symbolic, _ in usual):
                message = f"it is scaled by `{PART}`, but has other degrees of freedom"
                return Oddity(factor.written, message, (rules.FREEDOM,))
    return None
