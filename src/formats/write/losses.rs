//! What a written file does not hold or does not say, and the flags that make up for it.

use glam::DVec2;

use crate::formats::map::{HeightOptions, HeightUnit, MapInfo, PositionStatus};
use crate::formats::message::{Message, message};
use crate::formats::setting::Setting;
use crate::geo::{FOOT, Georeference};

/// What a writer's file lacks of a map.
#[derive(Default)]
pub(crate) struct ExportLosses {
    pub largest_error: f64,
    /// Flags that describe a headerless file.
    pub layout: Option<String>,
    /// The values that the lowest and highest sample stand for, unless a reader would assume them.
    pub range: Option<[f64; 2]>,
    /// The spacing that a reader would find.
    pub spacing: Option<DVec2>,
    pub invents_spacing: bool,
    pub coordinates: KeptCoordinates,
    pub names_unit: bool,
    pub remembers_guesses: bool,
    pub filled_voids: bool,
}

/// How much of a map's position a file holds.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum KeptCoordinates {
    #[default]
    None,
    /// None of this map's, because it is rotated.
    Unrotated,
    WithoutSystem,
    WithSystem,
}

impl ExportLosses {
    /// The flags that open the file as the map that it was made from.
    pub fn flags(&self, map: &MapInfo) -> Vec<String> {
        let (unit, range) = match map.unit {
            HeightUnit::Metres(metres) if self.names_unit || metres == 1.0 => (None, self.range),
            HeightUnit::Metres(metres) if (metres - FOOT).abs() < 1e-4 => {
                (Some("--z-unit ft".into()), self.range)
            }
            HeightUnit::Metres(metres) => {
                (None, Some(self.range.unwrap_or([0.0, 1.0]).map(|end| end * metres)))
            }
            _ => (None, self.range),
        };
        let is_found = |spacing: DVec2| {
            self.spacing.is_some_and(|found| (found / spacing).abs_diff_eq(DVec2::ONE, 1e-9))
        };
        // Where the format had to invent a spacing, the map needs the one that gives it its shape.
        let drawn = || {
            self.spacing
                .map(|_| map.scale(&HeightOptions::default()).0)
                .map(|scale| scale.spacing / scale.height_unit)
        };
        let spacing = map.spacing().or_else(drawn).filter(|&spacing| !is_found(spacing));
        let flags = [
            self.layout.clone(),
            range.map(|[low, high]| format!("--height-range {low},{high}")),
            unit,
            spacing.map(|spacing| format!("--spacing {},{}", spacing.x as f32, spacing.y as f32)),
        ];
        flags.into_iter().flatten().collect()
    }

    /// A line for each thing that was lost.
    pub fn losses(&self, map: &MapInfo) -> Vec<Message> {
        let mut losses: Vec<Message> = Vec::new();
        if self.filled_voids {
            losses.push(format!("this format has no voids, so {} samples were filled", map.voids).into());
        }
        match map.position {
            PositionStatus::Unknown => {}
            PositionStatus::Dropped => {
                let effect = " leave a map with no position on Earth and no coordinate system";
                losses.push(message![Setting::Spacing, " and ", Setting::Transpose, effect]);
            }
            PositionStatus::Kept => losses.extend(self.position_loss(map).map(Message::from)),
        }
        if self.invents_spacing {
            losses.push("this format needs a cell size and the map has none, so it says 1".into());
        }
        if map.unit == HeightUnit::LikelyFeet && !self.names_unit {
            let doubt = "the values are unchanged and seem to be feet";
            losses.push(message![doubt, "; if so, open it with ", Setting::Unit, " ft"]);
        }
        let has_guessed_scale = matches!(map.unit, HeightUnit::Guessed(_)) || map.guessed_spacing.is_some();
        if has_guessed_scale && !self.remembers_guesses {
            losses
                .push("the scale will be guessed afresh when this file is opened; .tif remembers it".into());
        }
        if map.rounding_error() > 0.0 {
            losses.push("the heights are rounded to 32-bit floats".into());
        }
        losses
    }

    fn position_loss(&self, map: &MapInfo) -> Option<&'static str> {
        let keys = map
            .place
            .as_ref()
            .filter(|place| Georeference::names_system(place))
            .and_then(|place| place.keys.as_ref());
        match self.coordinates {
            KeptCoordinates::None => Some("this format holds no position on Earth and no coordinate system; .tif does"),
            KeptCoordinates::Unrotated => Some("this format cannot hold a rotated map's position; .tif can"),
            KeptCoordinates::WithoutSystem => {
                keys.map(|_| "this format keeps the coordinates, but not the name of their system; .tif does")
            }
            KeptCoordinates::WithSystem => keys.filter(|keys| !keys.is_machine_readable()).map(|_| {
                "the coordinate system is kept only as a description, which other programs will not understand"
            }),
        }
    }
}
