//! A node's mesh on the GPU, where its index buffer lists only the triangles that may show.
//!
//! So a node is one draw call however much of it is culled. The list serves until another part comes into view, or
//! the eye has moved so far that a triangle which faced away might face it.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::eye_path::{EyeBox, EyePath, FourPlanes};
use super::graded_mesh::{Face, Grade, GradedMesh, NodeVertex};
use super::parts::PartSet;
use crate::bake::Shade;
use crate::gl::{GlError, Usage, VertexBuffer};
use crate::mesh::Side;
use crate::render::{ModeContext, TriangleList};
use crate::terrain::{Region, Scale, Source};

/// Parts at the edge of sight come and go, so a hidden one stays listed for a while. Each hidden part adds 1 to a
/// list's waste in each frame, and at this total the list is made again.
const MAX_WASTE: u32 = 32;

pub(super) struct CulledMesh {
    pub graded: GradedMesh,
    planes: FacePlanes,
    /// Made when the mesh is first drawn.
    pub buffers: Option<(VertexBuffer<NodeVertex>, TriangleList)>,
    listing: Option<Listing>,
}

/// The planes of one grade's faces, for telling which face the eye. A part gets its planes when it first shows.
#[derive(Default)]
struct FacePlanes {
    /// One for each four faces. Up to three faces are left over, and are never culled.
    fours: Vec<FourPlanes>,
    grade: usize,
    /// The parts whose faces have their planes so far.
    known: PartSet,
}

/// Which of a mesh's triangles a view needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sight {
    pub grade: usize,
    pub parts: PartSet,
    /// For each [`Side`], whether its skirt is drawn.
    pub skirts: [bool; 4],
    /// Triangles that face away from here are not needed. With `None`, all are.
    pub eye: Option<EyeBox>,
    pub order: Order,
}

/// The way through a grade's ground, which is stored from the north-west to the south-east. Ground that is drawn after
/// what hides it fails the depth test, and is not shaded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Order {
    Forwards,
    Backwards,
}

impl Order {
    /// The way that starts nearer to the eye, which is given in the world.
    pub fn from_near_to_far(eye: DVec3, node: Region, scale: &Scale) -> Self {
        let middle = (node.first + node.last).as_dvec2() * scale.spacing / 2.0;
        if (eye.xz() - middle).element_sum() < 0.0 { Self::Forwards } else { Self::Backwards }
    }
}

/// What the index buffer holds.
#[derive(Clone, Copy)]
struct Listing {
    sight: Sight,
    /// Where the eye may go while the list serves. `None` if triangles that face away are listed too.
    path: Option<EyePath>,
    /// See [`MAX_WASTE`].
    waste: u32,
}

impl CulledMesh {
    pub fn new(graded: GradedMesh) -> Self {
        Self { graded, planes: FacePlanes::default(), buffers: None, listing: None }
    }

    /// Makes the index buffer list at least the triangles of `sight`. `heading` is the way that the eye is going, and
    /// `list` is scratch memory.
    pub fn prepare(
        &mut self,
        context: &ModeContext,
        sight: Sight,
        heading: DVec3,
        list: &mut Vec<[u16; 3]>,
    ) -> Result<(), GlError> {
        let path = sight.eye.map(|eye| self.path_from(eye, heading, &context.land.scale()));
        let mut new = Listing { sight, path, waste: 0 };
        if let Some(old) = &mut self.listing
            && old.serves_for(&new)
        {
            let newly_hidden = old.sight.parts & !sight.parts;
            let newly_shown = sight.parts & !old.sight.parts;
            old.waste += newly_hidden.count_ones();
            if old.waste < MAX_WASTE {
                if newly_shown == 0 {
                    return Ok(());
                }
                new.sight.parts = sight.parts | old.sight.parts;
                new.waste = old.waste;
            }
        }
        let count = self.list(&new, list);
        // If the upload fails, what the buffer holds is unknown.
        self.listing = None;
        match &mut self.buffers {
            Some((_, triangles)) => triangles.replace(&list[..count])?,
            None => {
                let vertices = VertexBuffer::new(&context.gpu, &self.graded.vertices, Usage::Static)?;
                let triangles =
                    TriangleList::new(&context.gpu, &list[..count], context.settings.shade, Usage::Static)?;
                self.buffers = Some((vertices, triangles));
            }
        }
        self.listing = Some(new);
        Ok(())
    }

    /// The most GPU memory that the mesh's buffers can take.
    pub fn gpu_bytes(&self, shade: Shade) -> u64 {
        let triangles = self.graded.grades.iter().map(Grade::triangles).max().unwrap_or_default();
        size_of_val(&self.graded.vertices[..]) as u64 + TriangleList::bytes(triangles, shade)
    }

