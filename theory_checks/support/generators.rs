//! Random cases that shrink.
//!
//! Vectors are drawn in [`MOST_DIMENSIONS`] coordinates and cut down to the dimension at hand. The
//! parts of a case are therefore independent, and a tuple of them shrinks one part at a time:
//! towards low dimension, few neurons, round numbers and the coordinate axes.

use std::{fmt, iter};

use quickcheck::{Arbitrary, Gen};

use super::{Neuron, PlainNetwork, Random, Rule, axis, dot, normalized, plus, relu, scaled};

/// The largest D that a generator serves.
pub const MOST_DIMENSIONS: usize = 16;

/// A stream seeded by quickcheck's generator, whose own numbers favour extremes and NaN.
pub fn random_from(generator: &mut Gen) -> Random {
    let digits: Vec<u64> = (0..16).collect();
    let mut digit = || *generator.choose(&digits).expect("sixteen digits");
    Random::from_seed((0..16).fold(0, |seed, _| seed << 4 | digit()))
}

/// The ambient dimension D = d + 1, from `LOW` to `HIGH` inclusive.
#[derive(Clone, Copy, Debug)]
pub struct Dimension<const LOW: usize, const HIGH: usize>(pub usize);

impl<const LOW: usize, const HIGH: usize> Arbitrary for Dimension<LOW, HIGH> {
    fn arbitrary(generator: &mut Gen) -> Self {
        Self(LOW + random_from(generator).below(HIGH - LOW + 1))
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        Box::new((LOW..self.0).map(Self))
    }
}

/// A number from `LOW` to `HIGH`. It shrinks by losing decimals.
#[derive(Clone, Copy, Debug)]
pub struct Between<const LOW: i32, const HIGH: i32>(pub f64);

impl<const LOW: i32, const HIGH: i32> Arbitrary for Between<LOW, HIGH> {
    fn arbitrary(generator: &mut Gen) -> Self {
        Self(random_from(generator).between(LOW.into(), HIGH.into()))
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let value = self.0;
        let rounded = [1.0, 10.0, 100.0].map(|scale| (value * scale).round() / scale);
        Box::new(
            rounded
                .into_iter()
                .take_while(move |&r| r != value)
                .map(Self),
        )
    }
}

/// A uniform point on the sphere of any dimension. It shrinks to one of the first two axes, or else
/// to whole coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Point {
    /// The axis with this index.
    Axis(usize),
    /// The direction of these coordinates, of which the first two are not both zero.
    Along([f32; MOST_DIMENSIONS]),
}

impl Point {
    /// The point on the unit sphere of ℝᴰ.
    pub fn in_dimension(self, dimension: usize) -> Vec<f64> {
        match self {
            Self::Axis(i) => axis(dimension, i),
            Self::Along(whole) => normalized(&whole.map(f64::from)[..dimension]),
        }
    }
}

impl Arbitrary for Point {
    fn arbitrary(generator: &mut Gen) -> Self {
        let mut random = random_from(generator);
        Self::Along(std::array::from_fn(|_| random.normal() as f32))
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let &Self::Along(whole) = self else {
            return quickcheck::empty_shrinker();
        };
        let rounded = Some(whole.map(f32::round)).filter(|r| *r != whole && r[..2] != [0.0; 2]);
        Box::new((0..2).map(Self::Axis).chain(rounded.map(Self::Along)))
    }
}

/// From `LEAST` to `MOST` things. It shrinks by dropping one, or by shrinking one.
#[derive(Clone)]
pub struct Several<T, const LEAST: usize, const MOST: usize>(pub Vec<T>);

impl<T: fmt::Debug, const LEAST: usize, const MOST: usize> fmt::Debug for Several<T, LEAST, MOST> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: Arbitrary, const LEAST: usize, const MOST: usize> Arbitrary for Several<T, LEAST, MOST> {
    fn arbitrary(generator: &mut Gen) -> Self {
        let count = LEAST + random_from(generator).below(MOST - LEAST + 1);
        Self(
            iter::repeat_with(|| T::arbitrary(generator))
                .take(count)
                .collect(),
        )
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        Box::new(
            self.0
                .shrink()
                .filter(|items| items.len() >= LEAST)
                .map(Self),
        )
    }
}

