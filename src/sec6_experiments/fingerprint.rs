//! What tells one computation from another, so that a stored result is reused only for its own.

use sha2::{Digest, Sha256};

/// The version of the numerical code. Raise it with any change that moves a seeded result by more
/// than rounding: `tests/sweeps/pinned.rs` fails until it is raised.
pub(crate) const NUMERICS: &str = "3";

/// Sixteen hexadecimal digits that identify a value by its JSON.
pub(crate) fn fingerprint(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_vec(value).expect("settings and results are plain data");
    Sha256::digest(json)[..8]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
