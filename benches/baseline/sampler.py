"""Times the engine's draws from a cold network beside the same sampler in PyTorch, on one thread.

The baseline is given what the engine's search tuned: the proposal, the moves and the ceiling. It
draws, weighs, anneals and keeps as src/sec3_setting/engine does, with points as columns.

It takes short cuts that the engine does not. It may use f32, and it finds each radius as
√(1 − Σ heights²), for all laws in one product. Both would lose a thin ring, but serve here.
"""

import ast
import json
import math
import re
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from steps import dots

CRATE = ["cargo", "bench", "--quiet", "--profile=dev", "--bench=speed", "--", "--sampler"]
WIDENING = 2.5
# Each precision and size of a batch is tried, and the fastest counts.
PRECISIONS = (torch.float32, torch.float64)
BATCHES = (4096, 8192, 16384, 32768)
# Standard errors. Chance passes them once in 10⁶ comparisons.
ALLOWED = 4.9
ROUNDS = 7


class Law:
    """Normal latitudes about some axes, and a uniform rest.

    A point's coordinates are its standardised latitudes, above the direction of its rest.
    """

    def __init__(self, stored: dict[str, Any], dtype: torch.dtype) -> None:
        law, self.step = stored["law"], stored["step"]
        self.levels, self.dimension = len(law["levels"]), law["axes"]["width"]
        self.axes = torch.tensor(law["axes"]["values"], dtype=dtype).view(-1, self.dimension)
        self.means, self.deviations = (
            torch.tensor([level[key] for level in law["levels"]], dtype=dtype)[:, None]
            for key in ("mean", "deviation")
        )
        self.log_constant = law["log_constant"] + math.log(stored["weight"])
        self.share = 0.1 / math.sqrt(max(self.levels, 1))

    def nudge(self, old: Tensor | None, step: float, new: Tensor, x: Tensor) -> None:
        """Fills `new` with coordinates near the `old`, or a draw's, and `x` with the points."""
        k, kept = self.levels, math.sqrt(1 - step * step)
        latitudes, rest = new[:k], new[k : k + self.dimension]
        noise = torch.randn(x.shape, dtype=x.dtype)
        heights = self.axes @ noise
        torch.addmm(noise, self.axes.T, heights, alpha=-1, out=rest)
        if old is None:
            is_wide = torch.rand_like(heights).lt_(self.share)
            torch.addcmul(heights, heights, is_wide, value=WIDENING - 1, out=latitudes)
        else:
            torch.add(heights.mul_(step), old[:k], alpha=kept, out=latitudes)
            rest.mul_(step / math.sqrt(self.dimension - k))
            rest.add_(old[k : k + self.dimension], alpha=kept)
        rest.mul_(dots(rest, rest).rsqrt_())
        if k == 0:
            x.copy_(rest)
            return
        up = torch.addcmul(self.means, latitudes, self.deviations).exp_()
        down = up.reciprocal()
        radii = (up + down).reciprocal_().mul_(2)
        for level in range(1, k):  # Faster than `cumprod`.
            radii[level].mul_(radii[level - 1])
        torch.mul(rest, radii[-1], out=x).addmm_(self.axes.T, up.sub_(down).mul_(radii), alpha=0.5)


