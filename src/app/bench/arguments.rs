//! The options of `drumlin bench`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::{Command, Id};

use super::standard;
use crate::app::cli::{ViewArgs, outputs};
use crate::app::contender::Contender;
use crate::render::Mode;

#[derive(clap::Args)]
pub(crate) struct BenchArgs {
    /// Time modes 1 to 3 under one plain texture, from 2,048 triangles to as many as fit, or to --triangles
    #[arg(long, conflicts_with = "step")]
    pub sweep: bool,
    /// Do the same work on every device, and give one score
    #[arg(long)]
    pub standard: bool,
    /// Set two reports from --json side by side, and name the conditions that differ
    #[arg(long, num_args = 2, action = clap::ArgAction::Set, value_names = ["A.json", "B.json"])]
    pub compare: Vec<PathBuf>,
    /// The modes to run, with commas between [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', hide_possible_values = true)]
    pub mode: Vec<Mode>,
    /// Times that each mode takes its turn
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    pub rounds: u32,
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
    /// Draw the results as a chart
    #[arg(long, value_name = "FILE.svg", value_parser = outputs::named(&["svg"]))]
    pub chart: Option<PathBuf>,
    #[command(flatten)]
    pub view: ViewArgs,
}

impl BenchArgs {
    /// Adds the rules that tie --sweep, --standard and --compare to the options that other commands share.
    pub fn with_rules(mut command: Command) -> Command {
        command = command.mut_arg("shade", |shade| shade.default_value_if("sweep", "true", "texture"));
        for (name, value) in standard::OPTIONS {
            command = command.mut_arg(name, |option| option.default_value_if("standard", "true", value));
        }
        command = refusing_all_but(command, "standard", &standard::FREE_OPTIONS);
        refusing_all_but(command, "compare", &["json", "chart", "force"])
    }

    /// The contenders for these modes, in the order of the keys, which is roughly from the slowest to the fastest. A mode
    /// with a variant runs both ways, unless an option asks for the variant.
    pub fn contenders(&self, modes: &[Mode]) -> Vec<Contender> {
        let asked = modes.iter().map(|&mode| self.view.contender(mode));
        let variants = [Contender::INDEXED, Contender::NO_INSTANCING];
        let variants = variants.into_iter().filter(|variant| modes.contains(&variant.mode));
        asked.chain(variants).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn refusing_all_but(command: Command, option: &str, allowed: &[&str]) -> Command {
    let names = command.get_arguments().map(|other| other.get_id().clone());
    let refused: Vec<Id> = names.filter(|name| name != option && !allowed.contains(&name.as_str())).collect();
    command.mut_arg(option, |option| option.conflicts_with_all(refused))
}
