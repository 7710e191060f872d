"""Long lists on pages."""

import math
from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True, slots=True)
class Paging:
    page: int
    size: int = 25
    parameter: str = "page"
    """Its name in the address, which tells it from the other lists of the same page."""

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.size

    @property
    def end(self) -> int:
        return self.page * self.size

    def pages(self, total: int) -> int:
        return max(1, math.ceil(total / self.size))

    def within(self, total: int) -> Self:
        """Goes back to the last page if the list has become too short for this one."""
        return replace(self, page=min(self.page, self.pages(total)))
