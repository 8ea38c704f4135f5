//! Thin valleys, such as a ring, along which a random walk is hopelessly slow.
//!
//! A walker's steps can be no longer than the valley is wide. So a cloud of walkers covers only one
//! small patch of it, and would take that patch's mass for the whole. There are two defences. If the
//! valley is a ring, the cloud is first spun about its axis. And afterwards, *scouts* follow the
//! valley's floor outwards from the cloud, to see whether it goes on.

use super::law::Law;
use super::proposal::{Moves, Proposal};
use super::search::descend;
use crate::compute::instructions::chosen;
use crate::compute::{Matrix, Stream, add_scaled, distance, normalize};
use crate::sec3_setting::{Energy, Points};

const SCOUTS: usize = 4;
const STRIDES: usize = 12;

/// A law whose moves spin `walker` about one of the `axes`, keeping its height along that axis.
///
/// A short spin is tried about each. The best is the one that goes furthest, discounted by the chance
/// that a Metropolis test would accept it.
pub(super) fn spin(
    f: &dyn Energy,
    walker: &[f64],
    axes: &Matrix,
    stream: &mut Stream,
) -> Option<Proposal> {
    let start = Matrix::from_rows(walker.len(), [walker]);
    let law = |index| Proposal::of_law(Law::along(&start, vec![axes.row(index).to_vec()]));
    let rings = Proposal::mixed((0..axes.len()).map(|index| (1.0, law(index))));
    let (labels, steps) = (Vec::from_iter(0..axes.len()), vec![0.05; axes.len()]);
    let mut spun = start.select(vec![0; axes.len()]);
    chosen().dispatch(Moves(&rings, &mut spun, &labels, Some(&steps), stream));
    let (level, energies) = (f.energies(&start)[0], f.energies(&spun));
    let reach =
        |index: usize| distance(spun.row(index), walker) * (level - energies[index]).min(0.0).exp();
    let moving = (0..axes.len()).filter(|&index| reach(index) > 0.0);
    (moving.max_by(|&a, &b| reach(a).total_cmp(&reach(b)))).map(law)
}

/// Sends scouts out of `cloud`, and returns those that end well outside it.
///
/// A scout strides away from the centre, descends to the floor, and repeats. It is dropped if it ever
/// stands higher than the cloud's highest point.
pub(super) fn scouts(f: &dyn Energy, cloud: &Matrix) -> Matrix {
    let centre = cloud.sum_of_rows(1.0 / cloud.len() as f64);
    let distances = cloud.rows().map(|x| distance(x, &centre));
    let radius = distances.fold(0.0, f64::max);
    let level = f.energies(cloud).into_iter().fold(f64::MIN, f64::max);
    let mut scouts = Points::from_unit_rows(cloud.select(0..SCOUTS));
    for _ in 0..STRIDES {
        let mut outwards = scouts.clone().into_matrix();
        for x in outwards.rows_mut() {
            add_scaled(x, -1.0, &centre);
            normalize(x);
        }
        scouts.move_along(outwards, radius / 3.0);
        scouts = descend(f, 1.0, scouts);
        let energies = f.energies(&scouts);
        scouts = scouts.select((0..scouts.len()).filter(|&index| energies[index] <= level));
    }
    let is_outside = |index: &usize| distance(scouts.row(*index), &centre) > 1.5 * radius;
    Matrix::select(&scouts, (0..scouts.len()).filter(is_outside))
}

/// Whether the shortest way `from` one point `to` another never rises over 3 nats above its start. A
/// walker crosses such a bump with ease.
pub(super) fn runs_downhill(f: &dyn Energy, from: &[f64], to: &[f64]) -> bool {
    let along = |step, i: usize| from[i] + step as f64 / 16.0 * (to[i] - from[i]);
    let mut way = Matrix::from_fn(17, from.len(), along);
    way.rows_mut().for_each(normalize);
    let energies = f.energies(&way);
    energies.iter().all(|energy| *energy <= energies[0] + 3.0)
}
