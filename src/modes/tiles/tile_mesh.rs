//! The levels of a tile whose border stays at full resolution, so that any two neighbours meet exactly.

use glam::UVec2;

use crate::mesh::{BLOCK_LEVELS, Delaunay, deviation, z_order};
use crate::terrain::{Surface, coordinates};

/// The meshes that all tiles of one size share.
pub(crate) struct TileShape {
    /// The border, then the inner points from coarse to fine: each level uses only the start of this list.
    pub points: Vec<UVec2>,
    /// From the full grid to the coarsest level.
    pub levels: Vec<TileLevel>,
}

pub(crate) struct TileLevel {
    pub point_count: usize,
    pub triangles: Vec<[u16; 3]>,
}

impl TileShape {
    pub fn new(cells: UVec2) -> Self {
        let mut delaunay = Delaunay::new(cells);
        let mut levels = Vec::new();
        for level in (0..BLOCK_LEVELS).rev() {
            let on_border = |point: &UVec2| point.min_element() == 0 || point.cmpeq(cells).any();
            let kept = coordinates(cells + 1)
                .filter(|point| on_border(point) || point % (1 << level) == UVec2::ZERO);
            for point in kept {
                delaunay.insert(point, delaunay.newest().first().copied().unwrap_or_default());
            }
            let mut triangles = delaunay.triangles().to_vec();
            // Neighbours that are drawn together share the GPU's vertex cache.
            triangles.sort_by_cached_key(|triangle| {
                z_order(triangle.iter().map(|&i| delaunay.points()[i as usize]).sum())
            });
            let triangles =
                triangles.into_iter().map(|triangle| triangle.map(|index| index as u16)).collect();
            levels.push(TileLevel { point_count: delaunay.points().len(), triangles });
        }
        levels.reverse();
        Self { points: delaunay.points().to_vec(), levels }
    }

    /// A level's triangles, for the tile whose first sample is given.
    pub fn triangles(&self, level: usize, first: UVec2) -> impl Iterator<Item = [UVec2; 3]> {
        let triangles = self.levels[level].triangles.iter();
        triangles.map(move |triangle| triangle.map(|index| first + self.points[usize::from(index)]))
    }

    /// How far each level is from the surface, for the tile whose first sample is given.
    pub fn errors(&self, surface: Surface, first: UVec2) -> [f32; BLOCK_LEVELS] {
        std::array::from_fn(|level| {
            if level == 0 { 0.0 } else { deviation::of_mesh(surface, self.triangles(level, first)) }
        })
    }
}
