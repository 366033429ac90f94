//! The sparse layer of edits over a land's source.

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::grid::Grid;
use super::region::{HeightRange, Region, coordinates};
use super::sampling::Sampling;
use super::voids::VoidMask;

/// Samples on the side of a square. Squares do not overlap.
const SIDE: u32 = 32;

/// One sample's stored height before and after. They are equal if it is not edited.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Edit {
    pub from: f32,
    pub to: f32,
}

impl Edit {
    pub fn is_none(self) -> bool {
        self.from == self.to
    }

    /// Ground that is no longer at `from` moves by as much as the edit moved it.
    pub fn applied_to(self, height: f32) -> f32 {
        if height == self.from { self.to } else { height + (self.to - self.from) }
    }

    /// This edit, and then another from where it left the ground.
    fn then(self, next: Self) -> Self {
        Self { from: self.reversed().applied_to(next.from), to: next.to }
    }

    fn reversed(self) -> Self {
        Self { from: self.to, to: self.from }
    }
}

/// The edits of the samples from `first` on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct EditSquare {
    pub first: UVec2,
    pub edits: Grid<Edit>,
}

impl EditSquare {
    pub fn region(&self) -> Region {
        Region { first: self.first, last: self.first + self.edits.size() - 1 }
    }
}

struct Held {
    square: EditSquare,
    /// The furthest that it lowers and raises any sample.
    rise: HeightRange,
    /// The land's revision when it last changed.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the viewer's journal asks"))]
    revision: u64,
}

/// Holds only squares in which some sample differs from the source's.
#[derive(Default)]
pub(super) struct EditLayer(FxHashMap<UVec2, Held>);

impl EditLayer {
    /// Adds further edits, of any rectangle of a map of `cells`.
    pub fn add(&mut self, next: &EditSquare, cells: UVec2, revision: u64) {
        let region = next.region();
        let first_square = next.first / SIDE;
        for at in coordinates(region.last / SIDE - first_square + 1) {
            let first = (first_square + at) * SIDE;
            let blank = || Grid::from_fn((cells + 1 - first).min(UVec2::splat(SIDE)), |_| Edit::default());
            let mut square = self
                .0
                .remove(&first)
                .map_or_else(|| EditSquare { first, edits: blank() }, |held| held.square);
            let shared =
                Region { first: first.max(region.first), last: square.region().last.min(region.last) };
            for sample in coordinates(shared.cells() + 1).map(|at| shared.first + at) {
                let edit = &mut square.edits[sample - first];
                *edit = edit.then(next.edits[sample - next.first]);
            }
            let rises = square.edits.values().iter().map(|edit| edit.to - edit.from);
            let rise = rises
                .fold(HeightRange::ZERO, |range, rise| range.union(HeightRange { low: rise, high: rise }));
            if rise != HeightRange::ZERO {
                self.0.insert(first, Held { square, rise, revision });
            }
        }
    }

    /// Applies the edits to some of the source's heights. An edited sample is no longer void.
    pub fn apply(&self, sampling: Sampling, heights: &mut Grid<f32>, mut voids: Option<&mut VoidMask>) {
        for Held { square, .. } in self.touching(sampling.region) {
            for (index, at) in sampling.within(square.region()).filter(|&(_, at)| !square.edits[at].is_none())
            {
                heights[index] = square.edits[at].applied_to(heights[index]);
                voids.iter_mut().for_each(|voids| voids.set(index, false));
            }
        }
    }

    /// The source's own heights, from the edited ones.
    pub fn removed_from(&self, sampling: Sampling, mut heights: Grid<f32>) -> Grid<f32> {
        for Held { square, .. } in self.touching(sampling.region) {
            for (index, at) in sampling.within(square.region()) {
                heights[index] = square.edits[at].reversed().applied_to(heights[index]);
            }
        }
        heights
    }

    /// The furthest that the edits have lowered and raised any sample of a region.
    pub fn rise_in(&self, region: Region) -> HeightRange {
        self.touching(region).fold(HeightRange::ZERO, |rise, held| rise.union(held.rise))
    }

    /// Each square, and the revision at which it last changed.
    #[cfg(feature = "app")]
    pub fn squares(&self) -> impl Iterator<Item = (&EditSquare, u64)> {
        self.0.values().map(|held| (&held.square, held.revision))
    }

    fn touching(&self, region: Region) -> impl Iterator<Item = &Held> {
        self.0.values().filter(move |held| held.square.region().touches(region))
    }
}
