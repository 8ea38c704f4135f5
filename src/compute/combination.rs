//! A linear combination of a matrix's rows, in vector instructions, for callers that have only one
//! vector at a time and so cannot fill a tile of the kernel.

use super::instructions::chosen;
use super::matrix::{Matrix, add_scaled};

/// The sums that are kept in registers at once.
pub(crate) const LANES: usize = 16;

/// y ← y + Σᵢ factorᵢ·rowᵢ. Each sum is added up in the same order under any instruction set.
pub(crate) fn add_rows(y: &mut [f64], factors: &[f64], rows: &Matrix) {
    let (blocks, end) = y.as_chunks_mut::<LANES>();
    let done = LANES * blocks.len();
    let (values, width) = (rows.values(), rows.width());
    chosen().dispatch(
        #[inline(always)]
        || {
            // Counted loops, since iterators would stay calls.
            for block in 0..blocks.len() {
                let mut sums = blocks[block];
                for i in 0..factors.len() {
                    let row = &values[i * width + LANES * block..][..LANES];
                    for lane in 0..LANES {
                        sums[lane] += factors[i] * row[lane];
                    }
                }
                blocks[block] = sums;
            }
        },
    );
    if !end.is_empty() {
        (rows.rows().zip(factors)).for_each(|(row, factor)| add_scaled(end, *factor, &row[done..]));
    }
}
