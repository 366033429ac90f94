//! The rows of an XYZ file, as points.

use glam::DVec2;

use crate::formats::map::{Input, Result};
use crate::formats::read::text::{Line, Lines, Numbers};

const EAST_NAMES: &[&str] = &["x", "lon", "long", "lng", "longitude", "east", "easting"];
const NORTH_NAMES: &[&str] = &["y", "lat", "latitude", "north", "northing"];
const HEIGHT_NAMES: &[&str] = &["z", "h", "height", "elev", "elevation", "ele", "alt", "altitude", "value"];
const VOID_WORDS: &[&str] = &["", "na", "n/a", "#n/a", "null", "none"];

/// Which fields hold x, y and the height, and how many a row may have.
#[derive(Clone, Copy)]
struct Columns {
    indices: [usize; 3],
    count: usize,
}

impl Columns {
    const UNNAMED: Self = Self { indices: [0, 1, 2], count: 3 };

    /// `None` if the line does not name both coordinates.
    fn named_by(line: &Line) -> Option<Self> {
        let mut names = line.names();
        while names.last().is_some_and(String::is_empty) {
            names.pop();
        }
        let find = |known: &[&str]| {
            let is_known = |name: &String| {
                name.split(|letter: char| !letter.is_alphabetic()).any(|word| known.contains(&word))
            };
            names
                .iter()
                .position(|name| known.contains(&name.as_str()))
                .or_else(|| names.iter().position(is_known))
        };
        let (x, y) = (find(EAST_NAMES)?, find(NORTH_NAMES)?);
        let z = if names.len() == 3 { (0..3).find(|&z| z != x && z != y)? } else { find(HEIGHT_NAMES)? };
        (x != y && x != z && y != z).then_some(Self { indices: [x, y, z], count: names.len() })
    }
}

/// Visits each point's place, height and line. Lines before the first point are titles or column names.
pub(super) fn for_each(
    input: &Input,
    mut visit: impl FnMut(DVec2, f32, &Line) -> Result<()>,
) -> Result<Numbers> {
    let (mut named, mut numbers, mut started) = (None, Numbers::default(), false);
    for line in Lines::new(input) {
        let line = line?;
        if line.is_comment() || !(started || is_first_point(&line, named.is_some())) {
            named = Columns::named_by(&line).filter(|_| !started).or(named);
            continue;
        }
        let (fields, columns) = (line.fields(), named.unwrap_or(Columns::UNNAMED));
        let [x, y, z] = columns.indices.map(|index| fields.get(index).copied().unwrap_or_default());
        started = true;
        // A height may be left empty between separators, but a line that merely stops is cut off.
        let lacks_height =
            fields.len() <= columns.indices[2] && !line.text.trim_end().ends_with([',', ';', '"']);
        if lacks_height || fields.len() > columns.count {
            return Err(line.fault(format_args!(
                "it has {} values where {} are expected; give one point a line, \
                 and if there are other columns, a first row that names x, y and z",
                fields.len(),
                columns.count
            )));
        }
        let place = DVec2::new(numbers.parse(x, &line)?, numbers.parse(y, &line)?);
        if !place.is_finite() {
            return Err(line.fault("its coordinates are not finite; correct or remove it"));
        }
        let is_void = VOID_WORDS.iter().any(|word| word.eq_ignore_ascii_case(z));
        visit(place, if is_void { f32::NAN } else { numbers.height(z, &line)? }, &line)?;
    }
    numbers.finish().map(|()| numbers)
}

/// Errs towards yes: a damaged point must be refused, and not passed over as a title.
fn is_first_point(line: &Line, after_names: bool) -> bool {
    let is_number = |field: &&&str| Numbers::default().parse::<f64>(field, line).is_ok();
    let fields = line.fields();
    let has_digits = line.text.contains(|letter: char| letter.is_ascii_digit());
    2 * fields.iter().filter(is_number).count() > fields.len()
        || (after_names && has_digits && Columns::named_by(line).is_none())
}
