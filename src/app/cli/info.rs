//! `drumlin info`: what was read, and what was guessed.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use glam::{DVec2, UVec2};
use serde::Serialize;

use super::camera_args::{Standpoint, parse_at};
use super::load::{Inspected, MapLoader};
use super::terrain_args::{TerrainArgs, numbers};
use crate::app::console::{notice, print, printable, with_override};
use crate::app::progress::ProgressBar;
use crate::formats::{Guess, Heightmap, LazyMap, MOSAIC_FORMAT, Measured, rounded};
use crate::terrain::{Region, Scale};

/// A vertex with its position, texture coordinates, normal and tangent, and its share of the indices.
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

/// A column, a row, and the sample there unless it is void.
type Probe = (u32, u32, Option<f32>);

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
    /// Of the file on disk.
    #[serde(skip)]
    bytes_per_sample: Option<f64>,
    guesses: Vec<String>,
}

pub fn run(args: &InfoArgs) -> anyhow::Result<()> {
    let loader = MapLoader::new(&args.terrain_args, &args.terrain);
    let (probes, outline, measured, description) = match loader.inspect()? {
        Inspected::Cached(copy) => {
            let outline = loader.streamed(&copy)?.outline;
            let probes = loader
                .explained(copy.file.blocks(&std::env::temp_dir()))
                .and_then(|map| args.probes(&map))
                .map_err(|error| copy.discard_if_damaged(error))?;
            let sea_probes = copy.record.probes.iter().map(|probe| probe.unwrap_or(f32::NAN)).collect();
            (
                probes,
                outline,
                Measured { mean: copy.record.mean, probes: sea_probes },
                copy.record.description,
            )
        }
        Inspected::Blocks(map) if map.is_too_vast_to_measure() => {
            notice(
                "this land is too large to measure; for its lowest, highest and mean height, --crop a part",
            );
            (args.probes(&map)?, map.outline().clone(), Measured::default(), map.outline().description())
        }
        Inspected::Blocks(map) => {
            let probes = args.probes(&map)?;
            let bar = ProgressBar::new("Reading");
            let progress = bar.listener();
            let (outline, measured) = loader.explained(map.measure(|_, _, done| progress.report(done)))?;
            (probes, outline, measured, map.outline().description())
        }
    };
    let (scale, mut guesses) = outline.scale(&loader.heights);
    guesses
        .extend(outline.guess_sea(&measured.probes, &loader.heights).1.filter(|_| !args.terrain.is_empty()));
    guesses.extend(outline.datum_guess());
    let file = if let [path] = &args.terrain[..] {
        path.metadata().ok().filter(|file| file.is_file() && outline.format != MOSAIC_FORMAT)
    } else {
        None
    };
    let report =
        MapReport::new((&outline, &scale), measured.mean, probes, file.map(|file| file.len()), &guesses);
    let text = if args.json {
        report.guesses.iter().for_each(notice);
        serde_json::to_string(&report)?
    } else {
        report.for_people(&format!("{} ({description})", loader.name()), &scale)
    };
    print(text)
}

impl InfoArgs {
    fn probes(&self, map: &LazyMap) -> anyhow::Result<Vec<Probe>> {
        let size @ UVec2 { x: width, y: height } = map.outline().size();
        let probe = |&at: &UVec2| {
            let [column, row] = at.to_array();
            ensure!(
                at.cmplt(size).all(),
                "--probe {column},{row} is outside the {width}x{height} map; count from 0"
            );
            let sample = map
                .read(Region { first: at, last: at })
                .with_context(|| format!("cannot read {column},{row}"))?;
            Ok((column, row, Some(sample[UVec2::ZERO]).filter(|height| !height.is_nan())))
        };
        let nearest = |at: &Standpoint| {
            Ok(map.outline().world_at(at.place, DVec2::ONE).context("cannot use --at")?.round().as_uvec2())
        };
        let places = self.at.iter().map(nearest).collect::<anyhow::Result<Vec<_>>>()?;
        self.probe.iter().chain(&places).map(probe).collect()
    }
}

impl MapReport {
    fn new(
        (map, scale): (&Heightmap, &Scale),
        mean: Option<f64>,
        probes: Vec<Probe>,
        file_bytes: Option<u64>,
        scale_guesses: &[Guess],
    ) -> Self {
        let across = (map.size() - 1).as_dvec2() * scale.spacing;
        let place = map.place.as_ref().filter(|_| map.has_position());
        let relief = map
            .range
            .or(map.whole_range)
            .map_or(0.0, |range| scale.world_height(range.high) - scale.world_height(range.low));
        Self {
            width: map.size().x,
            height: map.size().y,
            min: map.range.map(|range| range.low),
            max: map.range.map(|range| range.high),
            mean,
            drawn: [across.x, relief, across.y],
            crs: place.and_then(|place| place.keys.as_ref()?.name()),
            bounds: place
                .and_then(|place| place.bounds(map.size()))
                .map(|[low, high]| [low.x, low.y, high.x, high.y]),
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
        rows.extend(self.probes.iter().map(|(column, row, value)| {
            ("Probe", format!("{column},{row}: {}", value.map_or("void".into(), |value| value.to_string())))
        }));
        rows.extend(self.guesses.iter().map(|guess| ("Guess", printable(guess))));
        rows.iter().map(|(label, text)| format!("{label:<8} {text}")).collect::<Vec<_>>().join("\n")
    }
}

fn probe(text: &str) -> Result<UVec2, &'static str> {
    numbers(text, &[',']).map(UVec2::from).ok_or("expected a column and a row from 0, such as 10,20")
}
