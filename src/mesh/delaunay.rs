//! A Delaunay triangulation of a rectangle, grown a point at a time (Bowyer, "Computing Dirichlet Tessellations", and
//! Watson, "Computing the n-dimensional Delaunay Tessellation with Application to Voronoi Polytopes", both 1981).
//!
//! A new point removes every triangle whose circumcircle holds it, and is joined to the outline of the *cavity* they
//! leave.
//!
//! Lengths are measured as x² + xz + z². That makes the two triangles of a grid cell equilateral, so a full
//! grid triangulates into exactly the reference surface. All arithmetic is on integers, and exact.

use glam::{I64Vec2, I64Vec3, UVec2};

/// A triangle's place in the list. Half-edge `3 * triangle + i` starts at its `i`th corner.
pub(super) type TriangleId = usize;

/// Two triangles that share an edge, as they would be with the other diagonal of their quadrilateral.
#[derive(Clone, Copy)]
pub(super) struct Flip {
    /// The triangle beyond the edge.
    pub neighbour: TriangleId,
    /// What takes the place of the triangle, and of its neighbour. The new diagonal joins each one's first corner to
    /// its last. If the quadrilateral is not convex, one of them does not run anticlockwise.
    pub triangles: [[u32; 3]; 2],
}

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

    #[inline(always)]
    pub fn corners(&self, triangle: TriangleId) -> [UVec2; 3] {
        self.positions(self.triangles()[triangle])
    }

    #[inline(always)]
    pub(super) fn positions(&self, [a, b, c]: [u32; 3]) -> [UVec2; 3] {
        [self.points[a as usize], self.points[b as usize], self.points[c as usize]]
    }

    /// What flipping a triangle's edge that is nearest to `point` would give. `None` if that edge is on the border.
    #[inline(always)]
    pub(super) fn flip_near(&self, point: UVec2, triangle: TriangleId) -> Option<Flip> {
        let [a, b, c] = self.corners(triangle);
        // Nearness is measured as a share of the way to the opposite corner.
        let side = I64Vec3::new(turn(a, b, point), turn(b, c, point), turn(c, a, point)).min_position();
        let twin = self.twins[3 * triangle + side];
        if twin == BORDER {
            return None;
        }
        let corners = self.triangles()[triangle];
        let from = corners[side];
        let to = corners[(side + 1) % 3];
        let apex = corners[(side + 2) % 3];
        let far_apex = self.starts[previous(twin as usize)];
        Some(Flip { neighbour: twin as usize / 3, triangles: [[apex, from, far_apex], [far_apex, to, apex]] })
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
        loop {
            let [a, b, c] = self.corners(triangle);
            let edges = [[a, b], [b, c], [c, a]];
            let Some(side) = edges.into_iter().position(|[from, to]| turn(from, to, point) < 0) else {
                return triangle;
            };
            triangle = self.twins[3 * triangle + side] as usize / 3;
        }
    }

    /// Takes the triangle beyond an edge into the cavity if its circle holds `point`, and goes on from there.
    /// `outside` is the edge's twin.
    fn dig(&mut self, mut outside: u32, from: &Lifted, to: &Lifted, point: UVec2) {
        let mut from = *from;
        while outside != BORDER {
            let triangle = outside as usize / 3;
            let second = next(outside as usize);
            let third = previous(outside as usize);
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

        // Each triangle of the fan has the outline's edge, then the spoke to the next, then the spoke to the one before.
        let first_edge = 3 * self.cavity[0];
        let mut previous_spoke = BORDER;
        for (&triangle, edge) in self.cavity.iter().zip(&self.outline) {
            let first = 3 * triangle;
            self.starts[first..first + 3].copy_from_slice(&[edge.from, edge.to, centre]);
            self.twins[first..first + 3].copy_from_slice(&[edge.outside, BORDER, previous_spoke]);
            if edge.outside != BORDER {
                self.twins[edge.outside as usize] = first as u32;
            }
            if previous_spoke != BORDER {
                self.twins[previous_spoke as usize] = first as u32 + 2;
            }
            previous_spoke = first as u32 + 1;
        }
        if opening.is_none() {
            self.twins[first_edge + 2] = previous_spoke;
            self.twins[previous_spoke as usize] = first_edge as u32 + 2;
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

/// The half-edge before, round the same triangle.
fn previous(edge: usize) -> usize {
    if edge.is_multiple_of(3) { edge + 2 } else { edge - 1 }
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
