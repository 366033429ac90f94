//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use super::bench::BenchArgs;
use super::console::printable;
use super::convert::ConvertArgs;
use super::info::InfoArgs;
use super::outputs;
use super::view_args::ViewArgs;
use crate::Mode;

const EXAMPLES: &str = "\
Examples:
  drumlin                                   fly over the built-in sample; H shows the keys
  drumlin canyon.tif --texture photo.jpg    drape a picture over a heightmap
  drumlin canyon.tif --headless --screenshot canyon.png
  drumlin --mode strip --frames 100 --json  time one mode
  drumlin bench canyon.tif                  time them all";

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
    /// Time every mode on one flight, and measure its quality
    Bench(Box<BenchArgs>),
    /// Say what was read from a heightmap, and what was guessed
    Info(InfoArgs),
    /// Write a heightmap in another format, or as a mesh
    Convert(ConvertArgs),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(super) struct FlyArgs {
    /// arrays, triangles, strip, tiles, geomip, quadtree or adaptive
    #[arg(long, value_name = "NAME", default_value = "adaptive", hide_possible_values = true)]
    pub mode: Mode,
    /// Time this many frames, then exit
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Untimed frames before those
    #[arg(long, value_name = "N", default_value_t = 0, requires = "frames")]
    pub warmup: u32,
    /// Make --frames draw as the viewer does, at up to 60 a second
    #[arg(long, requires = "frames")]
    pub no_wait: bool,
    /// Print the timing as JSON
    #[arg(long)]
    pub json: bool,
    /// Save the last frame, then exit
    #[arg(long, value_name = "FILE.png", value_parser = outputs::named(&["png"]))]
    pub screenshot: Option<PathBuf>,
    /// Where Ctrl+S writes edits [default: a new file beside TERRAIN]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["frames", "headless", "screenshot", "json"])]
    pub save: Option<PathBuf>,
    /// Start the viewer with vsync off
    #[arg(long)]
    pub no_vsync: bool,
    #[command(flatten)]
    pub view: ViewArgs,
}

impl Cli {
    /// Exits on bad usage.
    pub fn from_arguments() -> Self {
        Self::try_parse().unwrap_or_else(|error| {
            // clap quotes an argument as it is, so the message is made from ones that are safe to print.
            let spelled = std::env::args_os().map(|word| printable(word.display()));
            Self::try_parse_from(spelled).err().unwrap_or(error).exit()
        })
    }
}

impl FlyArgs {
    pub fn is_interactive(&self) -> bool {
        self.frames.is_none() && self.screenshot.is_none() && !self.json && !self.view.headless
    }
}

/// The command that was run, changed to need no display, for pasting into a shell.
pub(super) fn headless_command_line() -> String {
    let mut words: Vec<String> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let has_result = |word: &String| {
        ["--frames", "--screenshot", "--json", "bench"].iter().any(|start| word.starts_with(start))
    };
    let extra = if words.iter().any(has_result) { "--headless" } else { "--headless --screenshot view.png" };
    words.extend(extra.split(' ').map(String::from));
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
