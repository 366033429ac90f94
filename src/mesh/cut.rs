//! Cutting gaps out of a mesh: a triangle with a corner in a gap is left out. No shader takes part, so a GPU keeps its
//! early depth test.
//!
//! At full resolution that gives the true outline. A coarser triangle over both land and gap is kept or left out whole,
//! so the outline can be off by as much as that triangle is long. That is a mesh's *outline error*.

use glam::{DVec3, UVec2};

use crate::terrain::{Coverage, Patch, Region, Scale, Surface, Terrain, VoidMask};

/// A piece of the line where the drawn land ends at a gap, in the world.
pub(crate) type OutlineEdge = [DVec3; 2];

/// What becomes of a triangle.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    Kept,
    /// The triangle is left out, and its one edge on land is part of the outline.
    Edge([UVec2; 2]),
    Dropped,
}

impl Fate {
    pub fn of(corners @ [a, b, c]: [UVec2; 3], is_gap: impl Fn(UVec2) -> bool) -> Self {
        match corners.map(is_gap) {
            [false, false, false] => Self::Kept,
            [false, false, true] => Self::Edge([a, b]),
            [true, false, false] => Self::Edge([b, c]),
            [false, true, false] => Self::Edge([c, a]),
            _ => Self::Dropped,
        }
    }
}

/// Cuts the gaps out of meshes over one surface. It is given positions on that surface.
#[derive(Clone, Copy)]
pub(crate) struct Cutter<'a> {
    gaps: &'a VoidMask,
    /// The stride of `gaps`, which is no coarser than the surface's.
    stride: u32,
    surface: Surface<'a>,
    /// The map's sample at position 0.
    first: UVec2,
    pub scale: Scale,
}

impl<'a> Cutter<'a> {
    /// `None` if the map has no gaps.
    pub fn of_map(terrain: &'a Terrain) -> Option<Self> {
        let gaps = terrain.gaps.as_deref()?;
        Some(Self { gaps, stride: 1, surface: terrain.surface(), first: UVec2::ZERO, scale: terrain.scale() })
    }

    /// `gaps` has every `stride`th sample of the patch's region.
    pub fn of_patch(patch: &'a Patch, gaps: &'a VoidMask, stride: u32, scale: Scale) -> Self {
        Self { gaps, stride, surface: patch.surface(), first: patch.region.first, scale }
    }

    /// Whether a rectangle is all land, all gap, or some of each.
    pub fn coverage(&self, positions: Region) -> Coverage {
        self.gaps.coverage(Region { first: self.index(positions.first), last: self.index(positions.last) })
    }

    /// Whether a triangle is drawn. If it has an edge of the outline instead, that is added to `outline`.
    pub fn keeps(&self, corners: [UVec2; 3], outline: &mut Vec<OutlineEdge>) -> bool {
        let fate = Fate::of(corners, |corner| self.gaps.contains(self.index(corner)));
        if let Fate::Edge(ends) = fate {
            outline.push(ends.map(|end| self.in_world(end)));
        }
        fate == Fate::Kept
    }

    /// The outline error of a mesh, in world units.
    pub fn outline_error(&self, triangles: impl Iterator<Item = [UVec2; 3]>) -> f64 {
        let is_inexact = |corners: &[UVec2; 3]| {
            longest_edge(*corners).span > 1 && self.coverage_round(*corners) == Coverage::Mixed
        };
        triangles.filter(is_inexact).map(|corners| self.length(corners)).fold(0.0, f64::max)
    }

    /// How far a gap or an island that lies between the known samples can be from the nearest, in world units.
    pub fn unseen_error(&self) -> f64 {
        if self.stride == 1 { 0.0 } else { self.scale.spacing.length() * f64::from(self.stride) / 2.0 }
    }

    /// The coverage of the rectangle round a triangle.
    pub(super) fn coverage_round(&self, [a, b, c]: [UVec2; 3]) -> Coverage {
        self.coverage(Region { first: a.min(b).min(c), last: a.max(b).max(c) })
    }

    /// The world length of a triangle's longest edge.
    pub(super) fn length(&self, corners: [UVec2; 3]) -> f64 {
        let [a, b, c] = corners.map(|corner| self.in_world(corner));
        a.distance(b).max(b.distance(c)).max(c.distance(a))
    }

    /// The two positions nearest to the middle of a triangle's longest edge. `None` for half a cell of the surface.
    pub(super) fn points_to_split(&self, corners: [UVec2; 3]) -> Option<[UVec2; 2]> {
        let Edge { span, from, to } = longest_edge(corners.map(|corner| self.surface.index(corner)));
        let middles = [UVec2::X, UVec2::Y].map(|rounding| (from + to + rounding) / 2);
        (span > 1).then(|| middles.map(|index| self.surface.position(index)))
    }

    fn index(&self, position: UVec2) -> UVec2 {
        (position + (self.stride - 1)) >> self.stride.trailing_zeros()
    }

    fn in_world(&self, position: UVec2) -> DVec3 {
        let height = self.surface.heights[self.surface.index(position)];
        self.scale.to_world((self.first + position).as_dvec2(), height)
    }
}

struct Edge {
    from: UVec2,
    to: UVec2,
    /// The square of its length, as x² + xz + z². That is 1 for each edge of the grid's own triangles, and more for any
    /// other.
    span: i64,
}

fn longest_edge([a, b, c]: [UVec2; 3]) -> Edge {
    let edges = [[a, b], [b, c], [c, a]].map(|[from, to]| {
        let step = to.as_i64vec2() - from.as_i64vec2();
        Edge { from, to, span: step.length_squared() + step.element_product() }
    });
    edges.into_iter().max_by_key(|edge| edge.span).expect("a triangle has edges")
}
