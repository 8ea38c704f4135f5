//! An energy written as a formula in `x1` … `xD` and `D`, such as `sin(2*sqrt(D)*x1)`.
//!
//! exmex parses and evaluates it. The text is scanned first, for two things that exmex does not
//! do: say where a fault is, and read −x² as −(x²).

use std::collections::BTreeSet;
use std::str::FromStr;

use exmex::prelude::*;
use exmex::{BinOp, MakeOperators, Operator};

use crate::compute::{Matrix, Stream, dot, normalize};
use crate::sec3_setting::engine::{descend, lowest_of_batches};
use crate::sec3_setting::{Energy, Points};

const LONGEST: usize = 100_000;
const DEEPEST: usize = 64;
/// Points evaluated at once, which share the cost of walking the expression.
const BLOCK: usize = 16;
/// The step of the central differences. They err by about its square, and by 10⁻¹⁶ over it.
const STEP: f64 = 1e-5;

/// The random starts of each climb in the search for wells, and the most that are added if those end apart.
const FIRST_STARTS: usize = 12;
const MOST_STARTS: usize = 256;
/// Batches of uniform points whose lowest are suspected too: 200,000 points in all.
const BATCHES: usize = 100;

/// A value at each point of a block.
#[derive(Clone, Copy, Debug, Default)]
struct Values([f64; BLOCK]);

impl FromStr for Values {
    type Err = std::num::ParseFloatError;

    fn from_str(number: &str) -> Result<Self, Self::Err> {
        number.parse().map(|value| Self([value; BLOCK]))
    }
}

#[derive(Clone, Debug)]
struct Operators;

macro_rules! operators {
    ($($sign:literal $priority:literal $binary:expr),*; $($name:literal $unary:expr),*) => {
        const FUNCTIONS: &[&str] = &[$($name),*];

        impl MakeOperators<Values> for Operators {
            fn make<'a>() -> Vec<Operator<'a, Values>> {
                vec![
                    Operator::make_unary("negative", |a| Values(a.0.map(|a| -a))),
                    $(Operator::make_bin($sign, BinOp {
                        apply: |a: Values, b| Values(std::array::from_fn(|i| $binary(a.0[i], b.0[i]))),
                        prio: $priority,
                        is_commutative: false,
                    }),)*
                    $(Operator::make_unary($name, |a| Values(a.0.map($unary))),)*
                ]
            }
        }
    };
}

operators! {
    "max" 0 larger, "min" 0 |a: f64, b: f64| -larger(-a, -b), "atan2" 0 f64::atan2,
    "+" 1 |a, b| a + b, "-" 1 |a, b| a - b, "*" 2 |a, b| a * b, "/" 2 |a, b| a / b,
    // A leading minus becomes `0~`, which binds just below a power.
    "~" 3 |a, b| a - b, "^" 4 power;
    "abs" f64::abs, "acos" f64::acos, "asin" f64::asin, "atan" f64::atan, "cos" f64::cos,
    "cosh" f64::cosh, "exp" f64::exp, "ln" f64::ln, "log" f64::ln, "relu" |a| larger(a, 0.0),
    "sin" f64::sin, "sinh" f64::sinh, "sqrt" f64::sqrt, "tan" f64::tan, "tanh" f64::tanh
}

const OF_TWO: [&str; 3] = ["atan2", "max", "min"];

/// `f64::max` would drop a NaN, and so hide where a formula is undefined.
fn larger(a: f64, b: f64) -> f64 {
    if a.is_nan() || a > b { a } else { b }
}

fn power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 {
        base * base
    } else {
        base.powf(exponent)
    }
}

pub(super) struct Formula {
    expression: FlatEx<Values, Operators>,
    /// The coordinate, from 0, that each of the expression's variables is.
    coordinates: Vec<usize>,
    dimension: usize,
}

impl Formula {
    /// The error says what is wrong, and where.
    pub fn parse(text: &str, dimension: usize) -> Result<Self, String> {
        if text.len() > LONGEST {
            return Err(format!("is longer than the limit of {LONGEST} characters"));
        }
        let respelt = Scan::new(dimension).run(text).map_err(|(at, fault)| {
            let (place, rest) = (text[..at].chars().count() + 1, &text[at..]);
            match String::from_iter(rest.chars().take(20)).trim_end() {
                "" => format!("{text:?} has a fault at its end: {fault}"),
                near => format!("has a fault at character {place}, at {near:?}: {fault}"),
            }
        })?;
        Self::spelt(&respelt, dimension)
            .map_err(|error| format!("{text:?} cannot be read: {error}"))
    }

