//! Measures that uniform points cannot find, with exact answers.

use std::f64::consts::PI;

use crate::support::*;

/// What a check asks of a measure. Each number comes with the oracle's own standard error.
pub struct Truth {
    /// log Z.
    pub log_partition: (f64, f64),
    /// 𝔼 f.
    pub mean_energy: (f64, f64),
    /// A cap {x: axis·x > height}.
    pub cap: (Vec<f64>, f64),
    /// Its probability.
    pub cap_mass: (f64, f64),
}

/// log Σ eˣ, and each term's share.
fn normalised(logs: &[f64]) -> (f64, Vec<f64>) {
    let most = logs.iter().copied().fold(f64::MIN, f64::max);
    let total = most + logs.iter().map(|log| (log - most).exp()).sum::<f64>().ln();
    (total, logs.iter().map(|log| (log - total).exp()).collect())
}

/// Heights t = axis·x with the logarithms of their weights under τ, by a rule that breaks at `kinks`.
fn heights(dimension: usize, kinks: &[f64]) -> Vec<(f64, f64)> {
    let mut breaks = Vec::from_iter((0..=1500).map(|k| PI * f64::from(k) / 1500.0));
    for pair in kinks.windows(2) {
        breaks.extend(
            (0..=100).map(|k| (pair[0] + (pair[1] - pair[0]) * f64::from(k) / 100.0).acos()),
        );
    }
    breaks.sort_by(f64::total_cmp);
    let rule = piecewise(&gauss_legendre(4), &breaks);
    let log_weight = |&(angle, w): &(f64, f64)| w.ln() + (dimension - 2) as f64 * angle.sin().ln();
    let total = normalised(&Vec::from_iter(rule.iter().map(log_weight))).0;
    rule.iter()
        .map(|node| (node.0.cos(), log_weight(node) - total))
        .collect()
}

/// log 𝔼_τ e^(κ x₁) by its power series, and 𝔼 κx₁ under that von Mises–Fisher law.
fn linear_law(dimension: usize, kappa: f64) -> (f64, f64) {
    let terms = (1..40 + kappa as usize).scan(0.0, |log, k| {
        *log += (kappa * kappa / (2 * k * (dimension + 2 * k - 2)) as f64).ln();
        Some(*log)
    });
    let (log_z, shares) = normalised(&Vec::from_iter([0.0].into_iter().chain(terms)));
    (
        log_z,
        (0..)
            .zip(shares)
            .map(|(k, share)| 2.0 * f64::from(k) * share)
            .sum(),
    )
}

/// A narrow well in t = axis·x, on a slope −2·(aside·x) that is orthogonal to it.
pub struct Well {
    axis: Vec<f64>,
    aside: Vec<f64>,
    /// Where it begins, where it is deepest, and where it ends. A cap is deepest at t = 1.
    kinks: [f64; 3],
    depth: f64,
}

impl Well {
    /// The well between these `kinks` that holds this `share` of the mass.
    pub fn holding(share: f64, kinks: [f64; 3], dimension: usize, random: &mut Random) -> Self {
        let axis = random.unit_vector(dimension);
        let aside = normalized(&tangent(&axis, &random.unit_vector(dimension)));
        let mut well = Self {
            axis,
            aside,
            kinks,
            depth: 0.0,
        };
        let (nodes, log_z) = (well.slices(), well.truth().log_partition.0);
        let excess = |depth: f64| {
            let logs = nodes
                .iter()
                .map(|(t, log, _)| log + depth * well.profile(*t));
            normalised(&Vec::from_iter(logs)).0 - log_z + (1.0 - share).ln()
        };
        well.depth = root(excess, 0.0, 2000.0);
        well
    }

    /// From 0 outside the well to 1 at its bottom.
    fn profile(&self, t: f64) -> f64 {
        let [low, bottom, high] = self.kinks;
        relu(if t <= bottom {
            (t - low) / (bottom - low)
        } else {
            (high - t) / (high - bottom)
        })
    }

    /// Each height, with the log-mass of its slice on the slope alone, and the slope's mean energy there.
    fn slices(&self) -> Vec<(f64, f64, f64)> {
        let slice = |(t, log_weight): (f64, f64)| {
            let (log_z, pull) = linear_law(self.axis.len() - 1, 2.0 * (1.0 - t * t).sqrt());
            (t, log_weight + log_z, -pull)
        };
        heights(self.axis.len(), &self.kinks)
            .into_iter()
            .map(slice)
            .collect()
    }

