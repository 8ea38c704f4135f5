//! `shallow-ebm figure 1`.

fn main() -> std::process::ExitCode {
    shallow_ebm::cli::main(&["figure", "1"])
}
