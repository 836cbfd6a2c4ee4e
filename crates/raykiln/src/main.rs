//! The `raykiln` program.

fn main() -> std::process::ExitCode {
    raykiln::cli::run(std::env::args_os().collect()).into()
}
