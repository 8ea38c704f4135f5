//! The solved estimators on a sample of a target, for the checks of the studies.

use shallow_ebm::sec3_setting::RejectionSampler;
use shallow_ebm::sec5_algorithms::Space;
use shallow_ebm::sec5_algorithms::penalised::{F1Likelihood, InfiniteF2, follow_path, nodes_for};
use shallow_ebm::{Energy, Model};

use crate::support::library_stream;

/// Maximum likelihood at infinite width on n draws, with λ chosen on 2000 others.
pub fn solved_on(target: &dyn Energy, n: usize, space: Space, biases: bool, label: &str) -> Model {
    let (stream, sampler) = (
        library_stream(label),
        RejectionSampler::new(target).unwrap(),
    );
    let draw = |count, name| sampler.sample(count, &mut stream.child(name)).unwrap();
    let (data, held_out) = (draw(n, "data"), draw(2000, "validation"));
    let [nodes, others] =
        ["nodes", "others"].map(|name| nodes_for(&data, 10_000, &stream.child(name)));
    let validate = |model: &dyn Energy| others.cross_entropy(&held_out, model);
    let path = match space {
        Space::F1 => follow_path(
            &mut F1Likelihood::new(&data, &nodes, biases, stream.child("search")),
            &[],
            &validate,
        ),
        _ => follow_path(
            &mut InfiniteF2::likelihood(&data, &nodes, biases),
            &[],
            &validate,
        ),
    };
    path.choice().solution.model.clone()
}
