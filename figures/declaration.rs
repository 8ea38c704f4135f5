//! Figures 1, 2, 3, 6 and 7 are lists of panels. Each panel is the paper's recipe on one teacher.

use super::sweeps::SweepPicture;
use crate::plot::names::PAPER;
use crate::runner::sweep::{Panel, Sweep};
use crate::runner::{Options, Variant};
use crate::sec3_setting::SettingError;
use crate::sec5_algorithms::{Estimator, Metric};
use crate::sec6_experiments::{Teacher, XAxis, paper_sizes};

pub(super) struct Declaration {
    pub number: u8,
    pub subject: &'static str,
    pub columns: usize,
    /// The teacher, training loss and test metric of each panel, in reading order.
    pub panels: &'static [(&'static str, Estimator, Metric)],
}

impl Declaration {
    pub fn picture(&self, options: &Options) -> Result<SweepPicture, SettingError> {
        let (name, x_axis) = (format!("figure{}", self.number), XAxis::N);
        let mut panels = Vec::new();
        for &(teacher, estimator, metric) in self.panels {
            let sizes = paper_sizes(estimator).to_vec();
            let variant = Variant::new(PAPER, Teacher::paper(teacher)?, sizes, vec![estimator]);
            let cells = variant.as_in_the_paper().cells(options, false)?;
            panels.push(Panel { metric, cells });
        }
        Ok(SweepPicture {
            sweep: Sweep {
                name,
                x_axis,
                panels,
            },
            title: format!("Figure {}: {}", self.number, self.subject),
            columns: self.columns,
            figure: Some(self.number),
        })
    }
}
