//! The meshes of one adaptive node: several grades of detail that share their vertices, each with skirts.

use std::ops::Range;

use glam::{IVec2, UVec2};
use rustc_hash::FxHashMap;

use crate::mesh::{GreedyMesh, GridVertex, Side, grid_triangles, z_order};
use crate::terrain::{HeightRange, Patch, Region, Surface};

/// Keeps indices within 16 bits, skirts included. Land too rough for it gets a larger error, and splits sooner.
const MOST_TRIANGLES: usize = 4096;
/// A mesh is culled in this many parts across, and as many down.
const PARTS: u32 = 4;

/// A vertex's sample is its index in the patch plus one. The hem of a skirt is one step outside the patch:
/// that tells the shader which side it is on. Heights count from the patch's lowest.
#[derive(Default)]
pub(crate) struct GradedMesh {
    /// Those of coarser grades come first, since a Mali-400 shades every vertex up to the last one used.
    pub vertices: Vec<GridVertex>,
    pub triangles: Vec<[u16; 3]>,
    /// Coarsest first.
    pub grades: Vec<MeshGrade>,
}

pub(crate) struct MeshGrade {
    /// The furthest that the mesh is from the patch's surface.
    pub error: f32,
    pub parts: Vec<MeshPart>,
}

pub(crate) struct MeshPart {
    pub triangles: Range<usize>,
    /// The samples of the map that it spans.
    pub region: Region,
    pub range: HeightRange,
}

impl GradedMesh {
    /// One grade for each tolerance, from the largest down, less those that would change nothing.
    /// A tolerance of 0 gives the exact grid. `map_cells` tells which sides are the map's rim, and get no skirt.
    pub fn new(patch: &Patch, tolerances: impl IntoIterator<Item = f32>, map_cells: UVec2) -> Self {
        let surface = patch.surface();
        let on_rim = |side: &Side| {
            side.holds(patch.region.first, map_cells) || side.holds(patch.region.last, map_cells)
        };
        let skirted = Side::ALL.into_iter().filter(|side| !on_rim(side)).collect();
        let mut builder =
            Builder { patch, surface, skirted, numbers: FxHashMap::default(), mesh: Self::default() };
        let mut greedy = GreedyMesh::new(surface);
        let mut points = 0;
        for tolerance in tolerances {
            if tolerance == 0.0 {
                builder.add_grade(grid_triangles(surface.heights.size() - 1), 0.0);
                break;
            }
            let error = greedy.refine(tolerance, MOST_TRIANGLES);
            if std::mem::replace(&mut points, greedy.points().len()) != points {
                let corner = |point: u32| surface.index(greedy.points()[point as usize]);
                builder.add_grade(greedy.triangles().iter().map(|triangle| triangle.map(corner)), error);
            }
        }
        builder.mesh
    }
}

struct Builder<'a> {
    patch: &'a Patch,
    surface: Surface<'a>,
    skirted: Vec<Side>,
    numbers: FxHashMap<IVec2, u16>,
    mesh: GradedMesh,
}

impl Builder<'_> {
    /// Takes triangles as indices into the patch.
    fn add_grade(&mut self, triangles: impl Iterator<Item = [UVec2; 3]>, error: f32) {
        let last = self.surface.heights.size() - 1;
        // Neighbours end up together, for the GPU's vertex cache and so that a part is one run.
        let mut triangles: Vec<_> = triangles
            .map(|[a, b, c]| (z_order((a + b + c) * (PARTS << 8) / (3 * last + 1)), [a, b, c]))
            .collect();
        triangles.sort_unstable_by_key(|&(place, _)| place);
        let parts = triangles.chunk_by(|a, b| a.0 >> 16 == b.0 >> 16);
        let parts = parts.map(|part| self.add_part(part.iter().map(|&(_, triangle)| triangle))).collect();
        self.mesh.grades.push(MeshGrade { error, parts });
    }

    fn add_part(&mut self, triangles: impl Iterator<Item = [UVec2; 3]>) -> MeshPart {
        let start = self.mesh.triangles.len();
        let (mut first, mut last, mut range) = (UVec2::MAX, UVec2::ZERO, HeightRange::EMPTY);
        for corners @ [a, b, c] in triangles {
            (first, last) = (first.min(a).min(b).min(c), last.max(a).max(b).max(c));
            range = range.union(HeightRange::of(&corners.map(|corner| self.surface.heights[corner])));
            self.add_triangle(corners.map(|corner| corner.as_ivec2()));
            for (from, to) in [(a, b), (b, c), (c, a)] {
                self.add_skirt(from, to);
            }
        }
        let [first, last] = [first, last].map(|index| self.patch.region.first + self.surface.position(index));
        MeshPart { triangles: start..self.mesh.triangles.len(), region: Region { first, last }, range }
    }

    /// Hangs two triangles from an edge, if it lies on a side that has a skirt.
    fn add_skirt(&mut self, from: UVec2, to: UVec2) {
        let last = self.surface.heights.size() - 1;
        if let Some(side) = self.skirted.iter().find(|side| side.holds(from, last) && side.holds(to, last)) {
            let (from, to, outward) = (from.as_ivec2(), to.as_ivec2(), side.outward());
            self.add_triangle([to, from, from + outward]);
            self.add_triangle([to, from + outward, to + outward]);
        }
    }

    fn add_triangle(&mut self, corners: [IVec2; 3]) {
        let last = self.surface.heights.size().as_ivec2() - 1;
        let vertices = &mut self.mesh.vertices;
        self.mesh.triangles.push(corners.map(|corner| {
            *self.numbers.entry(corner).or_insert_with(|| {
                let height = self.surface.heights[corner.clamp(IVec2::ZERO, last).as_uvec2()];
                vertices.push(GridVertex::new((corner + 1).as_uvec2(), height - self.patch.range.low));
                (vertices.len() - 1) as u16
            })
        }));
    }
}
