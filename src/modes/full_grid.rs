//! What `arrays`, `triangles` and `strip` share: one grid over the whole map, drawn whole in every frame.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::bake::Shade;
use crate::gl::{
    Attribute, Attributes, Capabilities, GlError, Gpu, IndexBuffer, Scalar, Usage, Vertex, VertexBuffer,
};
use crate::lod::View;
use crate::mesh::{Fate, GridStrip, Lattice, OutlineEdge, grid_edges, grid_triangles};
use crate::render::{Detail, ModeContext, ModeShader, Pass, RenderError, Resolution, Technique};
use crate::terrain::{Change, Grid, Region, Terrain, VoidMask, coordinates};

/// Column, height and row.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Position(Vec3);

/// From 0 to 1 over the map.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct TextureCoordinates(Vec2);

impl Vertex for Position {
    const ATTRIBUTES: &[Attribute] = &[Attribute::new("a_position", 0, Scalar::F32, 3, 0)];
}

impl Vertex for TextureCoordinates {
    const ATTRIBUTES: &[Attribute] = &[Attribute::new("a_texture_coordinates", 1, Scalar::F32, 2, 0)];
}

pub(super) const VERTEX_BYTES: u64 = (size_of::<Position>() + size_of::<TextureCoordinates>()) as u64;
pub(super) const U16_VERTICES: u32 = 1 << 16;

pub(super) const SHADER: ModeShader = ModeShader {
    vertex: include_str!("../../shaders/full_grid.vert"),
    attributes: &[Position::ATTRIBUTES, TextureCoordinates::ATTRIBUTES],
};

/// One way of handing a grid to GL.
pub(super) trait Geometry: Sized {
    /// What a grid on this lattice takes of the budget.
    fn bytes(lattice: Lattice, device: &Capabilities) -> u64;
    fn new(gpu: &Gpu, grid: Sampled) -> Result<Self, GlError>;
    fn draw<'a>(&'a self, attributes: &mut Attributes<'a>) -> Result<(), GlError>;
    /// Sends again the positions of some rows of the lattice.
    fn refresh(&mut self, grid: Sampled, rows: Region) -> Result<(), GlError>;
    /// What the vertices take of the program's own memory.
    fn client_bytes(&self) -> u64 {
        0
    }
}

/// A terrain at the points of a lattice.
#[derive(Clone, Copy)]
pub(super) struct Sampled<'a> {
    terrain: &'a Terrain,
    pub lattice: Lattice,
    /// Which of the points are in a gap, if the map has any.
    gaps: Option<&'a VoidMask>,
}

impl Sampled<'_> {
    pub fn has_gaps(self) -> bool {
        self.gaps.is_some()
    }

    fn is_gap(self, point: UVec2) -> bool {
        self.gaps.is_some_and(|gaps| gaps.contains(point))
    }

    /// The triangles of a rectangle of points that are not cut out.
    pub fn triangles(self, points: Region) -> impl Iterator<Item = [UVec2; 3]> {
        let all =
            grid_triangles(points.cells()).map(move |corners| corners.map(|corner| points.first + corner));
        all.filter(move |&corners| Fate::of(corners, |point| self.is_gap(point)) == Fate::Kept)
    }

    /// The number of those triangles.
    pub fn triangle_count(self, points: Region) -> u64 {
        if self.has_gaps() {
            self.triangles(points).count() as u64
        } else {
            2 * points.cells().as_u64vec2().element_product()
        }
    }

    fn outline(self) -> Vec<OutlineEdge> {
        if !self.has_gaps() {
            return Vec::new();
        }
        let in_world = |point| {
            let position = self.lattice.position(point);
            self.terrain.scale().to_world(position, self.terrain.surface().height_at(position) as f32)
        };
        let edge_of = |corners| match Fate::of(corners, |point| self.is_gap(point)) {
            Fate::Edge(ends) => Some(ends.map(in_world)),
            Fate::Kept | Fate::Dropped => None,
        };
        grid_triangles(self.lattice.cells).filter_map(edge_of).collect()
    }

    pub fn positions(
        self,
        points: impl Iterator<Item = UVec2>,
        count: u64,
    ) -> Result<Vec<Position>, GlError> {
        let surface = self.terrain.surface();
        let positions = points.map(|point| self.lattice.position(point));
        gather(positions.map(|at| Position(at.extend(surface.height_at(at)).xzy().as_vec3())), count)
    }

    pub fn texture_coordinates(
        self,
        points: impl Iterator<Item = UVec2>,
        count: u64,
    ) -> Result<Vec<TextureCoordinates>, GlError> {
        let cells = self.terrain.cells().as_dvec2();
        gather(
            points.map(|point| TextureCoordinates((self.lattice.position(point) / cells).as_vec2())),
            count,
        )
    }

    /// Sends again those of `rows` that a buffer of a band's points has.
    pub fn refresh_band(
        self,
        positions: &mut VertexBuffer<Position>,
        band: Region,
        rows: Region,
    ) -> Result<(), GlError> {
        if !band.touches(rows) {
            return Ok(());
        }
        let first = band.first.with_y(rows.first.y).max(band.first);
        let last = band.last.with_y(rows.last.y).min(band.last);
        let changed = Region { first, last };
        let points_before = (first.y - band.first.y) * (band.cells().x + 1);
        positions
            .overwrite(points_before as usize, &self.positions(points_of(changed), point_count(changed))?)
    }
}

