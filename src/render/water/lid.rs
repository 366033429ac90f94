//! A lid over the water that is too deep to see through. It is drawn before the land, so the bed under it fails the depth
//! test and is never shaded.
//!
//! The water itself cannot go first: most of its mesh lies under dry land, and would be shaded for nothing.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::sheet::{Place, SQUARE_CELLS};
use crate::gl::{Attributes, GlError, Gpu, Program, ProgramSource, Uniform, Usage, Vertex, VertexBuffer};
use crate::mesh::grid_triangles;
use crate::render::projector::{ProjectionUniforms, Projector};
use crate::terrain::{Grid, Region, coordinates, tile_count};

/// The sides of the squares that a lid is made of, in texels of the shore. A larger one would not follow a planet's curve.
pub(super) const SQUARE_SIDES: [u32; 4] = [32, 16, 8, 4];
const MAX_SQUARES: usize = 256;
pub(super) const MAX_LID_BYTES: u64 = (6 * MAX_SQUARES * size_of::<Place>()) as u64;

/// One tile's lid.
pub(super) struct Lid {
    /// In texels of the shore.
    pub squares: Vec<Region>,
    /// Two triangles for each square.
    pub corners: VertexBuffer<Place>,
}

impl Lid {
    pub fn new(gpu: &Gpu, squares: Vec<Region>) -> Result<Self, GlError> {
        let corners = squares.iter().flat_map(|&Region { first, last }| {
            let north_east = first.with_x(last.x);
            let south_west = first.with_y(last.y);
            [first, south_west, north_east, north_east, south_west, last]
        });
        let corners = Vec::from_iter(corners.map(|corner| Place(corner.as_vec2())));
        Ok(Self { corners: VertexBuffer::new(gpu, &corners, Usage::Static)?, squares })
    }
}

/// The program that draws any tile's lid.
pub(super) struct Lids {
    program: Program,
    mesh: Uniform,
    /// From 0 to 1 each way, in as many cells as the water's square.
    pub fine_square: VertexBuffer<Place>,
}

/// The array `u_mesh`, as `lid.vert` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LidUniforms {
    projection: ProjectionUniforms,
    depth_bias: f32,
    unused: [f32; 3],
}

/// Where a mesh lies: the world position of its origin, and the world size of its unit.
pub(super) struct LidPlace {
    pub origin: DVec3,
    pub unit: DVec2,
}

impl Lids {
    pub fn new(gpu: &Gpu) -> Result<Self, GlError> {
        let source = ProgramSource {
            defines: &["CURVED"],
            vertex: &[include_str!("../../../shaders/mesh.vert"), include_str!("../../../shaders/lid.vert")],
            fragment: &[include_str!("../../../shaders/lid.frag")],
            attributes: &[Place::ATTRIBUTES],
        };
        let program = Program::new(gpu, &source)?;
        let corners = grid_triangles(UVec2::splat(SQUARE_CELLS)).flatten();
        let corners = Vec::from_iter(corners.map(|at| Place(at.as_vec2() / SQUARE_CELLS as f32)));
        let fine_square = VertexBuffer::new(gpu, &corners, Usage::Static)?;
        Ok(Self { mesh: program.uniform("u_mesh"), program, fine_square })
    }

    pub fn begin(&self) {
        self.program.bind();
    }

    pub fn draw<'a>(
        &self,
        corners: &'a VertexBuffer<Place>,
        LidPlace { origin, unit }: LidPlace,
        attributes: &mut Attributes<'a>,
        projector: &Projector,
        depth_bias: f64,
    ) -> Result<(), GlError> {
        let uniforms = LidUniforms {
            projection: projector.uniforms(origin, unit.extend(1.0).xzy()),
            depth_bias: depth_bias as f32,
            unused: [0.0; 3],
        };
        self.program.set_struct(&self.mesh, &uniforms);
        attributes.point(corners);
        attributes.draw_triangles(corners.len())
    }
}

/// The squares in which all is opaque. The largest come first, in case there are too many.
pub(super) fn squares_over(is_opaque: &Grid<bool>) -> Vec<Region> {
    let mut squares = Vec::new();
    let mut untried = vec![Region::whole(is_opaque.size() - 1)];
    for side in SQUARE_SIDES {
        for square in std::mem::take(&mut untried).into_iter().flat_map(|larger| squares_in(larger, side)) {
            let Region { first, last } = square;
            let row = |y| &is_opaque.row(y)[first.x as usize..=last.x as usize];
            if (first.y..=last.y).all(|y| !row(y).contains(&false)) {
                squares.push(square);
            } else if (first.y..=last.y).any(|y| row(y).contains(&true)) {
                untried.push(square);
            }
        }
    }
    squares.truncate(MAX_SQUARES);
    squares
}

/// The squares that a region is cut into. Those at its far sides may be smaller.
fn squares_in(region: Region, side: u32) -> impl Iterator<Item = Region> {
    coordinates(tile_count(region.cells(), side)).map(move |at| {
        let first = region.first + at * side;
        Region { first, last: (first + side).min(region.last) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lid_covers_most_of_a_round_lake_and_none_of_its_shore() {
        let is_deep = |at: UVec2| at.as_vec2().distance_squared([120.0, 130.0].into()) < 100.0 * 100.0;
        let squares = squares_over(&Grid::from_fn(UVec2::splat(257), is_deep));
        assert!(squares.iter().flat_map(|square| square.corners()).all(is_deep));
        let area: f32 = squares.iter().map(|square| square.cells().element_product() as f32).sum();
        assert!((0.93..1.0).contains(&(area / (std::f32::consts::PI * 100.0 * 100.0))), "{area}");
    }
}
