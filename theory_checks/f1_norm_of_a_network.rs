//! # §3.2: the F1 norm of a finite network
//!
//! **Claim.** ‖f‖_F1 is the least total variation among the measures γ that give f. So it depends
//! on the function alone, and (1/m) Σ |wⱼ||θⱼ| bounds it.
//!
//! **Verdict.** A definition. The library's value behaves as it must, and equals that bound when
//! no two directions are parallel.
//!
//! **Oracle.** One function written as two different networks; norms known by hand; and the
//! function's slope, which no F1 norm can be below.
//!
//! **Control.** The bound itself, which changes when the network is rewritten.

use shallow_ebm::sec3_setting::{f1_norm, path_norm};

use crate::support::*;

type Case = (Dimension<2, 16>, AnyNetwork);

/// The network Σ cⱼ σ(θⱼ·x), with no factor 1/m.
fn summed(terms: &[(f64, Vec<f64>)]) -> PlainNetwork {
    let width = terms.len() as f64;
    PlainNetwork::new(terms.iter().map(|(c, theta)| (width * c, theta.clone())))
}

/// v·x, as two neurons.
fn linear(v: Vec<f64>) -> [(f64, Vec<f64>); 2] {
    [(-1.0, scaled(-1.0, &v)), (1.0, v)]
}

/// The same function with every neuron turned round, by σ(t) = σ(−t) + t.
fn turned_round(f: &PlainNetwork) -> PlainNetwork {
    let share = 1.0 / f.neurons.len() as f64;
    let mut slope = vec![0.0; f.neurons[0].direction.len()];
    let mut terms = Vec::new();
    for neuron in &f.neurons {
        slope = plus(&slope, share * neuron.weight, &neuron.direction);
        terms.push((share * neuron.weight / 3.0, scaled(-3.0, &neuron.direction)));
    }
    terms.extend(linear(slope));
    summed(&terms)
}

#[test]
fn the_norm_depends_on_the_function_and_not_on_how_it_is_written() {
    for_all(300, |((dimension, recipe), x): (Case, Point)| {
        let (f, x) = (
            recipe.in_dimension(dimension.0),
            x.in_dimension(dimension.0),
        );
        let g = turned_round(&f);
        let [of_f, of_g] = [&f, &g].map(|plain| f1_norm(&plain.to_library()).unwrap());
        close("the rewritten network", g.value(&x), f.value(&x), ROUNDING).and(close(
            "its norm",
            of_g,
            of_f,
            LINE_SEARCH,
        ))
    });
    fails_for_some(50, |(dimension, recipe): Case| {
        let f = recipe.in_dimension(dimension.0);
        let [of_f, of_g] = [&f, &turned_round(&f)].map(|plain| path_norm(&plain.to_library()));
        close("its path norm", of_g, of_f, LINE_SEARCH)
    });
}

#[test]
fn the_norm_lies_between_the_slope_and_the_path_norm() {
    for_all(300, |((dimension, recipe), v, x): (Case, Point, Point)| {
        let mut f = recipe.in_dimension(dimension.0);
        f.neurons
            .extend(summed(&linear(v.in_dimension(dimension.0))).neurons);
        let (slope, f) = (
            norm(&f.gradient(&x.in_dimension(dimension.0))),
            f.to_library(),
        );
        let value = f1_norm(&f).unwrap();
        at_most("|∇f| ≤ ‖f‖_F1", slope, value).and(at_most(
            "‖f‖_F1 ≤ path norm",
            value,
            path_norm(&f),
        ))
    });
}

#[test]
fn neurons_in_general_position_cannot_be_written_more_cheaply() {
    let mut random = Random::new("general position");
    for (dimension, width) in [(2, 3), (3, 40), (15, 8), (15, 500)] {
        let terms: Vec<_> = (0..width)
            .map(|_| (random.normal(), random.unit_vector(dimension)))
            .collect();
        let variation: f64 = terms.iter().map(|(c, _)| c.abs()).sum();
        close(
            "‖f‖_F1",
            f1_norm(&summed(&terms).to_library()).unwrap(),
            variation,
            LINE_SEARCH,
        )
        .holds();
    }
}

#[test]
fn a_neuron_plus_a_linear_function_costs_what_the_best_split_costs() {
    for_all(
        200,
        |(Dimension(d), theta, length, v): (Dimension<2, 16>, Point, Between<0, 2>, Point)| {
            let (theta, v) = (theta.in_dimension(d), scaled(length.0, &v.in_dimension(d)));
            // σ(θ·x) + v·x = (1 − s) σ(θ·x) + s σ(−θ·x) + (v + sθ)·x, whatever s is.
            let cost = |s: f64| (1.0 - s).abs() + s.abs() + 2.0 * norm(&plus(&v, s, &theta));
            let f = summed(&[&linear(v.clone())[..], &[(1.0, theta.clone())]].concat());
            close(
                "‖σ(θ·x) + v·x‖_F1",
                f1_norm(&f.to_library()).unwrap(),
                minimize(cost, -3.0, 3.0).1,
                LINE_SEARCH,
            )
        },
    );
}

#[test]
fn a_bias_counts_in_the_path_norm_and_puts_the_exact_norm_out_of_reach() {
    let f = summed(&[(-2.0, vec![3.0, 0.0])])
        .to_library()
        .with_biases(&[4.0])
        .unwrap();
    assert_eq!((path_norm(&f), f1_norm(&f)), (10.0, None));
}
