//! Part of a camera's picture, for a picture too large to draw at once.

use glam::{DMat4, DVec2, UVec2};

/// A rectangle of a picture, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PicturePart {
    /// Its top left pixel.
    pub corner: UVec2,
    /// Its width and height. It may reach past the picture's edge.
    pub size: UVec2,
}

impl PicturePart {
    /// All of a picture of this size.
    pub fn whole(viewport: UVec2) -> Self {
        Self { corner: UVec2::ZERO, size: viewport }
    }

    /// Takes the clip space of the whole picture to that of this part.
    pub fn clip_from_whole(self, viewport: UVec2) -> DMat4 {
        let [low, high] = self.corners(viewport);
        DMat4::from_scale((2.0 / (high - low)).extend(1.0))
            * DMat4::from_translation(-low.midpoint(high).extend(0.0))
    }

    /// The part's bottom left and top right, where the whole picture's are at -1 and 1.
    pub(super) fn corners(self, viewport: UVec2) -> [DVec2; 2] {
        let [first, last] = [self.corner.as_dvec2(), self.corner.as_dvec2() + self.size.as_dvec2()]
            .map(|pixel| pixel / viewport.as_dvec2() * 2.0 - 1.0);
        [DVec2::new(first.x, -last.y), DVec2::new(last.x, -first.y)]
    }
}
