//! The triangles of the plinth: walls under the map's rim, a floor, and walls round its gaps.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

use super::rim::{CoarseGaps, Rim};
use crate::bake::{Light, Look, colours};
use crate::gl::{Attribute, Scalar, Vertex};
use crate::mesh::{OutlineEdge, Side};
use crate::terrain::{Bounds, Land, Region, Scale, Source, tile_count};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PlinthVertex {
    /// From its mesh's origin.
    position: Vec3,
    colour: Vec3,
}

impl Vertex for PlinthVertex {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new("a_position", 0, Scalar::F32, 3, offset_of!(Self, position)),
        Attribute::new("a_colour", 1, Scalar::F32, 3, offset_of!(Self, colour)),
    ];
}

impl PlinthVertex {
    /// The foot and the top of a wall, which is darker below. `height` is that of the whole map over its foot.
    fn post(top: Vec3, colour: Vec3, height: f32) -> [Self; 2] {
        [top.with_y(0.0), top].map(|position| {
            let up = (position.y / height).min(1.0);
            Self { position, colour: colour * (0.7 + 0.45 * up) }
        })
    }
}

/// The two triangles between two posts.
fn wall([foot, top]: [PlinthVertex; 2], [next_foot, next_top]: [PlinthVertex; 2]) -> [PlinthVertex; 6] {
    [foot, top, next_foot, next_foot, top, next_top]
}

/// The share of the light on level ground that the walls round a gap get.
const GAP_WALL_LIGHT: f32 = 0.7;
/// The floor of a map with gaps is made of squares, of which there are up to this many on a side.
const FLOOR_SQUARES: u32 = 128;

pub(super) struct PlinthMesh {
    /// The map's low north-west corner.
    pub origin: DVec3,
    /// The foot and the top of each post, round the map and back to the first.
    pub vertices: Vec<PlinthVertex>,
    /// For a map with gaps, the triangles to draw instead: the walls and the floor, where there is land over them.
    pub cut: Option<Vec<PlinthVertex>>,
}

impl PlinthMesh {
    /// `drawn` gives the world height at a world (x, z), for land that is drawn much coarser than it is. The
    /// walls hold in any water.
    pub fn new(land: &Land, rim: &Rim, look: &Look, drawn: impl Fn(DVec2) -> Option<f64>) -> Self {
        let scale = land.scale();
        let origin = land.bounds().with_plinth().min;
        let mut vertices = Vec::new();
        let height = (land.bounds().max.y - origin.y) as f32;
        for (side, posts) in Side::ALL.into_iter().zip(&rim.sides) {
            let outward = side.outward();
            let colour = colours::EARTH * Light::of(look).on(outward.as_vec2().extend(0.0).xzy(), 1.0, 1.4);
            for &(sample, stored) in posts {
                let top = scale.to_world(sample.as_dvec2(), stored);
                let top = (top.with_y(drawn(top.xz()).unwrap_or(top.y).max(look.water.unwrap_or(f64::MIN)))
                    - origin)
                    .as_vec3();
                vertices.extend(PlinthVertex::post(top, colour, height));
            }
        }
        let cut = rim.gaps.as_ref().map(|gaps| {
            let mut triangles = floor_under_land(gaps, &scale, vertices[0].colour);
            let samples = Vec::from_iter(rim.sides.iter().flatten().map(|&(sample, _)| sample));
            for (ends, posts) in samples.windows(2).zip(vertices.as_chunks().0.windows(2)) {
                if !gaps.contains(ends[0]) && !gaps.contains(ends[1]) {
                    triangles.extend(wall(posts[0], posts[1]));
                }
            }
            triangles
        });
        Self { origin, vertices, cut }
    }

    /// A strip round the walls, and then both sides of the floor, which hides the sky behind any gap under the land's rim.
    pub fn indices(&self) -> Vec<u16> {
        let count = self.vertices.len() as u16;
        let foot_at = |x: f32, z: f32| {
            let lean = |i: &u16| self.vertices[usize::from(*i)].position.dot(Vec3::new(x, 0.0, z));
            (0..count).step_by(2).max_by(|a, b| lean(a).total_cmp(&lean(b))).unwrap_or_default()
        };
        let floor = [foot_at(-1.0, -1.0), foot_at(-1.0, 1.0), foot_at(1.0, -1.0), foot_at(1.0, 1.0)];
        (0..count)
            .chain([count - 1, floor[0]])
            .chain(floor)
            .chain([floor[3]])
            .chain(floor.into_iter().rev())
            .collect()
    }
}

/// The upper side of each run of squares whose corners are all on land.
fn floor_under_land(gaps: &CoarseGaps, scale: &Scale, colour: Vec3) -> Vec<PlinthVertex> {
    let cells = gaps.flags.size() - 1;
    let side = cells.max_element().div_ceil(FLOOR_SQUARES);
    let count = tile_count(cells, side);
    let mut triangles = Vec::new();
    for row in 0..count.y {
        let squares = (0..count.x).map(|column| Region::tile(UVec2::new(column, row), side, cells));
        let on_land = squares.filter(|square| !square.corners().iter().any(|&corner| gaps.flags[corner]));
        for run in Vec::from_iter(on_land).chunk_by(|west, east| west.last.x == east.first.x) {
            let [nw, ne, sw, se] = run[0].union(run[run.len() - 1]).corners().map(|corner| {
                let place = gaps.sampling.position(corner).as_dvec2() * scale.spacing;
                PlinthVertex { position: place.as_vec2().extend(0.0).xzy(), colour }
            });
            triangles.extend([nw, sw, ne, ne, sw, se]);
        }
    }
    triangles
}

/// All that the walls round the gaps depend on, but for the outline.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct GapWallStyle {
    map: Bounds,
    water: Option<f64>,
    colour: Vec3,
}

impl GapWallStyle {
    pub fn new(land: &Land, look: &Look) -> Self {
        // An outline is a staircase, which would be striped if each step had its own light.
        let colour = colours::EARTH * Light::of(look).on_level_ground() * GAP_WALL_LIGHT;
        Self { map: land.bounds(), water: look.water, colour }
    }

    /// An origin, and the triangles that hang from an outline. Like the rim's walls, they hold in any water.
    pub fn walls(&self, outline: &[OutlineEdge]) -> (DVec3, Vec<PlinthVertex>) {
        let foot = self.map.with_plinth().min.y;
        // An origin among the walls keeps them precise on a vast map.
        let origin = outline.first().map_or(DVec3::ZERO, |[start, _]| *start).with_y(foot);
        let post = |end: DVec3| {
            let top = end.with_y(end.y.max(self.water.unwrap_or(f64::MIN)));
            PlinthVertex::post((top - origin).as_vec3(), self.colour, (self.map.max.y - foot) as f32)
        };
        (origin, outline.iter().flat_map(|&[from, to]| wall(post(from), post(to))).collect())
    }
}
