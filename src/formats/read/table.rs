//! Bare tables of heights, a row a line from north to south, as spreadsheets, NumPy, pandas and R save them.

use glam::UVec2;

use super::text::{Line, Lines, Numbers, fault};
use super::xyz;
use crate::formats::map::{Guess, Header, Input, Reading, Result, Sample, Sink};
use crate::formats::setting::Setting;

/// A long file with no more columns than this is a list of points with attributes.
const MAX_POINT_COLUMNS: usize = 12;

/// Where the heights are in a table's text.
struct Layout {
    /// The number of the first line of heights.
    first_line: u64,
    /// Columns and rows of heights.
    size: UVec2,
    /// How many fields at the start of each row are its label: 0 or 1.
    labels: usize,
    has_numbered_heading: bool,
}

/// `None` if the text is not such a table.
pub(super) fn open(input: &Input) -> Result<Option<Reading>> {
    let Some(layout) = Layout::find(input)? else { return Ok(None) };
    let mut header = Header::new("table", layout.size, Sample::F32);
    if layout.has_numbered_heading || layout.labels > 0 {
        header.guesses.push(Guess::new(
            "the table's labels are passed over, and its first row is put in the north",
            Setting::Flip,
        ));
    }
    let input = input.clone();
    Ok(Some(Reading::sequential(header, move |sink| layout.read(&input, sink))))
}

impl Layout {
    /// Makes a pass over the text. `None` if it is a list of points, or has no heights.
    fn find(input: &Input) -> Result<Option<Self>> {
        let lines = Lines::with_empty_rows(input).filter(|line| !line.as_ref().is_ok_and(Line::is_comment));
        let mut heading = None::<Line>;
        let mut lines = lines.peekable();
        let first = loop {
            let Some(line) = lines.next().transpose()? else { return Ok(None) };
            let next = lines.peek().and_then(|next| next.as_ref().ok());
            if xyz::names_columns(&line) {
                return Ok(None);
            } else if is_mostly_heights(&line) && !next.is_some_and(|next| numbers_columns(&line, next)) {
                break line;
            }
            heading = Some(line);
        };
        // A heading has no name for the column of the rows' own labels.
        let skips_corner = |line: &Line| {
            line.fields().first() == Some(&"") || (line.cells() > 3 && line.cells() + 1 == first.cells())
        };
        let labels =
            usize::from(heading.as_ref().is_some_and(|line| !line.is_empty_row() && skips_corner(line)));
        let has_numbered_heading = heading.as_ref().is_some_and(is_mostly_heights);
        let first_line = first.number;
        let mut columns = first.fields().len();
        let mut filled_rows = 1;
        let second = lines.peek().and_then(|next| next.as_ref().ok()).map_or(0, Line::cells);
        if first.cells().max(second) <= 3 + labels {
            return Ok(None);
        }
        for (rows, line) in (2..).zip(lines) {
            let line = line?;
            columns = columns.max(line.fields().len());
            if !line.is_empty_row() {
                filled_rows = rows;
            }
        }
        let columns = columns - labels;
        if columns <= 3 || (columns <= MAX_POINT_COLUMNS && filled_rows > 4 * columns) {
            return Ok(None);
        }
        let size = UVec2::new(columns as u32, filled_rows as u32);
        Ok(Some(Self { first_line, size, labels, has_numbered_heading }))
    }

    fn read(&self, input: &Input, sink: &mut dyn Sink) -> Result<()> {
        let columns = self.size.x as usize;
        let is_row = |line: &Result<Line>| {
            line.as_ref().map_or(true, |line| line.number >= self.first_line && !line.is_comment())
        };
        let mut numbers = Numbers::default();
        for (row, line) in (0..self.size.y).zip(Lines::with_empty_rows(input).filter(is_row)) {
            let line = line?;
            if line.cells() < columns + self.labels {
                let problem = format!(
                    "it has {} heights, and the longest row {columns}; it is cut off, or needs correcting",
                    line.cells()
                );
                return Err(fault(line.number, problem));
            }
            let fields =
                line.fields().into_iter().skip(self.labels).chain(std::iter::repeat("")).take(columns);
            let heights: Result<Vec<f32>> =
                fields.map(|field| numbers.height_or_void(field, &line)).collect();
            sink.put(UVec2::new(0, row), &mut heights?);
        }
        numbers.finish_into(sink)
    }
}

/// Errs towards yes: a damaged row must be refused, and not passed over as a title.
fn is_mostly_heights(line: &Line) -> bool {
    let words = Vec::from_iter(line.text.split([',', ';', ' ', '\t', '"']).filter(|word| !word.is_empty()));
    2 * words.iter().filter(|word| Numbers::default().height_or_word(word, line).is_ok()).count()
        > words.len()
}

/// Whether a line counts the columns, or gives their coordinates after an empty corner. A plane's next row rises alike.
fn numbers_columns(line: &Line, next: &Line) -> bool {
    let even_step = |line: &Line| {
        let numbers =
            line.fields().into_iter().skip(1).map(|field| Numbers::default().parse::<f64>(field, line).ok());
        let steps =
            Vec::from_iter(numbers.collect::<Option<Vec<_>>>()?.windows(2).map(|pair| pair[1] - pair[0]));
        steps
            .get(1)
            .copied()
            .filter(|&step| step != 0.0 && steps.iter().all(|other| (other / step - 1.0).abs() < 1e-3))
    };
    let corner = line.fields().first().copied();
    let step = even_step(line);
    step.is_some()
        && step != even_step(next)
        && (corner == Some("") || (matches!(corner, Some("0" | "1")) && step == Some(1.0)))
}
