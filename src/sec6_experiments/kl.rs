//! The test KL of §6: both measures restricted to the same nodes, which no training has seen.
//!
//! The nodes are 100,000 uniform points. A sharp teacher would put its mass on a few of them, so
//! for it up to 200 times as many are drawn, and thinned where the teacher is low. Each node that
//! is kept stands for those that were not.

use crate::compute::Stream;
use crate::sec3_setting::{DiscreteGibbs, Energy, Points};

/// In blocks, so that memory does not grow with D.
const BLOCKS: usize = 50;
const BLOCK: usize = 2000;
/// Enough points are drawn that none holds more than this share of the teacher's mass…
const HEAVIEST_NODE: f64 = 5e-4;
/// …unless that takes more random numbers than this, a few seconds' worth.
const MOST_DRAWS: f64 = 3e8;

pub(crate) struct TestKl {
    pub value: f64,
    /// Its standard error, with what a well could hold that no point fell into.
    pub error: f64,
    /// What the nodes are worth to the more concentrated of the two measures.
    pub effective_points: f64,
    /// The KL of the uniform measure, on the same nodes.
    pub of_uniform: f64,
}

/// `acceptance` is the teacher's mean density over its largest: that of its rejection sampler.
pub(super) fn test_kl(
    teacher: &dyn Energy,
    acceptance: f64,
    model: &dyn Energy,
    mut stream: Stream,
) -> TestKl {
    let (dimension, count) = (teacher.dimension(), (BLOCKS * BLOCK) as f64);
    let wanted = (acceptance * count * HEAVIEST_NODE).recip().ceil();
    let repeats = wanted
        .min((MOST_DRAWS / (count * dimension as f64)).floor())
        .max(1.0);
    let (mut log_weights, mut energies) = (Vec::new(), [Vec::new(), Vec::new()]);
    let mut thinning = stream.child("thinning");
    // Any rough log Z will do, since the weights undo the thinning exactly.
    let mut log_z = None;
    for _ in 0..BLOCKS * repeats as usize {
        let nodes = Points::uniform(BLOCK, dimension, &mut stream);
        let own = teacher.energies(&nodes);
        let mut rough =
            || *log_z.get_or_insert_with(|| rough_log_z(teacher, &mut stream.child("pilot")));
        let mut kept = Vec::new();
        for (index, f) in own.into_iter().enumerate() {
            let chance = if repeats > 1.0 {
                ((1.0 + (-f - rough()).exp()) / repeats).min(1.0)
            } else {
                1.0
            };
            if thinning.uniform() < chance {
                kept.push(index);
                log_weights.push(-chance.ln());
                energies[0].push(f);
            }
        }
        energies[1].extend(model.energies(&nodes.select(kept)));
    }
    let measure = |energies: &[f64]| {
        DiscreteGibbs::from_log_masses(
            log_weights
                .iter()
                .zip(energies)
                .map(|(w, f)| w - f)
                .collect(),
        )
    };
    let [p, q] = energies.each_ref().map(|energies| measure(energies));
    let (value, shift) = (p.kl(&q), q.log_partition() - p.log_partition());
    // The delta method: a node moves the estimate by p(log(p/q) − KL) − p + q.
    let masses = p.probabilities().into_iter().zip(q.probabilities());
    let log_ratios = energies[1]
        .iter()
        .zip(&energies[0])
        .map(|(f, own)| f - own + shift);
    let influences = masses.zip(log_ratios).map(|((p, q), r)| {
        if p > 0.0 {
            p * (r - value - 1.0) + q
        } else {
            q
        }
    });
    let unseen = if repeats < wanted {
        (acceptance * count * repeats).recip()
    } else {
        0.0
    };
    TestKl {
        value,
        error: influences
            .map(|influence| influence * influence)
            .sum::<f64>()
            .sqrt()
            + unseen,
        effective_points: p.effective_points().min(q.effective_points()),
        of_uniform: p.kl(&DiscreteGibbs::from_log_masses(log_weights)),
    }
}

fn rough_log_z(teacher: &dyn Energy, stream: &mut Stream) -> f64 {
    let blocks = (0..BLOCKS)
        .flat_map(|_| teacher.energies(&Points::uniform(BLOCK, teacher.dimension(), stream)));
    let log_count = ((BLOCKS * BLOCK) as f64).ln();
    DiscreteGibbs::from_log_masses(blocks.map(|f| -f - log_count).collect()).log_partition()
}
