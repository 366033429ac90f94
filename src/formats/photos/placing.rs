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
    /// The most pixels to a world unit.
    pub density: f64,
    /// The columns and rows across the map, if the picture is simply stretched over it.
    pub plain_size: Option<UVec2>,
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

    /// The rectangle round what a picture covers of a world. Either may be far smaller than the other, so points of
    /// each are looked for in the other.
    fn covered(&self, size: DVec2, extent: DVec2) -> Option<[DVec2; 2]> {
        let step = extent / f64::from(STEPS);
        let mut points =
            Vec::from_iter(lattice([DVec2::ZERO, size]).filter_map(|pixel| self.world_at(pixel)));
        let is_all_found = points.len() == lattice([DVec2::ZERO, size]).count();
        let is_small =
            box_round(points.iter().copied()).is_some_and(|[low, high]| (high - low).cmplt(step).all());
        // The map's points are a step apart, which would swell a picture that is smaller than that.
        if !(is_all_found && is_small) {
            let shows = |&place: &DVec2| self.pixel_at(place).is_some_and(|pixel| is_inside(pixel, size));
            points.extend(
                lattice([DVec2::ZERO, extent]).filter(shows).flat_map(|place| [place - step, place + step]),
            );
        }
        let [low, high] = box_round(points.into_iter())?;
        let margin = (high - low) / f64::from(STEPS);
        let covered @ [low, high] = [(low - margin).max(DVec2::ZERO), (high + margin).min(extent)];
        low.cmplt(high).all().then_some(covered)
    }

    /// The most pixels to a world unit in a rectangle. `None` if none of the picture is found there.
    fn max_density(&self, size: DVec2, covered: [DVec2; 2]) -> Option<f64> {
        let nudge = (covered[1] - covered[0]).min_element() / 1e3;
        let density_at = |place: DVec2| {
            let pixel = self.pixel_at(place).filter(|&pixel| is_inside(pixel, size))?;
            let [across, down] =
                DVec2::AXES.map(|way| Some(self.pixel_at(place + way * nudge)?.distance(pixel)));
            let moved = across?.max(down?);
            // The seam of a picture of the whole planet is no measure of it.
            (moved < size.max_element() / 2.0 + 1.0).then_some(moved / nudge)
        };
        // A small picture across the map's seam lies at both its ends, between the rectangle's points.
        let density_of = |pixel: DVec2| {
            let place = self.world_at(pixel).filter(|place| place.clamp(covered[0], covered[1]) == *place)?;
            let [across, down] = DVec2::AXES.map(|way| Some(self.world_at(pixel + way)?.distance(place)));
            Some(across?.min(down?).recip()).filter(|density| density.is_finite())
        };
        let densest = lattice(covered).filter_map(density_at).reduce(f64::max);
        densest.or_else(|| lattice([DVec2::ZERO, size]).filter_map(density_of).reduce(f64::max))
    }
}

impl Placing {
    /// Also says what had to be assumed.
    pub fn new(file: &PhotoFile, map: &OpenedLand) -> Result<(Self, Option<Guess>)> {
        let size = file.size;
        let Some(place) = &file.place else {
            let placing = Self::stretched(file, map).ok_or_else(|| misses(None, None, map))?;
            return Ok((placing, None));
        };
        let own = Locator::new(place, size, DVec2::ONE);
        let in_same_system = || {
            let warp = Warp::Affine(place.transform.inverse() * map.coordinates_from_world());
            Self::of_warp(warp, size, extent(map))
        };
        let projected = |picture: Option<Locator>| {
            Self::of_warp(Warp::Projected(map.locator.clone()?, picture?), size, extent(map))
        };
        let in_system = |keys: GeoKeys, ground| {
            let place = Georeference { keys: Some(keys), ..Georeference::new(place.transform, ground) };
            projected(Locator::new(&place, size, DVec2::ONE))
        };
        let sure = |placing: Option<Self>| Some((placing?, None));
        let assuming = |placing: Option<Self>, assumed: &str| Some((placing?, Some(Guess::new(assumed, ""))));

        let found = if map.info.true_place().is_none() {
            let assumed =
                "the map has no coordinates, so the picture's are not used, and it covers the whole map";
            let by_coordinates = if place.names_system() { None } else { in_same_system() };
            sure(by_coordinates).or_else(|| assuming(Self::stretched(file, map), assumed))
        } else if !place.names_system() {
            sure(in_same_system())
                .or_else(|| {
                    assuming(
                        in_system(GeoKeys::wgs84(), Ground::DEGREES),
                        "its coordinates are taken as degrees",
                    )
                })
                .or_else(|| {
                    let mercator = in_system(GeoKeys::web_mercator(), Ground::METRES);
                    assuming(mercator, "its coordinates are taken as Web Mercator")
                })
        } else if let (Some(picture), Some(land)) = (&own, &map.locator) {
            let assumed = "its datum has no shift to WGS 84 that is known, so it may be off by 100 m or more";
            let placing = projected(own.clone());
            if picture.lacks_shift() && !land.lacks_shift() {
                assuming(placing, assumed)
            } else {
                sure(placing)
            }
        } else {
            assuming(
                in_same_system(),
                "the map and the picture are taken to be in the same coordinate system",
            )
        };
        found.ok_or_else(|| misses(Some(place), own, map))
    }

    fn stretched(file: &PhotoFile, map: &OpenedLand) -> Option<Self> {
        let window = map.info.window;
        let share = window.region.cells().as_dvec2() / (window.whole - 1).max(UVec2::ONE).as_dvec2();
        let pixels = (file.orientation.size(file.size).as_dvec2() * share).round().as_uvec2();
        let placing = Self::of_warp(stretched(file.size, file.orientation, map), file.size, extent(map))?;
        Some(Self { plain_size: Some(pixels.max(UVec2::ONE)), ..placing })
    }

    /// `None` if the picture misses a world of this extent.
    fn of_warp(warp: Warp, size: UVec2, extent: DVec2) -> Option<Self> {
        let covered @ [low, high] = warp.covered(size.as_dvec2(), extent)?;
        let density = warp.max_density(size.as_dvec2(), covered)?;
        let [first, last] = box_round(lattice([low, high]).filter_map(|place| warp.pixel_at(place)))?;
        let margin = (last - first) / f64::from(STEPS);
        let pixels =
            Region { first: (first - margin).as_uvec2(), last: (last + margin).as_uvec2() }.within(size - 1);
        Some(Self { warp, covered, pixels, density, plain_size: None })
    }
}

fn extent(map: &OpenedLand) -> DVec2 {
    map.land.cells().as_dvec2() * map.land.scale().spacing
}

fn is_inside(pixel: DVec2, size: DVec2) -> bool {
    pixel.min_element() >= 0.0 && pixel.cmple(size).all()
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
