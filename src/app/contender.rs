//! The things that get a frame rate of their own.

use std::fmt;

use crate::render::Mode;

/// A mode, with `geomip` counted twice. They sort in the order of the viewer's keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Contender {
    pub mode: Mode,
    pub forgoes_instancing: bool,
}

impl Contender {
    pub fn new(mode: Mode, instancing: bool) -> Self {
        Self { mode, forgoes_instancing: mode == Mode::Geomip && !instancing }
    }

    /// `None` for the modes that never instance.
    pub fn instancing(self) -> Option<bool> {
        (self.mode == Mode::Geomip).then_some(!self.forgoes_instancing)
    }
}

impl fmt::Display for Contender {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!(
            "{}{}",
            self.mode,
            if self.forgoes_instancing { " (no instancing)" } else { "" }
        ))
    }
}
