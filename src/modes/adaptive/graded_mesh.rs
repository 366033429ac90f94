//! The meshes of one adaptive node: several levels of detail, called *grades*, that share their vertices. Each has
//! skirts.
//!
//! The irregular grades are stages of one [`GreedyMesh`], so each has all the vertices of those before it.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::parts::{Extent, PartSet, Parts};
use crate::gl::{Attribute, Scalar, Vertex};
use crate::mesh::{Cutter, GreedyMesh, OutlineEdge, Side, deviation, grid_triangles, in_cache_order};
use crate::terrain::{Coverage, Grid, Patch, Region, Scale, Surface, thinning_error, tile_count};

/// The most triangles in a grade, which keeps its indices within 16 bits, skirts included. Land too rough for so few
/// gets a larger error, and is split sooner.
pub(super) const MAX_TRIANGLES: usize = 4096;

/// A hem leans out fully unless the ground rises from the border by more than this slope. In a steeper pit it would
/// come under ground that is far higher than the border it hangs from.
const STEEPEST_FULL_LEAN: f64 = 2.0;
/// Every hem leans a little, since lying outside the node is what marks a vertex as a hem.
const MIN_LEAN_SHARE: f64 = 1.0 / 64.0;

/// A vertex's x and z count strides from the node's first sample, and its y counts from `base_height`. The hem of a
/// skirt is up to one stride outside the node: that tells the shader which side it is on, and its share of the skirt's
/// lean.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct NodeVertex(pub Vec3);

impl Vertex for NodeVertex {
    const ATTRIBUTES: &[Attribute] = &[Attribute::new("a_position", 0, Scalar::F32, 3, 0)];
}

pub(crate) struct GradedMesh {
    /// The vertices of coarser grades come first, since a Mali-400 shades every vertex up to the last one used.
    pub vertices: Vec<NodeVertex>,
    /// Coarsest first.
    pub grades: Vec<Grade>,
    /// The samples that the node covers.
    pub region: Region,
    /// The cells to one unit of a vertex's x and z.
    pub stride: u32,
    /// The stored height at which a vertex's y is 0.
    pub base_height: f32,
}

/// One level of detail of a node.
pub(crate) struct Grade {
    /// The furthest that the grade is above or below the full-resolution surface, in stored heights.
    pub error: f32,
    /// The square of the longest diagonal, in cells, of a rectangle round one of its triangles. 0 for the exact grid.
    pub span_squared: f32,
    /// The furthest that the outline of its gaps is from the true one, in world units.
    pub outline_error: f64,
    /// The edges at which its land ends at a gap.
    pub outline: Vec<OutlineEdge>,
    /// The triangles of the land itself, in the order that suits a vertex cache.
    pub ground: Vec<Face>,
    /// For each four faces of the ground, the parts that any of them is in.
    pub parts_of_fours: Vec<PartSet>,
    /// The triangles of the skirt on each [`Side`].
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
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    /// Up or down from the full-resolution surface.
    pub height: f64,
    /// In any direction from the true outline of a gap.
    pub outline: f64,
}

impl Tolerance {
    /// Asks for the finest grade that there is, unless a coarser one has no error.
    pub const EXACT: Self = Self { height: 0.0, outline: 0.0 };
}

/// A grade, and how it meets a [`Tolerance`].
#[derive(Clone, Copy)]
pub(crate) struct Fit {
    pub grade: usize,
    /// The grade's error in height, in world units, with what it misses of the planet's curve.
    pub error: f64,
    pub is_within: bool,
}

