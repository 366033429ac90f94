//! The options of `drumlin bench`.

use std::path::PathBuf;

use crate::app::cli::{ViewArgs, outputs};
use crate::app::contender::Contender;
use crate::render::Mode;

#[derive(clap::Args)]
pub(crate) struct BenchArgs {
    /// The modes to run, with commas between [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', hide_possible_values = true)]
    pub mode: Vec<Mode>,
    /// Times that each mode takes its turn [default: 3, or 2 on a slow device]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub rounds: Option<u32>,
    /// Timed frames in a turn [default: as many as fit a minute, spread over the flight]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Untimed frames before those [default: enough to build every mesh]
    #[arg(long, value_name = "N")]
    pub warmup: Option<u32>,
    /// Print JSON in place of the table
    #[arg(long)]
    pub json: bool,
    /// Write a row for each timed frame
    #[arg(long, value_name = "FILE.csv", value_parser = outputs::named(&["csv", "txt"]))]
    pub csv: Option<PathBuf>,
    /// Draw the frame rates as a bar chart
    #[arg(long, value_name = "FILE.svg", value_parser = outputs::named(&["svg"]))]
    pub chart: Option<PathBuf>,
    #[command(flatten)]
    pub view: ViewArgs,
}

impl BenchArgs {
    /// In the order of the keys, which is roughly from the slowest to the fastest.
    pub fn contenders(&self) -> Vec<Contender> {
        let modes = Mode::ALL.into_iter().filter(|mode| self.mode.is_empty() || self.mode.contains(mode));
        let both_ways =
            |mode| [!self.view.no_instancing, false].map(|instancing| Contender::new(mode, instancing));
        let mut contenders: Vec<_> = modes.flat_map(both_ways).collect();
        contenders.dedup();
        contenders
    }
}
