//! Putting the panel, the markers and the cursor on the screen.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec4};

use super::lettering;
use super::panel::PanelLine;
use crate::app::platform::Rotation;
use crate::gl::{
    Attribute, Attributes, GlError, Gpu, PassState, Program, ProgramSource, Rgba, Scalar, Texture, Uniform,
    Usage, Vertex, VertexBuffer,
};
use crate::terrain::Grid;

/// Between the window's corner and the panel, in unscaled pixels.
const INSET: f32 = 8.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Corner([u16; 2]);

impl Vertex for Corner {
    const ATTRIBUTES: &[Attribute] = &[Attribute::new("a_corner", 0, Scalar::U16, 2, 0)];
}

/// A dot over the picture.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Marker {
    /// In pixels.
    pub centre: Vec2,
    /// As a share of the full size.
    pub size: f32,
}

pub(super) struct Overlay {
    /// Since it was last drawn.
    pub has_changed: bool,
    gpu: Gpu,
    program: Program,
    rectangle: Uniform,
    x_axis: Uniform,
    square: VertexBuffer<Corner>,
    lines: Vec<PanelLine>,
    markers: Vec<Marker>,
    cursor: Option<Vec2>,
    arrow: Sprite,
    card: Sprite,
    marker: Sprite,
}

struct Sprite {
    texture: Texture,
    size: Vec2,
}

impl Sprite {
    fn new(gpu: &Gpu, picture: &Grid<Rgba>) -> Result<Self, GlError> {
        Ok(Self { texture: Texture::crisp(gpu, picture)?, size: picture.size().as_vec2() })
    }
}

impl Overlay {
    pub fn new(gpu: &Gpu) -> Result<Self, GlError> {
        let source = ProgramSource {
            defines: &[],
            vertex: &[include_str!("../../../../shaders/overlay.vert")],
            fragment: include_str!("../../../../shaders/overlay.frag"),
            attributes: &[Corner::ATTRIBUTES],
        };
        let program = Program::new(gpu, &source)?;
        let square = [[0, 0], [0, 1], [1, 0], [1, 0], [0, 1], [1, 1]].map(Corner);
        Ok(Self {
            gpu: gpu.clone(),
            rectangle: program.uniform("u_rectangle"),
            x_axis: program.uniform("u_x_axis"),
            program,
            square: VertexBuffer::new(gpu, &square, Usage::Static)?,
            lines: Vec::new(),
            markers: Vec::new(),
            cursor: None,
            arrow: Sprite::new(gpu, &lettering::arrow())?,
            has_changed: false,
            card: Sprite::new(gpu, &lettering::card(&[]))?,
            marker: Sprite::new(gpu, &lettering::marker())?,
        })
    }

    pub fn set_lines(&mut self, lines: Vec<PanelLine>) -> Result<(), GlError> {
        if lines != self.lines {
            self.card = Sprite::new(&self.gpu, &lettering::card(&lines))?;
            (self.lines, self.has_changed) = (lines, true);
        }
        Ok(())
    }

    pub fn set_markers(&mut self, markers: Vec<Marker>, cursor: Option<Vec2>) {
        self.has_changed |= markers != self.markers || cursor != self.cursor;
        (self.markers, self.cursor) = (markers, cursor);
    }

    /// The margin between the card and the screen's corner counts too.
    pub fn card_covers(&self, pixel: Vec2, scale_factor: f64) -> bool {
        !self.lines.is_empty() && pixel.cmplt((self.card.size + INSET) * zoom(scale_factor)).all()
    }

    pub fn draw(&mut self, viewport: UVec2, scale_factor: f64, rotation: Rotation) -> Result<(), GlError> {
        self.has_changed = false;
        let zoom = zoom(scale_factor);
        self.gpu.set_state(PassState { blend: true, ..PassState::default() });
        self.program.bind();
        // Clip space has y up.
        let x_axis = rotation.x_axis().as_vec2();
        self.program.set_vec4(self.x_axis, Vec4::new(x_axis.x, -x_axis.y, 0.0, 0.0));
        let mut attributes = Attributes::new(&self.gpu);
        attributes.point(&self.square);
        let markers = self.markers.iter().map(|&Marker { centre, size }| {
            (&self.marker, (centre - self.marker.size * size * zoom / 2.0).round(), size)
        });
        let card = (!self.lines.is_empty()).then_some((&self.card, Vec2::splat(INSET * zoom), 1.0));
        let arrow = self.cursor.map(|tip| (&self.arrow, tip.floor(), 1.0));
        for (sprite, corner, size) in markers.chain(card).chain(arrow) {
            let per_pixel = Vec2::new(2.0, -2.0) / viewport.as_vec2();
            let rectangle =
                (sprite.size * size * zoom * per_pixel, corner * per_pixel + Vec2::new(-1.0, 1.0));
            self.program.set_vec4(self.rectangle, Vec4::from(rectangle));
            sprite.texture.bind(0);
            attributes.draw_triangles(self.square.len())?;
        }
        Ok(())
    }
}

/// The lettering grows by whole multiples, and so stays crisp.
fn zoom(scale_factor: f64) -> f32 {
    scale_factor.round().max(1.0) as f32
}
