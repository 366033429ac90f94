//! The meshes of one adaptive node: several grades of detail that share their vertices, each with skirts.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2, Vec2, Vec3};

use super::parts::{Extent, PartSet, Parts};
use crate::gl::{Attribute, Scalar, Vertex};
use crate::mesh::{GreedyMesh, Side, deviation, grid_triangles, z_order};
use crate::terrain::{Grid, Patch, Region, Scale, Surface, tile_count};

/// Keeps indices within 16 bits, skirts included. Land too rough for it gets a larger error, and splits sooner.
pub(super) const MOST_TRIANGLES: usize = 4096;

/// Its x and z count strides from the node's first sample, and its y counts from `base_height`. The hem of a skirt is
/// one stride outside the node: that tells the shader which side it is on.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct NodeVertex(pub Vec3);

impl Vertex for NodeVertex {
    const ATTRIBUTES: &[Attribute] = &[Attribute::new("a_position", 0, Scalar::F32, 3, 0)];
}

pub(crate) struct GradedMesh {
    /// Those of coarser grades come first, since a Mali-400 shades every vertex up to the last one used.
    pub vertices: Vec<NodeVertex>,
    /// Coarsest first.
    pub grades: Vec<Grade>,
    pub region: Region,
    pub stride: u32,
    pub base_height: f32,
}

pub(crate) struct Grade {
    /// The furthest that it is above or below the full-resolution surface, in stored heights.
    pub error: f32,
    /// The square of the longest diagonal, in cells, of a rectangle round one of its triangles. 0 for the exact grid.
    pub span_squared: f32,
    pub ground: Vec<Face>,
    /// The parts of each four of those.
    pub parts_of_fours: Vec<PartSet>,
    /// One for each [`Side`].
    pub skirts: [Vec<Face>; 4],
}

/// A triangle, and the parts of the node in which it may show.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Face {
    pub corners: [u16; 3],
    pub parts: PartSet,
}

impl GradedMesh {
    /// The coarsest grade within a tolerance, or else the finest, and its error. Both lengths are in the world, as is
    /// the `sag` of a triangle whose diagonal is one cell long.
    pub fn grade_within(&self, tolerance: f64, sag: f64, scale: &Scale) -> (usize, f64) {
        let error = |grade: usize| {
            let Grade { error, span_squared, .. } = self.grades[grade];
            f64::from(error) * scale.height_unit + f64::from(span_squared) * sag
        };
        let grade =
            (0..self.grades.len()).find(|&grade| error(grade) <= tolerance).unwrap_or(self.grades.len() - 1);
        (grade, error(grade))
    }
}

impl Grade {
    pub fn triangles(&self) -> usize {
        self.ground.len() + self.skirts.iter().map(Vec::len).sum::<usize>()
    }
}

/// What is worked out once for a point, and not again for each of its triangles.
#[derive(Clone, Copy)]
struct Point {
    position: UVec2,
    place: Vec2,
    vertex: u16,
    extent: Extent,
    /// Its square in Z order, of 16 by 16.
    square: u8,
    /// A bit for each [`Side`] with a skirt that it lies on.
    sides: u8,
}

/// Adds grades to a mesh, from the coarsest on.
pub(crate) struct Mesher<'a> {
    surface: Surface<'a>,
    slack: f32,
    parts: Parts,
    /// The map's rim gets no skirt.
    skirted: Vec<Side>,
    /// The irregular mesh, once it is begun, and its points.
    greedy: Option<(GreedyMesh<'a>, Vec<Point>)>,
    /// One more than the number of the vertex at each index of the patch, or 0. It has a border, for the hems.
    numbers: Grid<u16>,
    pub mesh: GradedMesh,
}

impl<'a> Mesher<'a> {
    pub fn new(patch: &'a Patch, map_cells: UVec2) -> Self {
        let Patch { region, stride, .. } = *patch;
        let on_rim = |side: &Side| side.holds(region.first, map_cells) || side.holds(region.last, map_cells);
        Self {
            surface: patch.surface(),
            slack: patch.unmeasured_error(),
            parts: Parts::new(region.cells()),
            skirted: Side::ALL.into_iter().filter(|side| !on_rim(side)).collect(),
            greedy: None,
            numbers: Grid::filled(patch.heights.size() + 2, 0),
            mesh: GradedMesh {
                vertices: Vec::new(),
                grades: Vec::new(),
                region,
                stride,
                base_height: patch.range.low,
            },
        }
    }

    /// Of the finest grade so far.
    pub fn ground_triangles(&self) -> usize {
        self.mesh.grades.last().map_or(0, |finest| finest.ground.len())
    }

    /// Of the finest grade so far.
    pub fn error(&self) -> f32 {
        self.mesh.grades.last().map_or(f32::INFINITY, |finest| finest.error)
    }

    /// Adds an irregular grade within `error`. False if that would be the same as the last. A mesh finer than the
    /// patch's slack gains less than a split, so twice the slack is the least.
    pub fn add_within(&mut self, error: f32) -> bool {
        let (mut greedy, mut points) =
            self.greedy.take().unwrap_or_else(|| (GreedyMesh::new(self.surface), Vec::new()));
        let error = greedy.refine((error - self.slack).max(self.slack), MOST_TRIANGLES);
        let new = &greedy.points()[points.len()..];
        let is_finer = !new.is_empty();
        if is_finer {
            points.extend(new.iter().map(|&position| self.point(position)));
            self.add_grade(&points, greedy.triangles(), error + self.slack);
        }
        self.greedy = Some((greedy, points));
        is_finer
    }

