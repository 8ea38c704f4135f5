//! Thousands of polynomials at once, each a product of a few factors from one short table.
//!
//! Products that begin with the same factors share them, as a tree. Then each further polynomial
//! costs one multiply-add a point, both for a weighted sum of the polynomials and for their
//! weighted sums over points. As in `packed`, fixed parts of the points are summed apart.

// As in `tile`: counted loops unroll into registers, and closures would lose the instruction set.
#![allow(clippy::needless_range_loop)]

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};

use super::instructions::chosen;
use super::lanes::{Aligned, Real};
use super::threads::{PART, in_parts};
use super::tile::{Rows, load_tile};
use super::{Matrix, Precision};

/// Vectors of points at a time. Two such strips fit in the sixteen registers of AVX2.
const VECTORS: usize = 6;

type Strip<T, S> = [<T as Real>::Vector<S>; VECTORS];

/// A step of the recurrence that fills the table F of factors. F\[0\] is 1, and step i, on coordinate j, gives
///
/// > F\[i + 1\] = rise·xⱼ·F\[last\] − fall·(x₀² + … + xⱼ²)·F\[before\].
#[derive(Debug, PartialEq)]
pub(crate) struct Factor {
    pub coordinate: usize,
    pub last: usize,
    pub before: usize,
    pub rise: f64,
    pub fall: f64,
}

/// A product that several polynomials share: F\[factor\] times its parent. The parent is the latest
/// branch of one less depth, or 1 at depth 0.
#[derive(Debug, PartialEq)]
pub(crate) struct Branch {
    pub depth: usize,
    pub factor: usize,
    /// (i, p) for each polynomial p that is this product times F\[i\].
    pub leaves: Vec<(u32, u32)>,
}

/// Polynomials numbered from 0 to `count`, with their branches in depth-first order.
#[derive(Debug, PartialEq)]
pub(crate) struct Products {
    pub count: usize,
    pub factors: Vec<Factor>,
    pub branches: Vec<Branch>,
}

/// What is summed over.
#[derive(Clone, Copy)]
pub(super) enum Over<'a> {
    Polynomials(&'a [f64]),
    Points(&'a [f64]),
}

impl Products {
    /// Σₚ cₚ Yₚ(x) at each point.
    pub fn values(&self, coefficients: &[f64], points: &Matrix, precision: Precision) -> Vec<f64> {
        assert_eq!(coefficients.len(), self.count);
        self.sum(chosen(), Over::Polynomials(coefficients), points, precision)
    }

    /// Σₓ w(x) Yₚ(x) for each polynomial.
    pub fn moments(&self, weights: &[f64], points: &Matrix, precision: Precision) -> Vec<f64> {
        assert_eq!(weights.len(), points.len());
        self.sum(chosen(), Over::Points(weights), points, precision)
    }

    pub(super) fn sum(&self, arch: Arch, over: Over, x: &Matrix, precision: Precision) -> Vec<f64> {
        let (width, starts) = (x.width(), (0..x.len()).step_by(PART).collect());
        let parts = in_parts(starts, x.len() * (self.count + 20 * width), &|start| {
            let values = &x.values()[start * width..x.len().min(start + PART) * width];
            let rows = Rows { values, width };
            match precision {
                Precision::Single => arch.dispatch(Pass(self, over, rows, start, 0f32)),
                Precision::Double => arch.dispatch(Pass(self, over, rows, start, 0f64)),
            }
        });
        match over {
            Over::Polynomials(_) => parts.concat(),
            Over::Points(_) => Matrix::from_rows(self.count, parts).sum_of_rows(1.0),
        }
    }

    /// The gradient of Σₚ cₚ Yₚ at one point, by the chain rule from the leaves back to x.
    pub fn gradient(&self, coefficients: &[f64], x: &[f64]) -> Vec<f64> {
        let mut squares = Vec::from_iter(x.iter().map(|x| x * x));
        (1..x.len()).for_each(|j| squares[j] += squares[j - 1]);
        let mut table = vec![1.0];
        for f in &self.factors {
            let j = f.coordinate;
            table.push(f.rise * x[j] * table[f.last] - f.fall * squares[j] * table[f.before]);
        }
        let mut stack = vec![1.0; x.len() + 2];
        let parents = self.branches.iter().map(|branch| {
            stack[branch.depth + 1] = stack[branch.depth] * table[branch.factor];
            stack[branch.depth]
        });
        let parents: Vec<f64> = parents.collect();

        // Backwards, `stack` holds the sum that multiplies the next branch of each depth.
        stack.fill(0.0);
        let mut slopes = vec![0.0; table.len()];
        for (branch, parent) in self.branches.iter().zip(parents).rev() {
            let product = parent * table[branch.factor];
            let mut rest = std::mem::take(&mut stack[branch.depth + 1]);
            for &(i, p) in &branch.leaves {
                rest += coefficients[p as usize] * table[i as usize];
                slopes[i as usize] += coefficients[p as usize] * product;
            }
            slopes[branch.factor] += parent * rest;
            stack[branch.depth] += table[branch.factor] * rest;
        }
        let (mut gradient, mut in_squares) = (vec![0.0; x.len()], vec![0.0; x.len()]);
        for (i, f) in self.factors.iter().enumerate().rev() {
            let (j, slope) = (f.coordinate, slopes[i + 1]);
            gradient[j] += slope * f.rise * table[f.last];
            in_squares[j] -= slope * f.fall * table[f.before];
            slopes[f.last] += slope * f.rise * x[j];
            slopes[f.before] -= slope * f.fall * squares[j];
        }
        let mut later = 0.0;
        for j in (0..x.len()).rev() {
            later += in_squares[j];
            gradient[j] += 2.0 * x[j] * later;
        }
        gradient
    }
}

/// A part of the points, and the place of its first. The last field only names the precision.
struct Pass<'a, T>(&'a Products, Over<'a>, Rows<'a, f64>, usize, T);

