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
use crate::terrain::{Change, Grid, Region, Terrain, VoidMask, Wait, coordinates};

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
    /// What it takes of the budget.
    fn bytes(lattice: Lattice, device: &Capabilities) -> u64;
    fn new(gpu: &Gpu, grid: Sampled) -> Result<Self, GlError>;
    fn draw<'a>(&'a self, attributes: &mut Attributes<'a>) -> Result<(), GlError>;
    /// Sends again the positions of some rows of the lattice.
    fn refresh(&mut self, grid: Sampled, rows: Region) -> Result<(), GlError>;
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

    /// The triangles of a rectangle of points that are not cut out, and their number.
    pub fn triangles(self, points: Region) -> (impl Iterator<Item = [UVec2; 3]> + Clone, u64) {
        let all =
            grid_triangles(points.cells()).map(move |corners| corners.map(|corner| points.first + corner));
        let kept = all.filter(move |&corners| Fate::of(corners, |point| self.is_gap(point)) == Fate::Kept);
        let cells = points.cells().as_u64vec2().element_product();
        let count = if self.has_gaps() { kept.clone().count() as u64 } else { 2 * cells };
        (kept, count)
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
        let (points, count) = points_of(Region { first, last });
        positions.overwrite(
            ((first.y - band.first.y) * (band.cells().x + 1)) as usize,
            &self.positions(points, count)?,
        )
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

/// The points of a rectangle row by row, and their number.
pub(super) fn points_of(band: Region) -> (impl Iterator<Item = UVec2> + Clone, u64) {
    let size = band.cells() + 1;
    (coordinates(size).map(move |at| band.first + at), size.as_u64vec2().element_product())
}

pub(super) struct FullGrid<G> {
    lattice: Lattice,
    gaps: Option<VoidMask>,
    outline: Vec<OutlineEdge>,
    geometry: G,
    wire: Vec<WireBand>,
    detail: Detail,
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
        let stepped =
            |step| (Lattice::every(step, map_cells), Detail::Step(step.saturating_mul(context.thinning)));
        let build = |(lattice, detail)| build(context, lattice, detail);
        match context.settings.resolution {
            Resolution::Step(step) if !step.get().is_multiple_of(context.thinning) => {
                Err(RenderError::Unsupported {
                    mode: context.settings.mode,
                    reason: "it draws this streamed land from an overview, which lacks the samples of that step",
                })
            }
            Resolution::Step(step) => build(stepped(step.get() / context.thinning)),
            Resolution::Triangles(wanted) => {
                let cells = GridStrip::with_triangles(wanted).size() - 1;
                build((Lattice::dividing(cells, map_cells), Detail::Resampled))
            }
            Resolution::Fit => {
                // The mode that needs most memory sets the step for all three, so that they can be compared.
                let coarsest = map_cells.max_element();
                let fits = |&step: &u32| {
                    let lattice = stepped(step).0;
                    unindexed_bytes(lattice) + wire_bytes(context, lattice) <= context.room()
                };
                let wanted = context.settings.min_step.div_ceil(context.thinning).min(coarsest);
                let mut fitting = (1..coarsest).find(fits).unwrap_or(coarsest);
                loop {
                    let step = fitting.max(wanted);
                    match build(stepped(step)) {
                        Err(RenderError::Gl(GlError::OutOfMemory)) if step < coarsest => {
                            fitting = step + step.div_ceil(4)
                        }
                        built => break Ok(Self { fitting_step: Some(fitting * context.thinning), ..built? }),
                    }
                }
            }
        }
    }
}

fn wire_bands(context: &ModeContext, lattice: Lattice) -> impl Iterator<Item = Region> {
    (context.settings.shade == Shade::Wire).then(|| lattice.bands(U16_VERTICES)).into_iter().flatten()
}

/// Six vertices a cell.
pub(super) fn unindexed_bytes(lattice: Lattice) -> u64 {
    6 * lattice.cells.as_u64vec2().element_product() * VERTEX_BYTES
}

fn wire_bytes(context: &ModeContext, lattice: Lattice) -> u64 {
    const WIRE_POINT_BYTES: usize = size_of::<Position>() + 3 * size_of::<[u16; 2]>();
    let wire_points: u64 = wire_bands(context, lattice).map(|band| points_of(band).1).sum();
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
    let wire = wire_bands(context, lattice).map(|band| {
        let (points, count) = points_of(band);
        let number = |point: UVec2| (point.y * (band.cells().x + 1) + point.x) as u16;
        let is_on_land = |ends: &[UVec2; 2]| !ends.iter().any(|&end| grid.is_gap(band.first + end));
        let lines: Vec<u16> = grid_edges(band.cells()).filter(is_on_land).flatten().map(number).collect();
        Ok(WireBand {
            region: band,
            positions: VertexBuffer::new(&context.gpu, &grid.positions(points, count)?, Usage::Static)?,
            lines: IndexBuffer::new(&context.gpu, &lines, Usage::Static)?,
        })
    });
    let geometry = G::new(&context.gpu, grid)?;
    let wire = wire.collect::<Result<_, GlError>>()?;
    Ok(FullGrid { lattice, outline: grid.outline(), gaps, geometry, wire, detail, fitting_step: None })
}

impl<G: Geometry> Technique for FullGrid<G> {
    fn select(&mut self, _: &ModeContext, _: &View, _: Wait) -> Result<Detail, RenderError> {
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
        Ok(self
            .wire
            .iter_mut()
            .try_for_each(|band| grid.refresh_band(&mut band.positions, band.region, rows))?)
    }
}
