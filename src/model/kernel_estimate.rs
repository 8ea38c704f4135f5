//! A kernel estimate: a small bump of density on each data point, in layers of different widths.
//!
//! Each centre cᵢ, seen nᵢ times out of n, carries one von Mises–Fisher law in each layer l. With a
//! share w₀ for the uniform law, the density against τ is
//!
//! > q = w₀ + Σₗ wₗ Σᵢ (nᵢ/n) vMF(cᵢ, κₗᵢ).
//!
//! At any one point nearly all these terms are negligible. A k-d tree finds the few that are not.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::tree::Tree;
use crate::compute::{Matrix, Stream, add_scaled};
use crate::sec3_setting::engine::{VonMisesFisher, pick, running_totals};
use crate::sec3_setting::{Energy, Points, SettingError};

/// A term this many nats below the largest adds two billionths to a density, and is left out.
const NEGLIGIBLE: f64 = 20.0;
/// Points that one thread takes at a time.
const CHUNK: usize = 64;

/// One kernel on every centre.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Layer {
    /// wₗ.
    pub weight: f64,
    /// κₗᵢ, for each centre.
    pub concentrations: Vec<f64>,
}

/// A mixture of the uniform law and of von Mises–Fisher laws on data points. As an [`Energy`] it
/// is −log q, so its Z is 1. `own_data::kernel_estimate` fits one.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelEstimate {
    centres: Points,
    /// The nᵢ, w₀ and the layers.
    pub(crate) counts: Vec<f64>,
    pub(crate) uniform: f64,
    pub(crate) layers: Vec<Layer>,
    running_counts: Vec<f64>,
    tree: Tree,
    /// Each layer's kernels, in the tree's order.
    kernels: Vec<Vec<Kernel>>,
    /// For each node of the tree and then each layer, a kernel that is at least as high as any of the
    /// node's, at every distance. Where that one is negligible, the whole node is.
    ceilings: Vec<Kernel>,
}

/// A term of q. Its logarithm is written log_peak − κ|x − c|²/2, since the usual form with κ c·x
/// loses its digits when κ is large.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Kernel {
    log_peak: f64,
    concentration: f64,
}

impl Kernel {
    fn log_at(self, squared_distance: f64) -> f64 {
        self.log_peak - 0.5 * self.concentration * squared_distance
    }
}

/// What one kernel adds to q at some point: its share, its layer and its place in the tree.
type Term = (f64, u32, u32);

/// Fills a row of results from its point, the log-density there, and the terms of that density.
type Fill<'a> = dyn Fn(&mut [f64], &[f64], f64, &[Term]) + Sync + 'a;

impl KernelEstimate {
    /// Checks the numbers, which may come from a file.
    pub(crate) fn new(
        centres: Matrix,
        counts: Vec<f64>,
        uniform: f64,
        layers: Vec<Layer>,
    ) -> Result<Self, SettingError> {
        SettingError::require_points("centres", centres.len())?;
        let tree = Tree::new(&*Points::new(centres.clone())?);
        let within = |what, values: &[f64], range: RangeInclusive<f64>, in_words| {
            SettingError::require_range(what, values, in_words, |x| range.contains(&x))
        };
        SettingError::require_count("counts", counts.len(), centres.len())?;
        within("counts", &counts, 1.0..=1e15, "from 1 to 1e15")?;
        within("uniform", &[uniform], 0.0..=1.0, "from 0 to 1")?;
        for layer in &layers {
            let (kappas, most) = (&layer.concentrations, VonMisesFisher::MAX_CONCENTRATION);
            within("weight", &[layer.weight], 0.0..=1.0, "from 0 to 1")?;
            SettingError::require_count("concentrations", kappas.len(), centres.len())?;
            within("concentrations", kappas, 0.0..=most, "from 0 to 1e12")?;
        }
        let total = uniform + layers.iter().map(|layer| layer.weight).sum::<f64>();
        let about_one = 1.0 - 1e-9..=1.0 + 1e-9;
        within("uniform + the layers' weights", &[total], about_one, "1")?;

        let total: f64 = counts.iter().sum();
        let kernels_of = |layer: &Layer| -> Vec<Kernel> {
            let kernel = |&row: &usize| {
                let concentration = layer.concentrations[row];
                let log_weight = (layer.weight * counts[row] / total).ln();
                Kernel {
                    log_peak: log_weight + VonMisesFisher::log_peak(centres.width(), concentration),
                    concentration,
                }
            };
            tree.rows.iter().map(kernel).collect()
        };
        let kernels: Vec<_> = layers.par_iter().map(kernels_of).collect();
        let above = |a: Kernel, b: Kernel| Kernel {
            log_peak: a.log_peak.max(b.log_peak),
            concentration: a.concentration.min(b.concentration),
        };
        let ceilings = tree.nodes.iter().flat_map(|node| {
            let layers = kernels.iter();
            layers.filter_map(|layer| layer[node.places.clone()].iter().copied().reduce(above))
        });
        Ok(Self {
            ceilings: ceilings.collect(),
            running_counts: running_totals(counts.iter().copied()),
            // As they were given, so that they are written back the same.
            centres: Points::from_unit_rows(centres),
            counts,
            uniform,
            layers,
            tree,
            kernels,
        })
    }

