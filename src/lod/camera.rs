//! Where the terrain is seen from.

use glam::dcamera::rh::proj::opengl;
use glam::{DMat4, DQuat, DVec2, DVec3, EulerRot, UVec2, Vec3Swizzles};

use super::curvature::Curvature;
use crate::terrain::{Land, Wait};

/// The most that the far plane's depth may be, over the near plane's. An eye on the very ground needs some limit.
const WIDEST_RANGE: f64 = 1e8;

/// An eye, the way it faces, its projection and the size of its picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The position in the world.
    pub eye: DVec3,
    /// Turns a camera that looks north, along -z with y up, to face as this one does.
    pub rotation: DQuat,
    /// How much the camera takes in.
    pub projection: Projection,
    /// The depth of the near clip plane.
    pub near: f64,
    /// The depth of the far clip plane.
    pub far: f64,
    /// The picture's size in pixels.
    pub viewport: UVec2,
}

/// How a camera flattens the world. The picture's width follows from the viewport.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Further things look smaller.
    Perspective {
        /// The vertical field of view, in radians.
        vertical_fov: f64,
    },
    /// Things look the same size at any depth.
    Orthographic {
        /// The world length from the picture's top to its bottom.
        height: f64,
    },
}

impl Camera {
    /// The vertical field of view that the constructors give: 60°.
    pub const DEFAULT_FOV: f64 = std::f64::consts::FRAC_PI_3;

    /// The clip planes are 1 and 100,000 until [`clipped_to`](Self::clipped_to) or the caller moves them.
    pub fn new(eye: DVec3, rotation: DQuat, viewport: UVec2) -> Self {
        Self {
            eye,
            rotation,
            projection: Projection::Perspective { vertical_fov: Self::DEFAULT_FOV },
            near: 1.0,
            far: 1e5,
            viewport,
        }
    }

    /// A camera at `eye` that faces `target`, with no roll. Straight down puts north up.
    pub fn looking_at(eye: DVec3, target: DVec3, viewport: UVec2) -> Self {
        let (yaw, pitch) = yaw_and_pitch(target - eye);
        Self::new(eye, turned_by(yaw, pitch), viewport)
    }

    /// A camera in the south-east that has the whole terrain in view.
    pub fn overlooking(land: &Land, viewport: UVec2) -> Self {
        Self::looking_at(DVec3::ZERO, Self::OVERLOOKING.normalize(), viewport).backed_off_from(land)
    }

    /// The way that [`overlooking`](Self::overlooking) faces.
    pub(crate) const OVERLOOKING: DVec3 = DVec3::new(-0.3, -0.62, -0.72);

    /// A camera that faces the same way, with the whole terrain in its perspective.
    pub(crate) fn backed_off_from(self, land: &Land) -> Self {
        const MARGIN: f64 = 0.94;
        let mut camera = self;
        let bounds = land.bounds().with_plinth();
        let slopes = camera.half_extent() * MARGIN;
        let corners = bounds.corners().map(|corner| camera.rotation.inverse() * (corner - bounds.centre()));
        // On each axis, the two sides of the view that just touch the land meet where the eye must be.
        let reach = |side: f64| {
            corners.iter().map(|corner| side * corner.xy() + corner.z * slopes).fold(DVec2::MIN, DVec2::max)
        };
        let high = reach(1.0);
        let low = reach(-1.0);
        let back = ((high + low) / 2.0 / slopes).max_element();
        camera.eye = bounds.centre() + camera.rotation * ((high - low) / 2.0).extend(back);
        camera.clipped_to(land)
    }

    /// The same camera, with clip planes as close together as they can be without cutting the terrain. It
    /// reads nothing: on streamed land, `near` goes by the tiles at hand, which drawing keeps ready round the eye.
    #[must_use]
    pub fn clipped_to(self, land: &Land) -> Self {
        self.clipped_with(land, Wait::Never)
    }

    /// As [`clipped_to`](Self::clipped_to), but it can wait for the tiles round the eye, for a repeatable picture.
    #[must_use]
    pub fn clipped_with(self, land: &Land, wait: Wait) -> Self {
        let block = land.bounds().with_plinth();
        let curvature = self.curvature(land);
        let scales = curvature.scales();
        let bent = curvature.bend(&block).applied_to(&block);
        let furthest = (self.eye - bent.min).abs().max((bent.max - self.eye).abs()).length();
        let far = (1.01 * scales.max * furthest).min(curvature.range);
        let over_the_map = block.distance_to(self.eye.with_y(block.min.y)) == 0.0 && self.eye.y > block.min.y;
        let clearance =
            if over_the_map { land.query(wait).clearance(self.eye) } else { block.distance_to(self.eye) };
        // A coarse mesh may stand nearer than the ground does.
        let near = 0.7 * clearance * scales.min * self.least_depth_per_distance();
        Self { near: near.max(far / WIDEST_RANGE), far, ..self }
    }

