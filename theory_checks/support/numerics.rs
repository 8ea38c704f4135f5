//! Textbook numerics for the oracles: vectors, derivatives, searches and Bessel functions.

/// The step of every central difference.
pub const STEP: f64 = 1e-5;

/// σ(t) = max(t, 0).
pub fn relu(t: f64) -> f64 {
    t.max(0.0)
}

/// The inner product.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The Euclidean length.
pub fn norm(a: &[f64]) -> f64 {
    dot(a, a).sqrt()
}

/// factor·a.
pub fn scaled(factor: f64, a: &[f64]) -> Vec<f64> {
    a.iter().map(|a| factor * a).collect()
}

/// a + factor·b.
pub fn plus(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

/// a/|a|.
pub fn normalized(a: &[f64]) -> Vec<f64> {
    scaled(1.0 / norm(a), a)
}

/// The part of v that is tangent to the sphere at x: (I − xxᵀ)v.
pub fn tangent(x: &[f64], v: &[f64]) -> Vec<f64> {
    plus(v, -dot(x, v), x)
}

/// v, reflected in the plane with this unit normal.
pub fn reflected(v: &[f64], normal: &[f64]) -> Vec<f64> {
    plus(v, -2.0 * dot(v, normal), normal)
}

/// The i-th axis of ℝᴰ.
pub fn axis(dimension: usize, i: usize) -> Vec<f64> {
    (0..dimension).map(|j| f64::from(i == j)).collect()
}

/// (cos φ, sin φ).
pub fn on_circle(angle: f64) -> Vec<f64> {
    vec![angle.cos(), angle.sin()]
}

/// The angle of a vector's first two coordinates, in (−π, π].
pub fn angle_of(x: &[f64]) -> f64 {
    x[1].atan2(x[0])
}

/// f′(t), by a central difference.
pub fn derivative(f: impl Fn(f64) -> f64, t: f64) -> f64 {
    (f(t + STEP) - f(t - STEP)) / (2.0 * STEP)
}

/// The gradient in ℝᴰ, by central differences.
pub fn numerical_gradient(f: impl Fn(&[f64]) -> f64, x: &[f64]) -> Vec<f64> {
    let partial = |i| derivative(|t| f(&plus(x, t, &axis(x.len(), i))), 0.0);
    (0..x.len()).map(partial).collect()
}

/// The Riemannian gradient on the sphere, as the gradient of f(x/|x|): no projection is coded.
pub fn numerical_sphere_gradient(f: impl Fn(&[f64]) -> f64, x: &[f64]) -> Vec<f64> {
    numerical_gradient(|y| f(&normalized(y)), x)
}

/// The place and value of the minimum of a unimodal function, by golden-section search.
pub fn minimize(f: impl Fn(f64) -> f64, mut low: f64, mut high: f64) -> (f64, f64) {
    let golden = (5f64.sqrt() - 1.0) / 2.0;
    let (mut left, mut right) = (high - golden * (high - low), low + golden * (high - low));
    let (mut at_left, mut at_right) = (f(left), f(right));
    // 60 steps narrow the bracket by 3e-13.
    for _ in 0..60 {
        if at_left < at_right {
            (high, right, at_right) = (right, left, at_left);
            left = high - golden * (high - low);
            at_left = f(left);
        } else {
            (low, left, at_left) = (left, right, at_right);
            right = low + golden * (high - low);
            at_right = f(right);
        }
    }
    (left, at_left)
}

/// The place and value of the maximum of a unimodal function.
pub fn maximize(f: impl Fn(f64) -> f64, low: f64, high: f64) -> (f64, f64) {
    let (place, value) = minimize(|t| -f(t), low, high);
    (place, -value)
}

/// A zero of a continuous function whose sign differs at the two ends, by bisection.
pub fn root(f: impl Fn(f64) -> f64, mut low: f64, mut high: f64) -> f64 {
    let at_low = f(low);
    assert!(at_low * f(high) <= 0.0, "no sign change in [{low}, {high}]");
    for _ in 0..55 {
        let middle = (low + high) / 2.0;
        if f(middle) * at_low > 0.0 {
            low = middle;
        } else {
            high = middle;
        }
    }
    (low + high) / 2.0
}

/// The modified Bessel function Iₙ(x), by its power series. Good for |x| up to about 50.
pub fn bessel_i(order: u32, x: f64) -> f64 {
    let mut term: f64 = (1..=order).map(|k| x / 2.0 / f64::from(k)).product();
    let mut sum = term;
    for k in 1..100 {
        term *= x * x / 4.0 / f64::from(k * (k + order));
        sum += term;
    }
    sum
}

#[test]
fn the_bessel_series_agrees_with_its_integral() {
    use std::f64::consts::PI;
    let integral = super::integrate(|t| (3.0 * t.cos()).exp() * (2.0 * t).cos(), 0.0, PI) / PI;
    super::close("I₂(3)", bessel_i(2, 3.0), integral, super::QUADRATURE).holds();
}
