//! A block of `geomip` as its vertex shader makes it (de Boer, "Fast Terrain Rendering Using Geometrical
//! MipMapping", 2000). `shaders/geomip.vert` must agree with [`BlockMesh::place`].

use glam::UVec2;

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
        let slide: glam::IVec2 = sides
            .filter(|side| side.holds(point, UVec2::splat(BLOCK_SIDE)))
            .map(|side| glam::Vec2Swizzles::yx(side.outward()))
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

    /// How far the block at a level is from the surface: as it is, and with whichever of its sides stitched.
    pub fn errors(surface: Surface, region: Region, level: usize) -> (f32, f32) {
        let plain = Self { region, level, stitched: [false; 4] };
        let error = if level == 0 { 0.0 } else { deviation::of_mesh(surface, plain.triangles()) };
        let stitched = STITCHINGS.map(|stitched| {
            let mesh = Self { stitched, ..plain };
            let on_border = |point: &UVec2| point % BLOCK_SIDE;
            let border = mesh
                .shared_on_map()
                .filter(|corners| corners.iter().any(|point| on_border(point).min_element() == 0));
            deviation::of_mesh(surface, border.map(|triangle| triangle.map(|point| mesh.place(point))))
        });
        (error, stitched.into_iter().fold(error, f32::max))
    }

    /// The same, of the outline of its gaps.
    pub fn outline_errors(cutter: Cutter, region: Region, level: usize) -> (f64, f64) {
        let error = |stitched| cutter.outline_error(Self { region, level, stitched }.triangles());
        let plain = error([false; 4]);
        (plain, STITCHINGS.map(error).into_iter().fold(plain, f64::max))
    }

    /// The point of the shared grid that has this number.
    pub fn shared_point(number: u16) -> UVec2 {
        UVec2::new(u32::from(number) % (BLOCK_SIDE + 1), u32::from(number) / (BLOCK_SIDE + 1))
    }

    fn shared_on_map(&self) -> impl Iterator<Item = [UVec2; 3]> + use<> {
        let level = self.level as u32;
        grid_triangles(tile_count(self.region.cells(), 1 << level))
            .map(move |triangle| triangle.map(|point| point << level))
    }
}
