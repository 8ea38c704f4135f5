//! From the bottom of each well to a law that has the shape of its mode.
//!
//! A bottom says little of a mode's mass, which in high dimension lies far up the sides. So a
//! *walker* leaves each bottom and wanders at the true temperature, until it is a typical point of
//! its mode. Where no law so far reaches a walker, a [cloud](super::cloud) of its copies finds one.

use super::cloud::{fitted, gains, swollen};
use super::importance::Effort;
use super::proposal::{Proposal, UNIFORM_SHARE};
use super::search::Starts;
use super::swarm::Swarm;
use super::valleys::{runs_downhill, scouts};
use super::weights::{mean, quantile};
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::gibbs::{Energy, log_sum_exp};

/// Draws that weigh a law.
const WEIGHING: usize = 1024;
/// A mode whose log-mass is surely this far below log Z is left out.
const NEGLIGIBLE: f64 = 12.0;
/// After this many modes whose floor goes on beyond them, the valley is taken to be too long to cover.
const MOST_PATCHES: usize = 12;
/// The points of a cloud that are kept to test the final proposal.
const WITNESSES: usize = 64;

/// A part of a measure, with a proposal for it.
struct Mode {
    proposal: Proposal,
    /// By importance sampling, and so too low if the proposal is poor.
    log_mass: f64,
    /// A gain that its own points seldom pass.
    usual: f64,
    /// Typical points, and their mean gain, which is at least the true log-mass.
    witnesses: Option<(Matrix, f64)>,
}

impl Mode {
    /// What `proposal` sees of the measure by itself.
    fn seen_by(f: &dyn Energy, proposal: Proposal, stream: &mut Stream) -> Self {
        let gains = Swarm::drawn(f, &proposal, WEIGHING, stream).gains();
        Self {
            proposal,
            log_mass: log_sum_exp(&gains) - (WEIGHING as f64).ln(),
            usual: quantile(&gains, 0.9),
            witnesses: None,
        }
    }

    /// The mode that `cloud` fills. The worse its proposal fits, the more its gains differ by chance.
    fn filled_by(
        f: &dyn Energy,
        (cloud, proposal): (Swarm, Proposal),
        stream: &mut Stream,
    ) -> Self {
        let gains = cloud.gains();
        Self {
            usual: 2.0 * quantile(&gains, 0.9) - quantile(&gains, 0.5),
            witnesses: Some((cloud.points.select(0..WITNESSES), mean(&gains))),
            ..Self::seen_by(f, proposal, stream)
        }
    }
}

/// A proposal that covers `guide` and the modes that it misses, and groups of points that
/// it must prove itself on: some from each mode, and each point that no mode is known to reach.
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
    // For each walker, its gain under the mode that comes nearest to reaching it.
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
        if modes
            .iter()
            .any(|mode| mode.log_mass > least && is_in(mode))
        {
            // It was only on the outskirts of a known mode. So are those that stand nearer, with no hill between.
            let inside = cloud.points.row(0);
            waiting.retain(|&index| !runs_downhill(f, walkers.points.row(index), inside));
        } else if mean(&cloud.gains()) > least {
            let found = fitted(f, cloud.points, rough.components[0].step, stream);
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
    let proposal = Proposal::mixed(modes.iter().map(|mode| (share(mode), &mode.proposal)));
    let groups = modes
        .into_iter()
        .flat_map(|mode| mode.witnesses)
        .map(|(typical, _)| typical);
    let alone = (0..strays.len()).map(|index| strays.select([index]));
    (proposal, groups.chain(alone).collect())
}

/// Whether one of `points` is far out of the reach of every mode.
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
