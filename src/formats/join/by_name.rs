//! Placing tiles by the numbers in their names: a web map's `z/x/y`, or an engine's `land_x0_y1`.
//!
//! Programs differ on which number comes first, on which way y runs and on whether neighbours share an edge. The
//! tiles' own edges settle all three.

use std::collections::{BTreeMap, HashMap};
use std::f64::consts::PI;
use std::path::Path;

use glam::{DVec2, I64Vec2, UVec2, Vec2Swizzles};

use super::mosaic::Mosaic;
use super::seam::closing_moves;
use super::tile::{Placement, Tile};
use crate::formats::map::{Guess, ReadError, Result};
use crate::geo::{Ellipsoid, GeoKeys, Georeference, Ground, north_up};
use crate::terrain::{HeightRange, Region};

/// The seams of this many tiles are looked at.
const MAX_INSPECTED: usize = 24;

const RESOURCE: &str = "tilemapresource.xml";

/// Edges are shared if they differ by less than this share of what neighbours along them do.
const SHARED_MISMATCH: f64 = 0.02;

#[derive(Clone, Copy)]
struct Address {
    at: I64Vec2,
    zoom: Option<u32>,
    /// Whether the name says which number is x.
    is_labelled: bool,
}

pub(super) fn arrange(tiles: Vec<Tile>) -> Result<Mosaic> {
    let addresses = addresses_of(&tiles)?;
    let zoom = addresses.iter().map(|address| address.zoom).max().flatten();
    let mut guesses = Vec::new();
    if addresses.iter().any(|address| address.zoom != zoom) {
        let assumed = format!("only the finest zoom level, {}, is read", zoom.unwrap_or_default());
        guesses.push(Guess::new(assumed, "the path of another"));
    }
    let (addresses, tiles): (Vec<_>, Vec<_>) =
        addresses.into_iter().zip(tiles).filter(|(address, _)| address.zoom == zoom).unzip();

    let edges = inspect(&addresses, &tiles)?;
    let resource = if zoom.is_some() { tile_map_resource(&tiles[0]) } else { None };
    let way = best_way(&addresses, &edges, resource.is_some());
    let places = way.places(&addresses);
    let size = tiles[0].size();
    let overlap = match zoom {
        // A web tile may have a margin round its power of two.
        Some(_) => size.x - (1 << size.x.ilog2()),
        None => Seams::of(&places, &edges).share_samples(size).into(),
    };
    let has_one_row = places.iter().all(|place| place.y == places[0].y);
    guesses.push(if zoom.is_some() && has_one_row && resource.is_none() {
        Guess::note(format!(
            "one row of tiles is taken to count from the north; if it counts from the south, put a file named \
             {RESOURCE} in the folder of zoom levels"
        ))
    } else {
        way.note(zoom.is_some(), overlap)
    });

    let origins = origins(&places, &tiles, overlap)?;
    let spacing = tiles[0].info.spacing();
    let placed = tiles.into_iter().zip(origins).map(|(tile, origin)| {
        let placement = Placement::new(origin, DVec2::ONE, tile.size());
        (tile, placement)
    });
    let (mut mosaic, moved) = Mosaic::fitted(placed.collect())?;
    mosaic.header.guesses.extend(guesses);
    // The other profiles of gdal2tiles have grids of their own.
    let is_mercator = resource.is_none_or(|text| !text.contains("profile=") || text.contains("mercator\""));
    mosaic.header.place = match zoom {
        Some(zoom) if is_mercator => {
            let mut first = places.iter().copied().fold(I64Vec2::MAX, I64Vec2::min);
            if way.counts_from_south() {
                first.y += (1 << zoom) - 1;
            }
            Some(web_mercator(zoom, first.as_dvec2(), size.x - overlap, overlap).moved_by(-moved))
        }
        _ => spacing.map(|spacing| Georeference::local(spacing, mosaic.header.size)),
    };
    Ok(mosaic)
}

