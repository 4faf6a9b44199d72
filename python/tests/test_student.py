"""The live student agrees with the tables."""

import os
import signal

import pandas as pd
import pytest
from conftest import children

import knowtrace


def test_live_equals_bulk(model, log):
    own = log[log.student == 3]
    ann, other = model.student(), model.student()
    for row, want in zip(own.itertuples(), model.predict(own).probability, strict=True):
        assert ann.predict(row.item, skills=row.skill, time=row.time) == pytest.approx(want, abs=1e-5)
        ann.observe(row.item, row.correct, skills=[row.skill], time=row.time)
        other.observe(own.item.iloc[0], own.correct.iloc[0] > 0, time=row.time.to_datetime64())
    want = model.trace(own).set_index("skill").mastery.to_dict()
    for student in (ann, model.student(state=ann.state), model.student(own)):
        assert student.mastery() == pytest.approx(want, abs=1e-5)
    assert [choice["item"] for choice in ann.recommend(3)] == list(model.recommend(own, count=3).item)
    assert len(children(os.getpid())) == 1


def test_a_refusal_changes_nothing(model, log):
    ann = model.student()
    ann.observe(1, True, time=pd.NaT)
    state = ann.state
    with pytest.raises(knowtrace.Error, match="correct"):
        ann.observe(1, float("nan"))
    assert ann.state == state
    with pytest.raises(knowtrace.Error, match="model"):
        knowtrace.fit(log, "pfa").student(state=state).predict(1)
    with pytest.raises(knowtrace.UsageError, match="that of 30"):
        model.student(log)


def test_a_lost_process_is_replaced(model):
    ann = model.student()
    ann.observe(1, True, time="2027-01-04")
    want = ann.predict(2)
    [pid] = children(os.getpid())
    os.kill(pid, signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert ann.predict(2) == want
