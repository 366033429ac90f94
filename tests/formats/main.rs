//! Reading and writing files, through the library and through the program.

mod archives;
mod cache;
mod command_line;
mod damage;
mod drum;
mod elevation;
mod exports;
mod fixtures;
mod folder;
mod gdal;
mod geotiff;
mod guesses;
mod headerless;
mod images;
mod leftovers;
mod losses;
mod meshes;
mod messages;
mod outputs;
mod real_files;
mod round_trips;
mod scales;
mod side_files;
mod text;
mod tiff_builder;
mod tiles;
