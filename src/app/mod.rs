//! The program: command line, window, input, overlay and benchmark.
//!
//! Its canvases are public so that tests and examples can draw. They are no stable interface.

mod bench;
pub mod canvas;
mod cli;
mod console;
mod contender;
mod convert;
mod flight;
mod frames;
mod info;
mod look_args;
mod outputs;
mod progress;
mod report;
mod screenshot;
mod terrain_args;
mod view_args;
mod viewer;

use std::process::ExitCode;
use std::time::Instant;

use clap::CommandFactory;

use self::cli::{Cli, Command};
use self::console::notice;

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    let start = Instant::now();
    let cli = Cli::from_arguments();
    let outcome = match &cli.command {
        Some(Command::Bench(args)) => bench::run(args, start),
        Some(Command::Info(args)) => info::run(args),
        Some(Command::Convert(args)) => convert::run(args),
        Some(Command::Completions { shell }) => print_completions(*shell),
        None if cli.fly.is_interactive() => viewer::run(&cli.fly),
        None => frames::run(&cli.fly, start),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            notice(format_args!("{error:#}{}", error.downcast_ref().map_or("", view_args::remedy)));
            ExitCode::FAILURE
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // Written to memory first, because `generate` panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "drumlin", &mut script);
    console::print(String::from_utf8(script)?.trim_end())
}