    /// What the mesh takes of the program's own memory.
    pub fn own_bytes(&self) -> u64 {
        let triangles: usize = self.graded.grades.iter().map(Grade::triangles).sum();
        // The finest grade has two triangles to a vertex.
        let per_vertex = size_of::<NodeVertex>() + size_of::<FourPlanes>() / 2;
        let outlines: usize = self.graded.grades.iter().map(|grade| size_of_val(&grade.outline[..])).sum();
        (triangles * size_of::<Face>() + self.graded.vertices.len() * per_vertex + outlines) as u64
    }

    /// Writes a listing's triangles to the start of `list`, and counts them.
    fn list(&mut self, &Listing { sight, path, .. }: &Listing, list: &mut Vec<[u16; 3]>) -> usize {
        let GradedMesh { vertices, grades, .. } = &self.graded;
        let grade = &grades[sight.grade];
        list.resize(list.len().max(grade.triangles() + 1), [0; 3]);
        let (fours, left_over) = grade.ground.as_chunks::<4>();
        let mut count = 0;
        if let Some(path) = path {
            self.planes.extend_to(&sight, grade, vertices);
            let fours = fours.iter().zip(&self.planes.fours).zip(&grade.parts_of_fours);
            let fours = fours.map(|((faces, planes), &parts)| FourFaces { faces, planes, parts });
            count = match sight.order {
                Order::Forwards => copy_facing(fours, sight.parts, path, list),
                Order::Backwards => copy_facing(fours.rev(), sight.parts, path, list),
            };
        } else {
            // The order is the same as with a path, so that culling cannot change which of two equally deep faces shows.
            let copy_four = |faces: &[Face; 4]| count += copy(faces, sight.parts, &mut list[count..]);
            match sight.order {
                Order::Forwards => fours.iter().for_each(copy_four),
                Order::Backwards => fours.iter().rev().for_each(copy_four),
            }
        }
        count += copy(left_over, sight.parts, &mut list[count..]);
        for side in Side::ALL.into_iter().filter(|&side| sight.skirts[side as usize]) {
            count += copy(&grade.skirts[side as usize], sight.parts, &mut list[count..]);
        }
        count
    }

    fn path_from(&self, eye: EyeBox, heading: DVec3, scale: &Scale) -> EyePath {
        let GradedMesh { region, stride, base_height, .. } = self.graded;
        let origin = scale.to_world(region.first.as_dvec2(), base_height);
        let middle = (region.cells().as_dvec2() * scale.spacing / 2.0).extend(0.0).xzy();
        let distance = eye.centre.distance(origin + middle);
        let axes = scale.axes() * DVec2::splat(stride.into()).extend(1.0).xzy();
        EyePath::new(eye, origin, heading, distance, axes)
    }
}

impl FacePlanes {
    /// Works out the planes that a sight needs and that are not known yet. `grade` is the sight's.
    #[inline(always)]
    fn extend_to(&mut self, sight: &Sight, grade: &Grade, vertices: &[NodeVertex]) {
        let known = if self.grade == sight.grade { self.known } else { 0 };
        if sight.parts & !known == 0 {
            return;
        }
        let faces = grade.ground.as_chunks().0;
        self.fours.resize(faces.len(), FourPlanes::default());
        for ((planes, faces), parts) in self.fours.iter_mut().zip(faces).zip(&grade.parts_of_fours) {
            if parts & sight.parts != 0 && parts & known == 0 {
                *planes = FourPlanes::through(vertices, faces);
            }
        }
        self.grade = sight.grade;
        self.known = known | sight.parts;
    }
}

impl Listing {
    /// Whether this listing would do in place of `other`, if the two had the same parts.
    fn serves_for(&self, other: &Self) -> bool {
        let is_on_path = match (self.path, other.path) {
            (Some(path), Some(other)) => path.holds_start_of(&other),
            (path, other) => path.is_none() && other.is_none(),
        };
        is_on_path
            && self.sight.grade == other.sight.grade
            && self.sight.skirts == other.sight.skirts
            && self.sight.order == other.sight.order
    }
}

/// Copies the faces that are in any of `parts` to the start of `list`, and counts them.
fn copy(faces: &[Face], parts: PartSet, list: &mut [[u16; 3]]) -> usize {
    let kept = faces.iter().filter(|face| face.parts & parts != 0);
    kept.zip(list).map(|(face, slot)| *slot = face.corners).count()
}

/// Four faces of the ground that are stored together.
struct FourFaces<'a> {
    faces: &'a [Face; 4],
    planes: &'a FourPlanes,
    /// The parts that any of them is in.
    parts: PartSet,
}

