"""Follows students live, through one `knowtrace serve --stdio` for all students of a model."""

import datetime
import json
import os
import subprocess
import threading
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _program
from ._call import Folder, call
from ._frames import is_blank, is_list, to_text
from ._ids import Ids


class Tracer:
    """The process that answers for a model. It keeps no student, so one that is lost is simply started again."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._start()

    def _start(self) -> None:
        with call() as c:
            self._folder.write(c.scratch)
            self._process = _program.start(["serve", "--stdio", f"--from={c.scratch}"], subprocess.PIPE)
            self._owner = os.getpid()
            self._stop = weakref.finalize(self, stop_own, self._process, self._owner)
            self._exchange(b"{}\n")  # once it answers, it has read the model

    def __reduce__(self) -> tuple[object, ...]:
        return Tracer, (self._folder,)

    def send(self, request: Mapping[str, object]) -> dict[str, Any]:
        line = json.dumps(request, allow_nan=False).encode() + b"\n"
        with self._lock:
            if self._owner != os.getpid() or self._process.poll() is not None:
                self._stop()
                self._start()
            reply: dict[str, Any] = json.loads(self._exchange(line))
        if "error" in reply:
            raise _program.Error(_program.printable(reply["error"]["detail"]))
        for note in reply.get("notes", []):
            _program.warn(_program.printable(note))
        return reply

    def _exchange(self, line: bytes) -> bytes:
        process = self._process
        assert process.stdin and process.stdout and process.stderr
        try:
            process.stdin.write(line)
            process.stdin.flush()
            if reply := process.stdout.readline():
                return reply
            raise BrokenPipeError
        except BrokenPipeError:
            errors = [_program.parse(line).get("text", "") for line in process.stderr]
            self._stop()
            raise _program.failure(process.returncode, errors) from None
        except BaseException:  # after an interrupt, the next reply would be to this request
            self._stop()
            raise


def stop_own(process: subprocess.Popen[bytes], owner: int) -> None:
    if owner == os.getpid():  # a fork leaves its parent's process alone
        process.terminate()
        _program.stop(process, patience=1)


class Student:
    """One student, from `Model.student`. `state` is all that is known of them, as text that can be stored.

    Besides an item, its skills and its time, a question may have a `bundle`, and side columns as `before={...}`.
    """

    def __init__(self, tracer: Tracer, ids: Mapping[str, Ids], state: str | None) -> None:
        self.state = state
        self._tracer, self._item, self._skill = tracer, ids.get("item", Ids()), ids.get("skill", Ids())

    def observe(self, item: object = None, correct: object = None, *, skills: object = None, time: object = None, **more: object) -> None:
        """Take in an answer. Without a time it was given now. `after={...}` holds the columns known after it."""
        answer = {"item": item, "correct": correct, "skills": skills, "time": time, **more}
        if time is not None and is_blank(time):
            answer["untimed"] = True
        self.state = self._send(answers=[answer])["state"]

    def predict(self, item: object = None, *, skills: object = None, time: object = None, **more: object) -> float:
        """Return the probability of a right answer to a question."""
        return float(self._send(ask=[{"item": item, "skills": skills, "time": time, **more}])["predictions"][0]["probability"])

    def mastery(self, *, at: object = None, all_skills: bool = False) -> dict[Any, float]:
        """Return the mastery of each skill that the student has met, as of the last answer or the time `at`."""
        mastery = self._send(mastery=True, at=at, all_skills=all_skills).get("mastery", {})
        return {self._skill.value(skill): value for skill, value in mastery.items()}

    def recommend(self, count: int = 1, *, at: object = None, **rules: object) -> list[dict[str, Any]]:
        """Choose the next items. The rules are `policy`, `target`, `candidates`, `skills` and `repeats`."""
        chosen = self._send(recommend=count, at=at, rules=rules).get("next", [])
        return [c | {"item": self._item.value(c["item"]), "skills": [*map(self._skill.value, c.get("skills") or [])]} for c in chosen]

    def _send(self, **request: object) -> dict[str, Any]:
        return self._tracer.send({"state": self.state, **to_json(request)})


def to_json(value: Any) -> Any:
    """Turn a value from a frame into one that JSON has."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {str(key): to_json(element) for key, element in value.items()}
    if is_list(value):
        return [to_json(element) for element in value if not is_blank(element)]
    if is_blank(value):
        return None
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.char}8[us]")
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, datetime.date):
        return value.isoformat()
    return value if isinstance(value, int | float) else to_text(value)
