//! Mode 4: tiles whose insides are thinned while their borders stay at full resolution.

mod tile_mesh;

use std::collections::HashMap;

use glam::{DVec2, UVec2};

pub(crate) use self::tile_mesh::TileShape;
use super::cut_blocks::CutBlocks;
use crate::gl::{GlError, Usage, VertexBuffer};
use crate::lod::{Allowance, BlockErrors, Blocks, LevelError, SeenBlock, View};
use crate::mesh::{BLOCK_LEVELS, BLOCK_SIDE, GridVertex, OutlineEdge};
use crate::render::{Detail, ModeContext, Pass, RenderError, Technique, TriangleList};
use crate::terrain::{Change, Grid, Region};

pub(super) struct Tiles {
    /// The meshes for each size of tile, in cells: a whole tile's, and those along the map's edges.
    shapes: HashMap<UVec2, TileShape>,
    /// For each of those sizes, each level's triangles on the GPU.
    levels: HashMap<UVec2, Vec<TriangleList>>,
    blocks: Blocks,
    cut: CutBlocks,
    /// Coarse vertices come first, so a tile holds only as many as it has needed.
    vertices: Grid<Option<VertexBuffer<GridVertex>>>,
    vertex_budget: u64,
    allowance: Allowance,
}

impl Tiles {
    pub fn new(context: &ModeContext) -> Result<Self, RenderError> {
        let ModeContext { gpu, settings, .. } = context;
        let terrain = context.terrain()?;
        let mut shapes = HashMap::new();
        // Every size of tile is found in some corner of the map.
        for at in (Region { first: UVec2::ZERO, last: (terrain.cells() - 1) / BLOCK_SIDE }).corners() {
            let cells = Region::tile(at, BLOCK_SIDE, terrain.cells()).cells();
            shapes.entry(cells).or_insert_with(|| TileShape::new(cells));
        }
        let triangles =
            shapes.values().flat_map(|shape| &shape.levels).map(|level| level.triangles.len()).sum();
        // With room for every tile at its coarsest, some error fits any view.
        let coarsest = |at| {
            shapes[&Region::tile(at, BLOCK_SIDE, terrain.cells()).cells()].levels[BLOCK_LEVELS - 1]
                .point_count
        };
        let least_vertices: usize = terrain.region().tiles(BLOCK_SIDE, terrain.cells()).map(coarsest).sum();
        context.admit(
            TriangleList::bytes(triangles, settings.shade)
                + (least_vertices * size_of::<GridVertex>()) as u64,
        )?;
        let upload = |shape: &TileShape| -> Result<Vec<_>, GlError> {
            shape
                .levels
                .iter()
                .map(|level| TriangleList::new(gpu, &level.triangles, settings.shade, Usage::Static))
                .collect()
        };
        let levels = shapes
            .iter()
            .map(|(&cells, shape)| Ok((cells, upload(shape)?)))
            .collect::<Result<_, GlError>>()?;

        let blocks = Blocks::new(&terrain);
        let vertices = Grid::from_fn(blocks.count(), |_| None);
        let mut tiles = Self {
            shapes,
            levels,
            blocks,
            cut: CutBlocks::default(),
            vertices,
            vertex_budget: context.room(),
            allowance: Allowance::default(),
        };
        tiles.measure(context, terrain.region())?;
        Ok(tiles)
    }

    fn measure(&mut self, context: &ModeContext, samples: Region) -> Result<(), RenderError> {
        let terrain = context.terrain()?;
        self.blocks.measure(&terrain, samples, &context.pool, |region, cutter| {
            let shape = &self.shapes[&region.cells()];
            let outline = cutter.map(|cutter| {
                std::array::from_fn(|level| cutter.outline_error(shape.triangles(level, region.first)))
                    .map(LevelError::unstitched)
            });
            BlockErrors {
                height: shape.errors(terrain.surface(), region.first).map(LevelError::unstitched),
                outline,
            }
        });
        self.cut.invalidate(samples);
        for at in samples.tiles(BLOCK_SIDE, terrain.cells()) {
            self.vertices[at] = None;
        }
        Ok(())
    }