/// As [`copy`], but only the faces that may face the eye. The list needs room for one face more.
#[inline(never)]
fn copy_facing<'a>(
    fours: impl Iterator<Item = FourFaces<'a>>,
    parts: PartSet,
    path: EyePath,
    list: &mut [[u16; 3]],
) -> usize {
    const ALL_FOUR: u32 = 0b1111;
    let indices = list.as_flattened_mut();
    let mut count = 0;
    for four in fours.filter(|four| four.parts & parts != 0) {
        // A bit for each face.
        let mut kept = path.may_see(four.planes);
        if four.parts & !parts != 0 {
            kept &=
                (0..4).fold(0, |bits, lane| bits | u32::from(four.faces[lane].parts & parts != 0) << lane);
        }
        // Four faces have twelve indices, and the last face's word ends with its parts.
        let slots = &mut indices[count..count + 13];
        // Mostly all or none are kept, and a constant lets the compiler drop the counting.
        count += match kept {
            0 => 0,
            ALL_FOUR => copy_kept(four.faces, ALL_FOUR, slots),
            _ => copy_kept(four.faces, kept, slots),
        };
    }
    count / 3
}

/// Copies the faces whose bits are set, and counts their indices. Each face is copied as one word, and then overwritten
/// if it is not kept: a branch costs more.
#[inline(always)]
fn copy_kept(faces: &[Face; 4], kept: u32, slots: &mut [u16]) -> usize {
    let mut written = 0;
    for (lane, &face) in faces.iter().enumerate() {
        slots[written..written + 4].copy_from_slice(&bytemuck::cast::<Face, [u16; 4]>(face));
        written += 3 * (kept >> lane & 1) as usize;
    }
    written
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use glam::{UVec2, Vec2};

    use super::*;
    use crate::modes::adaptive::graded_mesh::Mesher;
    use crate::modes::adaptive::parts::ALL_PARTS;
    use crate::terrain::{Grid, Patch, Terrain, scatter};

    /// Rough hills of 64 by 64 cells, in grades of some hundreds to some thousands of triangles.
    fn hills() -> CulledMesh {
        let height = |at: UVec2| 9.0 * (at.x as f32 / 5.0).sin() * (at.y as f32 / 7.0).cos() + scatter(at, 1);
        let terrain = Terrain::new(Grid::from_fn(UVec2::splat(65), height), Scale::default()).unwrap();
        let patch = Patch::measured(&terrain, terrain.region(), 1).unwrap();
        let mut mesher = Mesher::new(&patch, None, terrain.scale(), terrain.cells());
        for error in [2.0, 1.0, 0.7] {
            mesher.add_within(error);
        }
        mesher.add_grid(32);
        CulledMesh::new(mesher.mesh)
    }

    fn listed(mesh: &mut CulledMesh, grade: usize, order: Order) -> Vec<[u16; 3]> {
        let sight = Sight { grade, parts: ALL_PARTS, skirts: [false; 4], eye: None, order };
        let mut list = Vec::new();
        let count = mesh.list(&Listing { sight, path: None, waste: 0 }, &mut list);
        list.truncate(count);
        list
    }

    /// How many vertices a GPU shades, if it remembers the last 16.
    fn shaded_vertices(triangles: &[[u16; 3]]) -> usize {
        let mut cache = VecDeque::new();
        let mut shaded = 0;
        for index in triangles.as_flattened() {
            if !cache.contains(index) {
                cache.push_front(*index);
                cache.truncate(16);
                shaded += 1;
            }
        }
        shaded
    }

    #[test]
    fn a_small_vertex_cache_spares_most_of_the_shading() {
        let mut mesh = hills();
        for grade in 0..mesh.graded.grades.len() {
            for order in [Order::Forwards, Order::Backwards] {
                let list = listed(&mut mesh, grade, order);
                // No order can do better than a half.
                let per_triangle = shaded_vertices(&list) as f64 / list.len() as f64;
                assert!(per_triangle < 0.85, "{per_triangle} in grade {grade}, {order:?}");
            }
        }
    }

    #[test]
    fn the_nearer_ground_is_listed_first() {
        let mut mesh = hills();
        for eye in [Vec2::new(-100.0, 20.0), Vec2::new(200.0, 20.0), Vec2::new(150.0, 150.0)] {
            let in_world = eye.extend(50.0).xzy().as_dvec3();
            let order = Order::from_near_to_far(in_world, mesh.graded.region, &Scale::default());
            let list = listed(&mut mesh, 1, order);
            let distance =
                |&[first, ..]: &[u16; 3]| mesh.graded.vertices[usize::from(first)].0.xz().distance(eye);
            let mean_distance =
                |half: &[[u16; 3]]| half.iter().map(distance).sum::<f32>() / half.len() as f32;
            let (earlier, later) = list.split_at(list.len() / 2);
            assert!(mean_distance(earlier) + 10.0 < mean_distance(later), "from {eye}");
        }
    }
}
