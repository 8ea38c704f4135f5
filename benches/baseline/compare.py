"""Checks that `steps.py` computes what the crate does, then times both on one thread.

Run it with a Python that has PyTorch; docs/performance.md says which build is fastest.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from steps import F1Sd, Ksd, Likelihood, Loss, Parameters, Rule, SteinLoss, batches

# One estimator's settings, data and results, from benches/speed/reference.rs.
Case = dict[str, Any]

CRATE = ["cargo", "bench", "--quiet", "--profile=dev", "--bench=speed", "--", "--reference"]
# Rounding gives about 10⁻⁶. This leaves room for an inner product that rounds across a kink.
ROUNDING = 5e-3
# The chain is held to a mean over 200,000 uniform points, and both are noisy.
CHAIN_STEPS, MONTE_CARLO = 500, 0.02
# The two sides take turns, so that a change in the machine's load falls on both.
ROUNDS, STEPS = 15, 100


def columns(rows: list[list[float]]) -> Tensor:
    return torch.tensor(rows).T.contiguous()


def parameters(stored: dict[str, Any]) -> Parameters:
    return Parameters(torch.tensor(stored["weights"]), columns(stored["directions"]))


def make_loss(case: Case) -> Loss:
    shape = len(case["data"][0]), len(case["initial"]["weights"]), case["batch"]
    match case["estimator"]:
        case "mle":
            return Likelihood(*shape, case["draws"]["samples"])
        case "ksd":
            return Ksd(*shape)
        case _:
            return F1Sd(*shape, columns(case["draws"]["critic"]))


def error(ours: Tensor, theirs: Tensor) -> float:
    return float((ours - theirs).norm() / theirs.norm())


def larger_error(ours: Parameters, theirs: Parameters) -> float:
    errors = [error(ours.weights, theirs.weights), error(ours.directions, theirs.directions)]
    return float(torch.tensor(errors).max())  # The built-in `max` can hide a NaN.


def gradient_on_the_crates_input(case: Case, *, mistaken: bool) -> Parameters:
    """The mistakes are to count a repeated sample once, and to take D for the sphere's d."""
    loss, network = make_loss(case), parameters(case["before"])
    batch = columns(case["data"][: case["batch"]])
    if isinstance(loss, Likelihood):
        points, shares = columns(case["draws"]["points"]), torch.tensor(case["draws"]["shares"])
        if mistaken:
            shares.fill_(1 / len(shares))
        loss.candidates = points
        loss.score(network, points)
        return loss.contrast(network, batch, torch.arange(len(shares)), shares)
    if mistaken and isinstance(loss, SteinLoss):
        loss.d += 1
    return loss.gradient(network, batch)


def gradient_error(case: Case, *, mistaken: bool) -> float:
    gradient = gradient_on_the_crates_input(case, mistaken=mistaken)
    return larger_error(gradient, parameters(case["gradient"]))


def update_error(case: Case, *, mistaken: bool) -> float:
    """The mistake is to forget the decay of the step."""
    before, ours, theirs = (parameters(case[key]) for key in ("before", "before", "after"))
    Rule(**case["rule"]).update(ours, parameters(case["gradient"]), 0 if mistaken else case["step"])
    for network in (ours, theirs):
        network.weights -= before.weights
        network.directions -= before.directions
    return larger_error(ours, theirs)


def chain_error(case: Case, *, mistaken: bool) -> float:
    """The chain's mean activations, against quadrature. The mistake is to halve the energy."""
    loss, network = make_loss(case), parameters(case["before"])
    assert isinstance(loss, Likelihood)
    if mistaken:
        network.weights /= 2
    total = torch.zeros_like(network.weights)
    for _ in range(CHAIN_STEPS):
        visited, shares = loss.advance(network)
        total += shares @ loss.activations[visited]
    return error(total / CHAIN_STEPS, torch.tensor(case["draws"]["model_mean"]))


def agreements(cases: list[Case]) -> Iterator[bool]:
    print(f"{'relative error':16}{'baseline':>10}{'allowed':>10}{'with a mistake':>16}")
    for case in cases:
        checks = [("gradient", gradient_error, ROUNDING), ("update", update_error, ROUNDING)]
        if case["estimator"] == "mle":
            checks.append(("chain", chain_error, MONTE_CARLO))
        for name, check, allowed in checks:
            found, control = check(case, mistaken=False), check(case, mistaken=True)
            print(f"{case['estimator']:5}{name:11}{found:10.1e}{allowed:10.1e}{control:16.1e}")
            yield found < allowed < control


def time_baseline(case: Case, data: Tensor) -> float:
    """Seconds for `STEPS` steps from the crate's initial network, after one untimed."""
    network, loss, rule = parameters(case["initial"]), make_loss(case), Rule(**case["rule"])
    stream = batches(data, case["batch"])
    start = 0.0
    for step in range(1 + STEPS):
        if step == 1:
            start = time.perf_counter()
        rule.update(network, loss.gradient(network, next(stream)), step)
    return time.perf_counter() - start


def blas_speed() -> float:
    """GFLOP/s on a square product. Far below the processor's peak, the BLAS is misconfigured."""
    size, times = 1024, []
    square, product = torch.randn(size, size), torch.empty(size, size)
    for _ in range(5):
        start = time.perf_counter()
        torch.mm(square, square, out=product)
        times.append(time.perf_counter() - start)
    return 2 * size**3 / min(times) / 1e9


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(1)
    pipe, folder = subprocess.PIPE, Path(__file__).parent
    with subprocess.Popen(CRATE, cwd=folder, stdin=pipe, stdout=pipe, text=True) as crate:
        assert crate.stdin and crate.stdout
        cases = json.loads(crate.stdout.readline() or sys.exit("The crate's side did not run."))
        if not all(list(agreements(cases))):
            sys.exit("The baseline and the crate differ, or a mistake went unseen.")

        blas = "MKL" if torch.backends.mkl.is_available() else "the system's BLAS"
        print(f"\nPyTorch {torch.__version__} with {blas}: {blas_speed():.0f} GFLOP/s when square")
        print(f"{'ms a step':16}{'PyTorch':>10}{'crate':>10}{'ratio':>10}")
        for case in cases:
            data, baseline, ours = columns(case["data"]), [], []
            for _ in range(ROUNDS):
                baseline.append(1e3 * time_baseline(case, data) / STEPS)
                print(case["estimator"], STEPS, file=crate.stdin, flush=True)
                ours.append(1e3 * float(crate.stdout.readline()) / STEPS)
            # Other load only ever adds time, so the fastest round is the steadier figure.
            for name, pick in (("fastest", min), ("median", statistics.median)):
                slow, fast = pick(baseline), pick(ours)
                print(f"{case['estimator']:5}{name:11}{slow:10.3f}{fast:10.3f}{slow / fast:10.2f}")


if __name__ == "__main__":
    with torch.inference_mode():
        main()
