//! Saving edits when the program is ended without the chance to ask: by an error, a signal, or Xlib, which calls
//! `exit` when its server goes.

#![allow(unsafe_code)]

use std::sync::{Arc, Mutex, Once, PoisonError};

use super::saving::Destination;
use crate::app::terrain_args::notice;
use crate::formats::Origin;
use crate::{Land, Region};

pub(super) struct Unsaved {
    pub land: Land,
    pub origin: Arc<Origin>,
    pub edited: Vec<Region>,
    pub destination: Destination,
}

static UNSAVED: Mutex<Option<Unsaved>> = Mutex::new(None);

unsafe extern "C" {
    safe fn atexit(callback: extern "C" fn()) -> std::ffi::c_int;
}

/// Says what to save if the program ends now.
pub(super) fn prepare(unsaved: Option<Unsaved>) {
    static HOOKS: Once = Once::new();
    if unsaved.is_some() {
        HOOKS.call_once(|| {
            atexit(save);
            // Without the handler a signal ends the program as it always would.
            let _ = ctrlc::set_handler(|| {
                save();
                std::process::exit(1);
            });
        });
    }
    *UNSAVED.lock().unwrap_or_else(PoisonError::into_inner) = unsaved;
}

pub(super) extern "C" fn save() {
    let mut guard = UNSAVED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(Unsaved { land, origin, edited, mut destination }) = guard.take() {
        notice(
            destination.save(&land, &origin, edited.into_iter()).unwrap_or_else(|error| format!("{error:#}")),
        );
    }
}
