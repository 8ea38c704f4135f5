//! From the bottom of each well to a law that has the shape of its mode.
//!
//! The bottom of a well says little about its mass, which in high dimension lies far up the sides. So
//! a *walker* leaves each bottom and wanders at the true temperature, until it is a typical point of
//! its mode.
//!
//! A law *covers* a point if the point's [gain](super::swarm) log(e^(−f)/q) is not much above that of
//! the law's own draws. A much higher gain means that the law puts too little mass there. While some
//! walker is not covered, a [cloud](super::cloud) of its copies is spread and a new law is fitted to it.

use super::cloud::{Cloud, fitted, gains, swollen};
use super::importance::Effort;
use super::proposal::{Proposal, UNIFORM_SHARE};
use super::search::Starts;
use super::swarm::Swarm;
use super::valleys::{runs_downhill, scouts};
use super::weights::{mean, quantile};
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::gibbs::{Energy, log_sum_exp};

/// The draws of a law that estimate the mass under it.
const WEIGHING: usize = 1024;
/// A mode whose log-mass is surely this far below log Z is left out.
const NEGLIGIBLE: f64 = 12.0;
/// A law may cover only a patch of a long valley. After this many such patches, the search gives up.
const MOST_PATCHES: usize = 12;
/// The points of a cloud that are kept to test the final proposal.
const WITNESSES: usize = 64;

/// A part of a measure, with a proposal for it.
struct Mode {
    proposal: Proposal,
    /// The logarithm of this part of Z. It is by importance sampling, so a poor proposal makes it too low.
    log_mass: f64,
    /// The usual gain: one that the mode's own points seldom exceed.
    usual: f64,
    /// Typical points of the mode, and their mean gain. That mean is at least the true log-mass.
    witnesses: Option<(Matrix, f64)>,
}

impl Mode {
    /// The part of the measure that the draws of `proposal` reach.
    fn seen_by(f: &dyn Energy, proposal: Proposal, stream: &mut Stream) -> Self {
        let gains = Swarm::drawn(f, &proposal, WEIGHING, stream).gains();
        Self {
            proposal,
            log_mass: log_sum_exp(&gains) - (WEIGHING as f64).ln(),
            usual: quantile(&gains, 0.9),
            witnesses: None,
        }
    }

    /// The mode that `cloud` fills. A proposal that fits badly has widely spread gains, so the usual
    /// gain is raised by their spread.
    fn filled_by(f: &dyn Energy, (cloud, proposal): Cloud, stream: &mut Stream) -> Self {
        let gains = cloud.gains();
        Self {
            usual: 2.0 * quantile(&gains, 0.9) - quantile(&gains, 0.5),
            witnesses: Some((cloud.points.select(0..WITNESSES), mean(&gains))),
            ..Self::seen_by(f, proposal, stream)
        }
    }
}

