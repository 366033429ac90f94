//! Bare tables of heights, a row a line from north to south, as spreadsheets, NumPy, pandas and R save them.

use glam::UVec2;

use super::text::{Line, Lines, Numbers, fault};
use super::xyz;
use crate::formats::map::{Header, Input, Reading, Result, Sample};

/// A long file with no more columns than this is a list of points with attributes.
const MOST_POINT_COLUMNS: usize = 12;

/// `None` if the text is not such a table.
pub(super) fn open(input: &Input) -> Result<Option<Reading>> {
    let (mut heading, mut lines) = (
        None::<Line>,
        Lines::with_empty_rows(input).filter(|line| !line.as_ref().is_ok_and(Line::is_comment)),
    );
    let first = loop {
        let Some(line) = lines.next().transpose()? else { return Ok(None) };
        if xyz::names_columns(&line) {
            return Ok(None);
        } else if is_heights(&line) {
            break line;
        }
        heading = Some(line);
    };
    // A heading that leaves its first cell empty stands over the rows' own names.
    let labels =
        usize::from(heading.is_some_and(|line| !line.is_empty_row() && line.fields().first() == Some(&"")));
    let (start, mut columns, mut rows, mut filled_rows) = (first.number, first.fields().len(), 1, 1);
    if first.cells() <= 3 + labels {
        return Ok(None);
    }
    for line in lines {
        let line = line?;
        (columns, rows) = (columns.max(line.fields().len()), rows + 1);
        filled_rows = if line.is_empty_row() { filled_rows } else { rows };
    }
    let columns = columns - labels;
    if columns <= 3 || (columns <= MOST_POINT_COLUMNS && filled_rows > 4 * columns) {
        return Ok(None);
    }
    let (size, input) = (UVec2::new(columns as u32, filled_rows as u32), input.clone());
    Ok(Some(Reading::sequential(Header::new("table", size, Sample::F32), move |sink| {
        let is_row = |line: &Result<Line>| {
            line.as_ref().map_or(true, |line| line.number >= start && !line.is_comment())
        };
        let mut numbers = Numbers::default();
        for (row, line) in (0..size.y).zip(Lines::with_empty_rows(&input).filter(is_row)) {
            let line = line?;
            if line.cells() < columns + labels {
                let problem = format!(
                    "it has {} heights, and the longest row {columns}; it is cut off, or needs correcting",
                    line.cells()
                );
                return Err(fault(line.number, problem));
            }
            let fields = line.fields().into_iter().skip(labels).chain(std::iter::repeat("")).take(columns);
            let heights: Result<Vec<f32>> =
                fields.map(|field| numbers.height_or_void(field, &line)).collect();
            sink.put(UVec2::new(0, row), &mut heights?);
        }
        numbers.finish_into(sink)
    })))
}

/// Not a title, and not the columns' numbers.
fn is_heights(line: &Line) -> bool {
    let fields = line.fields();
    let heights =
        fields.iter().filter(|field| Numbers::default().height_or_void(field, line).is_ok()).count();
    let numbered = fields.iter().skip_while(|field| field.is_empty());
    let counts_up =
        fields.len() > 3 && (0..).zip(numbered).all(|(index, field): (u32, _)| field.parse() == Ok(index));
    !line.is_empty_row() && 2 * heights > fields.len() && !counts_up
}
