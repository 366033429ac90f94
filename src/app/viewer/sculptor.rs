//! The brush in the user's hand, and the strokes made with it.

use std::collections::HashMap;
use std::fmt;

use glam::{DVec3, UVec2, Vec3Swizzles};

use crate::{Brush, Land, Region, SculptError, Source, Tool, Undo};

/// A stroke remembers the ground that it touches, once, in squares of this many cells.
const SQUARE: u32 = 32;
/// The oldest strokes are forgotten once the others remember more squares than this: 70 MB.
const MOST_SQUARES: usize = 16_384;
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
    /// The oldest first. The first stands for all that can no longer be undone.
    strokes: Vec<Stroke>,
    /// Whether the newest stroke is still being made.
    stroking: bool,
    /// The revision of the land at which the newest stroke in the saved file began.
    saved: Option<u64>,
}

#[derive(Default)]
struct Stroke {
    /// The land's revision when it began, which tells it from every other.
    began: Option<u64>,
    /// The height at which it began, which flattening keeps to.
    height: f64,
    before: HashMap<UVec2, Undo>,
    touched: Vec<Region>,
}

impl Sculptor {
    pub fn new(land: &Land) -> Self {
        let radius = (f64::from(land.cells().max_element()) / 24.0).clamp(3.0, 48.0)
            * land.scale().spacing.max_element();
        Self {
            in_hand: false,
            tip: Tip::Raise,
            radius,
            strokes: vec![Stroke::default()],
            stroking: false,
            saved: None,
        }
    }

    pub fn next_tip(&mut self) {
        self.tip = match self.tip {
            Tip::Raise => Tip::Smooth,
            Tip::Smooth => Tip::Flatten,
            Tip::Flatten => Tip::Crater,
            Tip::Crater => Tip::Raise,
        };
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
            self.strokes.push(Stroke { began: Some(land.revision()), height: ground.y, ..Stroke::default() });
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
        let [first, last] = [-self.radius, self.radius]
            .map(|reach| ((ground.xz() + reach) / land.scale().spacing).as_uvec2());
        let touched = Region { first, last }.within(land.cells());
        for square in touched.tiles(SQUARE, land.cells()) {
            if let std::collections::hash_map::Entry::Vacant(entry) = stroke.before.entry(square) {
                entry.insert(land.remember(Region::tile(square, SQUARE, land.cells()))?);
            }
        }
        if stroke.touched.last() != Some(&touched) {
            stroke.touched.push(touched);
        }
        land.sculpt(&Brush { centre: ground.xz(), radius: self.radius, tool }).map(drop)
    }

    pub fn lift(&mut self) {
        self.stroking = false;
    }

    /// False if there was no stroke to undo.
    pub fn undo(&mut self, land: &Land) -> Result<bool, SculptError> {
        self.lift();
        let can_undo = self.strokes.len() > 1;
        if let Some(stroke) = self.strokes.pop_if(|_| can_undo) {
            stroke.before.into_values().try_for_each(|square| land.undo(square).map(drop))?;
        }
        Ok(can_undo)
    }

    pub fn edited(&self) -> impl Iterator<Item = Region> + Clone {
        self.strokes.iter().flat_map(|stroke| stroke.touched.iter().copied())
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.newest() != self.saved
    }

    pub fn mark_saved(&mut self) {
        self.lift();
        self.saved = self.newest();
    }

    fn newest(&self) -> Option<u64> {
        self.strokes.last()?.began
    }

    fn forget_oldest(&mut self) {
        while self.strokes.iter().skip(2).map(|stroke| stroke.before.len()).sum::<usize>() > MOST_SQUARES {
            let oldest = self.strokes.remove(1);
            self.strokes[0].began = oldest.began;
            self.strokes[0].touched.extend(oldest.touched);
        }
    }
}

impl fmt::Display for Sculptor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let effect = match self.tip {
            Tip::Raise => "raises, Shift lowers",
            Tip::Smooth => "smooths",
            Tip::Flatten => "flattens",
            Tip::Crater => "digs craters",
        };
        write!(formatter, "brush {effect}; T changes")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, Scale, Terrain};

    #[test]
    fn undoing_a_long_stroke_restores_every_sample_from_one_copy_of_each() {
        let heights = Grid::from_fn(UVec2::new(150, 97), |at| (at.x * at.y % 13) as f32);
        let land = Land::from(Terrain::new(heights.clone(), Scale::default()).unwrap());
        let mut sculptor = Sculptor::new(&land);
        for step in (0..600).map(f64::from) {
            sculptor.press(&land, DVec3::new(step / 4.0, 0.0, step % 96.0), 0.1, false).unwrap();
        }
        assert!(sculptor.has_unsaved_edits() && sculptor.strokes[1].before.len() <= 15);
        assert_eq!([sculptor.undo(&land), sculptor.undo(&land)], [Ok(true), Ok(false)]);
        assert!(!sculptor.has_unsaved_edits() && *land.overview().unwrap().heights() == heights);
    }
}
