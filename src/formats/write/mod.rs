//! One writer for each format, and what each loses.

mod atomic;
mod error;
mod esri_ascii;
mod export;
mod format;
mod geotiff;
mod glb;
mod grey_png;
mod headerless;
mod levels;
mod losses;
mod mesh;
mod misreading;
mod obj;
mod prj;
mod side_files;
mod stl;

pub(crate) use self::atomic::Output;
#[cfg(feature = "app")]
pub(crate) use self::atomic::resolve_links;
pub use self::atomic::write_atomically;
pub use self::error::WriteError;
pub(crate) use self::export::{Export, Exported};
pub use self::export::{Written, write_heightmap};
pub use self::format::{HeightmapFormat, OutputFormat};
pub(crate) use self::losses::{ExportLosses, KeptCoordinates};
pub use self::mesh::{MeshFormat, MeshOptions, WrittenMesh, write_mesh};
#[cfg(feature = "app")]
pub(crate) use self::side_files::{is_free_name, other_owner, own_side_files, remove_side_files};
