//! The overlay's pictures, drawn on the CPU.

use std::convert::Infallible;

use embedded_graphics::mono_font::{MonoFont, MonoTextStyle, iso_8859_1};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, PrimitiveStyleBuilder, Triangle};
use embedded_graphics::text::{Baseline, Text};
use glam::UVec2;

use super::panel::{PanelLine, Tone};
use crate::mipmaps::Rgba;
use crate::terrain::Grid;

const FONT: MonoFont = iso_8859_1::FONT_8X13;
const LINE_HEIGHT: u32 = 16;
const PADDING: u32 = 8;
const COLUMNS: usize = 48;

/// Lines of text on a dark, see-through card. Long ones are folded.
pub(super) fn card(lines: &[PanelLine]) -> Grid<Rgba> {
    let folded: Vec<_> = lines
        .iter()
        .flat_map(|line| textwrap::wrap(&line.text, COLUMNS).into_iter().map(|text| (text, line.tone)))
        .collect();
    let widest = folded.iter().map(|(text, _)| text.chars().count() as u32).max().unwrap_or_default();
    let size =
        UVec2::new(widest * FONT.character_size.width, folded.len() as u32 * LINE_HEIGHT) + 2 * PADDING;
    let mut bitmap = Bitmap(Grid::from_fn(size, |_| [12, 16, 22, 200]));
    for (row, (text, tone)) in (0..).zip(&folded) {
        let colour = match tone {
            Tone::Heading => Rgb888::new(140, 220, 255),
            Tone::Plain => Rgb888::WHITE,
            Tone::Faded => Rgb888::new(140, 146, 154),
            Tone::Warning => Rgb888::new(255, 200, 90),
        };
        let corner = Point::new(PADDING as i32, (PADDING + row * LINE_HEIGHT + 2) as i32);
        let Ok(_) = Text::with_baseline(text, corner, MonoTextStyle::new(&FONT, colour), Baseline::Top)
            .draw(&mut bitmap);
    }
    bitmap.0
}

/// The dot that marks a point on the ground.
pub(super) fn marker() -> Grid<Rgba> {
    const DIAMETER: u32 = 15;
    let style =
        PrimitiveStyleBuilder::new().fill_color(Rgb888::WHITE).stroke_color(Rgb888::BLACK).stroke_width(2);
    let mut bitmap = Bitmap(Grid::from_fn(UVec2::splat(DIAMETER), |_| [0; 4]));
    let Ok(()) = Circle::new(Point::new(1, 1), DIAMETER - 2).into_styled(style.build()).draw(&mut bitmap);
    bitmap.0
}

/// The cursor, whose tip is the top left pixel.
pub(super) fn arrow() -> Grid<Rgba> {
    let style =
        PrimitiveStyleBuilder::new().fill_color(Rgb888::WHITE).stroke_color(Rgb888::BLACK).stroke_width(1);
    let mut bitmap = Bitmap(Grid::from_fn(UVec2::new(14, 19), |_| [0; 4]));
    let shape = Triangle::new(Point::zero(), Point::new(13, 13), Point::new(0, 18));
    let Ok(()) = shape.into_styled(style.build()).draw(&mut bitmap);
    bitmap.0
}

struct Bitmap(Grid<Rgba>);

impl OriginDimensions for Bitmap {
    fn size(&self) -> Size {
        self.0.size().to_array().into()
    }
}

impl DrawTarget for Bitmap {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let area = self.bounding_box();
        for Pixel(point, colour) in pixels.into_iter().filter(|pixel| area.contains(pixel.0)) {
            self.0[UVec2::new(point.x as u32, point.y as u32)] = [colour.r(), colour.g(), colour.b(), 255];
        }
        Ok(())
    }
}
