//! Lines and named points on the land.

mod clip;
mod draped;
mod frame;
mod layout;
mod lettering;
mod lines;
mod pass;
mod ribbons;
#[cfg(feature = "formats")]
mod route;
mod sight;

#[cfg(feature = "formats")]
pub(crate) use self::draped::parts_on_map;
pub(crate) use self::frame::{DrawnGround, TrackFrame};
#[cfg(feature = "formats")]
pub(crate) use self::lettering::can_letter;
pub use self::lines::{Line, Tracks, Waypoint};
pub(crate) use self::pass::{TrackLayers, TrackPass};
#[cfg(feature = "formats")]
pub(crate) use self::route::Route;
