//! What several commands print.

use std::io::{self, BufWriter};
use std::path::Path;

use super::data::Data;
use crate::files::{self, ModelFile};
use crate::own_data::{self, LogPartition};
use crate::terminal::{Failure, say};
use crate::{compute::Matrix, model::Model};

pub(super) fn print(header: &[impl AsRef<str>], rows: &Matrix) -> Result<(), Failure> {
    let stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    Ok(files::write_numbers(stdout, header, rows)?)
}

pub(super) fn report_log_partition(log_z: LogPartition) {
    say(format!(
        "log Z = {:.4} ± {:.1e}, against the uniform probability measure",
        log_z.value, log_z.error
    ));
}

pub(super) fn warn_if_untrusted(log_z: LogPartition, consequence: &str) {
    if !log_z.trusted {
        say(format!(
            "warning: log Z cannot be trusted, so {consequence}"
        ));
    }
}

/// Says that the model at `path` was fitted to the points, or to some of them, if it was.
pub(super) fn fitted_to(
    data: &Data,
    file: &ModelFile,
    model: &Model,
    path: &Path,
) -> Option<String> {
    let digest = file.fit().and_then(|fit| fit["points_sha256"].as_str());
    let which = match own_data::testing::fitted_among(data.points(), model, digest) {
        0 => return None,
        count if count == data.points().len() => String::new(),
        count => format!("{count} of "),
    };
    Some(format!(
        "{} was fitted to {which}these very points",
        path.display()
    ))
}

/// Rows along a track make some `figure` too small. Independent rows that were grouped afterwards
/// look the same and do no harm, so only the user can tell.
pub(super) fn warn_if_serial(data: &Data, figure: &str) {
    if let Some(correlation) = own_data::testing::serial_correlation(data.points()) {
        say(format!(
            "warning: successive rows are too close to be independent: each lies next to the last, \
             with a correlation of {correlation:.2}. Unless the file was sorted or grouped, {figure} \
             is too small; keep rows that are far apart in time"
        ));
    }
}
