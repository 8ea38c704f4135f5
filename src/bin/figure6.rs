//! `shallow-ebm figure 6`.

fn main() -> std::process::ExitCode {
    shallow_ebm::cli::main(&["figure", "6"])
}
