//! What several commands print.

use std::io::{self, BufWriter};
use std::path::Path;

use super::data::Data;
use crate::cli::{Failure, terminal::say};
use crate::files::{self, ModelFile};
use crate::{compute::Matrix, own_data::LogPartition};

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

/// A model does better on the points that it was fitted to, and so does any `figure` of merit.
pub(super) fn warn_if_fitted_to(data: &Data, model: &ModelFile, path: &Path, figure: &str) {
    if (model.fit()).is_some_and(|fit| fit["points_sha256"] == data.digest()) {
        say(format!(
            "warning: {} was fitted to these very points, so {figure} is too kind; use points that `fit` never saw",
            path.display()
        ));
    }
}
