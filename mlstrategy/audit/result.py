"""The object that `audit` returns: the findings, with their text and HTML renderings."""

from pathlib import Path

from mlstrategy.audit.findings import Findings
from mlstrategy.audit.report.page import render_page
from mlstrategy.audit.report.summary import render_summary


class Audit(Findings):
    def __str__(self) -> str:
        return render_summary(self)

    __repr__ = __str__

    def html(self, title: str = "Audit") -> str:
        """Render a self-contained page that has no script."""
        return render_page(self, title)

    def save(self, path: str | Path, title: str = "Audit") -> None:
        Path(path).write_text(self.html(title), encoding="utf-8")
