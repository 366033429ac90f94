//! Files that are given as the terrain by mistake, and what to do with each instead.

use std::path::Path;

use crate::formats::map::{Input, ReadError, extension};

const AS_TRACK: &str = "give a map as the terrain, and this with --track";
const AS_PALETTE: &str = "give a map as the terrain, and this with --palette";
const OPEN_ITS_MAP: &str = "open the map that it describes, which is read with it";
const OPEN_ITS_SOURCE: &str = "open the heightmap that it was made from";

/// The extensions, what such a file is, and the remedy.
const KINDS: &[(&[&str], &str, &str)] = &[
    (&["gpx"], "a GPX track", AS_TRACK),
    (&["geojson"], "a GeoJSON track", AS_TRACK),
    (&["kml", "kmz"], "a KML track", AS_TRACK),
    (&["tcx"], "a TCX track", AS_TRACK),
    (&["fit"], "a FIT track", AS_TRACK),
    (&["shp", "shx", "dbf"], "part of a shapefile", "give a map as the terrain, and the .shp with --track"),
    (&["cpt", "clr"], "a colour table", AS_PALETTE),
    (&["prj"], "a coordinate system", OPEN_ITS_MAP),
    (&["hdr"], "a header", OPEN_ITS_MAP),
    (&["tfw", "tifw", "pgw", "pngw", "jgw", "wld"], "a world file", OPEN_ITS_MAP),
    (&["drumlin-edits"], "a file of edits", "give their map as the terrain, and this with --edits"),
    (&["glb", "gltf", "obj", "stl", "ply", "fbx"], "a mesh", OPEN_ITS_SOURCE),
    (&["las", "laz"], "a point cloud", "make a GeoTIFF of it with PDAL or QGIS"),
];

/// What the start of a file holds, and the extension that such a file usually has.
const MARKS: [(&str, &str); 8] = [
    ("<gpx", "gpx"),
    ("<kml", "kml"),
    ("<TrainingCenterDatabase", "tcx"),
    ("\"FeatureCollection\"", "geojson"),
    ("\"geometry\":", "geojson"),
    ("\"coordinates\":", "geojson"),
    ("COLOR_MODEL", "cpt"),
    ("QGIS Generated Color Map", "cpt"),
];

/// The refusal of a file whose name shows that it is no map, even if it is gzipped.
pub(crate) fn by_name(path: &Path) -> Option<ReadError> {
    match extension(path).as_str() {
        "gz" => refusal(&extension(&path.with_extension(""))),
        name => refusal(name),
    }
}

/// The refusal of a file whose first lines show that it is no map.
pub(super) fn by_content(input: &Input) -> Option<ReadError> {
    let start = input.text(1024).ok()?;
    refusal(MARKS.iter().find(|(mark, _)| start.contains(mark))?.1)
}

fn refusal(extension: &str) -> Option<ReadError> {
    let (_, what, remedy) = KINDS.iter().find(|(extensions, ..)| extensions.contains(&extension))?;
    Some(ReadError::NotAMap { what, remedy })
}
