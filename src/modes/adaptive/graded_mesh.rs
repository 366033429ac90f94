//! The meshes of one adaptive node: several grades of detail that share their vertices, each with skirts.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2, Vec2, Vec3};

use super::parts::{Extent, PartSet, Parts};
use crate::gl::{Attribute, Scalar, Vertex};
use crate::mesh::{Cutter, GreedyMesh, OutlineEdge, Side, deviation, grid_triangles, z_order};
use crate::terrain::{Coverage, Grid, Patch, Region, Scale, Surface, tile_count};

/// Keeps indices within 16 bits, skirts included. Land too rough for it gets a larger error, and splits sooner.
pub(super) const MAX_TRIANGLES: usize = 4096;

/// A hem leans out fully unless the ground rises from the border by more than this slope. In a steeper pit it would come
/// under ground that is far higher than the border it hangs from.
const STEEPEST_FULL_LEAN: f64 = 2.0;
/// Some lean is left, since that marks a hem.
const MIN_LEAN_SHARE: f64 = 1.0 / 64.0;

/// Its x and z count strides from the node's first sample, and its y counts from `base_height`. The hem of a skirt is up to
/// one stride outside the node: that tells the shader which side it is on, and its share of the skirt's lean.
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
    /// The furthest that the outline of its gaps is from the true one, in world units.
    pub outline_error: f64,
    pub outline: Vec<OutlineEdge>,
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

/// The errors that a mesh may have, in world units.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tolerance {
    pub height: f64,
    pub outline: f64,
}

/// A grade, and how it meets a [`Tolerance`].
#[derive(Clone, Copy)]
pub(crate) struct Fit {
    pub grade: usize,
    /// In height, in world units.
    pub error: f64,
    pub is_within: bool,
}

impl GradedMesh {
    /// The coarsest grade within a tolerance, or else the finest. `sag` is that of a triangle whose diagonal is one cell
    /// long, in the world.
    pub fn grade_within(&self, tolerance: Tolerance, sag: f64, scale: &Scale) -> Fit {
        let fit = |grade: usize| {
            let Grade { error, span_squared, outline_error, .. } = self.grades[grade];
            let error = f64::from(error) * scale.height_unit + f64::from(span_squared) * sag;
            Fit { grade, error, is_within: error <= tolerance.height && outline_error <= tolerance.outline }
        };
        (0..self.grades.len())
            .map(fit)
            .find(|fit| fit.is_within)
            .unwrap_or_else(|| fit(self.grades.len() - 1))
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
    cutter: Option<Cutter<'a>>,
    scale: Scale,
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
    pub fn new(patch: &'a Patch, cutter: Option<Cutter<'a>>, scale: Scale, map_cells: UVec2) -> Self {
        let Patch { region, stride, .. } = *patch;
        let on_rim = |side: &Side| side.holds(region.first, map_cells) || side.holds(region.last, map_cells);
        Self {
            surface: patch.surface(),
            cutter,
            scale,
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

    /// Of the finest grade so far.
    pub fn outline_error(&self) -> f64 {
        self.mesh.grades.last().map_or(f64::INFINITY, |finest| finest.outline_error)
    }

    /// Adds an irregular grade within `error`. False if that would be the same as the last. A mesh finer than the
    /// patch's slack gains less than a split, so twice the slack is the least.
    pub fn add_within(&mut self, error: f32) -> bool {
        let (mut greedy, mut points) = self
            .greedy
            .take()
            .unwrap_or_else(|| (GreedyMesh::round_gaps(self.surface, self.cutter), Vec::new()));
        let error = greedy.refine((error - self.slack).max(self.slack), MAX_TRIANGLES);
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
        let size = positions.size();
        let points = Vec::from_iter(positions.values().iter().map(|&at| self.point(at)));
        let triangles = grid_triangles(size - 1).map(|corners| corners.map(|at| at.y * size.x + at.x));
        self.add_grade(&points, &Vec::from_iter(triangles), self.grid_error(cells));
    }

    /// The error that such a grade has.
    pub fn grid_error(&self, cells: u32) -> f32 {
        let positions = self.grid(cells);
        let triangles = grid_triangles(positions.size() - 1).map(|corners| corners.map(|at| positions[at]));
        let whole = Region::whole(self.surface.extent);
        let is_all_gap = self.cutter.is_some_and(|cutter| cutter.coverage(whole) == Coverage::Void);
        let is_exact = is_all_gap || positions.size() == self.surface.heights.size();
        self.slack + if is_exact { 0.0 } else { deviation::of_mesh(self.surface, triangles) }
    }

    fn grid(&self, cells: u32) -> Grid<UVec2> {
        let last = self.surface.heights.size() - 1;
        let step = last.max_element().div_ceil(cells);
        Grid::from_fn(tile_count(last, step) + 1, |at| self.surface.position(at * step))
    }

    fn add_grade(&mut self, points: &[Point], triangles: &[[u32; 3]], error: f32) {
        let mut outline = Vec::new();
        let mut outline_error = 0.0;
        let mut triangles = Cow::Borrowed(triangles);
        if let Some(cutter) = &self.cutter {
            let positions = |corners: &[u32; 3]| corners.map(|point| points[point as usize].position);
            outline_error = cutter.outline_error(triangles.iter().map(positions));
            triangles.to_mut().retain(|corners| cutter.keeps(positions(corners), &mut outline));
        }
        // A counting sort brings neighbours together, for the GPU's vertex cache.
        let mut places = [0; 256];
        triangles.iter().for_each(|&[a, ..]| places[usize::from(points[a as usize].square)] += 1);
        places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
        let mut span_squared: f32 = 0.0;
        let mut ground = vec![Face::default(); triangles.len()];
        let mut skirts = <[Vec<Face>; 4]>::default();
        for &[a, b, c] in triangles.iter() {
            let a = &points[a as usize];
            let b = &points[b as usize];
            let c = &points[c as usize];
            let place = &mut places[usize::from(a.square)];
            let parts = a.extent.union(b.extent).union(c.extent).parts();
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
        self.mesh.grades.push(Grade {
            error,
            span_squared,
            outline_error,
            outline,
            ground,
            parts_of_fours,
            skirts,
        });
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
        let index = self.surface.index(position);
        let sample = (index + 1).wrapping_add_signed(outward);
        if self.numbers[sample] == 0 {
            let lean = if outward == IVec2::ZERO { Vec2::ZERO } else { self.lean(index, outward) };
            let place = position.as_vec2() / self.surface.stride as f32 + lean;
            let GradedMesh { vertices, base_height, .. } = &mut self.mesh;
            vertices.push(NodeVertex(Vec3::new(
                place.x,
                self.surface.heights[index] - *base_height,
                place.y,
            )));
            self.numbers[sample] = vertices.len() as u16;
        }
        self.numbers[sample] - 1
    }

    /// How far outside the node the hem under an index of its border lies, in strides.
    fn lean(&self, index: UVec2, outward: IVec2) -> Vec2 {
        let Surface { heights, stride, .. } = self.surface;
        let rise =
            f64::from(heights[index.wrapping_add_signed(-outward)] - heights[index]) * self.scale.height_unit;
        let run = (outward.as_dvec2() * self.scale.spacing).length() * f64::from(stride);
        let share = STEEPEST_FULL_LEAN / (rise / run).max(STEEPEST_FULL_LEAN);
        outward.as_vec2() * share.max(MIN_LEAN_SHARE) as f32
    }
}
