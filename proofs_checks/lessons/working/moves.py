"""The steps that a calculation can take from a term, each with the reason that a reader needs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from proofs_checks.lessons.prose import listed
from proofs_checks.lessons.working.board import Board, quoted
from proofs_checks.lessons.working.expanding import TooLong
from proofs_checks.lessons.working.identities import (
    as_entry,
    as_inner_product,
    inverted,
    mixed_product,
    root_left,
    shared_first_factor,
    split_determinant,
    split_logarithm,
    square_factors,
)
from proofs_checks.lessons.working.notation import (
    UNIT,
    call,
    count,
    equal,
    eye,
    factors_of,
    flip,
    holds_any,
    inverse,
    is_leaf,
    is_squared_norm,
    length,
    letters,
    meaning,
    minus,
    monomial,
    negative,
    ones,
    over,
    plus,
    replaced,
    times,
    visible,
    with_args,
    zero,
)
from proofs_checks.lessons.working.vectors import vectorised
from theory.language import ONE, Fact, Property, Relation, Term
from theory.language.binders import written_out
from theory.language.builders import is_zero, summands
from theory.language.operators import DERIVATIVES, MOMENTS
from theory.language.terms import Use

LONGEST_RUN = 7  # of factors that one equation replaces
LONGEST_QUOTED = 14  # symbols of an equation that is repeated in a reason
LONGEST_GUESSED = 5  # symbols of a bracket about which a lemma is guessed
WHOLE_PRICE = 50  # of writing out an average or the centring matrix, which a reader would rather see kept
SPLITTING_PRICE, GATHERING_PRICE = 16, -8  # a reader would rather see a sum put together than taken apart
MOST_SOLVED_FOR = 4  # terms of an equation


class Swap(NamedTuple):
    """What stands in the place of a part, and why. A `lemma` is an equation that has yet to be shown."""

    term: Term
    reason: str
    lemma: Relation | None = None


class Rewrite(NamedTuple):
    term: Term
    reason: str
    lemmas: tuple[Relation, ...] = ()
    price: int = 0  # beyond the length of its line
    names: tuple[Term, ...] = ()  # that it writes out


Finder = Callable[[Sequence[Term]], Swap | None]  # given some factors in a row, or one whole part


def definitions_of(names: Sequence[Term]) -> str:
    words = [f"`{x.value.name if isinstance(x.value, Use) else x.value}`" for x in names]
    return f"the definition{'s' if len(set(words)) > 1 else ''} of {listed(words)}"


class Rewrites:
    """`tidy` equations are always used, since they only shorten. The `others` are each a move."""

    def __init__(self, board: Board, barred: set[int]) -> None:
        self.board, self.routine, self.neat, self.barred = board, board.routine, board.neat, barred
        self.tidy: dict[int, Swap] = {}
        self.others: list[dict[int, Swap]] = []
        for fact in board.page.facts:
            if (
                isinstance(fact, Relation)
                and fact.op == "="
                and not any(holds_any(x, MOMENTS | DERIVATIVES) for x in fact.terms)
            ):
                self._read(fact)
        names = [x for x in (*board.names, *board.helpers) if x not in board.described]
        names = [x for x in names if x in board.names or x in board.page.introduced]
        self.names: dict[int, list[tuple[Term, Term]]] = {}
        for name in (x for x in names if x not in board.page.rules):
            for body in _spellings(board, name):
                self.names.setdefault(self.routine.key(body), []).append((name, body))
        self.projectors = {x.terms[0] for x in board.page.facts if x.kind in ("projector", "idempotent")}
        self.means = [
            x
            for x in names
            if x.args[0].op == "div" and x.args[0].args[0].op == "sum" and length(x.args[0]) < 7
        ]
        totals: dict[int, Swap] = {}
        for name in self.means:
            total, multiple = name.args[0].args[0], times(name.args[0].args[1], name)
            totals |= self._table(total, multiple, quoted(equal(total, multiple)))
        self.others.append(totals)
        for name in names:
            self._read_cleared(name)
        self.generalised = {x for fact in board.page.facts for x in _inverts_weakly(fact)}
        self.wanted: dict[int, Swap] = {}
        for old, new in board.page.rules.items():
            self.wanted |= self._table(
                old, new, quoted(equal(old, new)) if length(new) < LONGEST_QUOTED // 2 else "from above"
            )

    def _table(self, left: Term, right: Term, reason: str) -> dict[int, Swap]:
        one = monomial(left)
        if one.word and one.scalar != UNIT:
            if not self.board.seems(Property(one.scalar, "nonzero")):
                return {}
            left, right = one.matrix, self.neat(over(right, one.scalar))
        elif one.weight and one.weight != 1:
            left, right = (
                one._replace(weight=one.weight**0).term,
                over(right, one._replace(above=(), below=()).term),
            )
        if is_zero(left) or left.op in ("identity", "number"):
            return {}
        turned = plus(*map(flip, right.args)) if right.op == "add" else flip(right)
        pairs = (flip(left), turned), (left, right)
        return {self.routine.key(old): Swap(self.neat(new), reason) for old, new in pairs}

    def _read(self, fact: Relation) -> None:
        left, right = sorted(map(self.neat, fact.terms), key=lambda x: (is_zero(x), -length(x)))
        is_short = length(left) + length(right) <= 2 * LONGEST_QUOTED
        reason = ", ".join(filter(None, [quoted(fact) if is_short else "", fact.reason])) or "as shown above"
        if quoted(fact) in fact.reason:
            reason = fact.reason
        own = set(visible(left))
        if is_zero(right) or (length(right) < length(left) and _is_simpler(right, own)):
            self.tidy |= self._table(left, right, reason)
            if fact.reason == "from above" and left.op != "add":
                return
        else:
            self.others += [self._table(left, right, reason), self._table(right, left, reason)]
        if any(x.op == "add" for x in (*visible(left), *visible(right))):
            self._solve(left, right, reason)

    def _read_cleared(self, name: Term) -> None:
        """A name for M^-1 N says that M times it is N, and likewise on the right."""
        one = monomial(name.args[0])
        if len(one.word) < 2 or one.scalar != UNIT or name in self.board.page.rules:
            return
        first, last = inverted(one.word[0]), inverted(one.word[-1])
        if first and not last:
            fact = equal(times(first, name), times(*one.word[1:]))
        elif last and not first:
            fact = equal(times(name, last), times(*one.word[:-1]))
        else:
            return
        is_fit = (
            first and name.shape.cols is ONE and letters(meaning(first))[:-1] == list(one.word[1:-1]) != []
        )
        reason = (
            f"the normal equations {quoted(fact)}"
            if is_fit
            else f"{quoted(fact)}, by {definitions_of([name])}"
        )
        self.others.append(self._table(self.neat(fact.left), fact.right, reason))
        if meaning(first or last or name).op == "add":
            self._solve(self.neat(fact.left), fact.right, reason, name)

    def _solve(self, left: Term, right: Term, reason: str, name: Term | None = None) -> None:
        """An equation between sums, solved for each of its terms, or for each that holds a name."""
        with suppress(TooLong):
            parts = summands(self.board.expander.expanded(minus(left, right)))
            if len(parts) > MOST_SOLVED_FOR:
                return
            for part in parts:
                if name is None or name in visible(part):
                    rest = plus(zero(part.shape), *(negative(x) for x in parts if x is not part))
                    self.others.append(self._table(part, rest, reason))

    # One pass over a term.

    def _rewritten(self, term: Term, find: Finder, used: list[Swap], longest_first: bool = False) -> Term:
        def visit(part: Term) -> Term:
            if part.op not in ("mul", "scale", "neg") and (found := find([part])):
                used.append(found)
                return found.term
            one = monomial(part)
            if part.op == "mul" and one.above == (part,):
                return times(*in_word(letters(part)))
            if (*one.above, *one.word) == (part,):
                return part if is_leaf(part) else with_args(part, map(visit, part.args))
            if is_leaf(part):
                return part
            above = times(*map(visit, one.above), *(in_word(list(one.word)) or [one.matrix]))
            below = times(*(visit(x) for x in one.below))
            return times(one._replace(above=(), below=()).scalar, over(above, below))

        def in_word(word: list[Term]) -> list[Term]:
            sizes = range(2, min(len(word), LONGEST_RUN) + 1)
            for size in reversed(sizes) if longest_first else sizes:
                for start in range(len(word) - size + 1):
                    if found := find(word[start : start + size]):
                        used.append(found)
                        return [*in_word(word[:start]), found.term, *in_word(word[start + size :])]
            return [visit(x) for x in word]

        return visit(term)

    def _move(self, term: Term, find: Finder, longest_first: bool = False, price: int = 0) -> Rewrite | None:
        used: list[Swap] = []
        new = self._rewritten(term, find, used, longest_first)
        if not used or (new := self.neat(new)) == term:
            return None
        lemmas = tuple(dict.fromkeys(x.lemma for x in used if x.lemma))
        return Rewrite(new, "; ".join(dict.fromkeys(x.reason for x in used)), lemmas, price)

    # What can be found.

    def _cancelling(self, run: Sequence[Term]) -> Swap | None:
        whole = times(*run)
        if len(run) == 1:
            inner = whole.args[0] if whole.args else whole
            if whole.op in ("tr", "rank", "det") and inner.op == "identity":
                value = UNIT if whole.op == "det" else count(inner.shape.rows)
                return Swap(value, quoted(equal(whole, value)))
            if (
                whole.op in ("tr", "inverse")
                and inner.op == "kron"
                and all(x.shape.is_square for x in inner.args)
            ):
                parts = [(whole.op == "inverse" and inverted(x)) or call(whole.op, x) for x in inner.args]
                new = times(*parts) if whole.op == "tr" else with_args(inner, parts)
                return Swap(
                    new,
                    f"the {'trace' if whole.op == 'tr' else 'inverse'} of a Kronecker product is "
                    "taken factor by factor",
                )
            if whole.op == "inverse" and inner.op == "diag" and all(x.shape.is_square for x in inner.args):
                new = with_args(inner, map(inverse, inner.args))
                return Swap(new, "a block diagonal is inverted block by block")
            if whole.op == "tr" and inner == times(ones(inner.shape.rows), flip(ones(inner.shape.rows))):
                return Swap(count(inner.shape.rows), quoted(equal(whole, count(inner.shape.rows))))
            if whole.op == "inverse" and (matrix := inverted(inner)):
                return Swap(matrix, "inverting twice gives the matrix back")
        elif len(run) == 2 and run[1].op == "ones" and run[0] == flip(run[1]):
            return Swap(count(run[1].shape.rows), quoted(equal(whole, count(run[1].shape.rows))))
        elif len(run) == 2 and (left := root_left(*run)):
            half = inverted(left) or left
            return Swap(left, quoted(equal(times(half, half), half.args[0])))
        elif len(run) == 2 and (product := mixed_product(*run)):
            return Swap(product, "Kronecker products multiply factor by factor")
        elif len(run) == 2 and run[0] == run[1] and meaning(run[0]).op == "sqrt":
            return Swap(meaning(run[0]).args[0], quoted(equal(whole, meaning(run[0]).args[0])))
        elif len(run) == 2 and run[0] == run[1] and (root := inverted(run[0])) and root.op == "sqrt":
            return Swap(inverse(root.args[0]), quoted(equal(whole, inverse(root.args[0]))))
        elif whole.shape.is_square:
            for end, rest in ((run[0], run[1:]), (run[-1], run[:-1])):
                if (matrix := inverted(end)) and self._is_at_sight(matrix, times(*rest)):
                    one = eye(whole.shape.rows)
                    if length(whole) <= LONGEST_QUOTED:
                        return Swap(one, quoted(equal(whole, one)))
                    return Swap(one, f"{quoted(matrix)} cancels its inverse")
        return self.tidy.get(self.routine.key(whole))

    def _is_at_sight(self, first: Term, second: Term) -> bool:
        """Whether they differ only by names. With ones in them, routine would also take C C for C."""
        if not self.routine.alike(first, second):
            return False
        sizes = {len(monomial(written_out(x)).word) for x in (first, second)}
        return len(sizes) == 1 or not holds_any(first, ["ones"])

    def _folding(self, run: Sequence[Term]) -> Swap | None:
        whole = times(*run)
        if is_leaf(whole) or (whole.op == "transpose" and is_leaf(whole.args[0])):
            return None
        for turn in (lambda x: x, flip):
            for name, body in self.names.get(self.routine.key(turn(whole)), ()):
                if name.shape == turn(whole).shape and abs(length(body) - length(whole)) <= 1:
                    is_new_form = any(x.op == "sum" for x in visible(meaning(name))) and all(
                        x.op != "sum" for x in visible(body)
                    )
                    why = (
                        f"{quoted(equal(name, body))}, its definition in matrix form"
                        if is_new_form
                        else definitions_of([name])
                    )
                    return Swap(turn(name), why)
        return None

    def _guessing(self, run: Sequence[Term]) -> Swap | None:
        """A short product that seems to be 0, I or one of its factors, or a trace that seems to be a size."""
        whole = times(*run)
        cores = [x.args[0] if x.op == "transpose" else x for x in run]
        if len(run) > 4 or any(x.op == "add" and length(x) > LONGEST_GUESSED for x in cores):
            return None
        if any(x.op == "select" and x.args[0] in cores for x in cores):
            return None
        if not {self.routine.open_key(whole), self.routine.open_key(flip(whole))}.isdisjoint(self.barred):
            return None
        if len(run) == 1:
            if whole.op != "tr" or whole.args[0].op not in ("ref", "add") or length(whole) > LONGEST_GUESSED:
                return None
            sizes = [UNIT, *(Term("size", value=x) for x in self.board.scope.sizes)]
            values = [*sizes, *(minus(x, y) for x in sizes[1:] for y in sizes if x != y)]
        elif any(meaning(x).op == "ginv" or x in self.generalised for x in cores):
            values = [run[0], run[-1]]
        elif len(run) == 2 and any(
            (x.op in ("ref", "add") and not inverted(x)) or x in self.projectors for x in cores
        ):
            values = [zero(whole.shape), *run, *([eye(whole.shape.rows)] if whole.shape.is_square else [])]
            if run[0] != flip(run[1]) and any(x.op == "add" for x in cores):
                values += [x for x in self.board.names if is_squared_norm(meaning(x))]
        else:
            return None
        for value in values:
            if self.board.seems(lemma := equal(whole, value)):
                is_turned = (
                    run[0].op == "transpose" and len(run) == 2 and cores[0].op == "var" and value == run[0]
                )
                lemma = equal(*(self.neat(flip(x)) for x in lemma.terms)) if is_turned else lemma
                return Swap(value, quoted(lemma), lemma)
        return None

    def tidied(self, term: Term) -> Rewrite | None:
        return self._move(term, self._cancelling)

    def folded(self, term: Term) -> Rewrite | None:
        return self._move(term, self._folding, longest_first=True)

    def _is_better_whole(self, name: Term) -> bool:
        return name in self.means or (name in self.board.centring.values() and name in self.board.helpers)

    def opened(self, term: Term, names: Sequence[Term]) -> Rewrite:
        """An inverse is left as it is, unless the name stands only there."""

        def outside(part: Term) -> Term | None:
            return part.args[0] if part in names else part if part.op == "inverse" else None

        new = replaced(term, outside)
        if new == term:
            new = replaced(term, lambda part: part.args[0] if part in names else None)
        return Rewrite(
            self.neat(new),
            definitions_of(names),
            price=WHOLE_PRICE * sum(map(self._is_better_whole, names)),
            names=tuple(names),
        )

    def _rotated(self, term: Term, op: str, reason: str) -> Rewrite | None:
        def change(part: Term) -> Term | None:
            word = letters(part.args[0]) if part.op == op else []
            if op == "det" and not all(x.shape.is_square for x in word):
                return None
            for cut in range(len(word) - 1, 0, -1):
                turned = times(*word[cut:], *word[:cut])
                if turned.shape.is_scalar or self.tidied(turned) or self._move(turned, self._guessing):
                    return call(op, turned)
            return None

        new = self.neat(replaced(term, change))
        return Rewrite(new, reason) if new != term else None

    def _through_inverses(self, term: Term) -> Iterator[Rewrite | None]:
        """The inverse of a product is taken apart. Beside that of a sum, a term is the sum less the rest."""
        for factor in (x for x in visible(term) if x.op != "transpose"):
            if (matrix := inverted(factor)) is None:
                continue
            word = square_factors(matrix)
            if len(word) > 1:
                table = self._table(
                    factor,
                    times(*(inverted(x) or inverse(x) for x in word[::-1])),
                    "inverting reverses a product",
                )
                yield self._move(term, self._looking_in(table))
            parts = summands(self.neat(meaning(matrix)))
            for part in (x for x in parts if len(parts) > 1 and monomial(x).word):
                others, one = plus(*(x for x in parts if x is not part)), eye(matrix.shape.rows)
                rest = Term("add", (matrix, negative(others)), None, matrix.shape)
                reason = f"write {quoted(part)} as {quoted(rest)}, and cancel"
                for old, taken in (((factor, part), (factor, others)), ((part, factor), (others, factor))):
                    table = self._table(times(*old), minus(one, times(*taken)), reason)
                    yield self._move(term, self._looking_in(table), price=SPLITTING_PRICE)

    def _beside_inverses(self, term: Term) -> Iterator[tuple[Term, Term, list[Term], list[Term]]]:
        """Each sum whose inverse stands in a product beside one of its terms, and the rest of the product."""
        scalar, word = factors_of(term)
        for place, factor in enumerate(word):
            matrix = inverted(factor)
            if matrix is None or meaning(matrix).op != "add":
                continue
            for one in map(monomial, summands(self.neat(meaning(matrix)))):
                size = len(one.word)
                for start in (place + 1, place - size):
                    run = word[start : start + size]
                    if start >= 0 and (not size or (run and self.routine.alike(times(*run), one.matrix))):
                        yield matrix, over(scalar, one.scalar), word[:start], word[start + size :]

    def _gathered(self, term: Term) -> Rewrite | None:
        """Terms that differ in one place, where together they make the matrix that is inverted beside it."""
        parts = summands(term)
        if len(parts) < 2:
            return None
        for first in parts:
            for matrix, scalar, before, after in self._beside_inverses(first):
                pieces = summands(self.neat(meaning(matrix)))
                whole, *apart = (
                    self.neat(times(scalar, times(*before, x, *after))) for x in (matrix, *pieces)
                )
                wanted = set(map(self.routine.open_key, apart))
                taken = [x for x in parts if self.routine.open_key(x) in wanted]
                if len(taken) == len(pieces):
                    rest = [whole if x is taken[0] else x for x in parts if x not in taken[1:]]
                    reason = f"collect the terms that make up {quoted(matrix)}"
                    return Rewrite(self.neat(plus(*rest)), reason, price=GATHERING_PRICE)
        return None

    def _keys_in(self, term: Term) -> set[int]:
        """Of every part that an equation could replace."""
        keys: set[int] = set()
        self._rewritten(term, lambda run: keys.add(self.routine.key(times(*run))), [])
        return keys

    def _looking_in(self, table: dict[int, Swap]) -> Finder:
        return lambda run: table.get(self.routine.key(times(*run)))

    def _by_matrix(self, term: Term) -> Term | None:
        return self.board.expander.by_matrix(term) if term.op == "add" and not term.shape.is_scalar else None

    def _routine(self, term: Term) -> Iterator[Rewrite]:
        ops = {part.op for part in visible(term)}
        if ops & {"block", "diag"}:
            is_picked = any(x.op == "select" and x.args[0].op == "block" for x in visible(term))
            why = "read off the block" if is_picked else "multiply the blocks out"
            why = "the definition of a block diagonal" if term.op == "diag" else why
            yield Rewrite(self.neat(self.board.expander.blockwise(term)), why)
        if "norm" in ops:
            yield Rewrite(self.neat(replaced(term, as_inner_product)), "a squared norm is an inner product")
        for keep_vectors in (False, True):
            with suppress(TooLong):
                new = self.board.expander.expanded(term, keep_vectors=keep_vectors)
                yield Rewrite(new, expanding(term, new))
        yield Rewrite(self.neat(replaced(term, self._by_matrix)), "collect the terms")
        if term.op != "add" and "inverse" in ops:
            yield Rewrite(self.neat(replaced(term, shared_first_factor)), "take out the common factor")
        if term.shape.is_scalar and "ones" in ops:
            with suppress(TooLong):
                new = self.board.expander.expanded(term, keep_rows=True)
                yield Rewrite(new, expanding(term, new))
        if "log" in ops:
            yield Rewrite(self.neat(replaced(term, split_logarithm)), "the logarithm of a product is a sum")
        if "det" in ops:
            yield Rewrite(
                self.neat(replaced(term, split_determinant)),
                "the determinant of a product is the product of the determinants",
            )
        if "select" in ops:
            new = self.neat(replaced(term, as_entry))
            is_entry = any(
                x.op == "select" and "all" not in (x.args[1].op, x.args[2].op) and x.args[0].op == "mul"
                for x in visible(new)
            )
            why = "a column is an entry" if is_entry else "a matrix is that row"
            yield Rewrite(new, f"a row times {why} of the product")
        if "sum" in ops:
            yield Rewrite(vectorised(self.board, term), "write the sums as matrix products", price=8)

    def __call__(self, term: Term) -> list[Rewrite]:
        if tidied := self.tidied(term):
            return [tidied]
        if self.wanted and (wanted := self._move(term, self._looking_in(self.wanted))):
            return [wanted]
        names = [
            x
            for x in visible(term)
            if x.op == "ref" and x not in self.board.described | self.board.page.sealed
        ]
        moves = [
            self._move(term, self._guessing),
            self._gathered(term),
            self._rotated(term, "tr", "a trace is unchanged when its factors are rotated"),
            self._rotated(
                term, "det", "a determinant is the product of those of its square factors, in any order"
            ),
            self.folded(term),
        ]
        keys = self._keys_in(term)
        moves += [self._move(term, self._looking_in(x)) for x in self.others if not keys.isdisjoint(x)]
        moves += [*self._routine(term), *(self.opened(term, [name]) for name in names)]
        names = [x for x in names if not self._is_better_whole(x)]
        if len(names) > 1:
            moves.append(self.opened(term, names))
        moves += self._through_inverses(term)
        return [move for move in moves if move and move.term != term]


@lru_cache(maxsize=256)
def _spellings(board: Board, name: Term) -> list[Term]:
    """The ways in which a name's definition may turn up."""
    body = name.args[0]
    ways = [body, written_out(name), vectorised(board, body), replaced(body, as_inner_product)]
    return [x for x in dict.fromkeys(ways) if length(x) > 1]


