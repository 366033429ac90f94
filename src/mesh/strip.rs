//! One triangle strip over a whole grid.

use glam::UVec2;

/// A triangle strip over a grid of vertices that are numbered row by row from 0.
///
/// Each row of cells is a zigzag, and two repeated indices join it to the next. The four triangles that they
/// make have no area, and as their number is even, every row winds the same way.
///
/// ```
/// let strip = drumlin::GridStrip::new(3, 3).unwrap();
/// let from_one: Vec<u32> = strip.indices().map(|index| index + 1).collect();
/// assert_eq!(from_one, [1, 4, 2, 5, 3, 6, 6, 4, 4, 7, 5, 8, 6, 9]);
/// assert_eq!(strip.triangle_count(), 8);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridStrip {
    size: UVec2,
}

impl GridStrip {
    /// A strip over `columns` by `rows` vertices. `None` if either is under 2, or the vertices outnumber a `u32`.
    pub fn new(columns: u32, rows: u32) -> Option<Self> {
        let fits = columns.min(rows) >= 2 && columns.checked_mul(rows).is_some();
        fits.then_some(Self { size: UVec2::new(columns, rows) })
    }

    /// The strip over a near-square grid whose number of triangles is closest to `wanted`; among equals, the
    /// squarest. Near-square means that the rows of cells are within a tenth, or within one, of a square's.
    /// [`triangle_count`](Self::triangle_count) tells what it got.
    ///
    /// ```
    /// let strip = drumlin::GridStrip::with_triangles(1000);
    /// assert_eq!((strip.size().to_array(), strip.triangle_count()), ([26, 21], 1000));
    /// ```
    pub fn with_triangles(wanted: u32) -> Self {
        let cells = f64::from(wanted.max(2)) / 2.0;
        let square = cells.sqrt().round() as u32;
        let fewest_rows = square.saturating_sub((square / 10).max(1)).max(1);
        let candidates = (fewest_rows..=square).rev().map(|down| {
            let across = (cells / f64::from(down)).round() as u32;
            Self { size: UVec2::new(across, down) + 1 }
        });
        let nearest = candidates.min_by_key(|strip| strip.triangle_count().abs_diff(wanted.into()));
        nearest.expect("a square is always among the candidates")
    }

    /// Columns and rows of vertices.
    pub fn size(self) -> UVec2 {
        self.size
    }

    /// The number of vertices.
    pub fn vertex_count(self) -> u32 {
        self.size.element_product()
    }

    /// The number of triangles that have an area.
    pub fn triangle_count(self) -> u64 {
        2 * u64::from((self.size - 1).element_product())
    }

    /// The number of indices, the repeated ones included.
    pub fn index_count(self) -> u64 {
        (2 * u64::from(self.size.x) + 2) * u64::from(self.size.y - 1) - 2
    }

    /// The indices, for `GL_TRIANGLE_STRIP`. With x along rows and z down columns, triangles face up, along y.
    pub fn indices(self) -> impl Iterator<Item = u32> {
        let columns = self.size.x;
        (0..self.size.y - 1).flat_map(move |row| {
            let first = row * columns;
            let join = (row > 0).then(|| [first + columns - 1, first]);
            let zigzag = (first..first + columns).map(move |north| [north, north + columns]);
            join.into_iter().chain(zigzag).flatten()
        })
    }
}

/// The indices of one strip that draws any triangles. Triangles that follow each other in a [`GridStrip`] take one
/// index each.
pub(crate) fn strip_through(triangles: impl Iterator<Item = [u32; 3]>) -> Vec<u32> {
    let mut strip = Vec::new();
    for [a, b, c] in triangles {
        // GL swaps the first two corners of every second triangle, so that all wind the same way.
        let start = if strip.len().is_multiple_of(2) { [a, b] } else { [b, a] };
        if !strip.ends_with(&start) {
            if let Some(&last) = strip.last() {
                strip.extend([last, a]);
            }
            if !strip.len().is_multiple_of(2) {
                strip.push(a);
            }
            strip.extend([a, b]);
        }
        strip.push(c);
    }
    strip
}