impl GradedMesh {
    /// The coarsest grade within a tolerance, or else the finest. `unit_sag` is what a triangle whose diagonal is one
    /// cell long misses of the planet's curve, in world units.
    pub fn grade_within(&self, tolerance: Tolerance, unit_sag: f64, scale: &Scale) -> Fit {
        let fit = |grade: usize| {
            let Grade { error, span_squared, outline_error, .. } = self.grades[grade];
            let error = f64::from(error) * scale.height_unit + f64::from(span_squared) * unit_sag;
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
    /// In cells from the node's first sample.
    position: UVec2,
    /// The position and then its negative, so that one `max` finds all four sides of a rectangle round points.
    reach: Vec4,
    vertex: u16,
    extent: Extent,
    /// A bit for each [`Side`] that the point lies on, if that side has a skirt.
    sides: u8,
}

/// The irregular mesh that is refined from grade to grade.
struct Irregular<'a> {
    greedy: GreedyMesh<'a>,
    /// One for each point of `greedy`, in the same order.
    points: Vec<Point>,
}

/// Adds grades to a mesh, from the coarsest on.
pub(crate) struct Mesher<'a> {
    surface: Surface<'a>,
    cutter: Option<Cutter<'a>>,
    scale: Scale,
    /// How far the patch itself may be from the full-resolution surface. It counts in the error of every grade.
    slack: f32,
    parts: Parts,
    /// The sides that have a skirt: all but those on the map's rim.
    skirted: Vec<Side>,
    /// `None` until the first irregular grade is added.
    irregular: Option<Irregular<'a>>,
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
            irregular: None,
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

    /// The triangles of the finest grade so far, without its skirts.
    pub fn ground_triangles(&self) -> usize {
        self.mesh.grades.last().map_or(0, |finest| finest.ground.len())
    }

    /// The error of the finest grade so far, in stored heights.
    pub fn error(&self) -> f32 {
        self.mesh.grades.last().map_or(f32::INFINITY, |finest| finest.error)
    }

    /// The outline error of the finest grade so far, in world units.
    pub fn outline_error(&self) -> f64 {
        self.mesh.grades.last().map_or(f64::INFINITY, |finest| finest.outline_error)
    }

    /// Adds an irregular grade within `error`, in stored heights. False if it would be the same as the last grade.
    ///
    /// A mesh finer than the patch's slack gains less than a split would, so no grade aims under twice the slack.
    pub fn add_within(&mut self, error: f32) -> bool {
        let Irregular { mut greedy, mut points } = self.irregular.take().unwrap_or_else(|| Irregular {
            greedy: GreedyMesh::new(self.surface, self.cutter),
            points: Vec::new(),
        });
        let error = greedy.refine((error - self.slack).max(self.slack), MAX_TRIANGLES);
        let new = &greedy.points()[points.len()..];
        let is_finer = !new.is_empty();
        if is_finer {
            points.extend(new.iter().map(|&position| self.point(position)));
            self.add_grade(&points, greedy.triangles(), error + self.slack);
        }
        self.irregular = Some(Irregular { greedy, points });
        is_finer
    }

    /// Adds ever finer grades until one is within `error` or has `enough` triangles, or the slack is reached.
    pub fn add_finer(&mut self, error: f32, enough: usize) {
        /// Each grade aims for this share of the last one's error.
        const STEP: f32 = 0.75;
        while self.ground_triangles() < enough && self.error() > error.max(2.01 * self.slack) {
            if !self.add_within(error.max(STEP * self.error())) {
                break;
            }
        }
    }

    /// Adds a regular grade of up to `cells` on a side. It is exact if the patch has no more.
    pub fn add_grid(&mut self, cells: u32) {
        let positions = self.grid(cells);
        let size = positions.size();
        let points = Vec::from_iter(positions.values().iter().map(|&at| self.point(at)));
        let triangles = grid_triangles(size - 1).map(|corners| corners.map(|at| at.y * size.x + at.x));
        self.add_grade(&points, &Vec::from_iter(triangles), self.grid_error(cells));
    }

