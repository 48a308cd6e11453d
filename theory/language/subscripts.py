"""Shape checking of subscripts.

A typed `select` is (matrix, rows, columns). Each of the last two is a *selector*, which has the shape of the
columns of the identity that it picks: n x 1 for one place of n. Its value says which subscripts were written.
"""

from theory.language.inference import unknowns
from theory.language.printing import brief
from theory.language.scope import Variable
from theory.language.sizes import ONE, Shape, Size, check_shape, check_size
from theory.language.solving import Shaped, Solver
from theory.language.source import Problem
from theory.language.terms import Term


def index_range(solver: Solver, node: Shaped) -> Size | None:
    """The size that it is an index of, if it is one."""
    node = node.meant
    variable = solver.scope.names.get(node.typed.value) if node.typed and node.typed.op == "var" else None
    return variable.index_of if isinstance(variable, Variable) else None


def size_of(node: Shaped) -> Size | None:
    """The sum of products of sizes and whole numbers that it is, if it is one."""
    node = node.meant
    if node.typed is not None:
        return as_size(node.typed)
    return _combined(node.raw, [size_of(part) for part in node.parts])


def as_size(term: Term) -> Size | None:
    """The same, of a typed term."""
    if term.op not in ("size", "number", "ref", "add", "neg", "scale"):
        return None
    return _combined(term, [as_size(arg) for arg in term.args])


def _combined(term: Term, parts: list[Size | None]) -> Size | None:
    sizes = [size for size in parts if size is not None]
    if term.op == "size":
        return Size.of(term.value)
    if term.op == "number" and term.value.denominator == 1:
        return Size.of(int(term.value))
    if term.op not in ("ref", "add", "neg", "mul", "scale") or len(sizes) < len(parts):
        return None
    if term.op in ("mul", "scale"):
        check_size(product := sizes[0] * sizes[1], term.span)
        return product
    return -sizes[0] if term.op == "neg" else sum(sizes[1:], sizes[0])


def _place(node: Shaped) -> Size:
    if (size := size_of(node)) is None:
        advice = "put a space before the bracket of a product"
        raise Problem("shape", f"{brief(node.raw)} is neither an index nor a size", node.raw.span, advice)
    return size


def _span(raw: Term, first: Size, last: Size, total: Size) -> Shaped:
    try:
        room = check_shape(Shape(first, total - last + ONE), raw.span)
        shape = check_shape(Shape(total, last - first + ONE), raw.span)
    except Problem as problem:
        if problem.kind == "limit":
            raise
        message = f"the subscript {brief(raw)} is not within 1 to {total}"
        raise Problem("shape", message, raw.span, "entries are counted from 1") from None
    # Writing a subscript says that it is in range, just as writing these sizes says that they are at least 1.
    in_range = Term("zeros", (), tuple(room), room, raw.span)
    return Shaped(raw, shape, typed=Term("span", (in_range,), (first, last), shape, raw.span))


def one_place(solver: Solver, node: Shaped, total: Size) -> Shaped:
    within = index_range(solver, node)
    if within is None:
        return _span(node.raw, _place(node), _place(node), total)
    if not solver.equations.equate(within, total):
        message = f"{brief(node.raw)} is an index of {within}, not of {total}"
        raise Problem("shape", message, node.raw.span)
    return Shaped(Term("at", (node.raw,), span=node.raw.span), Shape(within, ONE), [node])


def _selector(solver: Solver, written: Shaped, total: Size) -> Shaped:
    raw = written.raw
    if raw.op == "all":
        return Shaped(raw, Shape(total, total))
    if unknowns(total) and (raw.op == "span" or index_range(solver, written.parts[0]) is None):
        raise Problem("shape", "this is a subscript of a matrix with no size", raw.span, "write I(n)")
    if raw.op == "span":
        return _span(raw, _place(written.parts[0]), _place(written.parts[1]), total)
    place = one_place(solver, written.parts[0], total)
    if raw.op == "at":
        return place
    return Shaped(raw, check_shape(Shape(place.shape.rows, place.shape.rows - ONE), raw.span), [place])


def selected(solver: Solver, raw: Term, parts: list[Shaped]) -> Shaped:
    matrix, *written = parts
    rows, cols = solver.equations.shape(matrix.shape)
    if rows is ONE and cols is ONE:
        return _scaled(solver, raw, parts)
    side = None
    if len(written) == 1:
        if ONE not in (rows, cols):
            message = f"{solver.describe(matrix)}, so it needs two subscripts"
            raise Problem("shape", message, raw.span, "put a space before the bracket of a product")
        side, whole = "rows" if cols is ONE else "cols", Shaped(Term("all"), matrix.shape)
        written = [written[0], whole] if side == "rows" else [whole, written[0]]
    down = _selector(solver, written[0], rows)
    across = _selector(solver, written[1], solver.equations.size(cols))
    shape = Shape(down.shape.cols, across.shape.cols)
    solver.written.update(one.shape.cols for one in (down, across) if one.raw.op != "all")
    return Shaped(Term("select", raw.args, side, span=raw.span), shape, [matrix, down, across])


def _scaled(solver: Solver, raw: Term, parts: list[Shaped]) -> Shaped:
    """`sigma^2[n - p]` is a product, since the bracket follows an exponent and a scalar has no entries."""
    scalar, first, *rest = parts
    if rest or scalar.raw.op != "power" or first.raw.op != "at" or size_of(first.parts[0]) is None:
        message = f"{brief(scalar.raw)} is a scalar, which has no entries"
        raise Problem("shape", message, raw.span, f"write `{brief(scalar.raw)[1:-1]} * [...]` for a product")
    return Shaped(Term("mul", raw.args, span=raw.span), scalar.shape, [scalar, first.parts[0]])
