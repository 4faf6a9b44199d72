"""A fitted model, and the commands that use one."""

import json
import os
import weakref
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from ._call import Folder, call, path_of
from ._frames import Data, Frame, Library, source_of, usual_library
from ._ids import Ids, ids_in, to_frame
from ._program import Error, UsageError
from ._report import Report
from ._student import Student, Tracer

MODEL_FILE, RECORD_FILE, IDS_FILE, INPUTS = "model.safetensors", "run.json", "python.json", "inputs"


class Model:
    """A model from `fit` or `load`. It holds its run folder in memory, and can be pickled.

    A method that returns a frame writes a file instead if it is given `out=PATH`, and returns that path.
    """

    def __init__(self, folder: Folder, ids: dict[str, Ids], library: Library | None = None, answers: Folder | None = None) -> None:
        self._folder, self._ids, self._library = folder, ids, library
        self._answers = answers or Folder()  # the frames of training, for the report; never saved
        self._tracer: weakref.ref[Tracer] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return Model, (self._folder, self._ids, self._library)

    def __repr__(self) -> str:
        return f"<knowtrace.Model {self.record.get('model', 'from a model file')}>"

    @property
    def record(self) -> dict[str, Any]:
        """The run's `run.json`: its settings, its epochs, and under "test" any held-out score."""
        return dict(json.loads(self._folder.get(RECORD_FILE, b"{}")))

    def predict(self, data: Data = None, *, ask: Data = None, **settings: object) -> Frame:
        """Give each answer a probability from the earlier ones, or with `ask` each question that is yet to be answered.

        The result has the rows and the index of the frame. Rows that were merged into one answer all get its
        probability, and all but one have `merged` 1. A row that was left out is blank.
        """
        return self._table("predict", {"data": data, "ask": ask, **settings}, "data" if ask is None else "ask")

    def evaluate(self, data: Data = None, **settings: object) -> dict[str, Any]:
        """Score the predictions: "auc", "accuracy", "log_loss" and more."""
        with call() as c:
            return c.json("evaluate", {"data": data, "from": self, **settings})

    def trace(self, data: Data = None, *, students: object = None, every_step: bool = False, **settings: object) -> Frame:
        """Give each student's mastery of each skill.

        With `every_step`, the result has a row for each row of the frame and each of its skills, under that row's index.
        """
        settings = {"data": data, "students": students, "every_step": every_step, **settings}
        return self._table("trace", settings, "data" if every_step else None)

    def recommend(self, data: Data = None, *, students: object = None, **settings: object) -> Frame:
        """Choose the next `count` items for each student, and say why."""
        return self._table("recommend", {"data": data, "students": students, **settings})

    def params(self, data: Data = None, **settings: object) -> Frame:
        """Give a classical model's parameters, or with data its students' abilities."""
        return self._table("params", {"data": data, "by": None if data is None else "student", **settings})

    def report(self, data: Data = None, *, students: object = None, **settings: object) -> Report:
        """Show the model on some data, or else on the answers that it held out or was trained on."""
        folder = Folder(self._folder | self._answers) if data is None else self._folder
        return Report({"data": data, "from": folder, "students": students, **settings})

    def student(self, history: Data = None, *, state: str | None = None, **settings: object) -> Student:
        """Follow one student live: a new one, one with a `history` of answers, or one whose `state` was stored."""
        if history is not None:
            if state is not None:
                raise UsageError("give a history or a state, not both")
            states = list(self._table("states", {"data": history, **settings})["state"])
            if len(states) != 1:
                raise UsageError(f"the history must be that of one student, and is that of {len(states)}")
            state = states[0]
        elif settings:
            raise UsageError(f"without a history to read, there is no use for {', '.join(settings)}")
        tracer = (self._tracer and self._tracer()) or Tracer(self._folder)
        self._tracer = weakref.ref(tracer)
        return Student(tracer, self._ids, state)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write a run folder for `load` and for the commands' `--from`, or only the model if the name ends in .safetensors."""
        path = path_of(path)
        if path.suffix == ".safetensors":
            files, is_taken = {path: self._folder[MODEL_FILE]}, path.exists()
        else:
            names = sorted(self._folder, key=RECORD_FILE.__eq__)  # the record marks a finished run
            files, is_taken = {path / name: self._folder[name] for name in names}, path.exists() and any(path.iterdir())
        if is_taken and not overwrite:
            raise Error(f"{path} is not empty: choose another path, or give overwrite=True")
        replace_files(files)
        if path.is_dir():
            for name in {RECORD_FILE, IDS_FILE} - self._folder.keys():  # they are of the model that was there
                (path / name).unlink(missing_ok=True)
        return path

    def _table(self, command: str, settings: dict[str, object], lined: str | None = None) -> Frame:
        """Run a command that writes a table. If the argument called lined is a frame, the result gets its rows."""
        with call() as c:
            if out := settings.get("out"):
                c.run(command, {**settings, "from": self})
                return path_of(out)
            if source := source_of(settings.get(lined or "")):
                settings |= {str(lined): source, "line_numbers": True}
            c.run(command, {**settings, "from": self, "out": c.scratch / "result.parquet"})
            table = pa.BufferReader((c.scratch / "result.parquet").read_bytes())
        given = [source, c.sources.get("data"), c.sources.get("history")]
        library = next((s.library for s in given if s), self._library or usual_library())

        def ids(role: str) -> Ids:
            own = (ids_in(role, frame, c.sources.get("skills_file")) for frame in given)
            return next(filter(None, own), self._ids.get(role, Ids()))

        return to_frame(table, library, ids, source, may_join=command in ("predict", "recommend"))


def replace_files(files: Mapping[Path, bytes]) -> None:
    """Write all files before any takes its name, so that a full disk leaves the old ones whole."""
    partial = {path: path.with_name(f"{path.name}.knowtrace-{os.urandom(4).hex()}.partial") for path in files}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial[path].write_bytes(content)
        for path in files:
            partial[path].replace(path)
    finally:
        for leftover in partial.values():
            leftover.unlink(missing_ok=True)


def read_run(folder: Path, names: Iterable[str]) -> Folder:
    return Folder({name: (folder / name).read_bytes() for name in names if (folder / name).is_file()})