class Sampler:
    def __init__(self, case: dict[str, Any], tuning: str, dtype: torch.dtype, batch: int) -> None:
        # Rust's `Debug` is a Python literal, but for the names.
        literal = re.sub(r"(\w+):", r"'\1':", re.sub(r"\w+ \{", "{", tuning))
        self.ceiling, annealer = ast.literal_eval(literal)
        self.moves, components = annealer["moves"], annealer["proposal"]["components"]
        self.dtype, self.batch = dtype, batch
        self.weights = torch.tensor(case["weights"], dtype=dtype) / len(case["weights"])
        self.directions = torch.tensor(case["directions"], dtype=dtype)
        self.shares = [component["weight"] for component in components]
        laws = self.laws = [Law(component, dtype) for component in components]

        # Every law's levels, one above another.
        self.axes = torch.cat([law.axes for law in laws])
        self.scales = 0.5 / torch.cat([law.deviations for law in laws])
        self.shifts = -2 * self.scales * torch.cat([law.means for law in laws])
        self.sums = torch.block_diag(*(torch.ones(1, law.levels) for law in laws)).to(dtype)
        self.earlier = (self.sums.T @ self.sums).tril(-1)
        self.wide = self.sums.T @ self.column([law.share for law in laws])
        self.log_constants = self.column([law.log_constant for law in laws])
        # τ gives the latitudes the density Π radii, times a power of the last radius.
        is_last = self.earlier.sum(0) == 0
        powers = self.column([law.dimension - law.levels - 1 for law in laws])
        self.powers = self.sums * (1 + is_last * powers)

    def column(self, values: list[float]) -> Tensor:
        return torch.tensor(values, dtype=self.dtype)[:, None]

    def energies(self, x: Tensor) -> Tensor:
        return self.weights @ (self.directions @ x).relu_()

    def weigh(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """Each point's gain log(e^(−f)/q), and what its wide tails add to each log-density."""
        heights = self.axes @ x
        outer = torch.addmm(x.new_ones(1), self.earlier, heights.square(), alpha=-1)
        outer.clamp_min_(1e-12).sqrt_()
        north = (outer + heights).clamp_min_(1e-12).log_()
        south = outer.sub_(heights).clamp_min_(1e-12).log_()
        squares = torch.addcmul(self.shifts, north - south, self.scales).square_()
        rate = 0.5 * (1 - WIDENING**-2)
        # Beyond this exponent a result would be subnormal, and slow.
        narrow = (squares * -rate).clamp_min_(-60).exp_()
        factors = narrow.mul_(1 - self.wide).add_(self.wide / WIDENING).log_()
        excesses = self.sums @ factors.add_(squares, alpha=rate)
        terms = (excesses + self.log_constants).addmm_(self.sums, squares, alpha=-0.5)
        terms.addmm_(self.powers, north.add_(south), alpha=-0.5)
        largest = terms.amax(0)
        log_q = terms.sub_(largest).clamp_min_(-60).exp_().sum(0).log_().add_(largest)
        return log_q.add_(self.energies(x)).neg_(), excesses

    def offers(self, parts: list[slice], old: Tensor | None, steps: list[float]) -> Tensor:
        """A state for each chain: its point, its gain, its excess and its coordinates."""
        d = self.axes.shape[1]
        rows = 2 * d + 2 + max(law.levels for law in self.laws)
        new = torch.empty(rows, self.batch, dtype=self.dtype)
        for law, part, step in zip(self.laws, parts, steps, strict=True):
            own = None if old is None else old[d + 2 :, part]
            law.nudge(own, step, new[d + 2 :, part], new[:d, part])
        new[d], excesses = self.weigh(new[:d])
        for index, part in enumerate(parts):
            new[d + 1, part] = excesses[index, part]
        return new

    def runs(self) -> tuple[Tensor, Tensor]:
        """Where a batch of runs ends, and their log-weights. Each law's runs lie side by side."""
        parts, first, left, d = [], 0, 1.0, self.axes.shape[1]
        for share in self.shares:
            trials = torch.tensor([self.batch - first, min(share / left, 1)], dtype=torch.float64)
            count = int(torch.binomial(trials[0], trials[1]))
            parts.append(slice(first, first + count))
            first, left = first + count, left - share
        betas = [(t / (self.moves + 1)) ** 1.5 for t in range(self.moves + 2)]
        state = self.offers(parts, None, [1.0] * len(parts))
        log_weights = betas[1] * state[d]
        for t in range(1, self.moves + 1):
            scale = 1 if t % 3 else 0.4
            steps = [scale * min(law.step / math.sqrt(betas[t]), 1) for law in self.laws]
            offers = self.offers(parts, state, steps)
            odds = (offers[d] - state[d]).mul_(betas[t]).add_(offers[d + 1]).sub_(state[d + 1])
            state.lerp_(offers, torch.rand_like(odds).log_().lt_(odds))
            log_weights.add_(state[d], alpha=betas[t + 1] - betas[t])
        return state[:d], log_weights

    def draws(self, least: int) -> Tensor:
        """Whole batches' worth of independent draws, as rows."""
        blocks: list[Tensor] = []
        while sum(map(len, blocks)) < least:
            x, log_weights = self.runs()
            is_kept = torch.rand_like(log_weights).log_().add_(self.ceiling) < log_weights
            kept = is_kept.nonzero()[:, 0]
            blocks.append(x.T.index_select(0, kept[torch.randperm(len(kept))]))
        return torch.cat(blocks)

    def rate(self, least: int) -> float:
        """Draws a second."""
        start = time.perf_counter()
        return len(self.draws(least)) / (time.perf_counter() - start)


def errors(sampler: Sampler, search: dict[str, Any]) -> tuple[float, float]:
    """How far log Z and the worst of some moments are from the crate's, in standard errors."""
    logs = torch.cat([sampler.runs()[1] for _ in range(100_000 // sampler.batch)]).double()
    log_z = float(logs.logsumexp(0)) - math.log(len(logs))
    error = float((logs - log_z).exp().std()) / math.sqrt(len(logs))
    theirs = torch.tensor(search["draws"], dtype=sampler.dtype)
    ours = sampler.draws(len(theirs) // 2)
    a, b = (torch.cat([x.T, x.T**2, sampler.energies(x.T)[None]]).double() for x in (ours, theirs))
    gaps = (a.mean(1) - b.mean(1)) / (a.var(1) / len(ours) + b.var(1) / len(theirs)).sqrt()
    value, their_error = search["log_z"]
    return abs(log_z - value) / math.hypot(error, their_error), float(gaps.abs().max())


def main() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(1)
    pipe, folder = subprocess.PIPE, Path(__file__).parent
    with subprocess.Popen(CRATE, cwd=folder, stdin=pipe, stdout=pipe, text=True) as crate:
        assert crate.stdin and crate.stdout
        case = json.loads(crate.stdout.readline() or sys.exit("The crate's side did not run."))
        warmer = case | {"weights": [0.93 * weight for weight in case["weights"]]}
        for index, search in enumerate(case["searches"]):
            tuning, count = search["tuning"], len(search["draws"])
            tried = [Sampler(case, tuning, *each) for each in product(PRECISIONS, BATCHES)]
            sampler = max(tried, key=lambda each: max(each.rate(count // 10) for _ in range(3)))
            print(f"{len(sampler.laws)} laws, {sampler.moves} moves:", end=" ")
            print(f"PyTorch is fastest in {sampler.dtype}, by batches of {sampler.batch}.")

            found = errors(sampler, search)
            control = errors(Sampler(warmer, tuning, sampler.dtype, sampler.batch), search)
            for name, near, far in zip(("log Z", "a moment"), found, control, strict=True):
                print(f"  {name}: {near:.1f} standard errors off, or {far:.0f} if 7% warmer")
                if not near < ALLOWED < far:
                    sys.exit("The baseline and the crate differ, or a mistake went unseen.")

            baseline, ours = [], []
            for _ in range(ROUNDS):
                baseline.append(sampler.rate(count))
                print(index, file=crate.stdin, flush=True)
                ours.append(count / float(crate.stdout.readline()))
            slow, fast = max(baseline), max(ours)
            print(f"  draws a second: PyTorch {slow:.0f}, crate {fast:.0f}: {fast / slow:.2f}×")


if __name__ == "__main__":
    with torch.inference_mode():
        main()
