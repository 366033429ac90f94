//! Where every reader puts its samples. Turning, cropping, scaling and voids are dealt with here, a row at
//! a time, so that no reader holds more than the part that is kept.

use std::ops::Range;

use glam::UVec2;

use super::error::{ReadError, Result};
use super::header::Header;
use super::heightmap::Heightmap;
use super::info::{HeightUnit, MapInfo, PositionStatus, Window};
use super::limits;
use super::options::{Progress, ReadOptions};
use super::reading::{Reading, Sink};
use crate::formats::message::message;
use crate::formats::setting::Setting;
use crate::geo::Georeference;
use crate::terrain::{Grid, HeightRange, Region};

/// Programs mark voids with the largest floats, variously rounded, and do not always say so.
pub(crate) const VOID_MAGNITUDE: f32 = 1e38;

/// A crop of a larger map than this is scaled by its own range, and the rest is not read.
const MAX_SURVEYED: u64 = 1 << 28;

impl Header {
    /// Describes the map that reading would give, less what only its samples can tell.
    pub fn info(&self, options: &ReadOptions) -> Result<MapInfo> {
        Ok(Assembler::without_samples(self.clone(), options)?.info())
    }
}

impl Reading {
    /// The part that the options ask for, and all that its samples tell.
    pub fn whole(self, options: &ReadOptions) -> Result<Heightmap> {
        let guesses_voids = self.header.guesses_voids(options);
        let is_stored = self.header.range.is_some();
        let mut assembler = Assembler::new(self.header, options)?;
        (self.fill)(&mut assembler)?;
        let mut map = Heightmap { info: assembler.info(), samples: assembler.samples };
        if !is_stored {
            map.check_encoding()?;
            map.note_terraces();
        }
        if guesses_voids {
            map.guess_voids();
        }
        Ok(map)
    }

    /// Some samples, with nothing guessed and no others read.
    pub fn block(self, options: &ReadOptions, region: Region) -> Result<Grid<f32>> {
        let options = ReadOptions { crop: Some(region), progress: Progress::default(), ..options.clone() };
        let mut assembler =
            Assembler { surveys_all: false, measures: false, ..Assembler::new(self.header, &options)? };
        (self.fill)(&mut assembler)?;
        Ok(assembler.samples)
    }
}

struct Assembler<'a> {
    header: Header,
    options: &'a ReadOptions,
    window: Window,
    /// The window, in the stored order.
    kept: Region,
    /// Whether samples outside the window count towards `whole_range`.
    surveys_all: bool,
    /// Whether `range` and `voids` are wanted. A block is handed on without them.
    measures: bool,
    samples: Grid<f32>,
    range: HeightRange,
    whole_range: HeightRange,
    voids: u64,
    received: u64,
}

impl<'a> Assembler<'a> {
    fn new(header: Header, options: &'a ReadOptions) -> Result<Self> {
        let assembler = Self::without_samples(header, options)?;
        let size = assembler.window.size();
        limits::check_size(size)?;
        Ok(Self { samples: limits::zeroed_grid(size)?, ..assembler })
    }

    fn without_samples(mut header: Header, options: &'a ReadOptions) -> Result<Self> {
        header.check()?;
        header.adjust(options);
        let whole = header.orientation.size(header.size);
        let region = options.crop.unwrap_or(Region::whole(whole - 1));
        if region.last.cmpge(whole).any() || region.first.cmpgt(region.last).any() {
            let UVec2 { x, y } = whole;
            let rule = format!(" must lie within the map, which is {x}x{y}");
            return Err(ReadError::Option(message![Setting::Crop, rule]));
        }
        let [a, b] = [region.first, region.last].map(|at| header.orientation.inverse().apply(at, whole));
        let spacing = options.spacing.or_else(|| header.place.as_ref()?.spacing(whole));
        let is_scale_guessed = spacing.is_none() || header.unit == HeightUnit::Unknown;
        Ok(Self {
            surveys_all: region.cells() + 1 != whole
                && is_scale_guessed
                && header.range.is_none()
                && limits::area(whole) <= MAX_SURVEYED,
            measures: true,
            whole_range: header.range.unwrap_or(HeightRange::EMPTY),
            header,
            options,
            window: Window { region, whole },
            kept: Region { first: a.min(b), last: a.max(b) },
            samples: Grid::filled(UVec2::ZERO, 0.0),
            range: HeightRange::EMPTY,
            voids: 0,
            received: 0,
        })
    }

