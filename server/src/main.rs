use std::process::ExitCode;

fn main() -> ExitCode {
    ambit::cli::run().unwrap_or_else(|error| {
        eprintln!("ambit: {error:#}");
        ExitCode::FAILURE
    })
}
