//! Points as they might have been before they were rounded.
//!
//! A likelihood rewards a spike on every value that repeats. So each point moves at random by up to
//! a step of its own rounding, under a triangular law. That joins the counts of neighbouring cells
//! by straight lines, and leaves no trace of the grid. Points that never tie are left as they are.

use super::kernels::Centres;
use crate::compute::{Stream, normalize};
use crate::own_data::precision::Rounding;
use crate::own_data::precision::{Distinct, Tie};
use crate::sec3_setting::Points;
use crate::sec3_setting::engine::{Mixture, VonMisesFisher};

/// Normal laws on a grid add up to a level density once their deviation is this share of its step.
const SMOOTH: f64 = 0.6;
/// A site is spread by this many radians, which makes it as wide as the narrowest cap.
const SITE_DEVIATION: f64 = 3e-6;
/// The most sites that get a law of their own, and the most other points that laws are fitted to.
const MOST_SITES: usize = 512;
const MOST_OTHERS: usize = 4096;

/// Some points, blurred by their precision.
pub(super) struct Blurred {
    pub points: Points,
    /// The points as they were given, and for each its tie and the deviation of its rounding.
    given: Distinct,
    ties: Vec<Tie>,
    deviations: Vec<f64>,
}

impl Blurred {
    pub fn of(points: &Points, mut stream: Stream) -> Self {
        let given = Distinct::of(points);
        let count = given.counts.len();
        let mut blurred = Self {
            points: points.clone(),
            given,
            ties: vec![Tie::Chance; count],
            deviations: vec![0.0; count],
        };
        if count < points.len() {
            blurred.blur(&mut stream);
        }
        blurred
    }

    fn blur(&mut self, stream: &mut Stream) {
        let rounding = Rounding::of(&self.points);
        let step = rounding.as_ref().map_or(0.0, Rounding::coarsest);
        let lattice = self.given.lattice_step().filter(|&gap| gap > 1.5 * step);
        self.ties = self.given.ties(lattice.unwrap_or(step));
        let mut moved = match &rounding {
            Some(rounding) => rounding.scattered(|| stream.uniform() - stream.uniform()),
            None => self.points.clone(),
        }
        .into_matrix();
        for (row, (x, &place)) in moved.rows_mut().zip(&self.given.places).enumerate() {
            let step = lattice.or(rounding.as_ref().map(|rounding| rounding.step(row)));
            self.deviations[place] += SMOOTH * step.unwrap_or(0.0) / self.given.counts[place];
            let further = match self.ties[place] {
                // Copies stay alike, so that they count once wherever distinct points are taken.
                Tie::Copy => {
                    x.copy_from_slice(self.points.row(row));
                    continue;
                }
                Tie::Site => lattice.map_or(SITE_DEVIATION, |step| SMOOTH * step),
                Tie::Chance => lattice.map_or(0.0, |step| SMOOTH * step),
            };
            x.iter_mut().for_each(|x| *x += further * stream.normal());
            normalize(x);
        }
        self.points = Points::from_unit_rows(moved);
    }

    fn tie(&self, row: usize) -> Tie {
        self.ties[self.given.places[row]]
    }

    /// Parts the rows of `order` into about `held` and the rest. Copies stay together, or validation
    /// would reward a model for learning them by heart.
    pub fn split(&self, mut order: Vec<usize>, held: usize) -> [Vec<usize>; 2] {
        let mut is_held = vec![None; self.ties.len()];
        let mut validation = Vec::new();
        let mut room = held as f64;
        order.retain(|&row| {
            let place = self.given.places[row];
            let mut take = |count: f64| {
                room -= count;
                room + count > 0.0
            };
            let taken = match self.tie(row) {
                Tie::Copy => *is_held[place].get_or_insert_with(|| take(self.given.counts[place])),
                _ => take(1.0),
            };
            validation.extend(taken.then_some(row));
            !taken
        });
        [validation, order]
    }

    /// The share of the rows that lie at sites.
    pub fn share_at_sites(&self) -> f64 {
        let rows = (0..self.points.len()).filter(|&row| self.tie(row) == Tie::Site);
        rows.count() as f64 / self.points.len() as f64
    }

    /// A mixture for these rows with a law on each site, if there are any. A search for clusters
    /// would miss the smaller ones.
    pub fn around_sites(&self, rows: &[usize], stream: &mut Stream) -> Option<Mixture> {
        let Centres {
            points,
            counts,
            deviations,
            ties,
        } = self.centres(rows.iter().copied());
        let mut sites = Vec::from_iter((0..ties.len()).filter(|&place| ties[place] == Tie::Site));
        sites.sort_by(|&a, &b| counts[b].total_cmp(&counts[a]));
        sites.first()?;
        let law = |&place: &usize| {
            let concentration = deviations[place].max(SITE_DEVIATION).powi(-2);
            (
                counts[place],
                VonMisesFisher::new(points.row(place), concentration),
            )
        };
        let mut laws: Vec<_> = sites.iter().take(MOST_SITES).map(law).collect();
        let others = rows
            .iter()
            .copied()
            .filter(|&row| self.tie(row) != Tie::Site);
        let count = others.clone().count();
        if count > 0 {
            let some = Distinct::of(&self.points.select(others.take(MOST_OTHERS)));
            laws.extend(Mixture::fitted(&some.points, stream).weighted(count as f64));
        }
        Some(Mixture::new(laws))
    }

    /// These rows as they were given, to carry kernels.
    pub fn centres(&self, rows: impl IntoIterator<Item = usize>) -> Centres {
        let mut counts = vec![0.0; self.ties.len()];
        for row in rows {
            counts[self.given.places[row]] += 1.0;
        }
        let taken = Vec::from_iter((0..counts.len()).filter(|&place| counts[place] > 0.0));
        let all = Centres {
            points: self.given.points.clone(),
            counts,
            deviations: self.deviations.clone(),
            ties: self.ties.clone(),
        };
        all.select(&taken)
    }
}