impl<const LEAST: usize, const MOST: usize> Several<Point, LEAST, MOST> {
    /// The points on the sphere of ℝᴰ.
    pub fn in_dimension(&self, dimension: usize) -> Vec<Vec<f64>> {
        self.0.iter().map(|x| x.in_dimension(dimension)).collect()
    }
}

/// A law on finitely many points, each with a mass in any unit.
pub type AnyLaw<const LEAST: usize, const MOST: usize> =
    Several<(Point, Between<1, 9>), LEAST, MOST>;

impl<const LEAST: usize, const MOST: usize> AnyLaw<LEAST, MOST> {
    /// The law on the sphere of ℝᴰ.
    pub fn in_dimension(&self, dimension: usize) -> Rule {
        Rule::new(
            self.0
                .iter()
                .map(|(x, mass)| (x.in_dimension(dimension), mass.0)),
        )
    }
}

/// One to five neurons: a weight in [−4, 4], a unit direction, and a bias in [−1, 1] if wanted.
pub type AnyNetwork = Several<(Between<-4, 4>, Point, Between<-1, 1>), 1, 5>;

impl AnyNetwork {
    /// The network on the sphere of ℝᴰ, without its biases.
    pub fn in_dimension(&self, dimension: usize) -> PlainNetwork {
        PlainNetwork::new(
            self.0
                .iter()
                .map(|(w, theta, _)| (w.0, theta.in_dimension(dimension))),
        )
    }

    /// The network on the sphere of ℝᴰ, with its biases.
    pub fn with_biases(&self, dimension: usize) -> PlainNetwork {
        let neuron = |(w, theta, b): &(Between<-4, 4>, Point, Between<-1, 1>)| Neuron {
            weight: w.0,
            direction: theta.in_dimension(dimension),
            bias: b.0,
        };
        PlainNetwork {
            neurons: self.0.iter().map(neuron).collect(),
        }
    }
}

/// The recipe of a [`TestFunction`]: ω as a length and a direction, then φ, c and θ.
pub type AnyTestFunction = (Between<0, 3>, Point, Between<0, 6>, Between<-2, 2>, Point);

/// h(x) = cos(ω·x + φ) + c·σ(θ·x): a wave, which has harmonics of every degree, and a kink.
#[derive(Clone, Debug)]
pub struct TestFunction {
    /// ω.
    pub frequency: Vec<f64>,
    /// φ.
    pub phase: f64,
    /// c.
    pub kink_weight: f64,
    /// θ.
    pub kink_direction: Vec<f64>,
}

impl TestFunction {
    /// The function of this recipe on ℝᴰ.
    pub fn new((length, along, phase, weight, theta): AnyTestFunction, dimension: usize) -> Self {
        Self {
            frequency: scaled(length.0, &along.in_dimension(dimension)),
            phase: phase.0,
            kink_weight: weight.0,
            kink_direction: theta.in_dimension(dimension),
        }
    }

    /// h(x).
    pub fn value(&self, x: &[f64]) -> f64 {
        let wave = (dot(&self.frequency, x) + self.phase).cos();
        wave + self.kink_weight * relu(dot(&self.kink_direction, x))
    }

    /// The gradient of h in ℝᴰ, away from the kink.
    pub fn gradient(&self, x: &[f64]) -> Vec<f64> {
        let wave = scaled(
            -(dot(&self.frequency, x) + self.phase).sin(),
            &self.frequency,
        );
        let is_on = f64::from(dot(&self.kink_direction, x) > 0.0);
        plus(&wave, is_on * self.kink_weight, &self.kink_direction)
    }

    /// The angles of the kink on the circle of the first two axes.
    pub fn kinks(&self) -> Vec<f64> {
        PlainNetwork::new([(1.0, self.kink_direction.clone())]).kinks()
    }
}

/// One case of the stream with this label, for a check that is statistical and so no property.
pub fn any_one<Case: Arbitrary>(label: &str) -> Case {
    Case::arbitrary(&mut Gen::from_size_and_seed(1, super::seed_for(label)))
}
