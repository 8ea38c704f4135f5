//! The paper's seven figures, by number.

use super::figure4::Figure4;
use super::figure5::Figure5;
use super::planted::PlantedRuns;
use super::sweeps::SweepPicture;
use super::{figure1, figure2, figure3, figure6, figure7};
use crate::runner::{Options, Picture};
use crate::sec3_setting::SettingError;

/// The sweeps among these figures.
pub(crate) fn sweeps(numbers: &[u8], options: &Options) -> Result<Vec<SweepPicture>, SettingError> {
    let all = [
        figure1::FIGURE,
        figure2::FIGURE,
        figure3::FIGURE,
        figure6::FIGURE,
        figure7::FIGURE,
    ];
    let wanted = all.iter().filter(|figure| numbers.contains(&figure.number));
    wanted.map(|figure| figure.picture(options)).collect()
}

/// Figures 4 and 5, if they are among these. The first of them writes the table of seeds.
pub(crate) fn planted(numbers: &[u8], options: &Options) -> Vec<Box<dyn Picture>> {
    let [four, five] = [4, 5].map(|number| numbers.contains(&number));
    let runs = |first| PlantedRuns::new(options, four && five, first);
    let figure4 = four.then(|| Box::new(Figure4(runs(true))) as _);
    let figure5 = five.then(|| Box::new(Figure5(runs(!four))) as _);
    figure4.into_iter().chain(figure5).collect()
}
