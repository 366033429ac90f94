//! Finding voids that a file does not declare: a marker far below all its heights, or a collar of zeros round a cliff.

use glam::UVec2;

use super::heightmap::{Guess, Heightmap};
use crate::terrain::{Grid, HeightRange, Region};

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
    markers: [bool; MARKERS.len()],
    /// Leaving out markers.
    lowest: f32,
    has_zero_on_edge: bool,
    /// Between neighbours that are not zero: their sum and number.
    steps: (f64, u64),
    /// How many heights beside a zero have a magnitude of 2ⁿ or more, up to twice that; or for n = 0, less too.
    shores: [u64; 16],
}

impl VoidSurvey {
    pub fn new(map: &Heightmap) -> Self {
        Self {
            cells: map.size() - 1,
            has_position: map.has_position(),
            markers: Default::default(),
            lowest: f32::INFINITY,
            has_zero_on_edge: false,
            steps: (0.0, 0),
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
                    (0..MARKERS.len()).for_each(|index| self.markers[index] |= height == MARKERS[index]);
                    continue;
                }
                self.lowest = self.lowest.min(height);
                for other in [heights[column.saturating_sub(1)], above[column]] {
                    let step = (height - other).abs();
                    match (height == 0.0, other == 0.0) {
                        _ if step.is_nan() || is_marker(other) => {}
                        (false, false) => self.steps = (self.steps.0 + f64::from(step), self.steps.1 + 1),
                        (true, true) => {}
                        _ => self.shores[(step as u16).max(1).ilog2() as usize] += 1,
                    }
                }
            }
        }
        self.has_zero_on_edge |= has_zero_on_edge(region, block, self.cells);
    }

    /// The values that stand for voids, each with its notice.
    pub fn finish(self) -> (Vec<f32>, Vec<Guess>) {
        let markers = MARKERS.into_iter().zip(self.markers);
        let markers = markers.filter(|&(marker, is_present)| is_present && marker < self.lowest - MIN_GAP);
        let markers = markers.map(|(marker, _)| (marker, "is far below every other height"));
        let cliff = MIN_CLIFF.max(CLIFF_STEPS * self.steps.0 / self.steps.1 as f64);
        let [all, cliffs] =
            [0, cliff.log2().round() as usize].map(|from| self.shores.iter().skip(from).sum::<u64>() as f64);
        let has_collar =
            self.has_position && self.has_zero_on_edge && self.steps.0 > 0.0 && cliffs > CLIFF_SHARE * all;
        let found = markers.chain(has_collar.then_some((0.0, "fills a border that ends in a cliff")));
        found
            .map(|(value, why)| {
                (value, Guess::new(format!("{value} {why}, and is taken as void"), "--nodata none"))
            })
            .unzip()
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

/// Returns how many samples had one of the values.
pub(crate) fn make_void(samples: &mut Grid<f32>, values: &[f32]) -> u64 {
    let found = samples.values_mut().iter_mut().filter(|sample| values.contains(sample));
    found.map(|sample| *sample = f32::NAN).count() as u64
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
        let (values, guesses) = survey.finish();
        if !values.is_empty() {
            self.voids += make_void(&mut self.samples, &values);
            self.range = HeightRange::of(self.samples.values()).non_empty();
            self.whole_range = self.range;
            self.guesses.extend(guesses);
        }
    }
}