fn addresses_of(tiles: &[Tile]) -> Result<Vec<Address>> {
    let addresses: Option<Vec<Address>> =
        tiles.iter().map(|tile| Address::of(&tile.name, tile.size())).collect();
    addresses.ok_or_else(|| {
        ReadError::unclear(format!(
            "there are {} maps, such as {} and {}, with no positions, and no names such as land_x0_y1 or z/x/y; open one",
            tiles.len(),
            tiles[0].label(),
            tiles[tiles.len() - 1].label()
        ))
    })
}

pub(super) fn has_address(tile: &Tile) -> bool {
    Address::of(&tile.name, tile.size()).is_some()
}

/// The text of the file with which gdal2tiles describes tiles that count from the south.
fn tile_map_resource(tile: &Tile) -> Option<String> {
    tile.text_of(&tile.name.ancestors().nth(3)?.join(RESOURCE))
}

/// How the numbers in the tiles' names become columns, and rows from the north.
#[derive(Clone, Copy)]
struct Way {
    is_swapped: bool,
    sign: I64Vec2,
}

impl Way {
    fn counts_from_south(self) -> bool {
        self.sign.y < 0
    }

    /// Tells the user what the tiles' edges showed.
    fn note(self, are_web_tiles: bool, overlap: u32) -> Guess {
        let order = if self.is_swapped && are_web_tiles { "are named z/y/x, " } else { "" };
        let from = if self.counts_from_south() { "south" } else { "north" };
        let sharing = if overlap > 0 { "overlap" } else { "share no samples" };
        Guess::note(format!("going by their edges, the tiles {order}count from the {from} and {sharing}"))
    }

    fn places(self, addresses: &[Address]) -> Vec<I64Vec2> {
        let place =
            |address: &Address| if self.is_swapped { address.at.yx() } else { address.at } * self.sign;
        let mut places = Vec::from_iter(addresses.iter().map(place));
        if let Some(zoom) = addresses[0].zoom {
            let spans = Vec::from_iter(places.iter().map(|place| [place.x as f64, place.x as f64 + 1.0]));
            for (place, by) in places.iter_mut().zip(closing_moves(&spans, f64::from(zoom).exp2())) {
                place.x += by as i64;
            }
        }
        places
    }
}

/// The way in which the tiles' edges meet best. The likelier way wins a tie.
fn best_way(addresses: &[Address], edges: &[(usize, Edges)], expects_south: bool) -> Way {
    let y = if expects_south { -1 } else { 1 };
    let signs = [[1, y], [1, -y], [-1, y], [-1, -y]].map(I64Vec2::from);
    // A web map's columns always count from the west.
    let signs = &signs[..if addresses[0].zoom.is_some() { 2 } else { 4 }];
    let swaps = &[false, true][..if addresses[0].is_labelled { 1 } else { 2 }];
    let ways = swaps.iter().flat_map(|&is_swapped| signs.iter().map(move |&sign| Way { is_swapped, sign }));
    let agreement = |way: Way| Seams::of(&way.places(addresses), edges).agreement;
    let best = ways.reduce(|best, next| if agreement(next) > agreement(best) { next } else { best });
    best.expect("there are two ways at least")
}

