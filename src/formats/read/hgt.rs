//! SRTM tiles: one degree square, big-endian, with no header. The name gives the south-west corner.

use glam::{DVec2, UVec2};

use crate::formats::map::{
    ByteOrder, Header, HeightUnit, Input, ReadError, ReadOptions, Reading, Result, Sample, limits,
};
use crate::geo::{GeoKeys, Georeference, Ground, north_up};

/// 3 arc-seconds; 1 arc-second; and that with half the columns, as beyond 50 degrees of latitude; and
/// half an arc-second, as resampled lidar has.
const SIZES: [UVec2; 4] =
    [UVec2::splat(1201), UVec2::splat(3601), UVec2::new(1801, 3601), UVec2::splat(7201)];

pub(super) const MAX_BYTES: u64 = 2 * 7201 * 7201;

pub(super) fn open(input: &Input, _: &ReadOptions) -> Result<Reading> {
    let size = SIZES.into_iter().find(|&size| 2 * limits::area(size) == input.length).ok_or_else(|| {
        ReadError::damaged(format_args!(
            "its {} bytes make neither 1201x1201 nor 3601x3601 nor 7201x7201 samples",
            input.length
        ))
    })?;
    let step = (size - 1).as_dvec2().recip();
    let on_earth = |corner: DVec2| Georeference {
        keys: Some(GeoKeys::wgs84()),
        ..Georeference::new(
            north_up(corner + DVec2::new(-step.x / 2.0, 1.0 + step.y / 2.0), step),
            Ground::DEGREES,
        )
    };
    let place = corner(&input.path.file_name().unwrap_or_default().to_string_lossy()).map_or_else(
        || Georeference {
            assumed: Some(
                "the name has no position such as N43E042, so the tile is taken to be at the equator",
            ),
            ..Georeference::local(on_earth(DVec2::ZERO).spacing(size).unwrap_or_default(), size)
        },
        on_earth,
    );
    let header = Header {
        nodata: Some(i16::MIN.into()),
        unit: HeightUnit::Metres(1.0),
        place: Some(place),
        ..Header::new("SRTM", size, Sample::I16)
    };
    Ok(Reading::rows(header, input, 0, ByteOrder::Big))
}

/// The longitude and latitude in a name such as N43E042.hgt or srtm_s01_w078.hgt.
fn corner(name: &str) -> Option<DVec2> {
    let name = name.to_ascii_uppercase().replace('_', "");
    let degrees = |part: &str, [positive, negative]: [char; 2]| {
        let unsigned = |letter| part.strip_prefix(letter)?.parse::<u8>().ok().map(f64::from);
        unsigned(positive).or_else(|| Some(-unsigned(negative)?))
    };
    (0..name.len()).find_map(|start| {
        let latitude = degrees(name.get(start..start + 3)?, ['N', 'S'])?;
        let longitude = degrees(name.get(start + 3..start + 7)?, ['E', 'W'])?;
        (-90.0..90.0).contains(&latitude).then_some(DVec2::new(longitude, latitude))
    })
}
