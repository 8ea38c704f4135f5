//! The tables and pictures of a result, as files.

use std::any::Any;
use std::path::{Path, PathBuf};

use super::FigureError;
use crate::files::{self, FileError, OutputKind, TableRow};
use crate::plot;

/// A file for the output folder.
pub(crate) struct Output {
    pub name: String,
    pub bytes: Vec<u8>,
    /// A table's rows, from which its picture is drawn.
    rows: Box<dyn Any + Sync>,
}

impl Output {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let (name, bytes, rows) = (name.into(), bytes.into(), Box::new(()));
        Self { name, bytes, rows }
    }

    /// A CSV file.
    pub fn table(name: impl Into<String>, rows: impl IntoIterator<Item = impl TableRow>) -> Self {
        let rows = Box::new(Vec::from_iter(rows));
        let (name, bytes) = (name.into(), files::table_bytes(&rows));
        Self { name, bytes, rows }
    }

    /// Its rows, if it is a table of `Row`.
    pub(super) fn rows<Row: TableRow>(&self) -> Option<Vec<Row>> {
        <dyn Any>::downcast_ref(&*self.rows).cloned()
    }

    /// `NAME.png` and `NAME.svg`.
    pub fn picture(name: &str, svg: String) -> Result<Vec<Self>, FigureError> {
        let png = OutputKind::Png.marked(plot::png(&svg).map_err(FigureError::Drawing)?);
        let png = Self::new(format!("{name}.png"), png);
        let svg = Self::new(format!("{name}.svg"), OutputKind::Svg.marked(svg));
        Ok(vec![png, svg])
    }
}

/// Writes files whose places have been checked, as one set, and returns their paths.
pub(crate) fn write_outputs(out: &Path, outputs: Vec<Output>) -> Result<Vec<PathBuf>, FileError> {
    let placed = |Output { name, bytes, .. }| (out.join(name), bytes);
    let set = Vec::from_iter(outputs.into_iter().map(placed));
    files::remove_abandoned(out);
    files::write_together(&set)?;
    Ok(set.into_iter().map(|(path, _)| path).collect())
}
