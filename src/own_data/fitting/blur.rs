//! Points as they might have been before they were rounded.
//!
//! A likelihood rewards a spike on every value that repeats. So each point moves at random by up to
//! a step of its own rounding, under a triangular law. That joins the counts of neighbouring cells
//! by straight lines, and leaves no trace of the grid. Points that never tie are left as they are.

use crate::compute::{Matrix, Stream, normalize};
use crate::own_data::precision::{Distinct, Rounding, Tie};
use crate::sec3_setting::Points;
use crate::sec3_setting::engine::{Mixture, VonMisesFisher};

/// Normal laws on the nodes of a grid add up to a flat density if their standard deviation is at
/// least this share of its step.
const SMOOTH: f64 = 0.6;
/// A site is spread by this many radians, which makes it as wide as the narrowest cap.
const SITE_DEVIATION: f64 = 3e-6;
/// The most sites that get a law of their own, and the most other points that laws are fitted to.
const MOST_SITES: usize = 512;
const MOST_OTHERS: usize = 4096;

/// One of the distinct points, as it was given.
#[derive(Clone, Copy)]
pub(super) struct Centre {
    /// Its row among the distinct points.
    place: usize,
    /// How often it comes up, and why.
    pub count: f64,
    pub tie: Tie,
    /// How far rounding may have moved it, as a standard deviation in radians.
    pub deviation: f64,
}

/// Some points, blurred by their precision.
pub(super) struct Blurred {
    pub points: Points,
    given: Distinct,
    /// For each distinct point: why it repeats, and the deviation of its rounding.
    ties: Vec<Tie>,
    deviations: Vec<f64>,
}

impl Blurred {
    pub fn of(points: &Points, mut stream: Stream) -> Self {
        let (given, mut points) = (Distinct::of(points), points.clone());
        let count = given.counts.len();
        let (mut ties, mut deviations) = (vec![Tie::Chance; count], vec![0.0; count]);
        if count < points.len() {
            let rounding = Rounding::of(&points);
            let step = rounding.as_ref().map_or(0.0, Rounding::coarsest);
            // The points may also lie on a coarser grid, of a kind that is not known.
            let lattice = given.lattice_step().filter(|&gap| gap > 1.5 * step);
            ties = given.ties(lattice.unwrap_or(step));
            let triangular = || stream.uniform() - stream.uniform();
            let scattered = rounding.as_ref().map(|r| r.scattered(triangular));
            let mut moved = scattered.unwrap_or_else(|| points.clone()).into_matrix();
            for (row, (x, &place)) in moved.rows_mut().zip(&given.places).enumerate() {
                let step = lattice.or(rounding.as_ref().map(|rounding| rounding.step(row)));
                deviations[place] += SMOOTH * step.unwrap_or(0.0) / given.counts[place];
                let further = match ties[place] {
                    // Copies stay alike, so that they count once wherever distinct points are taken.
                    Tie::Copy => {
                        x.copy_from_slice(points.row(row));
                        continue;
                    }
                    Tie::Site => lattice.map_or(SITE_DEVIATION, |step| SMOOTH * step),
                    Tie::Chance => lattice.map_or(0.0, |step| SMOOTH * step),
                };
                x.iter_mut().for_each(|x| *x += further * stream.normal());
                normalize(x);
            }
            points = Points::from_unit_rows(moved);
        }
        Self {
            points,
            given,
            ties,
            deviations,
        }
    }

    fn tie(&self, row: usize) -> Tie {
        self.ties[self.given.places[row]]
    }

    /// Splits the rows of `order` into about the first `held`, and the rest. Copies stay together, or
    /// validation would reward a model for learning them by heart.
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

    /// A mixture for these rows that has a law on each site, unless there is no site. A search for
    /// clusters would miss the smaller ones.
    pub fn around_sites(&self, rows: &[usize], stream: &mut Stream) -> Option<Mixture> {
        let (at_sites, others): (Vec<_>, Vec<_>) =
            rows.iter().partition(|&&row| self.tie(row) == Tie::Site);
        at_sites.first()?;
        let mut sites = self.centres(at_sites);
        sites.sort_by(|a, b| b.count.total_cmp(&a.count));
        let law = |site: &Centre| {
            let concentration = site.deviation.max(SITE_DEVIATION).powi(-2);
            let law = VonMisesFisher::new(self.given.points.row(site.place), concentration);
            (site.count, law)
        };
        let mut laws = Vec::from_iter(sites.iter().take(MOST_SITES).map(law));
        if !others.is_empty() {
            let some = Distinct::of(&self.points.select(others.iter().copied().take(MOST_OTHERS)));
            laws.extend(Mixture::fitted(&some.points, stream).weighted(others.len() as f64));
        }
        Some(Mixture::new(laws))
    }

    /// The distinct points among these rows.
    pub fn centres(&self, rows: impl IntoIterator<Item = usize>) -> Vec<Centre> {
        let mut places = Vec::from_iter(rows.into_iter().map(|row| self.given.places[row]));
        places.sort_unstable();
        let centre = |same: &[usize]| Centre {
            place: same[0],
            count: same.len() as f64,
            tie: self.ties[same[0]],
            deviation: self.deviations[same[0]],
        };
        places.chunk_by(usize::eq).map(centre).collect()
    }

    /// Where some centres lie.
    pub fn at(&self, centres: &[Centre]) -> Matrix {
        let places = centres.iter().map(|centre| centre.place);
        self.given.points.select(places)
    }
}
