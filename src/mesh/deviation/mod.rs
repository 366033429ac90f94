//! How far a triangle strays from the surface that it stands for.
//!
//! Both are flat between their edges, so the distance is greatest at a sample or where two edges cross.
//! The samples alone are not enough: beside a spike, the distance between them can be 100 times as large.

mod crossings;
mod samples;

use glam::UVec2;

pub(super) use self::crossings::at_crossings;
pub(super) use self::samples::{Rows, SampledDeviation, at_position, at_samples};
use super::delaunay::turn;
use crate::terrain::Surface;

/// The greatest vertical distance found, and how to lessen it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Deviation {
    pub distance: f32,
    /// The position to add to the mesh, and another in case the mesh has that one already.
    pub candidates: [UVec2; 2],
}

/// The furthest that a mesh is from the surface. Triangles with no area are passed over.
pub(crate) fn of_mesh(surface: Surface, triangles: impl Iterator<Item = [UVec2; 3]>) -> f32 {
    let with_area = triangles.filter(|&[a, b, c]| turn(a, b, c) != 0);
    let distances = with_area.map(|corners| {
        let mut worst = at_samples(&surface, corners, Rows::All).deviation;
        at_crossings(&surface, corners, &mut worst);
        worst.distance
    });
    distances.fold(0.0, f32::max)
}
