"""Figures as panels of a journal's column width, which the page wraps and a figure's file tiles."""

import gc
import hashlib
import io
import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from surfdom.system.files import write_bytes, write_text

WIDTH = 3.45  # inches, which fit a phone
INK, FAINT = "#27303a", "#dde1e6"  # report.css swaps these two in the dark
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.facecolor": "none",
    "savefig.facecolor": "none",
    **dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
    "text.parse_math": False,  # names are the user's
    "svg.fonttype": "none",
    "svg.hashsalt": "surfdom",
}
_DPI, _TITLE_HEIGHT, _LETTER = 200, 0.46, 0.068  # the last two in inches
_LONGEST_NAME, _MOST_PIXELS = 24, 4.5e6


@dataclass(frozen=True)
class Panel:
    title: str
    svg: str  # an element to put in a page
    width: float  # in inches
    height: float


def short(name: object) -> str:
    """Keeping both ends, since long names often differ only in the last."""
    text, half = str(name), _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[1 - half :]}"


def room_for(names: Sequence[object]) -> float:
    return _LETTER * max(len(short(name)) for name in names)


def framed(
    title: str, where: str, left: float, bottom: float, height: float, width: float = 0, right: float = 0.14
) -> Any:
    """Axes with margins in inches, in a figure that says what it shows. Fixed margins draw quickly."""
    width = max(width, WIDTH - left - right, 1.5)
    whole = np.array([left + width + right, bottom + height + _TITLE_HEIGHT])
    figure = Figure(tuple(whole), dpi=_DPI)
    figure.set_label(f"{title}: {where}")
    figure.text(0.05 / whole[0], 1 - 0.17 / whole[1], title, weight="bold", size=9)
    figure.text(0.05 / whole[0], 1 - 0.33 / whole[1], where[:1].upper() + where[1:])
    return figure.add_axes(tuple(np.r_[left, bottom, width, height] / np.tile(whole, 2)))


def saved(figures: Iterable[Figure], stem: Path, columns: int = 3) -> list[Panel]:
    """Write them side by side, as SVG and PNG. They come one at a time, since many would fill the memory."""
    panels, pictures = [], []
    for figure in figures:
        panels.append(_panel(figure))
        pictures.append(_pixels(figure))
        if len(panels) % 8 == 0:
            gc.collect()  # a figure is full of cycles
    cell = np.max([(panel.width, panel.height) for panel in panels], axis=0)
    columns = max(1, min(columns, len(panels), int(3.2 * WIDTH / cell[0])))
    corners = [cell * divmod(at, columns)[::-1] for at in range(len(panels))]
    size = np.max(corners, axis=0) + cell
    dpi = _dpi_for(size)
    sheet, parts = Image.new("RGB", tuple(np.ceil(size * dpi).astype(int).tolist()), "white"), []
    for (pixels, packed), panel, (x, y) in zip(pictures, panels, corners, strict=True):
        picture = Image.frombytes("RGBA", pixels, zlib.decompress(packed)).convert("RGB")
        picture = picture.reduce(max(_dpi_for(np.array([panel.width, panel.height])) // dpi, 1))
        sheet.paste(picture, (round(x * dpi), round(y * dpi)))
        box = f'x="{72 * x:g}" y="{72 * y:g}" width="{72 * panel.width:g}" height="{72 * panel.height:g}"'
        parts.append(re.sub(r'width="[^"]*" height="[^"]*"', box, panel.svg, count=1))
    stream, (width, height) = io.BytesIO(), 72 * size
    sheet.save(stream, "png", dpi=(dpi, dpi), compress_level=3)
    write_bytes(stem.with_suffix(".png"), stream.getvalue())
    frame = f'width="{width:g}pt" height="{height:g}pt" viewBox="0 0 {width:g} {height:g}"'
    write_text(
        stem.with_suffix(".svg"), f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{"".join(parts)}</svg>\n'
    )
    return panels


def _dpi_for(inches: np.ndarray) -> int:
    return _DPI if inches.prod() * _DPI**2 <= _MOST_PIXELS else _DPI // 2


def _pixels(figure: Figure) -> tuple[tuple[int, int], bytes]:
    figure.set_dpi(_dpi_for(figure.get_size_inches()))
    canvas = FigureCanvasAgg(figure)
    content, size = canvas.print_to_buffer()
    del canvas.renderer
    return size, zlib.compress(content, 1)


def _panel(figure: Figure) -> Panel:
    """Several share a page, so each gets ids of its own, and its style stays within it."""
    stream, title = io.StringIO(), str(figure.get_label())
    figure.savefig(stream, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    svg = stream.getvalue()
    svg = re.sub(r'<g id="(?!curve)[^"]*"', "<g", svg[svg.index("<svg") :]).replace(
        '<g id="curve', '<g class="curve curve'
    )
    svg = re.sub(
        r"font-family: [^;\"]*", "font-family: DejaVu Sans, Arial, sans-serif", re.sub(r">\s+<", "><", svg)
    )
    own = hashlib.sha256(svg.encode()).hexdigest()[:6]
    svg = re.sub(r'(id="|href="#|url\(#)(?=[mpC][0-9a-f_]{10})', rf"\g<1>s{own}", svg).replace(
        ">*{", ">svg *{"
    )
    return Panel(title, svg, *figure.get_size_inches())
