"""Times the crate's F1 solver beside SciPy's L-BFGS on the same problem, on one thread.

The baseline minimises equation (10) at a fixed width, with a gradient by hand in PyTorch, in f32.
It only has to come near the crate's objective, and does not search for a better neuron.
"""

import json
import math
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import torch
from scipy.optimize import minimize
from torch import Tensor

from compare import columns

CRATE = ["cargo", "bench", "--quiet", "--profile=dev", "--bench=speed", "--", "--solver"]
# Each width is tried, and the fastest counts.
WIDTHS = (16, 32, 64)
# How far above the crate's objective the baseline may stop, in units of 1/n.
MARGINS = (10, 3, 1)
MOST_SECONDS = 15.0
ROUNDING = 1e-5
# Points in a block, whose activations then stay in the second-level cache.
BLOCK = 2048


class Objective:
    """R(f) + 2λ Σ |v|², for f = Σ ±|v| σ(v·x): equation (10) with its layers balanced."""

    def __init__(self, case: dict[str, Any]) -> None:
        self.penalty = 2 * case["lambda"]
        self.n = len(case["data"])
        self.data = [block.contiguous() for block in columns(case["data"]).split(BLOCK, 1)]
        self.nodes = [block.contiguous() for block in columns(case["nodes"]).split(BLOCK, 1)]
        self.log_weights = torch.tensor(case["log_weights"]).split(BLOCK)

    def __call__(self, v: Tensor, signs: Tensor) -> tuple[float, Tensor]:
        lengths = v.norm(dim=1, keepdim=True)
        weights = signs[:, None] * lengths
        neurons, outer = v.float(), weights.float().T
        energy = total = 0.0
        data_sums, model_sums = torch.zeros_like(neurons), torch.zeros_like(neurons)
        for points in self.data:
            activations = (neurons @ points).relu_()
            energy += float((outer @ activations).sum())
            data_sums.addmm_(activations.gt_(0), points.T)
        for points, log_weights in zip(self.nodes, self.log_weights, strict=True):
            activations = (neurons @ points).relu_()
            masses = torch.addmm(log_weights, outer, activations, alpha=-1).exp_()
            total += float(masses.sum())
            model_sums.addmm_(activations.gt_(0), (points * masses).T)
        errors = data_sums.double() / self.n - model_sums.double() / total
        radial = (v * errors).sum(1, keepdim=True) / weights + 2 * self.penalty
        value = energy / self.n + math.log(total) + self.penalty * float(v.square().sum())
        return value, weights * errors + radial * v


def check(objective: Objective, case: dict[str, Any]) -> None:
    """Both sides must give the crate's solution one value, and the gradient must be its slope."""
    signs = torch.tensor(case["weights"], dtype=torch.float64).sign()
    v = torch.tensor(case["directions"], dtype=torch.float64) / math.sqrt(len(signs))
    found, control = (abs(objective(s * v, signs)[0] - case["objective"]) for s in (1, 1.05))
    print(f"The objectives differ by {found:.1e}, or {control:.1e} with the neurons 5% longer.")
    gradient = objective(0.7 * v, signs)[1]
    step = 0.01 * gradient / gradient.norm()
    ends = [objective(0.7 * v + side * step, signs)[0] for side in (1, -1)]
    slope_error = abs((ends[0] - ends[1]) / 0.02 / float(gradient.norm()) - 1)
    if not (found < ROUNDING < control and slope_error < 0.01):
        sys.exit("The baseline and the crate differ, or a mistake went unseen.")


def descend(objective: Objective, width: int, goal: float) -> list[tuple[float, float]]:
    """The seconds and the value at each evaluation, from a small random start."""
    signs = torch.tensor([1.0, -1.0], dtype=torch.float64).repeat(width // 2)
    start = 0.05 * torch.randn(width, len(objective.data[0]), dtype=torch.float64)
    history: list[tuple[float, float]] = []
    began = time.perf_counter()

    def evaluate(x: Any) -> tuple[float, Any]:
        value, gradient = objective(torch.from_numpy(x).view(width, -1), signs)
        history.append((time.perf_counter() - began, value))
        return value, gradient.flatten().numpy()

    def watch(_: Any) -> None:
        if history[-1][1] <= goal or history[-1][0] > MOST_SECONDS:
            raise StopIteration

    options = {"maxcor": 30, "ftol": 0, "gtol": 0}
    x = start.flatten().numpy()
    minimize(evaluate, x, jac=True, method="L-BFGS-B", callback=watch, options=options)
    return history


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(1)
    pipe, folder = subprocess.PIPE, Path(__file__).parent
    with subprocess.Popen(CRATE, cwd=folder, stdin=pipe, stdout=pipe, text=True) as crate:
        assert crate.stdin and crate.stdout
        case = json.loads(crate.stdout.readline() or sys.exit("The crate's side did not run."))
        objective = Objective(case)
        check(objective, case)
        goals = [case["objective"] + margin / objective.n for margin in MARGINS]
        heading = "".join(f"{f'within {margin}/n':>13}" for margin in MARGINS)
        print(f"{'seconds':18}{heading}{'ms a pass':>12}")
        ours = []
        for width in WIDTHS:
            history = descend(objective, width, min(goals))
            times = (min((t for t, v in history if v <= goal), default=math.inf) for goal in goals)
            cells = "".join(f"{seconds:13.2f}" for seconds in times)
            print(f"SciPy, {width} neurons {cells}{1e3 * history[-1][0] / len(history):12.1f}")
            print(file=crate.stdin, flush=True)
            ours.append(float(crate.stdout.readline()))
        print(f"The crate, with {len(case['weights'])} neurons and its search: {min(ours):.2f}")


if __name__ == "__main__":
    with torch.inference_mode():
        main()
