//! Fingerprints the numerical code, so that a stored run is reused only by the code that made it.

use std::path::Path;
use std::{fs, io};

const NUMERICAL_CODE: [&str; 4] = [
    "src/compute",
    "src/sec3_setting",
    "src/sec5_algorithms",
    "src/sec6_experiments",
];

fn main() -> io::Result<()> {
    let mut hash = 0xcbf2_9ce4_8422_2325;
    for folder in NUMERICAL_CODE {
        println!("cargo::rerun-if-changed={folder}");
        absorb(Path::new(folder), &mut hash)?;
    }
    println!("cargo::rustc-env=SHALLOW_EBM_NUMERICS={hash:016x}");
    Ok(())
}

/// FNV-1a over the Rust sources under `path`. Comment lines and white space do not count.
fn absorb(path: &Path, hash: &mut u64) -> io::Result<()> {
    if path.is_dir() {
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        return paths.iter().try_for_each(|path| absorb(path, hash));
    }
    if path.extension().is_some_and(|extension| extension == "rs") {
        let source = fs::read_to_string(path)?;
        let code = source
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        for byte in code.flat_map(str::split_whitespace).flat_map(str::bytes) {
            *hash = (*hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
    Ok(())
}
