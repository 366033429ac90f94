//! Placing a grid by the text that names its coordinate system, such as the .prj file beside it.

use glam::DAffine2;

use crate::formats::map::{Header, HeightUnit, Input};
use crate::geo::{GeoKeys, Georeference, Vertical};

/// Places a grid by its .prj file, or failing that by its coordinates.
pub(super) fn place(input: &Input, transform: DAffine2, header: &mut Header) {
    header.place = Some(Georeference::unprojected(transform, header.size));
    if let Some(text) = input.projection() {
        name_system(&text, header);
    }
    header.unit = header.unit.over(header.place.as_ref());
}

/// Takes in what a system's text says about a grid's coordinates, and about its samples.
pub(super) fn name_system(text: &str, header: &mut Header) {
    describe_samples(Vertical::of_prj(text), header);
    let Some((keys, ground)) = GeoKeys::of_prj(text) else { return };
    describe_samples(keys.vertical(), header);
    if let Some(place) = header.place.as_mut().filter(|place| !place.is_local) {
        *place = Georeference { keys: Some(keys), ..Georeference::new(place.transform, ground) };
    }
}

/// Lets the .prj file stand in for a system that a map's own file leaves out, or that is not known. It is not asked
/// about the samples, since it may have come with another map of the same name.
pub(super) fn replace_unknown_system(input: &Input, header: &mut Header) {
    let size = header.size;
    let Some(place) = header.place.as_mut().filter(|place| place.has_position(size)) else { return };
    let Some(text) = input.projection() else { return };
    if place.has_known_system() {
        return;
    }
    let Some((mut keys, ground)) = GeoKeys::of_prj(&text) else { return };
    keys.forget_heights();
    let named = Georeference { keys: Some(keys), ..Georeference::new(place.transform, ground) };
    if named.has_known_system() {
        *place = named;
        header.unit = header.unit.over(header.place.as_ref());
    }
}

fn describe_samples(vertical: Vertical, header: &mut Header) {
    header.unit = vertical.metres.map_or(header.unit, HeightUnit::Metres);
    header.holds_depths |= vertical.is_depth;
}
