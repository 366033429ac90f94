//! Writing a GeoTIFF, in strips, with deflate and a predictor.

use std::io::{self, Seek, Write};

use flate2::write::ZlibEncoder;
use glam::DVec2;
use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKind};
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use super::losses::{ExportLosses, KeptCoordinates};
use crate::formats::map::{HeightOptions, HeightUnit, Heightmap, MapInfo, Progress, Sample};
use crate::formats::read::{GDAL_METADATA, GUESSED_LEVELS, GUESSED_SPACING};
use crate::geo::{GeoKeys, Georeference, Ground, length_named};

const STRIP_SAMPLES: u32 = 1 << 16;

/// Beyond this, floats that do not compress could pass the 4 GB of a classic TIFF.
const MAX_CLASSIC_SAMPLES: usize = 1_000_000_000;

pub fn write(file: impl Write + Seek, map: &Heightmap, progress: &Progress) -> io::Result<ExportLosses> {
    let written = if map.samples.values().len() <= MAX_CLASSIC_SAMPLES {
        TiffEncoder::new(file).and_then(|encoder| write_image(encoder, map, progress))
    } else {
        TiffEncoder::new_big(file).and_then(|encoder| write_image(encoder, map, progress))
    };
    written
        .map_err(|error| if let TiffError::IoError(error) = error { error } else { io::Error::other(error) })
}

fn write_image<K: TiffKind>(
    mut encoder: TiffEncoder<impl Write + Seek, K>,
    map: &Heightmap,
    progress: &Progress,
) -> TiffResult<ExportLosses> {
    let sample = exact_sample(map);
    let mut image = encoder.image_directory()?;
    write_strips(&mut image, map, sample, progress)?;
    write_sample_tags(&mut image, sample, map.voids > 0)?;
    // Coordinates that were made up from a guess are no facts.
    let place = map.place.as_ref().filter(|place| !(place.is_local && place.assumed.is_some()));
    let items = metadata(map, place);
    if !items.is_empty() {
        image.write_tag(GDAL_METADATA, format!("<GDALMetadata>{items}</GDALMetadata>").as_str())?;
    }
    if let Some(place) = place {
        write_place(&mut image, place, map.unit)?;
    }
    image.finish()?;
    let over_feet = place.is_some_and(|place| place.ground.is_feet());
    Ok(ExportLosses {
        spacing: map.spacing(),
        names_unit: map.unit != HeightUnit::LikelyFeet || over_feet,
        coordinates: KeptCoordinates::WithSystem,
        remembers_guesses: true,
        ..ExportLosses::default()
    })
}

/// Writes the samples, and the tags that say where they are.
fn write_strips<K: TiffKind>(
    image: &mut DirectoryEncoder<impl Write + Seek, K>,
    map: &Heightmap,
    sample: Sample,
    progress: &Progress,
) -> TiffResult<()> {
    let size = map.samples.size();
    let rows_a_strip = STRIP_SAMPLES.div_ceil(size.x).min(size.y);
    let mut rows = map.rows(progress).peekable();
    let mut offsets = Vec::new();
    let mut lengths = Vec::new();
    while rows.peek().is_some() {
        let mut strip = ZlibEncoder::new(Vec::new(), flate2::Compression::default());
        for row in rows.by_ref().take(rows_a_strip as usize) {
            strip.write_all(&predicted(row, sample))?;
        }
        let strip = strip.finish()?;
        offsets.push(K::convert_offset(image.write_data(&strip[..])?)?);
        lengths.push(K::convert_offset(strip.len() as u64)?);
    }
    image.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    image.write_tag(Tag::StripByteCounts, K::convert_slice(&lengths))?;
    for (tag, count) in
        [(Tag::ImageWidth, size.x), (Tag::ImageLength, size.y), (Tag::RowsPerStrip, rows_a_strip)]
    {
        image.write_tag(tag, count)?;
    }
    Ok(())
}

/// Writes the tags that say how a sample is stored.
fn write_sample_tags<K: TiffKind>(
    image: &mut DirectoryEncoder<impl Write + Seek, K>,
    sample: Sample,
    has_voids: bool,
) -> TiffResult<()> {
    let (format, predictor, nodata) = match sample {
        Sample::F32 => (3, 3, "nan"),
        Sample::I16 => (2, 2, "-32768"),
        _ => (1, 2, ""),
    };
    let codes: [(Tag, u16); 6] = [
        (Tag::BitsPerSample, 8 * sample.bytes() as u16),
        (Tag::SamplesPerPixel, 1),
        (Tag::SampleFormat, format),
        (Tag::Predictor, predictor),
        (Tag::Compression, tiff::tags::CompressionMethod::Deflate.to_u16()),
        (Tag::PhotometricInterpretation, tiff::tags::PhotometricInterpretation::BlackIsZero.to_u16()),
    ];
    codes.into_iter().try_for_each(|(tag, code)| image.write_tag(tag, code))?;
    if has_voids {
        image.write_tag(Tag::GdalNodata, nodata)?;
    }
    Ok(())
}

