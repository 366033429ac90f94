//! FIT, which sports watches and bike computers record: activities and courses.

use fitparser::de::{FitObject, FitStreamProcessor};
use fitparser::profile::MesgNum;
use fitparser::{FitDataRecord, Value};

use super::survey::{Survey, is_fix, lat_lon};
use crate::formats::map::{ReadError, Result};
use crate::geo::LatLon;

/// FIT's unit of angle is the semicircle, of which 2³¹ make half a turn.
const DEGREES_IN_A_SEMICIRCLE: f64 = 180.0 / (1_u32 << 31) as f64;

pub(super) fn read(mut bytes: &[u8]) -> Result<Survey> {
    let mut survey = Survey::default();
    let mut line = Vec::new();
    let mut parser = FitStreamProcessor::new();
    while !bytes.is_empty() {
        // A device whose battery runs out leaves its file unfinished.
        let Ok((rest, object)) = parser.deserialize_next(bytes) else {
            survey.is_cut_off = true;
            break;
        };
        bytes = rest;
        match object {
            FitObject::DataMessage(message) => {
                let record = parser.decode_message(message).map_err(ReadError::damaged)?;
                match (record.kind(), place_of(&record)) {
                    (MesgNum::Record, Some(place)) => line.push(place),
                    (MesgNum::CoursePoint, Some(place)) => {
                        survey.add_point(
                            place,
                            &field(&record, "name").map(Value::to_string).unwrap_or_default(),
                        );
                    }
                    _ => {}
                }
            }
            // Another file may follow the checksum.
            FitObject::Crc(_) => parser.reset(),
            _ => {}
        }
    }
    survey.add_recorded(vec![line]);
    Ok(survey)
}

fn place_of(record: &FitDataRecord) -> Option<LatLon> {
    let degrees = |name| match field(record, name)? {
        &Value::SInt32(semicircles) => Some(f64::from(semicircles) * DEGREES_IN_A_SEMICIRCLE),
        _ => None,
    };
    lat_lon(degrees("position_lat")?, degrees("position_long")?).filter(is_fix)
}

fn field<'a>(record: &'a FitDataRecord, name: &str) -> Option<&'a Value> {
    record.fields().iter().find(|field| field.name() == name).map(|field| field.value())
}
