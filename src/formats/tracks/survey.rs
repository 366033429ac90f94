//! What a file of tracks holds, in degrees.

use super::strays::{SURE_JUMP, without_strays};
use crate::formats::map::{Guess, ReadError, Result};
use crate::geo::LatLon;

/// Many points may share one name, and a label shows far less of it than this.
const MAX_NAME_LETTERS: usize = 256;

#[derive(Default)]
pub(super) struct Survey {
    pub paths: Vec<SurveyPath>,
    pub points: Vec<(LatLon, String)>,
    /// Whether the file stops early.
    pub is_cut_off: bool,
    /// How many points were left out: those whose place is not degrees, and those far off their track.
    unreadable: usize,
    strays: usize,
    /// The line of the first that is not degrees.
    first_unreadable: Option<u64>,
}

/// A track, a route or a feature.
pub(super) struct SurveyPath {
    pub pieces: Vec<Vec<LatLon>>,
    /// Whether a receiver logged it. Otherwise someone drew it, and means every corner.
    pub is_recorded: bool,
}

impl Survey {
    pub fn append(&mut self, other: Self) {
        self.paths.extend(other.paths);
        self.points.extend(other.points);
        self.is_cut_off |= other.is_cut_off;
        self.unreadable += other.unreadable;
        self.first_unreadable = self.first_unreadable.or(other.first_unreadable);
    }

    pub fn add_point(&mut self, place: LatLon, name: &str) {
        self.points.push((place, name.chars().take(MAX_NAME_LETTERS).collect()));
    }

    pub fn add_recorded(&mut self, pieces: Vec<Vec<LatLon>>) {
        self.paths.push(SurveyPath { pieces, is_recorded: true });
    }

    pub fn add_drawn(&mut self, pieces: Vec<Vec<LatLon>>) {
        self.paths.push(SurveyPath { pieces, is_recorded: false });
    }

    /// The place that two words give, or `None` if it is to be left out. `line` finds them in the file.
    pub fn parse_place(&mut self, latitude: &str, longitude: &str, line: impl Fn() -> u64) -> Option<LatLon> {
        if latitude.trim().is_empty() && longitude.trim().is_empty() {
            return None;
        }
        let degrees = |word: &str| word.trim().replace(',', ".").parse().ok();
        let place = degrees(latitude).zip(degrees(longitude)).and_then(|(north, east)| lat_lon(north, east));
        if place.is_none() {
            self.unreadable += 1;
            self.first_unreadable.get_or_insert_with(line);
        }
        place
    }

    pub fn drop_stray_fixes(&mut self) {
        let recorded = self.paths.iter_mut().filter(|path| path.is_recorded);
        for piece in recorded.flat_map(|path| &mut path.pieces) {
            let kept = without_strays(piece, SURE_JUMP);
            self.strays += piece.len() - kept.len();
            *piece = kept;
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = &Vec<LatLon>> {
        self.paths.iter().flat_map(|path| &path.pieces).filter(|line| line.len() > 1)
    }

    /// The first place in the file, or an error if there is nothing to draw.
    pub fn first_place(&self) -> Result<LatLon> {
        let mut places = self.lines().flatten().chain(self.points.iter().map(|(place, _)| place));
        match (places.next(), self.first_unreadable) {
            (Some(&place), _) => Ok(place),
            (None, _) if self.is_cut_off => Err(ReadError::damaged("it ends too soon")),
            (None, Some(line)) => Err(ReadError::Line {
                line,
                problem: "a point needs a latitude and a longitude in degrees".into(),
            }),
            (None, None) => Err(ReadError::unclear(
                "it has no waypoints, and no line of two points or more; links to other files are not followed",
            )),
        }
    }

    pub fn guesses(&self) -> Vec<Guess> {
        let mut notes = Vec::new();
        if self.is_cut_off {
            notes.push("it is damaged or cut off, and is drawn as far as it goes".into());
        }
        if let Some(line) = self.first_unreadable {
            let count = self.unreadable;
            notes.push(format!("points that are not in degrees are left out: {count}, from line {line} on"));
        }
        if self.strays > 0 {
            notes.push(format!("fixes that are far off the track are left out: {}", self.strays));
        }
        notes.into_iter().map(Guess::note).collect()
    }
}

/// `None` if these are not degrees. A web map repeats the world, so a longitude may be a few turns out.
pub(super) fn lat_lon(latitude: f64, longitude: f64) -> Option<LatLon> {
    const MAX_TURNS: f64 = 3.0;
    let turns = (longitude / 360.0).round_ties_even();
    let is_degrees = latitude.abs() <= 90.0 && turns.abs() <= MAX_TURNS;
    is_degrees.then_some(LatLon { latitude, longitude: longitude - 360.0 * turns })
}

/// A receiver that has no fix writes 0,0.
pub(super) fn is_fix(place: &LatLon) -> bool {
    place.latitude != 0.0 || place.longitude != 0.0
}
