"""Starts and stops the program, and turns its messages into exceptions, warnings and progress."""

import functools
import importlib.metadata
import json
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TypedDict, cast

USAGE_STATUS = 2
INTERRUPTED_STATUS = 130


class Error(Exception):
    """The program failed, or refused its input. The text is the program's own."""


class UsageError(Error, ValueError):
    """A keyword argument is unknown, or has a value that makes no sense."""


class Note(UserWarning):
    """Something to know about a result, such as rows that were left out."""


class Message(TypedDict, total=False):
    """A line of the program's standard error; see "Calling the program" in docs/python.md."""

    kind: str
    text: str
    share: float
    files: list[str]
    columns: dict[str, str]
    skills_file_column: str
    respelled: dict[str, dict[str, str]]


@functools.cache
def executable() -> Path:
    """Return the program that came with this package, whatever is on the PATH."""
    name = "knowtrace.exe" if os.name == "nt" else "knowtrace"
    recorded = [Path(file.locate()) for file in importlib.metadata.files("knowtrace") or [] if file.name == name]
    beside = Path(__file__).parents[1] / "bin" / name  # pip install --target moves it there
    for path in [beside, *recorded]:
        if path.is_file():
            return path
    raise Error(f"the program {name} is missing from this installation: install the package again")


def start(arguments: Sequence[str], stdout: IO[bytes] | int, **environment: str) -> subprocess.Popen[bytes]:
    """Start the program. It ends when its standard input does, and so cannot outlive this process."""
    return subprocess.Popen(
        [executable(), *arguments],
        bufsize=1 << 16,  # a student's state in one read
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=subprocess.PIPE,
        env={**os.environ, "KNOWTRACE_MESSAGES": "json", **environment},
        start_new_session=True,  # an interrupt is for Python, which knows what to stop
    )


def stop(process: subprocess.Popen[bytes], patience: float) -> None:
    """Ask a process to end, and kill it after some seconds or another interrupt."""
    try:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(b"\n", timeout=patience)  # a byte, since a forked sibling may hold the pipe open
    finally:
        process.kill()
        process.wait()
        for pipe in filter(None, [process.stdin, process.stdout, process.stderr]):
            with suppress(OSError):
                pipe.close()


def parse(line: bytes) -> Message:
    try:
        return cast(Message, {"kind": "crash", **json.loads(line)})
    except (ValueError, TypeError):  # Go's runtime writes plain text
        return {"kind": "crash", "text": line.decode(errors="replace").rstrip()}


def failure(status: int, lines: Sequence[str]) -> BaseException:
    text = "\n".join(lines) or f"the program ended with status {status}"
    return {USAGE_STATUS: UsageError, INTERRUPTED_STATUS: KeyboardInterrupt}.get(status, Error)(text)


def warn(text: str) -> None:
    """Warn at the line that called this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, Note, stacklevel=level)


class Progress:
    """Prints lines to standard error, with a bar below them in a terminal or a notebook. It is quiet until delay."""

    BAR, WIDTH = 20, 78

    def __init__(self, delay: float) -> None:
        self._start = time.monotonic() + delay
        self._can_redraw = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._has_bar = False

    def line(self, text: str) -> None:
        self.clear()
        if time.monotonic() >= self._start:
            self._write(printable(text) + "\n")

    def bar(self, share: float, label: str) -> None:
        if self._can_redraw and time.monotonic() >= self._start:
            bar = f"[{'=' * round(share * self.BAR):{self.BAR}}] {share:4.0%} {printable(label)}"
            self._has_bar = True
            self._write(f"\r{bar:{self.WIDTH}.{self.WIDTH}}")

    def clear(self) -> None:
        if self._has_bar:
            self._has_bar = False
            self._write("\r" + " " * self.WIDTH + "\r")

    @staticmethod
    def _write(text: str) -> None:
        print(text, end="", file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Spell out control codes, by which a column's name could rewrite the screen."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
