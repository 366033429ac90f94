//! The program: command line, window, input, overlay and benchmark.
//!
//! Its canvases are public so that tests and examples can draw. They are no stable interface.

mod bench;
pub mod canvas;
mod cli;
mod contender;
mod convert;
mod flight;
mod frames;
mod info;
mod look_args;
mod progress;
mod report;
mod terrain_args;
mod view_args;
mod viewer;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

use clap::{CommandFactory, Parser};

use self::cli::{Cli, Command};
use self::terrain_args::notice;

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    let start = Instant::now();
    let cli = Cli::parse();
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
        // The reader of a pipe has all that it wanted.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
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
    Ok(io::stdout().write_all(&script)?)
}
