//! The options of every command that draws, and what they open.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::UVec2;

use super::camera_args::{CameraArgs, grid_bearing_from};
use super::load::MapLoader;
use super::look_args::LookArgs;
use super::outputs;
use super::pictures::read_pictures;
use super::terrain_args::{TerrainArgs, absolute_word, positive, size_within};
use super::world::{World, apply_edits, notice_lines_not_followed, read_all_tracks};
use crate::app::console::notice;
use crate::app::contender::Contender;
use crate::app::platform::{
    Canvas, Driver, Headless, Poster, Rotation, ScreenOptions, WindowSize, has_display_server, open_screen,
};
use crate::bake::Look;
use crate::formats::files_of;
use crate::gl::GlError;
use crate::memory::MEGABYTE;
use crate::render::{Detail, Mode, RenderError, Resolution, Settings};
use crate::terrain::Geography;

#[derive(clap::Args)]
#[command(next_help_heading = "Screen options")]
pub(crate) struct ViewArgs {
    /// A heightmap, tiles, a folder or archive of them, or noise:SEED[:SAMPLES] [default: the built-in sample]
    #[arg(help_heading = None)]
    pub terrain: Vec<PathBuf>,
    /// Most pixels that modes 4 to 7 may be off by; 0 is exact
    #[arg(long, value_name = "PX", default_value = "1", value_parser = parse_error, allow_negative_numbers = true, help_heading = "Mode options")]
    error: f64,
    /// Modes 1 to 3 use every Nth sample [default: the least that fits]
    #[arg(long, value_name = "N", help_heading = "Mode options")]
    step: Option<NonZeroU32>,
    /// Modes 1 to 3 resample the map to about N triangles
    #[arg(long, value_name = "N", conflicts_with = "step", value_parser = clap::value_parser!(u32).range(1..), hide_short_help = true, help_heading = "Mode options")]
    triangles: Option<u32>,
    /// Make triangles draw the strip's vertices through indices
    #[arg(long, help_heading = "Mode options")]
    pub indexed: bool,
    /// Most times that quadtree splits the map
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = "Mode options")]
    max_depth: Option<u32>,
    /// Make geomip draw each block in a call of its own
    #[arg(long, hide_short_help = true, help_heading = "Mode options")]
    pub no_instancing: bool,
    /// Most GPU memory to hold [default: 48, 256 or 1024, by device]
    #[arg(long, value_name = "MB", value_parser = parse_budget, allow_negative_numbers = true, help_heading = "Mode options")]
    pub gpu_budget: Option<u64>,
    /// Apply the edits in a .drumlin-edits file
    #[arg(long, value_name = "FILE", hide_short_help = true, help_heading = "File options")]
    edits: Option<PathBuf>,
    /// Size in pixels [default: 1280x720, or with no desktop the screen's own]
    #[arg(long, value_name = "WxH", value_parser = size_within(1..=16384))]
    window: Option<UVec2>,
    /// Draw at this share of the window's size, and enlarge
    #[arg(long, value_name = "F", default_value = "1", value_parser = parse_scale, allow_negative_numbers = true)]
    pub scale: f64,
    /// Fill the screen
    #[arg(long, conflicts_with = "headless")]
    fullscreen: bool,
    /// With no desktop: the screen to take, such as HDMI-A-2
    #[arg(long, value_name = "NAME", conflicts_with = "headless", hide_short_help = true)]
    output: Option<String>,
    /// With no desktop: turn the picture clockwise [default: the screen's own turn]
    #[arg(
        long,
        value_name = "0|90|180|270",
        conflicts_with = "headless",
        hide_possible_values = true,
        hide_short_help = true
    )]
    rotate: Option<Rotation>,
    /// Draw with no window and no display server
    #[arg(long)]
    pub headless: bool,
    /// Let an output replace a file that drumlin did not write as one
    #[arg(long, hide_short_help = true, help_heading = "File options")]
    pub force: bool,
    #[command(flatten)]
    pub driver: Driver,
    #[command(flatten)]
    pub camera: CameraArgs,
    #[command(flatten)]
    pub look: LookArgs,
    #[command(flatten)]
    pub terrain_options: TerrainArgs,
}

/// What a run that has no user is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Timing,
    /// A benchmark goes headless if no window opens.
    Benchmark,
    /// Pictures may be larger than the device can draw at once.
    Pictures,
}

/// Every device can draw a picture with this many pixels on a side.
const SAFE_SIDE: u32 = 2048;

impl ViewArgs {
    /// `frames` is the number that was asked for.
    pub fn load(&self, frames: Option<u32>) -> Result<World> {
        let poses = self.camera.read_poses()?;
        let loader = MapLoader::new(&self.terrain_options, &self.terrain);
        let mut map = loader.land()?;
        if self.look.flat {
            map.land =
                map.land.clone().with_geography(Geography { planet: None, ..map.land.geography().clone() });
        }
        if let Some(path) = &self.edits {
            apply_edits(path, &map.land)?;
        }
        let (tracks, route) = read_all_tracks(&self.look.track, &map)?;
        if self.camera.follow {
            notice_lines_not_followed(&tracks, &route);
        }
        let grid_bearing = grid_bearing_from(&map, self.camera.place(&map)?);
        let colour_table = self.look.colours.read_table(&map)?;
        let look = self.look.look(&map, grid_bearing, !self.terrain.is_empty());
        let viewpoint = self.camera.viewpoint(poses, &map, look.water, &route, frames)?;
        let lens = self.camera.lens();
        Ok(World {
            name: loader.name(),
            viewpoint,
            // On a map, the materials would be only noise, and a sea round it false.
            look: Look { detail: look.detail && !lens.is_ortho, open_sea: !lens.is_ortho, ..look },
            colour_table,
            pictures: read_pictures(&self.look.texture, &map)?,
            splat: self.look.layers.read(&map)?,
            heights: loader.heights,
            tracks: tracks.into(),
            lens,
            map,
        })
    }

