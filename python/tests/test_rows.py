"""Results equal those of the commands, and line up with the rows that were given."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal, assert_index_equal

import knowtrace


def test_tables_equal_the_commands(model, log, command):
    at = pd.Timestamp("2027-03-01 10:00", tz="Europe/Berlin")
    assert_frame_equal(model.trace(log, at=at), command("trace", log, "--at", "2027-03-01T09:00:00Z"), rtol=1e-6)
    assert_frame_equal(model.recommend(log, count=2, students=[3, 4]), command("recommend", log, "--count=2", "--for=3", "--for=4"))
    ours = model.predict(log).sort_values(["student", "step"], ignore_index=True).drop(columns="merged")
    assert_frame_equal(ours, command("predict", log), rtol=1e-6)
    assert model.evaluate(log)["accuracy"] == pytest.approx(((ours.probability >= 0.5) == ours.correct).mean())


@pytest.mark.parametrize("index", ["shuffled", "repeated", "text", "two levels"])
def test_any_order_and_index(model, log, index):
    want = model.predict(log).probability
    frame = log.sample(frac=1, random_state=1)
    want = want[frame.index].to_numpy()
    frame.index = {
        "shuffled": frame.index,
        "repeated": frame.index % 7,
        "text": "row " + frame.index.astype(str),
        "two levels": pd.MultiIndex.from_arrays([frame.student, frame.index % 2]),
    }[index]
    got = model.predict(frame)
    assert_index_equal(got.index, frame.index)
    assert_array_equal(got.probability, want)
    assert_index_equal(model.trace(frame, every_step=True).index, frame.index)
    assert_array_equal(model.predict(pl.from_pandas(frame).lazy())["probability"], want)


def test_a_named_index_is_read(model, log):
    assert_array_equal(model.predict(log.set_index(["student", "time"])).probability, model.predict(log).probability)


def test_merged_and_left_out_rows(model, log):
    second_skill = log.iloc[[100]].assign(skill=log.skill[100] % 3 + 1)
    blank = log.iloc[[5]].assign(correct=np.nan, item=1)
    empty = log.iloc[:0].reindex([0])
    frame = pd.concat([blank, log, second_skill, empty, log.iloc[[7]], blank], ignore_index=True)
    with pytest.warns(knowtrace.Note) as notes:
        got = model.predict(frame)
    assert any("left out: 2" in str(note.message) for note in notes)
    assert list(np.flatnonzero(got.probability.isna())) == [0, 602, 604]
    assert list(np.flatnonzero(got.merged.fillna(0))) == [601, 603]
    assert (got.probability[601], got.probability[603]) == (got.probability[101], got.probability[8])
    assert_frame_equal(got[["student", "item", "skill"]], frame[["student", "item", "skill"]])

    steps = model.trace(frame, every_step=True)
    assert_index_equal(steps.index, frame.index)
    assert_array_equal(steps.skill, frame.skill.where(got.probability.notna()))
    assert model.predict(pl.from_pandas(frame))["probability"].is_null().arg_true().to_list() == [0, 602, 604]


def test_history_and_questions(model, log):
    earlier, later = log[:400], log[400:].iloc[::-1]
    want = model.predict(log).probability
    assert_allclose(model.predict(later, history=earlier).probability, want[later.index], atol=1e-6)

    questions = log[400:430].drop(columns="correct").iloc[::-1]
    got = model.predict(earlier, ask=questions)
    assert_frame_equal(got[questions.columns], questions)
    assert_allclose(got.probability, want[questions.index], atol=1e-5)


def test_kept_columns_are_the_frames_own(model, log):
    frame = log.assign(order_no=np.arange(len(log), dtype="uint16"), line=0.5)
    got = model.predict(frame, keep=["order_no", "line"])
    assert got.order_no.equals(frame.order_no)
    assert got.kept_line.equals(frame.line)


@pytest.mark.parametrize("labels", [["q1", "q2", "q3", "q4"], [0, 1, 2, 3]])
def test_a_matrix_repeats_its_index(labels):
    frame = pd.DataFrame(np.random.default_rng(1).integers(0, 2, (40, 4)), columns=labels, index=[f"p{n}" for n in range(40)])
    rasch = knowtrace.fit(frame, "rasch")
    got = rasch.predict(frame)
    assert_index_equal(got.index, frame.index.repeat(4))
    assert_array_equal(got.correct, frame.to_numpy().ravel())
    assert list(rasch.params().item) == labels
    assert list(rasch.params(frame).student) == list(frame.index)


def test_a_row_of_lists_repeats_its_index(model, log):
    frame = log.drop(columns="time").groupby("student").agg(list)
    got, want = model.predict(frame), model.predict(log.drop(columns="time")).sort_values(["student", "step"])
    assert_index_equal(got.index, frame.index.repeat(20))
    assert_array_equal(got[["student", "item", "probability"]], want[["student", "item", "probability"]])


def test_paths(model, log, tmp_path):
    log.to_csv(tmp_path / "log.csv", index=False)
    assert_frame_equal(model.trace(tmp_path / "log.csv"), model.trace(log))
    assert len(pd.read_parquet(model.predict(log, out=tmp_path / "p.parquet"))) == len(log)
    assert knowtrace.inspect(str(tmp_path / "log.csv"))["answers"] == knowtrace.inspect(log)["answers"] == len(log)


def test_compare_takes_own_predictions(log, tmp_path):
    frame = pd.concat([log, log[:5]], ignore_index=True).sample(frac=1, random_state=1)
    frame["score"] = 0.1 + 0.8 * frame.correct  # a name that could pass for the outcome
    settings = {"folds": 2, "draws": 100, "threads": 1}
    table = knowtrace.compare(frame, "pfa", predictions={"oracle": "score", "liar": 1 - frame.score.sort_index()}, **settings)
    auc = table.set_index("model").auc
    assert (auc["oracle"], auc["liar"]) == (1, 0)
    assert auc["pfa"] == knowtrace.compare(frame.drop(columns="score"), "pfa", **settings).auc[0]

    polars = pl.from_pandas(frame)
    train, test = polars.filter(pl.col("student") > 10).drop("score"), polars.filter(pl.col("student") <= 10)
    assert knowtrace.compare(train, test=test, predictions="score", out=tmp_path / "c")["auc"].to_list() == [1]
    assert "score" in knowtrace.report(tmp_path / "c").html
    with pytest.raises(knowtrace.UsageError, match="neither a column"):
        knowtrace.compare(frame, predictions="mine")
