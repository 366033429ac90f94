//! One frame's drawing with a [`Shading`]: the uniforms and calls that all modes make alike.

use std::cell::Cell;
use std::ops;

use bytemuck::Pod;
use glam::{DVec2, DVec3, Vec2, Vec3Swizzles, Vec4};

use super::contours;
use super::fades::Fades;
use super::programs::{Linked, Range, Unit};
use super::projector::Projector;
use super::shading::Shading;
use super::surface_texture::SurfaceTexture;
use super::triangle_list::TriangleList;
use super::uniforms::{HeightWindow, MeshUniforms, Window};
use crate::bake::{Light, Shade, colours, patterns};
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

/// Where a texture lies on the map: a sample's coordinates in it are `at_origin + sample * per_sample`.
#[derive(Clone, Copy)]
struct TexturePlace {
    per_sample: DVec2,
    at_origin: DVec2,
}

impl TexturePlace {
    /// The place of a texture that covers a rectangle of the world.
    fn over(corner: DVec2, extent: DVec2, scale: &Scale) -> Self {
        Self { per_sample: scale.spacing / extent, at_origin: -corner / extent }
    }

    /// From the ground coordinates of a mesh to the texture's.
    fn window(self, ground: Placement) -> Window {
        Window {
            scale: (ground.stride * self.per_sample).as_vec2(),
            offset: (self.at_origin + ground.first * self.per_sample).as_vec2(),
        }
    }
}

pub(crate) struct Pass<'a> {
    shading: &'a Shading,
    view: &'a View,
    map: Bounds,
    scale: Scale,
    projector: Projector<'a>,
    /// From a depth to the thickness of the air: times x, plus y.
    air: Vec2,
    /// The distance from the eye to the drawn ground, at least.
    pub(super) clearance: f64,
    /// As [`Shading::ranges`].
    ranges: [f64; 2],
    /// The length of one repeat of the coarse materials.
    repeat: f64,
    /// The corner of a repeat near the eye. Counting from there keeps the materials' coordinates small, and so precise,
    /// where they show.
    first_repeat: DVec3,
    /// Where the draped picture lies, or the layers' shares.
    drape: TexturePlace,
    /// The program of the range that was chosen last.
    linked: &'a Linked,
    /// The surface texture that is bound. It is null unless the surface's unit is the active one.
    bound_surface: Cell<*const SurfaceTexture>,
    pub attributes: Attributes<'a>,
}

impl<'a> Pass<'a> {
    /// A range must be chosen before anything is drawn.
    pub fn begin(shading: &'a Shading, view: &'a View) -> Self {
        let Shading { gpu, land, .. } = shading;
        let scale = shading.land.scale();
        let depth_offset = if shading.shade() == Shade::Wire { WIRE_FILL_OFFSET } else { 0.0 };
        gpu.set_state(PassState {
            depth_test: true,
            cull_back_faces: view.hides_undersides(),
            depth_offset,
            ..PassState::default()
        });
        shading.bind_textures();
        let map = land.bounds();
        let repeat = patterns::REPEAT_METRES * land.metre();
        let drape = match shading.layers.as_ref().map(|layers| layers.splat.weights()) {
            Some(weights) => TexturePlace::over(weights.corner, weights.extent, &scale),
            None => TexturePlace::over(DVec2::ZERO, map.size().xz(), &scale),
        };
        Self {
            shading,
            view,
            map,
            scale,
            projector: Projector::new(view),
            air: Light::of(&shading.look).air(&view.camera, land),
            clearance: 0.0,
            ranges: shading.ranges(),
            repeat,
            first_repeat: (view.camera.eye.clamp(map.min, map.max) / repeat).round() * repeat,
            drape,
            linked: &shading.programs[0],
            bound_surface: Cell::new(std::ptr::null()),
            attributes: Attributes::new(gpu),
        }
    }

    /// The range of ground on which a pixel is at least this long.
    pub fn range_at(&self, pixel_length: f64) -> Range {
        Range::ALL[self.ranges.iter().filter(|&&end| pixel_length >= end).count()]
    }

    /// Chooses the program for what follows.
    pub fn set_range(&mut self, range: Range) {
        self.linked = &self.shading.programs[range as usize];
        let Linked { program, air, fades, layer_windows, .. } = self.linked;
        program.bind();
        program.set_vec4(air, (self.air, 0.0, 0.0).into());
        if range != Range::Far {
            program.set_struct(fades, &Fades::new(self.ranges, self.view.focal_length(), self.air));
        }
        if range == Range::Near
            && let Some(layers) = &self.shading.layers
        {
            program.set_array(layer_windows, &layers.windows(self.first_repeat.xz(), self.repeat));
        }
    }

