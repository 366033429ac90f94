//! What a TIFF's tags say about where it lies and what its samples mean.

use glam::{DAffine2, DVec2};
use tiff::tags::Tag;

use super::tags::{GDAL_METADATA, GUESSED_LEVELS, GUESSED_SPACING, SOURCE_DIRECTION, SOURCE_UNIT, Tags};
use crate::formats::map::{Guess, Header, HeightUnit, Result, rounded};
use crate::formats::message::message;
use crate::formats::read::side_files::number;
use crate::formats::setting::Setting;
use crate::geo::{GeoKeys, Georeference, Ground, KeyTags, Vertical, length_named, north_up};

/// Adds the place, nodata, scale, offset and unit of one band, counted from 0.
pub(super) fn describe(tags: &mut Tags, band: usize, header: &mut Header) -> Result<()> {
    let keys = GeoKeys::from_tags(&KeyTags {
        directory: tags.0.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default(),
        numbers: tags.numbers(Tag::GeoDoubleParamsTag)?,
        text: tags.text(Tag::GeoAsciiParamsTag)?,
    });
    let pixel_scale = tags.numbers(Tag::ModelPixelScaleTag)?;
    let tiepoint = tags.numbers(Tag::ModelTiepointTag)?;
    if let Some(keys) = &keys {
        describe_third_axis(keys, &pixel_scale, &tiepoint, header);
    }
    describe_band(tags, band, header)?;
    let metadata = tags.text(GDAL_METADATA)?;
    if let Some(keys) = &keys {
        describe_vertical(keys.vertical(), header);
    }
    describe_vertical(vertical_in(&metadata, band), header);
    if pixel_scale.get(1).is_some_and(|&step| step < 0.0) {
        header.guesses.push(Guess::new(
            "a negative ScaleY puts the first row in the south, though GDAL would put it in the north",
            Setting::Flip,
        ));
    }
    if !keys.as_ref().is_some_and(GeoKeys::names_system) {
        describe_guesses(&metadata, header);
    }
    let matrix = tags.numbers(Tag::ModelTransformationTag)?;
    if let Some(transform) = transform_of(&pixel_scale, &tiepoint, &matrix) {
        describe_place(transform, keys, &metadata, header);
    }
    Ok(())
}

/// Adds the unit that the keys name, and the scale and offset in the third axis of the pixel scale and the tiepoint.
fn describe_third_axis(keys: &GeoKeys, pixel_scale: &[f64], tiepoint: &[f64], header: &mut Header) {
    let unit = keys.height_unit();
    let names_vertical = keys.names_vertical_system();
    header.unit = unit.map_or(header.unit, HeightUnit::Metres);
    let &[_, _, scale] = pixel_scale else { return };
    let &[_, _, sample, _, _, height] = tiepoint else { return };
    // The third axis counts only in a system that has one.
    if scale == 0.0 || (unit.is_none() && !names_vertical) {
        return;
    }
    header.scale = scale;
    header.offset = height - sample * scale;
    if !names_vertical && scale != 1.0 {
        let assumed =
            format!("heights are multiplied by the file's ScaleZ of {scale}, which GDAL would ignore");
        let alternative = message![Setting::Exaggeration, format!(" {}", rounded(scale.recip()))];
        header.guesses.push(Guess::new(assumed, alternative));
    }
}

/// Adds a vertical system's direction, and its unit unless one has been named already.
fn describe_vertical(vertical: Vertical, header: &mut Header) {
    header.holds_depths |= vertical.is_depth;
    if let Some(metres) = vertical.metres
        && matches!(header.unit, HeightUnit::Unknown | HeightUnit::Unnamed)
    {
        header.unit = HeightUnit::Metres(metres);
    }
}

/// The transform from pixels to coordinates, by whichever of GeoTIFF's three tags the file has.
fn transform_of(pixel_scale: &[f64], tiepoint: &[f64], matrix: &[f64]) -> Option<DAffine2> {
    match (pixel_scale, tiepoint, matrix) {
        (&[step_x, step_y, ..], &[column, row, _, x, y, ..], _) if step_x != 0.0 || matrix.is_empty() => {
            let from_tiepoint = north_up(DVec2::new(x, y), DVec2::new(step_x, step_y));
            Some(from_tiepoint * DAffine2::from_translation(-DVec2::new(column, row)))
        }
        (_, _, &[a, b, _, x, c, d, _, y, ..]) => Some(DAffine2::from_cols_array(&[a, c, b, d, x, y])),
        (&[step_x, step_y, ..], ..) => Some(north_up(DVec2::ZERO, DVec2::new(step_x, step_y))),
        _ => None,
    }
}

