"""A walk over any graph whose nodes hold their parts in `args`, and may share them."""

from collections.abc import Iterable
from typing import Any, Protocol, TypeVar


class _HasParts(Protocol):
    @property
    def args(self) -> Iterable[Any]: ...


_Node = TypeVar("_Node", bound=_HasParts)


def below(roots: Iterable[_Node]) -> list[_Node]:
    """These nodes and their parts, each once, with the parts first."""
    found: dict[_Node, None] = {}

    def visit(node: _Node) -> None:
        if node not in found:
            for arg in node.args:
                visit(arg)
            found[node] = None

    for root in roots:
        visit(root)
    return list(found)
