//! How close is equal. Each tolerance is named for the error that it allows.
//!
//! All are absolute for values up to 1 and relative beyond.

/// An allowance for one kind of numerical error.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    /// Where the error comes from.
    pub source: &'static str,
    /// The largest difference allowed.
    pub size: f64,
}

impl Tolerance {
    /// An allowance that one check needs for a reason of its own.
    pub const fn new(source: &'static str, size: f64) -> Self {
        Self { source, size }
    }

    /// For a value quoted to this many decimal places: one unit in the last of them.
    pub fn decimals(places: i32) -> Self {
        Self::new("quoted digits", 10f64.powi(-places))
    }
}

/// Thousands of operations, each rounded to 1e-16.
pub const ROUNDING: Tolerance = Tolerance::new("rounding", 1e-12);

/// Gauss–Legendre rules split at every kink. They converge geometrically, to about 1e-14.
pub const QUADRATURE: Tolerance = Tolerance::new("quadrature", 1e-10);

/// Central differences with step h = 1e-5 err by about h²·f‴ + 1e-16·f/h.
pub const FINITE_DIFFERENCE: Tolerance = Tolerance::new("finite differences", 1e-6);

/// The value found by a line search. Its place is good only to the square root of rounding.
pub const LINE_SEARCH: Tolerance = Tolerance::new("line search", 1e-8);
