//! What the combined test measures on a sample, and on its mixtures with a second sample.
//!
//! Each sample is dealt into groups, and a *mixture* takes each group from one sample or the other.
//! Every statistic is a sum over groups or over pairs of groups. So one pass over the pairs of
//! points fills a small table, from which the statistics of any mixture follow.

use std::array::from_fn;
use std::iter::zip;

use rayon::prelude::*;

use crate::compute::{Matrix, Stream, add_scaled, distance};
use crate::sec3_setting::stein::pairs::stein_sums;
use crate::sec3_setting::{Energy, Points, stein_drift};

/// Each bandwidth is a quantile of the distance between two draws of the model, times a factor.
/// The widest sees a shift of the whole law, and the narrowest a single peak among many.
const BANDWIDTHS: [(f64, f64); 4] = [(0.5, 2.0), (0.25, 1.0), (0.05, 1.0), (0.01, 0.5)];
const SCALES: usize = BANDWIDTHS.len();
const GROUPS: usize = 32;

/// The statistics of one sample.
#[derive(Clone, Copy)]
pub(super) struct Values {
    /// Equation (6) at each bandwidth.
    pub ksd: [f64; SCALES],
    /// The distance from the mean of the points to that of the model.
    pub offset: f64,
    pub energy: f64,
}

/// How to measure a sample. It follows from the model alone, never from the points under test.
pub(super) struct Statistics {
    /// The four bandwidths, or only the one that the user chose.
    pub bandwidths: Vec<f64>,
    /// The model's mean, in ℝᴰ.
    centre: Vec<f64>,
    /// How many points of a sample, from the first, enter the KSD.
    paired: usize,
}

impl Statistics {
    pub fn new(draws: &Matrix, paired: usize, chosen: Option<f64>) -> Self {
        let pairs = (1..=8).flat_map(|lag| draws.rows().zip(draws.rows().skip(lag)));
        let mut distances: Vec<f64> = pairs.map(|(x, y)| distance(x, y)).collect();
        distances.sort_by(f64::total_cmp);
        let bandwidth = |(quantile, factor): (f64, f64)| {
            let distance = distances[(quantile * distances.len() as f64) as usize];
            (factor * distance).max(f64::EPSILON)
        };
        Self {
            bandwidths: chosen.map_or(BANDWIDTHS.map(bandwidth).into(), |chosen| vec![chosen]),
            centre: draws.sum_of_rows((draws.len() as f64).recip()),
            paired,
        }
    }

    /// The number of groups. Point i belongs to group i modulo this.
    pub fn groups(&self) -> usize {
        self.paired.min(GROUPS)
    }

    /// The statistics of each mixture of two samples. A mixture says, for each group, which sample
    /// it comes from: 0 or 1.
    pub fn of_mixtures(
        &self,
        model: &dyn Energy,
        samples: [&Points; 2],
        mixtures: &[Vec<usize>],
    ) -> Vec<Values> {
        let (groups, n) = (self.groups(), samples[0].len() as f64);
        // Group g of sample s has the index 2g + s.
        let mut energies = vec![0.0; 2 * groups];
        let mut positions = Matrix::zeros(2 * groups, self.centre.len());
        for (s, sample) in samples.into_iter().enumerate() {
            for (i, (x, f)) in sample.rows().zip(model.energies(sample)).enumerate() {
                energies[2 * (i % groups) + s] += f / n;
                add_scaled(positions.row_mut(2 * (i % groups) + s), n.recip(), x);
            }
        }
        let table = self.pair_sums(model, samples);
        let pairs = (self.paired * (self.paired - 1) / 2) as f64;

        let values = |mixture: &Vec<usize>| {
            let taken: Vec<usize> = (0..groups).map(|g| 2 * g + mixture[g]).collect();
            let (mut ksd, mut mean) = ([0.0; SCALES], vec![0.0; self.centre.len()]);
            for (g, &first) in taken.iter().enumerate() {
                add_scaled(&mut mean, 1.0, positions.row(first));
                for &second in &taken[..=g] {
                    add_scaled(&mut ksd, pairs.recip(), &table[first][second]);
                }
            }
            Values {
                ksd,
                offset: distance(&mean, &self.centre),
                energy: taken.iter().map(|&group| energies[group]).sum(),
            }
        };
        mixtures.iter().map(values).collect()
    }