    /// Adds ever finer grades until one is within `error` or has `enough` triangles, or the slack is reached.
    pub fn add_finer(&mut self, error: f32, enough: usize) {
        const STEP: f32 = 0.75;
        while self.ground_triangles() < enough
            && self.error() > error.max(2.01 * self.slack)
            && self.add_within(STEP * self.error())
        {}
    }

    /// Adds a regular grade of up to `cells` on a side. It is exact if the patch has no more.
    pub fn add_grid(&mut self, cells: u32) {
        let positions = self.grid(cells);
        let (size, points) =
            (positions.size(), Vec::from_iter(positions.values().iter().map(|&at| self.point(at))));
        let triangles = grid_triangles(size - 1).map(|corners| corners.map(|at| at.y * size.x + at.x));
        self.add_grade(&points, &Vec::from_iter(triangles), self.grid_error(cells));
    }

    /// The error that such a grade has.
    pub fn grid_error(&self, cells: u32) -> f32 {
        let positions = self.grid(cells);
        let triangles = grid_triangles(positions.size() - 1).map(|corners| corners.map(|at| positions[at]));
        let is_exact = positions.size() == self.surface.heights.size();
        self.slack + if is_exact { 0.0 } else { deviation::of_mesh(self.surface, triangles) }
    }

    fn grid(&self, cells: u32) -> Grid<UVec2> {
        let last = self.surface.heights.size() - 1;
        let step = last.max_element().div_ceil(cells);
        Grid::from_fn(tile_count(last, step) + 1, |at| self.surface.position(at * step))
    }

    fn add_grade(&mut self, points: &[Point], triangles: &[[u32; 3]], error: f32) {
        // A counting sort brings neighbours together, for the GPU's vertex cache.
        let mut places = [0; 256];
        triangles.iter().for_each(|&[a, ..]| places[usize::from(points[a as usize].square)] += 1);
        places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
        let mut span_squared: f32 = 0.0;
        let (mut ground, mut skirts) = (vec![Face::default(); triangles.len()], <[Vec<Face>; 4]>::default());
        for &[a, b, c] in triangles {
            let (a, b, c) = (&points[a as usize], &points[b as usize], &points[c as usize]);
            let (place, parts) =
                (&mut places[usize::from(a.square)], a.extent.union(b.extent).union(c.extent).parts());
            ground[*place] = Face { corners: [a.vertex, b.vertex, c.vertex], parts };
            *place += 1;
            let span = a.place.max(b.place).max(c.place) - a.place.min(b.place).min(c.place);
            span_squared = span_squared.max(span.length_squared());
            if a.sides | b.sides != 0 {
                for (from, to) in
                    [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from.sides & to.sides != 0)
                {
                    let side = Side::ALL[(from.sides & to.sides).trailing_zeros() as usize];
                    skirts[side as usize].extend(self.skirt(from, to, side));
                }
            }
        }
        let span_squared = if span_squared <= 2.0 { 0.0 } else { span_squared };
        let parts_of = |[a, b, c, d]: &[Face; 4]| a.parts | b.parts | c.parts | d.parts;
        let parts_of_fours = ground.as_chunks().0.iter().map(parts_of).collect();
        self.mesh.grades.push(Grade { error, span_squared, ground, parts_of_fours, skirts });
    }

    /// The two triangles that hang from an edge.
    fn skirt(&mut self, from: &Point, to: &Point, side: Side) -> [Face; 2] {
        let [from_hem, to_hem] = [from, to].map(|point| self.vertex(point.position, side.outward()));
        let parts = from.extent.union(to.extent).parts();
        [[to.vertex, from.vertex, from_hem], [to.vertex, from_hem, to_hem]]
            .map(|corners| Face { corners, parts })
    }

    fn point(&mut self, position: UVec2) -> Point {
        let extent = self.surface.extent;
        let sides = self.skirted.iter().filter(|side| side.holds(position, extent));
        Point {
            position,
            place: position.as_vec2(),
            sides: sides.map(|&side| 1 << side as u8).sum(),
            vertex: self.vertex(position, IVec2::ZERO),
            extent: self.parts.extent(position),
            square: z_order(position / (extent / 16 + 1)) as u8,
        }
    }

    /// The number of the vertex at a position, or of the hem one step `outward` from it.
    fn vertex(&mut self, position: UVec2, outward: IVec2) -> u16 {
        let (index, GradedMesh { vertices, base_height, .. }) =
            (self.surface.index(position), &mut self.mesh);
        let sample = (index + 1).wrapping_add_signed(outward);
        if self.numbers[sample] == 0 {
            let place = position.as_vec2() / self.surface.stride as f32 + outward.as_vec2();
            vertices.push(NodeVertex(Vec3::new(
                place.x,
                self.surface.heights[index] - *base_height,
                place.y,
            )));
            self.numbers[sample] = vertices.len() as u16;
        }
        self.numbers[sample] - 1
    }
}
