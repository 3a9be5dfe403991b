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


def draw(ratios: list[tuple[str, float]]) -> str:
    width, height = position(HIGHEST) + 50, ROW * (len(ratios) + 3)
    shapes = [f'<rect width="{width}" height="{height}" fill="white"/>']
    shapes.append(
        f'<text x="{LABELS - 20}" y="{ROW}" text-anchor="end" font-weight="bold">Peer ÷ Ferrule; longer is better</text>'
    )
    for mark in (0.5, 1, 2, 8, 32, 128):
        shapes.append(
            f'<path d="M{position(mark)} {ROW + 6}V{height}" stroke="{"#333" if mark == 1 else "#ddd"}"/>'
        )
        shapes.append(f'<text x="{position(mark)}" y="{ROW}" text-anchor="middle">{mark}</text>')
    for row, (label, ratio) in enumerate(ratios):
        y = ROW * (row + 2)
        left, right = sorted([position(1), position(ratio)])
        colour = "#2a6fb0" if ratio >= 2 else "#9aa5ad" if ratio >= 0.95 else "#c8552b"
        shapes.append(
            f'<text x="{LABELS - 20}" y="{y + 10}" text-anchor="end">{escape(label.replace("`", ""))}</text>'
        )
        shapes.append(
            f'<rect x="{left}" y="{y}" width="{right - left}" height="12" fill="{colour}"/>'
        )
        shapes.append(f'<text x="{right + 4}" y="{y + 10}">{ratio:.3g}</text>')
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="11">'
    return "\n".join([head, *shapes, "</svg>\n"])
