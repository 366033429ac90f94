//! GMT's colour palette tables. A row is a slice, with a height and a colour at each end, or a category and its colour.
//!
//! The tables that come with GMT run from 0 or -1 to 1, and are stretched to fit. A hinge is a height that stays put.

use super::Heights;
use super::gmt_colour::{Colour, Model};
use crate::bake::ColourStop;
use crate::formats::map::{ReadError, Result};
use crate::terrain::HeightRange;

/// A table that may be stretched keeps its own heights if they cover this share of the map's.
const MIN_COVER: f32 = 0.5;
/// A slice that is blended by hue is cut into so many that are blended by red, green and blue.
const HUE_STEPS: u16 = 48;

struct Slice {
    ends: [(f64, Colour); 2],
    is_category: bool,
}

/// Some tables have GMT's name or its marks, but gdaldem's rows: a height or a percentage, and one colour.
pub(super) fn is_table(text: &str, is_named_cpt: bool) -> bool {
    let rows = text.lines().map(words_of).filter(|words| !words.is_empty());
    let (marks, rows): (Vec<_>, Vec<_>) = rows.partition(|words| matches!(words[0], "B" | "F" | "N"));
    let is_marked = is_named_cpt || !marks.is_empty() || setting(text, "COLOR_MODEL").is_some();
    let has_percentages = rows.iter().any(|words| words[0].ends_with('%'));
    let is_numbers = |words: &Vec<&str>| words[1..].iter().all(|word| word.parse::<f64>().is_ok());
    // Four numbers are a slice between two greys if each row ends where the next starts.
    let is_rgb = rows.iter().all(|words| matches!(words.len(), 4 | 5) && is_numbers(words))
        && rows.windows(2).any(|pair| pair[0][2] != pair[1][0]);
    is_marked && !has_percentages && !is_rgb
}

pub(super) fn read(text: &str, heights: Heights) -> Result<Vec<ColourStop>> {
    let model_name = setting(text, "COLOR_MODEL").unwrap_or_default();
    let model = Model::named(model_name);
    let slices = slices(text, model)?;
    let Some(fit) = Fit::new(text, &slices, heights) else { return Ok(Vec::new()) };
    // "HSV" only says how the colours are written.
    let is_blended_by_hue = matches!(model_name, "hsv" | "+hsv" | "+HSV");
    let steps = if is_blended_by_hue { HUE_STEPS } else { 1 };
    let mut stops = Vec::new();
    for Slice { ends: [(low, from), (high, to)], .. } in slices {
        for share in (0..=steps).map(|step| f32::from(step) / f32::from(steps)) {
            let colour = if is_blended_by_hue {
                from.blended_by_hue(to, share)
            } else {
                from.rgb().lerp(to.rgb(), share)
            };
            let height = fit.height(low * f64::from(1.0 - share) + high * f64::from(share));
            stops.push(ColourStop { height, colour });
        }
    }
    Ok(stops)
}

/// What follows a name in a comment such as `# RANGE = 0/800`.
fn setting<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let mut comments = text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    let value = comments.find_map(|comment| comment.trim_start().strip_prefix(name))?;
    Some(value.trim_start_matches([' ', '\t', '=']).trim_end())
}

/// Up to any label or comment. A colour such as `#c08040` is no comment.
fn words_of(row: &str) -> Vec<&str> {
    if row.trim_start().starts_with('#') {
        return Vec::new();
    }
    let row = row.split(';').next().unwrap_or_default();
    let words =
        row.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|word| !word.is_empty());
    words.take_while(|word| !word.starts_with('#') || Colour::parse(&[word], Model::Rgb).is_some()).collect()
}

