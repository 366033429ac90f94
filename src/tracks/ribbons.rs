//! Segments of even width on the screen. They are projected here, in `f64`, since there are few of them.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec2, DVec3, DVec4, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::clip;
use super::draped::TOLERANCE;
use super::frame::TrackFrame;
use crate::gl::{
    Attribute, Attributes, GlError, Gpu, PassState, Program, ProgramSource, Scalar, Uniform, Usage, Vertex,
    VertexBuffer,
};
use crate::lod::View;

/// In pixels: half of a line, and the casing on each side of it.
const HALF_WIDTH: f64 = 1.6;
const CASING: f64 = 0.9;
/// A line's depth is that of a point this many pixels' lengths nearer, so that the ground beside it does not cover it.
const PULL: f64 = 12.0;
/// And two steps of a 24-bit depth buffer less, for where that is coarser.
const DEPTH_BIAS: f64 = 2.4e-7;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct RibbonVertex {
    position: Vec3,
    distances: Vec3,
    style: [u8; 4],
}

impl Vertex for RibbonVertex {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new("a_position", 0, Scalar::F32, 3, offset_of!(Self, position)),
        Attribute::new("a_distances", 1, Scalar::F32, 3, offset_of!(Self, distances)),
        Attribute::new("a_style", 2, Scalar::U8, 4, offset_of!(Self, style)),
    ];
}

pub(super) struct Ribbons {
    gpu: Gpu,
    program: Program,
    pass: Uniform,
    vertices: Vec<RibbonVertex>,
    buffer: VertexBuffer<RibbonVertex>,
}

impl Ribbons {
    pub fn new(gpu: &Gpu) -> Result<Self, GlError> {
        let source = ProgramSource {
            defines: &[],
            vertex: &[include_str!("../../shaders/ribbon.vert")],
            fragment: &[include_str!("../../shaders/ribbon.frag")],
            attributes: &[RibbonVertex::ATTRIBUTES],
        };
        let program = Program::new(gpu, &source)?;
        let buffer = VertexBuffer::new(gpu, &[], Usage::Dynamic)?;
        Ok(Self { gpu: gpu.clone(), pass: program.uniform("u_pass"), program, vertices: Vec::new(), buffer })
    }

    /// `clip_from_offset` is for the part that is drawn.
    pub fn add_on_ground(
        &mut self,
        frame: &TrackFrame,
        clip_from_offset: &DMat4,
        ends: [DVec3; 2],
        colour: [u8; 3],
    ) {
        let [from, to] = ends.map(|point| {
            let point = clear_of_ground(frame, frame.apparent(point));
            *clip_from_offset * (point - frame.view.camera.eye).extend(1.0)
        });
        // Nothing is cut within a line's width of the picture.
        let reach = 1.0 + 16.0 * frame.zoom() / frame.size();
        let within = |DVec4 { x, y, z, w }| {
            [reach.x * w - x, reach.x * w + x, reach.y * w - y, reach.y * w + y, w + z]
        };
        let Some(shares) = clip::inside(within(from), within(to)) else { return };
        let ends = shares.map(|share| {
            let clip = from.lerp(to, share);
            (clip.xy() / clip.w).extend((clip.z / clip.w - DEPTH_BIAS).max(-1.0))
        });
        self.add(frame, ends, HALF_WIDTH, colour);
    }

    /// In white, in front of everything. The ends are pixels of the whole picture.
    pub fn add_in_front(&mut self, frame: &TrackFrame, ends: [DVec2; 2], half_width: f64) {
        let ends = ends.map(|pixel| {
            let place = (pixel - frame.part.corner.as_dvec2()) / frame.part.size.as_dvec2() * 2.0 - 1.0;
            DVec3::new(place.x, -place.y, -1.0)
        });
        self.add(frame, ends, half_width, [u8::MAX; 3]);
    }

    fn add(&mut self, frame: &TrackFrame, ends: [DVec3; 2], half_width: f64, [red, green, blue]: [u8; 3]) {
        let half_size = frame.size() / 2.0;
        let margin = (half_width + CASING) * frame.zoom() + 0.5;
        let way = (ends[1] - ends[0]).xy() * half_size;
        let along = way.normalize_or(DVec2::X);
        let length = way.length();
        let corner = |(end, side): (usize, f64)| {
            let out = if end == 0 { -margin } else { margin };
            let from_start = out + length * end as f64;
            RibbonVertex {
                position: (ends[end]
                    + ((along * out + along.perp() * side * margin) / half_size).extend(0.0))
                .as_vec3(),
                distances: DVec3::new(side * margin, from_start, length - from_start).as_vec3(),
                style: [red, green, blue, (16.0 * half_width * frame.zoom()) as u8],
            }
        };
        self.vertices.extend([(0, -1.0), (1, -1.0), (1, 1.0), (0, -1.0), (1, 1.0), (0, 1.0)].map(corner));
    }

    /// Draws all that has been added, and forgets it. The casings come first, so that they never cross a line.
    pub fn draw(&mut self, frame: &TrackFrame) -> Result<(), GlError> {
        self.buffer.replace(&std::mem::take(&mut self.vertices))?;
        self.gpu.set_state(PassState {
            depth_test: true,
            keeps_depth: true,
            blend: true,
            ..PassState::default()
        });
        self.program.bind();
        let mut attributes = Attributes::new(&self.gpu);
        attributes.point(&self.buffer);
        [1.0, 0.0].into_iter().try_for_each(|is_casing| {
            let casing = (CASING * frame.zoom()) as f32;
            self.program.set_vec4(&self.pass, Vec4::new(frame.x_axis.x, -frame.x_axis.y, is_casing, casing));
            attributes.draw_triangles(self.buffer.len())
        })
    }
}

/// Moves an apparent point so that neither the mesh's error nor the line's own width buries it: towards the eye, which
/// does not show, and where the ground is seen at too flat an angle for that, also up.
fn clear_of_ground(frame: &TrackFrame, point: DVec3) -> DVec3 {
    let (to_eye, pixel) = frame.sight_of(point);
    let pull = PULL * frame.zoom();
    let stretch = to_eye.xz().length().max(View::OVERLAID_STRETCH);
    let needed = (frame.ground.error + TOLERANCE) / stretch + HALF_WIDTH * frame.zoom();
    let lift = (needed - 0.5 * pull * to_eye.y.max(0.0)).max(0.0);
    let lifted = point + DVec3::Y * lift * pixel;
    let room =
        0.5 * ((lifted - frame.view.camera.eye).dot(frame.view.camera.forward()) - frame.view.camera.near);
    lifted + frame.sight_of(lifted).0 * (pull * pixel).min(room.max(0.0))
}