impl Address {
    fn of(path: &Path, size: UVec2) -> Option<Self> {
        let stem = path.file_stem()?.to_string_lossy().to_lowercase();
        let stem = stem.split('@').next()?;
        let numbers = numbers_in(stem);
        let labelled =
            |letter| numbers.iter().rfind(|(before, _)| *before == Some(letter)).map(|&(_, number)| number);
        let is_web_tile = size.x == size.y && size.x - (1 << size.x.ilog2()) <= 4 && size.x >= 64;
        let is_web_address = |&(zoom, at): &(i64, I64Vec2)| {
            is_web_tile && (1..=30).contains(&zoom) && at.min_element() >= 0 && at.max_element() < 1 << zoom
        };
        if let Some(at) = labelled('x').zip(labelled('y')).or(labelled('c').zip(labelled('r'))) {
            let web = labelled('z').map(|zoom| (zoom, at.into())).filter(is_web_address);
            return Some(Self { at: at.into(), zoom: web.map(|(zoom, _)| zoom as u32), is_labelled: true });
        }
        let folders = path.parent()?.iter().rev().take(2).map(|folder| folder.to_str()?.parse::<i64>().ok());
        let values = Vec::from_iter(numbers.iter().map(|&(_, number)| number));
        let web = match (&values[..], &Vec::from_iter(folders)[..]) {
            (&[y], &[Some(x), Some(zoom)]) | (&[.., zoom, x, y], _) => Some((zoom, I64Vec2::new(x, y))),
            _ => None,
        };
        match web.filter(is_web_address) {
            Some((zoom, at)) => Some(Self { at, zoom: Some(zoom as u32), is_labelled: false }),
            None => values.last_chunk().map(|&at: &[i64; 2]| Self {
                at: at.into(),
                zoom: None,
                is_labelled: false,
            }),
        }
    }
}

/// Each number in a name, with the letter before it if that is a word of its own, or the first of "row" or "col".
fn numbers_in(name: &str) -> Vec<(Option<char>, i64)> {
    let mut numbers = Vec::new();
    let mut rest = name;
    while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
        let (before, digits) = rest.split_at(start);
        let (digits, after) =
            digits.split_at(digits.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(digits.len()));
        let word = before
            .trim_end_matches(['_', '-', '='])
            .rsplit(|letter: char| !letter.is_alphabetic())
            .next()
            .unwrap_or_default();
        let names_axis = word.len() == 1 || ["row", "col"].contains(&word);
        let label = if names_axis { word.chars().next() } else { None };
        // If the dash only parts words, the edges will show that the axis runs the other way.
        let is_negative = before.ends_with('-') && (label.is_some() || before.ends_with("_-"));
        numbers.extend(
            digits
                .parse::<i32>()
                .ok()
                .map(|number| (label, i64::from(if is_negative { -number } else { number }))),
        );
        rest = after;
    }
    numbers
}

/// A tile's outermost samples: along each axis, the line at its start and that at its end.
type Edges = [[Vec<f32>; 2]; 2];

/// Reads the edges of the tiles nearest the middle. Each comes with its tile's index.
fn inspect(addresses: &[Address], tiles: &[Tile]) -> Result<Vec<(usize, Edges)>> {
    let mut order = Vec::from_iter(0..tiles.len());
    let middle = addresses[tiles.len() / 2].at;
    order.sort_by_key(|&index| (addresses[index].at - middle).abs().element_sum());
    let edges = |&index: &usize| {
        let last = tiles[index].size() - 1;
        let heights = tiles[index].read(Region::whole(last))?;
        let column = |column| (0..=last.y).map(|row| heights[UVec2::new(column, row)]).collect();
        Ok((index, [[column(0), column(last.x)], [heights.row(0).into(), heights.row(last.y).into()]]))
    };
    order.iter().take(MAX_INSPECTED).map(edges).collect()
}

struct Seams {
    /// The mean difference across them.
    mismatch: f64,
    /// The mean difference between neighbours along them.
    roughness: f64,
    /// By how much, in all, the samples across the seams are closer than unrelated ones would be. Voids add nothing.
    agreement: f64,
}

impl Seams {
    /// Whether neighbours have the same samples along their edge. On flat land, only the tiles' size can tell.
    fn share_samples(&self, tile_size: UVec2) -> bool {
        if self.roughness > 0.0 {
            self.mismatch < SHARED_MISMATCH * self.roughness
        } else {
            self.mismatch == 0.0 && tile_size % 2 == UVec2::ONE
        }
    }

