//! One frame's drawing with a [`Painter`]: the uniforms and calls that all modes make alike.

use std::cell::Cell;
use std::ops;

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles, Vec4};

use super::contours;
use super::painter::{Painter, SHARP_CELL_PIXELS};
use super::programs::{Linked, Range, Unit};
use super::projector::Projector;
use super::surface_texture::SurfaceTexture;
use super::triangle_list::TriangleList;
use crate::bake::{Light, Shade, colours, materials};
use crate::gl::{Attributes, GlError, IndexBuffer, PassState, Primitive, Texture};
use crate::lod::View;
use crate::terrain::{Bounds, Scale, Source};

/// In pixels: how far the triangles under a wireframe are pushed back, so that its lines win.
const WIRE_FILL_OFFSET: f32 = 1.0;

/// What a mesh's coordinates mean: (x, y, z) is the sample `first + (x, z) * stride`, at the height `base + y`.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub first: DVec2,
    pub stride: DVec2,
    pub base: f32,
}

pub(crate) struct Pass<'a> {
    painter: &'a Painter,
    view: &'a View,
    map: Bounds,
    scale: Scale,
    projector: Projector<'a>,
    air: Vec2,
    /// The distance from the eye to the drawn ground, at least.
    pub(super) clearance: f64,
    /// As [`Painter::ranges`].
    ranges: [f64; 2],
    /// The length of one repeat of the coarse materials, and the corner of one near the eye. Counting from there keeps
    /// their coordinates small, and so precise, where they show.
    repeat: f64,
    first_repeat: DVec3,
    /// From a sample to the coordinates of the draped picture or the layers' shares.
    drape_window: (DVec2, DVec2),
    linked: &'a Linked,
    /// Null unless the surface's unit is the active one.
    bound_surface: Cell<*const SurfaceTexture>,
    pub attributes: Attributes<'a>,
}

impl<'a> Pass<'a> {
    /// A range must be chosen before anything is drawn.
    pub fn begin(painter: &'a Painter, view: &'a View) -> Self {
        let Painter { gpu, land, .. } = painter;
        let scale = painter.land.scale();
        let depth_offset = if painter.shade() == Shade::Wire { WIRE_FILL_OFFSET } else { 0.0 };
        gpu.set_state(PassState {
            depth_test: true,
            cull_back_faces: view.hides_undersides(),
            depth_offset,
            ..PassState::default()
        });
        painter.bind_textures();
        let map = land.bounds();
        let repeat = materials::COARSE_METRES * land.metre();
        let weights = painter.layers.as_ref().map(|layers| layers.splat.weights());
        let (corner, extent) =
            weights.map_or((DVec2::ZERO, map.size().xz()), |weights| (weights.corner, weights.extent));
        Self {
            painter,
            view,
            map,
            scale,
            projector: Projector::new(view),
            air: Light::of(&painter.look).air(&view.camera, land),
            clearance: 0.0,
            ranges: painter.ranges(),
            repeat,
            first_repeat: (view.camera.eye.clamp(map.min, map.max) / repeat).round() * repeat,
            drape_window: (scale.spacing / extent, -corner / extent),
            linked: &painter.programs[0],
            bound_surface: Cell::new(std::ptr::null()),
            attributes: Attributes::new(gpu),
        }
    }

    /// Of ground on which a pixel is at least this long.
    pub fn range_at(&self, pixel_length: f64) -> Range {
        Range::ALL[self.ranges.iter().filter(|&&end| pixel_length >= end).count()]
    }

    /// Chooses the program for what follows.
    pub fn set_range(&mut self, range: Range) {
        self.linked = &self.painter.programs[range as usize];
        let Linked { program, air, ranges, layer_windows, .. } = self.linked;
        let [near, middle] = self.ranges;
        program.bind();
        program.set_vec4(air, (self.air, 0.0, 0.0).into());
        if range != Range::Far {
            let ends = DVec3::new(middle, middle.min(self.scale.cell_width() / SHARP_CELL_PIXELS), near);
            program.set_vec3(ranges, (ends * self.view.focal_length()).recip().as_vec3());
        }
        if let Some(layers) = self.painter.layers.as_ref().filter(|_| range == Range::Near) {
            program.set_array(layer_windows, &layers.windows(self.first_repeat.xz(), self.repeat));
        }
    }

    /// Sets up for a mesh whose ground coordinates are the x and z of its positions, and sets the mode's first
    /// uniforms in the same call.
    pub fn place(&self, placement: Placement, surface: Option<&SurfaceTexture>, of_mode: [Vec4; 2]) {
        self.set_mesh(placement, placement, surface, of_mode);
    }

