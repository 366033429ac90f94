//! Terragen terrains: tagged chunks with no lengths, and 16-bit heights from south to north.

use std::io::Seek;

use glam::{DVec3, UVec2, Vec3Swizzles};

use crate::formats::map::{
    ByteOrder, Header, HeightUnit, Input, ReadError, ReadOptions, Reader, Reading, Result, Sample, limits,
};
use crate::geo::{Georeference, Orientation};

pub(super) const SIGNATURE: &[u8] = b"TERRAGENTERRAIN ";

/// Metres in a terrain unit, where the file does not say.
const DEFAULT_SCALE: DVec3 = DVec3::splat(30.0);

/// A height is `base + sample * scale / 65536` terrain units.
struct Altitudes {
    size: UVec2,
    start: u64,
    scale: f64,
    base: f64,
}

pub(super) fn open(input: &Input, _: &ReadOptions) -> Result<Reading> {
    let mut file = input.at(SIGNATURE.len() as u64);
    let mut size = UVec2::ZERO;
    let mut metres = DEFAULT_SCALE;
    let mut altitudes = None;
    while let Ok(marker) = file.field() {
        match &marker {
            b"SIZE" => size = UVec2::splat(padded_count(&mut file)? + 1),
            b"XPTS" => size.x = padded_count(&mut file)?,
            b"YPTS" => size.y = padded_count(&mut file)?,
            b"SCAL" => {
                metres = [file.field()?, file.field()?, file.field()?]
                    .map(f32::from_le_bytes)
                    .map(f64::from)
                    .into();
            }
            // The planet's radius, and whether to draw its curve.
            b"CRAD" | b"CRVM" => file.seek_relative(4)?,
            b"ALTW" => {
                let [scale, base] = [file.field()?, file.field()?].map(i16::from_le_bytes).map(f64::from);
                limits::check_claim(size, (input.length - file.position()) / 2)?;
                altitudes = Some(Altitudes { size, start: file.position(), scale, base });
                file.seek_relative((2 * limits::area(size)).next_multiple_of(4) as i64)?;
            }
            _ => break,
        }
    }
    let Altitudes { size, start, scale, base } =
        altitudes.ok_or_else(|| ReadError::damaged("it has no heights"))?;
    if !metres.cmpgt(DVec3::ZERO).all() {
        return Err(ReadError::damaged("its scale is not above 0"));
    }
    let header = Header {
        orientation: Orientation::SOUTH_FIRST,
        scale: scale / 65536.0 * metres.z,
        offset: base * metres.z,
        unit: HeightUnit::Metres(1.0),
        place: Some(Georeference::local(metres.xy(), size)),
        ..Header::new("Terragen", size, Sample::I16)
    };
    Ok(Reading::rows(header, input, start, ByteOrder::Little))
}

fn padded_count(file: &mut Reader) -> Result<u32> {
    let [low, high, _, _] = file.field()?;
    Ok(u16::from_le_bytes([low, high]).into())
}
