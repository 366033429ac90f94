//! Working out the size and the samples of a headerless file.

use glam::UVec2;

use super::roughness::{Effort, Roughness};
use crate::formats::map::{Guess, Input, RawFormat, ReadError, ReadOptions, Result, extension, limits};
use crate::formats::message::{Message, message};
use crate::formats::setting::Setting;

/// No layout with one side more than this many times the other is suggested.
const MAX_ASPECT: u64 = 16;

pub(super) struct RawLayout {
    pub size: UVec2,
    pub format: RawFormat,
    /// Whether the rows that were measured read as smoothly with a sign as without.
    pub sign_is_open: bool,
}

#[derive(Clone, Copy)]
struct Candidate {
    size: UVec2,
    format: RawFormat,
    roughness: Roughness,
}

impl RawLayout {
    /// Refuses, without reading it, a file that is too large in every layout that fits.
    pub fn check_size(input: &Input, options: &ReadOptions) -> Result<()> {
        let kept =
            |size| options.crop.map_or(size, |crop| crop.last.saturating_sub(crop.first).min(size - 1) + 1);
        let checks = fitting(input, options).map(|(size, _)| limits::check_size(kept(size)));
        checks.reduce(Result::or).unwrap_or(Ok(()))
    }

    pub fn find(input: &Input, options: &ReadOptions, effort: Effort) -> Result<Self> {
        let readings =
            fitting(input, options).map(|(size, format)| Candidate::new(input, size, format, effort));
        let readings = readings.collect::<Result<Vec<_>>>()?;
        let Some(Candidate { size, format, roughness }) = likeliest(&readings) else {
            let cause = match options.size {
                Some(UVec2 { x, y }) => format!("do not make {x}x{y} samples"),
                None => "make no square of samples".into(),
            };
            return Err(refusal(input, options, &cause));
        };
        if options.size.is_none() && roughness.is_lopsided() {
            if effort == Effort::Glance {
                return Self::find(input, options, Effort::Thorough);
            }
            let cause = format!(
                "make {}x{} {format}, but one axis is then over 10 times rougher than the other",
                size.x, size.y
            );
            return Err(refusal(input, options, &cause));
        }
        let ties = readings.iter().filter(|reading| reading.roughness.rank() == roughness.rank()).count();
        if ties > 1 && effort == Effort::Glance && roughness.rank().1 == 0.0 {
            return Self::find(input, options, Effort::Thorough);
        }
        Ok(Self { size, format, sign_is_open: ties > 1 && format.bytes() == 2 })
    }

    pub fn guess(&self, options: &ReadOptions) -> Option<Guess> {
        let alternative = match (options.size, options.format) {
            (Some(_), Some(_)) => return None,
            (Some(_), None) => message![Setting::Format],
            (None, Some(_)) => message![Setting::Size, " WxH"],
            (None, None) => message![Setting::Size, " WxH and ", Setting::Format],
        };
        let UVec2 { x, y } = self.size;
        let assumed = format!("the file has no header, and is read as {x}x{y} {}", self.format);
        Some(Guess::new(assumed, alternative))
    }
}

impl Candidate {
    fn new(input: &Input, size: UVec2, format: RawFormat, effort: Effort) -> Result<Self> {
        Ok(Self { size, format, roughness: Roughness::measure(input, size, format, effort)? })
    }

    /// The settings that choose this layout.
    fn settings(self) -> Message {
        let UVec2 { x, y } = self.size;
        message![Setting::Size, format!(" {x}x{y} "), Setting::Format, format!(" {}", self.format)]
    }
}

/// The layouts that the options allow and that have the file's length. With no size given, they are square.
fn fitting(input: &Input, options: &ReadOptions) -> impl Iterator<Item = (UVec2, RawFormat)> {
    formats(input, options).into_iter().filter_map(|format| {
        let size = options.size.unwrap_or(UVec2::splat((input.length / format.bytes()).isqrt() as u32));
        (limits::area(size).checked_mul(format.bytes()) == Some(input.length)).then_some((size, format))
    })
}

/// The formats that the options and the file's name allow.
pub(crate) fn formats(input: &Input, options: &ReadOptions) -> Vec<RawFormat> {
    let extension = extension(&input.path);
    let allowed = |format: &RawFormat| match (options.format, extension.as_str()) {
        (Some(given), _) => *format == given,
        (None, "r8") => format.bytes() == 1,
        (None, "r16") => format.bytes() == 2,
        (None, "r32") => format.bytes() == 4,
        (None, _) => true,
    };
    RawFormat::ALL.into_iter().filter(allowed).collect()
}

fn likeliest(readings: &[Candidate]) -> Option<Candidate> {
    let bytes = readings.iter().find(|reading| reading.format == RawFormat::U8);
    let wider = readings
        .iter()
        .filter(|reading| reading.format != RawFormat::U8)
        .reduce(|best, next| if next.roughness.rank() < best.roughness.rank() { next } else { best });
    match (bytes, wider) {
        (Some(bytes), Some(floats)) if bytes.roughness.is_noise() && !floats.roughness.is_wild() => {
            Some(*floats)
        }
        _ => bytes.or(wider).copied(),
    }
}

fn refusal(input: &Input, options: &ReadOptions, cause: &str) -> ReadError {
    let formats = formats(input, options);
    let suggestions = formats
        .chunk_by(|a, b| a.bytes() == b.bytes())
        .flat_map(|formats| smoothest_layouts(input, formats))
        .map(Candidate::settings)
        .reduce(|list, next| message![list, ", ", next]);
    let remedy = match suggestions {
        Some(list) => message!["give its layout, such as one of these that fit: ", list],
        None => {
            let doubt = "no likely layout fits, so it may be cut off or have a header";
            message![doubt, "; if not, give ", Setting::Size, " WxH and ", Setting::Format]
        }
    };
    ReadError::Unclear(message![format!("its {} bytes {cause}; ", input.length), remedy])
}

/// A few of the layouts that fit, in formats of one width.
fn smoothest_layouts(input: &Input, formats: &[RawFormat]) -> Vec<Candidate> {
    let count = input.length / formats[0].bytes();
    let widths =
        (count / MAX_ASPECT).isqrt().max(2)..=count.saturating_mul(MAX_ASPECT).isqrt().min(count / 2);
    let mut readings: Vec<Candidate> = widths
        .filter(|width| input.length.is_multiple_of(width * formats[0].bytes()))
        .filter_map(|width| {
            let size = UVec2::new(width as u32, (count / width) as u32);
            let readings =
                formats.iter().flat_map(|&format| Candidate::new(input, size, format, Effort::Glance));
            likeliest(&readings.collect::<Vec<_>>())
        })
        .filter(|Candidate { roughness, .. }| !roughness.is_wild() && !roughness.is_noise())
        .collect();
    readings.sort_by(|a, b| a.roughness.down.total_cmp(&b.roughness.down));
    readings.truncate(3);
    readings
}
