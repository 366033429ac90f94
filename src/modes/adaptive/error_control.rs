//! Allowing more error than was asked for while a view does not fit the budget, and less again once it would.

use crate::lod::{Allowance, Camera};

/// The error is lowered again only once the assets in use take under this share of the budget.
pub(super) const ROOMY: f64 = 0.75;
/// For this many frames after a view did not fit, they must take under half of that, to avoid thrashing.
const WARY_FRAMES: u32 = 60;

#[derive(Default)]
pub(super) struct ErrorControl {
    allowance: Allowance,
    last_overflow: Option<Overflow>,
}

/// A view that did not fit.
struct Overflow {
    camera: Camera,
    frames_ago: u32,
}

impl ErrorControl {
    /// The error in pixels that is allowed, where `wanted` was asked for.
    pub fn pixels(&self, wanted: f64) -> f64 {
        self.allowance.pixels(wanted)
    }

    pub fn count_frame(&mut self) {
        if let Some(overflow) = &mut self.last_overflow {
            overflow.frames_ago = overflow.frames_ago.saturating_add(1);
        }
    }

    /// Allows a notch more error, since this camera's view does not fit. False if there are no more notches.
    pub fn loosen(&mut self, camera: &Camera) -> bool {
        let Some(looser) = self.allowance.looser() else { return false };
        self.allowance = looser;
        self.last_overflow = Some(Overflow { camera: *camera, frames_ago: 0 });
        true
    }

    /// Allows a notch less error if the share of the budget that is in use leaves room. False if nothing changed.
    pub fn try_tightening(&mut self, camera: &Camera, share_in_use: f64) -> bool {
        let Some(tighter) = self.allowance.tighter() else { return false };
        let has_room = match &self.last_overflow {
            // That has been tried for this very view.
            Some(overflow) if overflow.camera == *camera => false,
            Some(overflow) if overflow.frames_ago >= WARY_FRAMES => share_in_use < ROOMY,
            _ => share_in_use < ROOMY / 2.0,
        };
        if has_room {
            self.allowance = tighter;
        }
        has_room
    }
}
