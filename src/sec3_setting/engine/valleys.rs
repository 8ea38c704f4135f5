//! Thin valleys, such as a ring, along which a random walk is hopelessly slow.
//!
//! Its steps can be no longer than the valley is wide. A cloud of walkers then covers one small
//! patch, and would take the patch's mass for the whole. So the cloud is first spun about the
//! valley's axis, if it has one. Afterwards scouts follow the floor, to see whether it goes on.

use super::law::{Law, Place};
use super::search::descend;
use crate::compute::{Matrix, Stream, add_scaled, distance, normalize};
use crate::sec3_setting::gibbs::Energy;
use crate::sec3_setting::sphere::Points;

const SCOUTS: usize = 4;
const STRIDES: usize = 12;

/// A law whose moves keep the height of `walker` along one of `axes`: the one about which a short
/// spin takes it furthest without a climb.
pub(super) fn spin(
    f: &dyn Energy,
    walker: &[f64],
    axes: &Matrix,
    stream: &mut Stream,
) -> Option<Law> {
    let start = Matrix::from_rows(walker.len(), [walker]);
    let law = |index| Law::along(&start, vec![axes.row(index).to_vec()]);
    let (mut spun, mut place) = (start.select(vec![0; axes.len()]), Place::default());
    for (index, x) in spun.rows_mut().enumerate() {
        law(index).nudge(x, 0.05, &mut place, stream);
    }
    let (level, energies) = (f.energies(&start)[0], f.energies(&spun));
    let reach =
        |index: usize| distance(spun.row(index), walker) * (level - energies[index]).min(0.0).exp();
    let best = (0..axes.len())
        .filter(|&index| reach(index) > 0.0)
        .max_by(|&a, &b| reach(a).total_cmp(&reach(b)));
    best.map(law)
}

/// The points well outside `cloud` that strides from its edge reach, each followed by a descent,
/// without ever standing higher than the cloud does.
pub(super) fn scouts(f: &dyn Energy, cloud: &Matrix) -> Matrix {
    let mut centre = vec![0.0; cloud.width()];
    (cloud.rows()).for_each(|x| add_scaled(&mut centre, 1.0 / cloud.len() as f64, x));
    let radius = cloud
        .rows()
        .map(|x| distance(x, &centre))
        .fold(0.0, f64::max);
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
    scouts
        .select((0..scouts.len()).filter(is_outside))
        .into_matrix()
}

/// Whether the straight way `from` one point `to` another never climbs more than thermal noise does.
pub(super) fn runs_downhill(f: &dyn Energy, from: &[f64], to: &[f64]) -> bool {
    let mut way = Matrix::from_rows(from.len(), vec![from; 17]);
    for (x, step) in way.rows_mut().zip(0..) {
        let share = f64::from(step) / 16.0;
        (x.iter_mut().zip(to)).for_each(|(x, y)| *x += share * (y - *x));
        normalize(x);
    }
    let energies = f.energies(&way);
    energies.iter().all(|energy| *energy <= energies[0] + 3.0)
}
