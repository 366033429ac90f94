//! The viewer's camera, and where things are in its picture.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::hud::Marker;
use super::state::Viewer;
use crate::lod::Camera;
use crate::navigation::Pose;
use crate::terrain::Wait;

impl Viewer<'_> {
    pub(super) fn camera(&self) -> Camera {
        let camera = self.pilot.camera(self.lens, self.world.land(), self.viewport());
        let mut camera = camera.clipped_to_water(self.world.look.water);
        // At a large step, the surface drawn can be much nearer than the true one.
        let eye = self.pilot.eye();
        if let Some(floor) = self.renderer.floor_at(eye.xz())
            && eye.y > floor
        {
            camera.near = camera.near.min((eye.y - floor) / 3.0);
        }
        camera
    }

    /// Goes back to the first lens, and gives the pose that shows all the land through it.
    pub(super) fn overlook(&mut self) -> Pose {
        self.lens = self.world.lens;
        self.lens.overlooking(self.world.land(), None, self.viewport())
    }

    pub(super) fn ground_at(&self, pixel: DVec2) -> Option<DVec3> {
        let camera = self.camera();
        let land = self.world.land();
        let (origin, direction) = camera.ray_through(pixel);
        camera.curvature(land).cast_ray(land.query(Wait::Never), origin, direction)
    }

    pub(super) fn ground_under_cursor(&self) -> Option<DVec3> {
        self.ground_at(self.pointer.cursor?)
    }

    /// A ray meets no ground in a large void, so this looks where it passes the land's middle height.
    pub(super) fn is_void_under_cursor(&self) -> bool {
        let Some(cursor) = self.pointer.cursor else { return false };
        let land = self.world.land();
        let (origin, direction) = self.camera().ray_through(cursor);
        let distance = (land.bounds().centre().y - origin.y) / direction.y;
        distance > 0.0 && land.query(Wait::Never).is_void((origin + distance * direction).xz()) == Some(true)
    }

    /// The marks on the land: the brush's rim, and a detached focus.
    pub(super) fn markers(&self, camera: &Camera) -> Vec<Marker> {
        const DOT_SIZE: f32 = 1.0 / 3.0;
        let curvature = camera.curvature(self.world.land());
        let marker = |point: DVec3, size| {
            let centre = camera.pixel_of(curvature.apparent(point))?.as_vec2();
            Some(Marker { centre, size })
        };
        let dots = self.brush_rim().into_iter().filter_map(|point| marker(point, DOT_SIZE));
        let focus = self.renderer.settings().focus.and_then(|focus| marker(focus, 1.0));
        dots.chain(focus).collect()
    }

    /// Points on the ground round the brush, if that is in hand and over the land.
    fn brush_rim(&self) -> Vec<DVec3> {
        const DOTS: u32 = 40;
        let brush = &self.editor.brush;
        if !brush.is_held {
            return Vec::new();
        }
        let Some(centre) = self.ground_under_cursor() else { return Vec::new() };
        let point = |dot| {
            let place =
                centre.xz() + DVec2::from_angle(TAU * f64::from(dot) / f64::from(DOTS)) * brush.radius;
            let height = self.world.land().query(Wait::Never).height_at(place)?;
            Some(place.extend(height).xzy())
        };
        (0..DOTS).filter_map(point).collect()
    }

    fn viewport(&self) -> UVec2 {
        self.screen.size().max(UVec2::ONE)
    }
}
