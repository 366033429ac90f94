//! Reading the viewer's panel off Xvfb's screen, by the shapes of its letters.

use std::collections::HashMap;
use std::sync::LazyLock;

use embedded_graphics::mock_display::MockDisplay;
use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_8X13;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};
use image::RgbImage;

/// Blue, green and red.
const INKS: [[u8; 3]; 4] = [[255, 220, 140], [255; 3], [154, 146, 140], [90, 200, 255]];

static LETTERS: LazyLock<HashMap<u128, char>> = LazyLock::new(|| {
    let shape_of = |letter: char| {
        let mut cell = MockDisplay::new();
        let style = MonoTextStyle::new(&FONT_8X13, BinaryColor::On);
        Text::with_baseline(&letter.to_string(), Point::zero(), style, Baseline::Top)
            .draw(&mut cell)
            .unwrap();
        shape(|x, y| cell.get_pixel(Point::new(x as i32, y as i32)).is_some())
    };
    (' '..='~').chain(['°', '±']).map(|letter| (shape_of(letter), letter)).collect()
});

fn shape(is_inked: impl Fn(usize, usize) -> bool) -> u128 {
    (0..8 * 13).fold(0, |bits, index| bits << 1 | u128::from(is_inked(index % 8, index / 8)))
}

/// The pixels of a screen in XWD format, four bytes each, and the bytes in a row of them.
fn pixels_of(file: &[u8]) -> (&[u8], usize) {
    let field = |at: usize| u32::from_be_bytes(file[at..at + 4].try_into().unwrap()) as usize;
    (&file[field(0) + 12 * field(76)..], field(48))
}

pub fn picture(file: &[u8]) -> RgbImage {
    let (pixels, row_bytes) = pixels_of(file);
    RgbImage::from_fn(800, 600, |x, y| {
        let pixel = &pixels[y as usize * row_bytes + 4 * x as usize..];
        [pixel[2], pixel[1], pixel[0]].into()
    })
}

/// The panel's rows, joined by spaces, from a screen whose window is at its corner.
pub fn panel(file: &[u8]) -> String {
    let (pixels, row_bytes) = pixels_of(file);
    let letter = |column: usize, row: usize| {
        let pixel = |x, y| &pixels[(18 + 16 * row + y) * row_bytes + 4 * (16 + 8 * column + x)..][..3];
        LETTERS.get(&shape(|x, y| INKS.iter().any(|ink| ink == pixel(x, y))))
    };
    let rows = (0..17).map(|row| (0..48).map_while(|column| letter(column, row)).collect::<String>());
    rows.collect::<Vec<_>>().join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
}
