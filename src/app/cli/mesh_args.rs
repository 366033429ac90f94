//! The options of `convert` that are for meshes, and the writing of one.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::DVec3;

use super::colour_args::ColourArgs;
use super::load::MapLoader;
use super::pictures::read_pictures;
use super::terrain_args::positive;
use crate::app::console::{notice, rounded_up};
use crate::app::figures::grouped;
use crate::app::progress::ProgressBar;
use crate::bake::{Baker, Pictures, Shade};
use crate::formats::{Heightmap, MapInfo, MeshFormat, MeshOptions, OpenedLand, Output, OutputFormat};
use crate::mipmaps::Rgba;
use crate::terrain::{Grid, Terrain};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Mesh options")]
pub(super) struct MeshArgs {
    /// The largest vertical error [default: a thousandth of the relief, up to a million triangles]
    #[arg(long, value_name = "METRES", value_parser = distance, allow_hyphen_values = true)]
    max_error: Option<f64>,
    /// The most triangles
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..), allow_hyphen_values = true)]
    triangles: Option<u32>,
    /// An STL's width from west to east [default: 100]
    #[arg(long, value_name = "MM", value_parser = positive, allow_hyphen_values = true)]
    print_width: Option<f64>,
    /// The land's height at the top of an STL's base, so that neighbouring prints meet [default: the lowest]
    #[arg(long, value_name = "HEIGHT", value_parser = height, allow_hyphen_values = true)]
    floor: Option<f64>,
    /// A picture for a .glb to carry; may be repeated [default: the viewer's colours]
    #[arg(long, value_name = "FILE")]
    texture: Vec<PathBuf>,
    #[command(flatten)]
    colours: ColourArgs,
}

impl MeshArgs {
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.texture.iter().chain(self.colours.table()).cloned()
    }

    pub fn check(&self, format: OutputFormat) -> Result<()> {
        ensure!(
            matches!(format, OutputFormat::Mesh(_)) || (self.max_error.is_none() && self.triangles.is_none()),
            "--max-error and --triangles are for meshes; leave them out, or write .glb, .obj or .stl"
        );
        ensure!(
            format == OutputFormat::Mesh(MeshFormat::Stl)
                || (self.print_width.is_none() && self.floor.is_none()),
            "--print-width and --floor are for printing; leave them out, or write .stl"
        );
        ensure!(
            format == OutputFormat::Mesh(MeshFormat::Glb)
                || (self.texture.is_empty() && !self.colours.is_given()),
            "--texture, --palette, --snow-line and --water are for colours; leave them out, or write .glb"
        );
        Ok(())
    }

    pub fn write(
        &self,
        output: Output,
        format: MeshFormat,
        map: Heightmap,
        loader: &MapLoader,
    ) -> Result<()> {
        let map = loader.land_of(map)?;
        let texture = (format == MeshFormat::Glb).then(|| self.colour_map(&map)).transpose()?;
        let terrain = map.land.overview().map_err(anyhow::Error::from_boxed)?;
        let bar = ProgressBar::new("Meshing");
        let rounding = map.info.rounding_error() * terrain.scale().height_unit;
        let exaggeration = loader.heights.exaggeration.unwrap_or(1.0);
        let options = MeshOptions {
            max_error: self.max_error.map(|error| (error - rounding).max(0.0)),
            triangles: self.triangles.map(|count| count as usize),
            print_width: self.print_width,
            floor: self.floor.map(|floor| floor * exaggeration),
            texture,
            progress: bar.listener(),
        };
        let (written, printed) = output.mesh(format, &terrain, &options)?;
        drop(bar);
        let error = rounded_up(written.largest_error + rounding);
        notice(format_args!(
            "wrote {}: {} triangles, largest error {error}",
            output.path.display(),
            written.triangles
        ));
        if format == MeshFormat::Stl {
            notice(self.describe_print(printed, &terrain, &map.info, exaggeration));
        }
        if map.info.has_position() {
            notice("a mesh holds no position on Earth and no coordinate system");
        }
        Ok(())
    }

    /// `size` is the print's, in millimetres.
    fn describe_print(&self, size: DVec3, terrain: &Terrain, info: &MapInfo, exaggeration: f64) -> String {
        let ratio = terrain.bounds().size().x * 1e3 / size.x;
        let scale = match info.spacing() {
            Some(_) if ratio >= 10.0 => format!("at a scale of 1:{}", grouped(ratio.round() as u64)),
            Some(_) => format!("at a scale of 1:{ratio:.2}"),
            None => "at no known scale, since the map has no spacing".into(),
        };
        let floor = self.floor.unwrap_or(terrain.bounds().min.y / exaggeration);
        format!(
            "it prints {:.1} x {:.1} x {:.1} mm, {scale}, with heights x{exaggeration} and its floor at {floor:.2}",
            size.x, size.z, size.y
        )
    }

    fn colour_map(&self, map: &OpenedLand) -> Result<Arc<Grid<Rgba>>> {
        let pictures = Pictures::new(Vec::from_iter(read_pictures(&self.texture, map)?));
        let colour_table = self.colours.read_table(map)?;
        let look = self.colours.look(map, self.texture.is_empty());
        let baked = Baker::new(&map.land, Shade::Relief, &look, pictures.into()).and_then(|mut baker| {
            baker.colour_table = colour_table;
            baker.colour_map()
        });
        Ok(baked.map_err(anyhow::Error::from_boxed)?.into())
    }
}

pub(super) fn distance(text: &str) -> Result<f64, &'static str> {
    height(text).ok().filter(|&number| number >= 0.0).ok_or("expected a number from 0")
}

fn height(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a number")
}
