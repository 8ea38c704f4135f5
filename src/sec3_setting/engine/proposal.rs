//! A *proposal*: a mixture of [`Law`]s, q = Σₖ πₖ qₖ, that is close to some measure.
//!
//! Unlike a Gibbs measure, it has exact draws and a known density. Weighting its draws by e^(−f)/q
//! turns them into draws of the measure, and the closer q is, the more even the weights are.
//!
//! Densities, draws and nudges are made for many points at once, each in a lane of the vector
//! instructions. Random numbers are drawn point after point, so the number of lanes changes nothing.

// An iterator's adapter would lose the vector instructions.
#![allow(clippy::needless_range_loop)]

use pulp::{Simd, WithSimd};

use super::law::{Law, WIDENING, room};
use super::nodes::Cover;
use super::weights::{pick, running_totals};
use crate::compute::arithmetic::Lanes;
use crate::compute::instructions::chosen;
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::gibbs::Quadrature;

/// The share of τ in a proposal. It bounds the weights wherever the other laws have no mass.
pub(super) const UNIFORM_SHARE: f64 = 0.05;

#[derive(Clone, Debug)]
pub(super) struct Component {
    pub law: Law,
    pub weight: f64,
    /// The step of a [nudge](Law::shape), tuned so that about three moves in ten are accepted.
    pub step: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Proposal {
    pub(super) components: Vec<Component>,
}

impl Proposal {
    pub(crate) fn uniform(dimension: usize) -> Self {
        Self::of_law(Law::along(&Matrix::zeros(0, dimension), Vec::new()))
    }

    pub(super) fn of_law(law: Law) -> Self {
        let (weight, step) = (1.0, 0.5);
        let components = vec![Component { law, weight, step }];
        Self { components }
    }

    /// The mixture of `parts`, in proportion to their shares.
    pub(super) fn mixed(parts: impl IntoIterator<Item = (f64, Self)>) -> Self {
        let (mut whole, mut shares) = (Self { components: vec![] }, Vec::new());
        for (share, part) in parts {
            whole.components.extend(part.components);
            shares.resize(whole.components.len(), share);
        }
        whole.reweigh(|index, weight| shares[index] * weight);
        whole
    }

    /// Sets each component's weight to `weigh(index, old weight)`, and scales them all to sum to 1.
    pub(super) fn reweigh(&mut self, weigh: impl Fn(usize, f64) -> f64) {
        for (index, component) in self.components.iter_mut().enumerate() {
            component.weight = weigh(index, component.weight);
        }
        let total: f64 = self.components.iter().map(|each| each.weight).sum();
        (self.components.iter_mut()).for_each(|each| each.weight /= total);
    }

    /// The sum of its laws' [costs](Law::cost).
    pub(super) fn cost(&self) -> f64 {
        self.components.iter().map(|each| each.law.cost()).sum()
    }

    /// The log-likelihood of `points`, less a `price` for each number that was fitted.
    pub(super) fn merit(&self, points: &Matrix, price: f64) -> f64 {
        let parameters: f64 = self.components.iter().map(|c| c.law.parameters()).sum();
        self.log_densities(points).iter().sum::<f64>() - price * parameters
    }

    /// `count` independent draws, and the component that each came from.
    pub(super) fn draws(&self, count: usize, stream: &mut Stream) -> (Matrix, Vec<usize>) {
        let running = running_totals(self.components.iter().map(|each| each.weight));
        let mut points = Matrix::zeros(count, self.components[0].law.axes.width());
        let labels = Vec::from_iter((0..count).map(|_| pick(&running, stream.uniform())));
        chosen().dispatch(Moves(self, &mut points, &labels, None, stream));
        (points, labels)
    }

    /// `count` draws, weighted so that they stand for τ.
    pub(crate) fn cover(&self, count: usize, stream: &mut Stream) -> Cover<'_> {
        let points = self.draws(count, stream).0;
        let log_ratios = self.log_densities(&points).iter().map(|q| -q).collect();
        Cover {
            nodes: Quadrature::from_log_ratios(points, log_ratios),
            log_densities: Box::new(|points| self.log_densities(points)),
        }
    }

