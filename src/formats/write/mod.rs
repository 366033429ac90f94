//! One writer for each format, and what each loses.

mod atomic;
mod error;
mod esri_ascii;
mod export;
mod geotiff;
mod glb;
mod grey_png;
mod headerless;
mod levels;
mod losses;
mod mesh;
mod obj;
mod prj;
mod stl;

pub use self::atomic::write_atomically;
pub(crate) use self::atomic::{Output, resolve_links};
pub use self::error::WriteError;
pub(crate) use self::export::Export;
pub use self::export::{HeightmapFormat, OutputFormat, Written, write_heightmap};
pub(crate) use self::losses::{ExportLosses, KeptCoordinates};
pub use self::mesh::{MeshFormat, MeshOptions, WrittenMesh, write_mesh};
