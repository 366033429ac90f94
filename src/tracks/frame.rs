//! The frame that tracks are drawn over.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use crate::jobs::Schedule;
use crate::lod::{PicturePart, View};
use crate::terrain::Land;

/// Sizes in pixels are for a picture this high, and grow with a larger one.
const USUAL_HEIGHT: f64 = 800.0;

pub(crate) struct TrackFrame<'a> {
    pub view: &'a View,
    pub part: PicturePart,
    /// The share of the part's size that is drawn. The view and the ground's error are in the pixels drawn.
    pub scale: f64,
    /// Where the picture's x axis points on the panel, with y down.
    pub x_axis: Vec2,
    pub ground: DrawnGround<'a>,
    pub schedule: Schedule,
}

pub(crate) struct DrawnGround<'a> {
    pub land: &'a Land,
    /// In pixels.
    pub error: f64,
    /// For a frame whose surface is held to a coarser one than the land's.
    pub coarse_height_at: Option<&'a dyn Fn(DVec2) -> Option<f64>>,
}

impl TrackFrame<'_> {
    /// What sizes in pixels are multiplied by.
    pub(super) fn zoom(&self) -> f64 {
        (f64::from(self.view.camera.viewport.y) / USUAL_HEIGHT).max(1.0) * self.scale
    }

    /// The part's width and height, in the pixels drawn.
    pub(super) fn size(&self) -> DVec2 {
        self.part.size.as_dvec2() * self.scale
    }

    /// Where the drawn ground appears, at a point of the true ground.
    pub(super) fn apparent(&self, point: DVec3) -> DVec3 {
        let drawn = self.ground.coarse_height_at.and_then(|height_at| height_at(point.xz()));
        self.view.curvature.apparent(point.with_y(drawn.unwrap_or(point.y)))
    }

    /// Where a point of the true ground is in the whole picture. `None` if it is outside.
    pub(super) fn pixel_of(&self, point: DVec3) -> Option<DVec2> {
        let camera = &self.view.camera;
        let pixel = camera.pixel_of(self.apparent(point))?;
        (pixel.min_element() >= 0.0 && pixel.cmple(camera.viewport.as_dvec2()).all()).then_some(pixel)
    }

    /// The direction to the eye from an apparent point, and the length of a pixel there.
    pub(super) fn sight_of(&self, apparent: DVec3) -> (DVec3, f64) {
        let camera = &self.view.camera;
        let away = apparent - self.view.camera.eye;
        if camera.is_perspective() {
            (-away.normalize_or_zero(), away.dot(camera.forward()).max(0.0) / self.view.focal_length())
        } else {
            (-camera.forward(), self.view.focal_length().recip())
        }
    }
}
