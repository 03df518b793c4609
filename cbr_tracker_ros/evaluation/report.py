"""Sections of text, claims, tables, plots and pictures, written as one self-contained HTML page."""

import base64
import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Protocol

import cv2
from numpy.typing import ArrayLike

from cbr_tracker_ros.core.frame import Frame

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 62rem; margin: 2rem auto;
       padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
caption, figcaption { text-align: left; font-size: .9rem; color: #555 }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #ddd; text-align: right }
th:first-child, td:first-child { text-align: left }
figure { margin: 1rem 0 }
figure figure { display: inline-block; margin: 0 .6rem .4rem 0; vertical-align: top }
img { max-width: 100% }
.plot { width: 30rem }
.claim { border-left: .3rem solid #b3261e; background: #fdf1f0; padding: .5rem .9rem; margin: .7rem 0 }
.claim.holds { border-color: #1b7a3d; background: #f0f8f2 }
"""


class Block(Protocol):
    def html(self) -> str:
        """This part of a page, with all text escaped."""


@dataclass(frozen=True)
class Text:
    """A paragraph."""

    text: str

    def html(self) -> str:
        return f"<p>{escape(self.text)}</p>"


class Skipped(Text):
    """Why nothing was measured."""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Claim:
    """What a paper or the manual says, beside what was measured. `holds` is computed from the measurement."""

    paper: str
    measured: str
    holds: bool

    def __str__(self) -> str:
        return f"{self._verdict} {self.paper} {self.measured}"

    def html(self) -> str:
        return (
            f'<div class="claim{" holds" if self.holds else ""}"><b>Claim:</b> {escape(self.paper)}<br>'
            f"<b>{self._verdict}</b> {escape(self.measured)}</div>"
        )

    @property
    def _verdict(self) -> str:
        return "Holds here." if self.holds else "Does not hold here."


@dataclass(frozen=True)
class Table:
    """Floats are shown with three decimals. `str` gives aligned plain text."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | float]]

    def __str__(self) -> str:
        lines = [list(self.header), *self._cells()]
        first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
        aligned = ["  ".join([line[0].ljust(first), *map(str.rjust, line[1:], others)]) for line in lines]
        return "\n".join([self.caption, *aligned])

    def html(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        body = "".join(row("td", cells) for cells in self._cells())
        return f"<table><caption>{escape(self.caption)}</caption>{row('th', self.header)}{body}</table>"

    def _cells(self) -> list[list[str]]:
        return [[f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in self.rows]


@dataclass(frozen=True)
class Plot:
    """Named lines, each given as (x values, y values). Two plots in a row stand side by side."""

    title: str
    x_label: str
    y_label: str
    lines: Mapping[str, tuple[ArrayLike, ArrayLike]]
    y_range: tuple[float, float] | None = None
    markers: bool = False

    def html(self) -> str:
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        with rc_context({"text.parse_math": False, "font.size": 9}):
            figure = Figure(figsize=(5, 3.8), layout="constrained")
            axes = figure.add_subplot(title=self.title, xlabel=self.x_label, ylabel=self.y_label)
            drawn = [axes.plot(x, y, ".-" if self.markers else "-", linewidth=1.2)[0] for x, y in self.lines.values()]
            axes.set_ylim(self.y_range)  # after drawing: without a range, this keeps the one that fits the lines
            # Below the axes, as anywhere inside it may cover a line.
            axes.legend(drawn, list(self.lines), loc="upper center", bbox_to_anchor=(0.5, -0.18), ncol=2, frameon=False)
            axes.grid(alpha=0.3)
            png = io.BytesIO()
            figure.savefig(png, format="png", dpi=150)
        return _image(png.getvalue(), self.title, "plot")


@dataclass(frozen=True)
class Pictures:
    """A row of BGR or grey images, each given as (label, image) and shown at its own size."""

    caption: str
    images: Sequence[tuple[str, Frame]]

    def html(self) -> str:
        row = "".join(
            _figure(_image(cv2.imencode(".png", image)[1].tobytes(), label, "picture"), label)
            for label, image in self.images
        )
        return _figure(row, self.caption)


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]

    def html(self) -> str:
        return "\n".join([f"<h2>{escape(self.title)}</h2>", *(block.html() for block in self.blocks)])


def not_measured(title: str, folder: Path) -> Section:
    """In place of a section whose data is missing."""
    return Section(title, [Skipped(f"Not measured: there is no folder {folder}.")])


def check_destination(path: Path) -> None:
    """Raise `ValueError`, before any long work, where a report cannot go or would replace another kind of file."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"the report is an HTML page, so its name must end in .html; got {path}")
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise ValueError(f"cannot write {path}: it must be a file in a folder that exists and is writable")


def write_report(path: Path, title: str, sections: Sequence[Section]) -> None:
    """Write one page that needs no other file and no network."""
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    body = "\n".join([f"<h1>{escape(title)}</h1>", *(section.html() for section in sections)])
    path.write_text(f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n', "utf-8")


def _image(png: bytes, description: str, style: str) -> str:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img class="{style}" alt="{escape(description)}" src="{source}">'


def _figure(content: str, caption: str) -> str:
    return f"<figure>{content}<figcaption>{escape(caption)}</figcaption></figure>"
