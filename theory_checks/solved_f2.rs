//! # F2 at infinite width is the limit of random features
//!
//! **Claim.** At one λ, the minimiser of (11) on m random features tends to that of [`InfiniteF2`]:
//! under the likelihood, with biases or without, and under the biased KSD.
//!
//! **Verdict.** Holds.
//!
//! **Oracle.** The solver on the weights of a network, which knows nothing of harmonics.
//!
//! **Control.** The kernel of unit directions, which is D times smaller.

use shallow_ebm::sec3_setting::{Quadrature, Rbf, RejectionSampler};
use shallow_ebm::sec5_algorithms::Space;
use shallow_ebm::sec5_algorithms::penalised::{FiniteF2, InfiniteF2, Penalised};
use shallow_ebm::{Matrix, Network, Points};

use crate::support::*;

/// The eigenvalues of 600 random features are off by about √(2/600) = 6%.
const RANDOM_FEATURES: Tolerance = Tolerance::new("600 random features", 0.15);

fn data() -> Points {
    let directions = Matrix::from_rows(3, [[0.6, 0.0, 0.8], [0.0, 1.0, 0.0]]);
    let teacher = Network::new(vec![-8.0, 8.0], directions)
        .and_then(|f| f.with_biases(&[-0.3, 0.0]))
        .unwrap();
    RejectionSampler::new(&teacher)
        .unwrap()
        .sample(300, &mut library_stream("data"))
        .unwrap()
}

fn nodes() -> Quadrature {
    Quadrature::new(Points::fibonacci(2000).into_matrix())
}

fn converges<'a>(
    mut infinite: InfiniteF2,
    biases: bool,
    lambda: f64,
    finite: impl Fn(Network) -> FiniteF2<'a>,
) {
    let [narrow, wide] = [8, 600].map(|m| {
        finite(Space::F2.start(m, 3, biases, &mut library_stream("features"))).solve(lambda)
    });
    let [wrong, limit] = [3.0 * lambda, lambda].map(|lambda| infinite.solve(lambda));
    assert!(limit.converged && wide.converged);
    let kl = |a, b| nodes().kl(a, b);
    let bound = kl(&limit.model, &wrong.model) / 5.0;
    at_most(
        "KL of 600 features from the limit",
        kl(&limit.model, &wide.model),
        bound,
    )
    .holds();
    at_most(
        "KL of 8 features from the limit",
        kl(&limit.model, &narrow.model),
        bound,
    )
    .is_rejected();
    at_most(
        "KL from the limit for unit θ",
        kl(&wrong.model, &wide.model),
        bound,
    )
    .is_rejected();
    close(
        "ratio of norms",
        wide.norm / limit.norm,
        1.0,
        RANDOM_FEATURES,
    )
    .holds();
    let step = (wrong.loss - limit.loss).abs();
    at_most(
        "difference of losses",
        (wide.loss - limit.loss).abs(),
        step / 2.0,
    )
    .holds();
}

#[test]
fn under_the_likelihood() {
    let (data, nodes) = (data(), nodes());
    for (biases, lambda) in [(false, 0.003), (true, 0.01)] {
        let infinite = InfiniteF2::likelihood(&data, &nodes, biases);
        converges(infinite, biases, lambda, |start| {
            FiniteF2::likelihood(start, &data, &nodes)
        });
    }
}

#[test]
fn under_the_biased_ksd() {
    let (data, kernel) = (data(), Rbf::default());
    converges(InfiniteF2::ksd(&data, kernel), false, 0.003, |start| {
        FiniteF2::ksd(start, &data, kernel)
    });
}

#[test]
fn a_degree_that_matters_and_does_not_fit_is_reported() {
    let data = Points::uniform(200, 160, &mut library_stream("data"));
    let nodes = Quadrature::uniform(2000, 160, &mut library_stream("nodes"));
    // Degree 2 has 12,879 harmonics there, and the eigenvalue 6·10⁻⁶.
    let mut problem = InfiniteF2::likelihood(&data, &nodes, false);
    let [smooth, rough] = [1e-2, 1e-5].map(|lambda| problem.solve(lambda));
    assert!(smooth.converged && !rough.converged && rough.residual > 0.2);
}
