//! The eight ways in which a grid can be laid out in a file.

use glam::{BVec2, UVec2, Vec2Swizzles};

/// Takes a sample's (column, row) to another: first transposed, then mirrored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Orientation {
    pub transposed: bool,
    pub mirrored: BVec2,
}

impl Orientation {
    pub const NORTH_FIRST: Self = Self::new(false, false, false);
    pub const SOUTH_FIRST: Self = Self::new(false, false, true);

    pub const fn new(transposed: bool, mirror_columns: bool, mirror_rows: bool) -> Self {
        Self { transposed, mirrored: BVec2::new(mirror_columns, mirror_rows) }
    }

    /// The orientation with this code in the Orientation tag of TIFF and EXIF.
    pub fn of_exif(code: u16) -> Self {
        Self::new(matches!(code, 5..=8), matches!(code, 2 | 3 | 6 | 7), matches!(code, 3 | 4 | 7 | 8))
    }

    pub fn then(self, next: Self) -> Self {
        let BVec2 { x, y } = self.mirrored;
        let mirrored = if next.transposed { BVec2::new(y, x) } else { self.mirrored };
        Self { transposed: self.transposed ^ next.transposed, mirrored: mirrored ^ next.mirrored }
    }

    pub fn inverse(self) -> Self {
        Self { transposed: false, ..self }.then(Self::new(self.transposed, false, false))
    }

    /// The size that a grid has afterwards.
    pub fn size(self, before: UVec2) -> UVec2 {
        if self.transposed { before.yx() } else { before }
    }

    /// Where a sample of a grid of `size` goes.
    pub fn apply(self, at: UVec2, size: UVec2) -> UVec2 {
        let at = self.size(at);
        UVec2::select(self.mirrored, self.size(size) - 1 - at, at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn composing_and_inverting_agree_with_applying() {
        let all = || (0..8).map(|bits| Orientation::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0));
        let at = UVec2::new(1, 2);
        let size = UVec2::new(5, 9);
        for first in all() {
            let moved = first.apply(at, size);
            let moved_size = first.size(size);
            assert_eq!(first.inverse().apply(moved, moved_size), at);
            for second in all() {
                assert_eq!(first.then(second).apply(at, size), second.apply(moved, moved_size));
            }
        }
    }
}
