"""A measured figure, its target, and the table of them."""

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

# Milliseconds at the 95th percentile.
INSTANT, INTERACTIVE, BESIDE_A_JOB = 20, 250, 100
# How many times more a thing may take with ten times the data.
ABOUT_THE_SAME, IN_PROPORTION = 1.5, 12
_FLAT = 1.2


@dataclass
class Figure:
    name: str
    value: float | None
    """None if the answer was wrong, or none came."""
    unit: str = ""
    at_most: float | None = None
    at_least: float | None = None
    note: str = ""
    library: str = ""
    row: str = ""

    @property
    def badness(self) -> float:
        """The share of its target that it uses up. Above 1 is a miss."""
        if self.value is None:
            return math.inf
        if self.at_least is not None:
            return self.at_least / self.value if self.value else math.inf
        return -1 if self.at_most is None else max(self.value / self.at_most, 0)

    def cells(self) -> tuple[str, ...]:
        if self.value is None:
            return "WRONG", self.library, self.name, "", "", self.note
        verdict = "" if self.badness < 0 else f"{'MISS ' * (self.badness > 1)}{self.badness:.2f}"
        target = f"≥ {self.at_least:g}" if self.at_least else f"≤ {self.at_most:g}" if self.at_most else ""
        value = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        return verdict, self.library, self.name, f"{value} {self.unit}", target, self.note


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1]


def flatness(name: str, megabytes: Sequence[float]) -> Figure:
    """The peak of the last quarter, over that of the first half, in which pools start and caches fill."""
    size = len(megabytes) / 4
    peaks = [max(megabytes[int(n * size) : math.ceil((n + 1) * size)]) for n in range(4)]
    note = "peak MB by quarter: " + ", ".join(f"{peak:.0f}" for peak in peaks)
    return Figure(f"{name}: memory, late over early", peaks[3] / max(peaks[:2]), "×", _FLAT, note=note)


def print_table(figures: Iterable[Figure]) -> None:
    lines = [("Of target", "Library", "What", "Figure", "Target", "")]
    lines += [figure.cells() for figure in sorted(figures, key=lambda figure: -figure.badness)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, "><<><<", widths, strict=True)
        print("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip())


def report(figures: Iterable[Figure]) -> None:
    """Prints the table and exits, with 1 if an answer was wrong or a target is missed."""
    figures = list(figures)
    print_table(figures)
    sys.exit(any(figure.badness > 1 for figure in figures))
