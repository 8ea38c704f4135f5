//! `shallow-ebm figure 5`.

fn main() -> std::process::ExitCode {
    shallow_ebm::cli::main(&["figure", "5"])
}
