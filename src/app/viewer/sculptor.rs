//! The brush in the user's hand, and the strokes made with it.

use std::fmt;

use glam::{DVec3, Vec3Swizzles};

use crate::{Brush, Land, Region, SculptError, Source, Tool, Undo};

/// The oldest strokes are forgotten once all hold more samples than this.
const MOST_UNDO_SAMPLES: u64 = 32 << 20;
/// In cells. A wider brush would stall each frame.
const RADII: std::ops::RangeInclusive<f64> = 1.5..=192.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tip {
    Raise,
    Smooth,
    Flatten,
    Crater,
}

pub(super) struct Sculptor {
    pub in_hand: bool,
    tip: Tip,
    /// In world units.
    pub radius: f64,
    /// The oldest first.
    strokes: Vec<Stroke>,
    /// Whether the newest stroke is still being made.
    stroking: bool,
    /// The numbers of the last stroke begun, and of the newest in the file. 0 is the map as it was opened.
    last_number: u64,
    saved_number: u64,
    /// The newest stroke that can no longer be undone, and what all such strokes touched.
    forgotten: (u64, Vec<Region>),
}

struct Stroke {
    number: u64,
    /// The height at which it began, which flattening keeps to.
    height: f64,
    touches: Vec<Undo>,
}

impl Stroke {
    fn regions(&self) -> impl Iterator<Item = Region> + Clone {
        self.touches.iter().filter_map(Undo::region)
    }
}

impl Sculptor {
    pub fn new(land: &Land) -> Self {
        let radius = (f64::from(land.cells().max_element()) / 24.0).clamp(3.0, 48.0)
            * land.scale().spacing.max_element();
        let (strokes, forgotten) = (Vec::new(), (0, Vec::new()));
        Self {
            in_hand: false,
            tip: Tip::Raise,
            radius,
            strokes,
            stroking: false,
            last_number: 0,
            saved_number: 0,
            forgotten,
        }
    }

    pub fn next_tip(&mut self) {
        self.tip = [Tip::Smooth, Tip::Flatten, Tip::Crater, Tip::Raise][self.tip as usize];
    }

    pub fn resize(&mut self, wheel_notches: f64, land: &Land) {
        let cell = land.scale().spacing.max_element();
        self.radius =
            (self.radius * 1.2_f64.powf(wheel_notches)).clamp(RADII.start() * cell, RADII.end() * cell);
    }

    /// Holds the brush to the ground for some seconds, starting a stroke if none is under way.
    pub fn press(
        &mut self,
        land: &Land,
        ground: DVec3,
        seconds: f64,
        lowers: bool,
    ) -> Result<(), SculptError> {
        let starting = !std::mem::replace(&mut self.stroking, true);
        if starting {
            self.forget_oldest();
            self.last_number += 1;
            self.strokes.push(Stroke { number: self.last_number, height: ground.y, touches: Vec::new() });
        }
        let stroke = self.strokes.last_mut().expect("a stroke is under way");
        let (rise, share) = (0.5 * self.radius * seconds, (8.0 * seconds).min(1.0));
        let tool = match self.tip {
            Tip::Raise if lowers => Tool::Lower(rise),
            Tip::Raise => Tool::Raise(rise),
            Tip::Smooth => Tool::Smooth((8.0 * share).min(1.0)),
            Tip::Flatten => Tool::Flatten { height: stroke.height, share },
            Tip::Crater if starting => Tool::Crater(0.3 * self.radius),
            Tip::Crater => return Ok(()),
        };
        stroke.touches.push(land.sculpt(&Brush { centre: ground.xz(), radius: self.radius, tool })?);
        Ok(())
    }

    pub fn lift(&mut self) {
        self.stroking = false;
    }

    /// False if there was no stroke to undo.
    pub fn undo(&mut self, land: &Land) -> Result<bool, SculptError> {
        self.lift();
        let Some(stroke) = self.strokes.pop() else { return Ok(false) };
        stroke.touches.into_iter().rev().try_for_each(|touch| land.undo(touch).map(drop))?;
        Ok(true)
    }

    pub fn edited(&self) -> impl Iterator<Item = Region> + Clone {
        self.strokes.iter().flat_map(Stroke::regions).chain(self.forgotten.1.iter().copied())
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.newest_number() != self.saved_number
    }

    pub fn mark_saved(&mut self) {
        self.lift();
        self.saved_number = self.newest_number();
    }

    fn newest_number(&self) -> u64 {
        self.strokes.last().map_or(self.forgotten.0, |stroke| stroke.number)
    }

    fn forget_oldest(&mut self) {
        let samples = |stroke: &Stroke| {
            stroke.regions().map(|region| u64::from((region.cells() + 1).element_product())).sum::<u64>()
        };
        while self.strokes.iter().map(samples).sum::<u64>() > MOST_UNDO_SAMPLES {
            let oldest = self.strokes.remove(0);
            self.forgotten.0 = oldest.number;
            self.forgotten.1.extend(oldest.regions());
        }
    }
}

impl fmt::Display for Sculptor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let effect =
            ["raises; with Shift, lowers", "smooths", "flattens", "digs a crater"][self.tip as usize];
        write!(formatter, "brush: left-drag {effect}; T changes it")
    }
}