    /// The distinct points that carry the kernels.
    pub fn centres(&self) -> &Points {
        &self.centres
    }

    /// log q(x). `terms` is left holding the kernels that matter at x, with their shares of q(x).
    fn log_density(&self, x: &[f64], terms: &mut Vec<Term>) -> f64 {
        terms.clear();
        let (mut largest, mut distances) = (self.uniform.ln(), Vec::new());
        self.tree.walk(x, |node, index, nearest| {
            let ceilings = &self.ceilings[index * self.layers.len()..][..self.layers.len()];
            let least = largest - NEGLIGIBLE;
            let mut layers = (0..ceilings.len()).filter(|&l| ceilings[l].log_at(nearest) > least);
            if node.second_child.is_some() {
                return layers.next().is_some();
            }
            distances.clear();
            for layer in layers {
                if distances.is_empty() {
                    distances.extend(self.tree.squared_distances(x, node));
                }
                for (place, &distance) in node.places.clone().zip(&distances) {
                    let log_term = self.kernels[layer][place].log_at(distance);
                    if log_term > least {
                        largest = largest.max(log_term);
                        terms.push((log_term, layer as u32, place as u32));
                    }
                }
            }
            false
        });
        let mut total = (self.uniform.ln() - largest).exp();
        for (share, ..) in terms.iter_mut() {
            *share = (*share - largest).exp();
            total += *share;
        }
        let scale = total.recip();
        terms.iter_mut().for_each(|(share, ..)| *share *= scale);
        largest + total.ln()
    }

    /// A row of `width` numbers for each point x, which `fill` works out from x, log q(x) and
    /// the terms of q(x).
    fn each(&self, points: &Matrix, width: usize, fill: &Fill) -> Matrix {
        assert_eq!(points.width(), self.dimension(), "the dimensions differ");
        let mut out = Matrix::zeros(points.len(), width);
        let chunks = points.values().par_chunks(CHUNK * points.width());
        let rows = out.values_mut().par_chunks_mut(CHUNK * width);
        chunks.zip(rows).for_each(|(chunk, rows)| {
            let mut terms = Vec::new();
            for (x, row) in chunk.chunks(points.width()).zip(rows.chunks_mut(width)) {
                let log_density = self.log_density(x, &mut terms);
                fill(row, x, log_density, &terms);
            }
        });
        out
    }

    /// At each point, the share of q that comes from each layer, and last from the uniform law.
    pub(crate) fn shares(&self, points: &Matrix) -> Matrix {
        let last = self.layers.len();
        self.each(points, last + 1, &|row, _, log_density, terms| {
            row[last] = (self.uniform.ln() - log_density).exp();
            for &(share, layer, _) in terms {
                row[layer as usize] += share;
            }
        })
    }

    /// `count` exact, independent draws.
    pub(crate) fn draws(&self, count: usize, stream: &mut Stream) -> Matrix {
        let weights = self.layers.iter().map(|layer| layer.weight);
        let running_weights = running_totals(weights.chain([self.uniform]));
        let mut points = Matrix::zeros(count, self.dimension());
        for x in points.rows_mut() {
            let layer = self.layers.get(pick(&running_weights, stream.uniform()));
            let row = pick(&self.running_counts, stream.uniform());
            let concentration = layer.map_or(0.0, |layer| layer.concentrations[row]);
            VonMisesFisher::new(self.centres.row(row), concentration).draw(x, stream);
        }
        points
    }
}

impl Energy for KernelEstimate {
    fn dimension(&self) -> usize {
        self.centres.dimension()
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        let energies = self.each(points, 1, &|row, _, log_density, _| row[0] = -log_density);
        energies.into_values()
    }

    /// Σ κ (x − c) over the kernels, each in proportion to its share of q(x).
    fn gradients(&self, points: &Matrix) -> Matrix {
        self.each(points, self.dimension(), &|row, x, _, terms| {
            let mut total = 0.0;
            for &(share, layer, place) in terms {
                let pull = share * self.kernels[layer as usize][place as usize].concentration;
                add_scaled(row, -pull, self.tree.points.row(place as usize));
                total += pull;
            }
            add_scaled(row, total, x);
        })
    }

    /// Up to 256 of the centres, from all over the list.
    fn suspected_wells(&self) -> Option<Points> {
        let count = self.centres.len();
        Some(self.centres.select((0..count).step_by(count.div_ceil(256))))
    }
}
