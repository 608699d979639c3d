//! The `sindex` program.

fn main() -> std::process::ExitCode {
    sindex::cli::main(std::env::args_os()).into()
}
