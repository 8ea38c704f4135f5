//! Reads a formula by recursive descent, with a method for each line of its grammar:
//!
//! ```text
//! terms   = product { (+ | -) product }
//! product = signed { (* | /) signed }
//! signed  = { + | - } value [ ^ { + | - } value ]
//! value   = number | name | x[terms] | (terms) | function(terms [, terms]) | sum(name, terms, terms, terms)
//! ```
//!
//! Beside the steps it writes the formula's spelling, in which x₁ is `{0}` and a leading minus is
//! `0~`. The spelling names a teacher's records and random streams, so it must never change.

use std::collections::BTreeMap;

use super::steps::{FUNCTIONS, Formula, Step};

const DEEPEST: usize = 64;
/// The most numbers, names and brackets, once every sum is written out.
const MOST_VALUES: usize = 100_000;
const USE_OF_SUM: &str = "sum takes an index, its two limits and a term, as in sum(i, 1, D, x[i])";

/// The error is the text from the fault on, and what is wrong there.
type Parsed<'a, T = ()> = Result<T, (&'a str, String)>;

#[derive(Default)]
struct Parser<'a> {
    /// The text that is still to read.
    rest: &'a str,
    /// D, the parameters, and the index of each sum that is open.
    names: Vec<(&'a str, f64)>,
    /// The text from each open bracket on.
    open: Vec<&'a str>,
    values: usize,
    formula: Formula,
    spelling: String,
}

pub(super) fn parse<'a>(
    text: &'a str,
    dimension: usize,
    parameters: &'a BTreeMap<String, f64>,
) -> Parsed<'a, (Formula, String)> {
    let (mut names, mut formula) = (vec![("D", dimension as f64)], Formula::default());
    formula.dimension = dimension;
    names.extend(parameters.iter().map(|(name, value)| (&**name, *value)));
    let mut parser = Parser {
        rest: text.trim_start(),
        names,
        formula,
        ..Parser::default()
    };
    parser.terms(false)?;
    match parser.rest {
        "" => Ok((parser.formula, parser.spelling)),
        _ => parser.unexpected(),
    }
}

fn constant(name: &str) -> Option<f64> {
    match name {
        "pi" | "π" => Some(std::f64::consts::PI),
        "e" => Some(std::f64::consts::E),
        _ => None,
    }
}

/// The number in `x3` or `x_3`.
fn coordinate(name: &str) -> Option<usize> {
    name.strip_prefix('x')?.trim_start_matches('_').parse().ok()
}

/// Whether a parameter or an index may have this name.
pub(in super::super) fn is_free_name(written: &str) -> bool {
    let name = &*written.to_lowercase();
    let is_function = name == "sum" || FUNCTIONS.iter().any(|known| known.0 == name);
    let is_value = constant(name).is_some() || coordinate(name).is_some() || written == "D";
    let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_word && name.starts_with(char::is_alphabetic) && name != "x" && !is_function && !is_value
}

impl<'a> Parser<'a> {
    /// Takes the next sign, if it is one of these.
    fn take(&mut self, signs: &str) -> Option<char> {
        let (sign, length) = match self.rest.chars().next()? {
            '*' if self.rest.starts_with("**") => ('^', 2),
            '−' => ('-', '−'.len_utf8()),
            sign => (sign, sign.len_utf8()),
        };
        signs.find(sign)?;
        self.rest = self.rest[length..].trim_start();
        Some(sign)
    }

