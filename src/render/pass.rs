//! One frame's drawing with a [`Painter`]: the uniforms and calls that all modes make alike.

use std::cell::Cell;
use std::ops::Range;

use glam::{DVec2, Vec3Swizzles, Vec4};

use super::contours;
use super::painter::{Painter, Unit};
use super::projector::Projector;
use super::surface_texture::SurfaceTexture;
use super::triangle_list::TriangleList;
use crate::bake::{Shade, colours, grain};
use crate::gl::{Attributes, GlError, IndexBuffer, PassState, Primitive, Texture};
use crate::lod::View;
use crate::terrain::Bounds;

/// Land is half hidden by haze at this many times the map's width, or on a vast map, at this many cells.
const HAZE_WIDTHS: f64 = 3.0;
const HAZE_CELLS: f64 = 12_000.0;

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
    projector: Projector<'a>,
    /// Null unless the surface's unit is the active one.
    bound_surface: Cell<*const SurfaceTexture>,
    pub attributes: Attributes<'a>,
}

impl<'a> Pass<'a> {
    pub fn begin(painter: &'a Painter, view: &'a View, map: Bounds) -> Self {
        let Painter { gpu, linked, shade, look, drape, detail, contours, .. } = painter;
        gpu.set_state(PassState {
            depth_test: true,
            cull_back_faces: view.hides_undersides(),
            offset_triangles: *shade == Shade::Wire,
            ..PassState::default()
        });
        linked.program.bind();
        for (texture, unit) in [(drape, Unit::Drape), (detail, Unit::Detail), (contours, Unit::Contours)] {
            texture.iter().for_each(|texture| texture.bind(unit as u32));
        }
        if let Some(colour) = look.haze {
            // The air starts at the map and thins with height, so that the whole of it stays clear from far away.
            let (away, cell) = (map.distance_to(view.camera.eye), painter.scale.spacing.max_element());
            let half_hidden = (HAZE_WIDTHS * map.size().max_element()).min(HAZE_CELLS * cell + 10.0 * away);
            let clear = 0.5 * away;
            let air = if view.is_perspective() { DVec2::new(1.0, -clear) / half_hidden } else { DVec2::ZERO };
            linked.program.set_vec4(linked.air, (air.as_vec2(), 0.0, 0.0).into());
            linked.program.set_vec3(linked.haze, colour);
        }
        let (projector, bound_surface) = (Projector::new(view), Cell::new(std::ptr::null()));
        Self { painter, view, map, projector, bound_surface, attributes: Attributes::new(gpu) }
    }

    /// Sets up for a mesh whose ground coordinates are the x and z of its positions, and sets the mode's first
    /// uniforms in the same call.
    pub fn place(&self, placement: Placement, surface: Option<&SurfaceTexture>, of_mode: [Vec4; 2]) {
        self.set_mesh(placement, placement, surface, of_mode);
    }

    /// Sets up for a mesh in the map's own coordinates, whose shader subtracts `u_origin`, and whose ground
    /// coordinates count in steps of `ground_unit` samples. One matrix for all makes the vertices that two meshes
    /// share identical to the bit.
    pub fn place_map(&self, ground_unit: DVec2) {
        let Painter { linked, scale, map_surface, .. } = self.painter;
        let nearest = self.view.camera.eye.clamp(self.map.min, self.map.max);
        let (first, base) = ((nearest.xz() / scale.spacing).round(), scale.stored_height(nearest.y));
        linked.program.set_vec3(linked.origin, first.as_vec2().extend(base).xzy());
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
        self.painter.map_cells
    }

    /// Sets the matrix for the positions given to `emit`, and the textures for its ground coordinates.
    fn set_mesh(
        &self,
        positions: Placement,
        ground: Placement,
        surface: Option<&SurfaceTexture>,
        of_mode: [Vec4; 2],
    ) {
        let (Painter { linked, map_cells, scale, .. }, eye) = (self.painter, self.view.camera.eye);
        let (origin, axes) = (
            scale.to_world(positions.first, positions.base),
            scale.axes() * positions.stride.extend(1.0).xzy(),
        );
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
        // Counting repeats from the eye keeps the coordinates small, and so precise, where the detail shows.
        let repeats = (eye.xz() / scale.spacing).clamp(DVec2::ZERO, *map_cells) / grain::DETAIL_CELLS;
        linked.program.set_array(
            linked.mesh,
            &[
                x,
                y,
                z,
                w,
                xx,
                xz,
                zz,
                window(surface.map(SurfaceTexture::window).unwrap_or_default()),
                window((map_cells.recip(), DVec2::ZERO)),
                window((DVec2::splat(grain::DETAIL_CELLS.recip()), -repeats.as_uvec2().as_dvec2())),
                self.painter
                    .contour_interval()
                    .map_or(Vec4::ZERO, |interval| contours::window(interval, origin.y, axes.y)),
                of_mode[0],
                of_mode[1],
            ],
        );
    }

    /// Sets what the mode's shader reads as `OF_MODE_0` and on.
    pub fn set_uniforms(&self, values: &[Vec4]) {
        self.painter.linked.program.set_array(self.painter.linked.of_mode, values);
    }

    /// Binds the texture that the vertex shader reads as `u_heights`.
    pub fn set_heights(&self, heights: &Texture) {
        self.bound_surface.set(std::ptr::null());
        heights.bind(Unit::Heights as u32);
    }

    /// Colours what follows by its level of detail, if that is the shading.
    pub fn set_level(&self, level: u32) {
        if self.painter.shade == Shade::Lod {
            self.painter.linked.program.set_vec3(self.painter.linked.tint, colours::level(level));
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
        let linked = &self.painter.linked;
        linked.program.set_vec3(linked.tint, colours::level(level));
        let drawn = self.attributes.draw_indexed(Primitive::Lines, lines, indices, instances, 0);
        linked.program.set_vec3(linked.tint, colours::WIRE_FILL);
        drawn
    }
}