    fn of(places: &[I64Vec2], edges: &[(usize, Edges)]) -> Self {
        let by_place: HashMap<_, _> = edges.iter().map(|(index, edges)| (places[*index], edges)).collect();
        let mut sum = 0.0;
        let mut count = 0_u64;
        let mut along = 0.0;
        for ((index, own), axis) in edges.iter().flat_map(|tile| [(tile, 0), (tile, 1)]) {
            let Some(next) = by_place.get(&(places[*index] + I64Vec2::AXES[axis])) else { continue };
            let end = &own[axis][1];
            let start = &next[axis][0];
            sum += if end.len() == start.len() { 0.0 } else { f64::INFINITY };
            for difference in end
                .iter()
                .zip(start)
                .map(|(a, b)| f64::from((a - b).abs()))
                .filter(|difference| !difference.is_nan())
            {
                sum += difference;
                count += 1;
            }
            along += end.windows(2).map(|pair| f64::from((pair[0] - pair[1]).abs().max(0.0))).sum::<f64>();
        }
        let heights = edges.iter().flat_map(|(_, edges)| edges.as_flattened());
        let range = heights.map(|line| HeightRange::of(line)).fold(HeightRange::EMPTY, HeightRange::union);
        // Two heights that are picked from a range at random differ by a third of it.
        let unrelated = range.non_empty().map_or(0.0, |range| f64::from(range.span()) / 3.0);
        Self {
            mismatch: sum / count.max(1) as f64,
            roughness: along / count.max(1) as f64,
            agreement: unrelated * count as f64 - sum,
        }
    }
}

/// Each tile's first sample. A column or a row with no tiles is as wide as the first.
fn origins(places: &[I64Vec2], tiles: &[Tile], overlap: u32) -> Result<Vec<DVec2>> {
    let mut seen = HashMap::new();
    let mut lengths = [BTreeMap::new(), BTreeMap::new()];
    for (place, tile) in places.iter().zip(tiles) {
        let clash = |other: &Tile, why| {
            ReadError::unclear(format!(
                "{} and {} {why}; name the files to open",
                other.label(),
                tile.label()
            ))
        };
        if let Some(other) = seen.insert(place, tile) {
            return Err(clash(other, "have the same x and y"));
        }
        for (axis, lengths) in lengths.iter_mut().enumerate() {
            let other = *lengths.entry(place[axis]).or_insert(tile);
            if other.size()[axis] != tile.size()[axis] {
                return Err(clash(other, "are in line but differ in size"));
            }
        }
    }
    let starts = [0, 1].map(|axis| {
        let pitch = |tile: &Tile| f64::from(tile.size()[axis].saturating_sub(overlap).max(1));
        let usual = lengths[axis].values().next().map_or(0.0, |tile| pitch(tile));
        let mut next = None::<(i64, f64)>;
        let mut starts = HashMap::new();
        for (&number, tile) in &lengths[axis] {
            let start = next.map_or(0.0, |(expected, start)| start + (number - expected) as f64 * usual);
            starts.insert(number, start);
            next = Some((number + 1, start + pitch(tile)));
        }
        starts
    });
    Ok(places.iter().map(|place| DVec2::new(starts[0][&place.x], starts[1][&place.y])).collect())
}

/// The place of the web tile `at`, which has `side` pixels and then `margin` more, half of them before.
fn web_mercator(zoom: u32, at: DVec2, side: u32, margin: u32) -> Georeference {
    let half_world = PI * Ellipsoid::WGS84.radii.x;
    let step = 2.0 * half_world / f64::from(side) / f64::from(zoom).exp2();
    let corner =
        ((at * f64::from(side) - f64::from(margin) / 2.0) * step - half_world) * DVec2::new(1.0, -1.0);
    Georeference {
        keys: Some(GeoKeys::web_mercator()),
        ..Georeference::new(north_up(corner, DVec2::splat(step)), Ground::METRES)
    }
}