/// The points of a lattice that have a sample in a gap beside them. `None` if the map has no gaps.
fn gaps_at_points(terrain: &Terrain, lattice: Lattice) -> Option<VoidMask> {
    let gaps = terrain.gaps.as_ref()?;
    let flags = Grid::from_fn(lattice.cells + 1, |point| {
        let position = lattice.position(point);
        let round = Region { first: position.as_uvec2(), last: position.ceil().as_uvec2() };
        round.corners().into_iter().any(|sample| gaps.contains(sample))
    });
    Some(VoidMask::from_flags(&flags))
}

/// Collects `count` items, or says that there is no memory for them.
pub(super) fn gather<T>(items: impl Iterator<Item = T>, count: u64) -> Result<Vec<T>, GlError> {
    let mut gathered = Vec::new();
    let count = usize::try_from(count).map_err(|_| GlError::OutOfMemory)?;
    gathered.try_reserve_exact(count).map_err(|_| GlError::OutOfMemory)?;
    items.for_each(|item| gathered.push(item));
    Ok(gathered)
}

/// The points of a rectangle, row by row.
pub(super) fn points_of(band: Region) -> impl Iterator<Item = UVec2> {
    coordinates(band.cells() + 1).map(move |at| band.first + at)
}

pub(super) fn point_count(band: Region) -> u64 {
    (band.cells() + 1).as_u64vec2().element_product()
}

pub(super) struct FullGrid<G> {
    lattice: Lattice,
    gaps: Option<VoidMask>,
    outline: Vec<OutlineEdge>,
    geometry: G,
    wire: Vec<WireBand>,
    detail: Detail,
    /// The least step that fits the budget, if the step was chosen by that.
    fitting_step: Option<u32>,
}

/// Some of the grid's edges, for wire shading.
struct WireBand {
    region: Region,
    positions: VertexBuffer<Position>,
    lines: IndexBuffer,
}

impl<G: Geometry> FullGrid<G> {
    pub fn new(context: &ModeContext) -> Result<Self, RenderError> {
        let map_cells = context.terrain()?.cells();
        match context.settings.resolution {
            Resolution::Step(step) if !step.get().is_multiple_of(context.thinning) => {
                Err(RenderError::Unsupported {
                    mode: context.settings.mode,
                    reason: "it draws this streamed land from an overview, which lacks the samples of that step",
                })
            }
            Resolution::Step(step) => Self::with_step(context, map_cells, step.get() / context.thinning),
            Resolution::Triangles(wanted) => {
                let cells = GridStrip::with_triangles(wanted).size() - 1;
                build(context, Lattice::dividing(cells, map_cells), Detail::Resampled)
            }
            Resolution::Fit => Self::fitting(context, map_cells),
        }
    }

    /// `step` counts the samples of the terrain in memory, which may be an overview of streamed land.
    fn with_step(context: &ModeContext, map_cells: UVec2, step: u32) -> Result<Self, RenderError> {
        build(context, Lattice::every(step, map_cells), Detail::Step(step.saturating_mul(context.thinning)))
    }

    /// The finest grid that fits the budget, and for which the driver has the memory.
    fn fitting(context: &ModeContext, map_cells: UVec2) -> Result<Self, RenderError> {
        // The mode that needs most memory sets the step for all three, so that they can be compared.
        let fits = |&step: &u32| {
            let lattice = Lattice::every(step, map_cells);
            unindexed_bytes(lattice) + wire_bytes(context, lattice) <= context.room()
        };
        let coarsest = map_cells.max_element();
        let wanted = context.settings.min_step.div_ceil(context.thinning).min(coarsest);
        let mut fitting = (1..coarsest).find(fits).unwrap_or(coarsest);
        loop {
            let step = fitting.max(wanted);
            match Self::with_step(context, map_cells, step) {
                Err(RenderError::Gl(GlError::OutOfMemory)) if step < coarsest => {
                    fitting = step + step.div_ceil(4)
                }
                built => return Ok(Self { fitting_step: Some(fitting * context.thinning), ..built? }),
            }
        }
    }
}

