//! Where the water is, worked out from the true heights of one tile.

use glam::{IVec2, UVec2};

use super::lid;
use crate::bake::{colours, metres_in_height};
use crate::terrain::{Grid, LandReader, Region, Sampling, Source, coordinates};

/// A sea that is stored as exactly level has its shore at a sample, and this puts that just in the water.
const LEVEL_SHORE: f32 = 0.1;

/// `water.frag` lets nothing through water whose deepness is this or more, and which is not in a gap.
const OPAQUE: u8 = 90;

pub(super) struct Shore {
    /// `None` if all is dry. `water.frag` says what they hold.
    pub texels: Option<Grid<[u8; 2]>>,
    /// How deep the water round its rim looks, if a quarter of that is wet.
    pub rim_deepness: Option<f32>,
    pub has_gaps: bool,
    /// The squares of the lid over its deep water, in texels.
    pub lid: Vec<Region>,
}

impl Shore {
    /// `level` is a stored height.
    pub fn read(land: &LandReader, tile: Sampling, level: f32) -> Self {
        // With the samples round it, so that neighbours agree along their border.
        let around = Sampling { region: tile.region.grown(tile.stride).within(land.cells()), ..tile };
        let heights = land.heights(around);
        let border = (tile.region.first - around.region.first) / tile.stride;
        let metres = metres_in_height(land.land);
        if heights.values().iter().all(|&height| height > level) {
            return Self { texels: None, rim_deepness: None, has_gaps: false, lid: Vec::new() };
        }
        let mut texels = Grid::from_fn(tile.size(), |at| {
            let height =
                |step: IVec2| heights[(at + border).saturating_add_signed(step).min(heights.size() - 1)];
            let own = height(IVec2::ZERO);
            let depth = level - height(IVec2::ZERO);
            let sides = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
            let rise = sides.iter().map(|&side| (height(side) - own).abs()).fold(f32::MIN_POSITIVE, f32::max);
            // A texture is flat across a cell's diagonal, where the land is folded. The water reaches into that fold,
            // but not as far as a dry sample.
            let fold = |&side: &IVec2| {
                (own + height(side + side.perp()) - height(side) - height(side.perp())).abs() / 4.0
            };
            let offshore = match depth {
                0.0 if sides.iter().all(|&side| height(side) <= level) => 1.0,
                0.0 => LEVEL_SHORE,
                _ if tile.stride == 1 && depth.abs() < rise => {
                    let reached = (depth + sides.iter().map(fold).fold(0.0, f32::max)) / rise;
                    if depth > 0.0 { reached } else { reached.min((depth / rise).max(-LEVEL_SHORE)) }
                }
                _ => depth / rise,
            };
            // Even a steep or a level bed shows through the water at the very shore.
            let deepness = colours::deepness(depth * metres).min(offshore);
            [offshore / 2.0 + 0.5, deepness].map(|share| (share * 255.0 + 0.5) as u8)
        });
        let gaps = land.gap_flags(tile);
        if let Some(gaps) = &gaps {
            for ([offshore, _], &is_gap) in texels.values_mut().iter_mut().zip(gaps.values()) {
                if is_gap {
                    *offshore = 0;
                }
            }
        }
        // The last texel of a tile at the map's edge may be nearer than a stride to the one before.
        let whole_strides = tile.region.cells() / tile.stride;
        let is_opaque =
            Grid::from_fn(whole_strides + 1, |at| texels[at].iter().all(|&share| share >= OPAQUE));
        Self {
            rim_deepness: rim_deepness(&texels),
            lid: lid::squares_over(&is_opaque),
            texels: Some(texels),
            has_gaps: gaps.is_some(),
        }
    }
}

fn rim_deepness(texels: &Grid<[u8; 2]>) -> Option<f32> {
    let is_on_rim = |at: &UVec2| at.min_element() == 0 || at.cmpeq(texels.size() - 1).any();
    let rim = Vec::from_iter(coordinates(texels.size()).filter(is_on_rim).map(|at| texels[at]));
    let mut wet =
        Vec::from_iter(rim.iter().filter(|[offshore, _]| *offshore > 127).map(|&[_, deepness]| deepness));
    wet.sort_unstable();
    (4 * wet.len() >= rim.len()).then(|| f32::from(wet[wet.len() / 2]) / 255.0)
}
