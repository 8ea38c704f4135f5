//! Which vector instructions the kernel uses. They are chosen once, at run time.

use std::sync::LazyLock;

use pulp::Arch;

/// Set to the name of a narrower instruction set, this variable makes the kernel keep to it.
const LIMIT: &str = "SHALLOW_EBM_VECTORS";

/// Every set that this machine has, the widest first.
pub(super) fn offered() -> Vec<Arch> {
    let mut sets = vec![Arch::new()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
    sets.push(Arch::Scalar);
    sets.dedup_by_key(|set| std::mem::discriminant(set));
    sets
}

/// The set that [`LIMIT`] asks for, or else the widest. The error is a message for the user.
pub(crate) fn requested() -> Result<Arch, String> {
    let sets = offered();
    let Some(word) = std::env::var_os(LIMIT).filter(|word| !word.is_empty()) else {
        return Ok(sets[0]);
    };
    let names = Vec::from_iter(sets.iter().copied().map(name));
    let found = names.iter().position(|&n| word.eq_ignore_ascii_case(n));
    let remedy = format!("unset it, or set it to one of {}", names.join(", "));
    let problem = format!("{LIMIT} names no instructions of this processor; {remedy}");
    found.map(|i| sets[i]).ok_or(problem)
}

/// The set in use.
pub fn chosen() -> Arch {
    static CHOSEN: LazyLock<Arch> = LazyLock::new(|| requested().unwrap_or_default());
    *CHOSEN
}

pub(super) fn name(set: Arch) -> &'static str {
    match set {
        Arch::Scalar => "scalar",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Arch::V3(_) => "AVX2",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Arch::V4(_) => "AVX-512",
        _ if cfg!(target_arch = "aarch64") => "NEON",
        _ => "other",
    }
}
