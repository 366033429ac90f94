//! The strokes made to the land, to undo and redo.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use glam::UVec2;

use crate::bake::Splat;
use crate::mipmaps::Rgba;
use crate::terrain::{Grid, Land, Region, SculptError, Source, Undo};

/// Edits are remembered in squares of this many cells.
const SQUARE: u32 = 32;
/// The oldest strokes are forgotten once the others remember more squares than this: 70 MB.
const MAX_SQUARES: usize = 16_384;

#[derive(Default)]
pub(super) struct History {
    /// The oldest first.
    done: VecDeque<Stroke>,
    /// The next to redo last.
    undone: Vec<Stroke>,
    /// The squares that the stroke under way has remembered. `None` between strokes.
    open: Option<HashSet<Square>>,
    /// How many strokes were ever begun. They are numbered from 1.
    count: u64,
    /// The number of the last stroke that cannot be undone.
    forgotten: u64,
    /// The number of the last stroke that was saved.
    saved: u64,
}

/// A square, by its column and row.
#[derive(PartialEq, Eq, Hash)]
enum Square {
    Heights(UVec2),
    Paint(UVec2),
}

struct Stroke {
    number: u64,
    /// Neighbours share their borders, so they are put back in the opposite order to that in which they were taken.
    squares: Vec<Undo>,
    /// The layers' weights, which are put back in the same way.
    paint: Vec<PaintSquare>,
}

/// Some weights, and where they belong.
struct PaintSquare {
    splat: Arc<Splat>,
    region: Region,
    weights: Grid<Rgba>,
}

impl PaintSquare {
    fn of(splat: &Arc<Splat>, region: Region) -> Self {
        Self { splat: splat.clone(), region, weights: splat.weights().picture().thinned(region, 1) }
    }

    /// Returns what it replaced.
    fn put_back(&self) -> Self {
        let replaced = Self::of(&self.splat, self.region);
        self.splat.weights().repaint(self.region, |at, _| self.weights[at - self.region.first]);
        replaced
    }
}

impl Stroke {
    /// Returns the stroke that would reverse it again. If a tile cannot be read, what was reversed is put back.
    fn reverse(&self, land: &Land) -> Result<Self, SculptError> {
        let mut squares = Vec::new();
        for heights in self.squares.iter().rev() {
            match land.undo(heights.clone()) {
                Ok(replaced) => squares.push(replaced),
                Err(error) => {
                    for square in squares.into_iter().rev() {
                        land.undo(square)?;
                    }
                    return Err(error);
                }
            }
        }
        Ok(Self {
            number: self.number,
            squares,
            paint: self.paint.iter().rev().map(PaintSquare::put_back).collect(),
        })
    }
}

impl History {
    pub fn is_stroking(&self) -> bool {
        self.open.is_some()
    }

    /// Call this before changing a region. It begins a stroke if none is under way.
    pub fn prepare(&mut self, land: &Land, region: Region) -> Result<(), SculptError> {
        let (open, stroke) = self.stroke();
        for square in region.tiles(SQUARE, land.cells()) {
            if !open.contains(&Square::Heights(square)) {
                stroke.squares.push(land.remember(Region::tile(square, SQUARE, land.cells()))?);
                open.insert(Square::Heights(square));
            }
        }
        Ok(())
    }

    /// As [`prepare`](Self::prepare), for some pixels of the weights.
    pub fn prepare_paint(&mut self, splat: &Arc<Splat>, pixels: Region) {
        let (open, stroke) = self.stroke();
        let size = splat.weights().picture().size();
        for square in pixels.tiles(SQUARE, size) {
            let is_new = open.insert(Square::Paint(square));
            if is_new {
                stroke.paint.push(PaintSquare::of(splat, Region::tile(square, SQUARE, size - 1)));
            }
        }
    }

    /// The squares remembered so far, and the stroke under way, which is begun if there is none.
    fn stroke(&mut self) -> (&mut HashSet<Square>, &mut Stroke) {
        if self.open.is_none() {
            self.forget_oldest();
            self.undone.clear();
            self.count += 1;
            self.done.push_back(Stroke { number: self.count, squares: Vec::new(), paint: Vec::new() });
        }
        (self.open.get_or_insert_default(), self.done.back_mut().expect("a stroke is under way"))
    }

    pub fn end_stroke(&mut self) {
        self.open = None;
    }

    /// False if there was no stroke to undo.
    pub fn undo(&mut self, land: &Land) -> Result<bool, SculptError> {
        self.end_stroke();
        let Some(stroke) = self.done.back() else { return Ok(false) };
        self.undone.push(stroke.reverse(land)?);
        self.done.pop_back();
        Ok(true)
    }

    /// False if there was no stroke to redo.
    pub fn redo(&mut self, land: &Land) -> Result<bool, SculptError> {
        self.end_stroke();
        let Some(stroke) = self.undone.last() else { return Ok(false) };
        self.done.push_back(stroke.reverse(land)?);
        self.undone.pop();
        Ok(true)
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.newest() != self.saved
    }

    pub fn mark_saved(&mut self) {
        self.end_stroke();
        self.saved = self.newest();
    }

    fn newest(&self) -> u64 {
        self.done.back().map_or(self.forgotten, |stroke| stroke.number)
    }

    fn forget_oldest(&mut self) {
        while self.done.iter().skip(1).map(|stroke| stroke.squares.len() + stroke.paint.len()).sum::<usize>()
            > MAX_SQUARES
        {
            self.forgotten = self.done.pop_front().map_or(self.forgotten, |oldest| oldest.number);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;
    use crate::terrain::{Brush, Grid, Scale, Terrain, Tool};

    #[test]
    fn a_long_stroke_is_undone_and_redone_exactly_from_one_copy_of_each_square() {
        let before = Grid::from_fn(UVec2::new(150, 97), |at| (at.x * at.y % 13) as f32);
        let land = Land::from(Terrain::new(before.clone(), Scale::default()).unwrap());
        let mut history = History::default();
        let heights = || land.overview().unwrap().heights().clone();
        for step in 0..600 {
            let centre = UVec2::new(step / 4, step % 96);
            history
                .prepare(&land, Region { first: centre, last: centre }.grown(6).within(land.cells()))
                .unwrap();
            land.sculpt(&Brush { centre: DVec2::from(centre), radius: 6.0, tool: Tool::Raise(1.0) }).unwrap();
        }
        let after = heights();
        assert!(history.has_unsaved_edits() && history.done[0].squares.len() <= 15);
        for _ in 0..2 {
            assert_eq!([history.undo(&land), history.undo(&land)], [Ok(true), Ok(false)]);
            assert!(!history.has_unsaved_edits() && heights() == before);
            assert_eq!([history.redo(&land), history.redo(&land)], [Ok(true), Ok(false)]);
            assert!(history.has_unsaved_edits() && heights() == after);
        }
    }
}
