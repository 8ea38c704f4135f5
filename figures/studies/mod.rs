//! Studies: pictures that the paper does not have, which put its theory to the experiment.
//!
//! Each file declares what to compute and draw. Its mathematics is in the paper's folders, and the
//! rules of its verdicts are in `report::studies`. `docs/studies.md` gives the results.

mod common;
pub(super) mod neurons;
pub(super) mod rate;
pub(super) mod separation;
pub(super) mod solved;
pub(super) mod stein_dimension;
pub(super) mod trade_off;

use crate::runner::{FigureError, Options, Picture};

/// The name that stands for every study.
pub(crate) const ALL: &str = "all";

/// A study, as the command line knows it.
pub(crate) struct Study {
    pub name: &'static str,
    pub subject: &'static str,
    declare: fn(&Options) -> Result<Box<dyn Picture>, FigureError>,
}

pub(crate) const STUDIES: &[Study] = &[
    Study {
        name: "solved",
        subject: "The gap between F1 and F2 on the paper's teachers, with both solved",
        declare: solved::study,
    },
    Study {
        name: "separation",
        subject: "The radius and the samples that F2 needs for one neuron",
        declare: separation::study,
    },
    Study {
        name: "rate",
        subject: "Corollary 1: the KL against n, on targets that are no networks",
        declare: rate::study,
    },
    Study {
        name: "trade-off",
        subject: "Theorem 1: approximation against estimation, along the F1 norm",
        declare: trade_off::study,
    },
    Study {
        name: "stein-dimension",
        subject: "Theorem 2: the Stein discrepancy of a sample, against the dimension",
        declare: stein_dimension::study,
    },
    Study {
        name: "neurons",
        subject: "Why F1 adapts: its neurons, and the degrees that it learns",
        declare: neurons::study,
    },
];

/// The study of this name, or all of them.
pub(crate) fn named(name: &str, options: &Options) -> Result<Vec<Box<dyn Picture>>, FigureError> {
    let is_wanted = |study: &&Study| {
        [ALL, study.name]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(name))
    };
    let wanted = STUDIES.iter().filter(is_wanted);
    wanted.map(|study| (study.declare)(options)).collect()
}
