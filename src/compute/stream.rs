//! Seeded randomness, one stream for each unit of work.

use std::fmt::Display;

use rand::{Rng, RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use sha2::{Digest, Sha256};

/// A reproducible source of random numbers, which can name further, independent ones.
///
/// A child depends on its parent's name and its own label, never on how much the parent has
/// drawn. So a run's randomness follows from what the run is, whichever thread takes it.
///
/// ```
/// use shallow_ebm::Stream;
///
/// let mut root = Stream::new(7);
/// let before = root.child("data").uniform();
/// root.normal();
/// assert_eq!(root.child("data").uniform(), before);
/// assert_ne!(root.child("test").uniform(), before);
/// ```
#[derive(Clone, Debug)]
pub struct Stream {
    name: [u8; 32],
    generator: Xoshiro256PlusPlus,
}

impl Stream {
    /// The root stream of a seed.
    pub fn new(seed: u64) -> Self {
        Self::named(Sha256::digest(seed.to_le_bytes()).into())
    }

    /// The independent stream called `label` under this one.
    pub fn child(&self, label: impl Display) -> Self {
        let hash = Sha256::new_with_prefix(self.name).chain_update(label.to_string());
        Self::named(hash.finalize().into())
    }

    /// A new stream for work in parallel, which differs from call to call.
    pub(crate) fn fork(&mut self) -> Self {
        Self::new(self.generator.random())
    }

    fn named(name: [u8; 32]) -> Self {
        let generator = Xoshiro256PlusPlus::from_seed(name);
        Self { name, generator }
    }

    /// A uniform draw from [0, 1).
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        // As `rand` makes it, but that would stay a call.
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    #[inline]
    pub(super) fn bits(&mut self) -> u64 {
        self.generator.next_u64()
    }

    /// A standard normal draw.
    #[inline]
    pub fn normal(&mut self) -> f64 {
        self.draw(StandardNormal)
    }

    /// A uniform draw from 0, 1, …, `bound` − 1.
    ///
    /// # Panics
    /// If `bound` is zero.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        self.generator.random_range(0..bound)
    }

    /// Moves a uniform choice of `count` items, in uniform order, to the front.
    pub fn shuffle_front<T>(&mut self, items: &mut [T], count: usize) {
        for place in 0..count.min(items.len()) {
            items.swap(place, place + self.below(items.len() - place));
        }
    }

    /// The numbers below `count`, in uniform order.
    pub(crate) fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut order = Vec::from_iter(0..count);
        self.shuffle_front(&mut order, count);
        order
    }

    /// A draw from any law of `rand_distr`.
    #[inline]
    pub(crate) fn draw<T>(&mut self, law: impl rand_distr::Distribution<T>) -> T {
        self.generator.sample(law)
    }
}
