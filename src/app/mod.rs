//! The program: command line, window, input, overlay and benchmark.

mod convert;
mod info;
mod progress;
mod terrain_args;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
enum Command {
    Info(info::InfoArgs),
    Convert(convert::ConvertArgs),
}

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Info(args) => info::run(&args),
        Command::Convert(args) => convert::run(&args),
    };
    result.map_err(|error| eprintln!("drumlin: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
