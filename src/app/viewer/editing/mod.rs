//! Sculpting and painting in the viewer: the brush, undo, saving, and recovery after a crash.

mod brush;
mod history;
mod journal;
mod paint;
mod recovery;
mod save_file;
mod saving;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use glam::{DVec3, Vec3Swizzles};

use self::brush::{Dab, HandBrush};
use self::history::History;
use self::paint::PaintFiles;
pub(crate) use self::recovery::Recovery;
pub(crate) use self::saving::Destination;
use crate::app::cli::{ViewArgs, World};
use crate::terrain::{Land, SculptError, Source};

/// A stroke that is still being made is written to the recovery file this often.
const KEEP_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Editor {
    pub brush: HandBrush,
    history: History,
    destination: Destination,
    /// The command that opens the map without any edits.
    command: String,
    recovery: Recovery,
    /// Present if there are layers.
    paint: Option<PaintFiles>,
    /// When the stroke under way was last written to the recovery file.
    last_kept: Option<Instant>,
    /// Whether writing the recovery file has failed since the last save.
    pub is_unsafe: bool,
    /// Whether the recovery file has the only copy of an earlier run's edits. Undoing them must not delete it.
    holds_restored: bool,
}

impl Editor {
    pub fn new(args: &ViewArgs, world: &World, destination: Destination, mut recovery: Recovery) -> Self {
        recovery.start(world.land());
        Self {
            brush: HandBrush::new(world.land(), world.splat.as_ref().map_or(0, |splat| splat.layers.len())),
            paint: world.splat.clone().map(|splat| {
                PaintFiles::new(
                    splat,
                    args.look.layers.splat.as_deref(),
                    args.terrain.first().map_or("".as_ref(), |map| map),
                    &recovery.folders,
                )
            }),
            history: History::default(),
            destination,
            command: args.terrain_options.command(&args.terrain),
            recovery,
            last_kept: None,
            is_unsafe: false,
            holds_restored: false,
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
        match (self.brush.dab(ground, seconds, lowers, !self.history.is_stroking()), &self.paint) {
            (Some(Dab::Sculpt(dab)), _) => {
                let Some(region) = dab.region(land.scale(), land.cells()) else { return Ok(()) };
                self.history.prepare(land, region)?;
                land.sculpt(&dab).map(drop)
            }
            (Some(Dab::Paint(weights, share)), Some(PaintFiles { splat, .. })) => {
                // A smaller brush could fall between the pixels.
                let radius = self.brush.radius.max(splat.weights().pixel_size().max_element());
                self.history.prepare_paint(splat, splat.weights().pixels_round(ground.xz(), radius));
                splat.weights().dab(ground.xz(), radius, weights, share);
                Ok(())
            }
            _ => Ok(()),
        }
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
    pub fn save(&mut self, world: &World) -> Result<Vec<String>> {
        let is_restored = self.paint.as_ref().is_some_and(PaintFiles::is_restored);
        ensure!(world.revision() > 0 || is_restored, "there is nothing to save; B takes up the brush");
        let mut report = if world.land().revision() > 0 {
            self.destination.save(world, &self.command)?
        } else {
            Vec::new()
        };
        if let Some(paint) = &mut self.paint {
            report.extend(paint.save()?);
        }
        self.history.mark_saved();
        self.holds_restored = false;
        Ok(report)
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
        let mut kept = if self.has_unsaved_edits() { self.recovery.keep(land) } else { Ok(()) };
        match &mut self.paint {
            Some(paint) if !self.history.has_unsaved_edits() => paint.delete_copy(),
            Some(paint) if !is_stroking => kept = kept.and(paint.keep_copy()),
            _ => {}
        }
        if !self.has_unsaved_edits() && !self.holds_restored {
            self.recovery.delete();
        }
        let was_unsafe = self.is_unsafe;
        self.is_unsafe = (was_unsafe || kept.is_err()) && self.has_unsaved_edits();
        if was_unsafe { Ok(()) } else { kept }
    }

    /// The number of earlier runs that left unsaved edits to this map.
    pub fn offers(&self) -> usize {
        self.recovery.offers.len()
    }

    /// Makes the newest edits on offer again, as one stroke. Returns what came of it.
    pub fn restore(&mut self, land: &Land) -> Result<String> {
        let offer = self.recovery.offers.last().context("there are no edits to restore")?;
        ensure!(
            offer.subject.size == land.cells() + 1,
            "the map has changed its size, so the edits do not fit it"
        );
        let squares = offer.squares()?;
        let mut changed = 0;
        self.lift();
        for square in squares {
            self.history.prepare(land, square.region())?;
            changed += land.apply_edits(&square)?;
        }
        self.lift();
        self.recovery.start_afresh(land)?;
        self.holds_restored = true;
        self.discard_offer();
        Ok(match changed {
            0 => "restored the edits; Ctrl+S saves them".into(),
            _ => format!(
                "restored the edits on top of {changed} samples that have changed since; Ctrl+Z undoes that"
            ),
        })
    }

    pub fn discard_offer(&mut self) {
        if let Some(journal) = self.recovery.offers.pop() {
            journal.delete();
        }
    }

    /// For when the user has chosen to quit. However else the program ends, the recovery file stays.
    pub fn close(mut self) {
        if self.has_unsaved_edits() {
            self.recovery.delete();
            if let Some(paint) = &mut self.paint {
                paint.delete_copy();
            }
        }
    }
}
