//! The four sides of a rectangle of land.

use glam::{IVec2, UVec2};

/// A side of a rectangle. As a number, it is the side's place in a shader's `vec4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    West,
    North,
    East,
    South,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::West, Self::North, Self::East, Self::South];

    pub fn outward(self) -> IVec2 {
        [IVec2::NEG_X, IVec2::NEG_Y, IVec2::X, IVec2::Y][self as usize]
    }

    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    /// Whether a point lies on this side of the rectangle from the origin to `last`.
    pub fn holds(self, point: UVec2, last: UVec2) -> bool {
        match self {
            Self::West => point.x == 0,
            Self::North => point.y == 0,
            Self::East => point.x == last.x,
            Self::South => point.y == last.y,
        }
    }
}
