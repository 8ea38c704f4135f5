//! What tells one computation from another, so that a stored result is reused only for its own.

use sha2::{Digest, Sha256};

use crate::compute::Stream;
use crate::sec3_setting::Points;
use crate::sec5_algorithms::{Estimator, Method, Recipe, Space};

/// The version of the numerical code. Raise it with any change that moves a seeded result by more
/// than rounding: `tests/sweeps/pinned.rs` fails until it is raised.
pub(crate) const NUMERICS: &str = "5";

/// Sixteen hexadecimal digits that identify a value by its JSON.
pub(crate) fn fingerprint(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_vec(value).expect("settings and results are plain data");
    format!("{:x}", Sha256::digest(json))[..16].into()
}

/// The version of the code behind a method's runs, which is part of their settings.
///
/// Nobody raises [`NUMERICS`] when a method outside this crate is edited. So such a method is also
/// known by what it computes on a small fixed problem: its gradients, in weights and directions,
/// over a few steps in each space, and its discrepancy. The values are rounded, so that machines
/// which differ in the last bits share records.
pub(crate) fn numerics_of(
    estimator: Estimator,
    method: &dyn Method,
    recipe: &Recipe,
    dimension: usize,
) -> String {
    if estimator.method().is_some() {
        return NUMERICS.into();
    }
    let (mut stream, mut values) = (Stream::new(0), Vec::new());
    let data = Points::uniform(16, dimension, &mut stream);
    for space in [Space::F1, Space::F2] {
        let mut network = Space::F1.initial_network(4, dimension, &mut stream);
        let mut loss = method.loss(&data, recipe, stream.clone());
        for _ in 0..4 {
            let gradient = loss.gradient(&network, space);
            values.extend(&gradient.weights);
            values.extend(gradient.neurons.iter().flat_map(|neurons| neurons.values()));
            // A step that does not follow the gradient, and so cannot magnify its rounding.
            let (weights, neurons) = network.parameters_mut();
            (weights.iter_mut().chain(neurons)).for_each(|value| *value += 0.3 * stream.normal());
        }
        values.extend((method.discrepancy()).map(|of| of(&data, &network, recipe, stream.clone())));
    }
    let rounded = Vec::from_iter(values.iter().map(|value: &f64| format!("{value:.3e}")));
    format!("{NUMERICS}-{}", fingerprint(&rounded))
}
