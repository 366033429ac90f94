//! Mode 5: geomipmapping. One flat grid is drawn for every block, and the vertex shader reads the heights.

mod pages;

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec2, Vec4};

use self::pages::Pages;
use super::{Detail, RenderError, Scene, Technique, Wait};
use crate::gl::{Attribute, GlError, Scalar, Uniform, Usage, Vertex, VertexBuffer};
use crate::lod::View;
use crate::lod::blocks::{BlockErrors, Blocks, SeenBlock};
use crate::mesh::{BLOCK_LEVELS, BlockMesh};
use crate::shading::{ModeShader, Painter, SurfaceTexture, TriangleList};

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

impl Vertex for Point {
    const ATTRIBUTES: &[Attribute] =
        &[Attribute { name: "a_point", location: 0, scalar: Scalar::U16, components: 2, offset: 0 }];
}

const BLOCK: Attribute = Attribute {
    name: "a_block",
    location: 1,
    scalar: Scalar::U16,
    components: 2,
    offset: offset_of!(Instance, block),
};
const STITCHED: Attribute = Attribute {
    name: "a_stitched",
    location: 2,
    scalar: Scalar::U8,
    components: 4,
    offset: offset_of!(Instance, stitched),
};

impl Vertex for Instance {
    const ATTRIBUTES: &[Attribute] = &[BLOCK, STITCHED];
}

const SHADER: ModeShader = ModeShader {
    vertex: include_str!("../../../shaders/geomip.vert"),
    attributes: &[Point::ATTRIBUTES, Instance::ATTRIBUTES],
};

pub(super) struct Geomip {
    painter: Painter,
    lattice: Uniform,
    page: Uniform,
    surface: Option<SurfaceTexture>,
    grid: VertexBuffer<Point>,
    levels: Vec<TriangleList>,
    pages: Pages,
    blocks: Blocks,
    /// What `instance_buffer` holds.
    instances: Vec<Instance>,
    instance_buffer: VertexBuffer<Instance>,
}

impl Geomip {
    pub fn new(scene: &Scene) -> Result<Self, RenderError> {
        let Scene { gpu, terrain, settings, .. } = scene;
        let (painter, surface) = (scene.painter(&SHADER)?, scene.map_surface()?);
        let points: Vec<_> =
            BlockMesh::shared_points().map(|point| Point(point.as_u16vec2().to_array())).collect();
        let levels: [_; BLOCK_LEVELS] = std::array::from_fn(BlockMesh::shared_triangles);

        // Heights that do not fit the budget are thinned, and the finest levels go unused.
        let most_instances =
            crate::terrain::tile_count(terrain.cells(), crate::mesh::BLOCK_SIDE).element_product() as usize;
        let fixed_bytes = TriangleList::bytes(levels.iter().map(Vec::len).sum(), settings.shade)
            + (size_of_val(&points[..]) + most_instances * size_of::<Instance>()) as u64;
        let bytes = |finest| fixed_bytes + Pages::bytes(gpu, terrain.cells(), finest);
        let finest =
            (0..BLOCK_LEVELS).find(|&finest| bytes(finest) <= scene.room()).unwrap_or(BLOCK_LEVELS - 1);
        scene.admit(bytes(finest))?;
        let pages = Pages::new(gpu, terrain, finest)?;

        let (surface_of_map, coding_error) = (terrain.surface(), pages.code.error);
        let blocks = Blocks::new(terrain, |region| {
            let errors: [_; BLOCK_LEVELS] =
                std::array::from_fn(|level| BlockMesh::errors(surface_of_map, region, level));
            let mut plain = errors.map(|(plain, _)| plain + coding_error);
            plain[0] = 0.0;
            BlockErrors { plain, stitched: errors.map(|(_, stitched)| stitched + coding_error) }
        });
        let program = painter.program();
        program.set_sampler(program.uniform("u_heights"), Painter::MODE_UNIT);
        program.set_vec3(program.uniform("u_code"), pages.decoding());
        let levels =
            levels.iter().map(|triangles| TriangleList::new(gpu, triangles, settings.shade, Usage::Static));
        Ok(Self {
            lattice: program.uniform("u_lattice"),
            page: program.uniform("u_page"),
            painter,
            surface,
            grid: VertexBuffer::new(gpu, &points, Usage::Static)?,
            levels: levels.collect::<Result<_, _>>()?,
            pages,
            blocks,
            instances: Vec::new(),
            instance_buffer: VertexBuffer::new(gpu, &[], Usage::Dynamic)?,
        })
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
}

fn is_instanced(scene: &Scene) -> bool {
    scene.settings.instancing && scene.gpu.capabilities().instancing
}

fn instance(block: &SeenBlock) -> Instance {
    Instance { block: block.at.as_u16vec2().to_array(), stitched: block.stitched.map(u8::from) }
}

fn triangle_count(&SeenBlock { region, level, stitched, .. }: &SeenBlock) -> u64 {
    BlockMesh { region, level, stitched }.triangle_count()
}

impl Technique for Geomip {
    fn select(&mut self, scene: &Scene, view: &View, _: Wait) -> Result<Detail, RenderError> {
        self.blocks.cull(view);
        self.blocks.choose_levels(scene.settings.error, self.pages.finest);
        self.blocks.stitch(scene.settings.error);
        self.blocks.seen.sort_by_key(|block| (self.pages.place_of(block.at).to_array(), block.level));

        if is_instanced(scene) {
            self.update_instances()?;
        }
        Ok(scene.detail(self.blocks.error()))
    }

    fn draw(&self, scene: &Scene, view: &View) -> Result<(), GlError> {
        let mut pass = self.painter.begin(view);
        pass.place_map(&scene.terrain);
        pass.cover(UVec2::ZERO, DVec2::ONE, self.surface.as_ref());
        pass.attributes.point(&self.grid);
        let mut drawn = 0;
        for on_page in
            self.blocks.seen.chunk_by(|a, b| self.pages.place_of(a.at) == self.pages.place_of(b.at))
        {
            let page = self.pages.at(self.pages.place_of(on_page[0].at));
            page.texture.bind(Painter::MODE_UNIT);
            self.painter.program().set_vec4(self.page, page.window);
            for blocks in on_page.chunk_by(|a, b| a.level == b.level) {
                let (level, list) = (blocks[0].level as u32, &self.levels[blocks[0].level]);
                let next_stride = (2 << level) as f32;
                let lattice = Vec4::from((scene.terrain.cells().as_vec2(), next_stride, next_stride.recip()));
                self.painter.program().set_vec4(self.lattice, lattice);
                if is_instanced(scene) {
                    pass.attributes.point_instances(&self.instance_buffer, drawn)?;
                    pass.draw_copies(
                        list,
                        0..list.len(),
                        level,
                        Some(blocks.len()),
                        blocks.iter().map(triangle_count).sum(),
                    )?;
                    drawn += blocks.len();
                    continue;
                }
                for block in blocks {
                    pass.attributes.set_constant(BLOCK, [block.at.x as f32, block.at.y as f32, 0.0, 1.0]);
                    pass.attributes.set_constant(STITCHED, block.stitched.map(f32::from));
                    pass.draw_copies(list, 0..list.len(), level, None, triangle_count(block))?;
                }
            }
        }
        Ok(())
    }
}
