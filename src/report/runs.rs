//! Rows picked from a table of runs: the whole table, a curve, or one cell.
//!
//! A *cell* is the repetitions of one setting in one space. A *curve* is the cells that differ in
//! their position on one axis alone. A run that diverged counts like any other.

use super::repeated::Repeated;
use super::statistics::{Estimate, Sample, unpaired_difference};
use crate::plot::names::{groups, range};
use crate::sec5_algorithms::Space;
use crate::sec6_experiments::{RunRow, Warning, XAxis};

/// Some rows of a table of runs.
#[derive(Clone)]
pub(crate) struct Runs<'a>(Vec<&'a RunRow>);

impl<'a> Runs<'a> {
    /// All of `rows`. A run that is listed twice counts once.
    pub fn new(rows: &'a [RunRow]) -> Self {
        let cells = Self(rows.iter().collect()).cells().into_iter();
        let copies = cells.flat_map(|cell| cell.split(|run| run.repetition));
        Self(copies.map(|copies| copies.head()).collect())
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a RunRow> + Clone {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first run, which stands for whatever they all share. There must be one.
    pub fn head(&self) -> &'a RunRow {
        self.0[0]
    }

    pub fn only(&self, keep: impl Fn(&RunRow) -> bool) -> Self {
        Self(self.iter().filter(|run| keep(run)).collect())
    }

    /// The runs of F1 and those of F2.
    pub fn spaces(&self) -> [Self; 2] {
        [Space::F1, Space::F2].map(|space| self.only(|run| run.space == space))
    }

    /// The runs gathered by a key, in order of first appearance. No group is empty.
    pub fn split<K: PartialEq>(&self, key: impl Fn(&'a RunRow) -> K) -> Vec<Self> {
        let groups = groups(self.iter(), |&run| key(run));
        groups.into_iter().map(Self).collect()
    }

    pub fn cells(&self) -> Vec<Self> {
        self.split(|run| (run.space, run.place()))
    }

    pub fn curves(&self, axis: XAxis) -> Vec<Self> {
        self.split(|run| (run.space, run.place().ignoring(axis)))
    }

    /// The runs that lie farthest along an axis.
    pub fn last(&self, axis: XAxis) -> Self {
        let end = self.iter().map(|run| run.place().x(axis)).reduce(f64::max);
        self.only(|run| Some(run.place().x(axis)) == end)
    }

    /// Their positions on an axis in words, as in "100 to 3000".
    pub fn extent(&self, axis: XAxis) -> String {
        range(self.iter().map(|run| run.place().x(axis)))
    }

    /// The test KL of a curve, against its axis.
    pub fn kl_along(&self, axis: XAxis) -> Repeated {
        let point = |run: &RunRow| (run.repetition, run.place().x(axis), run.kl);
        self.iter().map(point).collect()
    }

    /// One measurement for each repetition of a cell.
    pub fn sample(&self, measure: impl Fn(&RunRow) -> f64) -> Sample {
        let measured = self.iter().map(|run| (run.repetition, measure(run)));
        measured.collect()
    }

    pub fn kl(&self) -> Sample {
        self.sample(|run| run.kl)
    }

    /// Whether two cells trained on the same data.
    pub fn is_paired_with(&self, other: &Self) -> bool {
        let mut pairs = self.iter().zip(other.iter());
        pairs.any(|(a, b)| a.place().shares_data_with(b.place()))
    }

    /// What differences are taken of: each repetition's log KL, or on data its NLL.
    pub fn score(&self) -> Sample {
        self.sample(|run| run.nll.unwrap_or(run.kl.ln()))
    }

    /// log(this cell's KL / the other's), or on data the difference of their NLLs. It is paired by
    /// repetition if they trained on the same data.
    pub fn score_against(&self, other: &Self) -> Estimate {
        match self.is_paired_with(other) {
            true => self.score().minus(&other.score()).mean(),
            false => unpaired_difference(&self.score(), &other.score()),
        }
    }

    /// The *gap* of one setting, log(KL of F2 / KL of F1). It is positive when F1 is better.
    pub fn gap(&self) -> Estimate {
        let [f1, f2] = self.spaces();
        f2.score_against(&f1)
    }

    /// What went wrong in how many runs, as in "2 diverged, 10 grid-edge".
    pub fn notes(&self) -> String {
        let notes = self.iter().flat_map(|run| {
            let diverged = run.diverged.then(|| "diverged".to_owned());
            (diverged.into_iter()).chain(run.warnings.iter().map(Warning::to_string))
        });
        let count = |same: &Vec<String>| format!("{} {}", same.len(), same[0]);
        Vec::from_iter(groups(notes, String::clone).iter().map(count)).join(", ")
    }
}
