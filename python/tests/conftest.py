import io
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import knowtrace


def simulate(students=30, answers=20):
    """A log in order of time, with interleaved students who learn."""
    random = np.random.default_rng(1)
    rows = students * answers
    item = random.integers(1, 13, rows)
    step = np.arange(rows) // students
    return pd.DataFrame(
        {
            "student": np.arange(rows) % students + 1,
            "item": item,
            "skill": item % 3 + 1,
            "correct": (random.random(rows) < 0.2 + step / answers * 0.4 + item / 40).astype(int),
            "time": pd.Timestamp("2027-01-04 09:00:01") + pd.to_timedelta(np.arange(rows) * 67, unit="s"),
        }
    )


@pytest.fixture
def log():
    return simulate()


@pytest.fixture(scope="session")
def model():
    return knowtrace.fit(simulate(), epochs=2, threads=1)


@pytest.fixture
def command(model, tmp_path):
    """Run the program that is on the PATH, on the saved model and a frame as CSV."""
    run = model.save(tmp_path / "run")

    def command(name, frame, *flags):
        frame.to_csv(tmp_path / "frame.csv", index=False)
        line = ["knowtrace", name, "--from", run, "--data", tmp_path / "frame.csv", *flags]
        return pd.read_csv(io.BytesIO(subprocess.run(line, capture_output=True, check=True).stdout))

    return command


def children(parent):
    """The processes of the program that a process has started."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            pid, name, _, ppid = stat.read_text().split()[:4]
        except OSError:
            continue
        if name == "(knowtrace)" and int(ppid) == parent:
            found.append(int(pid))
    return found


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    """Hold every test to leaving no temporary file and no process."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    yield folder
    assert list(folder.iterdir()) == []
    assert children(os.getpid()) == []
