//! All that a command which draws has read from files.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{DVec2, UVec2};

use super::camera_args::Viewpoint;
use crate::app::console::notice;
use crate::app::edits_file::EditsFile;
use crate::app::playback::Playback;
use crate::bake::{ColourStop, Imagery, Look, Splat};
use crate::formats::{HeightOptions, OpenedLand, read_tracks};
use crate::gl::Gpu;
use crate::navigation::Lens;
use crate::render::{Drape, Paints, RenderError, Renderer, Settings};
use crate::terrain::{Land, Source};
use crate::tracks::{Line, Route, Tracks, can_letter};

/// The lines of each file have the next of these.
const TRACK_COLOURS: [[u8; 3]; 5] =
    [Line::COLOUR, [24, 88, 232], [148, 40, 200], [240, 128, 0], [0, 140, 110]];

pub(crate) struct World {
    pub name: String,
    pub map: OpenedLand,
    pub heights: HeightOptions,
    pub look: Look,
    pub colour_table: Option<Arc<[ColourStop]>>,
    pub pictures: Option<Arc<dyn Imagery>>,
    pub splat: Option<Arc<Splat>>,
    pub tracks: Arc<Tracks>,
    pub lens: Lens,
    pub viewpoint: Viewpoint,
}

impl World {
    pub fn land(&self) -> &Land {
        &self.map.land
    }

    /// A number that grows with each edit to the land or to its paint.
    pub fn revision(&self) -> u64 {
        self.land().revision() + self.splat.as_ref().map_or(0, |splat| splat.weights().revision())
    }

    /// `None` if the options ask for no view.
    pub fn playback(&self, viewport: UVec2) -> Option<Playback> {
        self.viewpoint.playback(self.land(), self.lens, viewport)
    }

    pub fn renderer(&self, gpu: &Gpu, settings: Settings) -> Result<Renderer, RenderError> {
        let paints = Paints { picture: None, imagery: self.pictures.clone(), splat: self.splat.clone() };
        let mut drape = Drape::new(paints, self.land())?;
        // Giving the table afterwards would have the whole map baked twice.
        drape.colour_table.clone_from(&self.colour_table);
        let mut renderer = Renderer::with_drape(gpu, self.land(), drape, settings)?;
        renderer.set_tracks(self.tracks.clone()).map(|()| renderer)
    }
}

/// Returns the tracks of all the files, and the route to follow, which is empty if they have only points.
pub(super) fn read_all_tracks(paths: &[PathBuf], map: &OpenedLand) -> Result<(Tracks, Vec<DVec2>)> {
    let mut all = Tracks::default();
    let mut route = Route::default();
    let mut colours = TRACK_COLOURS.into_iter().cycle();
    for path in paths {
        let file =
            read_tracks(path, map).with_context(|| format!("cannot use the track {}", path.display()))?;
        for guess in &file.guesses {
            notice(format_args!("{}: {guess}", path.display()));
        }
        let Tracks { lines, waypoints } = file.tracks;
        if let Some(point) = waypoints.iter().find(|point| !can_letter(&point.name)) {
            notice(format_args!(
                "{}: the labels' font lacks some letters, as in {:.40}",
                path.display(),
                point.name
            ));
        }
        if !lines.is_empty()
            && let Some(colour) = colours.next()
        {
            all.lines.extend(lines.into_iter().map(|line| Line { colour, ..line }));
        }
        all.waypoints.extend(waypoints);
        route.extend_if_near(&file.first_route);
    }
    Ok((all, route.into_points()))
}

pub(super) fn notice_lines_not_followed(tracks: &Tracks, route: &[DVec2]) {
    let points: usize = tracks.lines.iter().map(|line| line.points.len()).sum();
    // The route lacks a few stray fixes anyway.
    if (route.len() as f64) < 0.9 * points as f64 {
        notice("--follow leaves out the lines that do not go on from the end of the first track");
    }
}

pub(super) fn apply_edits(path: &Path, land: &Land) -> Result<()> {
    let apply = || {
        let EditsFile { subject, squares, is_whole } = EditsFile::read(&mut File::open(path)?)?;
        ensure!(is_whole, "it is damaged or cut off");
        ensure!(subject.size == land.cells() + 1, "they were made to another map: {}", subject.command);
        squares.iter().map(|square| Ok(land.apply_edits(square)?)).sum::<Result<usize>>()
    };
    let changed = apply().with_context(|| format!("cannot apply the edits in {}", path.display()))?;
    if changed > 0 {
        notice(format_args!(
            "the map differs under {changed} edited samples, which were moved by as much as before"
        ));
    }
    Ok(())
}
