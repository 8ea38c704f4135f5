//! Reading `MODEL.json`, for every command that takes a model.

use std::path::Path;

use serde_json::Value;

use super::data::{Data, blame};
use crate::files::ModelFile;
use crate::model::Model;
use crate::own_data::{Density, testing::fitted_points::fitted_among};
use crate::sec3_setting::LogPartition;
use crate::terminal::{Failure, say};

/// A model, and where it came from.
pub(super) struct Stored<'a> {
    pub path: &'a Path,
    pub model: Model,
    /// The account that `fit` left in the file, or null.
    pub record: Value,
}

impl<'a> Stored<'a> {
    /// Reads a model on the sphere.
    pub fn read(path: &'a Path) -> Result<Self, Failure> {
        let problem = "its base is the cube, and this command is for the sphere; `score` and `sample` take it";
        (Some(Self::on_any_base(path)?).filter(|stored| stored.model.base().is_sphere()))
            .ok_or(blame(path, problem))
    }

    pub fn on_any_base(path: &'a Path) -> Result<Self, Failure> {
        let (mut file, model) = ModelFile::read(path)?;
        let record = file.fit_mut().take().unwrap_or_default();
        Ok(Self {
            path,
            model,
            record,
        })
    }

    /// Refuses a `flag` that only makes sense for models of another dimension.
    pub fn require_dimension(&self, flag: &str, needed: usize) -> Result<(), Failure> {
        let found = self.model.dimension();
        let problem = format!("its dimension is {found}, but {flag} needs {needed}");
        let problem = blame(self.path, problem + "; leave that option out");
        (found == needed).then_some(()).ok_or(problem)
    }

    /// Refuses points that lie on another sphere.
    pub fn require_same_sphere(&self, data: &Data) -> Result<(), Failure> {
        let (found, needed) = (data.file.points.dimension(), self.model.dimension());
        let remedy = match data.file.points.len() == needed {
            _ if found == needed => return Ok(()),
            true => "transpose the file if each column is a point",
            false => "check --coordinates and --columns",
        };
        let (line, model) = (data.file.first_line, self.path.display());
        Err(data.blame(format!(
            "line {line}: the points have dimension {found}, but the model {model} has dimension {needed}; \
             {remedy}, or use another model"
        )))
    }

    /// Normalises the model. If its log Z cannot be trusted, warns the user of this `consequence`.
    pub fn density(&self, seed: u64, consequence: &str) -> Result<Density<Model>, Failure> {
        let density = Density::of(self.model.clone(), seed).map_err(|e| blame(self.path, e))?;
        if !density.log_partition().trusted {
            say!("warning: log Z cannot be trusted, so {consequence}");
        }
        Ok(density)
    }

    /// Says that the model was fitted to the points, or to some of them, if it was.
    pub fn fitted_to(&self, data: &Data) -> Option<String> {
        let (points, path) = (&data.file.points, self.path.display());
        let which = match fitted_among(points, &self.model, self.record["points_sha256"].as_str()) {
            0 => return None,
            count if count == points.len() => String::new(),
            count => format!("{count} of "),
        };
        Some(format!("{path} was fitted to {which}these very points"))
    }
}

pub(super) fn report_log_partition(LogPartition { value, error, .. }: LogPartition) {
    say!("log Z = {value:.4} ± {error:.1e}, against the uniform probability measure");
}
