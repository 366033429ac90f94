//! A map as its file holds it, and what every reader and writer needs.

mod assembler;
mod error;
mod header;
mod heightmap;
mod input;
mod lazy;
pub(crate) mod limits;
mod options;
mod origin;
mod sample;
mod scaling;

pub(crate) use self::assembler::{Assembler, VOID_MAGNITUDE};
pub use self::error::ReadError;
pub(crate) use self::error::{MOST_SIDE, Result};
pub(crate) use self::header::Header;
pub use self::heightmap::{Guess, Heightmap, Window};
pub(crate) use self::heightmap::{HeightUnit, PositionStatus, rounded};
pub(crate) use self::input::{Input, Reader, extension, projection_beside, read_projection, shell_word};
pub(crate) use self::lazy::{BLOCK_CELLS, BLOCK_STEP, GENERATED_FORMAT, Statistics};
pub use self::lazy::{LazyMap, Overview};
pub(crate) use self::limits::BEST_DEFLATE_RATIO;
pub use self::options::{Encoding, Progress, RawFormat, ReadOptions};
pub use self::origin::Origin;
pub(crate) use self::sample::{ByteOrder, DEFAULT_NODATA, Sample};
pub(crate) use self::scaling::Readout;
pub use self::scaling::{HeightOptions, LengthUnit};