    /// The error of the grade that [`add_grid`](Self::add_grid) would add, in stored heights.
    pub fn grid_error(&self, cells: u32) -> f32 {
        let Surface { heights, stride, extent, .. } = self.surface;
        let step = self.grid_step(cells);
        let is_all_gap =
            self.cutter.is_some_and(|cutter| cutter.coverage(Region::whole(extent)) == Coverage::Void);
        let measured = if is_all_gap || step == 1 {
            0.0
        } else if extent % (step * stride) == UVec2::ZERO {
            thinning_error(heights, step)
        } else {
            let positions = self.grid(cells);
            let triangles =
                grid_triangles(positions.size() - 1).map(|corners| corners.map(|at| positions[at]));
            deviation::of_mesh(self.surface, triangles)
        };
        self.slack + measured
    }

    /// How many of the patch's cells lie along a cell of a regular grade.
    fn grid_step(&self, cells: u32) -> u32 {
        (self.surface.heights.size() - 1).max_element().div_ceil(cells)
    }

    /// The positions of a regular grade's points.
    fn grid(&self, cells: u32) -> Grid<UVec2> {
        let last = self.surface.heights.size() - 1;
        let step = self.grid_step(cells);
        Grid::from_fn(tile_count(last, step) + 1, |at| self.surface.position(at * step))
    }

    /// Adds a grade whose `triangles` are indices into `points`. It cuts out the gaps, and hangs the skirts.
    fn add_grade(&mut self, points: &[Point], triangles: &[[u32; 3]], error: f32) {
        let mut outline = Vec::new();
        let mut outline_error = 0.0;
        let mut triangles = Cow::Borrowed(triangles);
        if let Some(cutter) = &self.cutter {
            let positions = |corners: &[u32; 3]| corners.map(|point| points[point as usize].position);
            outline_error = cutter.outline_error(triangles.iter().map(positions));
            triangles.to_mut().retain(|corners| cutter.keeps(positions(corners), &mut outline));
        }
        let mut span_squared: f32 = 0.0;
        let mut ground = Vec::with_capacity(triangles.len());
        let mut skirts = <[Vec<Face>; 4]>::default();
        let places = points.iter().map(|point| point.reach.xy());
        in_cache_order(places, &triangles, self.surface.extent.as_vec2(), |[a, b, c]| {
            let a = &points[a as usize];
            let b = &points[b as usize];
            let c = &points[c as usize];
            let parts = a.extent.union(b.extent).union(c.extent).parts();
            ground.push(Face { corners: [a.vertex, b.vertex, c.vertex], parts });
            let reach = a.reach.max(b.reach).max(c.reach);
            let span = reach.xy() + reach.zw();
            span_squared = span_squared.max(span.length_squared());
            // Any edge along a side has `a` or `b` at one end.
            if a.sides | b.sides != 0 {
                self.hang_skirts(a, b, c, &mut skirts);
            }
        });
        // Triangles of one cell are the full-resolution surface, which has no error by definition.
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

    /// Hangs two triangles from each edge of a triangle that lies along a skirted side.
    #[inline(never)]
    fn hang_skirts(&mut self, a: &Point, b: &Point, c: &Point, skirts: &mut [Vec<Face>; 4]) {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let shared_sides = from.sides & to.sides;
            if shared_sides == 0 {
                continue;
            }
            let side = Side::ALL[shared_sides.trailing_zeros() as usize];
            let from_hem = self.vertex(from.position, side.outward());
            let to_hem = self.vertex(to.position, side.outward());
            let parts = from.extent.union(to.extent).parts();
            skirts[side as usize].extend([
                Face { corners: [to.vertex, from.vertex, from_hem], parts },
                Face { corners: [to.vertex, from_hem, to_hem], parts },
            ]);
        }
    }

    fn point(&mut self, position: UVec2) -> Point {
        let extent = self.surface.extent;
        let sides = self.skirted.iter().filter(|side| side.holds(position, extent));
        Point {
            position,
            reach: Vec4::from((position.as_vec2(), -position.as_vec2())),
            sides: sides.map(|&side| 1 << side as u8).sum(),
            vertex: self.vertex(position, IVec2::ZERO),
            extent: self.parts.extent(position),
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
            let height = self.surface.heights[index] - *base_height;
            vertices.push(NodeVertex(Vec3::new(place.x, height, place.y)));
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
