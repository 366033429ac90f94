//! Reading and writing files, through the library and through the program.

mod real_files;
