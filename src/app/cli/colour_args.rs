//! The options that colour the ground.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::app::console::{notice, with_override};
use crate::bake::{ColourStop, Look, Palette};
use crate::formats::{OpenedLand, read_colour_table};

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct ColourArgs {
    /// elevation, alpine, desert, grey, slope, or a colour table of gdaldem, QGIS or GMT [default: elevation for a real place, else alpine]
    #[arg(long, value_name = "NAME|FILE")]
    palette: Option<PathBuf>,
    /// Height above which snow lies, or none [default: only alpine has snow]
    #[arg(long, value_name = "M", value_parser = parse_level, allow_hyphen_values = true, hide_short_help = true)]
    pub snow_line: Option<Level>,
    /// World height of the water, or none [default: 0 if there seems to be a sea]
    #[arg(long, value_name = "LEVEL", value_parser = parse_level, allow_hyphen_values = true)]
    pub water: Option<Level>,
}

/// A height, or none. It displays as it is typed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level(Option<f64>);

impl ColourArgs {
    pub fn is_given(&self) -> bool {
        self.palette.is_some() || self.snow_line.is_some() || self.water.is_some()
    }

    /// The colour table, if `--palette` names one.
    pub fn table(&self) -> Option<&PathBuf> {
        if self.built_in().is_some() { None } else { self.palette.as_ref() }
    }

    /// The stops of the colour table, if `--palette` names one.
    pub(super) fn read_table(&self, map: &OpenedLand) -> Result<Option<Arc<[ColourStop]>>> {
        let Some(path) = self.table() else { return Ok(None) };
        let names = Palette::BUILT_IN.map(|palette| palette.to_string()).join(", ");
        ensure!(path.exists(), "--palette {} is no file, and none of {names}", path.display());
        let stops = read_colour_table(path, map)
            .with_context(|| format!("cannot read the palette {}", path.display()))?;
        if misses_the_land(&stops, map) {
            notice(format_args!(
                "{}: none of its heights is on this map, so all the land has one colour",
                path.display()
            ));
        }
        Ok(Some(stops.into()))
    }

    /// With `announce`, a sea that is only guessed gets a notice.
    pub(super) fn look(&self, map: &OpenedLand, announce: bool) -> Look {
        if let Some(Level(Some(level))) = self.water
            && level < map.land.bounds().min.y
        {
            notice(format_args!(
                "--water {level} is under all the land, whose world heights, with any exaggeration, start at {:.0}",
                map.land.bounds().min.y
            ));
        }
        Look {
            palette: if self.table().is_some() { Some(Palette::OwnedTable) } else { self.built_in() },
            snow_line: self.snow_line.map(|Level(height)| height.unwrap_or(f64::INFINITY)),
            water: self.water.map_or_else(|| sea_level(map, announce), |Level(height)| height),
            // A photo shows the sea better than a guess does.
            floods_pictures: self.water.is_some(),
            ..Look::default()
        }
    }

    fn built_in(&self) -> Option<Palette> {
        let name = self.palette.as_ref()?.to_str()?.to_lowercase().replace("gray", "grey");
        Palette::BUILT_IN.into_iter().find(|palette| palette.to_string() == name)
    }
}

impl std::fmt::Display for Level {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(&self.0.map_or("none".into(), |height| height.to_string()))
    }
}

fn misses_the_land(stops: &[ColourStop], map: &OpenedLand) -> bool {
    let bounds = map.land.bounds();
    let heights = stops.iter().map(|stop| f64::from(stop.height) * map.land.geography().exaggeration);
    heights.clone().all(|height| height < bounds.min.y) || heights.clone().all(|height| height > bounds.max.y)
}

fn sea_level(map: &OpenedLand, announce: bool) -> Option<f64> {
    let (level, guess) = map.sea_level();
    if announce && let Some(guess) = &guess {
        notice(with_override(guess));
    }
    level
}

fn parse_level(text: &str) -> Result<Level, &'static str> {
    match text.parse::<f64>() {
        Ok(level) if level.is_finite() => Ok(Level(Some(level))),
        _ if text == "none" => Ok(Level(None)),
        _ => Err("expected a height, or none"),
    }
}