    /// Gives each tile in view the vertices of its level. If there is no room, all others are freed first.
    fn upload_vertices(&mut self, context: &ModeContext) -> Result<(), RenderError> {
        let terrain = context.terrain()?;
        let Self { shapes, blocks, vertices, .. } = self;
        let lacks = |tile: &SeenBlock, held: &Option<VertexBuffer<_>>| {
            held.as_ref().map_or(0, VertexBuffer::len) < points_of(shapes, tile).len()
        };
        let lacking = blocks.seen.iter().filter(|tile| lacks(tile, &vertices[tile.at]));
        let for_lists: u64 = blocks.seen.iter().map(|tile| cut_bytes(context, shapes, tile)).sum();
        let for_vertices: u64 = lacking.map(|tile| vertex_bytes(shapes, tile)).sum();
        if for_lists + for_vertices > context.room() {
            self.cut = CutBlocks::default();
            let mut kept = Grid::from_fn(vertices.size(), |_| None);
            for tile in &blocks.seen {
                kept[tile.at] =
                    vertices[tile.at].take().filter(|held| held.len() == points_of(shapes, tile).len());
            }
            *vertices = kept;
        }
        for tile in &blocks.seen {
            if lacks(tile, &vertices[tile.at]) {
                let samples = points_of(shapes, tile).iter().map(|point| tile.region.first + point);
                let made: Vec<_> =
                    samples.map(|sample| GridVertex::new(sample, terrain.heights()[sample])).collect();
                vertices[tile.at] = Some(VertexBuffer::new(&context.gpu, &made, Usage::Static)?);
            }
        }
        Ok(())
    }
}

/// The points that a tile's level uses.
fn points_of<'a>(shapes: &'a HashMap<UVec2, TileShape>, tile: &SeenBlock) -> &'a [UVec2] {
    let shape = &shapes[&tile.region.cells()];
    &shape.points[..shape.levels[tile.level].point_count]
}

fn vertex_bytes(shapes: &HashMap<UVec2, TileShape>, tile: &SeenBlock) -> u64 {
    (points_of(shapes, tile).len() * size_of::<GridVertex>()) as u64
}

/// The most that a tile's own list of triangles takes, if a gap cuts it.
fn cut_bytes(context: &ModeContext, shapes: &HashMap<UVec2, TileShape>, tile: &SeenBlock) -> u64 {
    if !tile.is_cut() {
        return 0;
    }
    TriangleList::bytes(
        shapes[&tile.region.cells()].levels[tile.level].triangles.len(),
        context.settings.shade,
    )
}

impl Technique for Tiles {
    fn select(&mut self, context: &ModeContext, view: &View) -> Result<Detail, RenderError> {
        self.blocks.cull(view);
        let mut needed = 0;
        let fits = self.allowance.fit(context.settings.error, |pixels| {
            self.blocks.choose_levels(pixels, 0);
            let bytes = |tile| vertex_bytes(&self.shapes, tile) + cut_bytes(context, &self.shapes, tile);
            needed = self.blocks.seen.iter().map(bytes).sum();
            needed <= self.vertex_budget
        });
        if !fits {
            self.vertices.values_mut().fill_with(|| None);
            return Err(context.over_budget(needed));
        }
        self.upload_vertices(context)?;
        self.cut.update(
            context,
            &self.blocks.seen,
            |tile| self.shapes[&tile.region.cells()].levels[tile.level].triangles.clone(),
            |tile, vertex| tile.region.first + points_of(&self.shapes, tile)[usize::from(vertex)],
        )?;
        Ok(context.detail(self.blocks.error()))
    }

    fn add_outline(&self, outline: &mut Vec<OutlineEdge>) {
        self.cut.add_outline(outline);
    }

    fn invalidate(&mut self, context: &ModeContext, change: &Change) -> Result<(), RenderError> {
        self.measure(context, change.region)
    }

    fn draw<'a>(&'a self, _: &ModeContext, pass: &mut Pass<'a>) -> Result<(), GlError> {
        pass.place_map(DVec2::ONE);
        for tile in &self.blocks.seen {
            let Some(vertices) = &self.vertices[tile.at] else { continue };
            let triangles =
                self.cut.triangles(tile).unwrap_or(&self.levels[&tile.region.cells()][tile.level]);
            pass.attributes.point(vertices);
            pass.draw(triangles, 0..triangles.len(), tile.level as u32)?;
        }
        Ok(())
    }
}
