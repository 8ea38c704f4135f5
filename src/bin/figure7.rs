//! `shallow-ebm figure 7`.

fn main() -> std::process::ExitCode {
    shallow_ebm::cli::main(&["figure", "7"])
}
