//! Rows of spins, which are the points of the cube: −1 and 1, or 0 and 1.

use super::layout::Layout;
use super::rows::quoted;
use super::values::Values;
use crate::compute::Matrix;

pub(super) fn no_spin(column: &str, cell: &str) -> String {
    let found = if cell.is_empty() {
        "nothing".into()
    } else {
        quoted(cell)
    };
    format!(
        "column {column} holds {found}, which is no spin; write -1 and 1, or 0 and 1, or pick the spins with --columns"
    )
}

impl Layout<'_> {
    /// Whether a column's first rows could all be spins.
    pub fn has_spins(&self, column: usize) -> bool {
        self.holds_spins && self.values(column).all(|x| x == 0.0 || x.abs() == 1.0)
    }

    /// Stops if the names `x1` to `xD` have `picked` some columns, and one of the `others` has spins too.
    pub fn refuse_other_spins(&self, picked: &[usize], others: &[usize]) -> Result<(), String> {
        others
            .iter()
            .find(|&&c| self.has_spins(c))
            .map_or(Ok(()), |&column| {
                let (column, picked) = (self.label(column), self.list(picked.to_vec()));
                Err(format!(
                    "column {column} may be a spin beside {picked}; pick the spins with --columns"
                ))
            })
    }

    /// Stops at a column of words that recur, such as yes and no. It holds answers, and not labels.
    pub fn refuse_answers(&self, labels: &[usize]) -> Result<(), String> {
        let words = |&c: &usize| {
            std::collections::BTreeSet::from_iter(self.cells(c).filter(|cell| !cell.is_empty()))
        };
        match labels.iter().find(|c| {
            self.holds_spins && (1..=(self.data.len() / 2).max(3)).contains(&words(c).len())
        }) {
            Some(&column) => Err(no_spin(&self.label(column), self.data[0].cell(column))),
            None => Ok(()),
        }
    }
}

impl Values {
    /// Makes each 0 into −1. A file that has both has three values, and 0 may then mean a missing one.
    pub fn settle_spins(&self, rows: &mut Matrix) -> Result<(), String> {
        let (width, mut down) = (rows.width(), None);
        for (place, x) in rows
            .values_mut()
            .iter_mut()
            .enumerate()
            .filter(|(_, x)| **x != 1.0)
        {
            let (row, column) = (place / width, &self.columns[place % width]);
            let (first, first_row) = *down.get_or_insert((*x, row));
            if *x != 0.0 && *x != -1.0 {
                return Err(self.at(row, no_spin(column, &x.to_string())));
            } else if *x != first {
                let other = format!("{} {} has {first}", self.place, self.places[first_row]);
                let problem = format!(
                    "column {column} holds {x}, but {other}; write every down spin in one way"
                );
                return Err(self.at(row, problem));
            }
            *x = -1.0;
        }
        Ok(())
    }
}
