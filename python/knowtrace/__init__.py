"""Knowledge tracing on pandas and Polars frames.

Each function runs the knowtrace program that is installed with this package. Keyword arguments are its flags:
`skills_file=...` is `--skills-file`. A list repeats a flag, and a frame may stand wherever a file does.
"""

from importlib.metadata import version

from ._commands import compare, fit, inspect, load, report
from ._model import Model
from ._program import Error, Note, UsageError
from ._report import Report
from ._student import Student

__all__ = ["Error", "Model", "Note", "Report", "Student", "UsageError", "compare", "fit", "inspect", "load", "report"]
__version__ = version(__name__)

for _public in (Error, UsageError, Note):
    _public.__module__ = __name__  # for tracebacks
