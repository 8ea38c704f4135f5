//! The column that says how often each point was observed.
//!
//! To pass it over would weigh a row of one observation like a row of a thousand. So a column that
//! looks like counts stops the reading, until the user names it or leaves it out.

use super::layout::Layout;
use super::names::COUNTS;
use super::numbers;
use super::options::PointOptions;
use super::rows::{Row, quoted};

impl Layout<'_> {
    /// The column that `--counts` names.
    pub fn counts(&self, options: &PointOptions) -> Result<Option<usize>, String> {
        Ok(self.asked_for(options.counts.as_slice(), "--counts")?.pop())
    }

    pub fn refuse_overlap(&self, places: &[usize], counts: Option<usize>) -> Result<(), String> {
        let column = counts.filter(|c| places.contains(c)).map(|c| self.label(c));
        column.map_or(Ok(()), |column| {
            Err(format!(
                "column {column} is a coordinate; give --counts another"
            ))
        })
    }

    /// The count of a row. `1,000` is 1 only if the `coordinate` beside it has decimal commas too.
    pub fn count(&self, row: &Row, column: usize, coordinate: usize) -> Result<f64, String> {
        let cell = row.cell(column);
        let is_decimal = |mark| cell.contains(mark) && row.cell(coordinate).contains(mark);
        let is_clear = !numbers::may_be_grouped(cell) || is_decimal('.') || is_decimal(',');
        numbers::decimal(cell).filter(|_| is_clear).ok_or_else(|| {
            let (column, text) = (self.label(column), quoted(cell));
            format!(
                "column {column} holds {text}; write a count in digits alone, such as 0 or 1200"
            )
        })
    }

    /// Stops at a row in which one of the `tallies` would make a difference.
    pub fn refuse_tallies(&self, row: &Row, tallies: &[usize]) -> Result<(), String> {
        let matters = |&&c: &&usize| numbers::decimal(row.cell(c)).is_some_and(|n| n != 1.0);
        match tallies.iter().find(matters).map(|&c| self.label(c)) {
            Some(column) => Err(format!(
                "column {column} looks like counts; apply it with --counts, or leave it out by \
                 naming the coordinates in --columns"
            )),
            None => Ok(()),
        }
    }

    /// Whether a column is named like counts, and holds whole numbers or shares that add up to a whole.
    ///
    /// Among many measurements, a `review_count` is just one more. So a name that merely mentions
    /// counts is enough only if the column `is_only` one of numbers beside the coordinates.
    pub fn looks_like_counts(&self, column: usize, is_only: bool) -> bool {
        // Beside `e` or `m`, an `n` is a northing or a direction cosine.
        let is_n = self.is(column, "n") && !self.columns().any(|c| self.is(c, "e m"));
        let is_vague = self.says(column, COUNTS)
            || self.name(column).starts_with("n_")
            || (column > 0 && self.is(column, "number num total"));
        let is_total = |whole: f64| (self.values(column).sum::<f64>() / whole - 1.0).abs() < 0.02;
        (self.is(column, COUNTS) || is_n || (is_only && is_vague))
            && self.values(column).all(|x| x >= 0.0)
            && (self.is_whole(column) || is_total(1.0) || is_total(100.0))
            && !self.counts_rows(column, if column == 0 { 2 } else { 10 })
    }
}
