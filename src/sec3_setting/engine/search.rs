//! The search for wells, and the floor that it puts under an energy.
//!
//! A well can hold most of the mass and yet be too narrow for any uniform point to fall in, with a
//! flat energy all around it. No sampler finds such a well by cooling slowly. So the search also
//! starts from wherever the energy itself [suspects](Energy::suspected_wells) one.

use crate::compute::{Matrix, Stream, dot};
use crate::sec3_setting::climb::{Steps, climb};
use crate::sec3_setting::{Checked, DiscreteGibbs, Energy, Points, SettingError};

/// Uniform points whose energies are computed in one call.
pub(super) const BATCH: usize = 2048;
/// The batches that estimate the rate of acceptance.
const PILOT_BATCHES: usize = 8;
/// The paper's descents from random starts, and their steps.
const DESCENTS: usize = 96;
const DESCENT_STEPS: i32 = 150;
/// The search descends from this many suspects, the lowest first.
const MOST_SUSPECTS: usize = 512;
/// The floor lies this far below the lowest energy found, since a descent stops just short of the
/// bottom. That costs 2% more proposals.
pub(super) const MARGIN: f64 = 0.02;

/// What the search finds.
#[derive(Clone, Debug)]
pub(crate) struct Search {
    /// A value below every energy that it met.
    pub floor: f64,
    /// The mean of e^(floor − f) over uniform points: the share of them that rejection accepts.
    pub acceptance: f64,
    /// 𝔼_τ p² for the density p, from the same points. It is 1 for τ, and grows as the measure sharpens.
    pub concentration: f64,
    pub(super) starts: Starts,
}

/// Where to look for modes.
#[derive(Clone, Debug)]
pub(super) struct Starts {
    /// Where the descents ended.
    pub bottoms: Matrix,
    /// The suspects themselves. If the energy has a ring, its axis is usually one of them: a neuron's
    /// direction, or the point where an expression in a formula is highest.
    pub axes: Matrix,
}

impl Search {
    /// Fails if the energy is not finite somewhere on the way.
    pub fn of(f: &dyn Energy) -> Checked<Self> {
        // What it finds is a property of the energy, so it takes no seed.
        let mut stream = Stream::new(0).child("floor");
        let (low, pilot) = lowest_of_batches(f, PILOT_BATCHES, &mut stream);
        SettingError::require_finite("the energy", &pilot)?;
        let mut ends = Points::uniform(DESCENTS, f.dimension(), &mut stream);
        let moves = Vec::from_iter((0..DESCENT_STEPS).map(|step| 0.5 * 0.95f64.powi(step)));
        let (_, depths) = climb(&mut ends, Steps::Fixed(&moves), |f| -f, downhill(f, 1.0));
        let least = lowest(&pilot).min(lowest(&depths));
        let known = [descend(f, 1.0, low).values(), ends.values()].concat();
        let known = Matrix::new(f.dimension(), known);
        let starts = Starts::new(f, MOST_SUSPECTS, &known, &mut stream)?;
        // The paper's floor stands unless the suspects lead below it.
        let deepest = lowest(&f.energies(&starts.bottoms));
        let is_deeper = deepest < least - MARGIN;
        let floor = if is_deeper { deepest } else { least } - MARGIN;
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
    /// Descends from the `most` lowest of the points that `f` suspects, and adds the `known` bottoms.
    pub fn new(f: &dyn Energy, most: usize, known: &Matrix, stream: &mut Stream) -> Checked<Self> {
        let none = || Points::from_unit_rows(Matrix::zeros(0, f.dimension()));
        let suspects = f.suspected_wells().unwrap_or_else(none);
        // A suspect may be the very point at which a logarithm is infinite. That is harmless, so the
        // energy is checked just beside it.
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
        let best = (0..BATCH).min_by(|&a, &b| energies[a].total_cmp(&energies[b]));
        low.extend(points.select(best).values());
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

/// Drops the points whose energy is not finite, and those that all but repeat an earlier point.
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