    /// log q at each point, against τ.
    pub(crate) fn log_densities(&self, points: &Matrix) -> Vec<f64> {
        chosen().dispatch(Densities(self, points, &mut [], None)).0
    }
}

/// log q at each point, and the [excess](Law::log_density) of the component that the point's label
/// names. Given a stream, the labels are first drawn, in proportion to πₖqₖ at the point.
pub(super) struct Densities<'a>(
    pub &'a Proposal,
    pub &'a Matrix,
    pub &'a mut [usize],
    pub Option<&'a mut Stream>,
);

impl WithSimd for Densities<'_> {
    type Output = (Vec<f64>, Vec<f64>);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (Self(q, points, labels, mut stream), zero) = (self, Lanes::new(simd, 0.0));
        let log_weights = Vec::from_iter(q.components.iter().map(|each| each.weight.ln()));
        let [(mut x, _), mut place] = [(); 2].map(|()| room(zero, points.width()));
        let (mut terms, mut found) = (vec![(zero, zero); log_weights.len()], (vec![], vec![]));
        for first in (0..points.len()).step_by(zero.len()) {
            let count = zero.len().min(points.len() - first);
            for lane in 0..count {
                x.put(lane, points.row(first + lane));
            }
            let (mut largest, mut total) = (zero.all(f64::MIN), zero);
            for k in 0..terms.len() {
                place.0.0.copy_from_slice(&x.0);
                let (log_density, excess) = q.components[k].law.log_density(&mut place);
                terms[k] = (log_density + zero.all(log_weights[k]), excess);
                largest = largest.max(terms[k].0);
            }
            // Each term gives way to a running total, in which to look up a label.
            for term in &mut terms {
                total = total + (term.0 - largest).exp();
                term.0 = total;
            }
            let log_q = largest + total.ln_over(zero.all(1.0));
            found.0.extend_from_slice(&log_q[..count]);
            for index in first..labels.len().min(first + count) {
                if let Some(stream) = &mut stream {
                    let level = stream.uniform() * total[index - first];
                    labels[index] = terms.partition_point(|term| term.0[index - first] < level);
                }
                found.1.push(terms[labels[index]].1[index - first]);
            }
        }
        found
    }
}

/// Overwrites each point with a draw of the component that its label names. Given a step for each, it
/// [nudges](Law::shape) them instead.
pub(super) struct Moves<'a>(
    pub &'a Proposal,
    pub &'a mut Matrix,
    pub &'a [usize],
    pub Option<&'a [f64]>,
    pub &'a mut Stream,
);

impl WithSimd for Moves<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (Self(q, points, labels, steps, stream), mut step) = (self, Lanes::new(simd, 1.0));
        let [mut x, mut noise] = [(); 2].map(|()| room(step, points.width()));
        let mut members = vec![Vec::new(); q.components.len()];
        (0..labels.len()).for_each(|row| members[labels[row]].push(row));
        for (Component { law, .. }, members) in q.components.iter().zip(members) {
            let (share, levels) = (law.wide_share(), law.axes.len());
            for rows in members.chunks(step.len()) {
                for lane in 0..rows.len() {
                    noise.0.seed(lane, stream);
                    for width in &mut noise.1[..levels] {
                        let is_wide = steps.is_none() && stream.uniform() < share;
                        width[lane] = if is_wide { WIDENING } else { 1.0 };
                    }
                    if let Some(steps) = steps {
                        step[lane] = steps[rows[lane]].min(1.0);
                        x.0.put(lane, points.row(rows[lane]));
                    }
                }
                noise.0.make_normal();
                law.shape(&mut noise, steps.and(Some((&mut x, step))));
                for lane in 0..rows.len() {
                    noise.0.get(lane, points.row_mut(rows[lane]));
                }
            }
        }
    }
}
