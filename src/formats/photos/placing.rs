//! Where a picture lies on a map.

use glam::{DAffine2, DVec2, UVec2};

use crate::formats::land::OpenedLand;
use crate::formats::map::{Guess, ReadError, Result};
use crate::formats::read::PhotoFile;
use crate::geo::{GeoKeys, Georeference, Ground, Locator, Orientation, box_round};
use crate::terrain::{Region, Source, coordinates};

/// A rectangle is searched at this many steps each way.
const STEPS: u32 = 32;

/// Between a world (x, z) and a picture's pixels, which count from its outer corner.
pub(super) enum Warp {
    Affine(DAffine2),
    /// As `Affine`, but for a crop across the seam of a whole planet: east of the `seam`, the picture starts again.
    Repeating {
        affine: DAffine2,
        seam: f64,
        period: f64,
    },
    /// The map's locator, and the picture's, in whose world a pixel's centre is at a whole number.
    Projected(Locator, Locator),
}

pub(super) struct Placing {
    pub warp: Warp,
    /// The north-west and the south-east of what it covers of the world.
    pub covered: [DVec2; 2],
    /// The pixels that lie there.
    pub pixels: Region,
    /// The most of them to a world unit.
    pub density: f64,
}

impl Warp {
    pub fn pixel_at(&self, place: DVec2) -> Option<DVec2> {
        match self {
            Self::Affine(affine) => Some(affine.transform_point2(place)),
            Self::Repeating { affine, seam, period } => {
                let x = if place.x > *seam { place.x - period } else { place.x };
                Some(affine.transform_point2(place.with_x(x)))
            }
            Self::Projected(map, picture) => Some(picture.world_at(map.lat_lon_at(place)?)? + 0.5),
        }
    }

    fn world_at(&self, pixel: DVec2) -> Option<DVec2> {
        match self {
            Self::Affine(affine) | Self::Repeating { affine, .. } => {
                Some(affine.inverse().transform_point2(pixel))
            }
            Self::Projected(map, picture) => map.world_at(picture.lat_lon_at(pixel - 0.5)?),
        }
    }
}

impl Placing {
    /// Also says what had to be assumed.
    pub fn new(file: &PhotoFile, map: &OpenedLand) -> Result<(Self, Option<Guess>)> {
        let place = file.place.as_ref();
        let size = file.size;
        let spacing = map.land.scale().spacing;
        let own = place.and_then(|place| Locator::new(place, size, DVec2::ONE));
        let placed = |warp: Option<Warp>, assumed: Option<&str>| {
            Some((
                Self::of_warp(warp?, size, map.land.cells().as_dvec2() * spacing)?,
                assumed.map(|text| Guess::new(text, "")),
            ))
        };
        let projected = |picture: Option<Locator>| Some(Warp::Projected(map.locator.clone()?, picture?));
        let Some(place) = place else {
            return placed(Some(stretched(size, file.orientation, map)), None)
                .ok_or_else(|| misses(None, None, map));
        };
        let alike = Some(Warp::Affine(place.transform.inverse() * map.coordinates_from_world()));
        let in_system = |keys: GeoKeys, ground| {
            projected(Locator::new(
                &Georeference { keys: Some(keys), ..Georeference::new(place.transform, ground) },
                size,
                DVec2::ONE,
            ))
        };
        let found = if map.info.true_place().is_none() {
            let assumed =
                "the map has no coordinates, so the picture's are not used, and it covers the whole map";
            placed(alike.filter(|_| !place.names_system()), None)
                .or_else(|| placed(Some(stretched(size, file.orientation, map)), Some(assumed)))
        } else if place.names_system() && own.is_some() && map.locator.is_some() {
            let assumed = "its datum has no shift to WGS 84 that is known, so it may be off by 100 m or more";
            let is_unshifted =
                own.as_ref().map(Locator::lacks_shift) > map.locator.as_ref().map(Locator::lacks_shift);
            placed(projected(own.clone()), is_unshifted.then_some(assumed))
        } else if place.names_system() {
            placed(alike, Some("the map and the picture are taken to be in the same coordinate system"))
        } else {
            let degrees = "its coordinates are taken as degrees";
            let mercator = "its coordinates are taken as Web Mercator";
            placed(alike, None)
                .or_else(|| placed(in_system(GeoKeys::wgs84(), Ground::DEGREES), Some(degrees)))
                .or_else(|| placed(in_system(GeoKeys::web_mercator(), Ground::METRES), Some(mercator)))
        };
        found.ok_or_else(|| misses(Some(place), own, map))
    }

