//! Reading and writing files, through the library and through the program.

mod archives;
mod command_line;
mod damage;
mod drum;
mod elevation;
mod fixtures;
mod folder;
mod geotiff;
mod headerless;
mod images;
mod losses;
mod meshes;
mod outputs;
mod real_files;
mod round_trips;
mod scales;
mod text;
mod tiff_builder;