    /// The command that opens the same land, from any folder.
    pub fn command(&self) -> String {
        let edits = self.edits.as_ref().map(|path| format!(" --edits {}", absolute_word(path)));
        self.terrain_options.command(&self.terrain) + &edits.unwrap_or_default()
    }

    /// Every file that may be read, whether or not it exists.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let others = self.look.files().chain(&self.camera.path).chain(&self.edits).cloned();
        files_of(&self.terrain).into_iter().chain(files_of(&self.look.texture)).chain(others).collect()
    }

    /// Refuses outputs that are inputs or each other.
    pub fn check_distinct(&self, outputs: &[&Path]) -> Result<()> {
        outputs::check_distinct(&self.inputs(), outputs)
    }

    /// Says so if a run was coarser than was asked for.
    pub fn note_shortfall(&self, mode: Mode, detail: Detail, thinning: u32) {
        let advice = if mode == Mode::Quadtree && self.max_depth.is_some() {
            "--max-depth or --gpu-budget"
        } else {
            "--gpu-budget"
        };
        match detail {
            Detail::Step(step) if self.step.is_none() && step > thinning => notice(format_args!(
                "the GPU budget holds one sample in {step} each way; raise {advice} for more"
            )),
            _ if detail.error().is_some_and(|error| error > self.error) => notice(format_args!(
                "this was drawn with {detail}, not the {} asked for; raise {advice}",
                self.error
            )),
            _ => {}
        }
    }

    pub fn settings(&self, mode: Mode, world: &World) -> Settings {
        let resolution = self.step.map(Resolution::Step).or(self.triangles.map(Resolution::Triangles));
        Settings {
            mode,
            shade: self.look.shade,
            look: world.look,
            error: self.error,
            scale: self.scale,
            resolution: resolution.unwrap_or(Resolution::Fit),
            indexed: self.indexed,
            gpu_budget: self.gpu_budget,
            instancing: !self.no_instancing,
            max_depth: self.max_depth,
            ..Settings::default()
        }
    }

    /// The mode, in any variant that the options ask for.
    pub(in crate::app) fn contender(&self, mode: Mode) -> Contender {
        Contender::new(mode, self.indexed, !self.no_instancing)
    }

    pub fn screen_options(&self) -> ScreenOptions {
        ScreenOptions {
            size: self.window.map_or(WindowSize::default(), WindowSize::Exact),
            fullscreen: self.fullscreen,
            kiosk: false,
            output: self.output.clone(),
            rotation: self.rotate,
        }
    }

    /// Runs `work` on a screen, or headless.
    #[allow(unsafe_code)]
    pub fn with_canvas(
        &self,
        purpose: Purpose,
        work: impl FnOnce(&mut dyn Canvas) -> Result<()>,
    ) -> Result<()> {
        let names_screen = self.fullscreen || self.output.is_some() || self.rotate.is_some();
        let poster = self
            .window
            .filter(|size| purpose == Purpose::Pictures && !names_screen && size.max_element() > SAFE_SIDE);
        let may_go_headless = (purpose == Purpose::Benchmark || poster.is_some()) && !names_screen;
        // A poster needs only the context.
        let size = poster.map(|_| UVec2::splat(64)).or(self.window);
        let options = ScreenOptions {
            size: size.map_or(WindowSize::Suggested(WindowSize::USUAL), WindowSize::Exact),
            ..self.screen_options()
        };
        let tries_screen = !self.headless && (has_display_server() || !may_go_headless);
        // SAFETY: this is the program's only canvas, and `work` returns nothing that it made with it.
        let mut canvas: Box<dyn Canvas> = unsafe {
            match tries_screen.then(|| open_screen(&options, self.driver)) {
                Some(Ok(screen)) => screen,
                Some(Err(error)) if !may_go_headless => return Err(error),
                _ => {
                    if !self.headless {
                        notice("no window could be opened, so this runs headless");
                    }
                    Box::new(Headless::new(size.unwrap_or(WindowSize::USUAL), self.driver)?)
                }
            }
        };
        match poster {
            Some(size) => work(&mut Poster::new(canvas, size)?),
            None => work(&mut *canvas),
        }
    }
}

/// The options that would get round an error, to follow its message.
pub(crate) fn advice(error: &RenderError) -> &'static str {
    match error {
        RenderError::OverBudget { mode, .. } if mode.has_levels() => "; raise --gpu-budget",
        RenderError::OverBudget { .. } => {
            "; raise --gpu-budget, or give a coarser --step or --triangles, or neither"
        }
        RenderError::Gl(GlError::OutOfMemory) => "; lower --gpu-budget",
        RenderError::Unsupported { .. } => "; choose another --mode",
        _ => "",
    }
}

fn parse_error(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|pixels| (0.0..=1e6).contains(pixels))
        .ok_or("expected a number of pixels from 0 to 1000000")
}

pub(super) fn parse_scale(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(scale) if (0.1..=1.0).contains(&scale) => Ok(scale),
        _ => Err("expected a number from 0.1 to 1"),
    }
}

fn parse_budget(text: &str) -> Result<u64, &'static str> {
    Ok((positive(text)? * MEGABYTE as f64).ceil() as u64)
}
