//! A map as its file holds it, and what every reader and writer needs.

mod assembler;
mod error;
mod header;
mod heightmap;
mod input;
mod lazy;
pub(crate) mod limits;
mod locating;
mod options;
mod origin;
mod reading;
mod resize;
mod sample;
mod scaling;
mod sea;
mod spill;
mod void_guess;
mod wrap;

pub(crate) use self::assembler::VOID_MAGNITUDE;
pub use self::error::ReadError;
pub(crate) use self::error::{MAX_SIDE, Result};
pub(crate) use self::header::Header;
pub use self::heightmap::{Guess, Heightmap, Window};
pub(crate) use self::heightmap::{HeightUnit, PositionStatus, rounded};
pub(crate) use self::input::{Directory, Entry, Input, Reader, extension, projection_beside, shell_word};
pub(crate) use self::lazy::{
    BLOCK_CELLS, BLOCK_STEP, GENERATED_FORMAT, MOSAIC_BLOCK, MOSAIC_FORMAT, Measured,
};
pub use self::lazy::{LazyMap, Overview};
pub(crate) use self::limits::BEST_DEFLATE_RATIO;
pub use self::options::{Encoding, Progress, RawFormat, ReadOptions};
pub use self::origin::Origin;
pub(crate) use self::reading::{Reading, RowLayout, Sink};
pub(crate) use self::resize::height_between;
pub(crate) use self::sample::{ByteOrder, DEFAULT_NODATA, Sample};
pub(crate) use self::scaling::Readout;
pub use self::scaling::{HeightOptions, LengthUnit};
pub(crate) use self::sea::SEA_PROBES;
pub(crate) use self::spill::Spill;
pub(crate) use self::void_guess::{MARKERS, VoidSurvey, make_void};
pub(crate) use self::wrap::Wrap;