impl<T: Real> WithSimd for Pass<'_, T> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let Self(products, over, points, start, _) = self;
        let (width, height) = (points.width, size_of::<Strip<T, S>>() / size_of::<T>());
        let mut storage = Aligned::<T>::zeros((3 * width + products.factors.len() + 3) * height);
        let (x, rest) = cast_slice_mut::<T, Strip<T, S>>(&mut storage).split_at_mut(width);
        let (squares, rest) = rest.split_at_mut(width);
        let (stack, table) = rest.split_at_mut(width + 2);
        table[0] = [T::constant(simd, 1.0); VECTORS];
        stack[0] = table[0];

        let leaves = || products.branches.iter().flat_map(|branch| &branch.leaves);
        let in_order = |c: &[f64]| leaves().map(|&(_, p)| T::nearest(c[p as usize])).collect();
        let (mut out, ordered): (Vec<f64>, Vec<T>) = match over {
            Over::Polynomials(c) => (Vec::with_capacity(points.len()), in_order(c)),
            Over::Points(_) => (vec![0.0; products.count], Vec::new()),
        };
        let mut moments = Aligned::<T>::zeros(out.len() * height / VECTORS);

        for (index, rows) in points.values.chunks(height * width).enumerate() {
            load_tile::<T, _>(rows, x);
            fill_table::<T, S>(simd, &products.factors, x, squares, table);
            let walk = Walk::<T, S> { simd, table, stack };
            if let Over::Points(weights) = over {
                walk.stack[0] = Strip::<T, S>::zeroed();
                let lanes = cast_slice_mut::<_, T>(&mut walk.stack[0]).iter_mut();
                for (lane, &weight) in lanes.zip(&weights[start + index * height..]) {
                    *lane = T::nearest(weight);
                }
                walk.add_moments(&products.branches, cast_slice_mut(&mut moments));
            } else {
                let sum = walk.values(&products.branches, &ordered);
                let lanes = &cast_slice::<_, T>(&sum)[..rows.len() / width];
                out.extend(lanes.iter().map(|&value| value.into()));
            }
        }
        for (lanes, &(_, p)) in moments.chunks_exact(height / VECTORS).zip(leaves()) {
            out[p as usize] = lanes.iter().map(|&lane| lane.into()).sum();
        }
        out
    }
}

