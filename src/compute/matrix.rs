//! A list of equally long vectors, and the arithmetic of single vectors.

use std::slice::{ChunksExact, ChunksExactMut};

/// Vectors of one length, stored row after row: points, neurons or gradients.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    width: usize,
    values: Vec<f64>,
}

impl Matrix {
    /// Cuts `values` into rows of `width`.
    ///
    /// # Panics
    /// If `width` is zero or does not divide the number of values.
    pub fn new(width: usize, values: Vec<f64>) -> Self {
        let count = values.len();
        let fills_rows = width > 0 && count.is_multiple_of(width);
        assert!(fills_rows, "{count} values do not fill rows of {width}");
        Self { width, values }
    }

    /// `rows` rows of `width` zeros.
    pub fn zeros(rows: usize, width: usize) -> Self {
        Self::new(width, vec![0.0; rows * width])
    }

    /// The matrix that has `entry(i, j)` in row i and column j.
    pub(crate) fn from_fn(rows: usize, width: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let entries = (0..rows * width).map(|place| entry(place / width, place % width));
        Self::new(width, entries.collect())
    }

    /// Collects rows.
    ///
    /// # Panics
    /// If a row's length is not `width`.
    pub fn from_rows(width: usize, rows: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Self {
        let rows = rows.into_iter();
        let mut values = Vec::with_capacity(rows.size_hint().0 * width);
        for row in rows {
            assert_eq!(row.as_ref().len(), width, "rows differ in length");
            values.extend_from_slice(row.as_ref());
        }
        Self::new(width, values)
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    /// Whether there is no row.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The length of each row.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// One row, counted from 0.
    #[inline]
    pub fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.width..][..self.width]
    }

    /// One row, to change.
    #[inline]
    pub fn row_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.values[index * self.width..][..self.width]
    }

    /// The rows in order.
    #[inline]
    pub fn rows(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(self.width)
    }

    /// The rows in order, to change.
    #[inline]
    pub fn rows_mut(&mut self) -> ChunksExactMut<'_, f64> {
        self.values.chunks_exact_mut(self.width)
    }

    /// Every value, row after row.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Every value, to change.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// Every value, without a copy.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }

    /// The rows at `indices`, in that order.
    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        Self::from_rows(self.width, indices.into_iter().map(|i| self.row(i)))
    }

    /// The first `count` rows, or all if there are fewer.
    pub(crate) fn first(&self, count: usize) -> Self {
        self.select(0..count.min(self.len()))
    }

    /// Σ `factor`·x over the rows x.
    pub(crate) fn sum_of_rows(&self, factor: f64) -> Vec<f64> {
        self.weighted_sum(&vec![factor; self.len()])
    }

    /// A copy with `last` appended to every row.
    pub(crate) fn with_column(&self, last: f64) -> Self {
        let mut wider = Self::new(self.width + 1, vec![last; self.len() * (self.width + 1)]);
        for (new, old) in wider.rows_mut().zip(self.rows()) {
            new[..self.width].copy_from_slice(old);
        }
        wider
    }

    /// The inner product of each row with `x`: this matrix times a vector.
    pub(crate) fn dots(&self, x: &[f64]) -> Vec<f64> {
        assert_eq!(x.len(), self.width, "the vector has the wrong length");
        self.rows().map(|row| dot(row, x)).collect()
    }

    /// The sum of the rows, each times its own factor: the transpose times a vector.
    pub(crate) fn weighted_sum(&self, factors: &[f64]) -> Vec<f64> {
        assert_eq!(factors.len(), self.len(), "each row needs a factor");
        let mut sum = vec![0.0; self.width];
        (self.rows().zip(factors)).for_each(|(row, &factor)| add_scaled(&mut sum, factor, row));
        sum
    }

    /// Multiplies every value by `factor`.
    pub(crate) fn scale(&mut self, factor: f64) {
        self.values.iter_mut().for_each(|value| *value *= factor);
    }

    /// Multiplies each row by its own factor.
    pub(crate) fn scale_rows(&mut self, factors: impl IntoIterator<Item = f64>) {
        for (row, factor) in self.rows_mut().zip(factors) {
            for value in row {
                *value *= factor;
            }
        }
    }
}

/// x·y, over the shorter of the two.
#[inline]
pub fn dot(x: &[f64], y: &[f64]) -> f64 {
    // Counted loops, here and below: without link-time optimisation `zip` and `sum` stay calls.
    let mut sum = -0.0;
    for i in 0..x.len().min(y.len()) {
        sum += x[i] * y[i];
    }
    sum
}

/// |x|.
#[inline]
pub fn norm(x: &[f64]) -> f64 {
    dot(x, x).sqrt()
}

/// x ← x/|x|. The zero vector stays as it is.
#[inline]
pub fn normalize(x: &mut [f64]) {
    let length = norm(x);
    if length > 0.0 {
        let inverse = length.recip();
        x.iter_mut().for_each(|value| *value *= inverse);
    }
}

/// y ← y + factor·x.
#[inline]
pub fn add_scaled(y: &mut [f64], factor: f64, x: &[f64]) {
    for i in 0..x.len().min(y.len()) {
        y[i] += factor * x[i];
    }
}

/// Removes from `x` its part along the unit vector `axis`: one step of Gram–Schmidt.
#[inline]
pub(crate) fn take_out(x: &mut [f64], axis: &[f64]) {
    add_scaled(x, -dot(x, axis), axis);
}

/// |x − y|.
pub(crate) fn distance(x: &[f64], y: &[f64]) -> f64 {
    let squares = x.iter().zip(y).map(|(x, y)| (x - y) * (x - y));
    squares.sum::<f64>().sqrt()
}
