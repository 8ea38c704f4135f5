//! The `shallow-ebm` command.

fn main() -> std::process::ExitCode {
    shallow_ebm::cli::main(&[])
}