    /// Sets up for a mesh whose ground coordinates are the x and z of its positions. `of_mode` is sent in the same
    /// call, and is what the mode's shader reads as `OF_MODE_0` and `OF_MODE_1`.
    pub fn place<T: Pod>(&self, placement: Placement, surface: Option<&SurfaceTexture>, of_mode: T) {
        const { assert!(size_of::<T>() == size_of::<[Vec4; 2]>()) };
        self.set_mesh(placement, placement, surface, bytemuck::cast(of_mode));
    }

    /// Sets up for a mesh in the map's own coordinates, whose shader subtracts `u_origin`, and whose ground
    /// coordinates count in steps of `ground_unit` samples. One matrix for all makes the vertices that two meshes
    /// share identical to the bit. All are drawn in one range too: that of the nearest ground.
    pub fn place_map(&mut self, ground_unit: DVec2) {
        self.set_range(self.range_at(self.view.nearest_pixel_length(self.clearance)));
        let linked = self.linked;
        let scale = self.scale;
        let map_surface = &self.shading.map_surface;
        let nearest = self.view.camera.eye.clamp(self.map.min, self.map.max);
        let first = (nearest.xz() / scale.spacing).round();
        let base = scale.stored_height(nearest.y);
        linked.program.set_vec3(&linked.origin, first.as_vec2().extend(base).xzy());
        let positions = Placement { first, stride: DVec2::ONE, base };
        let ground = Placement { first: DVec2::ZERO, stride: ground_unit, base };
        let surface = map_surface.as_ref().map(|surface| &surface.whole);
        self.set_mesh(positions, ground, surface, [Vec4::ZERO; 2]);
    }

    /// The map's size in cells, which is the ground unit of coordinates from 0 to 1.
    pub fn map_cells(&self) -> DVec2 {
        self.shading.land.cells().as_dvec2()
    }

    /// Sets the matrix for the positions given to `emit`, and the textures for its ground coordinates.
    fn set_mesh(
        &self,
        positions: Placement,
        ground: Placement,
        surface: Option<&SurfaceTexture>,
        of_mode: [Vec4; 2],
    ) {
        let origin = self.scale.to_world(positions.first, positions.base);
        let axes = self.scale.axes() * positions.stride.extend(1.0).xzy();
        let mut surface_window = Window::default();
        if let Some(surface) = surface {
            self.bind_surface(surface);
            let (per_sample, at_origin) = surface.window();
            surface_window = TexturePlace { per_sample, at_origin }.window(ground);
        }
        let repeats_per_unit = (axes / self.repeat).as_vec3();
        let repeats_at_origin = ((origin - self.first_repeat) / self.repeat).as_vec3();
        let [contours_per_unit, contours_at_origin] = match self.shading.contour_interval() {
            Some(interval) => contours::window(interval, origin.y, axes.y).as_vec2().to_array(),
            None => [0.0; 2],
        };
        let uniforms = MeshUniforms {
            projection: self.projector.uniforms(origin, axes),
            surface_window,
            drape_window: self.drape.window(ground),
            material_window: Window { scale: repeats_per_unit.xz(), offset: repeats_at_origin.xz() },
            height_window: HeightWindow {
                repeats_per_unit: repeats_per_unit.y,
                contours_per_unit,
                repeats_at_origin: repeats_at_origin.y,
                contours_at_origin,
            },
            of_mode,
        };
        self.linked.program.set_struct(&self.linked.mesh, &uniforms);
    }

    /// Makes as few GL calls as will do: neighbouring meshes often share a texture.
    #[inline]
    fn bind_surface(&self, surface: &SurfaceTexture) {
        let bound = self.bound_surface.replace(surface);
        if bound.is_null() {
            surface.texture.bind(Unit::Surface as u32);
        } else if !std::ptr::eq(bound, surface) {
            surface.texture.bind_to_last_unit();
        }
    }

    /// Sets what the mode's shader reads as `OF_MODE_0` and on, from a `#[repr(C)]` struct of up to three vectors.
    pub fn set_uniforms(&self, of_mode: &impl Pod) {
        self.linked.program.set_struct(&self.linked.of_mode, of_mode);
    }

    /// Binds the texture that the vertex shader reads as `u_heights`.
    pub fn set_heights(&self, heights: &Texture) {
        self.bound_surface.set(std::ptr::null());
        heights.bind(Unit::Heights as u32);
    }

    /// Colours what follows by its level of detail, if that is the shading.
    pub fn set_level(&self, level: u32) {
        if self.shading.shade() == Shade::Lod {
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
        if let Some(edges) = &list.edges {
            self.draw_lines(edges, 6 * start..6 * end, level, instances)?;
        }
        Ok(())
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
        self.shading.gpu.set_depth_offset(0.0);
        let drawn = self.attributes.draw_indexed(Primitive::Lines, lines, indices, instances, 0);
        self.shading.gpu.set_depth_offset(WIRE_FILL_OFFSET);
        linked.program.set_vec3(&linked.tint, colours::WIRE_FILL);
        drawn
    }
}
