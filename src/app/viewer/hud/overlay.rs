//! Putting the panel, the markers and the cursor on the screen.

use glam::{UVec2, Vec2};

use super::lettering;
use super::panel::PanelLine;
use crate::app::platform::Rotation;
use crate::gl::{GlError, Gpu, Sprite, SpriteProgram};

/// Between the window's corner and the panel, in unscaled pixels.
const INSET: f32 = 8.0;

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
    program: SpriteProgram,
    lines: Vec<PanelLine>,
    markers: Vec<Marker>,
    cursor: Option<Vec2>,
    arrow: Sprite,
    card: Sprite,
    marker: Sprite,
}

impl Overlay {
    pub fn new(gpu: &Gpu) -> Result<Self, GlError> {
        Ok(Self {
            gpu: gpu.clone(),
            program: SpriteProgram::new(gpu)?,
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
            self.lines = lines;
            self.has_changed = true;
        }
        Ok(())
    }

    pub fn set_markers(&mut self, markers: Vec<Marker>, cursor: Option<Vec2>) {
        self.has_changed |= markers != self.markers || cursor != self.cursor;
        self.markers = markers;
        self.cursor = cursor;
    }

    /// The margin between the card and the screen's corner counts too.
    pub fn card_covers(&self, pixel: Vec2, scale_factor: f64) -> bool {
        !self.lines.is_empty() && pixel.cmplt((self.card.size + INSET) * zoom(scale_factor)).all()
    }

    pub fn draw(&mut self, viewport: UVec2, scale_factor: f64, rotation: Rotation) -> Result<(), GlError> {
        self.has_changed = false;
        let zoom = zoom(scale_factor);
        let markers = self.markers.iter().map(|&Marker { centre, size }| {
            (&self.marker, (centre - self.marker.size * size * zoom / 2.0).round(), size)
        });
        let card = (!self.lines.is_empty()).then_some((&self.card, Vec2::splat(INSET * zoom), 1.0));
        let arrow = self.cursor.map(|tip| (&self.arrow, tip.floor(), 1.0));
        let sprites =
            markers.chain(card).chain(arrow).map(|(sprite, corner, size)| (sprite, corner, size * zoom));
        self.program.draw(sprites, viewport, rotation.x_axis().as_vec2())
    }
}

/// The lettering grows by whole multiples, and so stays crisp.
fn zoom(scale_factor: f64) -> f32 {
    scale_factor.round().max(1.0) as f32
}
