//! KML's placemarks: points, paths, the outlines of polygons, and Google Earth's recorded tracks.

use std::mem::take;

use super::survey::{Survey, is_fix};
use super::xml::{self, Element};
use crate::formats::map::Result;
use crate::geo::LatLon;

pub(super) fn read(text: &str) -> Result<Survey> {
    let mut name = String::new();
    let mut points = Vec::new();
    let mut lines = Vec::new();
    let mut fixes = Vec::new();
    xml::survey(text, |survey, element, parent| match (parent, element.name()) {
        ("Placemark", "name") => name = element.text.trim().into(),
        ("Point", "coordinates") => points.extend(places_in(&element, survey)),
        ("LineString" | "LinearRing", "coordinates") => lines.push(places_in(&element, survey)),
        ("Track", "coord") => {
            fixes.extend(place_of(element.text.split_whitespace(), &element, survey).filter(is_fix))
        }
        (_, "Track") => survey.add_recorded(vec![take(&mut fixes)]),
        (_, "Placemark") => {
            for place in points.drain(..) {
                survey.add_point(place, &name);
            }
            name.clear();
            survey.add_drawn(take(&mut lines));
        }
        _ => {}
    })
}

/// Spaces part the places, and commas their numbers. Many files have spaces round the commas too.
fn places_in(coordinates: &Element, survey: &mut Survey) -> Vec<LatLon> {
    let text = Vec::from_iter(coordinates.text.split(',').map(str::trim)).join(",");
    text.split_whitespace().filter_map(|place| place_of(place.split(','), coordinates, survey)).collect()
}

/// Parses a longitude, a latitude and any height.
fn place_of<'a>(
    mut numbers: impl Iterator<Item = &'a str>,
    element: &Element,
    survey: &mut Survey,
) -> Option<LatLon> {
    let longitude = numbers.next().unwrap_or_default();
    let latitude = numbers.next().unwrap_or_default();
    survey.parse_place(latitude, longitude, || element.line())
}
