"""What can be held against a link whose sides differ in the scalar reading."""

from collections.abc import Iterator, Sequence
from itertools import islice

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame, alarm, typed
from proofs_checks.notes.rules import Rule
from proofs_checks.notes.scalars.comparing import Comparison
from proofs_checks.notes.scalars.edits import Edit, Editor
from proofs_checks.notes.scalars.rows import Row
from proofs_checks.notes.scalars.values import constants
from theory.language import Span, Term, subterms
from theory.notes.prose import Mood
from theory.notes.scalars.natures import has_operator, symbols_of
from theory.notes.scalars.trees import BINDING, free_names, functions, is_numeric, operators
from theory.notes.stances import Stance
from theory.notes.vocabulary import ANGLES

_MOST_EDITS = 400  # of one side
_LARGEST = 160  # symbols and operators
_SHORT = 7
_UNEQUAL = "the two sides are not equal"
_NEARLY, _ROUGHLY = 0.02, 0.3  # shares of a number


def _is_bare(term: Term) -> bool:
    return term.op in ("number", "decimal", "name", "infinity") or (
        term.op == "neg" and _is_bare(term.args[0])
    )


def _last_unit(term: Term) -> float:
    """That of the last digit, other than 0, of a whole number that may be rounded."""
    if term.op == "neg":
        return _last_unit(term.args[0])
    if term.op != "number" or term.value < 10:
        return 0
    digits = str(term.value)
    return 10.0 ** min(len(digits) - len(digits.rstrip("0")), len(digits) - 2)


def _may_be_no_numbers(sides: Sequence[Term]) -> bool:
    """Whether a pi may be a probability, an e an error, or an angle in degrees."""
    names, called, written = free_names(*sides), functions(*sides), operators(*sides)
    is_calculus = not written.isdisjoint(BINDING)
    if "pi" in names and not ("pi" in constants([*sides]) and (is_calculus or called & {*ANGLES, "sqrt"})):
        return True
    if "e" in names and not (is_calculus or ("pow" in written and "decimal" in written)):
        return True
    return bool(called & ANGLES) and "pi" not in names and not is_calculus


def _arithmetic(
    sides: Sequence[Term], compared: Comparison, is_approximate: bool, span: Span
) -> Blame | None:
    """Of a link in numbers alone."""
    left, right = float(compared.left[0]), float(compared.right[0])
    gap = abs(left - right) - max(map(_last_unit, sides))
    share = gap / max(abs(left), abs(right))
    if all(map(_is_bare, sides)) or gap <= 0 or _may_be_no_numbers(sides):
        return None
    if is_approximate and (share < _ROUGHLY or abs(right) in (0, 1) or _is_bare(sides[0])):
        return None
    found = [rules.ARITHMETIC, rules.EVALUATED]
    is_percentage = any(abs(a - 100 * b) < _NEARLY * abs(a) for a, b in ((left, right), (right, left)))
    is_guess = is_approximate and (share < 2 * _ROUGHLY or not _is_bare(sides[1]) or _last_unit(sides[1]) > 1)
    if is_guess or is_percentage or (share < _NEARLY and "decimal" in operators(*sides)):
        found.append(rules.ROUGH)
    said = [
        f"the {name} side is {x:.6g}"
        for name, x, side in zip(("left", "right"), (left, right), sides, strict=True)
        if not _is_bare(side)
    ]
    return alarm(found, span, ", and ".join(said))


def _likeness(term: Term) -> object:
    """The same for terms that differ only in the order of their terms and factors."""
    if term.op not in ("add", "mul"):
        return term.op, term.value, tuple(map(_likeness, term.args))
    parts = [x for arg in term.args for x in (arg.args if arg.op == term.op else [arg])]
    return term.op, tuple(sorted(map(str, map(_likeness, parts))))


def _unknowns(term: Term) -> set[object]:
    parts = subterms([term])
    unknown = {
        part.value
        for part in parts
        if part.op == "unknown" and (free_names(part) or part.value.endswith("()"))
    }
    return unknown | {part.op for part in parts if part.op == "chance"}


def _of_edit(edit: Edit, other: Term) -> Iterator[Rule]:
    yield edit.rule
    if _likeness(edit.new) == _likeness(other):
        yield rules.UNDONE
    elif max(edit.new.nodes, other.nodes) < _SHORT:
        yield rules.SHORT
    else:
        yield rules.EVALUATED
        if edit.rule is rules.OTHER_NAME or (edit.rule is rules.TERM and not _unknowns(other)):
            yield rules.WORK


