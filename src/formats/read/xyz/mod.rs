//! XYZ grids: one point a line, in any order. The file is read twice, for the grid and then for the heights.

mod axis;
mod points;

use glam::{DVec2, IVec2, UVec2};

use self::axis::{Axis, Coordinates};
use self::points::Meaning;
pub(super) use self::points::names_columns;
use super::prj;
use super::text::fault;
use crate::formats::map::{
    Guess, Header, HeightUnit, Input, MARKERS, MAX_SIDE, Progress, ReadError, ReadOptions, Reading, Result,
    Sample, limits,
};
use crate::formats::message::message;
use crate::formats::setting::Setting;
use crate::geo::{Georeference, Ground, Orientation, north_up};
use crate::terrain::Grid;

/// Points that fill less of their grid than one place in this many are taken to be scattered.
const MAX_PLACES_A_POINT: u64 = 16;

const GRID_THEM: &str = "make a grid of them first, for example with gdal_grid";

/// A NaN that no text parses to.
const UNLISTED: f32 = f32::from_bits(u32::MAX);

pub(super) fn open(input: &Input, options: &ReadOptions) -> Result<Reading> {
    let (axes @ [east, north], is_wide, meaning) = find_grid(input)?;
    let size = UVec2::new(east.count, north.count);
    let step = DVec2::new(east.step, north.step);
    let corner = DVec2::new(east.first - step.x / 2.0, north.first + step.y * (f64::from(size.y) - 0.5));
    let mut header =
        Header { orientation: Orientation::SOUTH_FIRST, is_wide, ..Header::new("XYZ", size, Sample::F32) };
    prj::place(input, north_up(corner, step), &mut header);
    apply(meaning, &mut header);
    let is_swapped = |place: &Georeference| place.assumed.is_some() && looks_latitude_first(axes);
    if options.spacing.is_none() && header.place.as_ref().is_some_and(is_swapped) {
        return Err(ReadError::Unclear(message![
            "latitude seems to come before longitude; ",
            "if so, start the file with the line \"lat lon z\", and if not, give ",
            Setting::Spacing,
        ]));
    }

    let input = input.clone();
    let progress = options.progress.clone();
    Ok(Reading::sequential(header, move |sink| {
        let mut heights = read_heights(&input, axes, &progress)?;
        // Depths are positive downwards, though some files that say "depth" mean heights below 0.
        let is_inverted = meaning.is_depth
            && heights
                .values()
                .iter()
                .filter(|height| !height.is_nan() && **height > MARKERS[0])
                .map(|&height| f64::from(height))
                .sum::<f64>()
                > 0.0;
        for height in
            heights.values_mut().iter_mut().filter(|height| is_inverted && !MARKERS.contains(height))
        {
            *height = -*height;
        }
        for row in 0..size.y {
            sink.put(UVec2::new(0, row), heights.row_mut(row));
        }
        Ok(())
    }))
}

/// A .prj file counts for more than the names of the coordinates.
fn apply(meaning: Meaning, header: &mut Header) {
    if let Some((place, ground)) =
        header.place.as_mut().filter(|place| place.keys.is_none()).zip(meaning.ground)
    {
        let is_off_globe =
            ground == Ground::DEGREES && place.transform.translation.y.abs() > 90.0 + place.step().y;
        if !is_off_globe {
            *place = Georeference::new(place.transform, ground);
        }
    }
    header.unit = meaning.height_unit.map_or(header.unit.over(header.place.as_ref()), HeightUnit::Metres);
    if meaning.is_depth {
        // The column is turned over as it is read, and must not be turned back.
        header.holds_depths = false;
        header.guesses.push(Guess::new("depths are drawn downwards", "a column named z"));
    }
}

/// As metres, such coordinates would make a needle.
fn looks_latitude_first([x, y]: [Axis; 2]) -> bool {
    x.step.max(y.step) < 0.01 && x.first.abs() <= 90.0 && (90.1..=180.0).contains(&y.first.abs())
}

/// Finds the axes of the points' grid, and whether any height has more digits than `f32` holds.
fn find_grid(input: &Input) -> Result<([Axis; 2], bool, Meaning)> {
    let scattered = || ReadError::unclear(format!("its points do not form a regular grid; {GRID_THEM}"));
    let mut xs = Coordinates::default();
    let mut ys = Coordinates::default();
    let mut count = 0;
    let (numbers, meaning) = points::for_each(input, |place, _, _| {
        xs.insert(place.x);
        ys.insert(place.y);
        count += 1;
        if xs.count().max(ys.count()) > 16 * MAX_SIDE as usize { Err(scattered()) } else { Ok(()) }
    })?;
    let (Some(east), Some(north)) = (xs.into_axis(), ys.into_axis()) else {
        return Err(ReadError::unclear(
            "it has neither an ESRI header nor points in two rows and columns; give x, y and z on each line",
        ));
    };
    let fills_grid = limits::area(UVec2::new(east.count, north.count)) <= count * MAX_PLACES_A_POINT;
    if fills_grid { Ok(([east, north], numbers.saw_wide_height, meaning)) } else { Err(scattered()) }
}

/// South first, with NaN where no point is listed.
fn read_heights(input: &Input, [east, north]: [Axis; 2], progress: &Progress) -> Result<Grid<f32>> {
    let size = UVec2::new(east.count, north.count);
    limits::check_memory(8 * limits::area(size))?;
    let mut heights = Grid::from_fn(size, |_| UNLISTED);
    let mut listed = 0;
    let mut last = UVec2::ZERO;
    let mut last_line = 0;
    points::for_each(input, |place, height, line| {
        let at = east.index(place.x).zip(north.index(place.y)).map(UVec2::from);
        let at = at.ok_or_else(|| {
            line.fault(format_args!("the point is off the grid of the others; correct it, or {GRID_THEM}"))
        })?;
        if heights[at].to_bits() == UNLISTED.to_bits() {
            listed += 1;
        } else if heights[at].to_bits() != height.to_bits() {
            return Err(line.fault("an earlier line gives this point another height; remove one of them"));
        }
        heights[at] = height;
        last = at;
        last_line = line.number;
        progress.report(listed as f64 / limits::area(size) as f64);
        Ok(())
    })?;
    if lacks_only_rest_of_line(&heights, last, limits::area(size) - listed) {
        return Err(fault(
            last_line,
            "the file stops partway along a row, so it is cut off; export it again",
        ));
    }
    Ok(heights)
}

/// Whether the points that are missing are just those from the last one to an edge of the grid.
fn lacks_only_rest_of_line(heights: &Grid<f32>, last: UVec2, missing: u64) -> bool {
    let is_rest = |direction: IVec2| {
        let next = |at: &UVec2| at.checked_add_signed(direction).filter(|at| at.cmplt(heights.size()).all());
        let mut rest = std::iter::successors(next(&last), next);
        rest.clone().count() as u64 == missing && rest.all(|at| heights[at].to_bits() == UNLISTED.to_bits())
    };
    missing > 0 && [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].into_iter().any(is_rest)
}
