//! One mesh for a whole terrain, to hand to another program: an open sheet, or a closed solid.

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};

use super::greedy::GreedyMesh;
use crate::terrain::{Grid, Surface, Terrain, VoidMask};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ModelShape {
    Sheet,
    /// The land with walls and a flat floor, so that every edge has two triangles.
    Solid(Base),
}

/// What a solid's land stands on, in world units.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Base {
    pub top: f64,
    pub thickness: f64,
}

/// Triangles in the world, anticlockwise seen from outside.
pub(crate) struct Model {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The greatest vertical distance from the full-resolution surface, in world units.
    pub error: f64,
    /// The size of the whole map, across and down.
    extent: DVec2,
}

impl ModelShape {
    pub fn fewest_triangles(self) -> usize {
        2 + 4 * self.triangles_a_rim_point()
    }

    /// A solid has two triangles of wall and one of floor for each point on its rim.
    fn triangles_a_rim_point(self) -> usize {
        if self == Self::Sheet { 0 } else { 3 }
    }
}

impl Model {
    /// Refines until the error is within `tolerance`, or the whole shape has about `max_triangles`; never
    /// more. A sheet leaves out the gaps, and a solid drops them to its base. `report` hears the share that is done.
    pub fn new(
        terrain: &Terrain,
        shape: ModelShape,
        tolerance: f64,
        max_triangles: usize,
        report: impl Fn(f64),
    ) -> Self {
        let heights = terrain.heights();
        let scale = terrain.scale();
        let bounds = terrain.bounds();
        let mesh = |heights| Self::of(terrain, heights, shape, tolerance, max_triangles, &report);
        let Some(gaps) = terrain.gaps.as_deref() else { return mesh(heights) };
        // A cliff that the tolerance cannot hide makes the mesh follow the outline.
        let level = scale.stored_height(match shape {
            ModelShape::Solid(base) => base.top,
            ModelShape::Sheet => bounds.min.y - bounds.size().max_element() - 4.0 * tolerance,
        });
        let sunk = Grid::from_fn(heights.size(), |at| if gaps.contains(at) { level } else { heights[at] });
        let model = mesh(&sunk);
        match shape {
            ModelShape::Solid(_) => model,
            ModelShape::Sheet if model.error <= tolerance => model.without(gaps, terrain, |corners| corners),
            // Too few triangles for the outline are better spent on the land.
            ModelShape::Sheet => mesh(heights).without(gaps, terrain, |[a, b, c]| [(a + b + c) / 3.0; 3]),
        }
    }

    /// Leaves out each triangle that has any of its `tested` points in a gap.
    fn without(self, gaps: &VoidMask, terrain: &Terrain, tested: impl Fn([DVec3; 3]) -> [DVec3; 3]) -> Self {
        let is_in_gap =
            |point: DVec3| gaps.contains((point.xz() / terrain.scale().spacing).round().as_uvec2());
        let is_kept = |triangle: &[u32; 3]| {
            !tested(triangle.map(|index| self.positions[index as usize])).into_iter().any(is_in_gap)
        };
        let mut positions = Vec::new();
        let mut new_indices = vec![None; self.positions.len()];
        let mut renumber = |index: u32| {
            *new_indices[index as usize].get_or_insert_with(|| {
                positions.push(self.positions[index as usize]);
                positions.len() as u32 - 1
            })
        };
        let triangles = self
            .triangles
            .iter()
            .copied()
            .filter(is_kept)
            .map(|triangle| triangle.map(&mut renumber))
            .collect();
        Self { positions, triangles, ..self }
    }

