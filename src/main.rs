//! The `drumlin` program.

fn main() -> std::process::ExitCode {
    drumlin::main()
}