    fn spelt(text: &str, dimension: usize) -> exmex::ExResult<Self> {
        let expression = FlatEx::<Values, Operators>::parse(text)?;
        let names = expression.var_names().iter();
        let coordinates = names.filter_map(|name| name.parse().ok()).collect();
        Ok(Self {
            expression,
            coordinates,
            dimension,
        })
    }

    /// Its text in one spelling, whatever spaces and capitals it was written with.
    pub fn spelling(&self) -> &str {
        self.expression.unparse()
    }

    /// Whatever stands in brackets and depends on the point. The two values of `max` or `min` count apart.
    fn parts(&self) -> Vec<Self> {
        let (text, mut open, mut parts) = (self.spelling(), Vec::new(), BTreeSet::new());
        for (at, sign) in text.char_indices() {
            if sign == '(' {
                open.push(at + 1);
            } else if sign == ')' {
                parts.extend(open.pop().map(|start| &text[start..at]));
            } else if OF_TWO.iter().any(|name| text[at..].starts_with(name)) {
                let after = at + text[at..].find(' ').unwrap_or(0);
                parts.extend(
                    open.last_mut()
                        .map(|start| &text[std::mem::replace(start, after)..at]),
                );
            }
        }
        let parts = parts.into_iter().filter(|part| part.contains('{'));
        parts
            .filter_map(|part| Self::spelt(part, self.dimension).ok())
            .collect()
    }
}

impl Energy for Formula {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        let mut energies = Vec::with_capacity(points.len());
        let mut variables = vec![Values::default(); self.coordinates.len()];
        for block in points.values().chunks(BLOCK * self.dimension) {
            for (lane, x) in block.chunks(self.dimension).enumerate() {
                for (variable, &coordinate) in variables.iter_mut().zip(&self.coordinates) {
                    variable.0[lane] = x[coordinate];
                }
            }
            let values = self
                .expression
                .eval(&variables)
                .expect("a value for each variable");
            energies.extend(&values.0[..block.len() / self.dimension]);
        }
        energies
    }

    /// By central differences of f(x/|x|). They never leave the sphere, where `acos(x1)` would
    /// fail, and they serve for `abs` and `max`, which exmex cannot differentiate.
    fn gradients(&self, points: &Matrix) -> Matrix {
        let mut gradients = Matrix::zeros(points.len(), self.dimension);
        let mut differentiate = |coordinate: usize| {
            let [ahead, behind] = [STEP, -STEP].map(|step| {
                let mut moved = points.clone();
                moved.rows_mut().for_each(|x| {
                    x[coordinate] += step;
                    normalize(x);
                });
                self.energies(&moved)
            });
            for ((gradient, ahead), behind) in gradients.rows_mut().zip(ahead).zip(behind) {
                gradient[coordinate] = (ahead - behind) / (2.0 * STEP);
            }
        };
        self.coordinates
            .iter()
            .for_each(|&used| differentiate(used));
        // Along the other coordinates f changes only through |x|, so the gradient there is a
        // multiple of x: the one that makes the whole a tangent vector.
        let mut unused = vec![1.0; self.dimension];
        self.coordinates.iter().for_each(|&used| unused[used] = 0.0);
        for (gradient, x) in gradients.rows_mut().zip(points.rows()) {
            let rest: f64 = x
                .iter()
                .zip(&unused)
                .map(|(x, unused)| unused * x * x)
                .sum();
            let factor = -dot(gradient, x) / rest.max(STEP * STEP);
            for ((slope, x), unused) in gradient.iter_mut().zip(x).zip(&unused) {
                *slope += factor * unused * x;
            }
        }
        gradients
    }

    /// A function makes a narrow well where its argument is extreme, as `exp` and `relu` do, or
    /// where that is zero, as `abs` and a square do. So each part is climbed both ways, and to zero.
    fn suspected_wells(&self) -> Option<Points> {
        let (mut suspects, mut stream) = (Vec::new(), Stream::new(0).child("parts"));
        let (parts, dimension) = (self.parts(), self.dimension);
        for part in &parts {
            let size = Self::spelt(&format!("abs({})", part.spelling()), dimension).ok()?;
            let more = (4096 / (parts.len() * part.coordinates.len())).min(MOST_STARTS);
            for (energy, sign) in [(part, 1.0), (part, -1.0), (&size, 1.0)] {
                let mut climb =
                    |count| descend(energy, sign, Points::uniform(count, dimension, &mut stream));
                let ends = climb(FIRST_STARTS);
                if ends.rows().all(|x| dot(x, ends.row(0)) > 1.0 - 1e-9) {
                    suspects.extend(ends.row(0));
                } else {
                    suspects.extend(ends.values().iter().chain(climb(more).values()));
                }
            }
        }
        // A product of such functions has a well where none of them is extreme.
        suspects.extend(lowest_of_batches(self, BATCHES, &mut stream).0.values());
        Some(Points::from_unit_rows(Matrix::new(dimension, suspects)))
    }
}

