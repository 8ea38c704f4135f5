//! What pictures and the report call metrics and teachers, and how they gather and sum up rows.

use std::cmp::Ordering;

use crate::sec5_algorithms::Metric;

/// The label of the variant that follows the paper's recipe.
pub(crate) const PAPER: &str = "paper";

/// The paper's five teachers.
pub(crate) const TEACHERS: [&str; 5] = ["one_2", "one_10", "two_-2.5", "two_-5", "four_7.5"];

pub(crate) fn metric(metric: Metric) -> String {
    match metric {
        Metric::Kl => "test KL divergence".into(),
        Metric::Nll => "test NLL, in nats".into(),
        Metric::Ksd => "test KSD".into(),
        Metric::F1Sd => "test F₁-SD".into(),
        Metric::Of(estimator) => format!("test {}", estimator.title()),
    }
}

/// One of the paper's teachers, in words. Any other teacher keeps the name that its user gave it.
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

/// The items gathered by their key. Groups, and the items in each, keep their order of appearance.
pub(crate) fn groups<T, K: PartialEq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        match groups.iter_mut().find(|group| key(&group[0]) == key(&item)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// "15" if all the values are 15, "3 to 48" if they range so far, and "" if there are none.
pub(crate) fn range<T: PartialOrd + ToString>(values: impl IntoIterator<Item = T>) -> String {
    let mut values = distinct(values);
    values.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    let ends = values.first().into_iter().chain(values.last());
    distinct(ends.map(|end| end.to_string().replace("inf", "∞"))).join(" to ")
}
