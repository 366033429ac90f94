//! Naming a setting in a message, as in `format!("give {CROP}")`.
//!
//! The name is spelled as the message is made. Rewriting a finished message would also rewrite the user's text in it.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

static ARE_FLAGS: AtomicBool = AtomicBool::new(false);

/// From now on, messages name a setting by the `drumlin` program's flag, and not by its field in the options.
/// It holds for the whole process.
pub fn name_settings_as_flags() {
    ARE_FLAGS.store(true, Ordering::Relaxed);
}

pub(crate) struct Setting {
    field: &'static str,
    flag: &'static str,
}

pub(crate) const BAND: Setting = Setting { field: "band", flag: "--band" };
pub(crate) const BOUNDS: Setting = Setting { field: "bounds", flag: "--bounds" };
pub(crate) const CROP: Setting = Setting { field: "crop", flag: "--crop" };
pub(crate) const ENCODING: Setting = Setting { field: "encoding", flag: "--encoding" };
pub(crate) const FORMAT: Setting = Setting { field: "format", flag: "--format" };
pub(crate) const SIZE: Setting = Setting { field: "size", flag: "--size" };
pub(crate) const SPACING: Setting = Setting { field: "spacing", flag: "--spacing" };
pub(crate) const TRANSPOSE: Setting = Setting { field: "transpose", flag: "--transpose" };
pub(crate) const TRIANGLES: Setting = Setting { field: "triangles", flag: "--triangles" };
pub(crate) const UNIT: Setting = Setting { field: "unit", flag: "--z-unit" };

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if ARE_FLAGS.load(Ordering::Relaxed) { f.write_str(self.flag) } else { write!(f, "`{}`", self.field) }
    }
}