/// One pass over the text, which checks it and spells it for exmex.
struct Scan {
    dimension: usize,
    spelt: String,
    /// Whether a number, a name or an opening bracket must come next.
    wants_value: bool,
    /// Whether the last operator was a power.
    in_exponent: bool,
    /// Each open bracket: its place, the function whose comma it still lacks, and whether it is an exponent.
    open: Vec<(usize, Option<&'static str>, bool)>,
}

impl Scan {
    fn new(dimension: usize) -> Self {
        Self {
            dimension,
            spelt: String::new(),
            wants_value: true,
            in_exponent: false,
            open: Vec::new(),
        }
    }

    fn run(mut self, text: &str) -> Result<String, (usize, String)> {
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let at = text.len() - rest.len();
            rest = self
                .token(rest, at)
                .map_err(|fault| (at, fault))?
                .trim_start();
        }
        match (self.wants_value, self.open.pop()) {
            (true, _) => Err((text.len(), "a number or a coordinate is missing".into())),
            (_, Some((at, ..))) => Err((at, "this bracket is never closed".into())),
            _ => Ok(self.spelt),
        }
    }

    /// Takes one token, and returns what follows it.
    fn token<'a>(&mut self, text: &'a str, at: usize) -> Result<&'a str, String> {
        let (sign, rest) = match text.strip_prefix("**") {
            Some(rest) => ('^', rest),
            None => {
                let mut characters = text.chars();
                (characters.next().unwrap_or(' '), characters.as_str())
            }
        };
        match (if sign == '−' { '-' } else { sign }, self.wants_value) {
            ('+', true) => {}
            ('-', true) if self.in_exponent => self.spelt += " negative ",
            ('-', true) if self.spelt.ends_with("0~") => self.spelt.truncate(self.spelt.len() - 2),
            ('-', true) => self.spelt += "0~",
            ('(', true) => self.open_bracket(at, None)?,
            (sign, true) if sign.is_alphanumeric() || sign == '.' => return self.value(text, at),
            (_, true) => return Err("a number, a coordinate or a function must come here".into()),
            ('^', _) if self.in_exponent => return Err("a power of a power needs brackets".into()),
            (sign @ ('+' | '-' | '*' | '/' | '^'), _) => {
                (self.wants_value, self.in_exponent) = (true, sign == '^');
                self.spelt.push(sign);
            }
            (',', _) => {
                let function = self.open.last_mut().and_then(|bracket| bracket.1.take());
                let function = function.ok_or(
                    "a comma only parts the two values of max, min or atan2, and a decimal is written with a point",
                )?;
                (self.wants_value, self.in_exponent) = (true, false);
                self.spelt += &format!(" {function} ");
            }
            (')', _) => match self.open.pop().ok_or("this bracket was never opened")? {
                (_, Some(function), _) => return Err(format!("{function} takes two values")),
                (_, None, in_exponent) => {
                    self.in_exponent = in_exponent;
                    self.spelt.push(')');
                }
            },
            _ => return Err("one of + - * / ^ must come here, as in 2*x1".into()),
        }
        Ok(rest)
    }

    fn open_bracket(&mut self, at: usize, function: Option<&'static str>) -> Result<(), String> {
        self.open
            .push((at, function, std::mem::take(&mut self.in_exponent)));
        self.spelt.push('(');
        match self.open.len() {
            ..=DEEPEST => Ok(()),
            _ => Err(format!("brackets may nest {DEEPEST} deep")),
        }
    }

    /// Takes a number, a name, or a function with its opening bracket.
    fn value<'a>(&mut self, text: &'a str, at: usize) -> Result<&'a str, String> {
        let word = |text: &str| {
            text.find(|c: char| !c.is_alphanumeric() && !"._".contains(c))
                .unwrap_or(text.len())
        };
        let mut end = word(text);
        let is_number = text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        if is_number && text[..end].ends_with(['e', 'E']) && text[end..].starts_with(['+', '-']) {
            end += 1 + word(&text[end + 1..]);
        }
        let (written, rest) = text.split_at(end);
        let (name, dimension) = (written.to_lowercase(), self.dimension);
        let of_two = OF_TWO.into_iter().find(|known| *known == name);
        if of_two.is_some() || FUNCTIONS.contains(&&*name) {
            let inside = rest
                .trim_start()
                .strip_prefix('(')
                .ok_or(format!("{name} needs brackets, as in {name}(x1)"))?;
            self.spelt += if of_two.is_some() { "" } else { &name };
            self.open_bracket(at + text.len() - inside.len() - 1, of_two)?;
            return Ok(inside);
        }
        let coordinate = name
            .strip_prefix('x')
            .and_then(|index| index.trim_start_matches('_').parse::<usize>().ok());
        self.spelt += &match (coordinate, &*name) {
            (Some(index), _) if (1..=dimension).contains(&index) => format!("{{{}}}", index - 1),
            (Some(_), _) => {
                return Err(format!(
                    "there is no {written}, since the coordinates are x1 to x{dimension}"
                ));
            }
            _ if is_number => match written.parse::<f64>() {
                Ok(number) if number.is_finite() => number.to_string(),
                _ => {
                    return Err(format!(
                        "{written} is no number; a product needs its *, as in 2*x1"
                    ));
                }
            },
            _ if written == "D" => dimension.to_string(),
            (_, "pi" | "π") => std::f64::consts::PI.to_string(),
            (_, "e") => std::f64::consts::E.to_string(),
            _ => {
                let functions = [FUNCTIONS, &OF_TWO].concat().join(", ");
                return Err(format!(
                    "{written} is not known; the names are x1 to x{dimension}, D, pi, e, {functions}"
                ));
            }
        };
        self.wants_value = false;
        Ok(rest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_means_what_it_does_on_paper() {
        let points = Points::uniform(37, 12, &mut Stream::new(1));
        type Plain = fn(&[f64]) -> f64;
        let cases: [(&str, Plain); 12] = [
            ("-x1^2", |x| -x[0] * x[0]),
            ("-3*X1**2 − x_2^2 + x12", |x| {
                -3.0 * x[0] * x[0] - x[1] * x[1] + x[11]
            }),
            ("1 - x1 - x2 + x10", |x| 1.0 - x[0] - x[1] + x[9]),
            ("x1/2/3*x2", |x| x[0] / 6.0 * x[1]),
            ("x1/-2^2*3", |x| -0.75 * x[0]),
            ("2^-x1*3 - -x2", |x| 3.0 * (-x[0]).exp2() + x[1]),
            ("2^(-x1^2) + --x3", |x| (-x[0] * x[0]).exp2() + x[2]),
            ("sin(2*sqrt(D)*x1)", |x| (48f64.sqrt() * x[0]).sin()),
            ("-cos(x1)^2 + 1.5e-1*pi", |x| {
                0.15 * std::f64::consts::PI - x[0].cos().powi(2)
            }),
            ("-max(x1 + x2, min(0, -x3))*2", |x| {
                -2.0 * (x[0] + x[1]).max((-x[2]).min(0.0))
            }),
            ("exp(-x1^2) - 2 - 3", |x| (-x[0] * x[0]).exp() - 5.0),
            ("7", |_| 7.0),
        ];
        for (text, plain) in cases {
            let found = Formula::parse(text, 12).unwrap().energies(&points);
            assert_eq!(found.len(), 37);
            assert!(
                points
                    .rows()
                    .zip(found)
                    .all(|(x, f)| (f - plain(x)).abs() < 1e-12),
                "{text}"
            );
        }
    }

    #[test]
    fn the_score_is_that_of_the_derivative() {
        for dimension in [2, 5] {
            let points = Points::uniform(50, dimension, &mut Stream::new(2));
            let mut expected = Matrix::zeros(50, dimension);
            for (score, x) in expected.rows_mut().zip(points.rows()) {
                score[..2].copy_from_slice(&[-x[1] - x[0].signum(), -x[0]]);
            }
            points.project_on_tangents(&mut expected);
            let found = Formula::parse("x1*x2 + abs(x1)", dimension)
                .unwrap()
                .scores(&points);
            assert!(
                found
                    .values()
                    .iter()
                    .zip(expected.values())
                    .all(|(a, b)| (a - b).abs() < 1e-7)
            );
        }
    }

    #[test]
    fn a_fault_is_named_with_its_place() {
        let cases = [
            ("x1 + x4", "character 6, at \"x4\": there is no x4"),
            (
                "sinus(x1)",
                "character 1, at \"sinus(x1)\": sinus is not known",
            ),
            ("2x1", "needs its *"),
            ("2 x1", "character 3"),
            ("sin(x1 + (x2)", "character 4"),
            ("x1)", "never opened"),
            ("x1 * * x2", "character 6"),
            ("x1 +", "at its end"),
            ("", "at its end"),
            ("0,5*x1", "with a point"),
            ("max(x1)", "two values"),
            ("max(x1,x2,x3)", "two values"),
            ("2^x1^2", "needs brackets"),
            ("π + d", "character 5"),
        ];
        for (text, expected) in cases {
            let fault = Formula::parse(text, 3).err().unwrap();
            assert!(fault.contains(expected), "{text}: {fault}");
        }
    }
}
