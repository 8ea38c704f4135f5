//! `shallow-ebm figure 2`.

fn main() -> std::process::ExitCode {
    shallow_ebm::cli::main(&["figure", "2"])
}