    /// Its energy, from one neuron for each kink and two for the slope.
    pub fn network(&self) -> PlainNetwork {
        let [low, bottom, high] = self.kinks;
        let (down, up) = (self.depth / (bottom - low), self.depth / (high - bottom));
        let mut terms = vec![(-2.0, &self.aside, 1.0), (-down, &self.axis, -low)];
        if bottom < high {
            terms.extend([(down + up, &self.axis, -bottom), (-up, &self.axis, -high)]);
        }
        // The last makes up for the bias that keeps the first always on.
        let flat = vec![0.0; self.axis.len()];
        terms.push((2.0, &flat, 1.0));
        let neuron = |&(weight, direction, bias): &(f64, &Vec<f64>, f64)| Neuron {
            weight: weight * terms.len() as f64,
            direction: direction.clone(),
            bias,
        };
        PlainNetwork {
            neurons: terms.iter().map(neuron).collect(),
        }
    }

    /// By an integral over the height.
    pub fn truth(&self) -> Truth {
        let slices = self.slices();
        let logs = slices
            .iter()
            .map(|(t, log, _)| log + self.depth * self.profile(*t));
        let (log_z, shares) = normalised(&Vec::from_iter(logs));
        let mean = |h: &dyn Fn(f64, f64) -> f64| {
            let terms = slices
                .iter()
                .zip(&shares)
                .map(|((t, _, slope), share)| share * h(*t, *slope));
            (terms.sum(), 0.0)
        };
        Truth {
            log_partition: (log_z, 0.0),
            mean_energy: mean(&|t, slope| slope - self.depth * self.profile(t)),
            cap: (self.axis.clone(), self.kinks[0]),
            cap_mass: mean(&|t, _| f64::from(t > self.kinks[0])),
        }
    }
}

/// The truth about a network without biases, from `count` exact draws.
///
/// Each negative neuron is on or off, so e^(−f) is at most the sum, over the subsets of those
/// neurons, of the exponentials of linear functions. That sum is a mixture of von Mises–Fisher
/// laws, and rejection from it is exact at any temperature.
pub fn by_subsets(f: &PlainNetwork, count: usize, random: &mut Random) -> Truth {
    let dimension = f.neurons[0].direction.len();
    let mut slopes = vec![vec![0.0; dimension]];
    for neuron in f.neurons.iter().filter(|neuron| neuron.weight < 0.0) {
        let factor = -neuron.weight / f.neurons.len() as f64;
        slopes.extend(Vec::from_iter(
            slopes
                .iter()
                .map(|eta| plus(eta, factor, &neuron.direction)),
        ));
    }
    // One list of every law's heights, to pick from by its running total.
    let nodes = heights(dimension, &[]);
    let each = slopes
        .iter()
        .flat_map(|eta| nodes.iter().map(move |(t, log)| log + norm(eta) * t));
    let (log_envelope, mut running) = normalised(&Vec::from_iter(each));
    (1..running.len()).for_each(|k| running[k] += running[k - 1]);

    let cap = (f.neurons[0].direction.clone(), 0.3);
    let (mut chances, mut energies, mut in_cap) = (Vec::new(), Vec::new(), Vec::new());
    while energies.len() < count {
        let level = random.between(0.0, running[running.len() - 1]);
        let pick = running.partition_point(|&total| total < level);
        let (eta, t) = (&slopes[pick / nodes.len()], nodes[pick % nodes.len()].0);
        let mut x = random.unit_vector(dimension);
        if norm(eta) > 0.0 {
            let centre = normalized(eta);
            x = plus(
                &scaled(t, &centre),
                (1.0 - t * t).sqrt(),
                &normalized(&tangent(&centre, &x)),
            );
        }
        let ceiling = normalised(&Vec::from_iter(slopes.iter().map(|eta| dot(eta, &x)))).0;
        chances.push((-f.value(&x) - ceiling).exp());
        if random.between(0.0, 1.0) < chances[chances.len() - 1] {
            energies.push(f.value(&x));
            in_cap.push(f64::from(dot(&cap.0, &x) > cap.1));
        }
    }
    let [chance, energy, mass] = [chances, energies, in_cap].map(|all| Estimate::mean_of(&all));
    Truth {
        log_partition: (
            log_envelope + chance.mean.ln(),
            chance.standard_error / chance.mean,
        ),
        mean_energy: (energy.mean, energy.standard_error),
        cap,
        cap_mass: (mass.mean, mass.standard_error),
    }
}
