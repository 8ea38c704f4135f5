//! Dense linear algebra: products, positive-definite systems and eigenvectors.
//!
//! This is the crate's only use of faer. Every call keeps to one thread, so that a result does not
//! depend on how many there are, even in a program that turns on faer's own parallelism.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve;
use faer::{Accum, ColMut, Mat, MatMut, MatRef, Par};

use super::kernel::{Activation, Precision};
use super::matrix::{Matrix, add_scaled};

impl Matrix {
    /// This matrix as a factor of a [`product`]. Its `transpose()` costs nothing.
    pub(crate) fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(self.values(), self.len(), self.width())
    }

    /// The covariance of the rows, when each has the probability given in `masses`.
    pub(crate) fn covariance(&self, masses: &[f64]) -> Self {
        let (mean, mut centred) = (self.weighted_sum(masses), self.clone());
        centred.rows_mut().for_each(|x| add_scaled(x, -1.0, &mean));
        centred.scale_rows(masses.iter().map(|mass| mass.sqrt()));
        product(centred.view().transpose(), centred.view())
    }

    /// The eigenvalues of a symmetric matrix, from the least, and a row for each one's unit
    /// eigenvector. Only the lower triangle is read. `None` if the iteration fails, as it does on a NaN.
    pub(crate) fn eigen(&self) -> Option<(Vec<f64>, Self)> {
        let (size, defaults) = (self.len(), Default::default());
        let (mut values, mut vectors) = (vec![0.0; size], Mat::zeros(size, size));
        let room = self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, SEQ, defaults);
        let (s, u) = (ColMut::from_slice_mut(&mut values), Some(vectors.as_mut()));
        let (s, room) = (s.as_diagonal_mut(), &mut MemBuffer::new(room));
        let ending = self_adjoint_evd(self.view(), s, u, SEQ, MemStack::new(room), defaults);
        reset_vector_registers();
        ending.ok()?;
        Some((values, Self::from_fn(size, size, |i, j| vectors[(j, i)])))
    }
}

const SEQ: Par = Par::Seq;

/// The matrix product of two [views](Matrix::view).
pub(crate) fn product(left: MatRef<f64>, right: MatRef<f64>) -> Matrix {
    let mut out = Matrix::zeros(left.nrows(), right.ncols());
    let target = MatMut::from_row_major_slice_mut(out.values_mut(), left.nrows(), right.ncols());
    matmul(target, Accum::Replace, left, right, 1.0, SEQ);
    reset_vector_registers();
    out
}

/// A positive-definite matrix A, factored as LLᵀ so that systems in it are cheap to solve.
pub(crate) struct Cholesky(Mat<f64>);

impl Cholesky {
    /// Factors the symmetric `matrix`, with `diagonal` applied to each entry of its diagonal, for
    /// instance to add a ridge. Only the lower triangle is read. `None` if it is not positive definite.
    pub fn new(matrix: &Matrix, diagonal: impl Fn(f64) -> f64) -> Option<Self> {
        let (size, defaults) = (matrix.len(), Default::default());
        let mut factor = matrix.view().to_owned();
        (0..size).for_each(|i| factor[(i, i)] = diagonal(factor[(i, i)]));
        let room = llt::factor::cholesky_in_place_scratch::<f64>(size, SEQ, defaults);
        let (room, as_it_is) = (&mut MemBuffer::new(room), Default::default());
        let room = MemStack::new(room);
        let ending = llt::factor::cholesky_in_place(factor.as_mut(), as_it_is, SEQ, room, defaults);
        reset_vector_registers();
        ending.ok().map(|_| Self(factor))
    }

    /// A⁻¹b. `sides` may hold several b, one after another, and the solutions come in the same way.
    pub fn solve(&self, sides: &[f64]) -> Vec<f64> {
        let (size, mut solved) = (self.0.nrows(), sides.to_vec());
        let count = sides.len() / size.max(1);
        let mut columns = MatMut::from_column_major_slice_mut(&mut solved, size, count);
        triangular_solve::solve_lower_triangular_in_place(self.0.as_ref(), columns.as_mut(), SEQ);
        triangular_solve::solve_upper_triangular_in_place(self.0.transpose(), columns, SEQ);
        reset_vector_registers();
        solved
    }
}

/// faer leaves the upper halves of the vector registers in use, which slows the scalar `f64::exp`
/// thirtyfold. A return from the vector kernel clears them.
fn reset_vector_registers() {
    let one = Matrix::zeros(1, 1);
    std::hint::black_box(Precision::Double.sum(Activation::Ramp, &one, &one, &one));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_cases_match_values_worked_by_hand() {
        let close = |found: &[f64], expected: &[f64]| {
            assert_eq!(found.len(), expected.len());
            let mut pairs = found.iter().zip(expected);
            assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-14), "{found:?}");
        };
        // The entry above the diagonal must not be read.
        let matrix = Matrix::from_rows(2, [[2.0, 99.0], [1.0, 2.0]]);
        let (values, vectors) = matrix.eigen().unwrap();
        close(&values, &[1.0, 3.0]);
        let product_of = |i: usize| vectors.row(i)[0] * vectors.row(i)[1];
        close(&[product_of(0), product_of(1)], &[-0.5, 0.5]);

        let ridged = Cholesky::new(&matrix, |entry| entry + 1.0).unwrap();
        close(&ridged.solve(&[4.0, 4.0, 3.0, 1.0]), &[1.0, 1.0, 1.0, 0.0]);
        assert!(Cholesky::new(&matrix, |entry| entry - 1.5).is_none());

        let rows = Matrix::from_rows(2, [[1.0, 0.0], [5.0, -8.0]]);
        let covariance = rows.covariance(&[0.25, 0.75]);
        close(covariance.values(), &[3.0, -6.0, -6.0, 12.0]);
    }
}
