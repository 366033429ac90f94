//! Finding voids that a file does not declare: a marker far below all its heights, or a collar of zeros round a cliff.

use glam::UVec2;

use super::guess::Guess;
use super::heightmap::Heightmap;
use super::info::MapInfo;
use crate::formats::message::message;
use crate::formats::setting::Setting;
use crate::terrain::{Grid, Region};

/// What programs commonly write for "no data". The second is black in Terrain-RGB.
pub(crate) const MARKERS: [f32; 6] = [-9999.0, -10_000.0, -32767.0, -32768.0, -99999.0, -999_999.0];
/// A marker is at least this far below every height. A trench that really reaches -9999 m has slopes.
const MIN_GAP: f32 = 1000.0;
/// A cliff is at least this high, and this many times the mean step between neighbours.
const MIN_CLIFF: f64 = 10.0;
const CLIFF_STEPS: f64 = 20.0;
/// This much of the outline of the zeros must be a cliff. A coast has beaches.
const CLIFF_SHARE: f64 = 0.9;

pub(crate) struct VoidSurvey {
    cells: UVec2,
    /// Only a survey has a collar. In a drawing, zeros round a cliff are the ground.
    has_position: bool,
    /// Which of the markers the map holds.
    markers: [bool; MARKERS.len()],
    /// The lowest height that is no marker.
    lowest: f32,
    has_zero_on_edge: bool,
    /// The sum and the number of the steps between neighbours that are not zero.
    step_sum: f64,
    step_count: u64,
    /// How many heights beside a zero have a magnitude of 2ⁿ or more, up to twice that; or for n = 0, less too.
    shores: [u64; 16],
}

/// The values that stand for voids, and a notice of each.
#[derive(Default)]
pub(crate) struct FoundVoids {
    pub values: Vec<f32>,
    pub guesses: Vec<Guess>,
}

impl FoundVoids {
    fn add(&mut self, value: f32, reason: &str) {
        let assumed = format!("{value} {reason}, and is taken as void");
        self.values.push(value);
        self.guesses.push(Guess::new(assumed, message![Setting::Nodata, " none"]));
    }
}

impl VoidSurvey {
    pub fn new(map: &MapInfo) -> Self {
        Self {
            cells: map.size() - 1,
            has_position: map.has_position(),
            markers: Default::default(),
            lowest: f32::INFINITY,
            has_zero_on_edge: false,
            step_sum: 0.0,
            step_count: 0,
            shores: Default::default(),
        }
    }

    pub fn add(&mut self, region: Region, block: &Grid<f32>) {
        let is_marker = |height: f32| height <= MARKERS[0] && MARKERS.contains(&height);
        for row in 0..block.size().y {
            let heights = block.row(row);
            let above = block.row(row.saturating_sub(1));
            for (column, &height) in heights.iter().enumerate() {
                if is_marker(height) {
                    for (is_present, marker) in self.markers.iter_mut().zip(MARKERS) {
                        *is_present |= height == marker;
                    }
                    continue;
                }
                self.lowest = self.lowest.min(height);
                for other in [heights[column.saturating_sub(1)], above[column]] {
                    let step = (height - other).abs();
                    match (height == 0.0, other == 0.0) {
                        _ if step.is_nan() || is_marker(other) => {}
                        (false, false) => {
                            self.step_sum += f64::from(step);
                            self.step_count += 1;
                        }
                        (true, true) => {}
                        _ => self.shores[(step as u16).max(1).ilog2() as usize] += 1,
                    }
                }
            }
        }
        self.has_zero_on_edge |= has_zero_on_edge(region, block, self.cells);
    }

    pub fn finish(self) -> FoundVoids {
        let mut found = FoundVoids::default();
        for (marker, is_present) in MARKERS.into_iter().zip(self.markers) {
            if is_present && marker < self.lowest - MIN_GAP {
                found.add(marker, "is far below every other height");
            }
        }
        if self.has_collar() {
            found.add(0.0, "fills a border that ends in a cliff");
        }
        found
    }

    /// Whether zeros reach the map's edge, and nearly all the land beside them ends in a cliff.
    fn has_collar(&self) -> bool {
        let cliff_height = MIN_CLIFF.max(CLIFF_STEPS * self.step_sum / self.step_count as f64);
        let shores: u64 = self.shores.iter().sum();
        let cliffs: u64 = self.shores.iter().skip(cliff_height.log2().round() as usize).sum();
        self.has_position
            && self.has_zero_on_edge
            && self.step_sum > 0.0
            && cliffs as f64 > CLIFF_SHARE * shores as f64
    }
}

fn has_zero_on_edge(region: Region, block: &Grid<f32>, cells: UVec2) -> bool {
    let last = block.size() - 1;
    let row = |row| block.row(row).contains(&0.0);
    let column = |column| (0..=last.y).any(|row| block[UVec2::new(column, row)] == 0.0);
    (region.first.y == 0 && row(0))
        || (region.last.y == cells.y && row(last.y))
        || (region.first.x == 0 && column(0))
        || (region.last.x == cells.x && column(last.x))
}

/// Makes void every sample that has one of the values.
pub(crate) fn make_void(samples: &mut Grid<f32>, values: &[f32]) {
    for sample in samples.values_mut() {
        if values.contains(sample) {
            *sample = f32::NAN;
        }
    }
}

impl Heightmap {
    pub(crate) fn guess_voids(&mut self) {
        let whole = Region::whole(self.size() - 1);
        let may_have_marker = self.range.is_some_and(|range| range.low <= MARKERS[0]);
        let may_have_collar = self.has_position() && has_zero_on_edge(whole, &self.samples, whole.last);
        if !may_have_marker && !may_have_collar {
            return;
        }
        let mut survey = VoidSurvey::new(self);
        survey.add(whole, &self.samples);
        let found = survey.finish();
        if !found.values.is_empty() {
            make_void(&mut self.samples, &found.values);
            self.info.measure(&self.samples);
            self.info.guesses.extend(found.guesses);
        }
    }
}
