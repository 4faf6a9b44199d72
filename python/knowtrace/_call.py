"""One run of a command, with a temporary folder for the frames that go in and the tables that come out."""

import datetime
import json
import math
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sized
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from . import _frames, _program
from ._frames import Source


def path_of(value: Any) -> Path:
    return Path(value).expanduser()


class Folder(dict[str, bytes]):
    """The files of a folder, by their paths within it."""

    def write(self, path: Path) -> None:
        for name, content in self.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content)


class Call:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.sources: dict[str, Source] = {}  # by keyword
        self.staged: dict[str, str] = {}  # what messages call each temporary file

    def run(self, command: str, settings: Mapping[str, object], *, notes: bool = True) -> bytes:
        """Run a command to its end, and return its standard output."""
        settings = dict(settings)
        delay = 0 if command in ("train", "compare") else 1
        progress = _program.Progress(delay if settings.pop("progress", True) else math.inf)
        flags = [flag for name, value in settings.items() for flag in self._flags(name, value)]
        errors, output = [], self.scratch / "output"
        with output.open("wb") as stdout:
            process = _program.start([command, *flags], stdout, KNOWTRACE_SCRATCH=str(self.scratch))
            try:
                for message in map(_program.parse, process.stderr or []):
                    text = self._unstaged(message.get("text", ""))
                    match message["kind"]:
                        case "progress":
                            progress.bar(message.get("share", 0), text)
                        case "log" if str(self.scratch) not in text:
                            progress.line(text)
                        case "note" if notes:
                            progress.clear()
                            _program.warn(_program.printable(text))
                        case "read":
                            for source in self.sources.values():
                                source.hear(message)
                        case "error" | "crash":
                            errors.append(_program.printable(text))
                status = process.wait()
            finally:
                _program.stop(process, patience=5)  # time to write a checkpoint
                progress.clear()
        if status != 0:
            raise _program.failure(status, errors)
        return output.read_bytes()

    def json(self, command: str, settings: Mapping[str, object]) -> dict[str, Any]:
        return dict(json.loads(self._unstaged(self.run(command, {**settings, "json": True}).decode(), json.dumps)))

    def _flags(self, name: str, value: object) -> Iterator[str]:
        """Spell a keyword argument as flags."""
        flag = "--for" if name == "students" else "--" + name.replace("_", "-")
        if _frames.is_list(value) and not (name == "data" and hasattr(value, "shape")):
            if not (values := list(value)) and name in ("students", "only_item", "only_skill"):
                raise _program.UsageError(f"{name} is empty: leave it out to get all")
            for element in values:
                yield from self._flags(name, element)
        elif name == "predictions" and isinstance(value, dict):
            yield from (f"{flag}={key}={self._text(name, element)}" for key, element in value.items())
        elif value is not None:
            yield f"{flag}={self._text(name, value)}"

    def _text(self, name: str, value: object) -> str:
        if isinstance(folder := getattr(value, "_folder", value), Folder):
            folder.write(path := self.scratch / name)
            self.staged[str(path)] = "the model"
            return str(path)
        if source := _frames.source_of(value):
            # A file called "data" is not taken for the log of one student of that name.
            source.path = str(self.scratch / f"data{len(self.staged) if name != 'data' or self.sources else ''}.parquet")
            pq.write_table(source.to_arrow(), source.path, write_statistics=False)
            self.sources.setdefault(name, source)
            self.staged[source.path] = "the frame" if name == "data" else f"the {name} frame"
            return source.path
        if isinstance(value, datetime.date):
            return value.isoformat()
        if isinstance(value, os.PathLike) or (isinstance(value, str) and value.startswith("~/")):
            return str(path_of(value))
        if isinstance(value, Sized) and not isinstance(value, str | bytes):
            raise _program.UsageError(f"{name} is a {type(value).__name__}: a table must be a pandas or Polars frame, or a path")
        return _frames.to_text(value) or ""

    def _unstaged(self, text: str, quote: Callable[[str], str] = '"{}"'.format) -> str:
        for path, name in self.staged.items():
            text = text.replace(quote(path)[1:-1], name)
        return text


@contextmanager
def call() -> Iterator[Call]:
    with tempfile.TemporaryDirectory(prefix="knowtrace-") as scratch:
        Path(scratch, ".knowtrace-scratch").touch()  # lets the program remove it if this process is killed
        yield Call(Path(scratch))
