//! `shallow-ebm figure 4`.

fn main() -> std::process::ExitCode {
    shallow_ebm::cli::main(&["figure", "4"])
}
