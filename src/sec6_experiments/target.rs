//! A teacher with everything decided, or the data in its place, and what is known of it so far.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::dataset::{Dataset, Part};
use super::fingerprint;
use super::jumps::{find_jump, place};
use super::warnings::needs_biases;
use crate::compute::{Matrix, Stream, norm};
use crate::sec3_setting::cube::{corner_of, spins_of};
use crate::sec3_setting::engine::Proposal;
use crate::sec3_setting::{
    Base, Checked, Cube, Energy, GibbsMeasure, Network, OnSpins, Points, SettingError,
};
use crate::sec5_algorithms::Solver;
use crate::sec5_algorithms::penalised::{SHARP, concentration};

/// Past this size, an energy has too few digits left for its differences, which are all that counts.
const LARGEST_OFFSET: f64 = 1e9;

/// Past this 𝔼_τ p², the 600 uniform proposals of a step are worth fewer than 20 draws.
const MOST_CONCENTRATION: f64 = 30.0;

/// The stream of a teacher's measure. That is a property of its energy, so it takes no seed.
const MEASURE: &str = "teacher's measure";

enum Law {
    Known(Box<GibbsMeasure<'static>>),
    Observed(Dataset),
}

/// A law to draw data from. What takes work to find out about it is found out once.
pub(crate) struct Target {
    law: Law,
    base: Base,
    pub network: Option<Network>,
    /// Tells this energy from others, whatever it is called.
    pub fingerprint: String,
    concentration: OnceLock<Checked<f64>>,
    jump: OnceLock<Checked<Option<String>>>,
    needs_biases: OnceLock<Checked<bool>>,
    /// Its own discrepancies, which cells share across spaces and sample sizes.
    references: Mutex<BTreeMap<String, f64>>,
}

impl Target {
    fn new(law: Law, base: Base, network: Option<Network>, identity: String) -> Self {
        let (concentration, jump, needs_biases, references) = Default::default();
        Self {
            law,
            base,
            network,
            fingerprint: match base {
                Base::Sphere => identity,
                Base::Cube => fingerprint(&(base, identity)),
            },
            concentration,
            jump,
            needs_biases,
            references,
        }
    }

    /// The training rows alone name its streams, so that no other row can change a model's data.
    pub(super) fn of_data(data: Dataset, base: Base) -> Self {
        let rows = data.part(Part::Training);
        let identity = fingerprint(&(rows.dimension(), rows.values()));
        Self::new(Law::Observed(data), base, None, identity)
    }

    pub(super) fn of_network(network: Network, base: Base) -> Checked<Self> {
        let mean = |term: fn(f64, f64, f64) -> f64| {
            let terms = network.terms().map(|(w, theta, b)| term(w, norm(theta), b));
            terms.sum::<f64>() / network.neuron_count() as f64
        };
        // A neuron that is always on adds a constant, which may cancel against another's.
        let constant = mean(|w, length, b| w.abs() * (b - length).max(0.0));
        check_offset(constant, "lower the `biases`")?;
        let depth = mean(|w, length, b| w.min(0.0) * (b + length).max(0.0));
        check_offset(depth, "use smaller `weights`")?;
        let law = Law::Known(measure_of(network.clone(), base).into());
        let fingerprint = network_fingerprint(&network);
        Ok(Self::new(law, base, Some(network), fingerprint))
    }

    /// Without an `identity`, an energy is known by its values at a thousand fixed points, or at every corner.
    pub(super) fn of_energy(
        energy: impl Energy + Send + 'static,
        identity: Option<String>,
        base: Base,
    ) -> Checked<Self> {
        let (dimension, stream) = (energy.dimension(), &mut Stream::new(0).child("probes"));
        let corners = || Cube::new(dimension).map(|cube| cube.quadrature().nodes().values());
        let probes = match base {
            Base::Sphere => Points::uniform(1000, dimension, stream).into_matrix(),
            Base::Cube => spins_of(corners()?, dimension),
        };
        let values = energy.energies(&probes);
        if let Some((x, f)) = probes.rows().zip(&values).find(|(_, f)| !f.is_finite()) {
            let x = place(x);
            let problem = format!(
                "has no finite energy at {x}, where it gives {f}: it needs one on the whole {base}"
            );
            return Err(SettingError::setting("teacher", problem));
        }
        let least = values.iter().copied().fold(f64::INFINITY, f64::min);
        check_offset(least, "subtract its constant part")?;
        // Rounded, so that machines which differ in the last bit still share records.
        let rounded = Vec::from_iter(values.iter().map(|&f| f as f32));
        let fingerprint = identity.unwrap_or_else(|| fingerprint(&(dimension, rounded)));
        let measure = match base {
            Base::Sphere => GibbsMeasure::new(energy, Stream::new(0).child(MEASURE)),
            Base::Cube => GibbsMeasure::on_cube(AtCorners(values)),
        };
        let law = Law::Known(measure.into());
        Ok(Self::new(law, base, None, fingerprint))
    }

