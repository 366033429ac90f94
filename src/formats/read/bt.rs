//! The Virtual Terrain Project's binary terrain, 1.0 to 1.3: columns from west to east, each south to north.

use glam::{DAffine2, DVec2, UVec2, Vec2Swizzles};

use super::prj;
use crate::formats::map::{
    ByteOrder, Header, HeightUnit, Input, ReadError, ReadOptions, Reading, Result, Sample, limits,
};
use crate::geo::{FOOT, GeoKeys, Georeference, Ground, Orientation, US_SURVEY_FOOT, north_up};

pub(super) const SIGNATURE: &[u8] = b"binterr1.";
const HEADER_BYTES: u64 = 256;

pub(super) fn open(input: &Input, _: &ReadOptions) -> Result<Reading> {
    let short = |offset| input.at(offset).field().map(u16::from_le_bytes);
    let int = |offset| input.at(offset).field().map(u32::from_le_bytes);
    let float = |offset| input.at(offset).field().map(f32::from_le_bytes).map(f64::from);
    let double = |offset| input.at(offset).field().map(f64::from_le_bytes);

    let [version] = input.at(9).field()?;
    let (is_float, [west, east, south, north]) = match version {
        b'0' => (short(42)?, [float(26)?, float(30)?, float(34)?, float(38)?]),
        b'1'..=b'3' => (short(20)?, [double(28)?, double(36)?, double(44)?, double(52)?]),
        _ => {
            return Err(ReadError::unsupported(
                "a BT version after 1.3",
                "export it as 1.3, or as a GeoTIFF",
            ));
        }
    };
    let sample = sample_of(short(18)?, is_float)?;
    let ground = ground_of(short(22)?)?;
    let size = UVec2::new(int(10)?, int(14)?);
    limits::check_claim(size, input.length.saturating_sub(HEADER_BYTES) / sample.bytes() as u64)?;

    let transform = transform_of([west, east, south, north], size, ground);
    let scale = if version == b'3' { float(62)? } else { 0.0 };
    let has_own_projection = version >= b'2' && short(60)? == 1;
    let zone = short(24)?.cast_signed();
    let datum = if version == b'0' { 0 } else { short(26)? };
    let keys = geographic_system(datum).and_then(|system| {
        GeoKeys::geographic(system, ground).or_else(|| GeoKeys::utm(system, zone, ground))
    });
    let mut header = Header {
        orientation: Orientation::new(true, false, true),
        nodata: Some(i16::MIN.into()),
        scale: if scale == 0.0 { 1.0 } else { scale },
        unit: HeightUnit::Metres(1.0),
        place: Some(Georeference { keys, ..Georeference::new(transform, ground) }),
        ..Header::new("VTP binary terrain", size.yx(), sample)
    };
    if has_own_projection && let Some(text) = input.projection() {
        prj::name_system(&text, &mut header);
        if header.scale != 1.0 {
            // The scale gives metres already.
            header.unit = HeightUnit::Metres(1.0);
        }
    }
    Ok(Reading::rows(header, input, HEADER_BYTES, ByteOrder::Little))
}

fn sample_of(bytes: u16, is_float: u16) -> Result<Sample> {
    match (bytes, is_float) {
        (2, 0) => Ok(Sample::I16),
        (4, 0) => Ok(Sample::I32),
        (4, 1) => Ok(Sample::F32),
        _ => Err(ReadError::damaged("its kind of sample is unknown")),
    }
}

fn ground_of(unit_code: u16) -> Result<Ground> {
    match unit_code {
        0 => Ok(Ground::DEGREES),
        1 => Ok(Ground::METRES),
        2 => Ok(Ground::Length(FOOT)),
        3 => Ok(Ground::Length(US_SURVEY_FOOT)),
        _ => Err(ReadError::damaged("its horizontal unit is unknown")),
    }
}

/// The extents should be those of the outer samples, but GDAL writes those of the cells round them. The reading that
/// gives a round step is taken, or failing that the one that gives square cells.
fn transform_of([west, east, south, north]: [f64; 4], size: UVec2, ground: Ground) -> DAffine2 {
    let extent = DVec2::new(east - west, north - south);
    let by_samples = extent / (size.as_dvec2() - 1.0);
    let by_cells = extent / size.as_dvec2();
    // A step in degrees is round in seconds of arc.
    let in_unit = if ground == Ground::DEGREES { 3600.0 } else { 1.0 };
    let is_round =
        |step: DVec2| (step * in_unit * 100.0).map(|step| step - step.round()).abs_diff_eq(DVec2::ZERO, 1e-5);
    let is_square = |step: DVec2| (step.x / step.y - 1.0).abs() < 1e-9;
    let likelihood = |step| (is_round(step), is_square(step));
    if likelihood(by_cells) > likelihood(by_samples) {
        north_up(DVec2::new(west, north), by_cells)
    } else {
        north_up(DVec2::new(west - by_samples.x / 2.0, north + by_samples.y / 2.0), by_samples)
    }
}

/// The EPSG code of longitude and latitude on a datum. Version 1.3 gives a datum's EPSG code, and older ones
/// the USGS's number.
fn geographic_system(datum: u16) -> Option<u16> {
    match datum {
        13 => Some(4267),
        14 => Some(4269),
        22 => Some(4322),
        23 => Some(4326),
        6120..=6904 => Some(datum - 2000),
        _ => None,
    }
}