    /// The same camera, with its near plane short of any [water](crate::Look::water) too. Call it after the others.
    #[must_use]
    pub fn clipped_to_water(self, level: Option<f64>) -> Self {
        let Some(level) = level else { return self };
        let near = 0.7 * (self.eye.y - level).abs() * self.least_depth_per_distance();
        Self { near: near.max(self.far / WIDEST_RANGE).min(self.near), ..self }
    }

    /// How this camera sees the land curve. Land with no [`Planet`](crate::Planet) is flat, and so is any orthographic
    /// picture.
    pub fn curvature(&self, land: &Land) -> Curvature {
        if self.is_perspective() { Curvature::new(land, self.eye) } else { Curvature::flat(self.eye) }
    }

    /// This camera as it is for land whose first sample stands at `origin`, turned by `yaw` radians about y.
    /// Draw the land with the result, and your own things with the camera itself.
    #[must_use]
    pub fn for_land_at(self, origin: DVec3, yaw: f64) -> Self {
        let unturn = DQuat::from_rotation_y(-yaw);
        Self { eye: unturn * (self.eye - origin), rotation: unturn * self.rotation, ..self }
    }

    /// The direction faced.
    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    /// The origin and the direction of the ray through a place in the picture, in pixels from its top left.
    pub fn ray_through(&self, pixel: DVec2) -> (DVec3, DVec3) {
        let across = (pixel / self.viewport.as_dvec2() * 2.0 - 1.0) * self.half_extent();
        let aside = self.rotation * DVec3::new(across.x, -across.y, 0.0);
        if self.is_perspective() {
            (self.eye, (self.forward() + aside).normalize())
        } else {
            (self.eye + aside, self.forward())
        }
    }

    /// Where a point appears, counted in pixels from the picture's top left, unless it is behind the eye.
    pub fn pixel_of(&self, point: DVec3) -> Option<DVec2> {
        let seen = self.rotation.inverse() * (point - self.eye);
        let depth = if self.is_perspective() { -seen.z } else { 1.0 };
        let across = DVec2::new(seen.x, -seen.y) / self.half_extent() / depth;
        (seen.z < 0.0).then(|| (across + 1.0) / 2.0 * self.viewport.as_dvec2())
    }

    /// Takes a world position less the eye to GL's clip space. Subtract in `f64`, and nothing jitters.
    /// Draw your own objects with it, and they share the land's depth buffer.
    pub fn clip_from_offset(&self) -> DMat4 {
        let [x, y] = self.half_extent().to_array();
        let projection = match self.projection {
            Projection::Perspective { vertical_fov } => {
                let mut matrix = opengl::perspective(vertical_fov, x / y, self.near, self.far);
                // Where far is millions of times near, rounding to f32 would carry distant land past it.
                if self.far > 1e6 * self.near {
                    matrix.z_axis.z = -1.0 + 1e-6;
                }
                matrix
            }
            Projection::Orthographic { .. } => opengl::orthographic(-x, x, -y, y, self.near, self.far),
        };
        projection * DMat4::from_quat(self.rotation.inverse())
    }

    pub(crate) fn is_perspective(&self) -> bool {
        matches!(self.projection, Projection::Perspective { .. })
    }

    /// Whether the numbers describe a picture at all.
    pub(crate) fn is_valid(&self) -> bool {
        let has_extent = match self.projection {
            Projection::Perspective { vertical_fov } => {
                0.0 < vertical_fov && vertical_fov < std::f64::consts::PI
            }
            Projection::Orthographic { height } => 0.0 < height && height.is_finite(),
        };
        let has_depth = 0.0 < self.near && self.near < self.far && self.far.is_finite();
        self.eye.is_finite()
            && self.rotation.is_normalized()
            && self.viewport.min_element() > 0
            && has_extent
            && has_depth
    }

    /// Half the picture's width and height at a depth of 1.
    pub(super) fn half_extent(&self) -> DVec2 {
        let half_height = match self.projection {
            Projection::Perspective { vertical_fov } => (vertical_fov / 2.0).tan(),
            Projection::Orthographic { height } => height / 2.0,
        };
        self.viewport.as_dvec2() / f64::from(self.viewport.y) * half_height
    }

    /// The depth of a point in the picture's corner, at a distance of 1.
    pub(super) fn least_depth_per_distance(&self) -> f64 {
        if self.is_perspective() { self.half_extent().extend(1.0).length_recip() } else { 0.0 }
    }
}

/// Turns left from north, and then up.
pub(crate) fn turned_by(yaw: f64, pitch: f64) -> DQuat {
    DQuat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0)
}

/// The angles to turn left from north, and then up, to face a direction.
pub(crate) fn yaw_and_pitch(ahead: DVec3) -> (f64, f64) {
    let yaw = if ahead.xz() == DVec2::ZERO { 0.0 } else { (-ahead.x).atan2(-ahead.z) };
    (yaw, ahead.y.atan2(ahead.xz().length()))
}
