//! Drawing tracks over a frame.

use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::draped::DrapedTracks;
use super::frame::TrackFrame;
use super::labels::{Layout, Lookout, Sighting};
use super::lettering;
use super::lines::Tracks;
use super::ribbons::Ribbons;
use crate::gl::{GlError, Gpu, Sprite, SpriteProgram};
use crate::pool::{Pool, Task};
use crate::terrain::Wait;

/// Half widths, in pixels.
const DOT: f64 = 2.2;
const STEM: f64 = 0.5;

pub(crate) struct TrackPass {
    gpu: Gpu,
    tracks: Arc<Tracks>,
    draped: Option<DrapedTracks>,
    /// The revision of the land that they were last laid on, or are being laid on.
    revision: Option<u64>,
    draping: Option<Task<DrapedTracks>>,
    /// One for each waypoint.
    sightings: Vec<Sighting>,
    /// Those of the last frame, by their waypoints' numbers.
    labels: FxHashMap<usize, Sprite>,
    ribbons: Ribbons,
    sprites: SpriteProgram,
}

impl TrackPass {
    pub fn new(gpu: &Gpu, tracks: Arc<Tracks>) -> Result<Self, GlError> {
        Ok(Self {
            gpu: gpu.clone(),
            sightings: vec![Sighting::default(); tracks.waypoints.len()],
            tracks,
            draped: None,
            revision: None,
            draping: None,
            labels: FxHashMap::default(),
            ribbons: Ribbons::new(gpu)?,
            sprites: SpriteProgram::new(gpu)?,
        })
    }

    /// False if a later frame will show more.
    pub fn draw(&mut self, frame: &TrackFrame, pool: &Pool) -> Result<bool, GlError> {
        let is_draped = self.drape(frame, pool);
        let Some(draped) = &self.draped else { return Ok(false) };
        let camera = &frame.view.camera;
        let view = frame.view.widened(8.0 * frame.zoom() + frame.ground.error);
        let clip_from_offset = frame.part.clip_from_whole(camera.viewport) * camera.clip_from_offset();
        for line in &draped.lines {
            line.select(&view, &mut |ends| {
                self.ribbons.add_on_ground(frame, &clip_from_offset, ends, line.colour)
            });
        }

        let mut lookout = Lookout::default();
        let mut layout = Layout::default();
        let mut placed = Vec::new();
        let is_in_picture =
            |pixel: &DVec2| pixel.min_element() >= 0.0 && pixel.cmple(camera.viewport.as_dvec2()).all();
        let mut unused = std::mem::take(&mut self.labels);
        for &(number, point) in &draped.waypoints {
            let Some(pixel) = camera.pixel_of(frame.apparent(point)).filter(is_in_picture) else { continue };
            lookout.update(frame, &mut self.sightings[number], point);
            if !self.sightings[number].is_seen {
                continue;
            }
            self.ribbons.add_in_front(frame, [pixel; 2], DOT);
            let name = self.tracks.waypoints[number].name.trim();
            let zoom = frame.zoom() as f32;
            let size = lettering::size(name, zoom);
            let fits = !name.is_empty() && size.max_element() <= self.gpu.capabilities().max_texture_side;
            let Some((corner, end)) = fits.then(|| layout.place(frame, pixel, size.as_dvec2())).flatten()
            else {
                continue;
            };
            self.ribbons.add_in_front(frame, [pixel, end].map(|end| end.with_x(end.x.floor() + 0.5)), STEM);
            let kept = unused.remove(&number).filter(|label| label.size == size.as_vec2());
            self.labels.insert(
                number,
                kept.map_or_else(|| Sprite::new(&self.gpu, &lettering::picture(name, zoom)), Ok)?,
            );
            placed.push((number, (corner - frame.part.corner.as_dvec2()).as_vec2()));
        }
        self.ribbons.draw(frame)?;
        let labels = placed.into_iter().map(|(number, corner)| (&self.labels[&number], corner, 1.0));
        self.sprites.draw(labels, frame.part.size, frame.x_axis)?;
        Ok(is_draped && !lookout.is_behind)
    }

    /// Lays the tracks on the land again after it has changed. False until that is done.
    fn drape(&mut self, frame: &TrackFrame, pool: &Pool) -> bool {
        let land = frame.ground.land;
        let must_wait = frame.wait == Wait::ForDetail;
        if self.revision != Some(land.revision()) && (self.draping.is_none() || must_wait) {
            let tracks = self.tracks.clone();
            let land = land.clone();
            self.revision = Some(land.revision());
            self.draping = Some(pool.spawn(move || DrapedTracks::new(&tracks, &land)));
        }
        if let Some(draped) = self.draping.as_ref().and_then(|task| task.take(must_wait)) {
            self.draped = Some(draped);
            self.draping = None;
        }
        self.draping.is_none() && self.revision == Some(land.revision())
    }
}
