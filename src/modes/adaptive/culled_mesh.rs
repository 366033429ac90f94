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
use crate::terrain::{Scale, Source};

/// Parts at the edge of sight come and go, so a hidden one stays listed for a while. Each hidden part adds 1 to a
/// list's waste in each frame, and at this total the list is made again.
const MAX_WASTE: u32 = 16;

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
        let mut count = 0;
        let mut untested = &grade.ground[..];
        if let Some(path) = path {
            self.planes.extend_to(&sight, grade, vertices);
            count = copy_facing(grade, &self.planes.fours, sight.parts, path, list);
            untested = grade.ground.as_chunks::<4>().1;
        }
        count += copy(untested, sight.parts, &mut list[count..]);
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
        is_on_path && self.sight.grade == other.sight.grade && self.sight.skirts == other.sight.skirts
    }
}

/// Copies the faces that are in any of `parts` to the start of `list`, and counts them.
fn copy(faces: &[Face], parts: PartSet, list: &mut [[u16; 3]]) -> usize {
    let kept = faces.iter().filter(|face| face.parts & parts != 0);
    kept.zip(list).map(|(face, slot)| *slot = face.corners).count()
}

/// As [`copy`], but only the faces that may face the eye, and four at a time. The grade's last few faces are left out.
///
/// Each face is copied as one word, and then overwritten if it fails: a branch costs more. So the list needs room for
/// one face more.
#[inline(never)]
fn copy_facing(
    grade: &Grade,
    planes: &[FourPlanes],
    parts: PartSet,
    path: EyePath,
    list: &mut [[u16; 3]],
) -> usize {
    let indices = list.as_flattened_mut();
    let mut count = 0;
    let fours = grade.ground.as_chunks::<4>().0;
    for ((faces, planes), &parts_of_four) in fours.iter().zip(planes).zip(&grade.parts_of_fours) {
        if parts_of_four & parts != 0 {
            // A bit for each face.
            let mut kept = path.may_see(planes);
            if parts_of_four & !parts != 0 {
                kept &= (0..4).fold(0, |bits, lane| bits | u32::from(faces[lane].parts & parts != 0) << lane);
            }
            // Four faces have twelve indices, and the last face's word ends with its parts.
            let slots = &mut indices[count..count + 13];
            let mut written = 0;
            for (lane, &face) in faces.iter().enumerate() {
                slots[written..written + 4].copy_from_slice(&bytemuck::cast::<Face, [u16; 4]>(face));
                written += 3 * (kept >> lane & 1) as usize;
            }
            count += written;
        }
    }
    count / 3
}
