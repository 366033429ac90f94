//! The rows of an XYZ file, as points.

use glam::DVec2;

use crate::formats::map::{Input, Result};
use crate::formats::read::text::{Line, Lines, Numbers};
use crate::geo::{Ground, length_named};

const EAST_NAMES: &[&str] = &["x", "lon", "long", "lng", "longitude", "east", "easting"];
const NORTH_NAMES: &[&str] = &["y", "lat", "latitude", "north", "northing"];
const HEIGHT_NAMES: &[&str] = &["z", "h", "height", "elev", "elevation", "ele", "alt", "altitude", "value"];
const DEPTH_NAMES: &[&str] = &["depth", "sounding"];
/// A column with one of these names does not hold heights, though no other may.
const LABEL_NAMES: &[&str] =
    &["id", "fid", "oid", "objectid", "index", "no", "nr", "number", "point", "name", "row", "time"];

/// Which fields hold x, y and the height, and how many a row may have.
#[derive(Clone, Copy)]
struct Columns {
    indices: [usize; 3],
    count: usize,
    meaning: Meaning,
}

/// What the names of the columns say of their numbers.
#[derive(Clone, Copy)]
pub(super) struct Meaning {
    /// Metres in the unit of height.
    pub height_unit: Option<f64>,
    pub is_depth: bool,
    pub ground: Option<Ground>,
}

impl Columns {
    const UNNAMED: Self = Self {
        indices: [0, 1, 2],
        count: 3,
        meaning: Meaning { height_unit: None, is_depth: false, ground: None },
    };

    /// `None` if the line does not name both coordinates.
    fn named_by(line: &Line) -> Option<Result<Self>> {
        let mut names = line.names();
        while names.last().is_some_and(String::is_empty) {
            names.pop();
        }
        let has = |index: usize, known: &[&str]| words(&names[index]).any(|word| known.contains(&word));
        let find = |known: &[&str]| {
            names
                .iter()
                .position(|name| known.contains(&name.as_str()))
                .or_else(|| (0..names.len()).find(|&index| has(index, known)))
        };
        let (x, y) = find(EAST_NAMES).zip(find(NORTH_NAMES)).filter(|(x, y)| x != y)?;
        let named = find(HEIGHT_NAMES).or(find(DEPTH_NAMES)).filter(|&z| z != x && z != y);
        let third = || (0..3).find(|&z| z != x && z != y && !names[z].is_empty() && !has(z, LABEL_NAMES));
        let Some(z) = named.or_else(|| (names.len() == 3).then(third).flatten()) else {
            return (names.len() >= 3)
                .then(|| Err(line.fault("no column is named for the heights; name one z, height or depth")));
        };
        let unit = |index: usize| words(&names[index]).find_map(length_named);
        let is_angle = has(x, &["lon", "long", "lng", "longitude"]);
        let ground = if is_angle { Some(Ground::DEGREES) } else { unit(x).map(Ground::Length) };
        let meaning = Meaning { height_unit: unit(z), is_depth: has(z, DEPTH_NAMES), ground };
        Some(Ok(Self { indices: [x, y, z], count: names.len(), meaning }))
    }
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_alphabetic())
}

/// Whether a line names the columns of a list of points.
pub(crate) fn names_columns(line: &Line) -> bool {
    Columns::named_by(line).is_some()
}

/// Visits each point's place, height and line. Lines before the first point are titles or column names.
pub(super) fn for_each(
    input: &Input,
    mut visit: impl FnMut(DVec2, f32, &Line) -> Result<()>,
) -> Result<(Numbers, Meaning)> {
    let mut named = None::<Result<Columns>>;
    let mut numbers = Numbers::default();
    let mut started = false;
    let mut columns = Columns::UNNAMED;
    for line in Lines::new(input) {
        let line = line?;
        if line.is_comment() || !(started || is_first_point(&line, named.is_some())) {
            // A title may mention x and y without being the row of names.
            let names = Columns::named_by(&line).filter(|names| {
                !started
                    && (names.is_ok() || line.text.contains([',', ';', '\t']) || line.fields().len() == 3)
            });
            named = names.or(named);
            continue;
        }
        if !started {
            columns = named.take().unwrap_or(Ok(columns))?;
        }
        let fields = line.fields();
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
        visit(place, numbers.height_or_void(z, &line)?, &line)?;
    }
    numbers.finish().map(|()| (numbers, columns.meaning))
}

/// Errs towards yes: a damaged point must be refused, and not passed over as a title.
fn is_first_point(line: &Line, after_names: bool) -> bool {
    let is_number = |field: &&&str| Numbers::default().parse::<f64>(field, line).is_ok();
    let fields = line.fields();
    let has_digits = line.text.contains(|letter: char| letter.is_ascii_digit());
    2 * fields.iter().filter(is_number).count() > fields.len()
        || (after_names && has_digits && Columns::named_by(line).is_none())
}
