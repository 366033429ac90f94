//! The options of every command that draws, and what they open.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::UVec2;
use winit::dpi::PhysicalSize;

use super::canvas::{Canvas, Driver, Headless, Window};
use super::flight::{Flight, Pose};
use super::look_args::LookArgs;
use super::terrain_args::{Opened, TerrainArgs, notice, numbers, positive};
use crate::formats::Origin;
use crate::{Gpu, Grid, Land, Look, MEGABYTE, Mode, RenderError, Renderer, Resolution, Settings, Shade};

pub(super) const DEFAULT_WINDOW: UVec2 = UVec2::new(1280, 720);

#[derive(clap::Args)]
#[command(next_help_heading = "View options")]
pub(super) struct ViewArgs {
    /// A heightmap, or noise:SEED[:SAMPLES] [default: the built-in sample]
    #[arg(help_heading = None)]
    pub terrain: Option<PathBuf>,
    /// Most pixels that modes 4 to 7 may be off by; 0 is exact
    #[arg(long, value_name = "PX", default_value = "1", value_parser = parse_error, allow_negative_numbers = true)]
    error: f64,
    /// Modes 1 to 3 use every Nth sample [default: the least that fits]
    #[arg(long, value_name = "N")]
    step: Option<NonZeroU32>,
    /// Modes 1 to 3 resample the map to about N triangles
    #[arg(long, value_name = "N", conflicts_with = "step", value_parser = clap::value_parser!(u32).range(1..))]
    triangles: Option<u32>,
    /// Most times that quadtree splits the map
    #[arg(long, value_name = "N")]
    max_depth: Option<u32>,
    /// Make geomip draw each block in a call of its own
    #[arg(long)]
    pub no_instancing: bool,
    /// Most GPU memory to hold [default: 48, 256 or 1024, by device]
    #[arg(long, value_name = "MB", value_parser = parse_budget, allow_negative_numbers = true)]
    gpu_budget: Option<u64>,
    /// relief, texture, wire, lod or mask
    #[arg(long, value_name = "NAME", default_value = "relief", hide_possible_values = true)]
    shade: Shade,
    /// Drape a JPEG or PNG over the terrain, top row north
    #[arg(long, value_name = "FILE")]
    texture: Option<PathBuf>,
    #[command(flatten)]
    look: LookArgs,
    /// Eye and target in world units: EX,EY,EZ,TX,TY,TZ
    #[arg(long, value_name = "POSE", allow_hyphen_values = true)]
    camera: Option<Pose>,
    /// Fly the poses in a file, one a line and one a frame
    #[arg(long, value_name = "FILE", conflicts_with = "camera")]
    path: Option<PathBuf>,
    /// Size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_window)]
    pub window: Option<UVec2>,
    /// Draw with no window and no display server
    #[arg(long)]
    pub headless: bool,
    #[command(flatten)]
    pub driver: Driver,
    #[command(flatten)]
    terrain_options: TerrainArgs,
}

/// All that is read from files.
pub(super) struct World {
    pub name: String,
    pub land: Land,
    pub origin: Arc<Origin>,
    look: Look,
    texture: Option<Arc<Grid<[u8; 4]>>>,
    /// From `--camera` or `--path`.
    pub flight: Option<Flight>,
}

impl ViewArgs {
    pub fn load(&self) -> Result<World> {
        self.furnish(|| self.terrain_options.open(self.terrain.as_deref()))
    }

    /// As [`load`](Self::load), even of land that would be streamed.
    pub fn load_into_memory(&self) -> Result<World> {
        self.furnish(|| self.terrain_options.load_land(self.terrain.as_deref())?.into_opened())
    }

    fn furnish(&self, open: impl FnOnce() -> Result<Opened>) -> Result<World> {
        let flight = self.path.as_deref().map(Flight::read).transpose()?.or(self.camera.map(Flight::still));
        let opened = open()?;
        let texture =
            self.texture.as_deref().map(|path| opened.read_texture(path)).transpose()?.map(Arc::new);
        let look = self.look.look(
            &opened.terrain,
            texture.is_none(),
            self.terrain.is_some() && self.shade == Shade::Relief,
        );
        Ok(World {
            name: opened.name,
            land: opened.terrain,
            origin: opened.origin.into(),
            look,
            texture,
            flight,
        })
    }

    /// Refuses a file that could not be written, or that is one of the inputs, before any work is done for it.
    pub fn check_output(&self, path: &Path) -> Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        ensure!(
            folder.is_none_or(Path::is_dir),
            "cannot write {}: its folder does not exist",
            path.display()
        );
        let mut inputs = [&self.terrain, &self.texture, &self.path]
            .into_iter()
            .flatten()
            .filter_map(|input| input.canonicalize().ok());
        let is_input = path.canonicalize().is_ok_and(|output| inputs.any(|input| input == output));
        ensure!(
            !is_input,
            "cannot write {}: it is being read, and would be lost; give another name",
            path.display()
        );
        Ok(())
    }

    pub fn settings(&self, mode: Mode, world: &World) -> Settings {
        let resolution = self.step.map(Resolution::Step).or(self.triangles.map(Resolution::Triangles));
        Settings {
            mode,
            shade: self.shade,
            look: world.look,
            error: self.error,
            resolution: resolution.unwrap_or(Resolution::Fit),
            gpu_budget: self.gpu_budget,
            instancing: !self.no_instancing,
            max_depth: self.max_depth,
            ..Settings::default()
        }
    }

    /// Runs `work` on a window of exactly the pixels asked for, or headless: if that was asked for, or if no
    /// window opens and it is `willing`.
    #[allow(unsafe_code)]
    pub fn with_canvas(&self, willing: bool, work: impl FnOnce(&mut dyn Canvas) -> Result<()>) -> Result<()> {
        let size = self.window.unwrap_or(DEFAULT_WINDOW);
        // SAFETY: this is the program's only canvas, and `work` returns nothing that it made with it.
        let mut canvas: Box<dyn Canvas> = unsafe {
            match (!self.headless).then(|| Window::new(PhysicalSize::new(size.x, size.y), self.driver)) {
                Some(Ok(window)) => Box::new(window),
                Some(Err(error)) if !willing => return Err(error),
                failed => {
                    failed.inspect(|_| notice("no window could be opened, so this runs headless"));
                    Box::new(Headless::new(size, self.driver)?)
                }
            }
        };
        work(&mut *canvas)
    }
}

impl World {
    pub fn renderer(&self, gpu: &Gpu, settings: Settings) -> Result<Renderer, RenderError> {
        Renderer::draped(gpu, &self.land, self.texture.clone(), settings)
    }
}

/// The options that would get round an error, to follow its message.
pub(super) fn remedy(error: &RenderError) -> &'static str {
    match error {
        RenderError::OverBudget { mode, .. } if mode.has_levels() => "; raise --gpu-budget",
        RenderError::OverBudget { .. } => {
            "; raise --gpu-budget, or give a coarser --step or --triangles, or neither"
        }
        RenderError::Gl(crate::GlError::OutOfMemory) => "; lower --gpu-budget",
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

fn parse_budget(text: &str) -> Result<u64, &'static str> {
    Ok((positive(text)? * MEGABYTE as f64).ceil() as u64)
}

fn parse_window(text: &str) -> Result<UVec2, &'static str> {
    let size = numbers(text, &['x', 'X'])
        .filter(|size: &[u32; 2]| size.iter().all(|side| (1..=16384).contains(side)));
    size.map(UVec2::from).ok_or("expected a width and a height from 1 to 16384, such as 1280x720")
}