/// GDAL's items for the unit of the heights, and for the guesses that a reader could not make again.
fn metadata(map: &MapInfo, place: Option<&Georeference>) -> String {
    let is_guessed = matches!(map.unit, HeightUnit::Guessed(_)) || (!map.holds_heights() && place.is_some());
    let [black, white] = map.storable;
    let level = map.scale(&HeightOptions::default()).0.height_unit;
    // A place that is written gives the spacing by itself.
    let spacing = if place.is_some() { map.guessed_spacing } else { map.spacing().or(map.guessed_spacing) };
    let items = [
        unit_name(map.unit).map(|unit| format!(r#"name="UNITTYPE" sample="0" role="unittype">{unit}"#)),
        is_guessed.then(|| format!(r#"name="{GUESSED_LEVELS}">{black},{white},{level}"#)),
        spacing.map(|DVec2 { x, y }| format!(r#"name="{GUESSED_SPACING}">{x},{y}"#)),
    ];
    items.into_iter().flatten().map(|item| format!("<Item {item}</Item>")).collect()
}

/// The source's own kind of integer if that still holds every value and void, or else floats.
fn exact_sample(map: &Heightmap) -> Sample {
    let [mut bottom, top] = map.sample.storable();
    bottom += f64::from(map.voids > 0);
    let in_range =
        map.range.is_some_and(|range| f64::from(range.low) >= bottom && f64::from(range.high) <= top);
    let can_serve = match map.sample {
        Sample::U8 | Sample::U16 => map.voids == 0,
        sample => sample == Sample::I16,
    };
    if can_serve && in_range && map.holds_whole_numbers() { map.sample } else { Sample::F32 }
}

/// A row as differences, in the machine's byte order as the rest of the file is.
fn predicted(row: &[f32], sample: Sample) -> Vec<u8> {
    fn differences(values: impl Iterator<Item = i32>) -> impl Iterator<Item = i32> {
        values.scan(0, |before, value| Some(value - std::mem::replace(before, value)))
    }
    let integers = row.iter().map(|&value| if value.is_nan() { i16::MIN.into() } else { value as i32 });
    match sample.bytes() {
        1 => differences(integers).map(|difference| difference as u8).collect(),
        2 => differences(integers).flat_map(|difference| (difference as u16).to_ne_bytes()).collect(),
        _ => {
            let gathered =
                (0..4).flat_map(|place| row.iter().map(move |value| value.to_be_bytes()[place].into()));
            differences(gathered).map(|difference| difference as u8).collect()
        }
    }
}

fn unit_name(unit: HeightUnit) -> Option<&'static str> {
    let HeightUnit::Metres(metres) = unit else { return None };
    let is_close = |name: &&str| length_named(name).is_some_and(|named| (named / metres - 1.0).abs() < 1e-6);
    ["metre", "foot", "US survey foot", "dm", "cm", "mm", "km"].into_iter().find(is_close)
}

fn write_place<K: TiffKind>(
    image: &mut DirectoryEncoder<impl Write + Seek, K>,
    place: &Georeference,
    unit: HeightUnit,
) -> TiffResult<()> {
    let is_known = place.assumed.is_none() && place.ground != Ground::Unknown;
    let keys = place.keys.clone().or_else(|| is_known.then(|| GeoKeys::naming(place.ground)));
    let first =
        if keys.as_ref().is_some_and(GeoKeys::pixel_is_point) { DVec2::splat(0.5) } else { DVec2::ZERO };
    let DVec2 { x, y } = place.transform.transform_point2(first);
    let [a, c, b, d] = place.transform.matrix2.to_cols_array();
    if place.is_rotated() {
        let rows = [[a, b, 0.0, x], [c, d, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        image.write_tag(Tag::ModelTransformationTag, rows.as_flattened())?;
    } else {
        image.write_tag(Tag::ModelPixelScaleTag, &[a, -d, 0.0][..])?;
        image.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..])?;
    }
    let Some(mut keys) = keys else { return Ok(()) };
    if keys.height_unit().map(HeightUnit::Metres) != Some(unit) {
        keys.forget_heights();
    }
    let tags = keys.to_tags();
    image.write_tag(Tag::GeoKeyDirectoryTag, &tags.directory[..])?;
    if !tags.numbers.is_empty() {
        image.write_tag(Tag::GeoDoubleParamsTag, &tags.numbers[..])?;
    }
    if !tags.text.is_empty() {
        image.write_tag(Tag::GeoAsciiParamsTag, tags.text.as_str())?;
    }
    Ok(())
}
