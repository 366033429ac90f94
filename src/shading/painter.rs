//! A mode's shader program, with the textures and uniforms that all modes set alike.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use glam::{DMat4, DVec2, UVec2, Vec3, Vec3Swizzles, Vec4};

use super::{Shade, SurfaceTexture, TriangleList, palette};
use crate::gl::{
    Attribute, Attributes, GlError, Gpu, IndexBuffer, PassState, Primitive, Program, ProgramSource, Texture,
    Uniform,
};
use crate::lod::View;
use crate::terrain::{Scale, Terrain};

const SURFACE_UNIT: u32 = 0;
const DRAPE_UNIT: u32 = 1;

/// The part of a program that differs between modes.
pub(crate) struct ModeShader {
    /// Follows `terrain.vert`.
    pub vertex: &'static str,
    pub attributes: &'static [&'static [Attribute]],
}

/// What a mesh's coordinates mean: (x, y, z) is the sample `first + (x, z) * stride`, at the height `base + y`.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub first: DVec2,
    pub stride: DVec2,
    pub base: f32,
}

pub(crate) struct Painter {
    gpu: Gpu,
    program: Program,
    shade: Shade,
    drape: Option<Rc<Texture>>,
    scale: Scale,
    map_cells: DVec2,
    clip_from_model: Uniform,
    origin: Uniform,
    surface_window: Uniform,
    drape_window: Uniform,
    tint: Uniform,
}

/// One frame's drawing with a [`Painter`].
pub(crate) struct Pass<'a> {
    painter: &'a Painter,
    view: &'a View,
    clip_from_offset: DMat4,
    bound_surface: Cell<*const SurfaceTexture>,
    pub attributes: Attributes<'a>,
}

impl Painter {
    /// The first texture unit that is free for a mode's own use.
    pub const MODE_UNIT: u32 = 2;

    pub fn new(
        gpu: &Gpu,
        shader: &ModeShader,
        terrain: &Terrain,
        shade: Shade,
        drape: Option<Rc<Texture>>,
    ) -> Result<Self, GlError> {
        let inputs = [
            ("SURFACE", shade.needs_surface(drape.is_some())),
            ("DRAPE", drape.is_some()),
            ("TINT", !shade.shows_drape()),
        ];
        let defines: Vec<_> = inputs.into_iter().filter_map(|(name, used)| used.then_some(name)).collect();
        let source = ProgramSource {
            defines: &defines,
            vertex: &[include_str!("../../shaders/terrain.vert"), shader.vertex],
            fragment: include_str!("../../shaders/terrain.frag"),
            attributes: shader.attributes,
        };
        let program = Program::new(gpu, &source)?;
        let tint = program.uniform("u_tint");
        program.bind();
        program.set_sampler(program.uniform("u_surface"), SURFACE_UNIT);
        program.set_sampler(program.uniform("u_drape"), DRAPE_UNIT);
        program.set_vec3(tint, if shade == Shade::Wire { palette::WIRE_FILL } else { Vec3::ONE });
        Ok(Self {
            gpu: gpu.clone(),
            shade,
            drape,
            scale: terrain.scale(),
            map_cells: terrain.cells().as_dvec2(),
            clip_from_model: program.uniform("u_clip_from_model"),
            origin: program.uniform("u_origin"),
            surface_window: program.uniform("u_surface_window"),
            drape_window: program.uniform("u_drape_window"),
            tint,
            program,
        })
    }

    /// For a mode's own uniforms.
    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn begin<'a>(&'a self, view: &'a View) -> Pass<'a> {
        self.gpu.set_state(PassState {
            depth_test: true,
            // From beside or beneath the map, the land's underside is part of the picture.
            cull_back_faces: view.from_above,
            offset_triangles: self.shade == Shade::Wire,
            blend: false,
        });
        self.program.bind();
        if let Some(drape) = &self.drape {
            drape.bind(DRAPE_UNIT);
        }
        Pass {
            painter: self,
            view,
            clip_from_offset: view.camera.clip_from_offset(),
            bound_surface: Cell::new(std::ptr::null()),
            attributes: Attributes::new(&self.gpu),
        }
    }
}

