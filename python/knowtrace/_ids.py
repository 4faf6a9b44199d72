"""Gives the program's tables, in which every id is text, the types and the rows of the caller's frame."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ._frames import SKILL_SEPARATOR, Frame, Library, Rows, Series, Source, is_blank, is_list, to_text

ROLES = ("student", "item", "skill")
PARSERS: dict[str, Callable[[str], object]] = {"str": str, "int": int, "float": float, "Decimal": Decimal, "UUID": UUID}


@dataclass
class Ids:
    """How a frame holds the ids of one role."""

    type: str = "str"  # a key of PARSERS
    in_lists: bool = False
    exceptions: dict[str, Any] = field(default_factory=dict)  # by text: the ids that parsing would not give back
    dtype: object = None

    @classmethod
    def of(cls, series: Series, respelled: Mapping[str, str]) -> "Ids":
        cells = distinct(series)
        values = [value for value in set(flatten(cells)) if not is_blank(value)]
        plain = [value.item() if isinstance(value, np.generic) else value for value in values]
        types = {type(value).__name__ for value in plain}
        ids = cls(in_lists=any(map(is_list, cells)), dtype=series.dtype)
        if len(types) == 1 and types < PARSERS.keys():
            ids.type = types.pop()
        if ids.type == "str":
            written = {str(to_text(value)).strip(): value for value in plain}
            written |= {text: written[own] for text, own in respelled.items() if own in written}
            ids.exceptions = {text: value for text, value in written.items() if text != value}
        return ids

    def stored(self, *, is_private: bool) -> dict[str, object]:
        """Return the arguments that make these Ids again, as far as JSON holds them. Private ones name no id."""
        exceptions = {text: own for text, own in self.exceptions.items() if isinstance(own, str | int | float)}
        return {"type": self.type, "in_lists": self.in_lists, "exceptions": {} if is_private else exceptions}

    def value(self, text: str) -> Any:
        if text in self.exceptions:
            return self.exceptions[text]
        with suppress(ValueError, ArithmeticError):
            if self.type != "int" or str(int(text)) == text:  # 007 is not 7
                return PARSERS[self.type](text)
        return text or None

    def column(self, texts: pa.ChunkedArray, library: Library, *, may_join: bool) -> Series:
        """Give each distinct text its value. With may_join, a text may stand for several skills."""
        encoded = texts.combine_chunks()
        names = [*encoded.dictionary.to_pylist(), *[""] * bool(encoded.null_count)]
        values: list[Any]
        has_several = self.type != "str" and any(SKILL_SEPARATOR in name for name in names)
        if as_lists := may_join and (self.in_lists or has_several):
            values = [[self.value(part) for part in name.split(SKILL_SEPARATOR) if part] for name in names]
        else:
            values = [self.value(name) if name else None for name in names]
        dtype = self.dtype if as_lists == self.in_lists else getattr(self.dtype, "inner", None)
        return library.take(library.series(values, dtype), encoded.indices.fill_null(len(names) - 1).to_numpy())


def distinct(series: Series) -> list[Any]:
    """List the cells of a series, without most repeats."""
    if str(series.dtype) != "Object":  # Polars cannot compare those
        with suppress(TypeError, NotImplementedError):  # nor pandas lists
            unique = series.unique()
            return list(unique.tolist() if hasattr(unique, "tolist") else unique.to_list())
    return list(series.to_list())


def flatten(cells: Iterable[Any]) -> Iterator[Any]:
    for cell in cells:
        if isinstance(cell, list | tuple | set | np.ndarray):
            yield from flatten(cell)
        elif not isinstance(cell, dict):  # a record, of which the program takes the id as text
            yield cell


def ids_in(role: str, source: Source | None, skills_file: Source | None) -> Ids | None:
    """Return how a frame of answers, or that of its skills, holds the ids of a role."""
    if source is None:
        return None
    holder, series = source, source.with_role(role)
    if role == "skill" and skills_file:
        holder, series = skills_file, skills_file.named(source.read.get("skills_file_column"))
    if series is not None:
        return Ids.of(series, source.read.get("respelled", {}).get(role, {}))
    labels = {str(label): label for label in holder.frame.columns if not isinstance(label, str)}  # of a matrix
    return Ids(exceptions=labels) if labels and role != "student" else None


def line_up(lines: Rows, length: int) -> tuple[Rows, pa.Array]:
    """Put results in the order of their lines, with a blank for each line that has none. Return the row and the result of each."""
    counts = np.bincount(lines - 1, minlength=length)
    rows = np.concatenate([lines - 1, np.flatnonzero(counts == 0)])
    if len(rows) == length:  # a permutation, which needs no sort
        order = np.empty_like(rows)
        order[rows] = np.arange(length)
    else:
        order = np.argsort(rows, kind="stable")
    return np.repeat(np.arange(length), np.maximum(counts, 1)), pa.array(order, mask=order >= len(lines))


def to_frame(file: pa.NativeFile, library: Library, ids: Callable[[str], Ids], lined: Source | None, *, may_join: bool) -> Frame:
    """Read a table. One with line numbers takes its index, ids and kept columns from the frame that is lined up."""
    names = pq.read_schema(file).names
    table = pq.ParquetFile(file, read_dictionary=[name for name in names if name in ROLES])
    own: dict[str, Series | None] = {}
    rows = order = None
    if lined:
        rows, order = line_up(table.read(["line"])[0].to_numpy(), len(lined.frame))
        names.remove("line")
        # Where a row has several results, its other cells may be lists of them.
        roles = ["student", "item", "time", *["skill"] * may_join] if len(rows) == len(lined.frame) else ["student"]
        own = {role: lined.with_role(role) for role in roles}
        for name in names[names.index("merged") + 1 :]:
            own[name] = lined.named(name if lined.named(name) is not None else name.removeprefix("kept_"))
    columns = {}
    for name in names:
        if rows is not None and (series := own.get(name)) is not None:
            columns[name] = library.take(series, rows)
            continue
        column = table.read([name])[0] if order is None else table.read([name])[0].take(order)
        columns[name] = (
            ids(name).column(column, library, may_join=may_join and name == "skill") if name in ROLES else library.from_arrow(column)
        )
    return library.frame(columns, lined and lined.frame, rows)