/// Extends `guide` by a law for each mode that it misses.
///
/// Also returns groups of points that annealing from this proposal must be shown to reach: typical
/// points of each mode, and, each in a group of its own, the *strays* that no law covers.
pub(super) fn find_modes(
    f: &dyn Energy,
    guide: &Proposal,
    Starts { bottoms, axes }: &Starts,
    effort: Effort,
    stream: &mut Stream,
) -> (Proposal, Vec<Matrix>) {
    let mut modes = vec![Mode::seen_by(f, guide.clone(), stream)];
    // A well holds at most e^(−f) at its bottom, since τ is a probability measure.
    let depths = f.energies(bottoms);
    let matters = |index: usize, modes: &[Mode]| -depths[index] > heaviest(modes) - NEGLIGIBLE;
    let walkers = Swarm::settled(f, bottoms.clone(), stream);
    let mut waiting = Vec::from_iter(0..bottoms.len());
    // For each walker, its gain under the law that comes nearest to covering it. The worst goes first.
    let (mut least_gains, mut asked) = (vec![f64::INFINITY; bottoms.len()], 0);
    let (mut strays, mut patches) = (Vec::<f64>::new(), 0);
    for tries in 0.. {
        for mode in &modes[asked..] {
            if let Some((typical, _)) = &mode.witnesses {
                let ends = scouts(f, typical);
                patches += usize::from(lie_beyond(f, &ends, &modes));
                strays.extend(ends.values());
            }
            let gains = gains(&mode.proposal, &walkers);
            waiting.retain(|&index| {
                gains[index] > mode.usual + effort.reach && matters(index, &modes)
            });
            (least_gains.iter_mut().zip(gains)).for_each(|(least, gain)| *least = least.min(gain));
        }
        asked = modes.len();
        waiting.sort_by(|&a, &b| least_gains[a].total_cmp(&least_gains[b]));
        let Some(next) = waiting.pop_if(|_| tries < effort.modes && patches < MOST_PATCHES) else {
            break;
        };
        let (cloud, rough) = swollen(f, walkers.points.row(next), axes, stream);
        let is_in = |mode: &Mode| {
            quantile(&gains(&mode.proposal, &cloud), 0.75) <= mode.usual + effort.reach
        };
        let least = heaviest(&modes) - NEGLIGIBLE;
        let is_known = |mode: &Mode| mode.log_mass > least && is_in(mode);
        if modes.iter().any(is_known) {
            // The walker was only on the outskirts of a known mode. So is any other from which the
            // way into that mode leads downhill.
            let inside = cloud.points.row(0);
            waiting.retain(|&index| !runs_downhill(f, walkers.points.row(index), inside));
        } else if mean(&cloud.gains()) > least {
            let found = fitted(f, (cloud, rough), stream);
            modes.push(Mode::filled_by(f, found, stream));
        } else {
            modes.push(Mode::filled_by(f, (cloud, rough), stream));
        }
    }
    strays.extend(walkers.points.select(waiting).values());
    let strays = Swarm::settled(f, Matrix::new(f.dimension(), strays), stream).points;

    let (most, even) = (heaviest(&modes), UNIFORM_SHARE / modes.len() as f64);
    modes.retain(|mode| (mode.witnesses.iter()).all(|(_, gain)| *gain > most - NEGLIGIBLE));
    // `max` also stands in for a NaN, which the weights of the draws then report.
    let share = |mode: &Mode| (mode.log_mass - most).exp().max(even);
    let proposal = Proposal::mixed(modes.iter().map(|m| (share(m), m.proposal.clone())));
    let groups = modes.into_iter().flat_map(|mode| Some(mode.witnesses?.0));
    let alone = (0..strays.len()).map(|index| strays.select([index]));
    (proposal, groups.chain(alone).collect())
}

/// Whether one of `points` is far from being covered by any mode's law.
fn lie_beyond(f: &dyn Energy, points: &Matrix, modes: &[Mode]) -> bool {
    let (energies, mut beyond) = (f.energies(points), vec![true; points.len()]);
    for mode in modes {
        for (index, log_q) in mode.proposal.log_densities(points).iter().enumerate() {
            beyond[index] &= -energies[index] - log_q > mode.usual + NEGLIGIBLE;
        }
    }
    beyond.contains(&true)
}

/// The largest log-mass.
fn heaviest(modes: &[Mode]) -> f64 {
    let log_masses = modes.iter().map(|mode| mode.log_mass);
    log_masses.fold(f64::NEG_INFINITY, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::Plain;

    #[test]
    fn a_point_lies_beyond_the_modes_if_its_gain_is_far_above_the_usual_under_each() {
        let mode = |usual| Mode {
            proposal: Proposal::uniform(2),
            log_mass: 0.0,
            usual,
            witnesses: None,
        };
        let points = Matrix::new(2, vec![0.0, 1.0, 1.0, 0.0]);
        let beyond = |depth: f64| {
            lie_beyond(
                &Plain(2, |x| -depth * x[0]),
                &points,
                &[mode(5.0), mode(1.0)],
            )
        };
        assert_eq!([17.1, 16.9, -30.0].map(beyond), [true, false, false]);
    }
}
