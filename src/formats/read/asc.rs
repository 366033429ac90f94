//! ESRI ASCII grids: a few lines of keywords, then the heights from north to south.

use std::collections::HashMap;
use std::iter::Peekable;

use glam::{DVec2, UVec2};

use super::prj;
use super::text::{Line, Lines, Numbers, fault, is_void_word, quoted};
use crate::formats::map::{DEFAULT_NODATA, Header, Input, ReadError, Reading, Result, Sample, Sink, limits};
use crate::geo::north_up;

/// Each keyword's spellings, the usual one first.
const KEYWORDS: &[&[&str]] = &[
    &["ncols"],
    &["nrows"],
    &["xllcorner"],
    &["yllcorner"],
    &["xllcenter", "xllcentre"],
    &["yllcenter", "yllcentre"],
    &["cellsize"],
    &["dx", "xdim"],
    &["dy", "ydim"],
    &["nodata_value", "nodata"],
];

/// Whether a text file is one of these, and not a list of points.
pub(super) fn has_keywords(input: &Input) -> bool {
    let mut heading =
        Lines::new(input).map_while(Result::ok).take(32).take_while(|line| !line.starts_with_number());
    heading.any(|line| matches!(keyword(&line), Some(("ncols" | "nrows", _))))
}

pub(super) fn open(input: &Input) -> Result<Reading> {
    let mut lines = Lines::new(input).peekable();
    let mut numbers = Numbers::default();
    let header = Keywords::read(&mut lines, &mut numbers)?.header(input)?;
    let size = header.size;
    limits::check_claim(size, input.length / 2)?;
    Ok(Reading::sequential(header, move |sink| read_heights(lines, numbers, size, sink)))
}

fn read_heights(
    lines: Peekable<Lines>,
    mut numbers: Numbers,
    size: UVec2,
    sink: &mut dyn Sink,
) -> Result<()> {
    // Line ends need not match rows, but the first line that differs is the likely place of a fault.
    let mut count = 0;
    let mut odd_line = None;
    let mut last_line = 0;
    let mut row = Vec::new();
    for line in lines {
        let line = line?;
        if line.is_comment() {
            continue;
        }
        let fields = line.fields();
        last_line = line.number;
        if fields.len() != size.x as usize {
            odd_line.get_or_insert(line.number);
        }
        for field in fields {
            row.push(numbers.height_or_word(field, &line)?);
            count += 1;
            if row.len() == size.x as usize {
                sink.put(UVec2::new(0, (count / u64::from(size.x) - 1) as u32), &mut row);
                row.clear();
            }
        }
    }
    if count != limits::area(size) {
        let problem = format!(
            "the header promises {} rows of {} heights, and the file has {count} in all; \
             it is cut off, or ncols or nrows needs correcting",
            size.y, size.x
        );
        return Err(fault(odd_line.unwrap_or(last_line), problem));
    }
    numbers.finish_into(sink)
}

/// A line's keyword in its usual spelling, and its value.
fn keyword(line: &Line) -> Option<(&'static str, &str)> {
    let is_separator = |letter: char| letter.is_whitespace() || ",;:=\"".contains(letter);
    let (word, value) = line.text.trim_matches(is_separator).split_once(is_separator)?;
    let spellings = KEYWORDS.iter().find(|spellings| spellings.contains(&word.to_lowercase().as_str()))?;
    Some((spellings[0], value.trim_matches(is_separator)))
}

/// Each keyword's value and line.
struct Keywords(HashMap<&'static str, (f64, u64)>);

impl Keywords {
    fn read(lines: &mut Peekable<Lines>, numbers: &mut Numbers) -> Result<Self> {
        let mut keywords = HashMap::new();
        while let Some(line) = lines.next_if(|line| !line.as_ref().is_ok_and(Line::starts_with_number)) {
            let line = line?;
            if let Some((word, value)) = keyword(&line) {
                let value = if word == "nodata_value" && is_void_word(value) {
                    f64::NAN
                } else {
                    numbers.parse(value, &line)?
                };
                if keywords.insert(word, (value, line.number)).is_some() {
                    return Err(line.fault(format_args!("{word} is given twice; remove one")));
                }
            } else if !keywords.is_empty() && !line.is_comment() {
                let text = quoted(&line.text);
                return Err(
                    line.fault(format_args!("{text} is no keyword with a value, nor heights; correct it"))
                );
            }
        }
        Ok(Self(keywords))
    }

    fn header(&self, input: &Input) -> Result<Header> {
        let count = |word| {
            self.checked(word, "a whole number from 1", |count| {
                count >= 1.0 && count == f64::from(count as u32)
            })
        };
        let size = DVec2::new(count("ncols")?, count("nrows")?).as_uvec2();
        let step = |word| {
            let word = if self.0.contains_key(word) { word } else { "cellsize" };
            self.checked(word, "above 0", |step| step > 0.0 && step.is_finite())
        };
        let step = DVec2::new(step("dx")?, step("dy")?);
        let edge = |corner, centre, step: f64| match self.0.get(centre) {
            Some(_) => self.checked(centre, "finite", f64::is_finite).map(|centre| centre - step / 2.0),
            None => self.checked(corner, "finite", f64::is_finite),
        };
        let west = edge("xllcorner", "xllcenter", step.x)?;
        let south = edge("yllcorner", "yllcenter", step.y)?;
        let mut header = Header::new("ESRI ASCII", size, Sample::F32);
        header.nodata = Some(self.0.get("nodata_value").map_or(DEFAULT_NODATA, |&(value, _)| value as f32));
        prj::place(input, north_up(DVec2::new(west, south + step.y * f64::from(size.y)), step), &mut header);
        Ok(header)
    }

    fn checked(&self, word: &str, expected: &str, is_valid: impl Fn(f64) -> bool) -> Result<f64> {
        match self.0.get(word) {
            Some(&(value, _)) if is_valid(value) => Ok(value),
            Some(&(_, line)) => Err(fault(line, format_args!("{word} must be {expected}; correct it"))),
            None => Err(ReadError::unclear(format!("the header has no {word}; add that line"))),
        }
    }
}
