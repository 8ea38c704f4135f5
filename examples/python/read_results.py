"""Read shallow-ebm's files with NumPy and pandas.

python read_results.py score MODEL.json POINTS.csv    what `shallow-ebm score` prints
python read_results.py sweep NAME_runs.csv            the mean KL of each cell of a sweep
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]
Model = dict[str, Any]


def read_model(path: Path) -> Model:
    """A network, from its own file or from a sweep's record."""
    stored = json.loads(path.read_text(encoding="utf-8-sig"))
    model: Model = stored["model"] if "checksum" in stored else stored
    if model["version"] != 1:
        raise SystemExit(f"{path}: this example reads only version 1, a plain network")
    return model


def read_points(path: Path) -> Array:
    """Unit vectors, from a CSV under one of the headers that `shallow-ebm sample` writes."""
    table = pd.read_csv(path).rename(columns=lambda name: name.removesuffix("_deg"))
    if "lat" in table:
        lat, lon = np.radians(table[["lat", "lon"]].to_numpy(float)).T
        return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    if "angle" in table:
        angle = np.radians(table["angle"].to_numpy(float))
        return np.column_stack([np.cos(angle), np.sin(angle)])
    return unit(table.filter(regex=r"^x\d+$").to_numpy(float))


def unit(rows: Array) -> Array:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def energy(model: Model, points: Array) -> Array:
    """f(x) = (1/m) Σⱼ wⱼ max(0, θⱼ·x + bⱼ), for a thousand points at a time."""
    weights, directions = np.array(model["weights"]), np.array(model["directions"])
    biases = np.array(model.get("biases", 0.0))
    blocks = np.split(points, range(1000, len(points), 1000))
    sums = [np.maximum(block @ directions.T + biases, 0) @ weights for block in blocks]
    return np.asarray(np.concatenate(sums) / len(weights))


def log_partition(model: Model) -> float:
    """log Z against the uniform probability measure: as `fit` stored it, or by Monte Carlo."""
    if "log_z" in model.get("fit", {}):
        return float(model["fit"]["log_z"])
    nodes = unit(np.random.default_rng(0).normal(size=(500_000, model["dimension"])))
    exponents = -energy(model, nodes)
    masses = np.exp(exponents - exponents.max())
    error = masses.std() / masses.mean() / math.sqrt(len(masses))
    if error > 0.01:
        raise SystemExit("the model is too sharp for uniform nodes: use `shallow-ebm score`")
    print(f"log Z is a Monte Carlo estimate, with an error of {error:.1e}", file=sys.stderr)
    return float(exponents.max() + np.log(masses.mean()))


def score(model: Model, points: Array) -> Array:
    """The log-density against surface measure: −f(x) − log Z − log |𝕊ᵈ|."""
    half = model["dimension"] / 2
    log_area = math.log(2) + half * math.log(math.pi) - math.lgamma(half)
    return np.asarray(-energy(model, points) - log_partition(model) - log_area)


def mean_kl(runs: Path) -> pd.DataFrame:
    """The KL rows of NAME.csv, from the repetitions in NAME_runs.csv."""
    cell = ["variant", "teacher", "dimension", "neurons", "estimator", "space", "n"]
    table = pd.read_csv(runs)
    # The tables of earlier releases have no `x`.
    cell += ["x"] if "x" in table else []
    cells = table.groupby(cell, sort=False, dropna=False)
    return cells.agg(mean=("kl", "mean"), sd=("kl", "std")).reset_index()


def main() -> None:
    match sys.argv[1:]:
        case ["score", model, points]:
            log_densities = score(read_model(Path(model)), read_points(Path(points)))
            pd.DataFrame({"log_density": log_densities}).to_csv(sys.stdout, index=False)
        case ["sweep", runs]:
            mean_kl(Path(runs)).to_csv(sys.stdout, index=False)
        case _:
            raise SystemExit(__doc__)


if __name__ == "__main__":
    main()
