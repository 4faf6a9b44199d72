"""The commands that need no model."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ._call import Folder, call, path_of
from ._frames import Data, Frame, Source, is_list, source_of, usual_library
from ._ids import ROLES, Ids, ids_in
from ._model import IDS_FILE, INPUTS, MODEL_FILE, RECORD_FILE, Model, read_run, replace_files
from ._program import UsageError
from ._report import Report

ROW_COLUMN = "knowtrace_row"


def inspect(data: Data = None, **settings: object) -> dict[str, Any]:
    """Tell how data is understood: the column of each role, the counts, and under "notes" and "warnings" what to mind."""
    with call() as c:
        return c.json("inspect", {"data": data, **settings})


def fit(data: Data = None, model: str | None = None, **settings: object) -> Model:
    """Train a model, as in `fit(frame, model="dkt", hidden=64)`.

    `folds=5` holds a fifth of the students out, and puts their score in `Model.record`. `init=model` goes on from
    an earlier model. `out=PATH` also saves the run there, and keeps a checkpoint for `resume=True`.
    """
    with call() as c:
        out = path_of(settings.get("out") or c.scratch / "run")
        record = json.loads(c.run("train", {"data": data, "model": model, **settings, "out": out, "json": True}))
        # The run looks in its own folder for the files that are gone, such as a frame of skills.
        extras, answers = Folder(), Folder()
        for path in filter(Path.is_file, map(Path, c.staged)):
            kept = extras if str(path) in record["data"]["reading"].values() else answers
            kept[f"{INPUTS}/{path.name}"] = path.read_bytes()
        source = c.sources.get("data")
        if ids := {role: own for role in ROLES if (own := ids_in(role, source, c.sources.get("skills_file")))}:
            extras[IDS_FILE] = json.dumps({role: own.stored(is_private=role == "student") for role, own in ids.items()}).encode()
        replace_files({out / name: content for name, content in extras.items()})
        if not ids:
            (out / IDS_FILE).unlink(missing_ok=True)  # of the run that was there
        folder = Folder(extras | read_run(out, [MODEL_FILE, RECORD_FILE]))
    return Model(folder, ids, source.library if source else None, answers)


def load(path: str | os.PathLike[str]) -> Model:
    """Open a run folder or a model file."""
    path = path_of(path)
    with call() as c:
        c.run("trace", {"from": path, "students": "anyone"}, notes=False)  # the program says what is wrong with it
    if path.is_file() and path.name != MODEL_FILE:
        return Model(Folder({MODEL_FILE: path.read_bytes()}), {})
    path = path if path.is_dir() else path.parent
    folder = read_run(path, [MODEL_FILE, RECORD_FILE, IDS_FILE, *(f"{INPUTS}/{file.name}" for file in path.glob(f"{INPUTS}/*"))])
    return Model(folder, {role: Ids(**stored) for role, stored in json.loads(folder.get(IDS_FILE, b"{}")).items()})


def compare(
    data: Data = None,
    model: str | Sequence[str] | None = None,
    *,
    predictions: str | Sequence[str] | Mapping[str, object] | None = None,
    **settings: object,
) -> Frame:
    """Score models on the same folds and answers, and return a row for each.

    `predictions` adds models of your own: the name of a column of probabilities, a list of such names, or a dict from a
    model's name to a column's name, an array with a value for each row, or a table of student, step and probability.
    With `test=`, the rows are those of that frame. `out=PATH` keeps the experiment's folder, for `report`.
    """
    if not isinstance(predictions, Mapping):
        predictions = {name: name for name in ([predictions] if isinstance(predictions, str) else predictions or [])}
    settings = {"data": data, "model": model, **settings}
    if predictions:
        settings |= with_predictions(settings, predictions)
    with call() as c:
        out = path_of(settings.get("out") or c.scratch / "comparison")
        c.run("compare", {**settings, "out": out})
        names = pa.csv.ConvertOptions(column_types={"dataset": pa.string(), "model": pa.string()})
        table = pa.csv.read_csv(pa.BufferReader((out / "table.csv").read_bytes()), convert_options=names)
    library = c.sources["data"].library if "data" in c.sources else usual_library()
    numbers = {f.name: pa.float64() if pa.types.is_null(f.type) else f.type for f in table.schema}  # a blank column has no type
    return library.frame({name: library.from_arrow(table[name].cast(kind)) for name, kind in numbers.items()})


def with_predictions(settings: Mapping[str, object], predictions: Mapping[str, object]) -> dict[str, object]:
    """Return the settings that join predictions to the rows of a frame, by a kept column that numbers those."""
    scored = "data" if settings.get("test") is None else "test"
    sources = {name: source for name in ("data", "valid", "test") if (source := source_of(settings.get(name)))}
    if not (source := sources.get(scored)):  # a column's name then stands for the file that has it
        return {"predictions": {name: settings[scored] if own is name else own for name, own in predictions.items()}}
    files, taken = dict(predictions), set()
    for name, own in predictions.items():
        if isinstance(own, str) and (column := source.named(own)) is not None:
            taken.add(own)
        elif is_list(own):
            column = source.aligned(own)
        elif isinstance(own, str) and not os.path.exists(own):
            raise UsageError(f"the predictions {own!r} are neither a column of the frame nor a file")
        else:
            continue
        files[name] = numbered(replace(source, columns=[("probability", column)]))
    # A column of predictions could be taken for a score.
    frames = {name: numbered(replace(s, columns=[c for c in s.columns if c[0] not in taken])) for name, s in sources.items()}
    return {**frames, "predictions": files, "keep": [settings.get("keep"), ROW_COLUMN]}


def numbered(source: Source) -> Source:
    rows = source.library.from_arrow(pa.chunked_array([np.arange(1, len(source.frame) + 1)]))
    return replace(source, columns=[*source.columns, (ROW_COLUMN, rows)])


def report(path: str | os.PathLike[str], **settings: object) -> Report:
    """Show the folder of a run or of a comparison."""
    return Report({"from": path, **settings})