impl WireBand {
    fn new(gpu: &Gpu, grid: Sampled, region: Region) -> Result<Self, GlError> {
        let number = |point: UVec2| (point.y * (region.cells().x + 1) + point.x) as u16;
        let is_on_land = |ends: &[UVec2; 2]| !ends.iter().any(|&end| grid.is_gap(region.first + end));
        let lines: Vec<u16> = grid_edges(region.cells()).filter(is_on_land).flatten().map(number).collect();
        Ok(Self {
            region,
            positions: VertexBuffer::new(
                gpu,
                &grid.positions(points_of(region), point_count(region))?,
                Usage::Static,
            )?,
            lines: IndexBuffer::new(gpu, &lines, Usage::Static)?,
        })
    }
}

/// The bands of the wireframe. There are none in any other shading.
fn wire_bands(context: &ModeContext, lattice: Lattice) -> impl Iterator<Item = Region> {
    (context.settings.shade == Shade::Wire).then(|| lattice.bands(U16_VERTICES)).into_iter().flatten()
}

/// The bytes of a grid with six vertices a cell.
pub(super) fn unindexed_bytes(lattice: Lattice) -> u64 {
    6 * lattice.cells.as_u64vec2().element_product() * VERTEX_BYTES
}

fn wire_bytes(context: &ModeContext, lattice: Lattice) -> u64 {
    const WIRE_POINT_BYTES: usize = size_of::<Position>() + 3 * size_of::<[u16; 2]>();
    let wire_points: u64 = wire_bands(context, lattice).map(point_count).sum();
    wire_points * WIRE_POINT_BYTES as u64
}

fn build<G: Geometry>(
    context: &ModeContext,
    lattice: Lattice,
    detail: Detail,
) -> Result<FullGrid<G>, RenderError> {
    context.admit(G::bytes(lattice, context.gpu.capabilities()) + wire_bytes(context, lattice))?;
    let terrain = context.terrain()?;
    let gaps = gaps_at_points(&terrain, lattice);
    let grid = Sampled { terrain: &terrain, lattice, gaps: gaps.as_ref() };
    let wire = wire_bands(context, lattice).map(|band| WireBand::new(&context.gpu, grid, band));
    let geometry = G::new(&context.gpu, grid)?;
    let wire = wire.collect::<Result<_, GlError>>()?;
    Ok(FullGrid { lattice, outline: grid.outline(), gaps, geometry, wire, detail, fitting_step: None })
}

impl<G: Geometry> Technique for FullGrid<G> {
    fn select(&mut self, _: &ModeContext, _: &View) -> Result<Detail, RenderError> {
        Ok(self.detail)
    }

    fn draw<'a>(&'a self, _: &ModeContext, pass: &mut Pass<'a>) -> Result<(), GlError> {
        pass.place_map(pass.map_cells());
        pass.set_level(0);
        self.geometry.draw(&mut pass.attributes)?;
        pass.attributes.disable();
        for band in &self.wire {
            pass.attributes.point(&band.positions);
            pass.draw_lines(&band.lines, 0..band.lines.len(), 0, None)?;
        }
        Ok(())
    }

    fn add_outline(&self, outline: &mut Vec<OutlineEdge>) {
        outline.extend(&self.outline);
    }

    fn fitting_step(&self) -> Option<u32> {
        self.fitting_step
    }

    fn client_bytes(&self) -> u64 {
        self.geometry.client_bytes()
    }

    fn coarse_height_at(&self, context: &ModeContext, place: glam::DVec2) -> Option<f64> {
        let terrain = context.terrain().ok()?;
        let scale = terrain.scale();
        let position = terrain.scale().position_on(terrain.cells(), place)?;
        Some(scale.height_offset + scale.height_unit * self.lattice.height_at(terrain.surface(), position))
    }

    fn invalidate(&mut self, context: &ModeContext, change: &Change) -> Result<(), RenderError> {
        let terrain = context.terrain()?;
        let grid = Sampled { terrain: &terrain, lattice: self.lattice, gaps: self.gaps.as_ref() };
        let rows = self.lattice.rows_over(change.region);
        self.outline = grid.outline();
        self.geometry.refresh(grid, rows)?;
        for band in &mut self.wire {
            grid.refresh_band(&mut band.positions, band.region, rows)?;
        }
        Ok(())
    }
}