    /// Its measure, unless it is known only by its data.
    pub fn measure(&self) -> Option<&GibbsMeasure<'static>> {
        match &self.law {
            Law::Known(measure) => Some(measure),
            Law::Observed(_) => None,
        }
    }

    pub fn data(&self) -> Option<&Dataset> {
        match &self.law {
            Law::Known(_) => None,
            Law::Observed(data) => Some(data),
        }
    }

    /// Tells it from every other target. Data with other test rows are another, since their NLLs do not compare.
    pub fn family(&self) -> String {
        let held_out = self.data().map(|data| &*data.held_out.fingerprint);
        format!("{}{}", self.fingerprint, held_out.unwrap_or_default())
    }

    pub fn dimension(&self) -> usize {
        match &self.law {
            Law::Known(measure) => measure.energy().dimension(),
            Law::Observed(data) => data.part(Part::Training).dimension(),
        }
    }

    /// `count` fresh draws, or as many rows as that `part` of the data can give.
    pub(super) fn sample(&self, part: Part, count: usize, stream: &mut Stream) -> Checked<Points> {
        match &self.law {
            Law::Known(measure) => measure.sample(count, stream),
            Law::Observed(data) => Ok(data.subsample(part, count, stream)),
        }
    }

    /// Whether uniform proposals would fail to train or to validate its students. The converged
    /// solver's nodes are few and fixed, so they gain from tempering sooner.
    pub(super) fn is_cold(&self, solver: Solver) -> Checked<bool> {
        let is_solved = solver == Solver::Converged;
        let most = if is_solved { SHARP } else { MOST_CONCENTRATION };
        let estimate = || self.estimate_concentration();
        Ok(match self.measure().map(GibbsMeasure::mild).transpose()? {
            _ if self.base == Base::Cube => false,
            Some(Some(mild)) => mild.concentration > most,
            Some(None) if !is_solved => true,
            _ => self.concentration.get_or_init(estimate).clone()? > most,
        })
    }

    /// 𝔼_τ p², as the mean of p over the law's own draws, which show a well that uniform points would miss.
    ///
    /// In high dimension it can be small though rejection fails, since the lowest energies have next to no mass.
    fn estimate_concentration(&self) -> Checked<f64> {
        let stream = &mut Stream::new(0).child("concentration");
        let rows = self.sample(Part::Training, 10_000, stream)?;
        let Some(measure) = self.measure() else {
            return Ok(concentration(&Proposal::covering(&rows, stream), &rows));
        };
        let log_z = measure.log_partition()?.value;
        let energies = measure.energy().energies(&rows);
        Ok(energies.iter().map(|f| (-f - log_z).exp()).sum::<f64>() / rows.len() as f64)
    }

    /// What a draw costs, in random numbers, unless there can be none.
    pub fn draw_cost(&self) -> Checked<f64> {
        /// About how many nanoseconds a random number takes.
        const RANDOM_NUMBER: f64 = 5.0;
        let Some(measure) = self.measure() else {
            return Ok(1.0);
        };
        let Some(search) = measure.for_rejection()? else {
            return Ok(measure.draw_cost()? / RANDOM_NUMBER);
        };
        // A hundred neurons cost about as much as drawing the proposal.
        let neurons = self.network.as_ref().map_or(1, Network::neuron_count);
        Ok((self.dimension() * (1 + neurons / 100)) as f64 / search.acceptance)
    }

