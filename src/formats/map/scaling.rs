//! Placing a map in the world, from what its file says, what the user says, and guesses for the rest.

use glam::DVec2;

use super::guess::{Guess, rounded};
use super::info::{HeightUnit, MapInfo};
use super::void_guess::MARKERS;
use crate::formats::message::message;
use crate::formats::setting::Setting;
use crate::geo::{FOOT, Ground};
use crate::terrain::{HeightRange, Scale};

/// The share of the longer side that the storable range of data with no units spans.
const UNITLESS_SHARE: f64 = 0.25;

/// The share of the longer side that the relief spans when heights are known and the spacing is not.
const RELIEF_SHARE: f64 = 0.1;

/// Data with no units is a slab below this share, and is scaled by its relief instead.
const MIN_SHARE: f64 = 0.05;

/// Shares at which land is neither a plane nor a needle.
const CREDIBLE_SHARES: std::ops::RangeInclusive<f64> = 0.01..=0.5;

const EARLIER_GUESS: &str = ", as was guessed for the map that this was made from";

/// What the user says about heights. The default says nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HeightOptions {
    /// The heights that the lowest and highest storable sample stand for.
    pub range: Option<[f64; 2]>,
    /// The unit of the heights, or of `range` if that is given.
    pub unit: Option<LengthUnit>,
    /// A factor on every height.
    pub exaggeration: Option<f64>,
}

/// A unit of height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum LengthUnit {
    /// Metres.
    #[cfg_attr(feature = "app", value(name = "m"))]
    Metre,
    /// International feet.
    #[cfg_attr(feature = "app", value(name = "ft"))]
    Foot,
}

impl LengthUnit {
    fn metres(self) -> f64 {
        match self {
            Self::Metre => 1.0,
            Self::Foot => FOOT,
        }
    }
}

impl HeightOptions {
    /// Whether these options settle what the samples mean in metres.
    pub(crate) fn give_metres(&self) -> bool {
        self.range.is_some() || self.unit.is_some()
    }

    /// What these options ask to be done to a map's values, with nothing guessed.
    pub(crate) fn rescaling(&self, map: &MapInfo) -> Rescaling {
        let [bottom, top] = map.storable;
        let [low, high] = self.range.unwrap_or(map.storable);
        let stretch = (high - low) / (top - bottom);
        let factor = self.unit.map_or(1.0, LengthUnit::metres) * self.exaggeration.unwrap_or(1.0);
        Rescaling { factor: stretch * factor, offset: (low - bottom * stretch) * factor }
    }
}

/// A value becomes `offset + factor * value`.
#[derive(Clone, Copy)]
pub(crate) struct Rescaling {
    pub factor: f64,
    pub offset: f64,
}

impl Rescaling {
    pub fn changes_values(self) -> bool {
        self.factor != 1.0 || self.offset != 0.0
    }

    pub fn apply(self, value: f32) -> f32 {
        (self.offset + self.factor * f64::from(value)) as f32
    }
}

/// Turns a sample into a height for people to read.
#[derive(Clone, Copy)]
pub(crate) struct Readout {
    factor: f64,
    offset: f64,
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the program prints heights"))]
    unit: Option<&'static str>,
}

impl Readout {
    /// The sample that reads as this height.
    pub fn sample_at(self, height: f64) -> f32 {
        ((height - self.offset) / self.factor) as f32
    }

    #[cfg(feature = "app")]
    pub fn of(self, sample: f32) -> String {
        let height = self.offset + self.factor * f64::from(sample);
        match self.unit {
            // Adding 0 turns a -0 into 0.
            Some(unit) => format!("{:.1} {unit}", (height * 10.0).round() / 10.0 + 0.0),
            None => format!("{} (no unit)", rounded(height)),
        }
    }
}

impl MapInfo {
    /// Where the samples lie in the world, and what had to be guessed for that.
    pub fn scale(&self, options: &HeightOptions) -> (Scale, Vec<Guess>) {
        let mut guesses = Vec::from_iter(self.suspected_nodata());
        let Rescaling { factor, offset: height_offset } = options.rescaling(self);
        let (spacing, unit) = if options.give_metres() || self.holds_heights() {
            let unit = if options.give_metres() { 1.0 } else { self.metres_per_unit(&mut guesses) };
            let unexaggerated = unit * factor / options.exaggeration.unwrap_or(1.0);
            let spacing =
                self.spacing().unwrap_or_else(|| self.guess_spacing(unexaggerated, options, &mut guesses));
            (spacing, unit)
        } else {
            let spacing = self.spacing().unwrap_or(DVec2::ONE);
            (spacing, self.guess_unit(spacing, &mut guesses))
        };
        if let Some(assumed) = self.place.as_ref().and_then(|place| place.assumed) {
            let [x, z] = spacing.to_array().map(rounded);
            let assumed = format!("{assumed}: samples are {x} by {z} m apart");
            guesses.push(Guess::new(assumed, message![Setting::Spacing, " X,Z"]));
        }
        (Scale { spacing, height_unit: unit * factor, height_offset }, guesses)
    }

    /// All that was guessed, in reading the map and in scaling it.
    pub(crate) fn all_guesses(&self, options: &HeightOptions) -> Vec<Guess> {
        self.guesses.iter().cloned().chain(self.scale(options).1).collect()
    }