def _inverts_weakly(fact: Fact) -> Iterator[Term]:
    """G, if the fact says that A G A = A."""
    if isinstance(fact, Relation) and fact.op == "=":
        word, A = monomial(fact.left).word, monomial(fact.right).word
        if A and len(word) == 2 * len(A) + 1 and word[: len(A)] == A == word[len(A) + 1 :]:
            yield word[len(A)]


def _is_simpler(term: Term, parts: set[Term]) -> bool:
    return all(
        x in parts or flip(x) in parts or x.op in ("identity", "number", "size")
        for x in visible(term)
        if is_leaf(x)
    )


def expanding(term: Term, result: Term) -> str:
    """The reason for multiplying it out."""
    sums = [x for x in visible(term) if any(y.op == "add" for y in visible(x)[1:])]
    if any(x.op == "sum" for x in visible(term)):
        return "multiply out, and sum term by term"
    gone = set(visible(term)) - set(visible(result))
    if any(x.op == "select" and len(monomial(x.args[0]).word) > 1 for x in gone):
        rows = "take the rows of the first factor, and the columns of the last"
        return f"multiply out; {rows}" if any(x.op in ("add", "norm") for x in gone - {term}) else rows
    if not sums and any(map(is_squared_norm, visible(term))):
        return "a squared norm is an inner product"
    return "a trace is linear" if any(x.op == "tr" for x in sums) else "multiply out"
