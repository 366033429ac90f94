//! A Delaunay triangulation of a rectangle, grown a point at a time (Bowyer, "Computing Dirichlet Tessellations", and
//! Watson, "Computing the n-dimensional Delaunay Tessellation with Application to Voronoi Polytopes", both 1981).
//!
//! A new point removes every triangle whose circumcircle holds it, and is joined to the outline of the *cavity* they
//! leave.
//!
//! Lengths are measured as x² + xz + z². That makes the two triangles of a grid cell equilateral, so a full
//! grid triangulates into exactly the reference surface. All arithmetic is on integers, and exact.

use glam::{I64Vec2, UVec2};

/// A triangle's place in the list. Half-edge `3 * triangle + i` starts at its `i`th corner.
pub(super) type TriangleId = usize;

/// The twin of a half-edge on the rectangle's border.
const BORDER: u32 = u32::MAX;

pub(crate) struct Delaunay {
    points: Vec<UVec2>,
    /// The point at which each half-edge starts. Triangles run anticlockwise seen from above.
    starts: Vec<u32>,
    /// For each half-edge, the one that runs the other way in the neighbouring triangle.
    twins: Vec<u32>,
    /// Scratch: the triangles that the last point removed, then those that replaced them.
    cavity: Vec<TriangleId>,
    /// Scratch: the outline of the cavity, in order.
    outline: Vec<CavityEdge>,
}

/// An edge of the cavity, between two points.
#[derive(Clone, Copy)]
struct CavityEdge {
    from: u32,
    to: u32,
    /// Its twin, in the triangle that stays.
    outside: u32,
}

/// A point as seen from the one being added. The square of its distance lifts it onto a paraboloid, for the in-circle
/// test.
#[derive(Clone, Copy)]
struct Lifted {
    number: u32,
    offset: I64Vec2,
    square: i64,
}

impl Lifted {
    fn new(number: u32, position: UVec2, origin: UVec2) -> Self {
        let offset = position.as_i64vec2() - origin.as_i64vec2();
        Self { number, offset, square: offset.x * (offset.x + offset.y) + offset.y * offset.y }
    }
}

impl Delaunay {
    /// Two triangles over the rectangle from the origin to `extent`.
    pub fn new(extent: UVec2) -> Self {
        Self {
            points: vec![UVec2::ZERO, extent * UVec2::X, extent * UVec2::Y, extent],
            starts: vec![0, 2, 1, 1, 2, 3],
            twins: vec![BORDER, 3, BORDER, 1, BORDER, BORDER],
            cavity: Vec::new(),
            outline: Vec::new(),
        }
    }

    pub fn points(&self) -> &[UVec2] {
        &self.points
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        self.starts.as_chunks().0
    }

    pub fn corners(&self, triangle: TriangleId) -> [UVec2; 3] {
        self.triangles()[triangle].map(|point| self.points[point as usize])
    }

    /// The triangles that the last successful [`insert`](Self::insert) made.
    pub fn newest(&self) -> &[TriangleId] {
        &self.cavity
    }

    /// Adds a point of the rectangle, looking for it from the triangle `near`. False if it is already there.
    pub fn insert(&mut self, point: UVec2, near: TriangleId) -> bool {
        let home = self.locate(point, near);
        if self.corners(home).contains(&point) {
            return false;
        }
        self.cavity.clear();
        self.outline.clear();
        self.cavity.push(home);
        // Depth first, so that the outline comes out in order.
        let corners =
            self.triangles()[home].map(|corner| Lifted::new(corner, self.points[corner as usize], point));
        for side in 0..3 {
            self.dig(self.twins[3 * home + side], &corners[side], &corners[(side + 1) % 3], point);
        }
        self.fill_cavity(point);
        true
    }

    /// The triangle that holds a point, found by crossing any edge that has the point beyond it.
    fn locate(&self, point: UVec2, mut triangle: TriangleId) -> TriangleId {
        while let Some(edge) = (3 * triangle..3 * triangle + 3)
            .find(|&edge| turn(self.start(edge), self.start(next(edge)), point) < 0)
        {
            triangle = self.twins[edge] as usize / 3;
        }
        triangle
    }

    /// Takes the triangle beyond an edge into the cavity if its circle holds `point`, and goes on from there.
    /// `outside` is the edge's twin.
    fn dig(&mut self, mut outside: u32, from: &Lifted, to: &Lifted, point: UVec2) {
        let mut from = *from;
        while outside != BORDER {
            let triangle = outside as usize / 3;
            let second = next(outside as usize);
            let third = next(second);
            let apex = Lifted::new(self.starts[third], self.start(third), point);
            if !circle_holds_origin(to, &from, &apex) {
                break;
            }
            self.cavity.push(triangle);
            self.dig(self.twins[second], &from, &apex, point);
            outside = self.twins[third];
            from = apex;
        }
        self.outline.push(CavityEdge { from: from.number, to: to.number, outside });
    }

    /// Joins `point` to each edge of the outline.
    fn fill_cavity(&mut self, point: UVec2) {
        // A point on the border lies on one edge of the outline, and its fan is open there.
        let lies_on = |edge: &CavityEdge| {
            edge.outside == BORDER
                && turn(self.points[edge.from as usize], self.points[edge.to as usize], point) == 0
        };
        let opening = self.outline.iter().position(lies_on);
        if let Some(opening) = opening {
            self.outline.rotate_left(opening + 1);
            self.outline.pop();
        }
        while self.cavity.len() < self.outline.len() {
            self.cavity.push(self.starts.len() / 3);
            self.starts.extend([0; 3]);
            self.twins.extend([BORDER; 3]);
        }
        let centre = self.points.len() as u32;
        self.points.push(point);

        let count = self.cavity.len();
        for (i, edge) in self.outline.iter().enumerate() {
            let first = 3 * self.cavity[i];
            let spoke = |neighbour: usize, side: usize, open: bool| {
                if open { BORDER } else { (3 * self.cavity[neighbour % count] + side) as u32 }
            };
            let after = spoke(i + 1, 2, opening.is_some() && i + 1 == count);
            let before = spoke(i + count - 1, 1, opening.is_some() && i == 0);
            self.starts[first..first + 3].copy_from_slice(&[edge.from, edge.to, centre]);
            self.twins[first..first + 3].copy_from_slice(&[edge.outside, after, before]);
            if edge.outside != BORDER {
                self.twins[edge.outside as usize] = first as u32;
            }
        }
    }

    fn start(&self, edge: usize) -> UVec2 {
        self.points[self.starts[edge] as usize]
    }
}

/// The next half-edge round the same triangle.
fn next(edge: usize) -> usize {
    if edge % 3 == 2 { edge - 2 } else { edge + 1 }
}

/// Twice the triangle's area: positive if it runs anticlockwise seen from above, with z to the south.
pub(super) fn turn(a: UVec2, b: UVec2, c: UVec2) -> i64 {
    (c.as_i64vec2() - a.as_i64vec2()).perp_dot(b.as_i64vec2() - a.as_i64vec2())
}

/// The in-circle test: whether the point being added is inside a triangle's circumcircle.
fn circle_holds_origin(a: &Lifted, b: &Lifted, c: &Lifted) -> bool {
    let term =
        |p: &Lifted, q: &Lifted, r: &Lifted| i128::from(p.square) * i128::from(r.offset.perp_dot(q.offset));
    term(a, b, c) + term(b, c, a) + term(c, a, b) > 0
}
