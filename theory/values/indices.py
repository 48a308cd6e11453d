"""Sums over an index, as operations on whole matrices. A loop is left only where no rule applies.

The entry `v[i]` is e_i' v, so all rules follow from one: the columns e_1, ..., e_n side by side are I.
"""

from functools import reduce

from theory.values import algebra as al
from theory.values.algebra import Expr


def new_index(serial: int, count: int) -> Expr:
    return al.make("index", value=(serial, count))


def count_of(index: Expr) -> int:
    return int(index.value[1])


def unit(index: Expr) -> Expr:
    return al.pick(index, count_of(index))


def _apart(index: Expr, x: Expr) -> tuple[Expr, list[Expr], Expr]:
    """The product of its scalars that do not vary, those that do, and its matrix."""
    coefficient, scalars, core = al.split(x)
    fixed = al.product(al.number(coefficient), *(one for one in scalars if index not in one.free))
    return fixed, [one for one in scalars if index in one.free], core


def columns(index: Expr, v: Expr) -> Expr:
    """The values of a column at each place, side by side."""
    count = count_of(index)
    if index not in v.free:
        return al.product(v, al.ones(count).T)
    if v is index:
        return al.make("span", value=1, shape=(count, 1)).T if count > 1 else al.number(1)
    if v is unit(index):
        return al.identity(count)
    if v.op == "add":
        return al.add(*(columns(index, term) for term in v.args))
    if v.op == "scale":
        fixed, varying, core = _apart(index, v)
        weights = reduce(al.hadamard, (columns(index, one) for one in varying), al.ones(count).T)
        return al.product(fixed, columns(index, core), al.diagonal(weights.T))
    if v.op in al.ENTRYWISE:
        return al.entrywise(v.op, *(columns(index, arg) for arg in v.args))
    found = _columns_of_chain(index, v) if v.op == "chain" else None
    return found or al.make("columns", index, v, shape=(v.rows, count))


def _columns_of_chain(index: Expr, v: Expr) -> Expr | None:
    first, rest = v.args[0], al.product(*v.args[1:])
    if index not in first.free:
        return al.product(first, columns(index, rest))
    if first.rows == 1:
        if index not in rest.free:
            return al.product(rest.T, columns(index, first.T))
        return al.diagonal_of(al.product(columns(index, first.T).T, columns(index, rest))).T
    if first.op == "diagonal":
        return al.hadamard(columns(index, first.args[0]), columns(index, rest))
    if first.op == "add":
        return columns(index, al.add(*al.distributed(v.args, 0)))
    return None


def total(index: Expr, x: Expr) -> Expr:
    if index not in x.free:
        return al.product(al.number(count_of(index)), x)
    if x.op == "add":
        return al.add(*(total(index, term) for term in x.args))
    fixed, varying, core = _apart(index, x)
    if x.is_scalar and len(varying) == 1 and varying[0].op == "chain":
        row, rest = varying[0].args[0], al.product(*varying[0].args[1:])
        if index in row.free and index in rest.free:
            return al.product(fixed, al.trace(al.product(columns(index, row.T).T, columns(index, rest))))
    if parts := al.outer_parts(core):
        column, row = parts
        if index not in column.free and varying:
            column = al.product(varying.pop(), column)
        return al.product(fixed, columns(index, column), columns(index, al.product(*varying, row.T)).T)
    return al.product(fixed, _total_of_matrix(index, al.product(*varying), core))


def _total_of_matrix(index: Expr, weight: Expr, core: Expr) -> Expr:
    if index not in core.free:
        return al.product(total(index, weight), core)
    if core.op == "diagonal":
        return al.diagonal(total(index, al.product(weight, core.args[0])))
    chain = al.factors(core)
    if index not in chain[0].free:
        return al.product(chain[0], total(index, al.product(weight, *chain[1:])))
    if index not in chain[-1].free:
        return al.product(total(index, al.product(weight, *chain[:-1])), chain[-1])
    for place, factor in enumerate(chain):
        if factor.op == "add" and index in factor.free:
            return al.add(*(total(index, al.product(weight, x)) for x in al.distributed(chain, place)))
    return al.make("total", index, al.product(weight, core), shape=core.shape)
