//! `drumlin convert`: write a map in another format, or as a mesh.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use glam::UVec2;

use super::load::MapLoader;
use super::outputs;
use super::terrain_args::{TerrainArgs, files_of, positive};
use crate::app::console::{notice, with_override};
use crate::app::progress::ProgressBar;
use crate::formats;
use crate::formats::{
    Export, Guess, HeightOptions, Heightmap, LazyMap, MapFile, MeshFormat, MeshOptions, Output, OutputFormat,
    Precision, WriteError, Written,
};

#[derive(Debug, clap::Args)]
pub struct ConvertArgs {
    /// A heightmap file, or noise:SEED[:SAMPLES]
    terrain: PathBuf,
    /// The file to write: .drum, .png, .r16, .r32, .tif or .asc; or as a mesh, .glb, .obj or .stl
    out: PathBuf,
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
    /// The largest error that a .drum file may trade for size [default: 0]
    #[arg(long, value_name = "METRES", value_parser = distance, allow_hyphen_values = true)]
    precision: Option<f64>,
    /// Store a .drum file's heights in 16 bits before they are compressed
    #[arg(
        long,
        value_name = "u16|f16",
        ignore_case = true,
        hide_possible_values = true,
        conflicts_with = "precision"
    )]
    heights: Option<SixteenBits>,
    /// A mesh's largest vertical error [default: a thousandth of the relief, up to a million triangles]
    #[arg(long, value_name = "METRES", value_parser = distance, allow_hyphen_values = true)]
    max_error: Option<f64>,
    /// The most triangles in a mesh
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..), allow_hyphen_values = true)]
    triangles: Option<u32>,
    /// An STL's width from west to east [default: 100]
    #[arg(long, value_name = "MM", value_parser = positive, allow_hyphen_values = true)]
    print_width: Option<f64>,
    #[command(flatten)]
    terrain_args: TerrainArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum SixteenBits {
    U16,
    F16,
}

pub fn run(args: &ConvertArgs) -> anyhow::Result<()> {
    let cannot_write = || format!("cannot write {}", args.out.display());
    let format = OutputFormat::of(&args.out).with_context(cannot_write)?;
    args.check(format)?;
    let loader = MapLoader::new(&args.terrain_args, Some(&args.terrain))?;
    match format {
        OutputFormat::Drum if args.terrain_args.smooth => {
            args.write_drum(loader.whole()?.into(), &loader.heights)
        }
        OutputFormat::Drum => args.write_drum(loader.with_file(MapFile::blocks)?, &loader.heights),
        OutputFormat::Heightmap(format) => {
            let map = loader.whole()?;
            args.export(map.size(), &loader.heights, |export| export.heightmap(format, map))
        }
        OutputFormat::Mesh(format) => args.write_mesh(loader.whole()?, &loader, format),
    }
    .with_context(cannot_write)
}

impl ConvertArgs {
    fn check(&self, format: OutputFormat) -> anyhow::Result<()> {
        outputs::check_distinct(&files_of(&self.terrain), &[&self.out])?;
        if !self.force {
            outputs::check_is_new(&self.out)?;
        }
        ensure!(
            matches!(format, OutputFormat::Mesh(_)) || (self.max_error.is_none() && self.triangles.is_none()),
            "--max-error and --triangles are for meshes; leave them out, or write .glb, .obj or .stl"
        );
        ensure!(
            format == OutputFormat::Mesh(MeshFormat::Stl) || self.print_width.is_none(),
            "--print-width is for printing; leave it out, or write .stl"
        );
        ensure!(
            format == OutputFormat::Drum || (self.precision.is_none() && self.heights.is_none()),
            "--precision and --heights are for .drum files; leave them out, or write .drum"
        );
        Ok(())
    }

    fn output(&self) -> Output<'_> {
        Output { path: &self.out, replace: self.force }
    }

    fn write_drum(&self, map: LazyMap, heights: &HeightOptions) -> anyhow::Result<()> {
        let precision = match (self.heights, self.precision) {
            (Some(SixteenBits::U16), _) => Precision::U16,
            (Some(SixteenBits::F16), _) => Precision::F16,
            (None, error) => error.map_or(Precision::Exact, Precision::Within),
        };
        self.export(map.outline().size(), heights, |export| export.drum(&map, precision))
    }

    fn export(
        &self,
        UVec2 { x, y }: UVec2,
        heights: &HeightOptions,
        write: impl FnOnce(Export) -> Result<(Written, Vec<Guess>), WriteError>,
    ) -> anyhow::Result<()> {
        let (written, guesses) = write(Export {
            output: self.output(),
            heights,
            progress: &ProgressBar::new("Writing").listener(),
        })?;
        guesses.iter().map(with_override).for_each(notice);
        let error = rounded_up(written.largest_error);
        notice(format_args!("wrote {}: {x}x{y} samples, largest error {error}", self.out.display()));
        written.losses.iter().for_each(notice);
        if let Some(command) = &written.read_back {
            notice(format_args!("read it back with: {command}"));
        }
        Ok(())
    }

    fn write_mesh(&self, map: Heightmap, loader: &MapLoader, format: MeshFormat) -> anyhow::Result<()> {
        let (has_position, rounding) = (map.has_position(), map.rounding_error());
        let terrain = loader.land_of(map)?.land.overview().map_err(anyhow::Error::from_boxed)?;
        let (bar, rounding) = (ProgressBar::new("Meshing"), rounding * terrain.scale().height_unit);
        let options = MeshOptions {
            max_error: self.max_error.map(|error| (error - rounding).max(0.0)),
            triangles: self.triangles.map(|count| count as usize),
            print_width: self.print_width,
            progress: bar.listener(),
        };
        let written = self.output().mesh(format, &terrain, &options)?;
        drop(bar);
        let error = rounded_up(written.largest_error + rounding);
        notice(format_args!(
            "wrote {}: {} triangles, largest error {error}",
            self.out.display(),
            written.triangles
        ));
        if has_position {
            notice("a mesh holds no position on Earth and no coordinate system");
        }
        Ok(())
    }
}

/// To three figures, and never less than it was, so that it still serves as a bound.
pub(crate) fn rounded_up(error: f64) -> f64 {
    if error == 0.0 {
        return 0.0;
    }
    let unit = 10_f64.powf(error.log10().floor() - 2.0);
    formats::rounded((error / unit).ceil() * unit)
}

fn distance(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|number| (0.0..f64::INFINITY).contains(number))
        .ok_or("expected a number from 0")
}
