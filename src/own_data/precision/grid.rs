//! The steps to which one column of angles was rounded.
//!
//! The last digit written gives the finest step. Some or all of the values may have been rounded
//! further: observers favour multiples of 10°, and a compass of sixteen points is written as 0, 23,
//! 45 and so on. Such values form *heaps*, which stand above the values next to them, on one node
//! of a grid after another. A lone heap is a true peak, and no rounding.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::PI;

/// Steps are counted in whole *units*, so fine that five decimals of a degree and three decimals of
/// a second of arc are both whole numbers of them.
const UNITS_PER_DEGREE: f64 = 3.6e6;
const DEGREE: u64 = UNITS_PER_DEGREE as u64;
const TURN: u64 = 360 * DEGREE;
/// Eight points of the compass. Anything coarser is the shape of the data, and no rounding.
const COARSEST: u64 = 45 * DEGREE;
/// Angles that were once held in single precision are this many degrees apart.
const SINGLE_PRECISION: f64 = 3.3e-5;
/// The grids on which heaps are sought, by their nodes in a turn, from fine to coarse: decimals,
/// seconds and minutes, round numbers of degrees, the days of a year, and halvings of the compass.
const NODES: [u32; 24] = [
    1_296_000, 360_000, 36_000, 21_600, 7200, 3600, 1800, 1440, 720, 365, 360, 256, 180, 144, 120,
    72, 64, 60, 36, 32, 24, 16, 12, 8,
];

/// Evenly spaced angles, in degrees. A step of 0 stands for no rounding.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Grid {
    /// One of the values: not always 0, since sectors may go by their centres.
    pub origin: f64,
    pub step: f64,
}

impl Grid {
    /// For each column, the grid on which all its values lie.
    ///
    /// Its step is the greatest common divisor of their differences. But a few values can share a
    /// coarse step by chance, as 10°, 40° and 130° do. So that step is believed only if several values
    /// are neighbours on its grid, and otherwise the last digit written decides.
    pub(crate) fn exact(columns: &[Vec<f64>]) -> Vec<Self> {
        let units: Vec<_> = columns.iter().map(|values| whole_units(values)).collect();
        let varied = || units.iter().flatten().filter(|units| units.len() > 1);
        let coarse = varied().all(|units| {
            let step = common_step(units);
            let within = |steps: u64| {
                let is_near = |unit: &&u64| {
                    let mut neighbours = (1..=steps).flat_map(|k| [k * step, 2 * TURN - k * step]);
                    neighbours.any(|by| units.contains(&((*unit + by) % TURN)))
                };
                units.iter().filter(is_near).count()
            };
            let is_tight = units.len() == 2 && step <= 10 * DEGREE && within(1) == 2;
            is_tight || (step <= COARSEST && (within(1) >= 3 || within(2) >= 5))
        });
        let grid = |(values, units): (&Vec<f64>, &Option<BTreeSet<u64>>)| {
            let Some(units) = units else {
                return Self::of_radians(values);
            };
            let (origin, step) = (values[0], common_step(units));
            let first = (origin.abs() * UNITS_PER_DEGREE).round() as u64;
            let step = match coarse && units.len() > 1 {
                true => step,
                false => gcd(step, gcd(first, DEGREE)),
            };
            let step = step as f64 / UNITS_PER_DEGREE;
            Self { origin, step }
        };
        let mut grids: Vec<Self> = columns.iter().zip(&units).map(grid).collect();
        // Points along the equator show their precision in the longitude alone.
        let is_constant = |k: usize| units[k].as_ref().is_some_and(|units| units.len() == 1);
        if let [a, b] = &mut grids[..] {
            match [0, 1].map(is_constant) {
                [true, false] => a.step = b.step,
                [false, true] => b.step = a.step,
                _ => (),
            }
        }
        grids
    }

