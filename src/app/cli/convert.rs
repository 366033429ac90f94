//! `drumlin convert`: write a map in another format, or as a mesh.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use glam::UVec2;

use super::load::MapLoader;
use super::mesh_args::{MeshArgs, distance};
use super::outputs;
use super::terrain_args::{TerrainArgs, range, size_within};
use crate::app::console::{notice, rounded_up, with_override};
use crate::app::progress::ProgressBar;
use crate::formats::{
    Export, Exported, HeightOptions, HeightUnit, HeightmapFormat, LazyMap, MapInfo, Output, OutputFormat,
    Precision, WriteError, files_of,
};

#[derive(Debug, clap::Args)]
#[command(override_usage = "drumlin convert [OPTIONS] <TERRAIN>... <OUT>")]
pub struct ConvertArgs {
    /// The map, as the viewer takes it; and last, the file to write: .drum, .png, .r16, .raw, .r32, .tif or .asc, or as a
    /// mesh, .glb, .obj or .stl
    #[arg(required = true, value_name = "TERRAIN... OUT")]
    paths: Vec<PathBuf>,
    /// Replace OUT if it exists, and remove its old side files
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
    /// Resample to this many columns and rows, corner sample to corner sample
    #[arg(long, value_name = "WxH", value_parser = size_within(2..=u32::MAX))]
    resize: Option<UVec2>,
    /// The heights that 0 and 65535 stand for in a .png, .r16 or .raw [default: fitted to the map]
    #[arg(long, value_name = "LOW,HIGH", value_parser = range, allow_hyphen_values = true)]
    output_range: Option<[f64; 2]>,
    #[command(flatten)]
    mesh: MeshArgs,
    #[command(flatten)]
    terrain_args: TerrainArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum SixteenBits {
    U16,
    F16,
}

pub fn run(args: &ConvertArgs) -> anyhow::Result<()> {
    let (terrain, out) = args.terrain_and_out();
    if terrain.is_empty() {
        clap::Error::raw(
            clap::error::ErrorKind::MissingRequiredArgument,
            "give TERRAIN, and then OUT, the file to write\n",
        )
        .exit();
    }
    let cannot_write = || format!("cannot write {}", out.display());
    let format = OutputFormat::of(out).with_context(cannot_write)?;
    args.check(format)?;
    let loader = MapLoader::new(&args.terrain_args, terrain);
    let blocks = || loader.blocks(out.with_file_name(".").as_path());
    let whole = || {
        let Some(size) = args.resize else { return loader.whole() };
        let map = blocks()?;
        let bar = ProgressBar::new("Resizing");
        loader.with_land(loader.explained(map.resized(size, &bar.listener()))?)
    };
    match format {
        OutputFormat::Drum => {
            let map = if args.resize.is_some() { whole()?.into() } else { blocks()? };
            check_range(&map.info, &loader.heights)?;
            args.write_drum(map, &loader.heights)
        }
        OutputFormat::Heightmap(format) => {
            let map = whole()?;
            check_range(&map, &loader.heights)?;
            args.export(map.size(), &loader.heights, |export| export.heightmap(format, map))
        }
        OutputFormat::Mesh(format) => {
            let map = whole()?;
            check_range(&map, &loader.heights)?;
            args.mesh.write(args.output(), format, map, &loader)
        }
    }
    .with_context(cannot_write)
}

fn check_range(map: &MapInfo, heights: &HeightOptions) -> anyhow::Result<()> {
    ensure!(
        !heights.range.is_some_and(|range| is_misscaled(map, range)),
        "this map holds heights already, and --height-range would multiply them; to choose what 0 and 65535 stand for in \
         the output, give --output-range, and to scale the heights, --exaggerate"
    );
    Ok(())
}

/// Whether a height range would multiply values that are heights already. From 0 to at most 1 it names a unit.
fn is_misscaled(map: &MapInfo, [low, high]: [f64; 2]) -> bool {
    let has_unit = map.unit != HeightUnit::Unknown;
    let is_beyond_one = map.range.map_or(has_unit, |range| range.low < -1.0 || range.high > 2.0);
    // Levels of grey with a position may still be spread over all of their 16 bits.
    let are_whole_metres =
        map.has_position() && map.sample.bytes() > 1 && map.range.is_some_and(|range| range.high < 9000.0);
    let are_heights = are_whole_metres || map.sample.is_float() || (has_unit && !map.sample.is_grey_level());
    let names_unit = low == 0.0 && high <= 1.0;
    are_heights && map.holds_heights() && is_beyond_one && !names_unit
}

impl ConvertArgs {
    fn terrain_and_out(&self) -> (&[PathBuf], &Path) {
        let (out, terrain) = self.paths.split_last().expect("clap requires a path");
        (terrain, out)
    }

    fn check(&self, format: OutputFormat) -> anyhow::Result<()> {
        let (terrain, out) = self.terrain_and_out();
        outputs::check_distinct(&[files_of(terrain), self.mesh.files().collect()].concat(), &[out])?;
        if !self.force && !matches!(format, OutputFormat::Mesh(_)) {
            outputs::check_outside_tiles(terrain, out)?;
        }
        let pattern =
            |path: &Path| path.to_string_lossy().replace(|letter: char| letter.is_ascii_digit(), "");
        ensure!(
            terrain.len() == 1 || !out.exists() || terrain.iter().all(|tile| pattern(tile) != pattern(out)),
            "{} seems to be one of the tiles; end the command with the file to write",
            out.display()
        );
        if !self.force {
            outputs::check_is_new(out)?;
        }
        self.mesh.check(format)?;
        ensure!(
            matches!(format, OutputFormat::Heightmap(HeightmapFormat::Png | HeightmapFormat::R16))
                || self.output_range.is_none(),
            "--output-range is for 16 bits; leave it out, or write .png, .r16 or .raw"
        );
        ensure!(
            format == OutputFormat::Drum || (self.precision.is_none() && self.heights.is_none()),
            "--precision and --heights are for .drum files; leave them out, or write .drum"
        );
        Ok(())
    }

    fn output(&self) -> Output<'_> {
        Output { path: self.terrain_and_out().1, replace: self.force }
    }

    fn write_drum(&self, map: LazyMap, heights: &HeightOptions) -> anyhow::Result<()> {
        let precision = match (self.heights, self.precision) {
            (Some(SixteenBits::U16), _) => Precision::U16,
            (Some(SixteenBits::F16), _) => Precision::F16,
            (None, error) => error.map_or(Precision::Exact, Precision::Within),
        };
        self.export(map.info.size(), heights, |export| export.drum(&map, precision))
    }

    fn export(
        &self,
        UVec2 { x, y }: UVec2,
        heights: &HeightOptions,
        write: impl FnOnce(Export) -> Result<Exported, WriteError>,
    ) -> anyhow::Result<()> {
        let bar = ProgressBar::new("Writing");
        let written = write(Export {
            output_range: self.output_range,
            ..Export::new(self.output(), heights, bar.listener())
        })?;
        drop(bar);
        for guess in &written.guesses {
            notice(with_override(guess));
        }
        let error = rounded_up(written.largest_error);
        notice(format_args!(
            "wrote {}: {x}x{y} samples, largest error {error}",
            self.output().path.display()
        ));
        for loss in &written.losses {
            notice(loss.with_flags());
        }
        if let Some(command) = &written.read_back {
            notice(format_args!("read it back with: {command}"));
        }
        Ok(())
    }
}
