import math
from collections.abc import Sequence
from html import escape
from pathlib import Path


def print_table(title: str, rows: Sequence[Sequence[object]]) -> None:
    """As Markdown. The first row is the heading."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(len(row[i]) for row in cells) for i in range(len(cells[0]))]
    cells.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for row in cells:
        padded = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(f"| {' | '.join(padded)} |", flush=True)


def format_seconds(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def resident_mebibytes(pid: int, peak: bool = False) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:" if peak else "VmRSS:")[1].split()[0]) // 1024


def draw_ratios(path: Path, ratios: dict[str, float]) -> None:
    """An SVG bar for each, on a logarithmic axis."""
    height = 24 * len(ratios) + 30

    def x(ratio: float) -> float:
        return round(330 + 150 * math.log10(max(ratio, 1)), 1)

    shapes = ['<rect width="100%" height="100%" fill="white"/>']
    for tick in (1, 10, 100):
        shapes.append(f'<path d="M{x(tick)} 20V{height}" stroke="#bbb"/>')
        shapes.append(f'<text x="{x(tick)}" y="14" text-anchor="middle">{tick}×</text>')
    for row, (name, ratio) in enumerate(ratios.items()):
        y = 28 + 24 * row
        shapes.append(f'<text x="322" y="{y + 12}" text-anchor="end">{escape(name)}</text>')
        shapes.append(f'<path d="M330 {y}H{x(ratio)}v16H330z" fill="#2b6cb0"/>')
        shapes.append(f'<text x="{x(ratio) + 5}" y="{y + 12}">{ratio:.1f}×</text>')
    size = f'width="760" height="{height}" font-family="sans-serif" font-size="12"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *shapes, "</svg>\n"]
    path.write_text("\n".join(lines), encoding="utf-8")
