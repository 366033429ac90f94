//! What fills out a picture's rectangle where it has no pixels of its own.

/// The grey that may stand for no picture at all.
#[derive(Clone, Copy)]
pub(crate) struct Filler {
    pub level: u8,
    /// Whether the file names it. Otherwise it is black.
    pub is_nodata: bool,
    /// Whether compression may have changed it a little.
    pub is_lossy: bool,
}
