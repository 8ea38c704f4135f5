//! Minibatches, the "noisy estimates" that Algorithm 1 allows.

use crate::compute::Stream;

/// Chooses a fresh subset of the data for each step, without replacement.
pub(crate) struct Batches {
    order: Vec<usize>,
    size: usize,
    stream: Stream,
}

impl Batches {
    /// Batches of `size` out of `total` points, or `None` if a batch would hold them all.
    pub fn new(total: usize, size: Option<usize>, stream: Stream) -> Option<Self> {
        let size = size.filter(|&size| size < total)?;
        Some(Self {
            order: (0..total).collect(),
            size,
            stream,
        })
    }

    /// The indices of the next batch.
    pub fn draw(&mut self) -> impl Iterator<Item = usize> {
        self.stream.shuffle_front(&mut self.order, self.size);
        self.order[..self.size].iter().copied()
    }
}