#[inline(always)]
fn fill_table<T: Real, S: Simd>(
    simd: S,
    factors: &[Factor],
    x: &[Strip<T, S>],
    squares: &mut [Strip<T, S>],
    table: &mut [Strip<T, S>],
) {
    let mut sum = Strip::<T, S>::zeroed();
    for (x, square) in x.iter().zip(&mut *squares) {
        for r in 0..VECTORS {
            sum[r] = T::mul_add(simd, x[r], x[r], sum[r]);
        }
        *square = sum;
    }
    for (i, f) in factors.iter().enumerate() {
        let (rise, fall) = (T::constant(simd, f.rise), T::constant(simd, -f.fall));
        let mut entry = x[f.coordinate];
        for r in 0..VECTORS {
            entry[r] = T::mul(simd, entry[r], rise);
        }
        if f.last != 0 {
            for r in 0..VECTORS {
                let falling = T::mul(simd, squares[f.coordinate][r], fall);
                let lower = T::mul(simd, falling, table[f.before][r]);
                entry[r] = T::mul_add(simd, entry[r], table[f.last][r], lower);
            }
        }
        table[i + 1] = entry;
    }
}

/// One walk through the tree, for one strip of points.
struct Walk<'a, T: Real, S: Simd> {
    simd: S,
    table: &'a [Strip<T, S>],
    /// The latest product at each depth.
    stack: &'a mut [Strip<T, S>],
}

impl<T: Real, S: Simd> Walk<'_, T, S> {
    /// The product of a branch, which it also leaves on the stack for those below.
    #[inline(always)]
    fn descend(&mut self, branch: &Branch) -> Strip<T, S> {
        let mut product = self.stack[branch.depth];
        for r in 0..VECTORS {
            product[r] = T::mul(self.simd, product[r], self.table[branch.factor][r]);
        }
        self.stack[branch.depth + 1] = product;
        product
    }

    /// Σₚ cₚ Yₚ, for coefficients in the order of the leaves.
    #[inline(always)]
    fn values(mut self, branches: &[Branch], coefficients: &[T]) -> Strip<T, S> {
        let (simd, mut total, mut done) = (self.simd, Strip::<T, S>::zeroed(), 0);
        for branch in branches {
            let mut sum = Strip::<T, S>::zeroed();
            let coefficients = &coefficients[done..][..branch.leaves.len()];
            for leaf in 0..coefficients.len() {
                let entry = &self.table[branch.leaves[leaf].0 as usize];
                let coefficient = T::splat(simd, coefficients[leaf]);
                for r in 0..VECTORS {
                    sum[r] = T::mul_add(simd, entry[r], coefficient, sum[r]);
                }
            }
            done += branch.leaves.len();
            let product = self.descend(branch);
            for r in 0..VECTORS {
                total[r] = T::mul_add(simd, product[r], sum[r], total[r]);
            }
        }
        total
    }

    /// Adds each polynomial, times the weights at the bottom of the stack, to its moment.
    #[inline(always)]
    fn add_moments(mut self, branches: &[Branch], moments: &mut [T::Vector<S>]) {
        let (simd, mut done) = (self.simd, 0);
        for branch in branches {
            let product = self.descend(branch);
            let moments = &mut moments[done..][..branch.leaves.len()];
            for leaf in 0..moments.len() {
                let entry = &self.table[branch.leaves[leaf].0 as usize];
                let mut sum = T::mul(simd, entry[0], product[0]);
                for r in 1..VECTORS {
                    sum = T::mul_add(simd, entry[r], product[r], sum);
                }
                moments[leaf] = T::add(simd, moments[leaf], sum);
            }
            done += branch.leaves.len();
        }
    }
}
