//! Turning the picture for a panel that is mounted sideways. The camera is rolled, so it costs no extra pass.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, UVec2};

use crate::lod::{Camera, Projection};
use crate::terrain::Grid;

/// How far the picture is turned clockwise on its panel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Rotation {
    #[default]
    #[value(name = "0")]
    None,
    #[value(name = "90")]
    Quarter,
    #[value(name = "180")]
    Half,
    #[value(name = "270")]
    ThreeQuarters,
}

impl Rotation {
    /// The panel's size from the picture's, or the reverse.
    pub fn size(self, size: UVec2) -> UVec2 {
        if self.is_sideways() { UVec2::new(size.y, size.x) } else { size }
    }

    /// The camera that draws on the panel what `upright` sees.
    pub fn camera(self, upright: &Camera) -> Camera {
        let aspect = f64::from(upright.viewport.x) / f64::from(upright.viewport.y);
        let projection = match upright.projection {
            _ if self == Self::None => return *upright,
            same if !self.is_sideways() => same,
            Projection::Perspective { vertical_fov } => {
                Projection::Perspective { vertical_fov: 2.0 * ((vertical_fov / 2.0).tan() * aspect).atan() }
            }
            Projection::Orthographic { height } => Projection::Orthographic { height: height * aspect },
        };
        let rotation = upright.rotation * DQuat::from_rotation_z(f64::from(self as u8) * FRAC_PI_2);
        Camera { rotation, projection, viewport: self.size(upright.viewport), ..*upright }
    }

    /// Half a turn further.
    #[cfg(target_os = "linux")]
    pub(super) fn opposite(self) -> Self {
        [Self::Half, Self::ThreeQuarters, Self::None, Self::Quarter][self as usize]
    }

    /// Where the picture's x axis points on the panel, with y down.
    pub(crate) fn x_axis(self) -> DVec2 {
        [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y][self as usize]
    }

    /// Takes a place on the panel to the picture. Both run from 0 to 1, from the top left.
    pub fn place_in_picture(self, on_panel: DVec2) -> DVec2 {
        let offset = on_panel - 0.5;
        let across = self.x_axis();
        DVec2::new(offset.dot(across), offset.dot(across.perp())) + 0.5
    }

    /// The picture that a panel's pixels show.
    pub(super) fn upright<T: Copy>(self, panel: Grid<T>) -> Grid<T> {
        if self == Self::None {
            return panel;
        }
        let size = self.size(panel.size());
        let picture_middle = size.as_dvec2() / 2.0;
        let panel_middle = panel.size().as_dvec2() / 2.0;
        Grid::from_fn(size, |at| {
            panel[(self.x_axis().rotate(at.as_dvec2() + 0.5 - picture_middle) + panel_middle).as_uvec2()]
        })
    }

    fn is_sideways(self) -> bool {
        matches!(self, Self::Quarter | Self::ThreeQuarters)
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;
    use glam::DVec3;

    use super::*;

    #[test]
    fn a_quarter_turn_puts_the_top_left_corner_at_the_top_right() {
        assert_eq!(Rotation::Quarter.place_in_picture(DVec2::new(1.0, 0.0)), DVec2::ZERO);
    }

    #[test]
    fn a_point_is_drawn_touched_and_saved_at_the_same_place() {
        let size = UVec2::new(64, 36);
        let point = DVec3::new(-7.0, 3.0, -20.0);
        let perspective = Camera::looking_at(DVec3::ONE, DVec3::NEG_Z * 9.0, size);
        let orthographic = Camera { projection: Projection::Orthographic { height: 30.0 }, ..perspective };
        for camera in [perspective, orthographic] {
            let seen = camera.pixel_of(point).unwrap();
            for &rotation in Rotation::value_variants() {
                let drawn = rotation.camera(&camera).pixel_of(point).unwrap();
                let panel = rotation.size(size);
                let touched = rotation.place_in_picture(drawn / panel.as_dvec2()) * size.as_dvec2();
                assert!(touched.abs_diff_eq(seen, 1e-9), "{rotation:?}");
                let saved = rotation.upright(Grid::from_fn(panel, |at| at == drawn.as_uvec2()));
                assert!(saved.size() == size && saved[seen.as_uvec2()], "{rotation:?}");
            }
        }
    }
}
