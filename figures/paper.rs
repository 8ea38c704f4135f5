//! The paper's seven figures, by number.

use super::sweeps::SweepFigure;
use super::{figure1, figure2, figure3, figure4, figure5, figure6, figure7, planted};
use crate::runner::{Options, Picture};
use crate::sec3_setting::SettingError;

/// The figures that are sweeps.
pub(super) const SWEEPS: [SweepFigure; 5] = [
    figure1::FIGURE,
    figure2::FIGURE,
    figure3::FIGURE,
    figure6::FIGURE,
    figure7::FIGURE,
];

/// The sweeps among these figures.
pub(crate) fn sweeps(numbers: &[u8], options: &Options) -> Result<Vec<Picture>, SettingError> {
    let wanted = SWEEPS.iter().filter(|of| numbers.contains(&of.number));
    wanted.map(|figure| figure.declare(options)).collect()
}

/// Figures 4 and 5, if they are among these.
pub(crate) fn planted(numbers: &[u8], options: &Options) -> Vec<Picture> {
    let figures: [(u8, planted::Declare); 2] = [(4, figure4::declare), (5, figure5::declare)];
    let wanted = figures.iter().filter(|figure| numbers.contains(&figure.0));
    planted::declare(&Vec::from_iter(wanted.map(|figure| figure.1)), options)
}
