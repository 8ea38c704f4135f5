//! The search for a jump in a teacher's energy.
//!
//! Stein's identity (Lemma 5) integrates by parts, so it holds only for a continuous density. Where
//! the energy jumps, the score does not show it. The teacher then has a discrepancy from its own
//! sample, and a Stein loss leads students away from it.

use std::f64::consts::TAU;

use crate::compute::{Matrix, Stream, normalize};
use crate::sec3_setting::{Checked, GibbsMeasure, Points};

/// Great circles through draws from the teacher, and the arcs that each is cut into.
const CIRCLES: usize = 48;
const ARCS: usize = 64;
/// Each round keeps a quarter of an arc, and the last are 10⁻¹² long.
const ROUNDS: usize = 18;
/// A smaller jump changes the density by less than a thousandth.
const LEAST_JUMP: f64 = 1e-3;

/// A point, for a message.
pub(super) fn place(x: &[f64]) -> String {
    let first = Vec::from_iter(x.iter().take(8).map(|x| format!("{x:.3}")));
    format!("x1, x2, … = {}", first.join(", "))
}

/// A jump of the energy, in words, if one is found.
///
/// Closes in on the part of each arc whose rise is least like its neighbours'. Only across a jump
/// does the rise stay as the arc shrinks.
pub(super) fn find_jump(teacher: &GibbsMeasure) -> Checked<Option<String>> {
    let (f, mut stream) = (teacher.energy(), Stream::new(0).child("jumps"));
    let draws = teacher.sample(CIRCLES, &mut stream)?;
    let mut tangents = Points::uniform(CIRCLES, f.dimension(), &mut stream).into_matrix();
    draws.project_on_tangents(&mut tangents);
    tangents.rows_mut().for_each(normalize);
    for (x, tangent) in draws.rows().zip(tangents.rows()) {
        let at = |angle: f64| {
            let (sin, cos) = angle.sin_cos();
            Vec::from_iter(x.iter().zip(tangent).map(|(x, t)| cos * x + sin * t))
        };
        let mut length = TAU / ARCS as f64;
        let mut arcs = Vec::from_iter((0..ARCS).map(|arc| (arc as f64 * length, 0.0)));
        for _ in 0..ROUNDS {
            length /= 4.0;
            let quarters =
                |&(start, _): &(f64, f64)| (0..5).map(move |k| start + f64::from(k) * length);
            let ends = arcs.iter().flat_map(quarters);
            let energies = f.energies(&Matrix::from_rows(f.dimension(), ends.map(at)));
            for ((start, rise), ends) in arcs.iter_mut().zip(energies.chunks(5)) {
                let oddness =
                    |k: &usize| (ends[k + 1] - ends[*k] - (ends[4] - ends[0]) / 4.0).abs();
                let oddest = (0..4).max_by(|a, b| oddness(a).total_cmp(&oddness(b)));
                let k = oddest.expect("four quarters");
                (*start, *rise) = (*start + k as f64 * length, ends[k + 1] - ends[k]);
            }
        }
        if let Some((angle, rise)) = arcs.into_iter().find(|(_, rise)| rise.abs() > LEAST_JUMP) {
            let (height, at) = (rise.abs(), place(&at(angle)));
            return Ok(Some(format!("jumps by {height:.3} at {at}")));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sec6_experiments::tests::target;

    #[test]
    fn a_jump_of_a_thousandth_is_found_on_a_steep_slope_and_placed() {
        let jump = |height: f64| {
            let f =
                move |x: &[f64]| 9.0 * x[1] + (x[2] - 0.1).abs() + height * f64::from(x[0] > 0.3);
            target(3, f).jump().unwrap()
        };
        assert!(
            jump(-0.25)
                .unwrap()
                .starts_with("jumps by 0.250 at x1, x2, … = 0.300, ")
        );
        assert_eq!(
            [0.0012, 0.0008].map(|height| jump(height).is_some()),
            [true, false]
        );
        assert_eq!(place(&[0.5; 20]).matches("0.500").count(), 8);
    }
}
