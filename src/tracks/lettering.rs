//! A name as a picture: white, with a dark halo so that it reads on any ground.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont, point};
use glam::{IVec2, UVec2};
use unicode_bidi::ParagraphBidiInfo;

use crate::mipmaps::Rgba;
use crate::terrain::{Grid, coordinates};

/// In pixels, at a zoom of 1.
const HEIGHT: f32 = 16.0;
const HALO: f32 = 1.6;
/// A longer name is cut short.
const MAX_LETTERS: usize = 40;

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the font is built in"));

/// Whether the font has all of its letters.
#[cfg(feature = "formats")]
pub(crate) fn can_letter(name: &str) -> bool {
    letters(name).all(|letter| FONT.glyph_id(letter).0 != 0)
}

/// A name's letters from left to right, whichever way it is read.
fn letters(name: &str) -> impl Iterator<Item = char> {
    let mut text = String::from_iter(name.chars().take(MAX_LETTERS)).replace(char::is_control, " ");
    if name.chars().nth(MAX_LETTERS).is_some() {
        text.push('…');
    }
    // An Arabic letter's shape depends on its neighbours.
    let text = ar_reshaper::reshape_line(text);
    let bidi = ParagraphBidiInfo::new(&text, None);
    if !bidi.has_rtl() {
        return Vec::from_iter(text.chars()).into_iter();
    }
    let (levels, runs) = bidi.visual_runs(0..text.len());
    let mut letters = Vec::new();
    for run in runs {
        if levels[run.start].is_rtl() {
            letters.extend(text[run].chars().rev().map(mirrored));
        } else {
            letters.extend(text[run].chars());
        }
    }
    letters.into_iter()
}

/// Brackets face the other way in text that runs from right to left.
fn mirrored(letter: char) -> char {
    match letter {
        '(' => ')',
        ')' => '(',
        '[' => ']',
        ']' => '[',
        _ => letter,
    }
}

/// That of its picture.
pub(super) fn size(name: &str, zoom: f32) -> UVec2 {
    let font = FONT.as_scaled(HEIGHT * zoom);
    let width: f32 = letters(name).map(|letter| font.h_advance(font.glyph_id(letter))).sum();
    UVec2::new(width.ceil() as u32, font.height().ceil() as u32) + 2 * (HALO * zoom).ceil() as u32
}

pub(super) fn picture(name: &str, zoom: f32) -> Grid<Rgba> {
    let font = FONT.as_scaled(HEIGHT * zoom);
    let halo = HALO * zoom;
    let mut ink = Grid::filled(size(name, zoom), 0.0_f32);
    let index = |at: IVec2, size: UVec2| UVec2::try_from(at).ok().filter(|at| at.cmplt(size).all());
    let mut pen = point(halo.ceil(), halo.ceil() + font.ascent().round());
    for mut glyph in letters(name).map(|letter| font.scaled_glyph(letter)) {
        glyph.position = pen;
        pen.x += font.h_advance(glyph.id);
        let Some(outline) = font.outline_glyph(glyph) else { continue };
        let corner = IVec2::new(outline.px_bounds().min.x as i32, outline.px_bounds().min.y as i32);
        outline.draw(|x, y, cover| {
            if let Some(at) = index(corner + UVec2::new(x, y).as_ivec2(), ink.size()) {
                ink[at] = (ink[at] + cover).min(1.0);
            }
        });
    }
    let reach = halo.ceil() as u32;
    let steps = coordinates(UVec2::splat(2 * reach + 1)).map(|step| step.as_ivec2() - reach as i32);
    let weights =
        Vec::from_iter(steps.map(|step| (step, (halo + 0.5 - step.as_vec2().length()).clamp(0.0, 1.0))));
    Grid::from_fn(ink.size(), |at| {
        let near = weights
            .iter()
            .filter_map(|&(step, weight)| Some(ink[index(at.as_ivec2() + step, ink.size())?] * weight));
        let alpha = (0.85 * (1.5 * near.fold(0.0, f32::max)).min(1.0)).max(ink[at].sqrt());
        let grey = (16.0 + 239.0 * ink[at].sqrt()) as u8;
        [grey, grey, grey, (255.0 * alpha) as u8]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_come_in_the_order_and_the_shape_in_which_they_are_seen() {
        let seen = |name| Vec::from_iter(letters(name));
        assert_eq!(seen("K2 (8611)"), Vec::from_iter("K2 (8611)".chars()));
        assert_eq!(seen("הר (12)"), ['(', '1', '2', ')', ' ', 'ר', 'ה']);
        // Jabal: the final form of lam, the medial of beh, and the initial of jeem.
        assert_eq!(seen("جبل"), ['\u{fede}', '\u{fe92}', '\u{fe9f}']);
        assert!(can_letter("جبل الشيخ") && can_letter("قله\u{200c}ی دماوند") && !can_letter("富士山"));
        assert_eq!(seen(""), []);
    }
}
