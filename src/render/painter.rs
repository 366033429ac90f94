//! A mode's shader program, and the textures that cover the whole map.

use glam::{DVec2, Vec3};

use super::contours;
use super::map_surface::MapSurface;
use crate::bake::{Look, Shade, colours, grain};
use crate::gl::{Attribute, GlError, Gpu, Mipmaps, Program, ProgramSource, Texture, Uniform};
use crate::terrain::{Geography, Land, Scale, Source};

/// The texture units, in order, by the samplers that read them.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Surface,
    Drape,
    Detail,
    Heights,
    Contours,
}

const SAMPLERS: [&str; 5] = ["u_surface", "u_drape", "u_detail", "u_heights", "u_contours"];

/// The part of a program that differs between modes.
pub(crate) struct ModeShader {
    /// Follows `terrain.vert`.
    pub vertex: &'static str,
    pub attributes: &'static [&'static [Attribute]],
}

pub(crate) struct Painter {
    pub(super) gpu: Gpu,
    shader: &'static ModeShader,
    pub(super) shade: Shade,
    pub(super) look: Look,
    pub(super) linked: Linked,
    pub(super) drape: Option<Texture>,
    pub(super) detail: Option<Texture>,
    pub(super) contours: Option<Texture>,
    pub map_surface: Option<MapSurface>,
    /// Of the map whose samples the mode's coordinates count.
    pub(super) scale: Scale,
    pub(super) map_cells: DVec2,
    geography: Geography,
}

pub(super) struct Linked {
    defines: Vec<&'static str>,
    pub program: Program,
    pub mesh: Uniform,
    pub of_mode: Uniform,
    pub origin: Uniform,
    pub tint: Uniform,
    pub air: Uniform,
    pub haze: Uniform,
}

impl Painter {
    /// The memory of the detail texture, which relief shading holds even while it is turned off.
    pub fn detail_bytes() -> u64 {
        Mipmaps::bytes(glam::UVec2::splat(grain::DETAIL_SIDE))
    }

    pub fn new(
        gpu: &Gpu,
        shader: &'static ModeShader,
        map: &Land,
        (shade, look): (Shade, Look),
        drape: Option<Texture>,
        with_detail: bool,
    ) -> Result<Self, GlError> {
        let detail =
            with_detail.then(|| Texture::tiling(gpu, &Mipmaps::new(grain::detail(look.sun)))).transpose()?;
        let geography = map.geography().clone();
        let linked =
            Linked::new(gpu, shader, shade, defines(shade, &look, &geography, drape.is_some(), with_detail))?;
        let (scale, map_cells) = (map.scale(), map.cells().as_dvec2());
        let (contours, map_surface) = (None, None);
        let mut painter = Self {
            gpu: gpu.clone(),
            shader,
            shade,
            look,
            linked,
            drape,
            detail,
            contours,
            map_surface,
            scale,
            map_cells,
            geography,
        };
        painter.set_look(look).map(|()| painter)
    }

    /// In world units, if contours are drawn.
    pub fn contour_interval(&self) -> Option<f64> {
        self.look
            .contours
            .filter(|_| self.shade.shows_drape())
            .map(|interval| interval * self.geography.exaggeration)
    }

    pub fn set_look(&mut self, look: Look) -> Result<(), GlError> {
        let defines =
            defines(self.shade, &look, &self.geography, self.drape.is_some(), self.detail.is_some());
        if defines != self.linked.defines {
            self.linked = Linked::new(&self.gpu, self.shader, self.shade, defines)?;
        }
        if let Some(detail) = self.detail.as_mut().filter(|_| look.sun != self.look.sun) {
            detail.replace_mipmapped(0, glam::UVec2::ZERO, &Mipmaps::new(grain::detail(look.sun)))?;
        }
        self.look = look;
        if self.contour_interval().is_some() && self.contours.is_none() {
            // It is 16 kB, and is left out of the budget.
            self.contours =
                Some(Texture::smoothly_tiling(&self.gpu.with_own_account(), &contours::mipmaps())?);
        }
        Ok(())
    }
}

fn defines(
    shade: Shade,
    look: &Look,
    geography: &Geography,
    draped: bool,
    has_detail: bool,
) -> Vec<&'static str> {
    let parts = [
        ("SURFACE", shade.needs_surface(draped)),
        ("DRAPE", draped),
        ("CURVED", geography.planet.is_some()),
        ("CONTOURS", shade.shows_drape() && look.contours.is_some()),
        ("TINT", !shade.shows_drape()),
        ("DETAIL", has_detail && look.detail),
        ("HAZE", shade == Shade::Relief && look.haze.is_some()),
    ];
    parts.into_iter().filter_map(|(name, used)| used.then_some(name)).collect()
}

impl Linked {
    fn new(
        gpu: &Gpu,
        shader: &ModeShader,
        shade: Shade,
        defines: Vec<&'static str>,
    ) -> Result<Self, GlError> {
        let source = ProgramSource {
            defines: &defines,
            vertex: &[
                include_str!("../../shaders/mesh.vert"),
                include_str!("../../shaders/terrain.vert"),
                shader.vertex,
            ],
            fragment: include_str!("../../shaders/terrain.frag"),
            attributes: shader.attributes,
        };
        let program = Program::new(gpu, &source)?;
        let tint = program.uniform("u_tint");
        program.bind();
        (0..).zip(SAMPLERS).for_each(|(unit, name)| program.set_sampler(program.uniform(name), unit));
        program.set_vec3(tint, if shade == Shade::Wire { colours::WIRE_FILL } else { Vec3::ONE });
        Ok(Self {
            defines,
            mesh: program.uniform("u_mesh"),
            of_mode: program.uniform("u_mesh[11]"),
            origin: program.uniform("u_origin"),
            tint,
            air: program.uniform("u_air"),
            haze: program.uniform("u_haze"),
            program,
        })
    }
}
