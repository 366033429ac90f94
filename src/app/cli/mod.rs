//! The command line, and the commands that need no user.

mod cache;
mod cached_source;
pub(crate) mod camera_args;
mod colour_args;
pub(crate) mod convert;
mod ffmpeg;
mod film;
mod fly_args;
pub(crate) mod frames;
pub(crate) mod info;
mod layer_args;
mod load;
pub(crate) mod look_args;
mod mesh_args;
pub(crate) mod outputs;
mod pictures;
pub(crate) mod screenshot;
mod terrain_args;
mod video;
pub(crate) mod view_args;
mod world;

pub(crate) use self::convert::ConvertArgs;
pub(crate) use self::fly_args::FlyArgs;
pub(crate) use self::info::InfoArgs;
pub(crate) use self::view_args::ViewArgs;
pub(crate) use self::world::World;