    /// The grid of values that were written as a few decimals of a radian.
    fn of_radians(values: &[f64]) -> Self {
        // Such a grid does not close, and its seam is opposite the origin: at π, or else at 0.
        let grids = [1e-1, 1e-2, 1e-3, 1e-4].into_iter().flat_map(|step: f64| {
            [0.0, (PI / step).round() * step].map(|origin| [origin, step].map(f64::to_degrees))
        });
        let holds = |grid: &Self, value: f64| {
            let is_whole = |x: f64| (x / grid.step - (x / grid.step).round()).abs() < 1e-8;
            let x = signed(value - grid.origin);
            // Rounding may have carried it over the seam, as 3.142 is past π.
            is_whole(x) || (x.abs() > 180.0 - grid.step && is_whole(360.0 - x.abs()))
        };
        let mut grids = grids.map(|[origin, step]| Self { origin, step });
        let found = grids.find(|grid| values.iter().all(|&value| holds(grid, value)));
        found.unwrap_or_default()
    }

    pub(crate) fn nearest(self, degrees: f64) -> f64 {
        match self.step {
            0.0 => degrees,
            step => self.origin + (signed(degrees - self.origin) / step).round() * step,
        }
    }
}

/// The distinct values as whole numbers of units from the first, unless one is no whole number.
fn whole_units(values: &[f64]) -> Option<BTreeSet<u64>> {
    let whole = |value: &f64| {
        let units = (value - values[0]).rem_euclid(360.0) * UNITS_PER_DEGREE;
        ((units - units.round()).abs() < 1e-4).then_some(units.round() as u64 % TURN)
    };
    values.iter().map(whole).collect()
}

fn common_step(units: &BTreeSet<u64>) -> u64 {
    units.iter().copied().fold(TURN, gcd)
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The same angle, from −180° to 180°.
fn signed(degrees: f64) -> f64 {
    degrees - 360.0 * (degrees / 360.0).round()
}

/// A value stands for any angle within half a step of the centre.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub centre: f64,
    pub step: f64,
}

/// The cell of each value in a column, and the coarsest grid among them.
pub(crate) struct Column {
    pub cells: Vec<Cell>,
    pub grid: Grid,
}

impl Column {
    /// Starts all values on their `exact` grid, and moves heaps to coarser and coarser ones.
    pub fn new(values: &[f64], exact: Grid) -> Self {
        let (step, mut grid, mut steps) = (exact.step, exact, vec![exact.step]);
        let mut cells: Vec<Cell> = values.iter().map(|&centre| Cell { centre, step }).collect();
        for nodes in NODES {
            let (origin, step) = (0.0, 360.0 / f64::from(nodes));
            let finer = steps.iter().filter(|&&finer| 2.0 * finer <= step + 1e-12);
            let moved = finer.filter(|&&finer| move_heaps(&mut cells, finer, nodes));
            if moved.count() > 0 {
                grid = Grid { origin, step };
                steps.push(step);
            }
        }
        Self { cells, grid }
    }
}

