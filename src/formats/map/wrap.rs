//! Reading on past the seam of a map that goes round its planet, so that a crop can lie across it.

use glam::{DVec2, UVec2};

use super::error::Result;
use super::header::Header;
use super::info::MapInfo;
use super::reading::Reading;
use crate::terrain::{Grid, Region};

/// A map that can be read in parts is read this many rows at a time. Any other is decoded whole at each read.
const STRIP_ROWS: u32 = 256;

/// Columns that are added after a map's last, and repeat its first.
#[derive(Clone, Copy)]
pub(crate) struct Wrap {
    /// The columns that would go once round. A map that has fewer is void in between.
    period: u32,
    added: u32,
}

impl Wrap {
    /// The wrap for a part that starts near a map's last column and ends near its first, and the crop that holds it.
    /// `None` if no whole number of columns goes round, or if it is shorter to go through the middle of the map.
    pub fn joining(start: Region, end: Region, whole: &MapInfo) -> Option<(Self, Region)> {
        let place = whole.place.as_ref().filter(|place| !place.is_rotated())?;
        let period = place.x_period()? / place.step().x;
        if (period - period.round()).abs() > 0.02 || period > f64::from(i32::MAX) {
            return None;
        }
        let moved = UVec2::X * period.round() as u32;
        let crop = start.union(Region { first: end.first + moved, last: end.last + moved });
        let wrap = Self { period: moved.x, added: (crop.last.x + 1).saturating_sub(whole.size().x) };
        (crop.cells().x < start.union(end).cells().x).then_some((wrap, crop))
    }

    /// The wider map. `whole` describes the map itself, and `read` gives its heights.
    pub fn reading(
        self,
        whole: &MapInfo,
        stored: &Header,
        is_in_parts: bool,
        read: impl Fn(Region) -> Result<Grid<f32>> + 'static,
    ) -> Reading {
        let width = whole.size().x;
        let mut header = Header {
            storable: whole.storable,
            nodata: stored.nodata.map(|_| f32::NAN),
            unit: whole.unit,
            place: whole.place.clone(),
            guesses: whole.guesses.clone(),
            is_wide: whole.is_wide,
            coding: whole.coding,
            range: stored.range,
            repeated_columns: self.added,
            ..Header::new(whole.format, whole.size() + UVec2::X * self.added, whole.sample)
        };
        // Across Greenwich, longitudes from -10 to 20 are more usual than those from 350 to 380.
        if whole.bounds().is_some_and(|[_, _, east, _]| east > 270.0) {
            header.place = header.place.map(|place| place.moved_by(DVec2::NEG_X * f64::from(self.period)));
        }
        let strip_rows = if is_in_parts { STRIP_ROWS } else { whole.size().y };
        Reading::in_parts(header, move |sink| {
            let wanted = sink.wanted();
            for top in (wanted.first.y..=wanted.last.y).step_by(strip_rows as usize) {
                let bottom = (top + strip_rows - 1).min(wanted.last.y);
                let strip = Region { first: wanted.first.with_y(top), last: wanted.last.with_y(bottom) };
                let mut heights = self.read_strip(strip, width, &read)?;
                for row in 0..heights.size().y {
                    sink.put(strip.first + UVec2::Y * row, heights.row_mut(row));
                }
            }
            Ok(())
        })
    }

    /// Reads some of the wider map, from the map itself, which has `width` columns, and from its repeat.
    fn read_strip(
        self,
        strip: Region,
        width: u32,
        read: impl Fn(Region) -> Result<Grid<f32>>,
    ) -> Result<Grid<f32>> {
        let mut heights = Grid::filled(strip.cells() + 1, f32::NAN);
        for start in [0, self.period] {
            let first = strip.first.x.max(start);
            let last = strip.last.x.min(start + width - 1);
            if first <= last {
                let part = Region {
                    first: strip.first.with_x(first - start),
                    last: strip.last.with_x(last - start),
                };
                heights.paste(&read(part)?, UVec2::X * (first - strip.first.x));
            }
        }
        Ok(heights)
    }
}
