//! The options of relief shading.

use glam::{DVec3, Vec3};

use super::palette::Palette;
use crate::terrain::Land;

/// How [`Shade::Relief`](super::Shade::Relief) looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// Where the light comes from.
    pub sun: Sun,
    /// The world height of a level surface of water.
    pub water: Option<f64>,
    /// Whether that goes on to the horizon, if it covers a quarter of the map's rim. On true heights it must also be
    /// within 150 m of sea level.
    pub open_sea: bool,
    /// If not, then with a picture on the land the water is only a colour, where the picture is absent.
    pub floods_pictures: bool,
    /// The ground's colours. By default land with [true heights](crate::Geography) has [`Palette::Elevation`], and any
    /// other [`Palette::Alpine`].
    pub palette: Option<Palette>,
    /// The height above which snow lies, without any exaggeration. By default only `Alpine` has snow: from 3,000 m on
    /// true heights, and otherwise on the peaks. With infinity there is none.
    pub snow_line: Option<f64>,
    /// The height from one contour line to the next, without any exaggeration. Every fifth is heavier.
    pub contours: Option<f64>,
    /// Whether the ground has materials, with their own patterns and bumps. They cost up to five texture reads a pixel.
    pub detail: bool,
    /// Whether the map stands on walls of earth when seen from outside.
    pub plinth: bool,
    /// The sRGB colour, from 0 to 1, that distant land fades towards. Match it to the sky at the horizon.
    pub haze: Option<Vec3>,
    /// How far off things are half hidden by it, from near the ground. By default 70 km on a real place.
    pub haze_distance: Option<f64>,
    /// In place of [`Light::sunlight`](crate::Light::sunlight), which goes by the sun's height.
    pub sunlight: Option<Vec3>,
    /// In place of [`Light::skylight`](crate::Light::skylight).
    pub skylight: Option<Vec3>,
    /// In place of [`Light::zenith`](crate::Light::zenith).
    pub zenith: Option<Vec3>,
}

impl Look {
    /// The default haze: a pale blue, which a low sun warms.
    pub const HAZE: Vec3 = Vec3::new(0.75, 0.83, 0.92);

    pub(crate) fn is_valid(&self) -> bool {
        self.sun.azimuth.is_finite()
            && (0.0..=90.0).contains(&self.sun.elevation)
            && self.water.is_none_or(f64::is_finite)
            && [self.haze, self.sunlight, self.skylight, self.zenith]
                .into_iter()
                .flatten()
                .all(Vec3::is_finite)
            && self.haze_distance.is_none_or(|distance| distance > 0.0)
            && self.palette.is_none_or(Palette::is_valid)
            && self.snow_line.is_none_or(|height| !height.is_nan())
            && self.contours.is_none_or(|interval| interval > 0.0 && interval.is_normal())
    }

    /// The palette that some land is drawn with.
    pub fn palette_of(&self, land: &Land) -> Palette {
        self.palette.unwrap_or(if land.geography().has_true_heights {
            Palette::Elevation
        } else {
            Palette::Alpine
        })
    }

    /// Whether what was baked for another serves this one too.
    pub(crate) fn bakes_like(&self, other: &Self) -> bool {
        let baked =
            |look: &Self| (look.sun, look.sunlight, look.skylight, look.water, look.palette, look.snow_line);
        baked(self) == baked(other)
    }
}

impl Default for Look {
    fn default() -> Self {
        Self {
            sun: Sun::default(),
            water: None,
            open_sea: true,
            floods_pictures: true,
            haze_distance: None,
            sunlight: None,
            skylight: None,
            zenith: None,
            palette: None,
            snow_line: None,
            contours: None,
            detail: true,
            plinth: true,
            haze: Some(Self::HAZE),
        }
    }
}

/// The sun's place in the sky, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// Clockwise from the map's own north, along -z. `Locator::grid_bearing_at` gives the true bearing of that.
    pub azimuth: f64,
    /// Above the horizon, from 0 to 90.
    pub elevation: f64,
}

impl Default for Sun {
    /// In the west. Lit from the south a map looks inside out, and from the north its first view is in shade.
    fn default() -> Self {
        Self { azimuth: 265.0, elevation: 30.0 }
    }
}

impl Sun {
    /// The nearest sun whose angles are whole numbers of this many degrees.
    pub(crate) fn in_steps_of(self, degrees: f64) -> Self {
        let rounded = |angle: f64| (angle / degrees).round() * degrees;
        Self { azimuth: rounded(self.azimuth), elevation: rounded(self.elevation) }
    }

    /// The direction towards it, of length 1.
    pub fn direction(self) -> DVec3 {
        let (east, north) = self.azimuth.to_radians().sin_cos();
        let (up, level) = self.elevation.to_radians().sin_cos();
        DVec3::new(east * level, up, -north * level)
    }
}
