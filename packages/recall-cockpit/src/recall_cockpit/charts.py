"""The geometry of a bar chart with one bar a day, for a template to draw as SVG."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

HEIGHT = 100
SLOT_WIDTH = 10
# Or a day with one event beside a day with a thousand would look like none.
LEAST_BAR_HEIGHT = 2


class Bar(NamedTuple):
    day: str
    value: int
    left: int
    height: float


class Chart:
    height = HEIGHT

    def __init__(
        self,
        title: str,
        meaning: str,
        dates: Sequence[str],
        values: Sequence[int],
        *,
        cap: int | None = None,
        link: str = "",
    ) -> None:
        self.title, self.meaning, self.cap, self.link = title, meaning, cap, link
        self.total, self.peak = sum(values), max(values)
        self.top = max(self.peak, cap or 0, 1)
        self.width = SLOT_WIDTH * len(values)
        self.cap_height = self._height_of(cap or 0)
        self.bars = [
            Bar(_short(day), value, SLOT_WIDTH * place, self._height_of(value))
            for place, (day, value) in enumerate(zip(dates, values, strict=True))
        ]

    def _height_of(self, value: int) -> float:
        return max(round(HEIGHT * value / self.top, 1), LEAST_BAR_HEIGHT) if value else 0


def _short(day: str) -> str:
    parsed = date.fromisoformat(day)
    return f"{parsed.day} {parsed:%b}"
