//! Early stopping: judge the network at checkpoints, and keep the best.
//!
//! With 500 neurons and a small sample, Algorithm 1 overfits long before its last step. The
//! stopping time is therefore a hyperparameter, chosen like the others on validation data (§6).

use std::ops::ControlFlow;

use super::{Ending, Loss, UpdateRule, train};
use crate::sec3_setting::Network;

/// When to judge, and when to give up.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stopping {
    /// The steps to judge at, rising. Training ends at the last.
    pub checkpoints: Vec<usize>,
    /// Gives up once the judged loss has risen at this many checkpoints in a row, but not within
    /// the first tenth of the steps.
    pub patience: Option<usize>,
    /// Each is a checkpoint and a loss. A run that has not got as low by then gives up.
    pub hurdles: Vec<(usize, f64)>,
}

impl Stopping {
    /// Judges at these steps, and never gives up.
    pub fn at(checkpoints: impl IntoIterator<Item = usize>) -> Self {
        let mut checkpoints: Vec<usize> = checkpoints.into_iter().collect();
        checkpoints.sort_unstable();
        checkpoints.dedup();
        Self {
            checkpoints,
            patience: None,
            hurdles: Vec::new(),
        }
    }

    /// Judges at step 0, and at up to `count` steps from 1 to `steps` evenly spaced in log.
    pub fn log_spaced(steps: usize, count: usize) -> Self {
        let step = |i| (steps as f64).powf(i as f64 / count as f64).round() as usize;
        let between = (0..count).map(step).filter(|&step| step < steps);
        Self::at(between.chain([0, steps]))
    }
}

/// The best checkpoint of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The network at that checkpoint.
    pub network: Network,
    /// The steps taken before it.
    pub stopped_at: usize,
    /// The judged loss there.
    pub validation: f64,
    /// Why training ended, which may be long after.
    pub ending: Ending,
    /// The step and the judged loss of every checkpoint reached.
    pub curve: Vec<(usize, f64)>,
}

impl Trained {
    /// The least judged loss at the start, after half of `steps`, and after all of them.
    pub(crate) fn progress(&self, steps: usize) -> [f64; 3] {
        [0, steps / 2, steps].map(|step| self.least_by(step))
    }

    /// The least judged loss up to `step`. One noisy checkpoint cannot make it rise.
    pub(crate) fn least_by(&self, step: usize) -> f64 {
        let so_far = self.curve.iter().filter(|point| point.0 <= step);
        so_far.map(|point| point.1).fold(f64::INFINITY, f64::min)
    }
}

/// Runs [`train`], and returns the checkpoint at which `judge` was least.
///
/// A run that diverges still returns its best checkpoint, and says so in [`Trained::ending`].
pub fn train_with_stopping(
    mut network: Network,
    loss: &mut dyn Loss,
    rule: &mut dyn UpdateRule,
    stopping: &Stopping,
    mut judge: impl FnMut(usize, &Network) -> f64,
) -> Trained {
    let steps = stopping.checkpoints.last().copied().unwrap_or(0);
    let mut best = Trained {
        network: network.clone(),
        stopped_at: 0,
        validation: f64::INFINITY,
        ending: Ending::Completed,
        curve: Vec::new(),
    };
    best.ending = train(&mut network, loss, rule, steps, |step, network| {
        if stopping.checkpoints.binary_search(&step).is_err() {
            return ControlFlow::Continue(());
        }
        let value = judge(step, network);
        best.curve.push((step, value));
        if value < best.validation {
            best.network.clone_from(network);
            (best.stopped_at, best.validation) = (step, value);
        }
        let latest = best.curve.windows(2).rev();
        let rises = latest.take_while(|pair| pair[1].1 > pair[0].1).count();
        let overfits = 10 * step >= steps && stopping.patience.is_some_and(|most| rises >= most);
        let is_missed = |&(at, loss): &(usize, f64)| at == step && best.validation > loss;
        match overfits || stopping.hurdles.iter().any(is_missed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    });
    best
}
