"""The crate's three F1 training steps in PyTorch, written for speed.

Everything is f32, with gradients derived by hand. Each loss reduces to one sum a neuron,
F = Σₓ 1[θ·x > 0] v(x), and then m ∂R/∂w = θ·F and m ∂R/∂θ = w F.

Vectors are the *columns* of every matrix here, so that the long side is contiguous: a product
with 15 contiguous columns runs at a fraction of the speed.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

THINNING = 2
CRITIC_MOVES = (0.15, 0.15)


@dataclass
class Parameters:
    """A network, or a gradient: m weights and D × m directions."""

    weights: Tensor
    directions: Tensor


@dataclass
class Rule:
    """Gradient descent on equation (10), as the crate's `GradientDescent`."""

    step_size: float
    decay: float
    direction_factor: float
    penalty: float

    def update(self, network: Parameters, gradient: Parameters, step: int) -> None:
        size = self.step_size / (1 + self.decay * step)
        network.weights.mul_(1 - 2 * self.penalty * size).sub_(gradient.weights, alpha=size)
        size *= self.direction_factor
        network.directions.mul_(1 - 2 * self.penalty * size).sub_(gradient.directions, alpha=size)


def batches(data: Tensor, size: int) -> Iterator[Tensor]:
    """Slices of one shuffle an epoch: cheaper than the crate's fresh subset a step."""
    count = data.shape[1]
    while True:
        shuffled = data.gather(1, torch.randperm(count).expand_as(data))
        for first in range(0, count - size + 1, size):
            yield shuffled[:, first : first + size]


def dots(a: Tensor, b: Tensor) -> Tensor:
    """The inner products of matching columns."""
    return (a * b).sum(0)


def project_(vectors: Tensor, points: Tensor) -> Tensor:
    """Pₓv = v − (x·v)x."""
    return vectors.addcmul_(points, dots(points, vectors), value=-1)


def normalize_(vectors: Tensor) -> Tensor:
    return vectors.mul_(dots(vectors, vectors).clamp_min_(1e-30).rsqrt_())


def from_sums(network: Parameters, sums: Tensor) -> Parameters:
    return Parameters(dots(network.directions, sums), sums.mul_(network.weights))


class Loss(ABC):
    @abstractmethod
    def gradient(self, network: Parameters, batch: Tensor) -> Parameters:
        """An estimate of m∇R."""


class Likelihood(Loss):
    """𝔼_data ∇f − 𝔼_model ∇f, with the model's mean from a persistent chain."""

    def __init__(self, dimension: int, neurons: int, batch: int, samples: int) -> None:
        self.samples = samples
        self.state = normalize_(torch.randn(dimension))
        self.candidates = torch.empty(dimension, 1 + THINNING * samples)
        self.slack = torch.empty(THINNING * samples)
        self.activations = torch.empty(1 + THINNING * samples, neurons)
        self.active = torch.empty(batch + samples, neurons)

    def gradient(self, network: Parameters, batch: Tensor) -> Parameters:
        visited, shares = self.advance(network)
        return self.contrast(network, batch, visited, shares)

    def score(self, network: Parameters, points: Tensor) -> Tensor:
        """The energies of the points. Their activations are kept for `contrast`."""
        activations = self.activations[: points.shape[1]]
        torch.mm(points.T, network.directions, out=activations).relu_()
        return torch.mv(activations, network.weights).div_(len(network.weights))

    def advance(self, network: Parameters) -> tuple[Tensor, Tensor]:
        """The candidates that Metropolis–Hastings keeps, and their shares of the samples."""
        normalize_(self.candidates.normal_())[:, 0] = self.state
        energies = self.score(network, self.candidates)
        bars = (energies[1:] - self.slack.exponential_()).tolist()
        levels = energies.tolist()
        current, level, path = 0, levels[0], []
        for proposal, bar in enumerate(bars, 1):
            if bar < level:
                current, level = proposal, levels[proposal]
            path.append(current)
        self.state = self.candidates[:, current].clone()
        stays = Counter(path[THINNING - 1 :: THINNING])
        return torch.tensor(list(stays)), torch.tensor(list(stays.values())) / self.samples

    def contrast(
        self, network: Parameters, batch: Tensor, visited: Tensor, shares: Tensor
    ) -> Parameters:
        size = batch.shape[1]
        active = self.active[: size + len(visited)]
        torch.mm(batch.T, network.directions, out=active[:size])
        torch.index_select(self.activations, 0, visited, out=active[size:])
        samples = self.candidates.index_select(1, visited).mul_(-shares)
        return from_sums(network, torch.cat([batch / size, samples], 1) @ active.gt_(0))


