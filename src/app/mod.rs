//! The program: command line, window, input, overlay and benchmark.

mod bench;
mod cli;
mod commands;
mod conditions;
mod console;
mod contender;
mod edits_file;
mod figures;
mod path_file;
pub mod platform;
mod playback;
mod progress;
mod report;
mod stamp;
mod times;
mod viewer;

use std::process::ExitCode;
use std::time::Instant;

use self::cli::{convert, frames, info, view_args};
use self::commands::{Cli, Command};
use self::console::{notice, with_causes};

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    let start = Instant::now();
    platform::address_space::economise();
    let (cli, options) = Cli::from_arguments();
    let outcome = match &cli.command {
        Some(Command::Bench(args)) => bench::run(args, options, start),
        Some(Command::Info(args)) => info::run(args),
        Some(Command::Convert(args)) => convert::run(args),
        Some(Command::Completions { shell }) => print_completions(*shell),
        None if cli.fly.is_interactive() => viewer::run(&cli.fly),
        None => frames::run(&cli.fly, options, start),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let advice = error.downcast_ref().map_or("", view_args::advice);
            notice(format_args!("{}{advice}", with_causes(&error)));
            ExitCode::FAILURE
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // Written to memory first, because `generate` panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::parser(), "drumlin", &mut script);
    console::print(String::from_utf8(script)?.trim_end())
}