    /// In words, a place where the energy is not continuous, if one is found. A network has none.
    pub fn jump(&self) -> Checked<Option<String>> {
        let opaque = self.measure().filter(|_| self.network.is_none());
        let find = || opaque.map_or(Ok(None), find_jump);
        self.jump.get_or_init(find).clone()
    }

    pub(super) fn needs_biases(&self) -> Checked<bool> {
        let may_be_odd = self.network.as_ref().is_none_or(Network::has_biases);
        let find = || (self.measure().filter(|_| may_be_odd)).map_or(Ok(false), needs_biases);
        self.needs_biases.get_or_init(find).clone()
    }

    pub(super) fn reference(&self, key: String, measure: impl FnOnce() -> f64) -> f64 {
        let references = || self.references.lock().expect("no run panics");
        let known = references().get(&key).copied();
        let reference = known.unwrap_or_else(measure);
        references().insert(key, reference);
        reference
    }
}

/// The measure of a teacher that is a network.
pub(super) fn measure_of(network: Network, base: Base) -> GibbsMeasure<'static> {
    match base {
        Base::Sphere => GibbsMeasure::of_network(network, Stream::new(0).child(MEASURE)),
        Base::Cube => GibbsMeasure::on_cube(OnSpins(network)),
    }
}

fn check_offset(offset: f64, remedy: &str) -> Checked {
    if offset.abs() <= LARGEST_OFFSET {
        return Ok(());
    }
    let problem = format!(
        "has an energy of about {offset:.1e}, beside which rounding swamps the differences that decide its law: {remedy}"
    );
    Err(SettingError::setting("teacher", problem))
}

/// It names the teacher's random streams, so its recipe must never change, even if the model format does.
fn network_fingerprint(network: &Network) -> String {
    #[derive(serde::Serialize)]
    struct Identity<'a> {
        version: u8,
        dimension: usize,
        weights: &'a [f64],
        directions: Vec<&'a [f64]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        biases: Option<Vec<f64>>,
    }
    fingerprint(&Identity {
        version: 1,
        dimension: network.dimension(),
        weights: network.weights(),
        directions: network.directions().collect(),
        biases: network.has_biases().then(|| network.biases().collect()),
    })
}

/// An energy on the cube, by its value at each corner.
struct AtCorners(Vec<f64>);

impl Energy for AtCorners {
    fn dimension(&self) -> usize {
        self.0.len().ilog2() as usize
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        points.rows().map(|x| self.0[corner_of(x)]).collect()
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        Matrix::zeros(points.len(), points.width())
    }
}

/// An energy times a number.
pub(super) struct Scaled(pub Arc<dyn Energy + Send>, pub f64);

