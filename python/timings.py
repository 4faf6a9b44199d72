"""Times what the installed package adds to the commands. It needs pandas, and knowtrace on the PATH."""

import subprocess
import tempfile
import timeit
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

import knowtrace

ROWS = 1_000_000

warnings.simplefilter("ignore", knowtrace.Note)
random = np.random.default_rng(1)
log = pd.DataFrame({"student": random.integers(0, 10_000, ROWS), "item": random.integers(0, 5_000, ROWS)})
log["skill"], log["correct"] = log.item % 100, random.integers(0, 2, ROWS)
log["time"] = pd.Timestamp("2027-01-01") + pd.to_timedelta(random.permutation(ROWS) * 7, unit="s")
model = knowtrace.fit(log[:50_000], epochs=1, progress=False)

with tempfile.TemporaryDirectory() as folder:
    model.save(f"{folder}/run")
    log.to_csv(f"{folder}/log.csv", index=False)
    log.to_parquet(f"{folder}/log.parquet")
    for ending in ("csv", "parquet"):
        line = ["knowtrace", "predict", "--from=run", f"--data=log.{ending}", f"--out=out.{ending}"]
        seconds = min(timeit.repeat(partial(subprocess.run, line, cwd=folder, capture_output=True, check=True), number=1, repeat=3))
        print(f"predict on {ROWS} rows, the command on {ending}: {seconds:.2f} s")
print(f"predict on {ROWS} rows, a frame: {min(timeit.repeat(partial(model.predict, log, progress=False), number=1, repeat=3)):.2f} s")

student = model.student(log[:200].assign(student=1))
calls: dict[str, Callable[[], object]] = {"predict": partial(student.predict, 7), "observe": partial(student.observe, 7, True)}
for name, call in calls.items():
    print(f"a live student's {name}: {1000 * np.median(timeit.repeat(call, number=1, repeat=1000)):.3f} ms")