    /// Describes the map, with the range and the voids of the samples that have been put so far.
    fn info(&self) -> MapInfo {
        let header = &self.header;
        let [a, b] = header.storable.map(|sample| header.offset + header.scale * sample);
        MapInfo {
            range: self.range.non_empty(),
            whole_range: self.whole_range.union(self.range).non_empty(),
            voids: self.voids,
            window: Window { whole: self.window.whole - UVec2::X * header.repeated_columns, ..self.window },
            guesses: header.guesses.clone(),
            format: header.format,
            sample: header.sample,
            storable: [a.min(b), a.max(b)],
            unit: header.unit,
            place: self.place(),
            position: self.position(),
            guessed_spacing: header.guessed_spacing,
            is_wide: header.is_wide,
            coding: header.coding,
        }
    }

    /// Where the window lies. A spacing in the options replaces the file's own place.
    fn place(&self) -> Option<Georeference> {
        if let Some(spacing) = self.options.spacing {
            return Some(Georeference::local(spacing, self.window.size()));
        }
        let place = self.header.place.clone()?;
        let region = self.window.region;
        Some(if self.options.transpose { place.transposed(region) } else { place.cropped(region.first) })
    }

    fn position(&self) -> PositionStatus {
        let whole = self.window.whole;
        let unturned = if self.options.transpose { UVec2::new(whole.y, whole.x) } else { whole };
        if !self.header.place.as_ref().is_some_and(|place| place.has_position(unturned)) {
            PositionStatus::Unknown
        } else if self.options.spacing.is_some() || self.options.transpose {
            PositionStatus::Dropped
        } else {
            PositionStatus::Kept
        }
    }

    fn make_heights(&self, samples: &mut [f32]) {
        let Header { nodata, scale, offset, .. } = self.header;
        let void_where = |samples: &mut [f32], nodata: Option<f32>| {
            let nodata = nodata.unwrap_or(f32::NAN);
            for sample in samples {
                *sample = if sample.abs() < VOID_MAGNITUDE && *sample != nodata { *sample } else { f32::NAN };
            }
        };
        if nodata.is_some() {
            void_where(samples, nodata);
        }
        if scale != 1.0 || offset != 0.0 {
            for sample in samples.iter_mut() {
                *sample = (offset + scale * f64::from(*sample)) as f32;
            }
        }
        void_where(samples, self.options.nodata);
    }

    fn keep(&mut self, first: UVec2, heights: &[f32]) {
        if self.measures {
            self.range = self.range.union(HeightRange::of(heights));
            self.voids += heights.iter().map(|height| u32::from(height.is_nan())).sum::<u32>() as u64;
        }

        let Header { orientation, size, .. } = self.header;
        let target = |along| orientation.apply(first + UVec2::X * along, size) - self.window.region.first;
        if orientation.transposed || orientation.mirrored.x {
            for (along, &height) in (0..).zip(heights) {
                self.samples[target(along)] = height;
            }
        } else {
            let start = target(0).as_usizevec2();
            let width = self.samples.size().x as usize;
            self.samples.values_mut()[start.y * width + start.x..][..heights.len()].copy_from_slice(heights);
        }
    }
}

impl Sink for Assembler<'_> {
    fn wanted(&self) -> Region {
        if self.surveys_all { Region::whole(self.header.size - 1) } else { self.kept }
    }

    fn put(&mut self, first: UVec2, samples: &mut [f32]) {
        let wanted = self.wanted();
        let run = part_within(wanted, first, samples.len());
        self.received += run.len() as u64;
        self.options.progress.report(self.received as f64 / limits::area(wanted.cells() + 1) as f64);
        self.make_heights(&mut samples[run]);
        if self.surveys_all {
            self.whole_range = self.whole_range.union(HeightRange::of(samples));
        }
        let run = part_within(self.kept, first, samples.len());
        if !run.is_empty() {
            self.keep(first + UVec2::X * run.start as u32, &samples[run]);
        }
    }

    fn note_rounding(&mut self) {
        self.header.is_wide = true;
    }
}

/// The indices, in a run of samples along a row, of those inside a region.
fn part_within(region: Region, first: UVec2, length: usize) -> Range<usize> {
    if !(region.first.y..=region.last.y).contains(&first.y) {
        return 0..0;
    }
    let index = |column: u32| (column.saturating_sub(first.x) as usize).min(length);
    index(region.first.x)..index(region.last.x + 1)
}
