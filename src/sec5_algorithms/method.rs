//! A method: all that an experiment must know of a way to train.

use std::fmt;

use super::{Loss, Recipe, Space};
use crate::compute::Stream;
use crate::sec3_setting::{Energy, Points};

/// How far a sample is from a model, in a method's own terms. The recipe gives its settings, such
/// as a bandwidth, and the stream any randomness that it needs.
pub type Discrepancy = fn(&Points, &dyn Energy, &Recipe, Stream) -> f64;

/// A way to train an energy: a loss, with its name, its defaults and its test metric.
///
/// Only the name and the loss must be given. A method of your own joins an experiment through
/// [`Variant::with_method`](crate::runner::Variant::with_method), and is then tuned, recorded and
/// drawn like the built-in ones. `examples/own_loss.rs` shows one.
pub trait Method: Send + Sync {
    /// Its spelling in files: up to 24 small letters, digits, `-` and `_`, the first a letter.
    fn name(&self) -> &str;

    /// The loss on `data`. All of its randomness must come from `stream`.
    fn loss<'a>(&self, data: &'a Points, recipe: &Recipe, stream: Stream) -> Box<dyn Loss + 'a>;

    /// The steps and the grid where an experiment sets none: those of MLE, unless overridden.
    fn defaults(&self) -> Recipe {
        Recipe::likelihood()
    }

    /// Its own test metric, if it has one beside the KL. It is measured under the
    /// [`defaults`](Self::defaults), and gets a panel in the picture.
    fn discrepancy(&self) -> Option<Discrepancy> {
        None
    }

    /// Its loss on validation data, which chooses among its models. Without one, the likelihood does.
    fn held_out_loss(&self) -> Option<Discrepancy> {
        self.discrepancy()
    }

    /// Which of the [`Recipe::OWN_KEYS`] its loss reads. Changing one of the others retrains nothing.
    fn own_keys(&self) -> &[&str] {
        Recipe::OWN_KEYS
    }

    /// What it costs with `neurons` neurons in `dimension` coordinates.
    fn cost(&self, recipe: &Recipe, _space: Space, neurons: usize, _dimension: usize) -> Cost {
        Cost::of_step(4.0 * recipe.batch_size as f64 * neurons as f64)
    }
}

impl fmt::Debug for dyn Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A rough cost, counted in inner products of two points. It orders the work, shares it out and
/// bounds it, and never changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cost {
    /// Of one step of Algorithm 1.
    pub step: f64,
    /// Of the discrepancy, for each point of its sample.
    pub per_point: f64,
    /// Of the discrepancy, for each pair of points.
    pub per_pair: f64,
    /// The vectors of D numbers that the loss holds, beside its batch.
    pub vectors_held: f64,
}

impl Cost {
    /// So many inner products a step, and nothing else.
    pub fn of_step(step: f64) -> Self {
        Self {
            step,
            ..Self::default()
        }
    }
}
