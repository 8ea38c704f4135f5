//! The search for wells, and the floor that it puts under an energy.
//!
//! A well can hold most of the mass and yet be too narrow for any uniform point to fall in, with a
//! flat energy all around it. No sampler finds such a well by cooling slowly. So the search also
//! starts from wherever the energy itself [suspects](Energy::suspected_wells) one.

use crate::compute::{Matrix, Stream, dot};
use crate::sec3_setting::climb::{Steps, climb};
use crate::sec3_setting::error::SettingError;
use crate::sec3_setting::gibbs::{DiscreteGibbs, Energy};
use crate::sec3_setting::sphere::Points;

/// Uniform points scored in one call, and the calls that estimate the acceptance rate.
pub(super) const BATCH: usize = 2048;
const PILOT_BATCHES: usize = 8;
/// The paper's descents from random starts, and their steps.
const DESCENTS: usize = 96;
const DESCENT_STEPS: i32 = 150;
/// The suspects that are followed down: the lowest so many.
const MOST_SUSPECTS: usize = 512;
/// Room for what the descent leaves. It costs 2% more proposals.
pub(super) const MARGIN: f64 = 0.02;

/// What the search finds.
#[derive(Clone, Debug)]
pub(crate) struct Search {
    /// A value below every energy that it met.
    pub floor: f64,
    /// The mean of e^(floor − f) over uniform points: the share of them that rejection accepts.
    pub acceptance: f64,
    /// 𝔼_τ p² for the density p, by the same points.
    pub concentration: f64,
    pub(super) starts: Starts,
}

/// Where to look for modes.
#[derive(Clone, Debug)]
pub(super) struct Starts {
    /// Where the descents ended.
    pub bottoms: Matrix,
    /// The suspects themselves. The axis of a ring is among them: a neuron's direction, or where an argument is highest.
    pub axes: Matrix,
}

impl Search {
    /// Fails if the energy is not finite somewhere on the way.
    pub fn of(f: &dyn Energy) -> Result<Self, SettingError> {
        // What it finds is a property of the energy, so it takes no seed.
        let mut stream = Stream::new(0).child("floor");
        let (low, pilot) = lowest_of_batches(f, PILOT_BATCHES, &mut stream);
        SettingError::require_finite("the energy", &pilot)?;
        let mut ends = Points::uniform(DESCENTS, f.dimension(), &mut stream);
        let moves = Vec::from_iter((0..DESCENT_STEPS).map(|step| 0.5 * 0.95f64.powi(step)));
        let (_, depths) = climb(&mut ends, Steps::Fixed(&moves), |f| -f, downhill(f, 1.0));
        let least = lowest(&pilot).min(lowest(&depths));
        let known = [descend(f, 1.0, low).values(), ends.values()].concat();
        let starts = Starts::new(
            f,
            MOST_SUSPECTS,
            &Matrix::new(f.dimension(), known),
            &mut stream,
        )?;
        let deepest = lowest(&f.energies(&starts.bottoms));
        let floor = if deepest < least - MARGIN {
            deepest
        } else {
            least
        } - MARGIN;
        let count = pilot.len() as f64;
        let on_pilot = DiscreteGibbs::from_log_masses(pilot.iter().map(|f| -f).collect());
        Ok(Self {
            floor,
            acceptance: pilot.iter().map(|f| (floor - f).exp()).sum::<f64>() / count,
            concentration: count / on_pilot.effective_points(),
            starts,
        })
    }
}

impl Starts {
    /// The `known` points, and the bottoms below the `most` lowest of the points that `f` suspects.
    pub fn new(
        f: &dyn Energy,
        most: usize,
        known: &Matrix,
        stream: &mut Stream,
    ) -> Result<Self, SettingError> {
        let none = || Points::from_unit_rows(Matrix::zeros(0, f.dimension()));
        let suspects = f.suspected_wells().unwrap_or_else(none);
        // A suspect may be the one point at which a logarithm fails, so only its surroundings count.
        let mut nearby = suspects.clone();
        let aside = Points::uniform(nearby.len(), f.dimension(), stream);
        nearby.move_along(aside.into_matrix(), 1e-5);
        SettingError::require_finite("the energy", &f.energies(&nearby))?;
        let energies = f.energies(&suspects);
        let mut order = Vec::from_iter((0..suspects.len()).filter(|&i| energies[i].is_finite()));
        order.sort_by(|&a, &b| energies[a].total_cmp(&energies[b]));
        order.truncate(most);
        let wells = descend(f, 1.0, suspects.select(order));
        Ok(Self {
            bottoms: distinct(f, wells.rows().chain(known.rows())),
            axes: suspects.into_matrix(),
        })
    }
}

/// The lowest point in each of `count` batches of uniform points, and the energies of them all.
pub(crate) fn lowest_of_batches(
    f: &dyn Energy,
    count: usize,
    stream: &mut Stream,
) -> (Points, Vec<f64>) {
    let (mut low, mut all) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let points = Points::uniform(BATCH, f.dimension(), stream);
        let energies = f.energies(&points);
        let best = points
            .rows()
            .zip(&energies)
            .min_by(|a, b| a.1.total_cmp(b.1));
        low.extend(best.into_iter().flat_map(|(x, _)| x));
        all.extend(energies);
    }
    (Points::from_unit_rows(Matrix::new(f.dimension(), low)), all)
}

/// Takes each point down `sign`·f by adaptive steps, which cannot leave the well that it starts in.
pub(crate) fn descend(f: &dyn Energy, sign: f64, mut points: Points) -> Points {
    let (first, count) = (0.01, 48);
    let depth = |f: f64| if f.is_finite() { -sign * f } else { f64::MIN };
    let steps = Steps::Adaptive { first, count };
    climb(&mut points, steps, depth, downhill(f, sign)).0
}

/// The survey of a [`climb`] down `sign`·f.
fn downhill(f: &dyn Energy, sign: f64) -> impl Fn(&Points) -> (Vec<f64>, Matrix) {
    move |points| {
        let mut slopes = f.gradients(points);
        slopes.scale_rows(std::iter::repeat(-sign));
        (f.energies(points), slopes)
    }
}

/// The points of finite energy, less those that stand beside an earlier one at the same height.
fn distinct<'a>(f: &dyn Energy, points: impl Iterator<Item = &'a [f64]>) -> Matrix {
    let points = Matrix::from_rows(f.dimension(), points);
    let (energies, mut kept) = (f.energies(&points), Vec::<usize>::new());
    for index in (0..points.len()).filter(|&index| energies[index].is_finite()) {
        let is_twin = |&other: &usize| {
            (energies[index] - energies[other]).abs() < 0.05
                && dot(points.row(index), points.row(other)) > 1.0 - 1e-6
        };
        if !kept.iter().any(is_twin) {
            kept.push(index);
        }
    }
    points.select(kept)
}

pub(super) fn lowest(energies: &[f64]) -> f64 {
    energies.iter().copied().fold(f64::INFINITY, f64::min)
}