/// Looks for heaps on a grid of so many `nodes`, among the cells of the `finer` step.
///
/// A node's *excess* is the number of values on it, less the mean number just beside it. Heaps show as
/// an excess at node after node, by more standard deviations than chance allows. If there are heaps,
/// the excess share of the values on the nodes get cells of the coarser grid, and this returns true.
fn move_heaps(cells: &mut [Cell], finer: f64, nodes: u32) -> bool {
    let (step, width) = (360.0 / f64::from(nodes), finer.max(SINGLE_PRECISION));
    // How far a value counts as a node's own. Both 22 and 23 may stand for 22.5.
    let on_node = |value: f64| match (value - (value / step).round() * step).abs() / width {
        0.500_001.. => 0.0,
        0.499_999.. => 0.5,
        _ => 1.0,
    };
    // For each node, the values on it, and the mean of those on its two sides.
    let mut tallies = BTreeMap::<u32, [f64; 2]>::new();
    for cell in cells.iter().filter(|cell| cell.step == finer) {
        let sides = [(-width, 1, 0.5), (width, 1, 0.5)];
        let own = [(0.0, 0, on_node(cell.centre))];
        for &(shift, slot, weight) in if own[0].2 > 0.0 { &own[..] } else { &sides } {
            let value = cell.centre + shift;
            if on_node(value) > 0.0 {
                let node = (value / step).round().rem_euclid(nodes.into()) as u32;
                tallies.entry(node).or_default()[slot] += weight;
            }
        }
    }
    let excess = |node: u32| (tallies.get(&(node % nodes))).map_or(0.0, |[on, by]| on - by);
    // A heap counts only as far as the next node has one too.
    let shared = |&node: &u32| excess(node).min(excess(node + 1).max(excess(node + nodes - 1)));
    let shared: Vec<f64> = tallies.keys().map(shared).collect();
    let [on, beside] = [0, 1].map(|slot| tallies.values().map(|tally| tally[slot]).sum::<f64>());
    let total: f64 = shared.iter().sum();
    // Where the step only doubles, two nodes have one side between them.
    let sides = if step < 2.5 * width { 1.0 } else { 2.0 };
    let score = |excess: f64| excess / ((excess.abs() + beside) / sides + beside).sqrt();
    // In a small sample many nodes are empty, and it is enough that a good part is shared.
    let counted = match 3.0 * total > on - beside {
        true => total.max(on - beside),
        false => total,
    };
    // The standard deviations to reach grow with the sample, in which true heaps stand out more.
    let evidence = 1.0 + (2.0 * (cells.len().max(25) as f64).ln()).sqrt();
    let is_heaped =
        shared.iter().filter(|&&excess| excess > 0.0).count() >= 3 && score(counted) > evidence;
    if is_heaped {
        let mut owed = 0.5;
        let on_nodes = |cell: &&mut Cell| cell.step == finer && on_node(cell.centre) > 0.0;
        for cell in cells.iter_mut().filter(on_nodes) {
            owed += 1.0 - beside / on;
            if owed >= 1.0 {
                let centre = (cell.centre / step).round() * step;
                (*cell, owed) = (Cell { centre, step }, owed - 1.0);
            }
        }
    }
    is_heaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Stream;

    fn step(values: &[f64]) -> f64 {
        Column::new(values, Grid::exact(&[values.to_vec()])[0])
            .grid
            .step
    }

    fn round(value: f64, step: f64) -> f64 {
        (value / step).round() * step
    }

    #[test]
    fn a_coarse_grid_is_found_only_where_the_values_show_one() {
        assert_eq!(step(&[337.5, 0.0, 22.5, 90.0]), 22.5);
        assert_eq!(step(&[355.0, 5.0, 15.0, 55.0]), 10.0);
        assert_eq!(step(&[50.0, 60.0, 50.0]), 10.0);
        assert_eq!(step(&[320.0, 340.0, 0.0, 20.0, 50.0, 70.0]), 10.0);
        assert_eq!(step(&[0.1, 200.2, 0.4, 359.9]), 0.1);
        assert_eq!(step(&[0.0, 90.0, 180.0, 270.0]), 1.0);
        assert_eq!(step(&[10.0, 40.0, 130.0, 250.0]), 1.0);
        assert_eq!(step(&[51.5074, 40.5074]), 2e-4);
        assert_eq!(step(&[1.0, 2.0, 3.0, 4.0, 2f64.sqrt()]), 0.0);
    }

    #[test]
    fn heaps_are_told_from_peaks_and_from_chance() {
        // Each makes a value of an angle and its row.
        type Written = fn(f64, usize) -> f64;
        let cases: [(Written, f64); 12] = [
            (|x, _| x, 0.0),
            (|x, _| round(x, 0.1), 0.1),
            (|x, _| round(x, 1.0), 1.0),
            (|x, _| round(x, 5.0), 5.0),
            (|x, k| round(x, [1.0, 10.0, 10.0][k % 3]), 10.0),
            (|x, k| round(x, [1.0, 5.0, 10.0, 10.0][k % 4]), 10.0),
            (|x, k| [x, x, x, round(x, 5.0)][k % 4], 5.0),
            (|x, _| round(x, 22.5).round(), 22.5),
            (|x, _| round(round(x, 22.5), 10.0), 22.5),
            (|x, _| f64::from(round(x, 0.1) as f32), 0.1),
            // Sharp peaks on round numbers: one, and the four of a town's streets.
            (|x, k| [x, 90.0 + x / 50.0][k % 2].round(), 1.0),
            (
                |x, k| [x, 90.0 * (k % 4) as f64 + x / 50.0][k / 4 % 2].round(),
                1.0,
            ),
        ];
        for (case, (written, expected)) in cases.into_iter().enumerate() {
            for n in [600, 3000, 50_000] {
                let mut stream = Stream::new(n as u64);
                let values = (0..n).map(|k| written(60.0 * stream.normal(), k));
                assert_eq!(step(&Vec::from_iter(values)), expected, "{case}, n = {n}");
            }
        }
    }
}
