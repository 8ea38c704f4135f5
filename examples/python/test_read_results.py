"""Runs read_results.py beside the program, which the variable SHALLOW_EBM names."""

import io
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).resolve().parent
PROGRAM = Path(os.environ.get("SHALLOW_EBM", HERE / "../../target/debug/shallow-ebm")).resolve()
EXAMPLE = (sys.executable, HERE / "read_results.py")
CIRCLE = '{"version": 1, "dimension": 2, "weights": [-3], "directions": [[0.6, 0.8]]}'
EXPERIMENT = """
name = "small"
dimension = 4
sizes = [50, 200]
estimators = ["mle"]
neurons = 6
repetitions = 2
steps = 20

[teacher]
weights = [4, -3]
"""
# Four times the largest Monte Carlo error of log Z among the models below.
MONTE_CARLO = 0.008


class ReadResults(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def output(self, *words: str | Path) -> str:
        done = subprocess.run(words, cwd=self.folder, capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def draw(self, model: str | Path, coordinates: str) -> None:
        points = self.output(PROGRAM, "sample", model, "--count=1200", "--coordinates", coordinates)
        (self.folder / "points.csv").write_text(points)

    def assert_same_scores(self, model: str | Path, tolerance: float) -> None:
        ours, theirs = (
            pd.read_csv(io.StringIO(self.output(*command, "score", model, "points.csv")))
            for command in (EXAMPLE, [PROGRAM])
        )
        self.assertEqual(len(ours), 1200)
        self.assertGreater(theirs["log_density"].std(), 0.05)
        np.testing.assert_allclose(ours["log_density"], theirs["log_density"], 0, tolerance)

    def test_a_fitted_model(self) -> None:
        self.draw(HERE / "../data/storms.json", "lat-lon")
        self.output(PROGRAM, "fit", "points.csv", "--model=model.json", "--neurons=8")
        self.assert_same_scores("model.json", 1e-6)

    def test_a_model_written_by_hand(self) -> None:
        (self.folder / "model.json").write_text(CIRCLE)
        self.draw("model.json", "angle")
        self.assert_same_scores("model.json", MONTE_CARLO)

    def test_a_sweep_and_one_of_its_records(self) -> None:
        (self.folder / "small.toml").write_text(EXPERIMENT)
        self.output(PROGRAM, "run", "small.toml", "--out=.")
        ours = pd.read_csv(io.StringIO(self.output(*EXAMPLE, "sweep", "small_runs.csv")))
        theirs = pd.read_csv(self.folder / "small.csv").query("metric == 'kl'")
        both = ours.merge(theirs, on=["space", "n"])
        self.assertEqual(len(both), 4)
        np.testing.assert_allclose(both[["mean_x", "sd_x"]], both[["mean_y", "sd_y"]])

        runs = pd.read_csv(self.folder / "small_runs.csv").sort_values("kl")
        record = runs["record"].iloc[0]
        self.draw(record, "cartesian")
        self.assert_same_scores(record, MONTE_CARLO)


if __name__ == "__main__":
    unittest.main()
