//! Minibatches, the "noisy estimates" that Algorithm 1 allows.

use crate::compute::Stream;

/// Chooses a fresh subset of the data for each step, without replacement.
#[derive(Clone, Debug)]
pub struct Batches {
    order: Vec<usize>,
    size: usize,
    stream: Stream,
}

impl Batches {
    /// Batches of `size` out of `total` points, or of them all if there are no more.
    ///
    /// # Panics
    /// If `size` is zero.
    pub fn of(total: usize, size: usize, stream: Stream) -> Self {
        assert!(size > 0, "a batch needs at least one point");
        Self {
            order: (0..total).collect(),
            size: size.min(total),
            stream,
        }
    }

    /// `None` if a batch would hold every point, so that the caller need copy nothing.
    pub(crate) fn new(total: usize, size: Option<usize>, stream: Stream) -> Option<Self> {
        size.filter(|&size| size < total)
            .map(|size| Self::of(total, size, stream))
    }

    /// The indices of the next batch.
    pub fn draw(&mut self) -> impl Iterator<Item = usize> {
        self.stream.shuffle_front(&mut self.order, self.size);
        self.order[..self.size].iter().copied()
    }
}
