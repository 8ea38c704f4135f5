//! What pictures and the report call estimators, metrics and teachers.

use crate::sec5_algorithms::Metric;

/// The label of the variant that follows the paper's recipe.
pub(crate) const PAPER: &str = "paper";

/// The paper's five teachers.
pub(crate) const TEACHERS: [&str; 5] = ["one_2", "one_10", "two_-2.5", "two_-5", "four_7.5"];

pub(crate) fn metric(metric: Metric) -> String {
    match metric {
        Metric::Kl => "test KL divergence".into(),
        Metric::Ksd => "test KSD".into(),
        Metric::F1Sd => "test F₁-SD".into(),
        Metric::Of(estimator) => format!("test {}", estimator.title()),
    }
}

/// A description of one of the paper's teachers. Any other name is its user's own.
pub(crate) fn teacher(name: &str) -> &str {
    match name {
        "one_2" => "one neuron, weight 2",
        "one_10" => "one neuron, weight 10",
        "two_-2.5" => "two neurons, weights −2.5",
        "two_-5" => "two neurons, weights −5",
        "four_7.5" => "four neurons, weights ±7.5",
        other => other,
    }
}

/// The different items, in order of first appearance.
pub(crate) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}

/// "15" if all the counts are 15, and "3 to 48" if they range so far.
pub(crate) fn range(counts: impl IntoIterator<Item = usize> + Clone) -> String {
    let least = counts.clone().into_iter().min().unwrap_or(0);
    let most = counts.into_iter().max().unwrap_or(0);
    if least == most {
        least.to_string()
    } else {
        format!("{least} to {most}")
    }
}

/// A number of neurons, where tables store infinite width as 0.
pub(crate) fn width(neurons: usize) -> String {
    match neurons {
        0 => "∞".into(),
        _ => neurons.to_string(),
    }
}
