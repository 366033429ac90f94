//! A block of `geomip` as its vertex shader makes it (de Boer, "Fast Terrain Rendering Using Geometrical
//! MipMapping", 2000). `shaders/geomip.vert` must agree with [`BlockMesh::place`].

use glam::{IVec2, UVec2, Vec2Swizzles};

use crate::lod::LevelError;
use crate::mesh::{BLOCK_SIDE, Cutter, Side, cell_triangles, deviation, grid_triangles, z_order};
use crate::terrain::{Region, Surface, coordinates, tile_count};

/// A triangle that two sides move collapses, so these two cover every mix of stitched sides.
const STITCHINGS: [[bool; 4]; 2] = [[true, false, true, false], [false, true, false, true]];

/// One block at one level.
#[derive(Clone, Copy)]
pub(crate) struct BlockMesh {
    pub region: Region,
    pub level: usize,
    /// For each [`Side`], whether the neighbour there is one level coarser.
    pub stitched: [bool; 4],
}

impl BlockMesh {
    /// The one grid that every block is drawn from.
    pub fn shared_points() -> impl Iterator<Item = UVec2> {
        coordinates(UVec2::splat(BLOCK_SIDE + 1))
    }

    /// A level's triangles in that grid, in an order that suits a vertex cache.
    pub fn shared_triangles(level: usize) -> Vec<[u16; 3]> {
        let mut cells: Vec<UVec2> = coordinates(UVec2::splat(BLOCK_SIDE >> level)).collect();
        cells.sort_by_key(|&cell| z_order(cell));
        let number = |corner: UVec2| ((corner.y * (BLOCK_SIDE + 1) + corner.x) << level) as u16;
        cells.into_iter().flat_map(cell_triangles).map(|triangle| triangle.map(number)).collect()
    }

    /// The sample that a point of the shared grid ends up at. Points past the map's edge pile up on it, and
    /// along a stitched side, each that the neighbour lacks slides onto one that it has.
    pub fn place(&self, point: UVec2) -> UVec2 {
        let extent = self.region.cells();
        let stride = 1 << self.level;
        let odd = UVec2::select(point.cmplt(extent), point & stride, UVec2::ZERO).as_ivec2();
        let sides = Side::ALL.into_iter().filter(|&side| self.stitched[side as usize]);
        let slide: IVec2 = sides
            .filter(|side| side.holds(point, UVec2::splat(BLOCK_SIDE)))
            .map(|side| side.outward().yx())
            .sum();
        self.region.first + point.wrapping_add_signed(odd * slide).min(extent)
    }

    /// The triangles that lie on the map, those that stitching collapses included.
    pub fn triangles(&self) -> impl Iterator<Item = [UVec2; 3]> {
        self.shared_on_map().map(|triangle| triangle.map(|point| self.place(point)))
    }

    /// The number of triangles that do not collapse.
    pub fn triangle_count(&self) -> u64 {
        let cells = tile_count(self.region.cells(), 1 << self.level);
        let sides = Side::ALL.into_iter().filter(|&side| self.stitched[side as usize]);
        let collapsed: u32 =
            sides.map(|side| if side.outward().x == 0 { cells.x / 2 } else { cells.y / 2 }).sum();
        (2 * cells.element_product() - collapsed).into()
    }

    /// How far the block at a level is from the surface, in stored heights.
    pub fn errors(surface: Surface, region: Region, level: usize) -> LevelError<f32> {
        let unstitched = Self { region, level, stitched: [false; 4] };
        let plain = if level == 0 { 0.0 } else { deviation::of_mesh(surface, unstitched.triangles()) };
        // Stitching moves only the triangles along the border.
        let is_on_border = |point: &UVec2| (point % BLOCK_SIDE).min_element() == 0;
        let along_border = STITCHINGS.map(|stitched| {
            let mesh = Self { stitched, ..unstitched };
            let border = mesh.shared_on_map().filter(|corners| corners.iter().any(is_on_border));
            deviation::of_mesh(surface, border.map(|triangle| triangle.map(|point| mesh.place(point))))
        });
        LevelError { plain, stitched: along_border.into_iter().fold(plain, f32::max) }
    }

    /// How far the outline of the block's gaps is from the true one at a level, in world units.
    pub fn outline_errors(cutter: Cutter, region: Region, level: usize) -> LevelError<f64> {
        let error = |stitched| cutter.outline_error(Self { region, level, stitched }.triangles());
        let plain = error([false; 4]);
        LevelError { plain, stitched: STITCHINGS.map(error).into_iter().fold(plain, f64::max) }
    }

    /// The point of the shared grid that has this number.
    pub fn shared_point(number: u16) -> UVec2 {
        UVec2::new(u32::from(number) % (BLOCK_SIDE + 1), u32::from(number) / (BLOCK_SIDE + 1))
    }

    /// The level's triangles of the shared grid that start on the map, before their points are placed.
    fn shared_on_map(&self) -> impl Iterator<Item = [UVec2; 3]> + use<> {
        let level = self.level as u32;
        grid_triangles(tile_count(self.region.cells(), 1 << level))
            .map(move |triangle| triangle.map(|point| point << level))
    }
}
