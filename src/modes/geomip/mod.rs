//! Mode 5: geomipmapping (de Boer, "Fast Terrain Rendering Using Geometrical MipMapping", 2000). One flat grid is drawn
//! for every block, and the vertex shader reads the heights.

mod block_mesh;
mod pages;

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec2, Vec2};

pub(crate) use self::block_mesh::BlockMesh;
use self::pages::{Decoding, HeightCode, Pages};
use super::cut_blocks::CutBlocks;
use crate::gl::{Attribute, GlError, Scalar, Usage, Vertex, VertexBuffer};
use crate::lod::{BlockErrors, Blocks, SeenBlock, View};
use crate::mesh::{BLOCK_LEVELS, BLOCK_SIDE, Cutter, OutlineEdge};
use crate::render::{Detail, ModeContext, ModeShader, Pass, RenderError, Technique, TriangleList, Window};
use crate::terrain::{Change, Coverage, Region, Terrain, tile_count};

/// A point of the shared grid.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Point([u16; 2]);

/// All that differs between the blocks of a level.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Instance {
    block: [u16; 2],
    stitched: [u8; 4],
}

/// The uniforms of `geomip.vert`, for the blocks of one level on one page.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LevelUniforms {
    last_sample: Vec2,
    /// The stride of the next coarser level, which a stitched side follows.
    next_stride: f32,
    per_next_stride: f32,
    page_window: Window,
    decoding: Decoding,
}

impl Vertex for Point {
    const ATTRIBUTES: &[Attribute] = &[Attribute::new("a_point", 0, Scalar::U16, 2, 0)];
}

const BLOCK: Attribute = Attribute::new("a_block", 1, Scalar::U16, 2, offset_of!(Instance, block));
const STITCHED: Attribute = Attribute::new("a_stitched", 2, Scalar::U8, 4, offset_of!(Instance, stitched));

impl Vertex for Instance {
    const ATTRIBUTES: &[Attribute] = &[BLOCK, STITCHED];
}

pub(super) const SHADER: ModeShader = ModeShader {
    vertex: include_str!("../../../shaders/geomip.vert"),
    attributes: &[Point::ATTRIBUTES, Instance::ATTRIBUTES],
};

pub(super) struct Geomip {
    grid: VertexBuffer<Point>,
    /// Each level's triangles in the shared grid.
    levels: Vec<TriangleList>,
    pages: Pages,
    blocks: Blocks,
    cut: CutBlocks,
    /// What `instance_buffer` holds.
    instances: Vec<Instance>,
    instance_buffer: VertexBuffer<Instance>,
}

impl Geomip {
    pub fn new(context: &ModeContext) -> Result<Self, RenderError> {
        let ModeContext { gpu, settings, .. } = context;
        let terrain = &*context.terrain()?;
        let points: Vec<_> =
            BlockMesh::shared_points().map(|point| Point(point.as_u16vec2().to_array())).collect();
        let levels: [_; BLOCK_LEVELS] = std::array::from_fn(BlockMesh::shared_triangles);

        // Heights that do not fit the budget are thinned, and the finest levels go unused.
        let max_instances = tile_count(terrain.cells(), BLOCK_SIDE).element_product() as usize;
        let fixed_bytes = TriangleList::bytes(levels.iter().map(Vec::len).sum(), settings.shade)
            + (size_of_val(&points[..]) + max_instances * size_of::<Instance>()) as u64;
        let cut_blocks = count_cut_blocks(terrain);
        let bytes = |finest: usize| {
            let own_lists = TriangleList::bytes(cut_blocks * levels[finest].len(), settings.shade);
            fixed_bytes + own_lists + Pages::bytes(gpu, terrain.cells(), finest)
        };
        let finest =
            (0..BLOCK_LEVELS).find(|&finest| bytes(finest) <= context.room()).unwrap_or(BLOCK_LEVELS - 1);
        context.admit(bytes(finest))?;

        let levels =
            levels.iter().map(|triangles| TriangleList::new(gpu, triangles, settings.shade, Usage::Static));
        let mut geomip = Self {
            grid: VertexBuffer::new(gpu, &points, Usage::Static)?,
            levels: levels.collect::<Result<_, _>>()?,
            pages: Pages::new(gpu, terrain, finest)?,
            blocks: Blocks::new(terrain),
            cut: CutBlocks::default(),
            instances: Vec::new(),
            instance_buffer: VertexBuffer::new(gpu, &[], Usage::Dynamic)?,
        };
        geomip.measure(context, terrain, terrain.region());
        Ok(geomip)
    }

    fn measure(&mut self, context: &ModeContext, terrain: &Terrain, samples: Region) {
        self.blocks.added_error = self.pages.code.error;
        self.blocks.measure(terrain, samples, &context.pool, |region, cutter| BlockErrors {
            height: std::array::from_fn(|level| BlockMesh::errors(terrain.surface(), region, level)),
            outline: cutter
                .map(|cutter| std::array::from_fn(|level| BlockMesh::outline_errors(cutter, region, level))),
        });
        self.cut.invalidate(samples);
    }

    fn update_instances(&mut self) -> Result<(), GlError> {
        let wanted = self.blocks.seen.iter().map(instance);
        if wanted.clone().eq(self.instances.iter().copied()) {
            return Ok(());
        }
        self.instances.clear();
        self.instances.extend(wanted);
        self.instance_buffer.replace(&self.instances)
    }