impl Energy for Scaled {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        self.0.energies(points).iter().map(|f| self.1 * f).collect()
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        let mut gradients = self.0.gradients(points);
        gradients.scale_rows(std::iter::repeat(self.1));
        gradients
    }

    fn suspected_wells(&self) -> Option<Points> {
        self.0.suspected_wells()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sec6_experiments::tests::target;
    use crate::tests::{Plain, near};

    #[test]
    fn a_broad_teacher_that_defeats_rejection_is_not_cold_to_the_solver_but_a_hidden_well_is() {
        let axis = |dimension| Matrix::from_fn(1, dimension, |_, i| f64::from(i == 0));
        // x₁ is nearly normal with variance 1/D, so 𝔼_τ p² is below e^(8²/100), and the floor is 8 nats down.
        let broad = Network::new(vec![-8.0], axis(100)).unwrap();
        // A cap of a millionth of 𝕊², 14 nats deep. It holds a tenth of the mass, and the rest is uniform.
        let well = Network::new(vec![-7e6], axis(3))
            .unwrap()
            .with_biases(&[2e-6 - 1.0])
            .unwrap();
        for (teacher, expected) in [(broad, [false, true]), (well, [true, true])] {
            let target = Target::of_network(teacher, Base::Sphere).unwrap();
            assert!(target.measure().unwrap().mild().unwrap().is_none());
            let is_cold = |solver| target.is_cold(solver).unwrap();
            assert_eq!([Solver::Converged, Solver::Descent].map(is_cold), expected);
        }
    }

    #[test]
    fn a_mild_teacher_that_is_slow_to_reject_gets_its_draws_from_the_engine() {
        let axis = Matrix::from_fn(1, 100, |_, i| f64::from(i == 0));
        let teacher = Network::new(vec![-6.5], axis).unwrap();
        let target = Target::of_network(teacher.clone(), Base::Sphere).unwrap();
        let acceptance = target
            .measure()
            .unwrap()
            .mild()
            .unwrap()
            .unwrap()
            .acceptance;
        assert!(target.draw_cost().unwrap() < 0.1 * 100.0 / acceptance);
        // The mean of x₁, by the midpoint rule. Under τ it is 0, and its standard error here is 0.001.
        let heights = || (0..2000).map(|i| (f64::from(i) + 0.5) / 1000.0 - 1.0);
        let density = |t: f64| (1.0 - t * t).powf(48.5) * (6.5 * t.max(0.0)).exp();
        let exact =
            heights().map(|t| t * density(t)).sum::<f64>() / heights().map(density).sum::<f64>();
        let draws = target
            .sample(Part::Test, 10_000, &mut Stream::new(1))
            .unwrap();
        near(draws.rows().map(|x| x[0]).sum::<f64>() / 1e4, exact, 0.004);
        assert!(exact > 0.03);
    }

    #[test]
    fn a_teacher_is_cold_past_each_solvers_threshold_and_a_draw_costs_its_rejections() {
        // On 𝕊², 𝔼_τ p² is about κ, and rejection accepts about one point in 2κ.
        let cases = [(2.7, 0), (3.3, 1), (26.0, 1), (34.0, 2), (900.0, 2)];
        for (kappa, solvers) in cases {
            let target = target(3, move |x| -kappa * x[0]);
            let is_cold =
                [Solver::Converged, Solver::Descent].map(|solver| target.is_cold(solver).unwrap());
            assert_eq!(is_cold, [solvers > 0, solvers > 1], "κ = {kappa}");
            if kappa < 30.0 {
                near(target.draw_cost().unwrap() / (3.0 * 2.0 * kappa), 1.0, 0.12);
            }
        }
        let flat = Network::new(vec![0.0; 250], Matrix::zeros(250, 5)).unwrap();
        near(
            Target::of_network(flat, Base::Sphere)
                .unwrap()
                .draw_cost()
                .unwrap(),
            15.0,
            0.4,
        );
    }

    #[test]
    fn a_teacher_is_refused_once_its_constant_or_its_depth_passes_a_billion() {
        let accepts = |weight: f64, bias: f64| {
            let network = Network::new(vec![weight, 0.0], Matrix::new(2, vec![3.0, 4.0, 1.0, 0.0]));
            Target::of_network(
                network.unwrap().with_biases(&[bias, 0.0]).unwrap(),
                Base::Sphere,
            )
            .is_ok()
        };
        for (size, is_accepted) in [(0.99e9, true), (1.01e9, false)] {
            assert_eq!([accepts(size, 7.0), accepts(-size, -3.0)], [is_accepted; 2]);
            let shifted = Target::of_energy(
                Plain(2, move |x| size + 1e8 * x[0].abs()),
                None,
                Base::Sphere,
            );
            assert_eq!(shifted.is_ok(), is_accepted);
        }
        // A wall of any height is no offset, and nor is a neuron that is never on.
        assert!(accepts(1e12, 4.0) && accepts(-1e12, -6.0));
    }

    #[test]
    fn biases_are_needed_once_the_least_kl_without_them_passes_its_threshold() {
        // On 𝕊², εP₃(x₁) leaves a KL of ε²/14, which is 10⁻⁴ at ε = 0.037.
        let needs = |size: f64, slope: f64| {
            let f = move |x: &[f64]| {
                size * (2.5 * x[0].powi(3) - 1.5 * x[0]) + slope * (x[1] + x[2] * x[2])
            };
            target(3, f).needs_biases().unwrap()
        };
        assert_eq!(
            [needs(0.034, 0.0), needs(0.041, 0.0), needs(0.0, 4.0)],
            [false, true, false]
        );
    }
}
