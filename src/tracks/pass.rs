//! Drawing tracks over a frame.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use super::draped::{DrapedTracks, DrapedWaypoint};
use super::frame::TrackFrame;
use super::layout::{Layout, Placement};
use super::lettering;
use super::lines::Tracks;
use super::ribbons::Ribbons;
use super::sight::{Lookout, Sighting};
use crate::gl::{GlError, Gpu, Sprite, SpriteProgram};
use crate::jobs::{Progress, SingleJob};
use crate::pyramid::SourceError;
use crate::terrain::{Land, LandReader};

/// Half widths, in pixels.
const DOT: f64 = 2.2;
const STEM: f64 = 0.5;

pub(crate) struct TrackPass {
    gpu: Gpu,
    tracks: Arc<Tracks>,
    draped: Option<DrapedTracks>,
    draping: SingleJob<DrapedTracks>,
    /// The revision of the land whose changes have been noted.
    revision: u64,
    /// One for each waypoint.
    sightings: Vec<Sighting>,
    label_sizes: LabelSizes,
    /// The labels of the last frame, by their waypoints' numbers.
    labels: FxHashMap<usize, Sprite>,
    ribbons: Ribbons,
    sprites: SpriteProgram,
}

/// What to draw of the tracks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TrackLayers {
    All,
    /// The land's depth hides these, so they must be drawn into the same picture as the land.
    Lines,
    /// Dots, stems and labels. Lines of sight hide these, so they can be drawn over an enlarged picture, at a scale of 1.
    Waypoints,
}

struct PlacedLabel {
    waypoint: usize,
    /// The top left, in pixels of the part that is drawn.
    corner: Vec2,
}

/// The sizes of the labels that have been in sight. They are kept because measuring a name means shaping its letters.
#[derive(Default)]
struct LabelSizes {
    zoom: f32,
    by_waypoint: FxHashMap<usize, UVec2>,
}

impl LabelSizes {
    fn of(&mut self, waypoint: usize, name: &str, zoom: f32) -> UVec2 {
        if self.zoom != zoom {
            self.zoom = zoom;
            self.by_waypoint.clear();
        }
        *self.by_waypoint.entry(waypoint).or_insert_with(|| lettering::size(name, zoom))
    }
}

impl TrackPass {
    pub fn new(gpu: &Gpu, land: &Land, tracks: Arc<Tracks>) -> Result<Self, GlError> {
        Ok(Self {
            gpu: gpu.clone(),
            sightings: vec![Sighting::default(); tracks.waypoints.len()],
            tracks,
            draped: None,
            draping: SingleJob::new(land),
            revision: land.revision(),
            label_sizes: LabelSizes::default(),
            labels: FxHashMap::default(),
            ribbons: Ribbons::new(gpu)?,
            sprites: SpriteProgram::new(gpu)?,
        })
    }

    /// Has the tracks laid on the land, at first and whenever that has changed.
    pub fn drape(&mut self, frame: &TrackFrame) -> Result<Progress, SourceError> {
        let land = frame.ground.land;
        let revision = land.revision();
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.draping.invalidate(land.region());
        }
        let tracks = self.tracks.clone();
        let lay = move |_, land: &LandReader| Ok(DrapedTracks::new(&tracks, land));
        if let Some(draped) = self.draping.update(&frame.schedule, land, lay)? {
            self.draped = Some(draped);
            self.sightings.iter_mut().for_each(Sighting::expire);
        }
        Ok(self.draping.progress())
    }

    /// Draws the tracks as they were last laid.
    pub fn draw(&mut self, frame: &TrackFrame, layers: TrackLayers) -> Result<Progress, GlError> {
        if layers != TrackLayers::Waypoints {
            self.add_lines(frame);
        }
        let mut lookout = Lookout::new(frame);
        let mut placed = Vec::new();
        if layers != TrackLayers::Lines {
            self.update_sightings(frame, &mut lookout);
            placed = self.add_waypoints(frame)?;
        }
        self.ribbons.draw(frame)?;
        let labels = placed.into_iter().map(|label| (&self.labels[&label.waypoint], label.corner, 1.0));
        self.sprites.draw(labels, frame.part.size, frame.x_axis)?;
        Ok(lookout.progress())
    }

    fn add_lines(&mut self, frame: &TrackFrame) {
        let camera = &frame.view.camera;
        let view = frame.view.widened(8.0 * frame.zoom() + frame.ground.error);
        let clip_from_offset = frame.part.clip_from_whole(camera.viewport) * camera.clip_from_offset();
        for line in self.draped.iter().flat_map(|draped| &draped.lines) {
            line.select(&view, &mut |ends| {
                self.ribbons.add_on_ground(frame, &clip_from_offset, ends, line.colour)
            });
        }
    }

    /// Finds which of the waypoints in the picture are in sight.
    fn update_sightings(&mut self, frame: &TrackFrame, lookout: &mut Lookout) {
        let Some(draped) = &self.draped else { return };
        // A frame that waits tests them all, and neighbours' lines of sight cross the same tiles. Any other frame
        // tests only a few, and the highest matter most.
        let waypoints = if frame.schedule.waits() { &draped.waypoints_by_place } else { &draped.waypoints };
        for &DrapedWaypoint { number, point } in waypoints {
            if frame.pixel_of(point).is_some() {
                lookout.update(frame, &mut self.sightings[number], point);
            }
        }
    }

    /// Gives each waypoint in sight a dot, and a stem and a label if there is room.
    fn add_waypoints(&mut self, frame: &TrackFrame) -> Result<Vec<PlacedLabel>, GlError> {
        let camera = &frame.view.camera;
        let zoom = frame.zoom() as f32;
        let mut layout = Layout::new(camera.viewport.as_dvec2(), frame.zoom());
        let mut placed = Vec::new();
        let mut old_labels = std::mem::take(&mut self.labels);
        for &DrapedWaypoint { number, point } in self.draped.iter().flat_map(|draped| &draped.waypoints) {
            if !self.sightings[number].is_seen {
                continue;
            }
            let Some(pixel) = frame.pixel_of(point) else { continue };
            self.ribbons.add_in_front(frame, [pixel; 2], DOT);

            let name = self.tracks.waypoints[number].name.trim();
            let size = self.label_sizes.of(number, name, zoom);
            if name.is_empty() || size.max_element() > self.gpu.capabilities().max_texture_side {
                continue;
            }
            let Some(Placement { label: [corner, _], stem_end, .. }) = layout.place(pixel, size.as_dvec2())
            else {
                continue;
            };
            self.ribbons.add_in_front(
                frame,
                [pixel, stem_end].map(|end| end.with_x(end.x.floor() + 0.5)),
                STEM,
            );
            let sprite = match old_labels.remove(&number) {
                Some(sprite) if sprite.size == size.as_vec2() => sprite,
                _ => Sprite::new(&self.gpu, &lettering::picture(name, zoom))?,
            };
            self.labels.insert(number, sprite);
            placed.push(PlacedLabel {
                waypoint: number,
                corner: (corner - frame.part.corner.as_dvec2()).as_vec2(),
            });
        }
        Ok(placed)
    }
}