fn slices(text: &str, model: Model) -> Result<Vec<Slice>> {
    let mut slices = Vec::new();
    for (line, row) in (1..).zip(text.lines()) {
        let words = words_of(row);
        let words = match words[..] {
            // These rows colour what is beyond the table, and voids.
            [] | ["B" | "F" | "N", ..] => continue,
            // This letter says which end a legend labels.
            [ref slice @ .., "L" | "U" | "B"] => slice,
            _ => &words,
        };
        // GMT leaves such a slice unpainted.
        if words.get(1) == Some(&"-") {
            continue;
        }
        let problem = "expected a height and a colour, twice; a colour is a name, R/G/B, H-S-V, C/M/Y/K, #RRGGBB or a grey";
        slices.push(slice(words, model).ok_or_else(|| ReadError::Line { line, problem: problem.into() })?);
    }
    Ok(slices)
}

fn slice(words: &[&str], model: Model) -> Option<Slice> {
    let end = |words: &[&str]| {
        let (height, colour) = words.split_first()?;
        let height = height.parse().ok().filter(|height: &f64| height.abs() < 1e30)?;
        Some((height, Colour::parse(colour, model)?))
    };
    if words.len() == 2 {
        let (key, colour) = end(words)?;
        return Some(Slice { ends: [(key, colour), (key + 1.0, colour)], is_category: true });
    }
    let (low, high) = words.split_at(words.len() / 2);
    Some(Slice { ends: [end(low)?, end(high)?], is_category: false })
}

/// Where a table's lowest height, its middle and its highest lie on the map. It is linear in between.
struct Fit {
    from: [f64; 3],
    to: [f32; 3],
}

impl Fit {
    /// `None` if there are no slices.
    fn new(text: &str, slices: &[Slice], heights: Heights) -> Option<Self> {
        let ends = slices.iter().flat_map(|slice| slice.ends).map(|(height, _)| height);
        let first = ends.clone().reduce(f64::min)?;
        let last = ends.reduce(f64::max)?;
        let is_normalised = (first == 0.0 || first == -1.0) && last == 1.0;
        // Keys that are far apart are heights.
        let is_numbered = slices[0].is_category && last - first <= 2.0 * slices.len() as f64;
        if !is_normalised && !is_numbered {
            return Some(Self::linear(
                [first, last],
                HeightRange { low: heights.of(first), high: heights.of(last) },
            ));
        }
        let [low, high] = natural_range(text).unwrap_or([first, last]).map(|height| heights.of(height));
        let map = heights.range();
        let covers_map = high.min(map.high) - low.max(map.low) >= MIN_COVER * map.span();
        let range = if covers_map { HeightRange { low, high } } else { map };

        let hinge = match setting(text, "HINGE") {
            Some(height) => height.parse().ok(),
            None => setting(text, "HARD_HINGE").map(|_| 0.0),
        };
        Some(match hinge.map(|hinge| heights.of(hinge)) {
            Some(hinge) if first < 0.0 => Self::hinged(hinge, range),
            _ => Self::linear([first, last], range),
        })
    }

    fn linear([first, last]: [f64; 2], HeightRange { low, high }: HeightRange) -> Self {
        Self { from: [first, first.midpoint(last), last], to: [low, low.midpoint(high), high] }
    }

    /// For a table from -1 to 1. A range that is all on one side of the hinge takes that half of the table.
    fn hinged(hinge: f32, HeightRange { low, high }: HeightRange) -> Self {
        Self { from: [-1.0, 0.0, 1.0], to: [low, hinge.max(low).min(high), high] }
    }

    fn height(&self, own: f64) -> f32 {
        let half = usize::from(own > self.from[1]);
        let span = self.from[half + 1] - self.from[half];
        let share = if span > 0.0 { (own - self.from[half]) / span } else { 0.0 };
        (f64::from(self.to[half]) * (1.0 - share) + f64::from(self.to[half + 1]) * share) as f32
    }
}

/// The heights that a table was made for.
fn natural_range(text: &str) -> Option<[f64; 2]> {
    let (low, high) = setting(text, "RANGE")?.split_once('/')?;
    Some([low.trim().parse().ok()?, high.trim().parse().ok()?])
}
