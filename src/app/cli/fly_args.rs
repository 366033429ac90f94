//! The options of the viewer and of `--frames`.

use std::path::PathBuf;

use clap::Args;

use super::outputs;
use super::terrain_args::positive;
use super::video;
use super::view_args::{ViewArgs, parse_scale};
use super::world::World;
use crate::render::{Mode, Settings};

/// At this scale a picture has under a sixth of its pixels, and enlarging it is most of the work that is left.
const DEFAULT_MIN_SCALE: f64 = 0.4;

#[derive(Args)]
pub(crate) struct FlyArgs {
    /// arrays, triangles, strip, tiles, geomip, quadtree or adaptive
    #[arg(
        long,
        value_name = "NAME",
        default_value = "adaptive",
        hide_possible_values = true,
        help_heading = "Mode options"
    )]
    pub mode: Mode,
    /// While the view moves, raise the error or lower the scale until this frame rate holds
    #[arg(long, value_name = "N", value_parser = positive, allow_negative_numbers = true, help_heading = "Mode options")]
    pub target_fps: Option<f64>,
    /// The least scale that holding a rate may take; 1 leaves the scale alone [default: 0.4]
    #[arg(long, value_name = "F", value_parser = parse_scale, allow_negative_numbers = true, hide_short_help = true, help_heading = "Mode options")]
    min_scale: Option<f64>,
    /// Time this many frames, then exit
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Timing options")]
    pub frames: Option<u32>,
    /// Untimed frames before those
    #[arg(
        long,
        value_name = "N",
        default_value_t = 0,
        requires = "frames",
        hide_short_help = true,
        help_heading = "Timing options"
    )]
    pub warmup: u32,
    /// Make --frames draw as the viewer does, at up to 60 a second
    #[arg(long, requires = "frames", hide_short_help = true, help_heading = "Timing options")]
    pub no_wait: bool,
    /// Print the timing as JSON
    #[arg(long, help_heading = "Timing options")]
    pub json: bool,
    /// Save the last frame, or with a name like f%03d.png every frame, then exit
    #[arg(long, value_name = "FILE.png", value_parser = outputs::named(&["png"]), help_heading = "File options")]
    pub screenshot: Option<PathBuf>,
    /// Save the flight as a film, through ffmpeg, then exit
    #[arg(long, value_name = "FILE.mp4", value_parser = video::named, group = "timed", conflicts_with_all = ["save", "kiosk"], help_heading = "File options")]
    pub video: Option<PathBuf>,
    /// Where Ctrl+S writes edits [default: a new file beside TERRAIN]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["frames", "headless", "screenshot", "json"], hide_short_help = true, help_heading = "File options")]
    pub save: Option<PathBuf>,
    /// Fly unattended on the whole screen; no key quits or writes a file
    #[arg(long, conflicts_with_all = ["frames", "headless", "screenshot", "json", "save"], help_heading = "Screen options")]
    pub kiosk: bool,
    /// Start the viewer with vsync off
    #[arg(long, hide_short_help = true, help_heading = "Screen options")]
    pub no_vsync: bool,
    #[command(flatten)]
    pub view: ViewArgs,
}

impl FlyArgs {
    pub fn settings(&self, world: &World) -> Settings {
        let min_scale = self.min_scale.unwrap_or(DEFAULT_MIN_SCALE);
        Settings { target_fps: self.target_fps, min_scale, ..self.view.settings(self.mode, world) }
    }

    pub fn saves_pictures(&self) -> bool {
        self.screenshot.is_some() || self.video.is_some()
    }

    pub fn is_interactive(&self) -> bool {
        self.frames.is_none() && !self.saves_pictures() && !self.json && !self.view.headless
    }
}
