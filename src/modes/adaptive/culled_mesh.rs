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

/// Parts at the edge of sight come and go, so a hidden one stays listed for a while. Each counts 1 for every frame
/// that it is drawn unseen, and at this total the list is made again.
const MAX_WASTE: u32 = 16;

pub(super) struct CulledMesh {
    pub graded: GradedMesh,
    /// The planes of one grade's faces, four at a time. Up to three faces are left over, and are never culled.
    planes: Vec<FourPlanes>,
    /// That grade, and the parts whose faces have theirs so far.
    planes_are_for: (usize, PartSet),
    /// Made when it is first drawn.
    pub buffers: Option<(VertexBuffer<NodeVertex>, TriangleList)>,
    listing: Option<Listing>,
}

/// What a view needs of a mesh.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sight {
    pub grade: usize,
    pub parts: PartSet,
    /// For each [`Side`], whether its skirt is drawn.
    pub skirts: [bool; 4],
    /// Triangles that face away from here are not needed.
    pub eye: Option<EyeBox>,
}

/// What the index buffer holds.
#[derive(Clone, Copy)]
struct Listing {
    sight: Sight,
    path: Option<EyePath>,
    waste: u32,
}

impl CulledMesh {
    pub fn new(graded: GradedMesh) -> Self {
        Self { graded, planes: Vec::new(), planes_are_for: (0, 0), buffers: None, listing: None }
    }

    /// Brings the buffers up to date with a sight from an eye that has some `heading`. `list` is scratch memory.
    pub fn prepare(
        &mut self,
        context: &ModeContext,
        sight: Sight,
        heading: DVec3,
        list: &mut Vec<[u16; 3]>,
    ) -> Result<(), GlError> {
        let path = sight.eye.map(|eye| self.path_from(eye, heading, &context.land.scale()));
        let mut new = Listing { sight, path, waste: 0 };
        if let Some(old) = self.listing.as_mut().filter(|old| old.is_like(&new)) {
            old.waste += (old.sight.parts & !sight.parts).count_ones();
            if old.waste < MAX_WASTE {
                if sight.parts & !old.sight.parts == 0 {
                    return Ok(());
                }
                new.sight.parts = sight.parts | old.sight.parts;
                new.waste = old.waste;
            }
        }
        let count = self.list(&new, list);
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

    /// The most that its buffers can take.
    pub fn gpu_bytes(&self, shade: Shade) -> u64 {
        let triangles = self.graded.grades.iter().map(Grade::triangles).max().unwrap_or_default();
        size_of_val(&self.graded.vertices[..]) as u64 + TriangleList::bytes(triangles, shade)
    }

    /// What it takes beside them.
    pub fn own_bytes(&self) -> u64 {
        let triangles: usize = self.graded.grades.iter().map(Grade::triangles).sum();
        // The finest grade has two triangles to a vertex.
        let per_vertex = size_of::<NodeVertex>() + size_of::<FourPlanes>() / 2;
        let outlines: usize = self.graded.grades.iter().map(|grade| size_of_val(&grade.outline[..])).sum();
        (triangles * size_of::<Face>() + self.graded.vertices.len() * per_vertex + outlines) as u64
    }

    /// Writes the triangles to the start of `list`, and counts them.
    fn list(&mut self, &Listing { sight, path, .. }: &Listing, list: &mut Vec<[u16; 3]>) -> usize {
        let GradedMesh { vertices, grades, .. } = &self.graded;
        let grade = &grades[sight.grade];
        let planes = &mut self.planes;
        let (fours, rest) = grade.ground.as_chunks();
        list.resize(list.len().max(grade.triangles() + 1), [0; 3]);
        let (mut count, untested) = match path {
            Some(path) => {
                let known = if self.planes_are_for.0 == sight.grade { self.planes_are_for.1 } else { 0 };
                if sight.parts & !known != 0 {
                    planes.resize(fours.len(), FourPlanes::default());
                    for ((planes, faces), parts) in planes.iter_mut().zip(fours).zip(&grade.parts_of_fours) {
                        if parts & sight.parts != 0 && parts & known == 0 {
                            *planes = FourPlanes::through(vertices, faces);
                        }
                    }
                    self.planes_are_for = (sight.grade, known | sight.parts);
                }
                (copy_facing(grade, planes, sight.parts, path, list), rest)
            }
            None => (0, &grade.ground[..]),
        };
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
        EyePath::new(
            eye,
            origin,
            heading,
            eye.centre.distance(origin + middle),
            scale.axes() * DVec2::splat(stride.into()).extend(1.0).xzy(),
        )
    }
}

impl Listing {
    /// Whether it would serve for another, given the same parts.
    fn is_like(&self, other: &Self) -> bool {
        let is_on_path = match (self.path, other.path) {
            (Some(path), Some(other)) => path.holds_start_of(&other),
            (path, other) => path.is_none() && other.is_none(),
        };
        is_on_path && (self.sight.grade, self.sight.skirts) == (other.sight.grade, other.sight.skirts)
    }
}

/// Copies the faces that are in some parts to the start of `list`, and counts them.
fn copy(faces: &[Face], parts: PartSet, list: &mut [[u16; 3]]) -> usize {
    let kept = faces.iter().filter(|face| face.parts & parts != 0);
    kept.zip(list).map(|(face, slot)| *slot = face.corners).count()
}

/// The same, of a grade's fours that may face the eye. Each face is copied as one word, and then overwritten if it
/// fails: a branch costs more. So the list needs room for one face more.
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
    for ((faces, planes), &all) in
        grade.ground.as_chunks::<4>().0.iter().zip(planes).zip(&grade.parts_of_fours)
    {
        if all & parts != 0 {
            let mut kept = path.may_see(planes);
            if all & !parts != 0 {
                kept &= (0..4).fold(0, |bits, lane| bits | u32::from(faces[lane].parts & parts != 0) << lane);
            }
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
