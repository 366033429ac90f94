//! What all the water of one frame shares, and the uniforms that come of it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::bake::Light;
use crate::bake::colours::ramp;
use crate::lod::View;
use crate::render::projector::Projector;
use crate::terrain::Land;

/// How many repeats each set of ripples drifts in a second.
const DRIFT: [f64; 4] = [0.021, 0.008, -0.05, 0.07];
/// The smaller ripples fade away as the nearest pixel of the water grows from the one length, in metres, to the other.
const FINE_PIXELS: [f32; 2] = [0.08, 0.16];
/// The shader counts depth in units of at least this many metres.
const DEPTH_METRES: f64 = 16.0;
/// The radians by which the steepest ripples on one side, and on the other, turn a ray apart.
const RIPPLE_TURN: f32 = 1.1;
/// The path of glitter narrows as the sun sets, until the sine of its elevation is this.
const NARROWEST_GLITTER: f32 = 0.4;
/// The share of the sunlight in the brightest glitter.
const GLITTER: f32 = 0.6;

pub(super) struct WaterFrame<'a> {
    pub land: &'a Land,
    pub view: &'a View,
    pub projector: Projector<'a>,
    pub light: Light,
    pub seconds: f64,
    /// What to take off each z in clip space.
    pub depth_bias: f64,
    pub open_deepness: f32,
    /// The water's world height.
    pub level: f64,
}

/// The array `u_view` of `water.vert`, which says what each is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ViewUniforms {
    drift: Vec4,
    depth_bias: f32,
    per_depth_unit: f32,
    air: Vec2,
    glitter_along: Vec4,
    glitter_across: Vec4,
}

/// The array `u_look` of `water.frag`, which says what each is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LookUniforms {
    horizon: Vec3,
    eye_height: f32,
    glitter: Vec3,
    open_deepness: f32,
    fine: f32,
    unused: Vec3,
}

impl WaterFrame<'_> {
    pub fn view_uniforms(&self) -> ViewUniforms {
        let unit = self.depth_unit() as f32;
        // These two are square to the way in which level water mirrors the sun, so both slopes are 0 there.
        let sun = self.light.towards_sun;
        let across = sun.xz().normalize_or(Vec2::X).perp().extend(0.0).xzy();
        let along = self.mirrored_sun().cross(across);
        ViewUniforms {
            drift: Vec4::from(DRIFT.map(|speed| (speed * self.seconds).fract() as f32)),
            depth_bias: self.depth_bias as f32 / unit,
            per_depth_unit: unit.recip(),
            air: self.light.air(&self.view.camera, self.land) * Vec2::new(unit, 1.0),
            glitter_along: (along / RIPPLE_TURN).extend(0.0),
            glitter_across: (across / (RIPPLE_TURN * sun.y.max(NARROWEST_GLITTER))).extend(0.0),
        }
    }

    pub fn look_uniforms(&self) -> LookUniforms {
        let camera = &self.view.camera;
        let eye_height = if camera.is_perspective() {
            (camera.eye.y - self.level) / self.depth_unit()
        } else {
            camera.forward().y
        };
        // Straight away from the mirrored sun, the slopes are 0 too.
        let towards_sun = ramp(0.0, 0.25, self.mirrored_sun().dot(camera.forward().as_vec3()));
        LookUniforms {
            horizon: self.light.horizon,
            eye_height: eye_height.abs() as f32,
            glitter: self.light.sunlight * GLITTER * towards_sun,
            open_deepness: self.open_deepness,
            fine: self.fine_ripples(),
            unused: Vec3::ZERO,
        }
    }

    /// The least length of a pixel on the water.
    pub fn pixel_length(&self) -> f64 {
        self.view.nearest_pixel_length((self.view.camera.eye.y - self.level).abs())
    }

    pub fn fine_ripples(&self) -> f32 {
        ramp(FINE_PIXELS[1], FINE_PIXELS[0], (self.pixel_length() / self.land.metre()) as f32)
    }

    /// A power of two, since dividing a position by any other number would round it.
    pub fn depth_unit(&self) -> f64 {
        let camera = &self.view.camera;
        if !camera.is_perspective() {
            return 1.0;
        }
        (DEPTH_METRES * self.land.metre()).max(camera.near).log2().ceil().exp2()
    }

    fn mirrored_sun(&self) -> Vec3 {
        self.light.towards_sun * Vec3::new(1.0, -1.0, 1.0)
    }
}