def _mending(sides: Sequence[Term], compared: Comparison, commutes: bool) -> Iterator[tuple[int, Edit]]:
    """The edits with which the sides agree, each with its side, the likeliest first."""
    if sum(side.nodes for side in sides) > _LARGEST:
        return iter(())
    editor = Editor(sides)
    places = (place for place in (1, 0) if "derivative" not in operators(sides[place]))
    edits = [(place, edit) for place in places for edit in islice(editor.edits(sides[place]), _MOST_EDITS)]
    edits = [(place, edit) for place, edit in edits if commutes or edit.rule is rules.SIGN]
    edits.sort(key=lambda pair: (-pair[1].rule.points, -pair[0], pair[1].part.nodes))
    return (pair for pair in edits if compared.is_mended(pair[0], pair[1].new))


def _mended(
    sides: Sequence[Term], compared: Comparison, spans: Sequence[Span], commutes: bool
) -> Blame | None:
    left, right = (free_names(side) - {"e", "pi"} for side in sides)
    is_alike = len(left ^ right) <= 2 and _unknowns(sides[0]) == _unknowns(sides[1])
    if not (
        is_alike
        or (
            "derivative" in operators(sides[0])
            and right <= left
            and _unknowns(sides[1]) <= _unknowns(sides[0])
        )
    ):
        return None
    for place, edit in _mending(sides, compared, commutes):
        advice = f"they would be with {edit.advice.format(typed(edit.part.span or spans[place]))}"
        return alarm([*_of_edit(edit, sides[1 - place])], spans[place], _UNEQUAL, advice)
    is_worked = any(x.op in BINDING and x.args[1:] for x in subterms(sides)) or "derivative" in operators(
        *sides
    )
    is_known = commutes and not any(map(_unknowns, sides)) and not any(map(_is_bare, sides))
    if left == right and is_known and is_worked:
        return alarm([rules.SAME_SYMBOLS, rules.EVALUATED], spans[1], _UNEQUAL)
    return None


def _is_doubtful(row: Row, place: int, sides: Sequence[Term]) -> bool:
    """Whether the text may not assert it as it was read."""
    chain = row.chain
    is_denied = Mood.DENYING in chain.mood and chain.relations[place] != "\\approx"
    unlimited = (any(x.op in BINDING and len(x.args) == 1 for x in subterms([side])) for side in sides)
    is_open = len(set(unlimited)) > 1 or "abs" in functions(*sides)  # its range or its sign may be known
    is_complex = not {"i", "j"}.isdisjoint(symbols_of(*sides) & free_names(*sides))
    return is_denied or is_open or is_complex or chain.stance is Stance.UNCLEAR or row.may_be_misread(place)


def _of_place(row: Row, place: int, sides: Sequence[Term]) -> Iterator[Rule]:
    mood = row.chain.mood
    is_evaluated = sides[0].op == "integral" and sides[0].args[1:] and not _unknowns(sides[0])
    is_posed = mood & (Mood.SUPPOSING | Mood.DEFINING) and Mood.CONCLUDING not in mood
    if is_posed and not (place or is_evaluated):
        yield rules.POSED
    if has_operator(sides):
        yield rules.OPERATOR
    if "derivative" in operators(*sides) and any(side.text == "0" for side in row.chain.sides):
        yield rules.STATIONARY


def blame(row: Row, place: int, sides: Sequence[Term], commutes: bool) -> Blame | None:
    if _is_doubtful(row, place, sides):
        return None
    spans, compared = [side.span for side in row.chain.sides[place : place + 2]], Comparison(*sides)
    is_approximate = row.chain.relations[place] == "\\approx"
    is_closed = operators(*sides).isdisjoint(BINDING)
    if is_numeric(*sides) and (is_closed or is_approximate):
        return _arithmetic(sides, compared, is_approximate, spans[1])
    if is_closed and any(_is_bare(side) and is_numeric(side) for side in sides):  # an equation to solve
        return None
    if found := _mended(sides, compared, spans, commutes):
        return found.weighed(*_of_place(row, place, sides))
    return _arithmetic(sides, compared, is_approximate, spans[1]) if is_numeric(*sides) else None
