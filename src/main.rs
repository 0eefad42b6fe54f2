//! The `kinarow` command.

fn main() -> std::process::ExitCode {
    kinarow::cli::main(kinarow::Registry::default())
}
