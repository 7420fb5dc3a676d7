"""What is measured, against its bound."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

RESAMPLES = 1000


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str  # "" for a ratio
    bound: float | None = None
    remark: str = ""

    @property
    def is_missed(self) -> bool:
        return self.bound is not None and self.value > self.bound

    def show(self, value: float | None) -> str:
        if value is None:
            return ""
        return f"{value:.{3 if value < 1000 else 4}g} {self.unit}" if self.unit else f"{value:.3f}"

    def __str__(self) -> str:
        return (f"{self.what:58} {self.show(self.value):>10} {self.show(self.bound):>9} "
                f"{'MISSED' if self.is_missed else '':6} {self.remark}").rstrip()


Comparison = Callable[[float, float], float]


def ratio(bare: float, other: float) -> float:
    return other / bare


def added_ms(bare: float, other: float) -> float:
    return (other - bare) * 1000


def interval(bare: Sequence[float], other: Sequence[float], compare: Comparison) -> str:
    """The 95% interval of the comparison of medians, by resampling the rounds."""
    draw = random.Random(1)
    values = []
    for _ in range(RESAMPLES):
        rounds = draw.choices(range(len(bare)), k=len(bare))
        values.append(compare(median(bare[i] for i in rounds), median(other[i] for i in rounds)))
    values.sort()
    return f"{values[RESAMPLES // 40]:.3f} to {values[-RESAMPLES // 40]:.3f}"


def against_bare(what: str, bare: Sequence[float], wrapped: Sequence[float], compare: Comparison,
                 bound: float | None, remark: str = "") -> Figure:
    return Figure(what, compare(median(bare), median(wrapped)), "" if compare is ratio else "ms",
                  bound, f"({interval(bare, wrapped, compare)}); bare "
                  f"{median(bare) * 1000:.1f} ms{remark}")
