//! `shallow-ebm figure 3`.

fn main() -> std::process::ExitCode {
    shallow_ebm::cli::main(&["figure", "3"])
}
