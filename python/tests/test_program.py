"""Errors, notes, progress, interrupts, files and the installation."""

import os
import shutil
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import nbclient
import nbformat
import pytest
from conftest import children

import knowtrace


def test_the_wheel_is_tested_without_go():
    assert shutil.which("go") is None
    assert Path(knowtrace.__file__).is_relative_to(sys.prefix)
    assert subprocess.check_output(["knowtrace", "--version"]).startswith(b"knowtrace version")


def test_errors_have_the_programs_message(log, tmp_path):
    with pytest.raises(knowtrace.UsageError, match="--hidden"):
        knowtrace.fit(log, hiden=8)
    with pytest.raises(ValueError, match="takes one value"):
        knowtrace.fit(log, hidden=[8, 16])
    with pytest.raises(knowtrace.Error, match=r'^the frame: row 3: .*"maybe"'):
        knowtrace.fit(log.assign(correct=log.correct.astype(object).mask(log.index == 2, "maybe")))
    with pytest.raises(knowtrace.UsageError, match="pandas or Polars frame"):
        knowtrace.fit(log.to_dict("list"))
    with pytest.raises(knowtrace.Error, match="standard input"):
        knowtrace.fit("-")
    (tmp_path / "model.safetensors").write_text("no model")
    with pytest.raises(knowtrace.Error, match=str(tmp_path)):
        knowtrace.load(tmp_path)


def test_notes_are_warnings_at_the_callers_line(model, log):
    with pytest.warns(knowtrace.Note, match="training never saw") as notes:
        model.predict(log.assign(item=99))
    assert notes[0].filename == __file__
    renamed = log.rename(columns={"student": "who"})
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        knowtrace.fit(renamed, "pfa", student="who").predict(renamed)
        with pytest.raises(knowtrace.Note, match="left out"):  # and the work is stopped
            knowtrace.fit(log.assign(correct=log.correct.mask(log.index == 2)), epochs=10000, patience=10000, threads=1)


def test_progress(log, capsys):
    knowtrace.fit(log, "dkt", epochs=1, threads=1)
    shown = capsys.readouterr().err
    assert "the frame: student = student" in shown
    assert "epoch 1: loss" in shown
    knowtrace.fit(log, "dkt", epochs=1, threads=1, progress=False)
    assert capsys.readouterr() == ("", "")


def test_save_load_and_update(model, log, tmp_path):
    want = model.predict(log)
    for name in ("run", "alone.safetensors"):
        assert knowtrace.load(model.save(tmp_path / name)).predict(log).equals(want)
        with pytest.raises(knowtrace.Error, match="overwrite=True"):
            model.save(tmp_path / name)
    knowtrace.fit(log, "pfa", out=tmp_path / "pfa")
    knowtrace.load(tmp_path / "pfa").save(tmp_path / "run", overwrite=True)
    assert knowtrace.load(tmp_path / "run").record["model"] == "pfa"
    assert knowtrace.fit(log, init=model, epochs=1, threads=1).record["init"] == model.record["model_sha256"]


def test_the_report_shows_the_answers_of_training(model, log):
    assert model.report(students=3).html.count("<svg") == model.report(log, students=3).html.count("<svg") > 2
    assert "about:srcdoc#roc" in model.report()._repr_html_()


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("gave up waiting")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_python(log, model, tmp_path, how):
    log.to_parquet(tmp_path / "log.parquet")
    model.save(tmp_path / "run")
    script = """
import knowtrace, polars, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
student = knowtrace.load("run").student()
knowtrace.fit(polars.read_parquet("log.parquet"), epochs=10000, patience=10000, threads=1)
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as python:
        next(line for line in python.stderr if line.startswith("epoch"))
        started = children(python.pid)
        python.send_signal(how)
        assert ("KeyboardInterrupt" in python.stderr.read()) == (how == signal.SIGINT)
    assert len(started) == 2
    wait_until(lambda: not any(map(is_running, started)))


@pytest.mark.filterwarnings("ignore")  # Jupyter's own
def test_the_example_notebook(tmp_path, monkeypatch):
    for variable in ("JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(variable, os.fspath(tmp_path))
    notebook = nbformat.read(Path(__file__).parents[1] / "example.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("\r[" in output.get("text", "") for output in outputs)  # the bar
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert any("<iframe" in output.get("data", {}).get("text/html", "") for output in outputs)
