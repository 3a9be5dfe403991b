"""Draws the ratios of one run as bars on a logarithmic scale."""

import math
from html import escape

LABELS = 470
PIXELS_PER_DOUBLING = 45
LOWEST, HIGHEST = 0.25, 256
ROW = 16


def position(ratio: float) -> int:
    return round(
        LABELS + PIXELS_PER_DOUBLING * math.log2(min(max(ratio, LOWEST), HIGHEST) / LOWEST)
    )


def text(x: int, y: int, content: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(content)}</text>'


def draw(ratios: list[tuple[str, float]]) -> str:
    width, height = position(HIGHEST) + 50, ROW * (len(ratios) + 3)
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"',
        'font-family="sans-serif" font-size="11">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(LABELS - 20, ROW, "Peer ÷ Ferrule; further right is better", "end"),
    ]
    for mark in (0.5, 1, 2, 8, 32, 128):
        colour = "#333" if mark == 1 else "#ddd"
        shapes.append(f'<path d="M{position(mark)} {ROW + 6}V{height}" stroke="{colour}"/>')
        shapes.append(text(position(mark), ROW, str(mark), "middle"))
    for row, (label, ratio) in enumerate(ratios):
        y = ROW * (row + 2)
        left, right = sorted([position(1), position(ratio)])
        colour = "#2a6fb0" if ratio >= 2 else "#9aa5ad" if ratio >= 0.95 else "#c8552b"
        shapes += [
            text(LABELS - 20, y + 10, label.replace("`", ""), "end"),
            f'<rect x="{left}" y="{y}" width="{right - left}" height="12" fill="{colour}"/>',
            text(right + 4, y + 10, f"{ratio:.3g}", "start"),
        ]
    return "\n".join([*shapes, "</svg>\n"])
