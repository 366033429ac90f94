//! A grid strip wrapped round a sphere.

use std::f64::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3};

use super::strip::GridStrip;
use crate::terrain::{Grid, Terrain, coordinates};

/// A vertex of a globe whose north pole is up, along y.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct SphereVertex {
    /// Relative to the centre.
    pub position: Vec3,
    /// The unit normal of the displaced surface.
    pub normal: Vec3,
    /// From 0 to 1 eastwards, and from the north pole to the south.
    pub texture_coordinates: Vec2,
}

impl GridStrip {
    /// The vertices that make this strip a globe, with the terrain as its equirectangular map. The map's lowest
    /// point is at a radius of 1, and its highest at `1 + relief`.
    ///
    /// The last column repeats the first, and each pole's row is one point, to the bit: there are no gaps.
    /// Where the map disagrees with itself there, the heights are averaged.
    pub fn sphere_vertices(self, terrain: &Terrain, relief: f64) -> Vec<SphereVertex> {
        let last = self.size() - 1;
        let range = terrain.range();
        let per_height =
            if range.high > range.low { relief / f64::from(range.high - range.low) } else { 0.0 };
        let share = |at: UVec2| at.as_dvec2() / last.as_dvec2();
        let height =
            |at| terrain.surface().height_at(share(at) * terrain.cells().as_dvec2()) - f64::from(range.low);
        let mean_of_row = |row| {
            (0..=last.x).map(|column| height(UVec2::new(column, row))).sum::<f64>() / f64::from(last.x + 1)
        };
        let north_pole = mean_of_row(0);
        let south_pole = mean_of_row(last.y);

        let raised = |direction: DVec3, height: f64| direction * (1.0 + height * per_height);
        let positions = Grid::from_fn(self.size(), |at| {
            if at.y == 0 {
                raised(DVec3::Y, north_pole)
            } else if at.y == last.y {
                raised(DVec3::NEG_Y, south_pole)
            } else if at.x == 0 || at.x == last.x {
                let seam = f64::midpoint(height(at.with_x(0)), height(at.with_x(last.x)));
                raised(direction(share(at.with_x(0))), seam)
            } else {
                raised(direction(share(at)), height(at))
            }
        });
        let vertices = coordinates(self.size()).map(|at| {
            let outward = positions[at].normalize();
            let normal = if at.y % last.y == 0 {
                outward
            } else {
                let east = positions[at.with_x(at.x % last.x + 1)]
                    - positions[at.with_x((at.x + last.x - 1) % last.x)];
                let south = positions[at + UVec2::Y] - positions[at - UVec2::Y];
                south.cross(east).normalize_or(outward)
            };
            SphereVertex {
                position: positions[at].as_vec3(),
                normal: normal.as_vec3(),
                texture_coordinates: share(at).as_vec2(),
            }
        });
        vertices.collect()
    }
}

/// From the centre to a place on the map, from 0 to 1 across and down. The middle of the map faces +z.
fn direction(place: DVec2) -> DVec3 {
    let longitude = (place.x - 0.5) * TAU;
    let from_pole = place.y * PI;
    DVec3::new(from_pole.sin() * longitude.sin(), from_pole.cos(), from_pole.sin() * longitude.cos())
}
