"""Ids come back as they were given."""

import pickle
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import simulate
from numpy.testing import assert_array_equal

import knowtrace

ROLES = ["student", "item", "skill"]
PANDAS = {
    "small": lambda s: s.astype("int8"),
    "nullable": lambda s: s.astype("Int32"),
    "float": lambda s: s.astype(float),
    "large": lambda s: s.astype("uint64") + np.uint64(2**63),
    "huge": lambda s: s.astype(object) + 10**30,
    "zeros": lambda s: s.map("{:03}".format),
    "respelled": lambda s: s.map(" {}.0".format),
    "text": lambda s: s.map(lambda n: {1: "NA", 2: "=1", 3: "é"}.get(n, str(n))).astype(object),
    "mixed": lambda s: s.map(lambda n: n if n % 2 else f"id{n}"),
    "decimal": lambda s: s.map(Decimal),
    "category": lambda s: s.astype("category"),
    "ordered": lambda s: pd.Categorical(s.map("c{}".format), [f"c{n}" for n in range(40, 0, -1)], ordered=True),
    "arrow": lambda s: s.astype("int32[pyarrow]"),
    "uuid": lambda s: s.map(lambda n: UUID(int=n)),
    "bytes": lambda s: s.map(lambda n: UUID(int=2**127 + n).bytes),
}
POLARS = {
    "unsigned": lambda s: s.cast(pl.UInt16),
    "huge": lambda s: s.cast(pl.Int128),
    "zeros": lambda s: s.cast(pl.String).str.zfill(3),
    "category": lambda s: s.cast(pl.String).cast(pl.Categorical),
    "enum": lambda s: s.cast(pl.String).cast(pl.Enum([str(n) for n in range(40)])),
    "uuid": lambda s: pl.Series(s.name, [UUID(int=n) for n in s], pl.Object),
}


@pytest.fixture(scope="module")
def plain():
    """Results with plain integers for ids."""
    pfa = knowtrace.fit(simulate(), "pfa")
    return {method: getattr(pfa, method)(simulate()) for method in ("predict", "trace", "recommend")}


def check_ids(frame, log, plain):
    pfa = knowtrace.fit(frame, "pfa")
    own = {role: dict(zip(log[role], frame[role].to_list(), strict=True)) for role in ROLES}
    assert pfa.trace(frame, students=own["student"][3])["mastery"].to_list() == list(plain["trace"].query("student == 3").mastery)
    for method, want in plain.items():
        got = getattr(pfa, method)(frame)
        assert type(got) is type(frame)
        for role in set(ROLES) & set(want.columns):
            assert got[role].dtype == frame[role].dtype
            assert [(type(v), v) for v in got[role].to_list()] == [(type(own[role][n]), own[role][n]) for n in want[role]]


@pytest.mark.parametrize("kind", PANDAS)
def test_pandas_ids(log, plain, kind):
    check_ids(log.assign(**{role: PANDAS[kind](log[role]) for role in ROLES}), log, plain)


@pytest.mark.parametrize("kind", POLARS)
def test_polars_ids(log, plain, kind):
    frame = pl.from_pandas(log)
    check_ids(frame.with_columns(POLARS[kind](frame[role]) for role in ROLES), log, plain)


@pytest.mark.parametrize("kind", [list, tuple, np.array, "polars"])
def test_lists_of_skills(log, kind):
    lists = log.skill.map(lambda n: [n, 9] if n == 1 else [n])
    frame = pl.from_pandas(log.assign(skill=lists)) if kind == "polars" else log.assign(skill=lists.map(kind))
    pfa = knowtrace.fit(frame, "pfa")
    assert [list(cell) for cell in pfa.predict(frame)["skill"]] == list(lists)
    assert pfa.trace(frame, every_step=True)["skill"].to_list() == list(lists.explode())
    assert {tuple(cell) for cell in pfa.recommend(frame, count=12)["skill"]} == {(1, 9), (2,), (3,)}


def test_skills_as_records_are_text(model, log):
    assert model.trace(log.assign(skill=log.skill.map(lambda n: [{"id": n}]))).mastery.equals(model.trace(log).mastery)


def test_time_zones_and_units(model, log):
    want = model.trace(log, at="2027-01-04T15:00:00Z").mastery
    zoned = log.assign(time=log.time.dt.tz_localize("UTC").dt.tz_convert("Asia/Kolkata").dt.as_unit("ns"))
    assert_array_equal(model.trace(zoned, at=pd.Timestamp("2027-01-04 20:30", tz="Asia/Kolkata")).mastery, want)
    assert_array_equal(model.trace(pl.from_pandas(zoned), at=np.datetime64("2027-01-04T15:00:00"))["mastery"], want)
    assert model.predict(log, ask=zoned[:3]).time.equals(zoned.time[:3])


def test_durations_are_seconds(log):
    def digest(taken):
        return knowtrace.fit(log.assign(taken=taken), "best-lr", known_after="taken").record["data"]["train"]["sha256"]

    assert digest(pd.to_timedelta(log.item * 500, unit="ms")) == digest(log.item / 2)


def test_a_saved_model_keeps_its_types_and_its_frame_of_skills(log, tmp_path):
    answers, skills = log.drop(columns="skill"), log[["item", "skill"]].drop_duplicates()
    bkt = knowtrace.fit(answers, "bkt", skills_file=skills)
    bkt.save(tmp_path / "first").rename(tmp_path / "moved")
    assert sorted(path.name for path in (tmp_path / "moved/inputs").iterdir()) == ["data1.parquet"]  # no answers
    for again in (knowtrace.load(tmp_path / "moved"), pickle.loads(pickle.dumps(bkt))):
        assert sorted(again.params().skill) == [1, 2, 3]
        assert again.recommend(students="new").item.dtype == "int64"
        assert again.predict(answers).equals(bkt.predict(answers))


def test_ids_that_the_frames_type_cannot_hold(log):
    pfa = knowtrace.fit(log.assign(item=log.item.astype(str).replace("7", "007")), "pfa")
    assert set(pfa.recommend(log[log.item != 7], count=12, students=1).item) == {*range(1, 7), "007", *range(8, 13)}