    /// Sets up for a mesh in the map's own coordinates, whose shader subtracts `u_origin`, and whose ground
    /// coordinates count in steps of `ground_unit` samples. One matrix for all makes the vertices that two meshes
    /// share identical to the bit. One range serves for all too: that of the nearest ground.
    pub fn place_map(&mut self, ground_unit: DVec2) {
        self.set_range(self.range_at(self.view.nearest_pixel_length(self.clearance)));
        let linked = self.linked;
        let scale = self.scale;
        let map_surface = &self.painter.map_surface;
        let nearest = self.view.camera.eye.clamp(self.map.min, self.map.max);
        let first = (nearest.xz() / scale.spacing).round();
        let base = scale.stored_height(nearest.y);
        linked.program.set_vec3(&linked.origin, first.as_vec2().extend(base).xzy());
        let ground = Placement { first: DVec2::ZERO, stride: ground_unit, base };
        self.set_mesh(
            Placement { first, stride: DVec2::ONE, base },
            ground,
            map_surface.as_ref().map(|surface| &surface.whole),
            [Vec4::ZERO; 2],
        );
    }

    /// The map's size in cells, which is the ground unit of coordinates from 0 to 1.
    pub fn map_cells(&self) -> DVec2 {
        self.painter.land.cells().as_dvec2()
    }

    /// Sets the matrix for the positions given to `emit`, and the textures for its ground coordinates.
    fn set_mesh(
        &self,
        positions: Placement,
        ground: Placement,
        surface: Option<&SurfaceTexture>,
        of_mode: [Vec4; 2],
    ) {
        let linked = self.linked;
        let scale = &self.scale;
        let origin = scale.to_world(positions.first, positions.base);
        let axes = scale.axes() * positions.stride.extend(1.0).xzy();
        let [x, y, z, w, xx, xz, zz] = self.projector.uniforms(origin, axes);
        if let Some(surface) = surface {
            match self.bound_surface.replace(surface) {
                none if none.is_null() => surface.texture.bind(Unit::Surface as u32),
                other if !std::ptr::eq(other, surface) => surface.texture.bind_to_last_unit(),
                _ => {}
            }
        }
        let window = |(per_sample, at_origin): (DVec2, DVec2)| {
            Vec4::from((
                (ground.stride * per_sample).as_vec2(),
                (at_origin + ground.first * per_sample).as_vec2(),
            ))
        };
        let per_unit = (axes / self.repeat).as_vec3();
        let repeats = ((origin - self.first_repeat) / self.repeat).as_vec3();
        let contours =
            self.painter.contour_interval().map(|interval| contours::window(interval, origin.y, axes.y));
        let contours = contours.unwrap_or_default().as_vec2();
        linked.program.set_array(
            &linked.mesh,
            &[
                x,
                y,
                z,
                w,
                xx,
                xz,
                zz,
                window(surface.map(SurfaceTexture::window).unwrap_or_default()),
                window(self.drape_window),
                Vec4::from((per_unit.xz(), repeats.xz())),
                Vec4::new(per_unit.y, contours.x, repeats.y, contours.y),
                of_mode[0],
                of_mode[1],
            ],
        );
    }

    /// Sets what the mode's shader reads as `OF_MODE_0` and on.
    pub fn set_uniforms(&self, values: &[Vec4]) {
        self.linked.program.set_array(&self.linked.of_mode, values);
    }

    /// Binds the texture that the vertex shader reads as `u_heights`.
    pub fn set_heights(&self, heights: &Texture) {
        self.bound_surface.set(std::ptr::null());
        heights.bind(Unit::Heights as u32);
    }

    /// Colours what follows by its level of detail, if that is the shading.
    pub fn set_level(&self, level: u32) {
        if self.painter.shade() == Shade::Lod {
            self.linked.program.set_vec3(&self.linked.tint, colours::level(level));
        }
    }

    /// Draws some triangles of a list, from the vertices pointed at.
    pub fn draw(&self, list: &TriangleList, triangles: ops::Range<usize>, level: u32) -> Result<(), GlError> {
        let count = triangles.len() as u64;
        self.draw_copies(list, triangles, level, None, count)
    }

    /// As [`draw`](Self::draw), perhaps as instances. `with_area` counts the triangles that do not collapse.
    pub fn draw_copies(
        &self,
        list: &TriangleList,
        ops::Range { start, end }: ops::Range<usize>,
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
        indices: ops::Range<usize>,
        level: u32,
        instances: Option<usize>,
    ) -> Result<(), GlError> {
        let linked = self.linked;
        linked.program.set_vec3(&linked.tint, colours::level(level));
        // Chromium's software renderer would push the lines back too.
        self.painter.gpu.set_depth_offset(0.0);
        let drawn = self.attributes.draw_indexed(Primitive::Lines, lines, indices, instances, 0);
        self.painter.gpu.set_depth_offset(WIRE_FILL_OFFSET);
        linked.program.set_vec3(&linked.tint, colours::WIRE_FILL);
        drawn
    }
}