class SteinLoss(Loss):
    """A loss that sees the network through the drift a = −Pₓ∇f − d·x."""

    def __init__(self, dimension: int, neurons: int, batch: int) -> None:
        self.d = dimension - 1
        self.active = torch.empty(batch, neurons)

    @abstractmethod
    def score_derivative(self, batch: Tensor, drift: Tensor) -> Tensor:
        """The loss's derivative in the score at each point, before its projection."""

    def gradient(self, network: Parameters, batch: Tensor) -> Parameters:
        # One mask serves the way forward and the way back. The crate computes it twice.
        active = torch.mm(batch.T, network.directions, out=self.active).gt_(0)
        downhill = (network.directions * (network.weights / -len(network.weights))) @ active.T
        drift = project_(downhill, batch).sub_(batch, alpha=self.d)
        derivative = project_(self.score_derivative(batch, drift), batch)
        return from_sums(network, derivative.neg_() @ active)


class Ksd(SteinLoss):
    """The U-statistic (6), with the kernel k = e^(t − 1) of t = x·x′."""

    def __init__(self, dimension: int, neurons: int, batch: int) -> None:
        super().__init__(dimension, neurons, batch)
        self.exponents = torch.empty(batch, batch)
        self.kernel = torch.empty(batch, batch)

    def score_derivative(self, batch: Tensor, drift: Tensor) -> Tensor:
        # `exp2` is the faster exponential, and the constants move outside the sums.
        exponents = torch.mm(batch.T, batch / math.log(2), out=self.exponents)
        kernel = torch.exp2(exponents, out=self.kernel).fill_diagonal_(0)
        sums = (drift @ kernel).addmm_(batch, exponents.mul_(kernel), alpha=-math.log(2))
        size = batch.shape[1]
        return sums.mul_(2 / (math.e * size * (size - 1)))


class F1Sd(SteinLoss):
    """½SD², against a persistent critic. All coordinates' candidates move in one product."""

    def __init__(self, dimension: int, neurons: int, batch: int, critic: Tensor) -> None:
        super().__init__(dimension, neurons, batch)
        candidates = critic.shape[1]
        self.critic = critic.clone()
        self.signs = torch.tensor([1.0, -1.0]).repeat(candidates // 2)
        self.critic_active = torch.empty(candidates, batch)
        self.integrands = torch.empty(dimension, dimension, batch)

    def score_derivative(self, batch: Tensor, drift: Tensor) -> Tensor:
        dimension, size = batch.shape
        # n·Sᵢ(θ) = θ·Σ 1[θ·x > 0] vᵢ(x), for vᵢ = (aᵢ − xᵢ)x + eᵢ. The sum is also the gradient.
        integrands = torch.mul(drift.sub_(batch)[:, None], batch, out=self.integrands)
        integrands.diagonal().add_(1)
        seen, values = [], []
        for move in (*CRITIC_MOVES, None):
            active = torch.mm(self.critic.T, batch, out=self.critic_active).gt_(0)
            sums = torch.bmm(integrands, active.view(dimension, -1, size).mT)
            sums = sums.transpose(0, 1).reshape(dimension, -1)
            radial = dots(self.critic, sums)
            seen.append(self.critic.view(dimension, dimension, -1))
            values.append(radial.view(dimension, -1))
            if move is not None:
                tangents = normalize_(sums.addcmul_(self.critic, radial, value=-1))
                self.critic = normalize_(self.critic.addcmul(tangents, self.signs, value=move))
        every, coordinates = torch.cat(values, 1), torch.arange(dimension)
        best = every.abs().argmax(1)
        witness = torch.cat(seen, 2)[:, coordinates, best]
        return (witness.T @ batch).relu_().mul_(every[coordinates, best, None] / size**2)
