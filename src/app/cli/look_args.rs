//! The options of how the land looks, and of what lies on it.

use std::path::PathBuf;

use anyhow::Result;

use super::colour_args::ColourArgs;
use super::layer_args::LayerArgs;
use super::terrain_args::{absolute_word, numbers, positive};
use crate::bake::{Look, Palette, Shade, Sun};
use crate::formats::OpenedLand;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Look options")]
pub(crate) struct LookArgs {
    /// relief, texture, wire, lod or mask
    #[arg(long, value_name = "NAME", default_value = "relief", hide_possible_values = true)]
    pub shade: Shade,
    /// Drape a picture: where its GeoTIFF tags or world file say, or else over all the land; may be repeated
    #[arg(long, value_name = "FILE")]
    pub texture: Vec<PathBuf>,
    /// Draw the lines and named points of a GPX, GeoJSON, KML, TCX or FIT file; may be repeated
    #[arg(long, value_name = "FILE")]
    pub track: Vec<PathBuf>,
    #[command(flatten)]
    pub colours: ColourArgs,
    #[command(flatten)]
    pub layers: LayerArgs,
    /// Draw a contour line every so many metres
    #[arg(long, value_name = "M", value_parser = positive, allow_negative_numbers = true)]
    contours: Option<f64>,
    /// Degrees from true north, and up from the horizon [default: 265,30]
    #[arg(long, value_name = "AZ,EL", value_parser = parse_sun, allow_hyphen_values = true)]
    sun: Option<Sun>,
    /// Leave out the planet's curve
    #[arg(long, hide_short_help = true)]
    pub flat: bool,
    /// Leave out the ground's materials, which are costly on a small GPU
    #[arg(long)]
    no_detail: bool,
}

impl LookArgs {
    /// `grid_bearing` is the true bearing of the map's own north, which a [`Sun`] counts from.
    pub(super) fn look(&self, map: &OpenedLand, grid_bearing: f64, announce: bool) -> Look {
        let sun = self.sun.unwrap_or_default();
        let look = self.colours.look(map, announce && self.shade == Shade::Relief && self.texture.is_empty());
        Look {
            sun: Sun { azimuth: sun.azimuth - grid_bearing, ..sun },
            contours: self.contours,
            detail: !self.no_detail,
            ..look
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.texture.iter().chain(&self.track).chain(self.colours.table()).chain(self.layers.files())
    }

    /// The options that give these files with a shading and a look, from any folder.
    pub fn flags_for(&self, shade: Shade, look: &Look, grid_bearing: f64) -> impl Iterator<Item = String> {
        let sun = true_sun(look.sun, grid_bearing);
        let files = |flag: &str, paths: &[PathBuf]| {
            Vec::from_iter(paths.iter().map(|path| format!("{flag} {}", absolute_word(path))))
        };
        let palette = look.palette.and_then(|palette| match palette {
            Palette::OwnedTable => self.colours.table().map(|path| absolute_word(path)),
            built_in => Some(built_in.to_string()),
        });
        let flags = [
            (shade != Shade::Relief).then(|| format!("--shade {shade:?}").to_lowercase()),
            palette.map(|palette| format!("--palette {palette}")),
            self.colours.snow_line.map(|level| format!("--snow-line {level}")),
            self.colours.water.map(|level| format!("--water {level}")),
            look.contours.map(|interval| format!("--contours {interval}")),
            (sun != Sun::default()).then(|| format!("--sun {},{}", sun.azimuth, sun.elevation)),
            self.flat.then(|| "--flat".into()),
            (!look.detail).then(|| "--no-detail".into()),
        ];
        files("--texture", &self.texture)
            .into_iter()
            .chain(files("--track", &self.track))
            .chain(self.layers.flags())
            .chain(flags.into_iter().flatten())
    }
}

/// The sun as `--sun` takes it, to a hundredth of a degree.
pub(crate) fn true_sun(sun: Sun, grid_bearing: f64) -> Sun {
    let hundredths = (100.0 * (sun.azimuth + grid_bearing)).round().rem_euclid(36_000.0);
    Sun { azimuth: hundredths / 100.0 + 0.0, ..sun }
}

fn parse_sun(text: &str) -> Result<Sun, &'static str> {
    let sun = numbers(text, &[',']).map(|[azimuth, elevation]| Sun { azimuth, elevation });
    sun.filter(|&sun| Look { sun, ..Look::default() }.is_valid())
        .ok_or("expected an azimuth and an elevation from 0 to 90, such as 135,20")
}