impl Pass<'_> {
    /// Sets the matrix for the positions given to `emit`.
    pub fn place(&self, placement: Placement) {
        let Painter { program, scale, clip_from_model, .. } = self.painter;
        let offset = scale.to_world(placement.first, placement.base) - self.view.camera.eye;
        let axes = scale.axes() * placement.stride.extend(1.0).xzy();
        let matrix = self.clip_from_offset * DMat4::from_translation(offset) * DMat4::from_scale(axes);
        program.set_matrix(*clip_from_model, matrix.as_mat4());
    }

    /// Sets the matrix for a mesh in the map's own coordinates, whose shader subtracts `u_origin`.
    /// One matrix for all makes the vertices that two meshes share identical to the bit.
    pub fn place_map(&self, terrain: &Terrain) {
        let nearest =
            (self.view.camera.eye.xz() / self.painter.scale.spacing).as_uvec2().min(terrain.cells());
        let base = terrain.heights()[nearest];
        self.painter.program.set_vec3(self.painter.origin, nearest.as_vec2().extend(base).xzy());
        self.place(Placement { first: nearest.as_dvec2(), stride: DVec2::ONE, base });
    }

    /// Sets the textures for the ground coordinates given to `emit`: they stand for the sample
    /// `first + ground * stride`.
    pub fn cover(&self, first: UVec2, stride: DVec2, surface: Option<&SurfaceTexture>) {
        let Painter { program, drape, map_cells, surface_window, drape_window, .. } = self.painter;
        let window = |per_sample: DVec2, at_origin: DVec2| {
            Vec4::from((
                (stride * per_sample).as_vec2(),
                (at_origin + first.as_dvec2() * per_sample).as_vec2(),
            ))
        };
        if let Some(surface) = surface {
            if !std::ptr::eq(self.bound_surface.replace(surface), surface) {
                surface.texture.bind(SURFACE_UNIT);
            }
            program.set_vec4(*surface_window, window(surface.per_sample, surface.at_origin));
        }
        if drape.is_some() {
            program.set_vec4(*drape_window, window(map_cells.recip(), DVec2::ZERO));
        }
    }

    /// Colours what follows by its level of detail, if that is the shading.
    pub fn set_level(&self, level: u32) {
        if self.painter.shade == Shade::Lod {
            self.painter.program.set_vec3(self.painter.tint, palette::level(level));
        }
    }

    /// Draws some triangles of a list, from the vertices pointed at.
    pub fn draw(&self, list: &TriangleList, triangles: Range<usize>, level: u32) -> Result<(), GlError> {
        let count = triangles.len() as u64;
        self.draw_copies(list, triangles, level, None, count)
    }

    /// As [`draw`](Self::draw), perhaps as instances. `with_area` counts the triangles that do not collapse.
    pub fn draw_copies(
        &self,
        list: &TriangleList,
        Range { start, end }: Range<usize>,
        level: u32,
        instances: Option<usize>,
        with_area: u64,
    ) -> Result<(), GlError> {
        self.set_level(level);
        self.attributes.draw_indexed(
            Primitive::Triangles,
            &list.triangles,
            3 * start..3 * end,
            instances,
            with_area,
        )?;
        list.edges
            .as_ref()
            .map_or(Ok(()), |edges| self.draw_lines(edges, 6 * start..6 * end, level, instances))
    }

    /// Draws the lines of wire shading.
    pub fn draw_lines(
        &self,
        lines: &IndexBuffer,
        indices: Range<usize>,
        level: u32,
        instances: Option<usize>,
    ) -> Result<(), GlError> {
        let Painter { program, tint, .. } = self.painter;
        program.set_vec3(*tint, palette::level(level));
        let drawn = self.attributes.draw_indexed(Primitive::Lines, lines, indices, instances, 0);
        program.set_vec3(*tint, palette::WIRE_FILL);
        drawn
    }
}
