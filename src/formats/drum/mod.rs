//! The .drum format: heights alone, in tiles that are compressed and checked one by one. `docs/drum.md`
//! specifies it.

mod contents;
mod fields;
mod fill;
mod first_pass;
mod index;
mod layout;
mod node_samples;
mod numbers;
mod passes;
mod preamble;
mod precision;
mod predictor;
mod reader;
mod source;
mod tile;
mod version_1;
mod write;

pub(crate) use self::preamble::SIGNATURE;
pub use self::precision::Precision;
pub(crate) use self::reader::{open_in_parts, verify_coarse_levels};
pub(crate) use self::source::open;
pub use self::write::write_drum;
