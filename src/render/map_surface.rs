//! One surface texture for the whole map. Each piece of it is a job, and is baked again when it goes stale.

use std::sync::Arc;

use glam::UVec2;

use super::error::RenderError;
use super::surface_texture::SurfaceTexture;
use crate::bake::{BakedSurface, Baker, PIECE, SurfaceLayout};
use crate::gl::{GlError, Gpu};
use crate::jobs::{Finished, Jobs, Progress, Schedule, Status};
use crate::mipmaps::{Mipmaps, Rgba};
use crate::terrain::{Grid, Land, LandReader, Region};

/// A frame that must not wait asks for no more pieces than this, and uploads no more than that, which is 1 MB.
const MAX_WANTED_PIECES: usize = 64;
const MAX_UPLOADS_A_FRAME: usize = 12;

pub(crate) struct MapSurface {
    pub(super) whole: SurfaceTexture,
    /// The mean colour of each piece, from which the smallest mipmaps are made.
    means: Grid<Rgba>,
    pieces: Pieces,
}

struct Pieces {
    layout: SurfaceLayout,
    jobs: Jobs<UVec2, Grid<Rgba>>,
    /// The pieces that are stale or have failed. The last changed comes last, and is the most urgent.
    unfinished: Vec<(UVec2, Status)>,
}

impl MapSurface {
    /// The size for a map, within some limits.
    pub fn size(wanted: UVec2, max_side: u32, max_bytes: u64) -> UVec2 {
        let mut sizes = (1..=max_side.ilog2()).rev().map(|bits| wanted.min(UVec2::splat(1 << bits)));
        sizes.find(|&size| Mipmaps::bytes(size) <= max_bytes).unwrap_or(UVec2::splat(2))
    }

    /// Waits for all the pieces. An error from `go_on` stops the work.
    pub fn new(
        gpu: &Gpu,
        schedule: &Schedule,
        land: &Land,
        baker: &Arc<Baker>,
        texels: UVec2,
        mut go_on: impl FnMut() -> Result<(), RenderError>,
    ) -> Result<Self, RenderError> {
        let schedule = schedule.waiting();
        let layout = SurfaceLayout { region: land.region(), texels };
        let mut pieces = Pieces { layout, jobs: Jobs::default(), unfinished: Vec::new() };
        let mut image = Grid::filled(texels, Rgba::default());
        pieces.mark_stale(land.region());
        pieces.want(&schedule, land, baker);
        while let Some((piece, baked)) = pieces.next(&schedule)? {
            go_on()?;
            image.paste(&baked, piece * PIECE);
        }
        // The first jobs have grown the table and the channel to hold the whole map.
        pieces.jobs = Jobs::default();
        let baked = BakedSurface { layout, mipmaps: Mipmaps::new(image) };
        let means = baked.mipmaps.level(PIECE.ilog2()).clone();
        Ok(Self { whole: SurfaceTexture::new(gpu, &baked)?, means, pieces })
    }

    pub fn mark_stale(&mut self, changed: Region) {
        self.pieces.mark_stale(changed);
    }

    pub fn update(
        &mut self,
        schedule: &Schedule,
        land: &Land,
        baker: &Arc<Baker>,
    ) -> Result<Progress, RenderError> {
        let mut uploads = 0;
        while self.pieces.want(schedule, land, baker) {
            while (schedule.waits() || uploads < MAX_UPLOADS_A_FRAME)
                && let Some((piece, baked)) = self.pieces.next(schedule)?
            {
                self.upload(piece, baked)?;
                uploads += 1;
            }
            if !schedule.waits() {
                break;
            }
        }
        if uploads > 0 && self.means.size() != UVec2::ONE {
            let smallest = Mipmaps::new(self.means.clone());
            self.whole.texture.replace_mipmapped(PIECE.ilog2(), UVec2::ZERO, &smallest)?;
        }
        Ok(self
            .pieces
            .unfinished
            .iter()
            .map(|(_, status)| status.progress())
            .fold(Progress::default(), Progress::and))
    }

    fn upload(&mut self, piece: UVec2, baked: Grid<Rgba>) -> Result<(), GlError> {
        let mipmaps = Mipmaps::new(baked);
        self.means[piece] = mipmaps.level(PIECE.ilog2()).values()[0];
        self.whole.texture.replace_mipmapped(0, piece * PIECE, &mipmaps)
    }
}

impl Pieces {
    fn mark_stale(&mut self, changed: Region) {
        self.jobs.note_change(changed);
        let layout = self.layout;
        self.unfinished.retain(|&(piece, _)| !depends_on(layout, piece, changed));
        let touched = layout.pieces().filter(|&piece| depends_on(layout, piece, changed));
        self.unfinished.extend(touched.map(|piece| (piece, Status::STALE)));
    }

    /// Asks for the pieces that are due. False if there are none.
    fn want(&mut self, schedule: &Schedule, land: &Land, baker: &Arc<Baker>) -> bool {
        let due = self.unfinished.iter().rev().filter(|(_, status)| status.is_due(schedule));
        let limit = if schedule.waits() { usize::MAX } else { MAX_WANTED_PIECES };
        let layout = self.layout;
        let baker = baker.clone();
        let bake = move |piece, land: &LandReader| layout.bake_piece(&baker, land, piece);
        self.jobs.want(schedule, land, due.clone().take(limit).map(|&(piece, _)| piece), bake);
        due.clone().next().is_some()
    }

    fn next(&mut self, schedule: &Schedule) -> Result<Option<(UVec2, Grid<Rgba>)>, RenderError> {
        let Some(Finished { key: piece, made, failure, missed }) = self.jobs.take_or_wait(schedule)? else {
            return Ok(None);
        };
        let is_stale = missed.iter().any(|&changed| depends_on(self.layout, piece, changed));
        self.unfinished.retain(|&(other, _)| other != piece);
        if is_stale || failure.is_some() {
            self.unfinished.push((piece, Status { is_stale, failure }));
        }
        Ok(Some((piece, made)))
    }
}

/// Whether a piece's texels can depend on some samples. Its slopes reach a little beyond it.
fn depends_on(layout: SurfaceLayout, piece: UVec2, samples: Region) -> bool {
    let step = layout.step();
    let [first, last] = [piece, piece + 1].map(|corner| ((corner * PIECE).as_dvec2() * step).as_uvec2());
    samples.touches(Region { first, last }.grown(2 * step.max_element() as u32 + 2))
}
