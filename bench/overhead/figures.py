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


def interval(values: Sequence[float]) -> str:
    """The 95% interval of their median, by resampling."""
    draw = random.Random(1)
    medians = sorted(median(draw.choices(values, k=len(values))) for _ in range(RESAMPLES))
    return f"{medians[RESAMPLES // 40]:.3f} to {medians[-RESAMPLES // 40]:.3f}"


def against_bare(what: str, bare: Sequence[float], wrapped: Sequence[float], compare: Comparison,
                 bound: float | None, remark: str = "") -> Figure:
    """Each run is compared with the bare one next to it, since a machine's speed drifts."""
    values = list(map(compare, bare, wrapped))
    return Figure(what, median(values), "" if compare is ratio else "ms", bound,
                  f"({interval(values)}); bare {median(bare) * 1000:.1f} ms{remark}")