    /// Σ u(x, x′) at each bandwidth, between each group and those up to itself.
    fn pair_sums(&self, model: &dyn Energy, samples: [&Points; 2]) -> Vec<Vec<[f64; SCALES]>> {
        let drifts = samples.map(|sample| stein_drift(model, &sample.select(0..self.paired)));
        // The points with their drifts, group after group.
        let (mut rows, mut starts) = (Vec::new(), vec![0]);
        for group in 0..2 * self.groups() {
            let members = (group / 2..self.paired).step_by(self.groups());
            starts.push(starts[group] + members.len());
            for i in members {
                rows.extend(samples[group % 2].row(i));
                rows.extend(drifts[group % 2].row(i));
            }
        }
        let rows = Matrix::new(2 * self.centre.len(), rows);
        let rates: [f64; SCALES] =
            from_fn(|scale| self.bandwidths[scale % self.bandwidths.len()].powi(-2));
        let members = |group: usize| starts[group]..starts[group + 1];
        let row = |first: usize| {
            let by_point = stein_sums(&rows, members(first), rates);
            let by_group = |second| {
                let sums = &by_point[members(second)];
                from_fn(|scale| sums.iter().map(|sums| sums[scale]).sum())
            };
            (0..=first).map(by_group).collect()
        };
        (0..2 * self.groups()).into_par_iter().map(row).collect()
    }
}

/// The unbiased KSD of equation (6): the mean of the Stein kernel over pairs of distinct points.
///
/// Past 16,384 points, they are dealt at random into blocks and paired only within those. The
/// estimate stays unbiased, and the time grows no faster than the number of points.
pub(crate) fn ksd(model: &dyn Energy, points: &Points, bandwidth: f64, seed: u64) -> f64 {
    let (n, rate) = (points.len(), [bandwidth.powi(-2)]);
    let order = Stream::new(seed).child("test").permutation(n);
    let size = ((1 << 28) / n).max(512);
    let (mut sum, mut pairs) = (0.0, 0);
    for block in order.chunks(size) {
        let (points, count) = (points.select(block.iter().copied()), block.len());
        let drifts = stein_drift(model, &points);
        let rows = zip(points.rows(), drifts.rows()).map(|(x, a)| [x, a].concat());
        let rows = Matrix::from_rows(2 * points.dimension(), rows);
        let part = |from: usize| stein_sums(&rows, from..count.min(from + 256), rate);
        let parts: Vec<_> = (0..count).into_par_iter().step_by(256).map(part).collect();
        sum += parts.concat().as_flattened().iter().sum::<f64>();
        pairs += count * (count - 1) / 2;
    }
    sum / pairs as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sec3_setting::{KsdEstimator, Network, Rbf};

    #[test]
    fn a_mixture_has_the_statistics_of_its_points() {
        let mut stream = Stream::new(1);
        let model = Network::new(vec![3.0], Matrix::from_rows(4, [[0.5; 4]])).unwrap();
        let samples = [(); 2].map(|()| Points::uniform(100, 4, &mut stream));
        let statistics = Statistics::new(&samples[0], 70, None);
        let mixture: Vec<usize> = (0..GROUPS).map(|_| stream.below(2)).collect();
        let rows = (0..100).map(|i| samples[mixture[i % GROUPS]].row(i));
        let points = Points::new(Matrix::from_rows(4, rows)).unwrap();

        let found = statistics.of_mixtures(&model, samples.each_ref(), &[mixture])[0];
        for (ksd, sigma) in found.ksd.into_iter().zip(statistics.bandwidths.clone()) {
            let kernel = Rbf::new(sigma).unwrap();
            let expected = kernel.ksd(&points.select(0..70), &model, KsdEstimator::Unbiased);
            assert!((ksd - expected).abs() < 1e-10, "σ = {sigma}: {ksd}");
        }
        let energy = model.energies(&points).iter().sum::<f64>() / 100.0;
        assert!((found.energy - energy).abs() < 1e-12);
    }
}
