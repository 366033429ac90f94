//! Asking GDAL's programs about a coordinate system that drumlin cannot work out by itself.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex};
use std::thread;

use glam::DVec2;
use tempfile::NamedTempFile;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use super::geokeys::{GeoKeys, KeyTags};
use crate::lock::unpoisoned;

/// A map's system is looked up for each of its tiles and blocks, so this many answers are remembered.
const MAX_ANSWERS: usize = 32;

/// Each question, in any words that tell it from the others, and its answer.
static ANSWERS: Mutex<VecDeque<(String, Option<String>)>> = Mutex::new(VecDeque::new());

/// One of GDAL's programs, set up to fetch nothing: neither an address that a file names, nor PROJ's grids.
pub(crate) fn offline_command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env("CPL_VSIL_CURL_ALLOWED_FILENAME", "none").env("PROJ_NETWORK", "OFF");
    command
}

pub(super) fn is_installed() -> bool {
    static IS_INSTALLED: LazyLock<bool> =
        LazyLock::new(|| run("gdaltransform", &["--version"], "").is_some());
    *IS_INSTALLED
}

/// The system of some keys, in PROJ's words.
pub(super) fn definition(keys: &GeoKeys) -> Option<String> {
    describe(keys, "proj4")
}

/// The system with an EPSG code, or with two as in `32633+5703`, in well-known text.
pub(super) fn wkt_of_code(code: &str) -> Option<String> {
    let name = format!("EPSG:{code}");
    remembered(name.clone(), || run("gdalsrsinfo", &["--single-line", "-o", "wkt1", &name], ""))
}

/// The WGS 84 longitude and latitude of each point, where it has them.
pub(super) fn to_wgs84(keys: &GeoKeys, points: &[DVec2]) -> Option<Vec<Option<DVec2>>> {
    let system = keys.text_for_gdal().or_else(|| describe(keys, "wkt2"))?;
    let lines = String::from_iter(points.iter().map(|point| format!("{} {}\n", point.x, point.y)));
    let arguments = ["-s_srs", &system, "-t_srs", "EPSG:4326", "-output_xy"];
    let answer = remembered(format!("{system}\n{lines}"), || run("gdaltransform", &arguments, &lines))?;
    let parse = |line: &str| {
        let (longitude, latitude) = line.split_once(' ')?;
        let degrees = DVec2::new(longitude.parse().ok()?, latitude.parse().ok()?);
        degrees.is_finite().then_some(degrees)
    };
    let places = Vec::from_iter(answer.lines().map(parse));
    (places.len() == points.len()).then_some(places)
}

/// `gdalsrsinfo` would try to open a text as a file or an address, so it gets the keys in a GeoTIFF.
fn describe(keys: &GeoKeys, form: &str) -> Option<String> {
    // In a browser there is no GDAL, and asking for a temporary file would panic.
    if !is_installed() {
        return None;
    }
    remembered(format!("{form} {keys:?}"), || {
        let mut file = NamedTempFile::with_prefix("drumlin-").ok()?;
        write_one_pixel_tiff(file.as_file_mut(), keys).ok()?;
        run("gdalsrsinfo", &["--single-line", "-o", form, file.path().to_str()?], "")
    })
}

fn write_one_pixel_tiff(file: &mut File, keys: &GeoKeys) -> tiff::TiffResult<()> {
    let KeyTags { directory, numbers, text } = keys.to_tags();
    let mut encoder = TiffEncoder::new(file)?;
    let mut image = encoder.new_image::<colortype::Gray8>(1, 1)?;
    image.encoder().write_tag(Tag::GeoKeyDirectoryTag, &directory[..])?;
    if !numbers.is_empty() {
        image.encoder().write_tag(Tag::GeoDoubleParamsTag, &numbers[..])?;
    }
    if !text.is_empty() {
        image.encoder().write_tag(Tag::GeoAsciiParamsTag, text.as_str())?;
    }
    image.write_data(&[0])
}

fn remembered(question: String, ask: impl FnOnce() -> Option<String>) -> Option<String> {
    if let Some((_, answer)) = unpoisoned(ANSWERS.lock()).iter().find(|(asked, _)| *asked == question) {
        return answer.clone();
    }
    let answer = ask();
    let mut answers = unpoisoned(ANSWERS.lock());
    answers.push_front((question, answer.clone()));
    answers.truncate(MAX_ANSWERS);
    answer
}

/// What a program prints. `None` if it is not installed, fails, or prints nothing.
fn run(program: &str, arguments: &[&str], input: &str) -> Option<String> {
    let mut child = offline_command(program)
        .args(arguments)
        // A code that has been withdrawn still means what it did.
        .env("OSR_USE_NON_DEPRECATED", "NO")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let mut pipe = child.stdin.take()?;
    // Writing and reading at once keeps either pipe from filling up.
    let output = thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(input.as_bytes()));
        child.wait_with_output().ok()
    })?;
    let answer = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    (output.status.success() && !answer.is_empty()).then_some(answer)
}