    /// `None` if the picture misses a world of this extent.
    fn of_warp(warp: Warp, size: UVec2, extent: DVec2) -> Option<Self> {
        let size = size.as_dvec2();
        let step = extent / f64::from(STEPS);
        let is_inside = |pixel: &DVec2| pixel.min_element() >= 0.0 && pixel.cmple(size).all();
        // Either may be far smaller than the other.
        let of_picture = lattice([DVec2::ZERO, size]).filter_map(|pixel| warp.world_at(pixel));
        let of_map =
            lattice([DVec2::ZERO, extent]).filter(|&place| warp.pixel_at(place).filter(is_inside).is_some());
        let [low, high] = box_round(of_picture.chain(of_map.flat_map(|place| [place - step, place + step])))?;
        let margin = (high - low) / f64::from(STEPS);
        let covered @ [low, high] = [(low - margin).max(DVec2::ZERO), (high + margin).min(extent)];

        let small = (high - low).min_element() / 1e3;
        let pixels = Vec::from_iter(
            lattice(covered).filter(|_| small > 0.0).filter_map(|place| Some((place, warp.pixel_at(place)?))),
        );
        let densities = pixels.iter().filter(|(_, pixel)| is_inside(pixel)).filter_map(|&(place, pixel)| {
            let [across, down] =
                DVec2::AXES.map(|way| Some(warp.pixel_at(place + way * small)?.distance(pixel) / small));
            // The seam of a picture of the whole planet is no measure of it.
            Some(across?.max(down?)).filter(|density| density * small < size.max_element() / 2.0 + 1.0)
        });
        let density = densities.reduce(f64::max)?;
        let [first, last] = box_round(pixels.into_iter().map(|(_, pixel)| pixel))?;
        let margin = (last - first) / f64::from(STEPS);
        let pixels = Region { first: (first - margin).as_uvec2(), last: (last + margin).as_uvec2() }
            .within(size.as_uvec2() - 1);
        Some(Self { warp, covered, pixels, density })
    }
}

/// The picture's edges, once it is turned, lie on the first and last samples of the uncropped map.
fn stretched(size: UVec2, orientation: Orientation, map: &OpenedLand) -> Warp {
    let window = map.info.window;
    // A picture's corners turn as the samples of a grid that is one larger do.
    let turned = orientation.size(size);
    let stored_corner = |corner: UVec2| orientation.inverse().apply(corner, turned + 1).as_dvec2();
    let origin = stored_corner(UVec2::ZERO);
    let to_stored =
        DAffine2::from_cols(stored_corner(UVec2::X) - origin, stored_corner(UVec2::Y) - origin, origin);
    let per_sample = turned.as_dvec2() / (window.whole - 1).max(UVec2::ONE).as_dvec2();
    let to_turned = DAffine2::from_scale_angle_translation(
        per_sample / map.land.scale().spacing,
        0.0,
        window.region.first.as_dvec2() * per_sample,
    );
    let affine = to_stored * to_turned;
    if window.region.last.x < window.whole.x {
        return Warp::Affine(affine);
    }
    let spacing = map.land.scale().spacing.x;
    let last_column = f64::from(window.whole.x - 1);
    let seam = (last_column - f64::from(window.region.first.x)) * spacing;
    Warp::Repeating { affine, seam, period: last_column * spacing }
}

fn misses(place: Option<&Georeference>, own: Option<Locator>, map: &OpenedLand) -> ReadError {
    ReadError::unclear(match (place.filter(|place| !place.names_system()), own.zip(map.locator.as_ref())) {
        (None, Some((picture, map))) => format!(
            "it shows none of the map: its west, south, east and north are {}, and the map's are {}",
            picture.edges(),
            map.edges()
        ),
        (Some(_), _) => "it shows none of the map in the map's own coordinate system, and names no other; put a .prj file beside it".into(),
        _ => "it shows none of the map, and one of the two is in a coordinate system that is not known; give them the same with gdalwarp".into(),
    })
}

fn lattice([low, high]: [DVec2; 2]) -> impl Iterator<Item = DVec2> {
    coordinates(UVec2::splat(STEPS + 1)).map(move |at| low + (high - low) * at.as_dvec2() / f64::from(STEPS))
}
