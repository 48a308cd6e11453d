"""Inline SVG in the coordinates of the data. Colours are classes, so a picture follows the page's theme."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

Point = Any  # two numbers
_NAMES_MARGIN = 24


@dataclass(frozen=True)
class Figure:
    """`legend` pairs a class with what it shows."""

    svg: Markup
    legend: Sequence[tuple[str, Markup | str]]
    caption: Markup | str
    title: str = ""
    controls: dict[str, float] | None = None  # the data of the sliders, where it has them


class Canvas:
    """The rectangle from `low` to `high`, drawn `width` by `height` inside a margin."""

    def __init__(self, low: Point, high: Point, width: int, height: int, margin: int = 8) -> None:
        self.width, self.height, self.parts = width, height, list[Markup]()
        self.scale = (np.array([width, height]) - 2 * margin) / np.subtract(high, low) * [1, -1]
        self.origin = np.array([margin, height - margin]) - self.scale * low

    def at(self, point: Point) -> str:
        x, y = self.origin + self.scale * point
        return f"{x:.1f} {y:.1f}"

    def path(self, steps: str, kind: str) -> None:
        self.parts.append(Markup('<path class="{}" d="{}"/>').format(kind, steps))

    def line(self, points: Sequence[Point], kind: str) -> None:
        self.path("M" + "L".join(map(self.at, points)), f"line {kind}")

    def dots(self, points: Sequence[Point], kind: str) -> None:
        self.path("".join(f"M{self.at(point)}h0" for point in points), f"dots {kind}")

    def text(self, point: Point, words: str, dx: float = 0, dy: float = 0, kind: str = "") -> None:
        x, y = self.origin + self.scale * point + [dx, dy]
        self.parts.append(
            Markup('<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>').format(kind, x, y, words)
        )

    def ellipse(self, matrix: Any, kind: str) -> None:
        """The image of the unit disc under the root of a semidefinite matrix. A singular one is a segment."""
        values, vectors = np.linalg.eigh(matrix)
        minor, major = np.sqrt(np.maximum(values, 0))
        end, angle = major * vectors[:, 1], -np.degrees(np.arctan2(vectors[1, 1], vectors[0, 1]))
        arc = f"A{major * self.scale[0]:.2f} {minor * self.scale[0]:.2f} {angle:.2f} 0 0 "
        self.path(f"M{self.at(end)}{arc}{self.at(-end)}{arc}{self.at(end)}Z", f"shape {kind}")

    def arrow(self, start: Point, end: Point, kind: str) -> None:
        along = np.subtract(end, start) / np.linalg.norm(np.subtract(end, start)) * 8 / self.scale[0]
        across = np.array([-along[1], along[0]]) / 2
        self.line([start, end], kind)
        self.line([end - along + across, end, end - along - across], kind)

    def svg(self, description: str) -> Markup:
        start = Markup('<svg viewBox="0 0 {} {}" role="img" aria-label="{}">')
        return (
            start.format(self.width, self.height, description) + Markup().join(self.parts) + Markup("</svg>")
        )


def plane(reach: float, width: int, height: int, axes: tuple[str, str] | None = None) -> Canvas:
    """Equal scales on two axes that cross in the middle, with `reach` above and below.

    The names of the `axes`, across and up, stand in a margin, where they cover nothing.
    """
    margin = _NAMES_MARGIN if axes else 0
    across = reach * (width - 2 * margin) / (height - 2 * margin)
    canvas = Canvas([-across, -reach], [across, reach], width, height, margin)
    canvas.line([[-across, 0], [across, 0]], "axis")
    canvas.line([[0, -reach], [0, reach]], "axis")
    if axes:
        canvas.text([across, -reach], f"{axes[0]} →", dy=margin - 6, kind="end")
        canvas.text([0, reach], f"↑ {axes[1]}", dx=-4, dy=-7, kind="start")
    return canvas
