//! Signs that rows are not independent draws, which a p-value and a standard error take them to be.

use clap::ValueEnum;
use rayon::prelude::*;
use statrs::function::gamma::gamma_lr;

use crate::compute::{add_scaled, dot};
use crate::files::Coordinates;
use crate::model::Tree;
use crate::own_data::precision::{Distinct, EFFORT, OFTEN, Tie};
use crate::sec3_setting::Points;

/// The most points in a clump. More, or over a fifth of the sample, are a cluster.
const LARGEST_CLUMP: usize = 100;
/// Clumps are counted at each of these degrees of tightness, from exact copies to loose groups.
const TIGHTNESS: [f64; 6] = [1e-12, 1e-5, 1e-3, 0.01, 0.1, 0.3];
/// By chance, n points of a smooth law have at most this × n × t clumps of tightness t. That bound
/// is for a line, and there are fewer in more dimensions.
const BY_CHANCE: f64 = 0.32;
/// Clumps are reported only if chance gives so many with less than this probability.
const FALSE_ALARMS: f64 = 1e-6;
/// With fewer surplus pairs than this for each point, clumps are let pass: they move no statistic by
/// a third of its standard deviation.
const HARMLESS: f64 = 0.01;

/// Clumps of one tightness.
#[derive(Clone, Copy, Default)]
struct Clumps {
    count: f64,
    /// The points in them, and the pairs within them.
    points: f64,
    pairs: f64,
}

/// The clumps among some points, at each tightness.
///
/// A clump is a few points that lie far closer to each other than to any other. A law that is merely
/// narrow has none, since its points crowd each other evenly. So from each point this looks for a
/// sudden jump in the distances to its neighbours. The *tightness* is a bound on the chance of such
/// a jump under a smooth law, and the neighbours before the jump are the point's companions.
fn clumps(points: &Points) -> [Clumps; TIGHTNESS.len()] {
    let tree = Tree::new(points);
    let most = (points.len() / 5).clamp(2, LARGEST_CLUMP);
    // A point's least likely jump: its tightness, and the number of companions before it.
    let tightest = |row: usize| {
        let gaps = tree.nearest(points.row(row), most + 1, EFFORT);
        let each = gaps.windows(2).enumerate().skip(1).map(|(others, gap)| {
            let ratio = (gap[0] / gap[1]).powi(others.min(2) as i32);
            (ratio * (others * (others + 1)) as f64, others as f64)
        });
        let tight = each.filter(|(chance, _)| *chance < 1.0);
        tight.min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let rows = (0..points.len()).into_par_iter();
    let found: Vec<_> = rows.filter_map(tightest).collect();
    TIGHTNESS.map(|tightness| {
        let mut clumps = Clumps::default();
        for (_, others) in found.iter().filter(|(chance, _)| *chance < tightness) {
            clumps.count += 1.0 / (others + 1.0);
            clumps.points += 1.0;
            clumps.pairs += others / 2.0;
        }
        clumps
    })
}

/// How many of the points lie in clumps, if neither chance nor the model's `samples` explain them.
pub(super) fn in_clumps(points: &Points, samples: &[Points]) -> Option<usize> {
    let (n, found) = (points.len() as f64, clumps(points));
    let unexplained = |level: usize, usual: Clumps| {
        let Clumps { count, pairs, .. } = found[level];
        let expected = usual.count.max(BY_CHANCE * TIGHTNESS[level] * n);
        pairs > usual.pairs + HARMLESS * n && gamma_lr(count, expected) < FALSE_ALARMS
    };
    let mut levels = Vec::from_iter(0..TIGHTNESS.len());
    levels.retain(|&level| unexplained(level, Clumps::default()));
    for sample in samples {
        if !levels.is_empty() {
            let usual = clumps(sample);
            levels.retain(|&level| unexplained(level, usual[level]));
        }
    }
    // The looser levels also count clumps that chance made.
    let beyond_chance = |level: usize| found[level].points - TIGHTNESS[level] * n;
    let best = (levels.into_iter()).max_by(|&a, &b| beyond_chance(a).total_cmp(&beyond_chance(b)));
    best.map(|level| found[level].points as usize)
}

/// How many of the points lie at sites, if the model's `samples` have far fewer there. All are
/// rounded to `step` radians.
pub(super) fn at_sites(
    points: &Points,
    mut samples: impl Iterator<Item = Points>,
    step: f64,
) -> Option<usize> {
    let count = |points: &Points| {
        let distinct = Distinct::of(points);
        let ties = distinct.ties(step);
        let is_site = |&&at: &&usize| ties[at] == Tie::Site && distinct.counts[at] >= OFTEN;
        distinct.places.iter().filter(is_site).count()
    };
    let found = count(points);
    let matters = found as f64 > HARMLESS * points.len() as f64;
    (matters && samples.all(|sample| found > 2 * count(&sample))).then_some(found)
}

/// The correlation of each row with the next, if it is plain, as along a track or a time series.
/// A file that is sorted by a coordinate has one too, which means nothing.
pub(crate) fn serial_correlation(points: &Points) -> Option<f64> {
    let distinct = Distinct::of(points);
    let mut runs = distinct.places.clone();
    runs.dedup();
    // A table of counts gives each point's rows one after another.
    let rows = match runs.len() == distinct.counts.len() {
        true => distinct.points.select(runs),
        false => points.clone().into_matrix(),
    };
    let (n, mut centred) = (rows.len() as f64, rows.clone());
    let mean = rows.sum_of_rows(n.recip());
    centred.rows_mut().for_each(|x| add_scaled(x, -1.0, &mean));
    let values = centred.values();
    let correlation = dot(&values[rows.width()..], values) / dot(values, values);
    let is_plain = correlation > (4.0 / n.sqrt()).clamp(0.1, 0.8) && n >= 10.0;
    (is_plain && !is_sorted(points)).then_some(correlation)
}

/// Whether the rows are sorted by one coordinate, as a number or as text. One jump is allowed, where
/// the angles start again. If two coordinates are in order, the rows follow a path and are not sorted.
fn is_sorted(points: &Points) -> bool {
    fn is_monotone<T: PartialOrd>(values: &[T]) -> bool {
        let count = |is: fn(&T, &T) -> bool| values.windows(2).filter(|x| is(&x[0], &x[1])).count();
        count(T::lt).min(count(T::gt)) <= 1
    }
    let ways = Coordinates::value_variants().iter();
    let mut tables = ways.filter_map(|way| way.of(points).ok());
    tables.any(|rows| {
        let is_sorted_by = |&k: &usize| {
            // The first rows tell, and their last digits are noise.
            let numbers = (rows.rows().take(10_000)).map(|x| (x[k] * 1e9).round() / 1e9 + 0.0);
            let texts = numbers.clone().map(|x| x.to_string());
            is_monotone(&Vec::from_iter(numbers)) || is_monotone(&Vec::from_iter(texts))
        };
        (0..rows.width()).filter(is_sorted_by).count() == 1
    })
}
