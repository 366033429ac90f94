//! The brush in the user's hand.

use std::fmt;

use glam::{DVec3, Vec3Swizzles};

use crate::terrain::{Brush, Land, Source, Tool};

/// In cells. A wider brush would stall each frame.
const RADII: std::ops::RangeInclusive<f64> = 1.5..=192.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tip {
    Raise,
    Smooth,
    Flatten,
    Crater,
    /// The layer of this number, from 0.
    Paint(usize),
}

/// What one touch does.
pub(super) enum Dab {
    Sculpt(Brush),
    /// Moves the weights this share of the way to these.
    Paint([u8; 4], f64),
}

pub(crate) struct HandBrush {
    pub is_held: bool,
    tip: Tip,
    /// In world units.
    pub radius: f64,
    /// The height at which the stroke began, which flattening keeps to.
    level: f64,
    /// How many layers there are to paint.
    layers: usize,
}

impl HandBrush {
    pub(super) fn new(land: &Land, layers: usize) -> Self {
        let radius = (f64::from(land.cells().max_element()) / 24.0).clamp(3.0, 48.0)
            * land.scale().spacing.max_element();
        Self { is_held: false, tip: Tip::Raise, radius, level: 0.0, layers }
    }

    pub fn next_tip(&mut self) {
        self.tip = match self.tip {
            Tip::Raise => Tip::Smooth,
            Tip::Smooth => Tip::Flatten,
            Tip::Flatten => Tip::Crater,
            Tip::Crater if self.layers > 0 => Tip::Paint(0),
            Tip::Paint(layer) if layer + 1 < self.layers => Tip::Paint(layer + 1),
            Tip::Crater | Tip::Paint(_) => Tip::Raise,
        };
    }

    pub fn resize(&mut self, wheel_notches: f64, land: &Land) {
        let cell = land.scale().spacing.max_element();
        self.radius =
            (self.radius * 1.2_f64.powf(wheel_notches)).clamp(RADII.start() * cell, RADII.end() * cell);
    }

    /// What holding the brush to the ground for some seconds does, if anything.
    pub(super) fn dab(
        &mut self,
        ground: DVec3,
        seconds: f64,
        lowers: bool,
        begins_stroke: bool,
    ) -> Option<Dab> {
        if begins_stroke {
            self.level = ground.y;
        }
        let rise = 0.5 * self.radius * seconds;
        let share = (8.0 * seconds).min(1.0);
        let tool = match self.tip {
            Tip::Raise if lowers => Tool::Lower(rise),
            Tip::Raise => Tool::Raise(rise),
            Tip::Smooth => Tool::Smooth((8.0 * share).min(1.0)),
            Tip::Flatten => Tool::Flatten { height: self.level, share },
            Tip::Crater if begins_stroke => Tool::Crater(0.3 * self.radius),
            Tip::Crater => return None,
            Tip::Paint(layer) => {
                return Some(Dab::Paint(
                    std::array::from_fn(|channel| if channel == layer && !lowers { u8::MAX } else { 0 }),
                    share,
                ));
            }
        };
        Some(Dab::Sculpt(Brush { centre: ground.xz(), radius: self.radius, tool }))
    }
}

impl fmt::Display for HandBrush {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let effect = match self.tip {
            Tip::Raise => "raises, Shift lowers",
            Tip::Smooth => "smooths",
            Tip::Flatten => "flattens",
            Tip::Crater => "digs craters",
            Tip::Paint(layer) => &format!("paints layer {}, Shift erases", layer + 1),
        };
        write!(formatter, "brush {effect}; T changes")
    }
}
