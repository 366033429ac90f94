//! A colour GeoTIFF as a texture, cut and warped to lie on a map.

use std::path::Path;

use glam::{DVec2, UVec2};

use super::source_file::SourceFile;
use super::texture::read_texture;
use super::tiff;
use crate::formats::map::{
    Encoding, Heightmap, Input, ReadError, ReadOptions, Result, height_between, limits,
};
use crate::terrain::{Grid, Region};

/// The warp is exact at this many points each way, and bilinear between them.
const CONTROL_POINTS: UVec2 = UVec2::splat(65);
/// Where the photo has nothing.
const UNCOVERED: [u8; 4] = [150, 150, 156, 255];

/// RGBA over just the part of the map that was read. Unless both have positions, it is taken to cover the whole map.
pub(crate) fn read_photo(path: &Path, map: &Heightmap) -> Result<Grid<[u8; 4]>> {
    let input = Input::open(path)?;
    if !tiff::SIGNATURES.contains(&&input.head(4)?[..]) {
        return read_texture(path, map.window);
    }
    // Any encoding packs the three channels into one sample, which a float holds exactly.
    let options = ReadOptions { encoding: Some(Encoding::Terrarium), ..ReadOptions::default() };
    let mut reading = SourceFile::new(input, &options)?.reading(&options).map_err(|error| match error {
        ReadError::Option(_) => {
            ReadError::unsupported("a TIFF that is not in 8-bit colour", "save it as RGB")
        }
        error => error,
    })?;
    (reading.header.scale, reading.header.offset) = (1.0, 0.0);
    let photo = reading.header.clone().outline(&options)?;

    let misses =
        || ReadError::Unclear("it shows none of the map's ground; check their coordinate systems".into());
    let pixels = control_pixels(map, &photo).ok_or_else(misses)?;
    let [low, high] = [f32::min, f32::max].map(|pick| {
        DVec2::from(
            pixels.each_ref().map(|axis| axis.values().iter().copied().reduce(pick).unwrap_or(0.0).into()),
        )
    });
    let (first, end) = (low.floor().max(DVec2::ZERO), high.ceil().min(photo.size().as_dvec2()));
    if !first.cmplt(end).all() {
        return Err(misses());
    }
    let colours = reading.block(&options, Region { first: first.as_uvec2(), last: end.as_uvec2() - 1 })?;

    let size = (high - low).round().min(2.0 * (end - first)).as_uvec2().max(UVec2::ONE);
    limits::check_memory(limits::area(size) * 4)?;
    Ok(Grid::from_fn(size, |at| {
        let control = (at.as_dvec2() + 0.5) / size.as_dvec2() * (CONTROL_POINTS - 1).as_dvec2();
        let pixel = DVec2::from(pixels.each_ref().map(|axis| height_between(axis, control).into()));
        let is_inside = pixel.cmpge(first).all() && pixel.cmplt(end).all();
        let packed = is_inside.then(|| colours[(pixel - first).as_uvec2()]).filter(|packed| !packed.is_nan());
        packed.map_or(UNCOVERED, |packed| ((packed as u32) << 8 | 0xff).to_be_bytes())
    }))
}

/// The photo's column and its row, counted from its outer corner, at points spread evenly over the map.
fn control_pixels(map: &Heightmap, photo: &Heightmap) -> Option<[Grid<f32>; 2]> {
    let [from, to] = [map, photo].map(|each| each.place.as_ref().filter(|_| each.is_in_place()));
    let warp = from.zip(to).map(|(from, to)| from.warp_to(to, map.size()));
    let pixels = Grid::from_fn(CONTROL_POINTS, |at| {
        let sample = at.as_dvec2() / (CONTROL_POINTS - 1).as_dvec2() * (map.size() - 1).as_dvec2();
        let share =
            (sample + map.window.region.first.as_dvec2()) / (map.window.whole - 1).max(UVec2::ONE).as_dvec2();
        warp.as_ref().map_or(Some(share * photo.size().as_dvec2()), |warp| warp(sample + 0.5))
    });
    let axis = |axis: usize| {
        Grid::new(
            CONTROL_POINTS,
            pixels.values().iter().map(|pixel| Some((*pixel)?[axis] as f32)).collect::<Option<_>>()?,
        )
    };
    Some([axis(0)?, axis(1)?])
}
