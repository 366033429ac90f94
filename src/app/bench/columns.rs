//! Lining text up in columns.

/// A line for each row, with its first cell to the left and the rest to the right. A row that has fewer cells than the
/// first lets them run on.
pub(super) fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let mut widths = vec![0; rows[0].len()];
    for row in rows {
        let lined_up = if row.len() == widths.len() { row.len() } else { 1 };
        for (width, cell) in widths.iter_mut().zip(&row[..lined_up]) {
            *width = cell.chars().count().max(*width);
        }
    }
    let line = |row: &Vec<String>| {
        let mut line = format!("{:1$}", row[0], widths[0]);
        for (cell, &width) in row.iter().zip(&widths).skip(1) {
            line += &format!("  {cell:>width$}");
        }
        line.trim_end().into()
    };
    rows.iter().map(line).collect()
}
