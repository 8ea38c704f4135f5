//! A formula as steps for a stack machine: `x1*2` is "push x₁, push 2, multiply".

use std::collections::{BTreeMap, BTreeSet};

/// The points that are evaluated at once, and so share the cost of reading each step.
pub(super) const BLOCK: usize = 16;

/// A value at each point of a block.
type Values = [f64; BLOCK];

#[derive(Clone, Copy)]
pub(super) enum Step {
    Number(f64),
    /// Counted from 0.
    Coordinate(usize),
    /// One of `+ - * / ^`.
    Operator(char),
    OfOne(fn(f64) -> f64),
    OfTwo(fn(f64, f64) -> f64),
}

/// The functions that a formula may call.
pub(super) const FUNCTIONS: [(&str, Step); 18] = [
    ("abs", Step::OfOne(f64::abs)),
    ("acos", Step::OfOne(f64::acos)),
    ("asin", Step::OfOne(f64::asin)),
    ("atan", Step::OfOne(f64::atan)),
    ("atan2", Step::OfTwo(f64::atan2)),
    ("cos", Step::OfOne(f64::cos)),
    ("cosh", Step::OfOne(f64::cosh)),
    ("exp", Step::OfOne(f64::exp)),
    ("ln", Step::OfOne(f64::ln)),
    ("log", Step::OfOne(f64::ln)),
    ("max", Step::OfTwo(larger)),
    ("min", Step::OfTwo(|a, b| -larger(-a, -b))),
    ("relu", Step::OfOne(|a| larger(a, 0.0))),
    ("sin", Step::OfOne(f64::sin)),
    ("sinh", Step::OfOne(f64::sinh)),
    ("sqrt", Step::OfOne(f64::sqrt)),
    ("tan", Step::OfOne(f64::tan)),
    ("tanh", Step::OfOne(f64::tanh)),
];

/// `f64::max` would drop a NaN, and so hide where a formula is undefined.
fn larger(a: f64, b: f64) -> f64 {
    if a.is_nan() || a > b { a } else { b }
}

/// Replaces the two values on top of the stack by a function of them.
fn combine(stack: &mut Vec<Values>, function: impl Fn(f64, f64) -> f64) {
    if let [.., left, right] = &mut stack[..] {
        (left.iter_mut().zip(right)).for_each(|(a, b)| *a = function(*a, *b));
    }
    stack.pop();
}

/// A formula that has been read: steps that leave one value on the stack.
#[derive(Clone, Default)]
pub(crate) struct Formula {
    pub(super) steps: Vec<Step>,
    pub(super) dimension: usize,
    /// Whatever stands in brackets and depends on the point, by its spelling. The search for wells
    /// starts from these.
    pub(super) parts: BTreeMap<String, Formula>,
}

impl Formula {
    /// The steps from `start` on.
    pub(super) fn tail(&self, start: usize) -> Self {
        Self {
            steps: self.steps[start..].to_vec(),
            dimension: self.dimension,
            parts: BTreeMap::new(),
        }
    }

    /// Adds a step. One that acts on numbers alone is done now, and not at every point.
    pub(super) fn push(&mut self, step: Step) {
        let operands = match (&self.steps[..], step) {
            ([.., Step::Number(_)], Step::OfOne(_)) => 1,
            ([.., Step::Number(_), Step::Number(_)], Step::Operator(_) | Step::OfTwo(_)) => 2,
            _ => return self.steps.push(step),
        };
        let start = self.steps.len() - operands;
        self.steps.push(step);
        let value = self.tail(start).values(&[], &mut Vec::new())[0];
        self.steps.splice(start.., [Step::Number(value)]);
    }

    /// The coordinates that it reads.
    pub(super) fn coordinates(&self) -> BTreeSet<usize> {
        let coordinate = |step: &Step| match step {
            Step::Coordinate(index) => Some(*index),
            _ => None,
        };
        self.steps.iter().filter_map(coordinate).collect()
    }

    /// Its values at the points of a block, which are given row after row.
    pub(super) fn values(&self, block: &[f64], stack: &mut Vec<Values>) -> Values {
        let entry = |row, column| *block.get(row * self.dimension + column).unwrap_or(&0.0);
        for step in &self.steps {
            match *step {
                Step::Number(value) => stack.push([value; BLOCK]),
                Step::Coordinate(index) => stack.push(std::array::from_fn(|row| entry(row, index))),
                Step::Operator('+') => combine(stack, |a, b| a + b),
                Step::Operator('-') => combine(stack, |a, b| a - b),
                Step::Operator('*') => combine(stack, |a, b| a * b),
                Step::Operator('/') => combine(stack, |a, b| a / b),
                Step::Operator(_) => {
                    combine(stack, |a, b| if b == 2.0 { a * a } else { a.powf(b) })
                }
                Step::OfOne(f) => stack.last_mut().into_iter().for_each(|a| *a = a.map(f)),
                Step::OfTwo(f) => combine(stack, f),
            }
        }
        stack.pop().expect("an expression has a value")
    }
}