    /// Meshes a terrain with no regard to gaps. `heights` stand in for the terrain's own.
    fn of(
        terrain: &Terrain,
        heights: &Grid<f32>,
        shape: ModelShape,
        tolerance: f64,
        max_triangles: usize,
        report: impl Fn(f64),
    ) -> Self {
        let scale = terrain.scale();
        let tolerance = ((tolerance / scale.height_unit) as f32).next_down().max(0.0);
        let relief = terrain.range().high - terrain.range().low;
        let max_triangles = max_triangles.min(8 * terrain.heights().values().len());
        // Flips need the final error to be known beforehand, and under a budget of triangles it is not.
        let mut mesh = GreedyMesh::new(Surface::new(heights, 1, terrain.cells()), None).for_export();
        // The mesh is refined in stages that each spend half of what is left: errors between samples show only at the
        // end of one, and nobody knows beforehand how many points will fall on the rim.
        let error = loop {
            let before = mesh.triangles().len();
            let extra = shape.triangles_a_rim_point();
            let room =
                max_triangles.saturating_sub(before + extra * rim(mesh.points(), terrain.cells()).len());
            let affordable = room / (1 + extra);
            let stage = (affordable / 2).clamp(2, before.max(1 << 14)).min(affordable);
            let error = mesh.refine(tolerance, before + stage);
            if error <= tolerance || mesh.triangles().len() == before {
                break error;
            }
            let by_error = (relief / error).log(relief / tolerance);
            report((before as f64 / max_triangles as f64).max(by_error.into()));
        };
        let place = |&point: &UVec2| scale.to_world(point.as_dvec2(), heights[point]);
        let mut model = Self {
            positions: mesh.points().iter().map(place).collect(),
            triangles: mesh.triangles().to_vec(),
            error: f64::from(error) * scale.height_unit,
            extent: terrain.bounds().max.xz(),
        };
        if let ModelShape::Solid(Base { top, thickness }) = shape {
            model.close(
                &rim(mesh.points(), terrain.cells()),
                terrain.bounds().centre().with_y(top - thickness),
            );
        }
        model
    }

    /// The lowest and the highest corner of the box round the model.
    pub fn bounds(&self) -> (DVec3, DVec3) {
        let widen = |(min, max): (DVec3, DVec3), &at: &DVec3| (min.min(at), max.max(at));
        self.positions.iter().fold((DVec3::INFINITY, DVec3::NEG_INFINITY), widen)
    }

    /// Unit normals of the vertices, with each triangle counting by its area.
    pub fn normals(&self) -> Vec<Vec3> {
        let mut sums = vec![DVec3::ZERO; self.positions.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|index| self.positions[index as usize]);
            let normal_times_area = (b - a).cross(c - a);
            for &index in triangle {
                sums[index as usize] += normal_times_area;
            }
        }
        sums.into_iter().map(|sum| sum.normalize_or(DVec3::Y).as_vec3()).collect()
    }

    /// From (0, 0) in the north-west to (1, 1) in the south-east.
    pub fn texture_coordinates(&self) -> impl Iterator<Item = Vec2> {
        self.positions.iter().map(|position| (position.xz() / self.extent).as_vec2())
    }

    /// Hangs a wall from the rim, and joins its foot to the centre of the floor.
    fn close(&mut self, rim: &[u32], floor_centre: DVec3) {
        let centre = self.positions.len() as u32;
        self.positions.push(floor_centre);
        for (index, &top) in rim.iter().enumerate() {
            let next = (index + 1) % rim.len();
            let [foot, next_foot] = [index, next].map(|index| centre + 1 + index as u32);
            self.positions.push(self.positions[top as usize].with_y(floor_centre.y));
            self.triangles.extend([
                [top, foot, next_foot],
                [top, next_foot, rim[next]],
                [centre, next_foot, foot],
            ]);
        }
    }
}

/// The indices of the points on the map's edge, anticlockwise seen from above.
fn rim(points: &[UVec2], last: UVec2) -> Vec<u32> {
    let distance_round = |UVec2 { x, y }: UVec2| {
        if x == 0 || y == last.y {
            Some(x + y)
        } else {
            (x == last.x || y == 0).then(|| 2 * last.element_sum() - x - y)
        }
    };
    let mut rim: Vec<_> =
        (0..).zip(points).filter_map(|(index, &point)| Some((distance_round(point)?, index))).collect();
    rim.sort_unstable();
    rim.into_iter().map(|(_, index)| index).collect()
}
