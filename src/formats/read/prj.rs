//! Placing a grid by the .prj file beside it.

use glam::DAffine2;

use crate::formats::map::{Header, HeightUnit, Input};
use crate::geo::{GeoKeys, Georeference, prj_units};

/// Places a grid by its .prj file, or failing that by its coordinates.
pub(super) fn place(input: &Input, transform: DAffine2, header: &mut Header) {
    let height_unit = input.projection().and_then(|text| prj_units(&text).1);
    header.place =
        Some(named(input, transform).unwrap_or_else(|| Georeference::unprojected(transform, header.size)));
    header.unit = height_unit.map_or(header.unit, HeightUnit::Metres).over(header.place.as_ref());
}

/// The place of a grid that has a .prj file which says what its coordinates measure.
pub(super) fn named(input: &Input, transform: DAffine2) -> Option<Georeference> {
    let (keys, ground) = GeoKeys::of_prj(&input.projection()?)?;
    Some(Georeference { keys: Some(keys), ..Georeference::new(transform, ground) })
}
