//! The things that get a time of their own: the modes, and a variant each of `triangles` and `geomip`.

use std::fmt;

use crate::render::{Mode, Settings};

/// Contenders sort in the order of the viewer's keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Contender {
    pub mode: Mode,
    variant: Variant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Variant {
    Plain,
    Indexed,
    NoInstancing,
}

impl Contender {
    pub const INDEXED: Self = Self { mode: Mode::Triangles, variant: Variant::Indexed };
    pub const NO_INSTANCING: Self = Self { mode: Mode::Geomip, variant: Variant::NoInstancing };

    /// A flag that means nothing to the mode is ignored.
    pub fn new(mode: Mode, indexed: bool, instancing: bool) -> Self {
        match mode {
            Mode::Triangles if indexed => Self::INDEXED,
            Mode::Geomip if !instancing => Self::NO_INSTANCING,
            _ => Self::plain(mode),
        }
    }

    pub fn plain(mode: Mode) -> Self {
        Self { mode, variant: Variant::Plain }
    }

    pub fn is_indexed(self) -> bool {
        self.variant == Variant::Indexed
    }

    /// `None` for the modes that never instance.
    pub fn instancing(self) -> Option<bool> {
        (self.mode == Mode::Geomip).then_some(self.variant != Variant::NoInstancing)
    }

    /// The settings, changed to draw this contender.
    pub fn chosen_in(self, settings: Settings) -> Settings {
        Settings {
            mode: self.mode,
            indexed: self.is_indexed(),
            instancing: self.variant != Variant::NoInstancing,
            ..settings
        }
    }
}

impl fmt::Display for Contender {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let suffix = match self.variant {
            Variant::Plain => "",
            Variant::Indexed => " (indexed)",
            Variant::NoInstancing => " (no instancing)",
        };
        formatter.pad(&format!("{}{suffix}", self.mode))
    }
}
