"""Carries pandas and Polars frames to Arrow and back. Neither library is imported before it is needed."""

import datetime
import functools
import importlib.util
import os
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeGuard
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ._program import Message, UsageError

# Of pandas or of Polars, whichever the caller uses.
Frame: TypeAlias = Any
Series: TypeAlias = Any
Rows: TypeAlias = np.ndarray[Any, np.dtype[np.int64]]
Data: TypeAlias = Frame | str | os.PathLike[str]

SKILL_SEPARATOR = "~~"


class Pandas:
    @staticmethod
    def columns(frame: Frame) -> list[tuple[str, Series]]:
        """List the columns, and then the levels of the index that may mean something."""
        columns = [(str(name), series) for name, series in frame.items()]
        for level, name in enumerate(frame.index.names):
            values = frame.index.get_level_values(level)
            if name not in frame.columns if name is not None else values.dtype.kind == "O":
                columns.append((f"__index_level_{level}__" if name is None else str(name), values.to_series()))
        return columns

    @staticmethod
    def to_arrow(series: Series) -> pa.Array:
        return pa.array(series, from_pandas=True)

    @staticmethod
    def from_arrow(column: pa.ChunkedArray) -> Series:
        import pandas as pd

        return column.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get if column.null_count else None)

    @staticmethod
    def series(values: list[Any], dtype: object) -> Series:
        import pandas as pd

        if isinstance(dtype, pd.CategoricalDtype):
            new = [value for value in values if value is not None and value not in dtype.categories]
            dtype = pd.CategoricalDtype([*dtype.categories, *dict.fromkeys(new)], dtype.ordered) if new else dtype
        elif None in values and getattr(dtype, "kind", "i") in "iu" and any(type(value) is int for value in values):
            return pd.Series(pd.array(values))  # numpy's integers have no blank, and its floats lose digits
        with suppress(TypeError, ValueError, OverflowError):
            return pd.Series(values, dtype=dtype)
        return pd.Series(values)

    @staticmethod
    def take(series: Series, rows: Rows) -> Series:
        return series.take(rows).reset_index(drop=True)

    @staticmethod
    def frame(columns: dict[str, Series], like: Frame = None, rows: Rows | None = None) -> Frame:
        import pandas as pd

        frame = pd.DataFrame(columns, copy=False)
        if rows is not None:
            frame.index = like.index if len(rows) == len(like) else like.index.take(rows)
        return frame


class Polars:
    @staticmethod
    def columns(frame: Frame) -> list[tuple[str, Series]]:
        return list(frame.to_dict().items())

    @staticmethod
    def to_arrow(series: Series) -> pa.Array:
        if str(series.dtype) in ("Object", "Int128", "UInt128"):
            raise TypeError(f"Arrow has no {series.dtype}")
        return series.to_arrow()

    @staticmethod
    def from_arrow(column: pa.ChunkedArray) -> Series:
        import polars as pl

        return pl.from_arrow(column)

    @staticmethod
    def series(values: list[Any], dtype: object) -> Series:
        import polars as pl

        if isinstance(dtype, pl.Enum):
            dtype = pl.Enum(list(dict.fromkeys([*dtype.categories, *filter(None, values)])))
        with suppress(TypeError, OverflowError, pl.exceptions.PolarsError):
            return pl.Series(values, dtype=dtype if isinstance(dtype, pl.DataType) else None)
        return pl.Series(values, strict=False)

    @staticmethod
    def take(series: Series, rows: Rows) -> Series:
        return series.gather(rows)

    @staticmethod
    def frame(columns: dict[str, Series], like: Frame = None, rows: Rows | None = None) -> Frame:
        import polars as pl

        return pl.DataFrame(columns)


Library: TypeAlias = type[Pandas] | type[Polars]


def usual_library() -> Library:
    """Return the library for results where no frame was given."""
    only_polars = "polars" in sys.modules and "pandas" not in sys.modules
    return Polars if only_polars or importlib.util.find_spec("pandas") is None else Pandas


@dataclass
class Source:
    """A frame that goes to the program, and what the program made of it."""

    library: Library
    frame: Frame
    columns: list[tuple[str, Series]]
    path: str = ""
    read: Message = field(default_factory=Message)

    def to_arrow(self) -> pa.Table:
        return pa.table([self._array(series) for _, series in self.columns], names=[name for name, _ in self.columns])

    def _array(self, series: Series) -> pa.Array:
        with suppress(pa.ArrowException, TypeError, OverflowError):
            if not isinstance(next(iter(series[:1]), None), UUID):  # Arrow is slow to find that out
                array = self.library.to_arrow(series)
                if pa.types.is_duration(array.type):  # in seconds, whatever unit the library chose
                    return pc.divide(array, pa.scalar(datetime.timedelta(seconds=1), array.type))
                if not any(kind in str(array.type) for kind in ("extension<", "binary", "struct<>")):
                    return array
        spell = functools.cache(lambda number: str(UUID(int=number)))  # a UUID is slow to spell, and to hash
        return pa.array([spell(v.int) if type(v) is UUID else to_text(v) for v in series.to_list()], pa.large_string())

    def aligned(self, values: Any) -> Series:
        """Return a number for each row: by the index if both have one, as pandas assigns, or else by position."""
        if self.library is Pandas and hasattr(values, "reindex") and not values.index.equals(self.frame.index):
            values = values.reindex(self.frame.index)
        if len(values) != len(self.frame):
            raise UsageError(f"there are {len(values)} values for the {len(self.frame)} rows of the frame")
        return self.library.from_arrow(pa.chunked_array([pa.array(np.asarray(values), from_pandas=True)]))

    def hear(self, read: Message) -> None:
        if read.get("files") == [self.path]:
            self.read = read

    def named(self, name: str | None) -> Series | None:
        return next((series for own, series in self.columns if own.strip() == name), None)

    def with_role(self, role: str) -> Series | None:
        return self.named(self.read.get("columns", {}).get(role))


def source_of(value: Any) -> Source | None:
    """Return the Source for a frame, or None for any other value."""
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if isinstance(value, Source):
        return value
    if pandas and isinstance(value, pandas.DataFrame):
        return Source(Pandas, value, Pandas.columns(value))
    if polars and isinstance(value, polars.DataFrame | polars.LazyFrame):
        frame = value.lazy().collect()
        return Source(Polars, frame, Polars.columns(frame))
    return None


def is_list(value: object) -> TypeGuard[Iterable[Any]]:
    """Report a list, tuple, set, array or series."""
    shape = getattr(value, "shape", None)
    return len(shape) == 1 if shape is not None else isinstance(value, Collection) and not isinstance(value, str | bytes | dict)


def is_blank(value: object) -> bool:
    return value is None or type(value).__name__ == "NAType" or (not is_list(value) and value != value)


def to_text(value: object) -> str | None:
    if isinstance(value, str | int):
        return str(value)
    if isinstance(value, bytes):  # as the program reads Parquet's UUIDs, which some libraries give as bytes
        return value.hex() if len(value) == 16 and not value.isascii() else value.decode(errors="backslashreplace")
    if is_list(value):
        return SKILL_SEPARATOR.join(filter(None, map(to_text, value)))
    return None if is_blank(value) else str(value)
