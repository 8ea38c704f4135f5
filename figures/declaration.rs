//! Figures 1, 2, 3, 6 and 7 are lists of panels. Each panel is the paper's recipe on one teacher.

use super::names::PAPER;
use super::sweeps::Picture;
use super::{Options, figure1, figure2, figure3, figure6, figure7};
use crate::sec6_experiments::{
    Estimator, ExperimentError, Metric, Panel, Recipe, Sweep, Teacher, Variant, XAxis,
};

const DECLARED: [Declaration; 5] = [
    figure1::FIGURE,
    figure2::FIGURE,
    figure3::FIGURE,
    figure6::FIGURE,
    figure7::FIGURE,
];

pub(super) struct Declaration {
    pub number: u8,
    pub subject: &'static str,
    pub columns: usize,
    /// The teacher, training loss and test metric of each panel, in reading order.
    pub panels: &'static [(&'static str, Estimator, Metric)],
}

impl Picture {
    /// The sweeps among these figures of the paper.
    pub(crate) fn of_figures(
        numbers: &[u8],
        options: &Options,
    ) -> Result<Vec<Self>, ExperimentError> {
        let wanted = DECLARED
            .iter()
            .filter(|figure| numbers.contains(&figure.number));
        wanted.map(|figure| figure.picture(options)).collect()
    }
}

impl Declaration {
    fn picture(&self, options: &Options) -> Result<Picture, ExperimentError> {
        let panel = |&(teacher, estimator, metric)| {
            let sizes = Recipe::paper_sizes(estimator).to_vec();
            let variant = Variant::new(PAPER, Teacher::paper(teacher)?, sizes, vec![estimator]);
            Ok(Panel {
                metric,
                cells: variant.cells(options.scale(), XAxis::N)?,
            })
        };
        let panels = self
            .panels
            .iter()
            .map(panel)
            .collect::<Result<_, ExperimentError>>()?;
        Ok(Picture {
            sweep: Sweep {
                name: format!("figure{}", self.number),
                x_axis: XAxis::N,
                panels,
            },
            title: format!("Figure {}: {}", self.number, self.subject),
            columns: self.columns,
            figure: Some(self.number),
        })
    }
}