    /// Draws blocks that are all of one level, on the page that is bound, and either all cut or all whole. The first of
    /// them is at `first_instance` in the instance buffer.
    fn draw_batch<'a>(
        &'a self,
        context: &ModeContext,
        pass: &mut Pass<'a>,
        blocks: &[SeenBlock],
        first_instance: usize,
    ) -> Result<(), GlError> {
        let level = blocks[0].level as u32;
        let shared = &self.levels[blocks[0].level];
        if is_instanced(context) && !blocks[0].is_cut() {
            pass.attributes.point_instances(&self.instance_buffer, first_instance)?;
            let with_area = blocks.iter().map(triangle_count).sum();
            return pass.draw_copies(shared, 0..shared.len(), level, Some(blocks.len()), with_area);
        }
        if is_instanced(context) {
            // Constants take the place of the instances' attributes.
            pass.attributes.disable();
            pass.attributes.point(&self.grid);
        }
        for block in blocks {
            pass.attributes.set_constant(BLOCK, [block.at.x as f32, block.at.y as f32, 0.0, 1.0]);
            pass.attributes.set_constant(STITCHED, block.stitched.map(f32::from));
            match self.cut.triangles(block) {
                Some(own) => pass.draw(own, 0..own.len(), level)?,
                None => pass.draw_copies(shared, 0..shared.len(), level, None, triangle_count(block))?,
            }
        }
        Ok(())
    }
}

fn count_cut_blocks(terrain: &Terrain) -> usize {
    let Some(cutter) = Cutter::of_map(terrain) else { return 0 };
    let places = terrain.region().tiles(BLOCK_SIDE, terrain.cells());
    places
        .filter(|&at| cutter.coverage(Region::tile(at, BLOCK_SIDE, terrain.cells())) == Coverage::Mixed)
        .count()
}

fn is_instanced(context: &ModeContext) -> bool {
    context.settings.instancing && context.gpu.capabilities().instancing
}

fn instance(block: &SeenBlock) -> Instance {
    Instance { block: block.at.as_u16vec2().to_array(), stitched: block.stitched.map(u8::from) }
}

fn mesh_of(&SeenBlock { region, level, stitched, .. }: &SeenBlock) -> BlockMesh {
    BlockMesh { region, level, stitched }
}

fn triangle_count(block: &SeenBlock) -> u64 {
    mesh_of(block).triangle_count()
}

fn sample_of(block: &SeenBlock, vertex: u16) -> UVec2 {
    mesh_of(block).place(BlockMesh::shared_point(vertex))
}

/// Those of the shared triangles that do not collapse in this block.
fn triangles_with_area(block: &SeenBlock) -> Vec<[u16; 3]> {
    let mut triangles = BlockMesh::shared_triangles(block.level);
    triangles.retain(|corners| {
        let [a, b, c] = corners.map(|vertex| sample_of(block, vertex));
        a != b && b != c && c != a
    });
    triangles
}

impl Technique for Geomip {
    fn select(&mut self, context: &ModeContext, view: &View) -> Result<Detail, RenderError> {
        self.blocks.cull(view);
        self.blocks.choose_levels(context.settings.error, self.pages.finest);
        self.blocks.stitch(context.settings.error);
        // This brings together the blocks that one call can draw.
        self.blocks
            .seen
            .sort_by_key(|block| (self.pages.place_of(block.at).to_array(), block.level, block.is_cut()));
        self.cut.update(context, &self.blocks.seen, triangles_with_area, sample_of)?;

        if is_instanced(context) {
            self.update_instances()?;
        }
        Ok(context.detail(self.blocks.error()))
    }

    fn add_outline(&self, outline: &mut Vec<OutlineEdge>) {
        self.cut.add_outline(outline);
    }

    fn invalidate(&mut self, context: &ModeContext, change: &Change) -> Result<(), RenderError> {
        let terrain = &*context.terrain()?;
        let fits = self.pages.code.holds(terrain.range());
        if !fits {
            self.pages.code = HeightCode::roomy(terrain);
        }
        self.pages.refresh(terrain, if fits { change.region } else { terrain.region() })?;
        self.measure(context, terrain, change.region);
        Ok(())
    }

    fn draw<'a>(&'a self, context: &ModeContext, pass: &mut Pass<'a>) -> Result<(), GlError> {
        pass.place_map(DVec2::ONE);
        pass.attributes.point(&self.grid);
        let mut drawn = 0;
        for on_page in
            self.blocks.seen.chunk_by(|a, b| self.pages.place_of(a.at) == self.pages.place_of(b.at))
        {
            let page = self.pages.at(self.pages.place_of(on_page[0].at));
            pass.set_heights(&page.texture);
            for blocks in on_page.chunk_by(|a, b| a.level == b.level && a.is_cut() == b.is_cut()) {
                let next_stride = (2 << blocks[0].level) as f32;
                pass.set_uniforms(&LevelUniforms {
                    last_sample: pass.map_cells().as_vec2(),
                    next_stride,
                    per_next_stride: next_stride.recip(),
                    page_window: page.window,
                    decoding: self.pages.decoding(),
                });
                self.draw_batch(context, pass, blocks, drawn)?;
                drawn += blocks.len();
            }
        }
        Ok(())
    }
}
