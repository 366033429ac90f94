//! Back-face culling on the CPU, for several frames at once.
//!
//! A triangle is listed if it faces any point of a short path ahead of the eye. The list then serves until the eye
//! leaves that path.

use glam::{DVec3, Vec3, Vec3Swizzles, Vec4};

use super::graded_mesh::{Face, NodeVertex};
use crate::lod::{Bend, View};
use crate::terrain::Bounds;

/// The length of a path, as a share of the eye's distance from the mesh.
const TRAVEL: f64 = 0.075;
/// How far the eye may stray from the path, as a share of that distance. Rising turns more triangles than moving level
/// does.
const LEEWAY: DVec3 = DVec3::new(0.01, 0.005, 0.01);
/// The eye may use only this share of the leeway, since rasterising can turn a triangle that is nearly edge-on.
const USED_LEEWAY: f32 = 0.8;

/// Where the eye seems to be, from a node's triangles as they are stored. The planet's curve tilts each triangle by a
/// different amount, so the eye is a box. On flat land it is a point.
#[derive(Clone, Copy, Debug)]
pub(super) struct EyeBox {
    pub centre: DVec3,
    half_size: Vec3,
}

impl EyeBox {
    /// `None` where triangles that face away may show, or where that is not known.
    pub fn new(view: &View, node: &Bounds, bend: &Bend) -> Option<Self> {
        let is_known = view.from_above || view.walled && view.is_perspective() && view.curvature.is_flat();
        // The shift is right only to first order, so the box is grown to hold the rest.
        let allowance = 1.0 + bend.shift.xz().abs().element_sum() / (node.size().xz().min_element() / 2.0);
        is_known.then(|| Self {
            centre: view.camera.eye + bend.shift,
            half_size: (bend.spread * allowance).as_vec3(),
        })
    }
}

/// The places that the eye may go to: a box swept along a line, in a mesh's own coordinates.
#[derive(Clone, Copy)]
pub(super) struct EyePath {
    start: Vec3,
    travel: Vec3,
    leeway: Vec3,
    /// The leeway, plus half the size of the [`EyeBox`].
    margin: Vec3,
}

/// The planes of four triangles. Each lane is one: its height at the origin, and its rise along x and along z.
#[derive(Clone, Copy, Default)]
pub(super) struct FourPlanes {
    height: Vec4,
    rise_x: Vec4,
    rise_z: Vec4,
}

impl EyePath {
    /// All is given in the world: the mesh's `origin`, the eye's `heading` as a unit vector or zero, its `distance`
    /// from the mesh, and in `axes` the lengths of the mesh's units.
    pub fn new(eye: EyeBox, origin: DVec3, heading: DVec3, distance: f64, axes: DVec3) -> Self {
        let in_mesh = |world: DVec3| (world / axes).as_vec3();
        let start = in_mesh(eye.centre - origin);
        let travel = in_mesh(heading * TRAVEL * distance);
        let leeway = in_mesh(LEEWAY * distance);
        Self { start, travel, leeway, margin: leeway + eye.half_size / axes.as_vec3() }
    }

    /// Whether the eye, which is now at the start of `other`, is still on this path.
    pub fn holds_start_of(&self, other: &Self) -> bool {
        let moved = (other.start - self.start) / self.leeway;
        let travel = self.travel / self.leeway;
        let share = (moved.dot(travel) / travel.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (moved - travel * share).abs().cmple(Vec3::splat(USED_LEEWAY)).all()
    }

    /// A bit for each plane whose upper side can be seen from somewhere on the path.
    #[inline(always)]
    pub fn may_see(&self, &FourPlanes { height, rise_x, rise_z }: &FourPlanes) -> u32 {
        // How much higher above each plane a move takes the eye.
        let climb = |way: Vec3| way.y - rise_x * way.x - rise_z * way.z;
        let by_straying = rise_x.abs() * self.margin.x + rise_z.abs() * self.margin.z + self.margin.y;
        let highest = climb(self.start) + climb(self.travel).max(Vec4::ZERO) + by_straying;
        highest.cmpge(height).bitmask()
    }
}

impl FourPlanes {
    /// The planes through four triangles, none of which may be upright.
    #[inline(always)]
    pub fn through(vertices: &[NodeVertex], faces: &[Face; 4]) -> Self {
        // The x, y and z of one corner of each triangle.
        let corner = |corner: usize| {
            let point = |lane: usize| vertices[usize::from(faces[lane].corners[corner])].0;
            let p = point(0);
            let q = point(1);
            let r = point(2);
            let s = point(3);
            [Vec4::new(p.x, q.x, r.x, s.x), Vec4::new(p.y, q.y, r.y, s.y), Vec4::new(p.z, q.z, r.z, s.z)]
        };
        let [x, y, z] = corner(0);
        let b = corner(1);
        let c = corner(2);
        // The edges from the first corner to the other two.
        let bx = b[0] - x;
        let by = b[1] - y;
        let bz = b[2] - z;
        let cx = c[0] - x;
        let cy = c[1] - y;
        let cz = c[2] - z;
        let per_area = 1.0 / (bx * cz - bz * cx);
        let rise_x = (by * cz - cy * bz) * per_area;
        let rise_z = (cy * bx - by * cx) * per_area;
        Self { height: y - rise_x * x - rise_z * z, rise_x, rise_z }
    }
}
