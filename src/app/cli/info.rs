//! `drumlin info`: what was read, and what was guessed.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use glam::{DVec2, UVec2};
use serde::Serialize;

use super::cache::CachedCopy;
use super::camera_args::{Standpoint, parse_at};
use super::load::{Inspected, MapLoader};
use super::terrain_args::{TerrainArgs, numbers};
use crate::app::console::{notice, print, printable, with_override};
use crate::app::progress::ProgressBar;
use crate::formats::{Guess, LazyMap, MOSAIC_FORMAT, MapInfo, Overview, rounded};
use crate::terrain::{Region, Scale};

/// The size of a vertex with its position, texture coordinates, normal and tangent, and its share of the indices.
const VERTEX_BYTES: f64 = 50.0;

#[derive(Debug, clap::Args)]
pub struct InfoArgs {
    /// A heightmap, tiles, a folder or archive of them, or noise:SEED[:SAMPLES] [default: the built-in sample]
    terrain: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Also print this sample, counted from 0; may be repeated
    #[arg(long, value_name = "COL,ROW", value_parser = probe, allow_hyphen_values = true)]
    probe: Vec<UVec2>,
    /// Also print the sample nearest to this place; may be repeated
    #[arg(long, value_name = "LAT,LON", value_parser = parse_at, allow_hyphen_values = true)]
    at: Vec<Standpoint>,
    #[command(flatten)]
    terrain_args: TerrainArgs,
}

/// A column, a row, and the sample there unless it is void. In JSON it is an array.
#[derive(Serialize)]
struct Probe(u32, u32, Option<f32>);

/// All that was read from a map.
struct Findings {
    /// The format and the kind of sample of the user's own file, even if a copy was read.
    description: String,
    overview: Overview,
    probes: Vec<Probe>,
}

/// The file's own values, before any height range or guessed scale.
#[derive(Serialize)]
struct MapReport {
    width: u32,
    height: u32,
    min: Option<f32>,
    max: Option<f32>,
    mean: Option<f64>,
    nodata: u64,
    spacing: Option<[f64; 2]>,
    /// Across, the relief and down, in world units.
    drawn: [f64; 3],
    crs: Option<String>,
    /// West, south, east and north, in degrees.
    bounds: Option<[f64; 4]>,
    probes: Vec<Probe>,
    /// The size of the file on disk, over its samples.
    #[serde(skip)]
    bytes_per_sample: Option<f64>,
    guesses: Vec<String>,
}

pub fn run(args: &InfoArgs) -> anyhow::Result<()> {
    let loader = MapLoader::new(&args.terrain_args, &args.terrain);
    let Findings { description, overview, probes } = match loader.inspect()? {
        Inspected::Cached(copy) => args.read_copy(&loader, &copy)?,
        Inspected::Blocks(map) => args.read_blocks(&loader, &map)?,
    };
    let info = &overview.outline;
    let (scale, mut guesses) = info.scale(&loader.heights);
    let is_built_in = args.terrain.is_empty();
    if !is_built_in {
        guesses.extend(info.guess_sea(&overview.sea_probes, &loader.heights).notice);
    }
    guesses.extend(info.datum_guess());
    let report = MapReport::new(&overview, &scale, probes, args.file_bytes(info), &guesses);
    if args.json {
        report.guesses.iter().for_each(notice);
        print(serde_json::to_string(&report)?)
    } else {
        print(report.for_people(&format!("{} ({description})", loader.name()), &scale))
    }
}

impl InfoArgs {
    /// A copy's record has what a pass over the map would find, so only the probes are read.
    fn read_copy(&self, loader: &MapLoader, copy: &CachedCopy) -> anyhow::Result<Findings> {
        let info = loader.stream_copy(copy)?.outline;
        let probes = loader
            .explained(copy.file.blocks(&std::env::temp_dir()))
            .and_then(|map| self.probes(&map))
            .map_err(|error| copy.discard_if_damaged(error))?;
        Ok(Findings {
            description: copy.record.description.clone(),
            overview: copy.record.overview(info),
            probes,
        })
    }

    fn read_blocks(&self, loader: &MapLoader, map: &LazyMap) -> anyhow::Result<Findings> {
        let is_too_vast = map.is_too_vast_to_measure();
        if is_too_vast {
            notice(
                "this land is too large to measure; for its lowest, highest and mean height, --crop a part",
            );
        }
        let probes = self.probes(map)?;
        let overview = if is_too_vast {
            Overview::unmeasured(map.info.clone())
        } else {
            let bar = ProgressBar::new("Reading");
            loader.explained(map.overview(&bar.listener()))?
        };
        Ok(Findings { description: map.info.description(), overview, probes })
    }