fn describe_place(mut transform: DAffine2, keys: Option<GeoKeys>, metadata: &str, header: &mut Header) {
    if keys.as_ref().is_some_and(GeoKeys::pixel_is_point) {
        transform *= DAffine2::from_translation(DVec2::splat(-0.5));
    }
    let place = match keys.as_ref().and_then(GeoKeys::ground) {
        Some(ground) => Georeference::new(transform, ground),
        None if has_axes_in_degrees(metadata) => Georeference::new(transform, Ground::DEGREES),
        None => Georeference::unprojected(transform, header.size),
    };
    header.format = "GeoTIFF";
    header.place = Some(Georeference { keys, ..place });
    header.unit = header.unit.over(header.place.as_ref());
}

/// Reads GDAL's own two tags, which nearly every elevation model has.
fn describe_band(tags: &mut Tags, band: usize, header: &mut Header) -> Result<()> {
    let nodata = tags.text(Tag::GdalNodata)?;
    // Old Windows programs spell NaN and infinity with a '#', and some write "None".
    header.nodata = number(&nodata).ok().map(|nodata| nodata as f32);
    let metadata = tags.text(GDAL_METADATA)?;
    let item =
        |role: &str| metadata_item(&metadata, &[&format!("sample=\"{band}\""), &format!("role=\"{role}\"")]);
    header.scale = item("scale").map_or(Ok(header.scale), number)?;
    header.offset = item("offset").map_or(Ok(header.offset), number)?;
    match (header.unit, item("unittype").and_then(length_named)) {
        (HeightUnit::Unknown, Some(metres)) => header.unit = HeightUnit::Metres(metres),
        (HeightUnit::Unknown, None) if (header.scale, header.offset) != (1.0, 0.0) => {
            header.unit = HeightUnit::Unnamed
        }
        _ => {}
    }
    Ok(())
}

/// What GDAL has passed on from another format: NetCDF's `positive`, or what its .prj file said.
fn vertical_in(metadata: &str, band: usize) -> Vertical {
    let of_band = metadata_item(metadata, &["name=\"positive\"", &format!("sample=\"{band}\"")]);
    let direction = of_band.or(metadata_item(metadata, &[SOURCE_DIRECTION]));
    Vertical {
        metres: metadata_item(metadata, &[SOURCE_UNIT]).and_then(|metres| metres.parse().ok()),
        is_depth: direction.is_some_and(|direction| direction.eq_ignore_ascii_case("down")),
    }
}

/// NetCDF need name no system, since the units of its axes say `degrees_east`, `degree_E` or the like.
fn has_axes_in_degrees(metadata: &str) -> bool {
    let metadata = metadata.to_lowercase().replace('_', "").replace("degrees", "degree");
    metadata.contains("#units\">degreee") && metadata.contains("#units\">degreen")
}

/// Takes up the guesses that drumlin had made for the map when it wrote the file.
fn describe_guesses(metadata: &str, header: &mut Header) {
    let numbers = |name: &str| -> Vec<f64> {
        let words = metadata_item(metadata, &[name]).unwrap_or_default().split(',');
        words.map_while(|word| word.parse().ok().filter(|number: &f64| number.is_finite())).collect()
    };
    if let [x, z] = numbers(GUESSED_SPACING)[..]
        && x.min(z) > 0.0
    {
        header.guessed_spacing = Some(DVec2::new(x, z));
    }
    if let ([black, white, unit], HeightUnit::Unknown) = (&numbers(GUESSED_LEVELS)[..], header.unit)
        && black < white
        && *unit > 0.0
    {
        header.storable = [*black, *white];
        header.unit = HeightUnit::Guessed(*unit);
    }
}

/// The text of the first of GDAL's items that has all these attributes.
pub(super) fn metadata_item<'a>(metadata: &'a str, attributes: &[&str]) -> Option<&'a str> {
    let mut items = metadata.split('<').filter_map(|element| element.split_once('>'));
    items.find(|(tag, _)| attributes.iter().all(|attribute| tag.contains(attribute))).map(|(_, text)| text)
}
