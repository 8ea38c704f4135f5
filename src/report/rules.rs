//! How an interval becomes a verdict, and the thresholds that the claims are held to.
//!
//! Every rule is a region that the effect should lie in. An interval wholly inside reproduces the
//! claim, one wholly outside does not, and any other settles nothing.

use std::fmt;

use crate::report::statistics::Estimate;

/// Two quantities are on a par within this factor.
pub(crate) const PAR: f64 = 1.5;
/// Densities agree below this total variation. By Pinsker's inequality the paper's final KL,
/// 1.3 × 10⁻⁴, allows 0.008.
pub(crate) const AGREEMENT: f64 = 0.01;
/// Neurons lie off the teacher's if more than this share of Σ|w||θ| does.
pub(crate) const SHARE_OFF_TEACHER: f64 = 0.1;
/// Some neurons have positive weight if they carry more than this share of Σ|w||θ|.
pub(crate) const SHARE_POSITIVE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Reproduced,
    NotReproduced,
    Inconclusive,
    NotComparable,
}

impl Verdict {
    pub const ALL: [Self; 4] = [
        Self::Reproduced,
        Self::NotReproduced,
        Self::Inconclusive,
        Self::NotComparable,
    ];
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Reproduced => "reproduced",
            Self::NotReproduced => "not reproduced",
            Self::Inconclusive => "inconclusive",
            Self::NotComparable => "not comparable",
        })
    }
}

/// What a claim says of an effect.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    Above(f64),
    Below(f64),
    Between(f64, f64),
    /// Our method differs from the paper's in the very thing claimed.
    NotComparable,
}

impl Rule {
    pub fn judge(self, estimate: Estimate) -> Verdict {
        let (low, high) = estimate.interval.unwrap_or((f64::NAN, f64::NAN));
        let (inside, outside) = match self {
            Self::Above(floor) => (low > floor, high <= floor),
            Self::Below(ceiling) => (high < ceiling, low >= ceiling),
            Self::Between(floor, ceiling) => (
                floor <= low && high <= ceiling,
                high < floor || ceiling < low,
            ),
            Self::NotComparable => return Verdict::NotComparable,
        };
        match (inside, outside) {
            (_, true) => Verdict::NotReproduced,
            (true, false) => Verdict::Reproduced,
            (false, false) => Verdict::Inconclusive,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Inconclusive, NotComparable, NotReproduced, Reproduced};
    use super::*;

    #[test]
    fn each_rule_reaches_each_verdict() {
        let cases = [
            (Rule::Above(0.0), [(0.1, 2.0), (-2.0, 0.0), (-0.1, 2.0)]),
            (Rule::Below(1.0), [(0.1, 0.9), (1.1, 2.0), (0.9, 1.1)]),
            (
                Rule::Between(-1.0, 1.0),
                [(0.2, 0.9), (-3.0, -1.1), (-2.0, 2.0)],
            ),
        ];
        for (rule, intervals) in cases {
            let verdicts = intervals.map(|(low, high)| {
                rule.judge(Estimate {
                    effect: (low + high) / 2.0,
                    interval: Some((low, high)),
                })
            });
            assert_eq!(
                verdicts,
                [Reproduced, NotReproduced, Inconclusive],
                "{rule:?}"
            );
            assert_eq!(
                rule.judge(Estimate {
                    effect: 0.5,
                    interval: None
                }),
                Inconclusive
            );
        }
        let clear = Estimate {
            effect: 1.0,
            interval: Some((0.9, 1.1)),
        };
        assert_eq!(Rule::NotComparable.judge(clear), NotComparable);
    }
}
