//! The files that tell other programs where a picture from straight above lies.

use glam::{DAffine2, DVec2, Vec3Swizzles};

use super::land::OpenedLand;
use crate::lod::Camera;

/// The texts of the files that go beside a picture, `a.png`.
pub struct WorldFile {
    /// For `a.pgw`: six numbers that take its pixels to the map's coordinates.
    pub transform: String,
    /// For `a.png.aux.xml`, which is where GDAL looks for the coordinate system, if the map names one.
    pub system: Option<String>,
}

impl WorldFile {
    /// `None` unless the camera is orthographic, and looks straight down.
    pub fn of(camera: &Camera, map: &OpenedLand) -> Option<Self> {
        if camera.is_perspective() || camera.forward().y > 1e-12 - 1.0 {
            return None;
        }
        let [first, across, down] =
            [DVec2::ZERO, DVec2::X, DVec2::Y].map(|pixel| camera.ray_through(pixel + 0.5).0.xz());
        // Rounding would leave a picture with north up very slightly turned.
        let exact = |step: DVec2| {
            DVec2::select(step.abs().cmplt(DVec2::splat(1e-9 * step.length())), DVec2::ZERO, step)
        };
        let transform = map.coordinates_from_world()
            * DAffine2::from_cols(exact(across - first), exact(down - first), first);
        let keys = map.info.true_place().and_then(|place| place.keys.as_ref());
        let system = keys.and_then(|keys| keys.wkt().map(String::from).or_else(|| keys.name())).map(|name| {
            format!(
                "<PAMDataset>\n  <SRS>{}</SRS>\n</PAMDataset>\n",
                name.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
            )
        });
        Some(Self {
            transform: transform.to_cols_array().map(|number| format!("{}\n", number + 0.0)).concat(),
            system,
        })
    }
}
