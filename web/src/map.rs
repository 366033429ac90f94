//! An opened heightmap. It holds nothing of GL, and so outlasts a lost context.

use drumlin::formats::{self, HeightOptions, ReadError, ReadOptions};
use drumlin::glam::DVec2;
use drumlin::{Flight, Land, Look, Pilot, Pose};
use wasm_bindgen::prelude::*;

const ADVICE: &str = "This page takes one file and no options: give them to drumlin convert, and open the .tif that it writes.";

#[wasm_bindgen]
pub struct Map {
    pub(crate) land: Land,
    pub(crate) look: Look,
    tour: Flight,
    guesses: Vec<String>,
}

#[wasm_bindgen]
impl Map {
    pub fn open(name: &str, bytes: Vec<u8>) -> Result<Map, JsError> {
        Self::new(name, bytes, &ReadOptions::default(), &HeightOptions::default())
    }

    /// A PNG file has no scale of its own.
    pub fn sample(bytes: Vec<u8>) -> Result<Map, JsError> {
        let options = ReadOptions { spacing: Some(DVec2::splat(12.0)), ..ReadOptions::default() };
        Self::new(
            "sample.png",
            bytes,
            &options,
            &HeightOptions { range: Some([0.0, 2600.0]), ..Default::default() },
        )
    }

    fn new(
        name: &str,
        bytes: Vec<u8>,
        options: &ReadOptions,
        heights: &HeightOptions,
    ) -> Result<Map, JsError> {
        let opened = formats::open_land_in_memory(name, bytes, options, heights).map_err(explained)?;
        let (water, _) = opened.sea_level();
        Ok(Self {
            tour: Flight::tour(&opened.land, water),
            look: Look { water, ..Look::default() },
            guesses: opened.guesses.iter().map(ToString::to_string).collect(),
            land: opened.land,
        })
    }

    /// What had to be assumed.
    pub fn guesses(&self) -> Vec<String> {
        self.guesses.clone()
    }

    /// The eye and the target after some seconds of the tour, with the head turned right and down by some radians.
    pub fn pose(&self, seconds: f64, right: f64, down: f64) -> Vec<f64> {
        let mut pilot = Pilot::new(self.tour.pose_at(seconds));
        pilot.turn(DVec2::new(right, down));
        let Pose { eye, target } = pilot.pose();
        [eye.to_array(), target.to_array()].concat()
    }
}

/// An error may ask for an option, a path or a second file. The page can give none, so it points to the program.
fn explained(error: ReadError) -> JsError {
    let text = error.message().with_flags();
    if needs_program(&error) { JsError::new(&format!("{text}. {ADVICE}")) } else { JsError::new(&text) }
}

fn needs_program(error: &ReadError) -> bool {
    match error {
        ReadError::InFile(_, cause) => needs_program(cause),
        ReadError::NeedsPath(_) | ReadError::MissingHeader(_) => true,
        _ => error.message().settings().next().is_some(),
    }
}
