//! Garmin's Training Center XML: activities and courses.

use std::mem::take;

use super::survey::{Survey, is_fix};
use super::xml;
use crate::formats::map::Result;

pub(super) fn read(text: &str) -> Result<Survey> {
    let mut latitude = String::new();
    let mut longitude = String::new();
    let mut name = String::new();
    let mut place = None;
    // The laps of an activity make one line.
    let mut line = Vec::new();
    xml::survey(text, |survey, element, parent| match (parent, element.name()) {
        ("Position", "LatitudeDegrees") => latitude = element.text,
        ("Position", "LongitudeDegrees") => longitude = element.text,
        (_, "Position") => {
            place = survey
                .parse_place(&take(&mut latitude), &take(&mut longitude), || element.line())
                .filter(is_fix);
        }
        (_, "Trackpoint") => line.extend(place.take()),
        ("CoursePoint", "Name") => name = element.text.trim().into(),
        (_, "CoursePoint") => {
            if let Some(place) = place.take() {
                survey.add_point(place, &name);
            }
            name.clear();
        }
        (_, "Activity" | "Course" | "MultiSportSession" | "TrainingCenterDatabase") => {
            survey.add_recorded(vec![take(&mut line)]);
        }
        _ => {}
    })
}
