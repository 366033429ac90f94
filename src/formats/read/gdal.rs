//! The long tail of formats, which GDAL's own program turns into a GeoTIFF.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use tempfile::TempDir;

use crate::formats::map::{Directory, Entry, Input, ReadError, Result};
use crate::geo::offline_command;

/// Drivers that read only local files. Every other driver is switched off, since a file can name another to
/// be opened, and some drivers fetch addresses.
const DRIVERS: [&str; 19] = [
    "GTiff",
    "HFA",
    "netCDF",
    "DTED",
    "USGSDEM",
    "GSAG",
    "GSBG",
    "GS7BG",
    "SAGA",
    "RRASTER",
    "JP2OpenJPEG",
    "RST",
    "AIG",
    "HF2",
    "BAG",
    "GPKG",
    "ISIS3",
    "PDS",
    "ZMap",
];

/// Drivers that decode the tiles inside a GeoPackage.
const TILE_DRIVERS: [&str; 4] = ["PNG", "JPEG", "WEBP", "MEM"];

/// A temporary folder, which is removed with the last of its files to be dropped.
struct Scratch(TempDir);

impl Directory for Scratch {
    fn open(self: Arc<Self>, path: &Path) -> Result<Input> {
        let mut input = Input::open(path)?;
        input.directory = Some(self);
        Ok(input)
    }
}

/// One of GDAL's programs, with only some drivers, and a folder to work in.
struct Job<'a> {
    program: &'static str,
    /// The format or the feature that needs it.
    what: &'a str,
    scratch: Scratch,
}

/// `what` is the format or the feature that needs this. `options` are for the program.
pub(super) fn translate(input: &Input, what: &str, options: &[&str]) -> Result<Entry> {
    let job = Job::new("gdal_translate", what)?;
    let path = job.scratch.0.path().join("translated.tif");
    let mut command = job.command(&[&DRIVERS[..], &TILE_DRIVERS].concat())?;
    command
        .env("GDAL_TIFF_INTERNAL_MASK", "YES")
        .args(DRIVERS.iter().flat_map(|driver| ["-if", driver]))
        .args(["-q", "-of", "GTiff", "-co", "TILED=YES", "-co", "COMPRESS=LZW", "-co", "BIGTIFF=IF_SAFER"])
        .args(options)
        .args([&job.source(input)?, &path]);
    job.finish(command, path)
}

/// Turns a shapefile into GeoJSON, in degrees on WGS 84 if it names its system.
pub(crate) fn translate_shapefile(input: &Input) -> Result<Entry> {
    let job = Job::new("ogr2ogr", "a shapefile")?;
    let path = job.scratch.0.path().join("translated.geojson");
    let mut command = job.command(&["ESRI Shapefile", "GeoJSON", "Memory", "MEM"])?;
    if input.projection().is_some() {
        command.args(["-t_srs", "EPSG:4326"]);
    }
    command.args(["-f", "GeoJSON"]).args([&path, &job.source(input)?]);
    job.finish(command, path)
}

impl<'a> Job<'a> {
    fn new(program: &'static str, what: &'a str) -> Result<Self> {
        let scratch = Scratch(TempDir::with_prefix("drumlin-").map_err(unwritable)?);
        Ok(Self { program, what, scratch })
    }

    fn source(&self, input: &Input) -> Result<PathBuf> {
        on_disk(input, self.scratch.0.path()).map_err(unwritable)
    }

    /// The program, with every driver but these switched off.
    fn command(&self, drivers: &[&str]) -> Result<Command> {
        let listed = self.run(offline_command(self.program).arg("--formats"))?.stdout;
        let listed = String::from_utf8_lossy(&listed);
        let installed = listed.lines().filter_map(|line| Some(line.split_once(" -")?.0.trim()));
        let others = Vec::from_iter(installed.filter(|driver| !drivers.contains(driver)));
        let mut command = offline_command(self.program);
        command.env("GDAL_SKIP", others.join(",") + ",");
        Ok(command)
    }

    fn run(&self, command: &mut Command) -> Result<Output> {
        command.stdin(Stdio::null()).output().map_err(|_| {
            ReadError::unsupported(
                format_args!("without GDAL, {}", self.what),
                format_args!("install its {} (on Debian: sudo apt install gdal-bin)", self.program),
            )
        })
    }

    /// Runs a command that writes `path`.
    fn finish(self, mut command: Command, path: PathBuf) -> Result<Entry> {
        let output = self.run(&mut command)?;
        let said = String::from_utf8_lossy(&output.stderr);
        // GDAL leaves a tile that it cannot decode blank, and still succeeds.
        if !output.status.success()
            || said.lines().any(|line| line.starts_with("ERROR") && !line.contains("PROJ"))
        {
            if said.contains("subdatasets") {
                return Err(ReadError::unclear(
                    "it holds several grids; list them with gdalinfo, and save one as a GeoTIFF with gdal_translate",
                ));
            }
            let cause = said.lines().rfind(|line| !line.starts_with("Warning") && !line.trim().is_empty());
            return Err(ReadError::damaged(format_args!(
                "{} says: {}",
                self.program,
                cause.unwrap_or("nothing")
            )));
        }
        Ok(Entry { directory: Arc::new(self.scratch), path })
    }
}

fn unwritable(error: io::Error) -> ReadError {
    ReadError::Scratch(std::env::temp_dir(), error)
}

/// An absolute path, so that GDAL cannot take it for an option or for one of its own kinds of name. A member of an
/// archive is unpacked, along with those that share its stem. An Arc/Info grid is its whole folder.
fn on_disk(input: &Input, folder: &Path) -> io::Result<PathBuf> {
    if input.is_on_disk() {
        return std::path::absolute(&input.path);
    }
    let folder = folder.join("unpacked");
    std::fs::create_dir(&folder)?;
    let unpack = |file: &Input| {
        // A label names its image, so each keeps its name.
        let path = folder.join(file.path.file_name().unwrap_or_default());
        io::copy(&mut file.at(0), &mut File::create(&path)?).map(|_| path)
    };
    if let Some(directory) = &input.directory {
        let is_side_file = |path: &&PathBuf| {
            let shares_stem = path.with_extension("") == input.path.with_extension("")
                || **path == input.path.with_added_extension("aux.xml");
            let shares_grid = path.extension().is_some_and(|name| name.eq_ignore_ascii_case("adf"))
                && path.parent() == input.path.parent();
            **path != input.path && (shares_stem || shares_grid)
        };
        for file in
            directory.paths().iter().filter(is_side_file).flat_map(|path| Arc::clone(directory).open(path))
        {
            unpack(&file)?;
        }
    }
    unpack(input)
}
