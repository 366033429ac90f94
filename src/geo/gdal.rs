//! Asking GDAL's programs about a coordinate system that drumlin cannot work out by itself.

use std::collections::VecDeque;
use std::io::{Cursor, Write};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread;

use glam::DVec2;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use super::geokeys::{GeoKeys, KeyTags};
use crate::lock::unpoisoned;

/// A map's system is looked up for each of its tiles and blocks, so this many answers are remembered.
const MAX_ANSWERS: usize = 32;

static ANSWERS: Mutex<VecDeque<(Question, Option<String>)>> = Mutex::new(VecDeque::new());

#[derive(PartialEq)]
struct Question {
    program: &'static str,
    arguments: Vec<String>,
    input: Vec<u8>,
}

pub(super) fn is_installed() -> bool {
    ask("gdaltransform", &["--version"], Vec::new()).is_some()
}

/// The system of some keys, in PROJ's words.
pub(super) fn definition(keys: &GeoKeys) -> Option<String> {
    describe(keys, "proj4")
}

/// The system with an EPSG code, or with two as in `32633+5703`, in well-known text.
pub(super) fn wkt_of_code(code: &str) -> Option<String> {
    ask("gdalsrsinfo", &["--single-line", "-o", "wkt1", &format!("EPSG:{code}")], Vec::new())
}

/// The WGS 84 longitude and latitude of each point, where it has them.
pub(super) fn to_wgs84(keys: &GeoKeys, points: &[DVec2]) -> Option<Vec<Option<DVec2>>> {
    let system = keys.text_for_gdal().or_else(|| describe(keys, "wkt2"))?;
    let lines = String::from_iter(points.iter().map(|point| format!("{} {}\n", point.x, point.y)));
    let answer =
        ask("gdaltransform", &["-s_srs", &system, "-t_srs", "EPSG:4326", "-output_xy"], lines.into())?;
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
    ask("gdalsrsinfo", &["--single-line", "-o", form, "/vsistdin/"], one_pixel_tiff(keys).ok()?)
}

fn one_pixel_tiff(keys: &GeoKeys) -> tiff::TiffResult<Vec<u8>> {
    let KeyTags { directory, numbers, text } = keys.to_tags();
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file)?;
    let mut image = encoder.new_image::<colortype::Gray8>(1, 1)?;
    image.encoder().write_tag(Tag::GeoKeyDirectoryTag, &directory[..])?;
    if !numbers.is_empty() {
        image.encoder().write_tag(Tag::GeoDoubleParamsTag, &numbers[..])?;
    }
    if !text.is_empty() {
        image.encoder().write_tag(Tag::GeoAsciiParamsTag, text.as_str())?;
    }
    image.write_data(&[0])?;
    Ok(file.into_inner())
}

/// What a program prints. `None` if it is not installed, fails, or prints nothing.
fn ask(program: &'static str, arguments: &[&str], input: Vec<u8>) -> Option<String> {
    let question =
        Question { program, arguments: arguments.iter().map(|&word| word.into()).collect(), input };
    if let Some((_, answer)) = unpoisoned(ANSWERS.lock()).iter().find(|(asked, _)| *asked == question) {
        return answer.clone();
    }
    let answer = run(&question);
    let mut answers = unpoisoned(ANSWERS.lock());
    answers.push_front((question, answer.clone()));
    answers.truncate(MAX_ANSWERS);
    answer
}

fn run(question: &Question) -> Option<String> {
    let mut child = Command::new(question.program)
        .args(&question.arguments)
        .envs([("PROJ_NETWORK", "OFF"), ("CPL_VSIL_CURL_ALLOWED_FILENAME", "none")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let mut input = child.stdin.take()?;
    // Writing and reading at once keeps either pipe from filling up.
    let output = thread::scope(|scope| {
        scope.spawn(move || input.write_all(&question.input));
        child.wait_with_output().ok()
    })?;
    let answer = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    (output.status.success() && !answer.is_empty()).then_some(answer)
}
