"""The blocks of a partitioned matrix, as in a conditional law, must follow each other like dominoes."""

from itertools import pairwise
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.kernels import every_part
from proofs_checks.notes.laws.near import alarm, spelled
from theory.language import Span, Term, builders
from theory.notes import trees
from theory.notes.symbols import Notation


class Block(NamedTuple):
    letter: str
    row: str
    column: str
    is_inverted: bool = False


class Blocks:
    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.misplaced: set[str] = set()  # the letters whose subscripts are not the places of their blocks

    def block(self, term: Term) -> Block | None:
        if term.op in ("transpose", "inverse") and (inner := self.block(term.args[0])):
            turned = inner._replace(row=inner.column, column=inner.row)
            return turned if term.op == "transpose" else turned._replace(is_inverted=not inner.is_inverted)
        symbol = self.notation.symbol(term.value) if term.op == "name" else None
        if not symbol or not symbol.capital or symbol.arguments or symbol.label:
            return None
        places = [token for token in symbol.scripts[0] if token != ","]
        is_numbered = all(map(str.isdigit, places))
        is_named = symbol.letter == "Sigma" and all(x.isalpha() and x not in "ijkt" for x in places)
        is_block = len(places) == 2 and (is_numbered or is_named)
        return Block(symbol.letter, places[0], places[1]) if is_block else None

    def note(self, matrix: Term) -> None:
        corners = [self.block(cell) for cell in matrix.args]
        if matrix.value == (2, 2) and corners[0] and corners[1] and corners[0].row != corners[1].row:
            self.misplaced.add(corners[1].letter)

    def blame(self, side: Term, span: Span) -> Blame | None:
        for part in every_part(side, self.notation):
            if part.op == "block":
                self.note(part)
            elif part.op == "mul" and (message := self.of_product(part)):
                return alarm([rules.DOMINO], span, message)
            elif part.op == "add" and (message := self.of_sum(part)):
                return alarm([rules.COMPLEMENT], span, message)
        return None

    def of_product(self, product: Term) -> str:
        for left, right in pairwise(builders.factors(product)):
            one, other = self.block(left), self.block(right)
            if not (one and other) or one.letter != other.letter or one.letter in self.misplaced:
                continue
            pivot, beside = (one, other) if one.is_inverted else (other, one)
            is_pivot = pivot.is_inverted and pivot.row == pivot.column and pivot.row in beside[1:3]
            if is_pivot and not beside.is_inverted and one.column != other.row:
                first, second = (spelled(term, self.notation) for term in (left, right))
                return f"the columns of the block `{first}` are not the rows of `{second}`"
        return ""

    def of_sum(self, total: Term) -> str:
        """`A_11 - A_12 A_22^-1 A_21`, and `m_1 + A_12 A_22^-1 (x_2 - m_2)`."""
        for before, after in pairwise(total.args):
            first, second = (part.args[0] if part.op == "neg" else part for part in (before, after))
            parts, is_alike = builders.factors(second), (before.op == "neg") == (after.op == "neg")
            side, pivot = map(self.block, parts[:2]) if len(parts) == 3 else (None, None)
            if not (side and pivot and pivot.is_inverted) or side.letter in self.misplaced:
                continue
            if side.row == side.column or pivot != Block(side.letter, side.column, side.column, True):
                continue
            written = spelled(second, self.notation)
            corner, last = self.block(first), self.block(parts[2])
            if last == Block(side.letter, side.column, side.row) and corner:
                if corner == Block(side.letter, side.row, side.row) and is_alike:
                    return f"in a Schur complement, as in a conditional covariance, `{written}` is subtracted"
            elif (
                first.op == "name"
                and self.notation.symbol(first.value).letter == "mu"
                and parts[2].op == "add"
            ):
                symbols = [self.notation.symbol(name) for name in (first.value, *trees.names_in(parts[2]))]
                means = [symbol.subscript for symbol in symbols if symbol.letter == "mu"]
                is_centred = len(parts[2].args) == 2 and parts[2].args[1].op == "neg"
                if not is_centred or not set(means) <= {side.row, side.column} or symbols[-1].letter != "mu":
                    continue
                if means != [side.row, side.column]:
                    return f"mean {side.row} belongs before `{written}`, and mean {side.column} in it"
                if not is_alike:
                    return f"in a conditional mean, `{written}` is added to the mean"
        return ""
