//! The command line.

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use super::bench::BenchArgs;
use super::cli::{ConvertArgs, FlyArgs, InfoArgs};
use super::conditions::Options;
use super::console::printable;

const EXAMPLES: &str = "\
Examples:
  drumlin                                   fly over the built-in sample; H shows the keys
  drumlin canyon.tif --texture photo.jpg    drape a picture over a heightmap
  drumlin canyon.tif --headless --screenshot canyon.png
  drumlin N43E042.hgt --at 43.355,42.439 --look 140 --fov 20 --track peaks.gpx
  drumlin --mode strip --frames 100         time one mode
  drumlin bench canyon.tif                  time them all
  drumlin bench --standard                  give this device a score";

/// Flies over a heightmap, in any of seven ways of drawing terrain.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, disable_help_subcommand = true, after_help = EXAMPLES)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub fly: FlyArgs,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Time every mode on one flight, sweep the sizes, score the device, or compare two reports
    Bench(Box<BenchArgs>),
    /// Say what was read from a heightmap, and what was guessed
    Info(InfoArgs),
    /// Write a heightmap in another format, or as a mesh
    Convert(ConvertArgs),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

impl Cli {
    /// The parser, with the rules that no attribute can state.
    pub fn parser() -> clap::Command {
        Self::command().mut_subcommand("bench", BenchArgs::with_rules)
    }

    /// Returns the arguments, and their options as a report lists them. Exits on bad usage.
    pub fn from_arguments() -> (Self, Options) {
        let mut parser = Self::parser();
        let matches = parser.try_get_matches_from_mut(std::env::args_os()).unwrap_or_else(|error| {
            // clap quotes an argument as it is, so the message is made from ones that are safe to print.
            let spelled = std::env::args_os().map(|word| printable(word.display()));
            Self::parser().try_get_matches_from(spelled).err().unwrap_or(error).exit()
        });
        let cli = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        (cli, Options::of(&parser, &matches))
    }
}
