//! GPX 1.0 and 1.1. Only places and names are read, so whatever a device adds does no harm.

use std::mem::take;

use super::survey::{Survey, is_fix};
use super::xml::{self, Element};
use crate::formats::map::Result;
use crate::geo::LatLon;

pub(super) fn read(text: &str) -> Result<Survey> {
    let mut name = String::new();
    let mut line = Vec::new();
    let mut segments = Vec::new();
    // Garmin's routes keep the road to the next point inside each point.
    let mut road = Vec::new();
    xml::survey(text, |survey, element, parent| match (parent, element.name()) {
        ("wpt" | "rtept", "name") => name = element.text.trim().into(),
        ("gpx", "wpt") => {
            if let Some(place) = place_of(&element, survey) {
                survey.add_point(place, &name);
            }
            name.clear();
        }
        (_, "rpt") => road.extend(place_of(&element, survey)),
        (_, "rtept") => {
            if let Some(place) = place_of(&element, survey) {
                line.push(place);
                if !name.is_empty() {
                    survey.add_point(place, &name);
                }
            }
            name.clear();
            line.append(&mut road);
        }
        (_, "rte") => survey.add_drawn(vec![take(&mut line)]),
        (_, "trkpt") => line.extend(place_of(&element, survey)),
        (_, "trkseg") => segments.push(take(&mut line)),
        (_, "trk") => {
            // Some programs put the points straight into the track.
            segments.push(take(&mut line));
            survey.add_recorded(take(&mut segments));
        }
        _ => {}
    })
}

fn place_of(point: &Element, survey: &mut Survey) -> Option<LatLon> {
    survey.parse_place(&point.attribute("lat"), &point.attribute("lon"), || point.line()).filter(is_fix)
}
