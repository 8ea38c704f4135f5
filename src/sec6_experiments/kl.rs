//! The test KL of §6: both measures restricted to the same nodes, which no training has seen.
//!
//! The nodes are 100,000 uniform points. A sharper teacher would put its mass on a few of them, so
//! for it up to 20 times as many are drawn, and thinned where the teacher is low. If even that could
//! miss the mass of the teacher or of the model, the engine places nodes on both, and pools them.
//! On the cube the nodes are all the corners, and the KL is exact.

use crate::compute::{Stream, dot};
use crate::sec3_setting::engine::pooled;
use crate::sec3_setting::{Checked, DiscreteGibbs, Energy, GibbsMeasure, Points};

/// In blocks, so that memory does not grow with D.
const BLOCKS: usize = 50;
const BLOCK: usize = 2000;
/// Enough points are drawn that none holds more than this share of the teacher's mass…
const HEAVIEST_NODE: f64 = 5e-4;
/// …unless that takes more random numbers than this, a few seconds' worth.
const MOST_DRAWS: f64 = 3e8;
const NODES: usize = BLOCKS * BLOCK;

pub(crate) struct TestKl {
    pub value: f64,
    /// Its standard error.
    pub error: f64,
    /// What the nodes are worth to the more concentrated of the two measures.
    pub effective_points: f64,
    /// The KL of the uniform measure.
    pub of_uniform: f64,
}

impl TestKl {
    pub fn of(teacher: &GibbsMeasure, student: &GibbsMeasure, mut stream: Stream) -> Checked<Self> {
        if let Some((p, q)) = teacher.on_corners()?.zip(student.on_corners()?) {
            let corners = 1 << student.energy().dimension();
            return Ok(Self {
                value: p.kl(q),
                error: 0.0,
                effective_points: p.effective_points().min(q.effective_points()),
                of_uniform: p.kl(&DiscreteGibbs::from_log_masses(vec![0.0; corners])),
            });
        }
        let (truth, model) = (teacher.energy(), student.energy());
        let needed = |acceptance: f64| (acceptance * NODES as f64 * HEAVIEST_NODE).recip().ceil();
        if let Some(repeats) = teacher.mild()?.map(|search| needed(search.acceptance))
            && repeats * (NODES * model.dimension()) as f64 <= MOST_DRAWS
            && student.mild()?.is_some()
        {
            return Ok(Self::on_uniform_nodes(truth, repeats, model, stream));
        }
        // As many as keep them within a quarter of a gigabyte.
        let count = NODES.min(8_000_000 / model.dimension());
        let [own, other] = [teacher, student].map(|measure| measure.cover(count, &mut stream));
        let rule = pooled(&[own?, other?]);
        let energies = [truth, model].map(|f| f.energies(rule.nodes()));
        let mut kl = Self::on_nodes(rule.log_weights(), &energies);
        // These nodes do not cover τ, whose log Z is 0.
        let p = rule.gibbs(truth);
        kl.of_uniform = -dot(&p.probabilities(), &energies[0]) - p.log_partition();
        if student.draw_cost().is_err() {
            kl.effective_points = 0.0;
        }
        Ok(kl)
    }

    /// On `repeats` times as many uniform points, thinned. Each that is kept stands for those that were not.
    pub(super) fn on_uniform_nodes(
        teacher: &dyn Energy,
        repeats: f64,
        model: &dyn Energy,
        mut stream: Stream,
    ) -> Self {
        let dimension = teacher.dimension();
        let (mut log_weights, mut energies) = (Vec::new(), [Vec::new(), Vec::new()]);
        let mut thinning = stream.child("thinning");
        // Any rough log Z will do, since the weights undo the thinning exactly.
        let log_z = (repeats > 1.0).then(|| rough_log_z(teacher, &mut stream.child("pilot")));
        for _ in 0..BLOCKS * repeats as usize {
            let nodes = Points::uniform(BLOCK, dimension, &mut stream);
            let mut kept = Vec::new();
            for (index, f) in teacher.energies(&nodes).into_iter().enumerate() {
                let thinned = |log_z: f64| ((1.0 + (-f - log_z).exp()) / repeats).min(1.0);
                let chance = log_z.map_or(1.0, thinned);
                if thinning.uniform() < chance {
                    kept.push(index);
                    log_weights.push(-chance.ln());
                    energies[0].push(f);
                }
            }
            energies[1].extend(model.energies(&nodes.select(kept)));
        }
        Self::on_nodes(&log_weights, &energies)
    }

    /// From the nodes' weights, and the teacher's and the model's energies there.
    fn on_nodes(log_weights: &[f64], energies: &[Vec<f64>; 2]) -> Self {
        let [p, q] = (energies.each_ref()).map(|f| DiscreteGibbs::tilted(log_weights, f.clone()));
        let (value, shift) = (p.kl(&q), q.log_partition() - p.log_partition());
        // The delta method: a node moves the estimate by p(log(p/q) − KL) − p + q.
        let masses = p.probabilities().into_iter().zip(q.probabilities());
        let log_ratios = (energies[1].iter().zip(&energies[0])).map(|(f, own)| f - own + shift);
        let influences = masses.zip(log_ratios).map(|((p, q), r)| match p > 0.0 {
            true => p * (r - value - 1.0) + q,
            false => q,
        });
        Self {
            value,
            error: influences.map(|one| one * one).sum::<f64>().sqrt(),
            effective_points: p.effective_points().min(q.effective_points()),
            of_uniform: p.kl(&DiscreteGibbs::from_log_masses(log_weights.to_vec())),
        }
    }
}

fn rough_log_z(teacher: &dyn Energy, stream: &mut Stream) -> f64 {
    let blocks = (0..BLOCKS)
        .flat_map(|_| teacher.energies(&Points::uniform(BLOCK, teacher.dimension(), stream)));
    let log_count = (NODES as f64).ln();
    DiscreteGibbs::from_log_masses(blocks.map(|f| -f - log_count).collect()).log_partition()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{Zonal, near};
    use crate::{Matrix, Network};

    #[test]
    fn the_test_kl_and_its_error_are_right_on_uniform_thinned_and_pooled_nodes() {
        for kappa in [2.0, 60.0, 3000.0] {
            let (p, q) = (Zonal::blob(3, kappa), Zonal::blob(3, 1.5 * kappa));
            let [teacher, student] = [kappa, 1.5 * kappa].map(|kappa| {
                let ramp = Network::new(vec![-kappa], Matrix::new(3, vec![1.0, 0.0, 0.0])).unwrap();
                GibbsMeasure::of_network(ramp.with_biases(&[1.0]).unwrap(), Stream::new(1))
            });
            let found = TestKl::of(&teacher, &student, Stream::new(2)).unwrap();
            let ratio = |t| p.log_density(t) - q.log_density(t);
            let kl = p.mean(ratio);
            assert!(
                found.error < 0.025 * kl && found.effective_points > 2000.0,
                "κ = {kappa}"
            );
            near(found.value, kl, 4.0 * found.error);
            near(found.of_uniform, p.mean(|t| p.log_density(t)), 0.04);
            if kappa < 10.0 {
                let influence =
                    |t| p.log_density(t).exp() * (ratio(t) - kl - 1.0) + q.log_density(t).exp();
                let variance = Zonal::blob(3, 0.0).mean(|t| influence(t).powi(2)) / 1e5;
                near(found.error / variance.sqrt(), 1.0, 0.03);
                near(
                    found.effective_points * q.mean(|t| q.log_density(t).exp()),
                    1e5,
                    2e3,
                );
            }
        }
    }
}