    /// How to give a sample as its true height: in the unit of the file or the options, and not exaggerated.
    pub(crate) fn readout(&self, options: &HeightOptions) -> Readout {
        let Rescaling { factor, offset } =
            HeightOptions { range: options.range, ..HeightOptions::default() }.rescaling(self);
        let metres = if options.give_metres() {
            Some(options.unit.map_or(1.0, LengthUnit::metres))
        } else {
            self.holds_heights().then(|| self.metres_per_unit(&mut Vec::new()))
        };
        match metres {
            Some(metres) if (metres - FOOT).abs() < 1e-4 => Readout { factor, offset, unit: Some("ft") },
            Some(metres) => Readout { factor: factor * metres, offset, unit: Some("m") },
            None => Readout { factor, offset, unit: None },
        }
    }

    /// Keeps the guesses about the scale as they are, whatever becomes of the values. `spacing` is the one drawn.
    pub(crate) fn settle_guesses(&mut self, spacing: DVec2) {
        if !self.holds_heights() {
            self.unit = HeightUnit::Guessed(self.guess_unit(spacing, &mut Vec::new()));
        }
        if self.spacing().is_some() {
            self.guessed_spacing = None;
        } else {
            self.guessed_spacing.get_or_insert(spacing);
        }
    }

    /// Whether the samples are heights, and not shares of a range that the file leaves unsaid.
    pub(crate) fn holds_heights(&self) -> bool {
        let within_one = self.whole_range.is_none_or(|HeightRange { low, high }| low >= 0.0 && high <= 1.0);
        match self.unit {
            HeightUnit::Guessed(_) => false,
            HeightUnit::Unknown => !(self.sample.is_grey_level() || (self.sample.is_float() && within_one)),
            _ => true,
        }
    }

    fn metres_per_unit(&self, guesses: &mut Vec<Guess>) -> f64 {
        match self.unit {
            HeightUnit::Metres(metres) => metres,
            HeightUnit::Unnamed => 1.0,
            HeightUnit::LikelyFeet => {
                let assumed = "the ground is in feet, so heights are taken as feet";
                guesses.push(Guess::new(assumed, message![Setting::Unit, " m"]));
                FOOT
            }
            HeightUnit::Unknown | HeightUnit::Guessed(_) => {
                let alternative = message![Setting::Unit, " ft or ", Setting::HeightRange, " LOW,HIGH"];
                guesses.push(Guess::new("samples are taken as metres", alternative));
                1.0
            }
        }
    }

    fn relief(&self) -> f64 {
        self.whole_range.map_or(0.0, |range| f64::from(range.high) - f64::from(range.low))
    }

    fn longer_side(&self, spacing: DVec2) -> f64 {
        ((self.window.whole - 1).as_dvec2().max(DVec2::ONE) * spacing).max_element()
    }

    /// World units in one unit of a map that holds no heights, chosen to give the land a credible shape.
    fn guess_unit(&self, spacing: DVec2, guesses: &mut Vec<Guess>) -> f64 {
        let [bottom, top] = self.storable;
        let relief = self.relief();
        let (unit, reason) = match self.unit {
            HeightUnit::Guessed(unit) => (unit, EARLIER_GUESS),
            _ if relief > 0.0 && relief / (top - bottom) * UNITLESS_SHARE < MIN_SHARE => (
                self.longer_side(spacing) * RELIEF_SHARE / relief,
                ", which makes the relief a tenth of the longer side",
            ),
            _ => (
                self.longer_side(spacing) * UNITLESS_SHARE / (top - bottom),
                ", a quarter of the longer side",
            ),
        };
        let span = rounded(unit * (top - bottom));
        let assumed = format!("heights have no unit, so samples {bottom} to {top} span {span}{reason}");
        guesses.push(Guess::new(assumed, message![Setting::HeightRange, " LOW,HIGH"]));
        if self.spacing().is_none() {
            guesses.push(Guess::new(
                "the spacing is unknown, and taken as 1",
                message![Setting::Spacing, " X[,Z]"],
            ));
        }
        unit
    }

    /// A spacing that gives the land a credible shape, if one unit of the map is `unit` metres.
    fn guess_spacing(&self, unit: f64, options: &HeightOptions, guesses: &mut Vec<Guess>) -> DVec2 {
        let relief = self.relief() * unit;
        let share = relief / self.longer_side(DVec2::ONE);
        // Were the spacing always to follow the relief, a height range could never change the shape.
        let (spacing, reason) = match self.guessed_spacing {
            Some(spacing) if options.range.is_none() => (spacing, EARLIER_GUESS),
            _ if relief == 0.0 || (options.range.is_some() && CREDIBLE_SHARES.contains(&share)) => {
                (DVec2::ONE, "")
            }
            _ => {
                (DVec2::splat(share / RELIEF_SHARE), " m, which makes the relief a tenth of the longer side")
            }
        };
        let in_degrees = self.place.as_ref().and_then(|place| place.spacing_on(Ground::DEGREES, self.size()));
        let value = match (in_degrees, &self.place) {
            (Some(degrees), Some(place)) => {
                let [x, z, step_x, step_z] =
                    [degrees.x, degrees.y, place.step().x, place.step().y].map(rounded);
                format!(" {x},{z} if the coordinates are degrees, or {step_x},{step_z} if metres")
            }
            _ => " X[,Z]".into(),
        };
        let assumed = format!("the spacing is unknown, and taken as {}{reason}", rounded(spacing.y));
        guesses.push(Guess::new(assumed, message![Setting::Spacing, value]));
        spacing
    }

    fn suspected_nodata(&self) -> Option<Guess> {
        let low = self.range?.low;
        MARKERS.contains(&low).then(|| {
            Guess::new(
                format!("{low} is taken as a height, though it often marks voids"),
                message![Setting::Nodata, format!(" {low}")],
            )
        })
    }
}
