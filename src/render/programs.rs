//! A mode's shader programs: one for each range, so that only what is near pays for what shows there.

use glam::{Mat4, Vec3};

use crate::bake::{Light, Look, Palette, SNOW, Shade, colours};
use crate::gl::{Attribute, GlError, Gpu, Program, ProgramSource, Uniform};
use crate::terrain::Land;

/// The texture units, in order, by the samplers that read them.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Surface,
    /// Or the layers' shares.
    Drape,
    Coarse,
    Heights,
    Contours,
    Fine,
    /// And the next three.
    Layers,
}

const SAMPLERS: [&str; 10] = [
    "u_surface",
    "u_drape",
    "u_coarse",
    "u_heights",
    "u_contours",
    "u_fine",
    "u_layer_0",
    "u_layer_1",
    "u_layer_2",
    "u_layer_3",
];

/// How far off the nearest ground of a mesh is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Range {
    /// With all of the materials, and the user's layers.
    Near,
    /// With the coarse materials.
    Middle,
    /// With only what is baked.
    Far,
}

impl Range {
    pub const ALL: [Self; 3] = [Self::Near, Self::Middle, Self::Far];
}

/// The part of a program that differs between modes.
pub(crate) struct ModeShader {
    /// Follows `terrain.vert`.
    pub vertex: &'static str,
    pub attributes: &'static [&'static [Attribute]],
}

/// What there is to draw with.
#[derive(Clone, Copy)]
pub(super) struct Features {
    pub shade: Shade,
    pub has_drape: bool,
    pub has_imagery: bool,
    pub has_materials: bool,
    pub layers: usize,
}

impl Features {
    pub fn defines(self, range: Range, look: &Look, land: &Land) -> Vec<&'static str> {
        let Self { shade, has_drape, has_imagery, layers, .. } = self;
        let materials = self.has_materials && look.detail && range != Range::Far;
        let parts = [
            ("SURFACE", shade.needs_surface(has_drape)),
            ("DRAPE", has_drape),
            ("CURVED", land.geography().planet.is_some()),
            ("CONTOURS", shade.shows_drape() && look.contours.is_some()),
            ("TINT", !shade.shows_drape()),
            ("MATERIALS", materials),
            ("NEAR", materials && range == Range::Near),
            ("PICTURED", materials && (has_drape || has_imagery)),
            ("GRASS", materials && !has_drape && !has_imagery && look.palette_of(land) == Palette::Alpine),
            (
                ["", "LAYERS 1", "LAYERS 2", "LAYERS 3", "LAYERS 4"][layers],
                layers > 0 && range == Range::Near,
            ),
            ("LAYERS 0", layers > 0 && materials && range == Range::Middle),
            ("HAZE", shade == Shade::Relief && look.haze.is_some()),
        ];
        parts.into_iter().filter_map(|(name, used)| used.then_some(name)).collect()
    }
}

pub(super) struct Linked {
    pub defines: Vec<&'static str>,
    pub program: Program,
    pub mesh: Uniform,
    pub of_mode: Uniform,
    pub origin: Uniform,
    pub tint: Uniform,
    pub air: Uniform,
    pub ranges: Uniform,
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
        (0..).zip(SAMPLERS).for_each(|(unit, name)| program.set_sampler(&program.uniform(name), unit));
        Ok(Self {
            defines,
            mesh: program.uniform("u_mesh"),
            of_mode: program.uniform("u_mesh[11]"),
            origin: program.uniform("u_origin"),
            tint: program.uniform("u_tint"),
            air: program.uniform("u_air"),
            ranges: program.uniform("u_ranges"),
            layer_windows: program.uniform("u_layer_windows"),
            program,
        })
    }

    /// Sets what stays the same from frame to frame. `means` are the layers' colours.
    pub fn set_look(&self, shade: Shade, look: &Look, land: &Land, means: impl Iterator<Item = Vec3>) {
        let program = &self.program;
        let light = Light::of(look);
        let tint = match shade {
            Shade::Wire => colours::WIRE_FILL,
            Shade::Relief => light.on_level_ground() / light.on_level_ground().y,
            _ => Vec3::ONE,
        };
        // Snow lies on ground of any hue.
        let [soft, soil, scree, rock] = look.palette_of(land).materials();
        let links = [(SNOW, Vec3::splat(0.56)), (soft, soil), (soil, scree), (scree, rock)];
        let [a, b, c, d] = links.map(|(from, to)| ((to - from) / from.midpoint(to)).extend(0.0));
        program.bind();
        program.set_vec3(&self.tint, tint);
        program.set_vec3(&program.uniform("u_haze"), light.horizon);
        program.set_matrix(&program.uniform("u_links"), Mat4::from_cols(a, b, c, d));
        let mut means = means.map(|mean| mean.extend(0.0));
        let [a, b, c, d] = [(); 4].map(|()| means.next().unwrap_or_default());
        program.set_matrix(&program.uniform("u_means"), Mat4::from_cols(a, b, c, d));
    }
}
