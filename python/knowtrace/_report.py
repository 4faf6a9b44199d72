"""The HTML page of a model or a comparison."""

import html
import os
from collections.abc import Mapping
from pathlib import Path

from ._call import call, path_of


class Report:
    """One HTML page that needs no other file. A notebook shows it inline."""

    def __init__(self, settings: Mapping[str, object]) -> None:
        with call() as c:
            out = settings.get("out") or c.scratch / "report.html"
            c.run("report", {**settings, "out": out})
            self.html = path_of(out).read_text(encoding="utf-8")

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the page to a file."""
        path_of(path).write_bytes(self.html.encode())
        return path_of(path)

    def _repr_html_(self) -> str:
        # A frame of its own keeps the page's styles from the notebook's. Its links would lead to the notebook's address.
        page = html.escape(self.html.replace('<a href="#', '<a href="about:srcdoc#'))
        return f'<iframe sandbox title="Report" width="100%" height="800" style="border: 0" srcdoc="{page}"></iframe>'
