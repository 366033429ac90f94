//! The long tail of formats, which GDAL's own program turns into a GeoTIFF.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use tempfile::TempDir;

use crate::formats::map::{Directory, Entry, Input, ReadError, Result};

/// These read local files and nothing else. Every other driver is switched off, since a file can name another to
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

/// These decode the tiles inside a GeoPackage.
const TILE_DRIVERS: [&str; 4] = ["PNG", "JPEG", "WEBP", "MEM"];

/// It is removed with the last of its files to be dropped.
struct Scratch(TempDir);

impl Directory for Scratch {
    fn open(self: Arc<Self>, path: &Path) -> Result<Input> {
        let mut input = Input::open(path)?;
        input.directory = Some(self);
        Ok(input)
    }
}

/// `what` is the format or the feature that needs this. `options` are for the program.
pub(super) fn translate(input: &Input, what: &str, options: &[&str]) -> Result<Entry> {
    let run = |command: &mut Command| {
        command.stdin(Stdio::null()).output().map_err(|_| {
            ReadError::unsupported(
                format_args!("without GDAL, {what}"),
                "install its gdal_translate (on Debian: sudo apt install gdal-bin)",
            )
        })
    };
    let listed = run(Command::new("gdal_translate").arg("--formats"))?.stdout;
    let listed = String::from_utf8_lossy(&listed);
    let installed = listed.lines().filter_map(|line| Some(line.split_once(" -")?.0.trim()));
    let others = Vec::from_iter(
        installed.filter(|driver| !DRIVERS.contains(driver) && !TILE_DRIVERS.contains(driver)),
    );

    let unwritable = |error| ReadError::Scratch(std::env::temp_dir(), error);
    let scratch = Scratch(TempDir::with_prefix("drumlin-").map_err(unwritable)?);
    let (source, path) =
        (on_disk(input, scratch.0.path()).map_err(unwritable)?, scratch.0.path().join("translated.tif"));
    let output = run(Command::new("gdal_translate")
        .env("GDAL_SKIP", others.join(",") + ",")
        .envs([
            ("CPL_VSIL_CURL_ALLOWED_FILENAME", "none"),
            ("PROJ_NETWORK", "OFF"),
            ("GDAL_TIFF_INTERNAL_MASK", "YES"),
        ])
        .args(DRIVERS.iter().flat_map(|driver| ["-if", driver]))
        .args(["-q", "-of", "GTiff", "-co", "TILED=YES", "-co", "COMPRESS=LZW", "-co", "BIGTIFF=IF_SAFER"])
        .args(options)
        .args([&source, &path]))?;
    let said = String::from_utf8_lossy(&output.stderr);
    // It leaves a tile that it cannot decode blank, and still succeeds.
    if !output.status.success()
        || said.lines().any(|line| line.starts_with("ERROR") && !line.contains("PROJ"))
    {
        if said.contains("subdatasets") {
            return Err(ReadError::Unclear("it holds several grids; list them with gdalinfo, and save one as a GeoTIFF with gdal_translate".into()));
        }
        let cause = said.lines().rfind(|line| !line.starts_with("Warning") && !line.trim().is_empty());
        return Err(ReadError::damaged(format_args!("gdal_translate says: {}", cause.unwrap_or("nothing"))));
    }
    Ok(Entry { directory: Arc::new(scratch), path })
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