    /// Takes the next name or number, which may be empty.
    fn word(&mut self) -> &'a str {
        let length = |text: &str| {
            let end = text.find(|c: char| !c.is_alphanumeric() && !"._".contains(c));
            end.unwrap_or(text.len())
        };
        let (text, mut end) = (self.rest, length(self.rest));
        let is_number = text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        if is_number && text[..end].ends_with(['e', 'E']) && text[end..].starts_with(['+', '-']) {
            end += 1 + length(&text[end + 1..]);
        }
        self.rest = text[end..].trim_start();
        &text[..end]
    }

    fn fault<T>(&self, problem: impl Into<String>) -> Parsed<'a, T> {
        Err((self.rest, problem.into()))
    }

    /// The fault of a text that goes on wrongly after a whole value.
    fn unexpected<T>(&self) -> Parsed<'a, T> {
        self.fault(match (self.rest.chars().next(), self.open.last()) {
            (None, Some(open)) => return Err((open, "this bracket is never closed".into())),
            (Some(')' | ']'), None) => "this bracket was never opened",
            (Some(')' | ']'), Some(open)) if open.starts_with('[') => "a ] must come here",
            (Some(']'), _) => "a ) must come here",
            (Some(','), _) => {
                "a comma only parts the two values of max, min or atan2, or the four of sum, and a \
                 decimal is written with a point"
            }
            _ => "one of + - * / ^ must come here, as in 2*x1",
        })
    }

    /// Takes the sign that ends a value. A `)` in place of a comma gives the fault `too_few`.
    fn expect(&mut self, sign: &str, too_few: &str) -> Parsed<'a> {
        match self.take(sign) {
            Some(_) => Ok(()),
            None if sign == "," && self.rest.starts_with(')') => self.fault(too_few),
            None => self.unexpected(),
        }
    }

    /// Takes two brackets, and what `inside` reads between them. Without them, it gives the fault `usage`.
    fn brackets<T>(
        &mut self,
        (pair, usage): (&str, &str),
        inside: impl FnOnce(&mut Self) -> Parsed<'a, T>,
    ) -> Parsed<'a, T> {
        if self.open.len() == DEEPEST {
            return self.fault(format!("brackets may nest {DEEPEST} deep"));
        }
        self.open.push(self.rest);
        self.take(&pair[..1]).ok_or((self.rest, usage.into()))?;
        let value = inside(self)?;
        self.expect(&pair[1..], "")?;
        self.open.pop();
        Ok(value)
    }

    /// Spells a sign, reads the value after it, and applies it.
    fn operate(&mut self, sign: char, right: fn(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        self.spelling.push(sign);
        right(self)?;
        self.formula.push(Step::Operator(sign));
        Ok(())
    }

    /// If it `continues`, its terms are added to the value before.
    fn terms(&mut self, continues: bool) -> Parsed<'a> {
        match continues {
            true => self.operate('+', Self::product)?,
            false => self.product()?,
        }
        while let Some(sign) = self.take("+-") {
            self.operate(sign, Self::product)?;
        }
        Ok(())
    }

    fn product(&mut self) -> Parsed<'a> {
        self.signed()?;
        while let Some(sign) = self.take("*/") {
            self.operate(sign, Self::signed)?;
        }
        Ok(())
    }

    /// Takes any leading signs, and counts the minuses among them.
    fn minuses(&mut self) -> usize {
        let signs = std::iter::from_fn(|| self.take("+-"));
        signs.filter(|&sign| sign == '-').count()
    }

    /// A minus binds less tightly than a power, so −x² is −(x²).
    fn signed(&mut self) -> Parsed<'a> {
        let is_negated = self.minuses() % 2 == 1;
        if is_negated {
            self.number(0.0);
            self.spelling.push('~');
        }
        self.value()?;
        if self.take("^").is_some() {
            self.operate('^', Self::exponent)?;
        }
        if is_negated {
            self.formula.push(Step::Operator('-'));
        }
        Ok(())
    }

    fn exponent(&mut self) -> Parsed<'a> {
        let minuses = self.minuses();
        self.spelling += &" negative ".repeat(minuses);
        self.value()?;
        (0..minuses).for_each(|_| self.formula.push(Step::OfOne(|a| -a)));
        let (at, problem) = (self.rest, "a power of a power needs brackets");
        self.take("^").map_or(Ok(()), |_| Err((at, problem.into())))
    }

    fn number(&mut self, value: f64) {
        self.spelling += &match value.is_sign_negative() {
            true => format!("({value})"),
            false => value.to_string(),
        };
        self.formula.push(Step::Number(value));
    }

    /// Counted from 1, and modulo D.
    fn coordinate(&mut self, index: i64) {
        let index = (index - 1).rem_euclid(self.formula.dimension as i64) as usize;
        self.spelling += &format!("{{{index}}}");
        self.formula.push(Step::Coordinate(index));
    }

    fn value(&mut self) -> Parsed<'a> {
        let (at, written) = (self.rest, self.word());
        let fault = |problem: String| Err((at, problem));
        self.values += 1;
        if self.values > MOST_VALUES {
            let problem = format!("its sums take it past the limit of {MOST_VALUES} values");
            return fault(problem);
        }
        let (name, dimension) = (&*written.to_lowercase(), self.formula.dimension);
        let named = self.names.iter().find(|known| known.0 == written);
        if let Some(value) = named.map(|known| known.1).or(constant(name)) {
            self.number(value);
        } else if let Some(&(_, step)) = FUNCTIONS.iter().find(|known| known.0 == name) {
            self.call(name, step)?;
        } else if let Some(index) = coordinate(name) {
            if !(1..=dimension).contains(&index) {
                let known = format!("the coordinates are x1 to x{dimension}");
                return fault(format!("there is no {written}, since {known}"));
            }
            self.coordinate(index as i64);
        } else if name == "x" && self.rest.starts_with('[') {
            let index = self.brackets(("[]", ""), Self::integer)?;
            self.coordinate(index);
        } else if name == "sum" {
            let sum = |inside: &mut Self| inside.part(["(", ")"], Self::sum);
            self.brackets(("()", USE_OF_SUM), sum)?;
        } else if name.is_empty() {
            let usage = match at {
                "" => "a number or a coordinate is missing",
                _ => "a number, a coordinate or a function must come here",
            };
            let terms = |inside: &mut Self| inside.part(["(", ")"], |all| all.terms(false));
            self.brackets(("()", usage), terms)?;
        } else if name.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            let problem = format!("{written} is no number; a product needs its *, as in 2*x1");
            let number = written.parse().ok().filter(|&x| f64::is_finite(x));
            self.number(number.ok_or((at, problem))?);
        } else {
            let names = (self.names.iter().map(|known| known.0)).chain(["pi", "e", "x[…]", "sum"]);
            let names = Vec::from_iter(names.chain(FUNCTIONS.map(|known| known.0))).join(", ");
            return fault(format!(
                "{written} is not known; the names are x1 to x{dimension}, {names}"
            ));
        }
        Ok(())
    }

    /// Notes what `read` reads as one of the formula's parts, and spells it between two `marks`.
    fn part(&mut self, marks: [&str; 2], read: fn(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        self.spelling += marks[0];
        let (letters, steps) = (self.spelling.len(), self.formula.steps.len());
        read(self)?;
        let (spelling, part) = (&self.spelling[letters..], self.formula.tail(steps));
        if spelling.contains('{') {
            self.formula.parts.insert(spelling.into(), part);
        }
        self.spelling += marks[1];
        Ok(())
    }

    /// A function of two values is spelt between them, as in `(a max b)`.
    fn call(&mut self, name: &str, step: Step) -> Parsed<'a> {
        let usage = format!("{name} needs brackets, as in {name}(x1)");
        self.brackets(("()", &usage), |inside| {
            if let Step::OfOne(_) = step {
                return inside.part([&format!("{name}("), ")"], |all| all.terms(false));
            }
            inside.part(["(", name], |first| {
                first.terms(false).map(|()| first.spelling.push(' '))
            })?;
            inside.expect(",", &format!("{name} takes two values"))?;
            inside.part(["", ")"], |second| {
                second.spelling.push(' ');
                second.terms(false)
            })
        })?;
        self.formula.push(step);
        Ok(())
    }

    /// Reads some terms and returns their steps, but leaves them out of the formula.
    fn aside(&mut self) -> Parsed<'a, Vec<Step>> {
        let (letters, steps) = (self.spelling.len(), self.formula.steps.len());
        let parts = std::mem::take(&mut self.formula.parts);
        self.terms(false)?;
        self.formula.parts = parts;
        self.spelling.truncate(letters);
        Ok(self.formula.steps.split_off(steps))
    }

    /// An index, or a limit of a sum.
    fn integer(&mut self) -> Parsed<'a, i64> {
        let at = self.rest;
        let problem = match self.aside()?[..] {
            [Step::Number(x)] if x.fract() == 0.0 && x.abs() < 1e15 => return Ok(x as i64),
            [Step::Number(x)] => {
                format!("this is {x:?}, where a whole number of up to 15 digits is needed")
            }
            _ => "an index or a limit cannot depend on the coordinates".into(),
        };
        Err((at, problem))
    }

    /// Reads the term of a sum once for each value of its index. A sum of no terms is 0.
    fn sum(&mut self) -> Parsed<'a> {
        let (at, name) = (self.rest, self.word());
        if !is_free_name(name) || self.names.iter().any(|known| known.0 == name) {
            return Err((at, format!("the index needs a new name: {USE_OF_SUM}")));
        }
        let mut limit = || self.expect(",", USE_OF_SUM).and_then(|()| self.integer());
        let (first, last) = (limit()?, limit()?);
        self.expect(",", USE_OF_SUM)?;
        let term = self.rest;
        for index in first..=last.max(first) {
            self.rest = term;
            self.names.push((name, index as f64));
            match index <= last {
                true => self.terms(index > first)?,
                false => self.aside().map(|_| self.number(0.0))?,
            }
            self.names.pop();
        }
        Ok(())
    }
}
