//! A lid over the water that is too deep to see through. It is drawn before the land, so the bed under it fails the depth
//! test and is never shaded.
//!
//! The water itself cannot go first: most of its mesh lies under dry land, and would be shaded for nothing.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::sheet::Place;
use crate::gl::{Attributes, GlError, Gpu, Program, ProgramSource, Uniform, Vertex, VertexBuffer};
use crate::render::projector::{ProjectionUniforms, Projector};
use crate::terrain::{Grid, Region, coordinates, tile_count};

/// The sides of the squares that a lid is made of, in texels of the shore. A larger one would not follow a planet's curve.
const SQUARE_SIDES: [u32; 4] = [32, 16, 8, 4];
const MAX_SQUARES: usize = 256;
pub(super) const MAX_LID_BYTES: u64 = (6 * MAX_SQUARES * size_of::<Place>()) as u64;

/// The program that draws any tile's lid.
pub(super) struct Lids {
    program: Program,
    mesh: Uniform,
}

/// The array `u_mesh`, as `lid.vert` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LidUniforms {
    projection: ProjectionUniforms,
    depth_bias: f32,
    unused: [f32; 3],
}

/// Where a lid lies: the world position of its first texel, and the world size of a texel.
pub(super) struct LidPlace {
    pub origin: DVec3,
    pub texel: DVec2,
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
        Ok(Self { mesh: program.uniform("u_mesh"), program })
    }

    pub fn draw<'a>(
        &self,
        lids: impl Iterator<Item = (&'a VertexBuffer<Place>, LidPlace)>,
        attributes: &mut Attributes<'a>,
        projector: &Projector,
        depth_bias: f64,
    ) -> Result<(), GlError> {
        self.program.bind();
        for (corners, LidPlace { origin, texel }) in lids {
            let uniforms = LidUniforms {
                projection: projector.uniforms(origin, texel.extend(1.0).xzy()),
                depth_bias: depth_bias as f32,
                unused: [0.0; 3],
            };
            self.program.set_struct(&self.mesh, &uniforms);
            attributes.point(corners);
            attributes.draw_triangles(corners.len())?;
        }
        Ok(())
    }
}

/// The corners of two triangles for each square in which all is opaque. The largest squares come first, in case there are too
/// many.
pub(super) fn corners_over(is_opaque: &Grid<bool>) -> Vec<Place> {
    let mut corners = Vec::new();
    let mut untried = vec![Region::whole(is_opaque.size() - 1)];
    for side in SQUARE_SIDES {
        for square in std::mem::take(&mut untried).into_iter().flat_map(|larger| squares_in(larger, side)) {
            let Region { first, last } = square;
            let row = |y| &is_opaque.row(y)[first.x as usize..=last.x as usize];
            if (first.y..=last.y).all(|y| !row(y).contains(&false)) {
                let north_east = first.with_x(last.x);
                let south_west = first.with_y(last.y);
                let triangles = [first, south_west, north_east, north_east, south_west, last];
                corners.extend(triangles.map(|corner| Place(corner.as_vec2())));
            } else if (first.y..=last.y).any(|y| row(y).contains(&true)) {
                untried.push(square);
            }
        }
    }
    corners.truncate(6 * MAX_SQUARES);
    corners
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
    use glam::UVec2;

    use super::*;

    #[test]
    fn a_lid_covers_most_of_a_round_lake_and_none_of_its_shore() {
        let is_deep = |at: UVec2| at.as_vec2().distance_squared([120.0, 130.0].into()) < 100.0 * 100.0;
        let corners = corners_over(&Grid::from_fn(UVec2::splat(257), is_deep));
        assert!(corners.iter().all(|corner| is_deep(corner.0.as_uvec2())));
        let area: f32 = corners.chunks(6).map(|square| (square[5].0 - square[0].0).element_product()).sum();
        assert!((0.93..1.0).contains(&(area / (std::f32::consts::PI * 100.0 * 100.0))), "{area}");
    }
}
