//! Sculpting in the viewer: the brush, undo, saving, and recovery after a crash.

mod brush;
mod history;
mod journal;
mod recovery;
mod saving;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use glam::DVec3;

use self::brush::HandBrush;
use self::history::History;
use self::journal::Square;
use self::recovery::Recovery;
pub(crate) use self::saving::Destination;
use crate::app::cli::{ViewArgs, World};
use crate::formats::HeightOptions;
use crate::terrain::{Grid, Land, Region, SculptError, Source};

/// A stroke that is still being made is written to the recovery file this often.
const KEEP_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Editor {
    pub brush: HandBrush,
    history: History,
    destination: Destination,
    heights: HeightOptions,
    recovery: Recovery,
    /// When the stroke under way was last written to the recovery file.
    last_kept: Option<Instant>,
    /// Whether that has failed since the last save.
    is_unsafe: bool,
}

impl Editor {
    pub fn new(args: &ViewArgs, land: &Land, destination: Destination) -> Self {
        let command = args.terrain_options.command(args.terrain.as_deref());
        Self {
            brush: HandBrush::new(land),
            history: History::default(),
            recovery: Recovery::new(land, command, destination.folder()),
            destination,
            heights: args.terrain_options.height_options(),
            last_kept: None,
            is_unsafe: false,
        }
    }

    /// Holds the brush to the ground for some seconds, beginning a stroke if none is under way.
    pub fn press(
        &mut self,
        land: &Land,
        ground: DVec3,
        seconds: f64,
        lowers: bool,
    ) -> Result<(), SculptError> {
        let Some(dab) = self.brush.dab(ground, seconds, lowers, !self.history.is_stroking()) else {
            return Ok(());
        };
        let [first, last] =
            [-dab.radius, dab.radius].map(|reach| ((dab.centre + reach) / land.scale().spacing).as_uvec2());
        self.history.prepare(land, Region { first, last }.within(land.cells()))?;
        land.sculpt(&dab).map(drop)
    }

    pub fn lift(&mut self) {
        self.history.end_stroke();
    }

    pub fn undo(&mut self, land: &Land) -> Result<()> {
        ensure!(self.history.undo(land)?, "there is nothing to undo");
        Ok(())
    }

    pub fn redo(&mut self, land: &Land) -> Result<()> {
        ensure!(self.history.redo(land)?, "there is nothing to redo");
        Ok(())
    }

    /// Returns lines that say what came of it.
    pub fn save(&mut self, World { land, origin, .. }: &World) -> Result<Vec<String>> {
        ensure!(land.revision() > 0, "there is nothing to save; B takes up the brush");
        self.destination.save(land, origin, &self.heights).inspect(|_| self.history.mark_saved())
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.history.has_unsaved_edits()
    }

    /// Brings the recovery file up to date. Only the first failure since a save is returned.
    pub fn keep_safe(&mut self, land: &Land) -> Result<()> {
        let is_stroking = self.history.is_stroking();
        if is_stroking && self.last_kept.is_some_and(|kept| kept.elapsed() < KEEP_INTERVAL) {
            return Ok(());
        }
        self.last_kept = is_stroking.then(Instant::now);
        let kept = self.recovery.keep(land, &mut self.history);
        let was_unsafe = self.is_unsafe;
        self.is_unsafe = (was_unsafe || kept.is_err()) && self.has_unsaved_edits();
        if was_unsafe { Ok(()) } else { kept }
    }

    /// Whether an earlier run left unsaved edits to this map.
    pub fn has_offer(&self) -> bool {
        !self.recovery.offers.is_empty()
    }

    /// Makes the edits on offer again, as one stroke.
    pub fn restore(&mut self, land: &Land) -> Result<()> {
        let squares = self.recovery.offers.last().context("there are no edits to restore")?.squares()?;
        self.lift();
        for Square { first, heights } in squares {
            let region =
                Region { first, last: first.saturating_add(heights.size()).saturating_sub(glam::UVec2::ONE) };
            ensure!(
                region.first.cmple(region.last).all() && region.within(land.cells()) == region,
                SculptError::OtherMap
            );
            let present = land.samples(region, 1).map_err(anyhow::Error::from_boxed)?;
            self.history.prepare(land, region)?;
            land.set_heights(
                first,
                Grid::from_fn(
                    heights.size(),
                    |at| if heights[at].is_nan() { present[at] } else { heights[at] },
                ),
            )?;
        }
        self.lift();
        self.recovery.start_afresh(land, &self.history)?;
        self.discard_offer();
        Ok(())
    }

    pub fn discard_offer(&mut self) {
        self.recovery.offers.pop().into_iter().for_each(|journal| journal.delete());
    }

    /// For when the user has chosen to quit. However else the program ends, the recovery file stays.
    pub fn close(mut self) {
        self.recovery.delete();
    }
}