    /// The samples that `--probe` and then `--at` ask for.
    fn probes(&self, map: &LazyMap) -> anyhow::Result<Vec<Probe>> {
        let mut places = self.probe.clone();
        for standpoint in &self.at {
            let place = map.info.world_at(standpoint.place, DVec2::ONE).context("cannot use --at")?;
            places.push(place.round().as_uvec2());
        }
        places.into_iter().map(|at| Probe::read(map, at)).collect()
    }

    /// The length of the map's file, if one file holds all its samples.
    fn file_bytes(&self, info: &MapInfo) -> Option<u64> {
        let [path] = &self.terrain[..] else { return None };
        let file = path.metadata().ok()?;
        (file.is_file() && info.format != MOSAIC_FORMAT).then_some(file.len())
    }
}

impl Probe {
    fn read(map: &LazyMap, at: UVec2) -> anyhow::Result<Self> {
        let [column, row] = at.to_array();
        let [width, height] = map.info.size().to_array();
        ensure!(
            column < width && row < height,
            "--probe {column},{row} is outside the {width}x{height} map; count from 0"
        );
        let samples = map
            .read(Region { first: at, last: at })
            .with_context(|| format!("cannot read {column},{row}"))?;
        let sample = samples[UVec2::ZERO];
        Ok(Self(column, row, (!sample.is_nan()).then_some(sample)))
    }
}

impl MapReport {
    fn new(
        overview: &Overview,
        scale: &Scale,
        probes: Vec<Probe>,
        file_bytes: Option<u64>,
        scale_guesses: &[Guess],
    ) -> Self {
        let map = &overview.outline;
        let across = (map.size() - 1).as_dvec2() * scale.spacing;
        let relief = map
            .range
            .or(map.whole_range)
            .map_or(0.0, |range| scale.world_height(range.high) - scale.world_height(range.low));
        Self {
            width: map.size().x,
            height: map.size().y,
            min: map.range.map(|range| range.low),
            max: map.range.map(|range| range.high),
            mean: overview.mean,
            drawn: [across.x, relief, across.y],
            crs: map.crs(),
            bounds: map.bounds(),
            nodata: map.voids,
            spacing: map.spacing().map(Into::into),
            probes,
            bytes_per_sample: file_bytes
                .map(|bytes| bytes as f64 / map.window.whole.as_dvec2().element_product()),
            guesses: map.guesses.iter().chain(scale_guesses).map(with_override).collect(),
        }
    }

    fn for_people(&self, file: &str, scale: &Scale) -> String {
        let mut rows = vec![
            ("File", file.into()),
            ("Size", format!("{} x {} samples", self.width, self.height)),
            (
                "Spacing",
                self.spacing.map_or("unknown".into(), |[x, z]| format!("{} x {} m", rounded(x), rounded(z))),
            ),
            ("Voids", self.nodata.to_string()),
        ];
        rows.extend(self.crs.as_ref().map(|crs| ("System", printable(crs))));
        rows.extend(self.bounds.map(|edges| ("Bounds", edges.map(|edge| format!("{edge:.5}")).join(","))));
        if let (Some(min), Some(max), Some(mean)) = (self.min, self.max, self.mean) {
            let [wide, _, deep] = self.drawn.map(rounded);
            let [low, high] = [min, max].map(|height| rounded(scale.world_height(height)));
            rows.push(("Values", format!("{min} to {max}, mean {}", rounded(mean))));
            rows.push(("Drawn", format!("{wide} x {deep} across, heights {low} to {high}")));
        }
        rows.extend(self.bytes_per_sample.map(|bytes| {
            let bits = 8.0 * bytes;
            (
                "Storage",
                format!("{bytes:.3} bytes a sample ({bits:.2} bits), against {VERTEX_BYTES} as a full mesh"),
            )
        }));
        rows.extend(self.probes.iter().map(|Probe(column, row, value)| {
            ("Probe", format!("{column},{row}: {}", value.map_or("void".into(), |value| value.to_string())))
        }));
        rows.extend(self.guesses.iter().map(|guess| ("Guess", printable(guess))));
        rows.iter().map(|(label, text)| format!("{label:<8} {text}")).collect::<Vec<_>>().join("\n")
    }
}

fn probe(text: &str) -> Result<UVec2, &'static str> {
    numbers(text, &[',']).map(UVec2::from).ok_or("expected a column and a row from 0, such as 10,20")
}
