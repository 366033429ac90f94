//! A mode's shader programs: one for each range, so that only what is near pays for what shows there.

use glam::{Mat4, Vec3};

use super::uniforms::MeshUniforms;
use crate::bake::{Covering, Light, Look, Shade, colours};
use crate::gl::{Attribute, GlError, Gpu, Program, ProgramSource, Uniform};
use crate::terrain::Land;

/// The texture units, in order, by the samplers that read them.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Surface,
    /// The draped picture, or the layers' shares.
    Drape,
    Patterns,
    Heights,
    Contours,
    /// The table of materials.
    Materials,
    /// The first of four, one for each layer.
    Layers,
}

/// The sampler that reads each [`Unit`].
const SAMPLERS: [&str; 10] = [
    "u_surface",
    "u_drape",
    "u_patterns",
    "u_heights",
    "u_contours",
    "u_materials",
    "u_layer_0",
    "u_layer_1",
    "u_layer_2",
    "u_layer_3",
];

/// How far off the nearest ground of a mesh is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Range {
    /// Drawn with the patterns at both of their sizes, and the user's layers.
    Near,
    /// Drawn with the patterns at their larger size.
    Middle,
    /// Drawn with only what is baked.
    Far,
}

impl Range {
    pub const ALL: [Self; 3] = [Self::Near, Self::Middle, Self::Far];
}

/// The part of a program that differs between modes.
pub(crate) struct ModeShader {
    /// The mode's vertex shader, which follows `terrain.vert`.
    pub vertex: &'static str,
    pub attributes: &'static [&'static [Attribute]],
}

/// What there is to draw with.
#[derive(Clone, Copy)]
pub(super) struct Features {
    pub shade: Shade,
    /// Whether a plain picture is bound whole, which only unlit shading does.
    pub has_drape: bool,
    pub has_imagery: bool,
    pub has_materials: bool,
    pub layers: usize,
}

impl Features {
    pub fn covering(self, look: &Look, land: &Land) -> Covering {
        Covering { palette: look.palette_of(land), has_imagery: self.has_imagery }
    }

    /// The `#define`s that turn on the parts of the shaders that a range needs.
    pub fn defines(self, range: Range, look: &Look, land: &Land) -> Vec<&'static str> {
        let Self { shade, has_drape, layers, .. } = self;
        let materials = self.has_materials && look.detail && range != Range::Far;
        let count_of_layers = ["", "LAYERS 1", "LAYERS 2", "LAYERS 3", "LAYERS 4"][layers];
        let parts = [
            ("SURFACE", shade.needs_surface(has_drape)),
            ("DRAPE", has_drape),
            ("CURVED", land.geography().planet.is_some()),
            ("CONTOURS", shade.shows_pictures() && look.contours.is_some()),
            ("TINT", !shade.shows_pictures()),
            ("MATERIALS", materials),
            ("NEAR", materials && range == Range::Near),
            ("GRASS", materials && self.covering(look, land).has_grass()),
            (count_of_layers, layers > 0 && range == Range::Near),
            ("LAYERS 0", layers > 0 && materials && range == Range::Middle),
            ("HAZE", shade == Shade::Relief && look.haze.is_some()),
        ];
        parts.into_iter().filter_map(|(name, used)| used.then_some(name)).collect()
    }
}

/// A program for one range, and the uniforms that change while it draws.
pub(super) struct Linked {
    pub defines: Vec<&'static str>,
    pub program: Program,
    /// All of [`MeshUniforms`].
    pub mesh: Uniform,
    /// The end of the same array, which each mode uses in its own way.
    pub of_mode: Uniform,
    pub origin: Uniform,
    pub tint: Uniform,
    pub air: Uniform,
    pub fades: Uniform,
    pub layer_windows: Uniform,
}

impl Linked {
    pub fn new(gpu: &Gpu, shader: &ModeShader, defines: Vec<&'static str>) -> Result<Self, GlError> {
        let source = ProgramSource {
            defines: &defines,
            vertex: &[
                include_str!("../../shaders/mesh.vert"),
                include_str!("../../shaders/terrain.vert"),
                shader.vertex,
            ],
            fragment: &[
                include_str!("../../shaders/materials.frag"),
                include_str!("../../shaders/terrain.frag"),
            ],
            attributes: shader.attributes,
        };
        let program = Program::new(gpu, &source)?;
        program.bind();
        for (unit, name) in (0..).zip(SAMPLERS) {
            program.set_sampler(&program.uniform(name), unit);
        }
        Ok(Self {
            defines,
            mesh: program.uniform("u_mesh"),
            of_mode: program.uniform(&format!("u_mesh[{}]", MeshUniforms::FIRST_OF_MODE)),
            origin: program.uniform("u_origin"),
            tint: program.uniform("u_tint"),
            air: program.uniform("u_air"),
            fades: program.uniform("u_fades"),
            layer_windows: program.uniform("u_layer_windows"),
            program,
        })
    }

    /// Sets what stays the same from frame to frame. `means` are the layers' colours.
    pub fn set_look(&self, shade: Shade, look: &Look, means: impl Iterator<Item = Vec3>) {
        let program = &self.program;
        let light = Light::of(look);
        let tint = if shade == Shade::Wire { colours::WIRE_FILL } else { Vec3::ONE };
        program.bind();
        program.set_vec3(&self.tint, tint);
        program.set_vec3(&program.uniform("u_haze"), light.horizon);
        program.set_matrix(&program.uniform("u_means"), as_columns(means));
    }
}

/// Up to four colours, as the columns of a matrix that is otherwise zero.
fn as_columns(colours: impl Iterator<Item = Vec3>) -> Mat4 {
    let mut matrix = Mat4::ZERO;
    for (column, colour) in (0..4).zip(colours) {
        *matrix.col_mut(column) = colour.extend(0.0);
    }
    matrix
}
