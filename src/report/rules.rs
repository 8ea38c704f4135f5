//! How an interval becomes a verdict.
//!
//! A rule is a region that the effect should lie in. If the whole interval is inside, the statement
//! holds. If all of it is outside, the statement fails. Anything else settles nothing.

use super::markdown::NONE;
use super::statistics::Estimate;

/// Where a statement says that an effect lies.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    Above(f64),
    Below(f64),
    Between(f64, f64),
    /// The effect is shown, but not judged.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Holds,
    Fails,
    Inconclusive,
    Unjudged,
}

impl Rule {
    pub fn judge(self, estimate: Estimate) -> Verdict {
        // Every comparison with NaN is false, so an effect without an interval is inconclusive.
        let (low, high) = estimate.interval.unwrap_or((f64::NAN, f64::NAN));
        let (inside, outside) = match self {
            Self::Above(floor) => (low > floor, high <= floor),
            Self::Below(ceiling) => (high < ceiling, low >= ceiling),
            Self::Between(from, to) => (from <= low && high <= to, high < from || to < low),
            Self::None => return Verdict::Unjudged,
        };
        match (inside, outside) {
            (_, true) => Verdict::Fails,
            (true, false) => Verdict::Holds,
            (false, false) => Verdict::Inconclusive,
        }
    }
}

/// Who made a statement. Only the paper's can be *reproduced*; ours are *supported*.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Whose {
    Paper,
    Ours,
}

impl Verdict {
    pub fn word(self, whose: Whose) -> &'static str {
        match (self, whose) {
            (Self::Holds, Whose::Paper) => "reproduced",
            (Self::Holds, Whose::Ours) => "supported",
            (Self::Fails, Whose::Paper) => "not reproduced",
            (Self::Fails, Whose::Ours) => "not supported",
            (Self::Inconclusive, _) => "inconclusive",
            // A claim goes unjudged where our method differs from the paper's in the very thing claimed.
            (Self::Unjudged, Whose::Paper) => "not comparable",
            (Self::Unjudged, Whose::Ours) => NONE,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Fails, Holds, Inconclusive, Unjudged};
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
            assert_eq!(verdicts, [Holds, Fails, Inconclusive], "{rule:?}");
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
        assert_eq!(Rule::None.judge(clear), Unjudged);
    }
}
