//! The viewer's camera, and where things are in its picture.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::hud::Marker;
use super::state::Viewer;
use crate::app::flight::Pose;
use crate::lod::Camera;
use crate::terrain::Wait;

impl Viewer<'_> {
    pub(super) fn camera(&self) -> Camera {
        let eye = self.pilot.eye();
        let land = self.world.land();
        let camera =
            self.lens.camera_at(eye, self.pilot.yaw_and_pitch(), land, self.viewport()).clipped_to(land);
        let camera = camera.clipped_to_water(self.world.look.water);
        // At a large step, the surface drawn can be much nearer than the true one.
        let headroom =
            self.renderer.floor_at(eye.xz()).map(|floor| eye.y - floor).filter(|&headroom| headroom > 0.0);
        Camera { near: headroom.map_or(camera.near, |headroom| camera.near.min(headroom / 3.0)), ..camera }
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

    /// A detached focus, and the brush's rim.
    pub(super) fn markers(&self, camera: &Camera) -> Vec<Marker> {
        const RIM_DOTS: u32 = 40;
        let brush = &self.editor.brush;
        let land = self.world.land();
        let rim =
            brush.is_held.then(|| self.ground_under_cursor()).flatten().into_iter().flat_map(move |centre| {
                (0..RIM_DOTS).filter_map(move |dot| {
                    let place = centre.xz()
                        + DVec2::from_angle(TAU * f64::from(dot) / f64::from(RIM_DOTS)) * brush.radius;
                    Some((place.extend(land.query(Wait::Never).height_at(place)?).xzy(), 1.0 / 3.0))
                })
            });
        let points = rim.chain(self.renderer.settings().focus.map(|focus| (focus, 1.0)));
        let curvature = camera.curvature(land);
        points
            .filter_map(|(point, size)| {
                Some(Marker { centre: camera.pixel_of(curvature.apparent(point))?.as_vec2(), size })
            })
            .collect()
    }

    fn viewport(&self) -> UVec2 {
        self.screen.size().max(UVec2::ONE)
    }
}
