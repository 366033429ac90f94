//! Questions about a land's surface, answered from its tiles.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::ray::{Crossing, Ray};
use super::region::{HeightRange, Region};
use super::scale::Bounds;
use super::surface::Surface;
use super::tile::Tile;
use super::tiles::{HeightTiles, TILE_SIDE};
use super::tree::NodeId;
use super::wait::Wait;
use crate::pyramid::Request;

/// On streamed land, a clearance looks this many cells round its point.
const NEARBY: u32 = 32;

/// Asks about the ground. [`Land::query`](super::Land::query) makes one.
///
/// With [`Wait::ForDetail`] the answers are exact, and wait for whatever must be read. With [`Wait::Never`] they
/// come at once, from the finest tile at hand. On land in memory the two are the same.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub(super) tiles: &'a HeightTiles,
    pub(super) wait: Wait,
    /// Of the job or the frame that asks, which must hear of a tile that cannot be read.
    pub(super) request: Option<&'a Request>,
}

/// A ray has reached a tile that cannot be read.
struct Unreadable;

impl Query<'_> {
    /// The world height of the ground at a world (x, z). `None` off the map, or where there is no tile.
    pub fn height_at(self, place: DVec2) -> Option<f64> {
        let scale = self.tiles.scale;
        self.on_surface(place, |surface, position| {
            scale.height_offset + scale.height_unit * surface.height_at(position)
        })
    }

    /// The ground's upward normal there, of length 1.
    pub fn normal_at(self, place: DVec2) -> Option<DVec3> {
        self.on_surface(place, |surface, position| {
            self.tiles.scale.normal(surface.slope_at(position) / f64::from(surface.stride))
        })
    }

    /// Whether the sample nearest to a world (x, z) only stands in for missing data. `None` off the map, or
    /// without the full-resolution tile.
    pub fn is_void(self, place: DVec2) -> Option<bool> {
        let position = self.tiles.scale.position_on(self.tiles.tree.cells, place)?;
        let id = self.tiles.tree.over(position.as_uvec2(), 0).next()?;
        self.with_tile(id, |tile| {
            tile.terrain.is_void(position.round().as_uvec2() - tile.sampling.region.first)
        })
    }

    /// The first point at which a ray meets the ground, from above or from below. `None` if it meets none, or
    /// if it first reaches a tile that cannot be read. It passes through a large void.
    pub fn cast_ray(self, origin: DVec3, direction: DVec3) -> Option<DVec3> {
        self.cast_segment(origin, direction, f64::INFINITY)
    }

    /// The same, no further than `length`.
    pub(crate) fn cast_segment(self, origin: DVec3, direction: DVec3, length: f64) -> Option<DVec3> {
        let ray = Ray { origin, direction: direction.try_normalize()?, length };
        let start = ray.crosses(self.bounds()).filter(|_| origin.is_finite())?.entry;
        let root = self.tiles.tree.root();
        let range = self.tiles.state().range;
        let distance = match self.wait {
            Wait::ForDetail => self.exact_hit(root, range, ray, start).ok()?,
            Wait::Never => self.hit_at_hand(root, range, ray, root.level > 0 && self.is_above(ray.at(start))),
        };
        distance.filter(|&distance| distance <= length).map(|distance| ray.at(distance))
    }

    /// A distance from `point` within which there is no ground. On streamed land it looks only 32 cells round,
    /// and without the full-resolution tiles there, it guesses an eighth of a cell.
    pub fn clearance(self, point: DVec3) -> f64 {
        let cell = self.tiles.scale.spacing.min_element();
        let reach = if self.tiles.source.is_some() { f64::from(NEARBY) * cell } else { f64::INFINITY };
        let outside = self.bounds().distance_to(point);
        if outside >= reach {
            return outside;
        }
        let in_tile = |id| {
            self.with_tile(id, |tile| tile.terrain.clearance(point - tile.corner())).unwrap_or(cell / 8.0)
        };
        self.tiles_round(point.xz(), NEARBY).map(in_tile).fold(reach, f64::min).max(outside)
    }

    /// The tiles that are not at hand, of the root and those that a clearance here or a little way off needs.
    pub(crate) fn lacking_round(self, point: DVec3) -> impl Iterator<Item = NodeId> {
        let reach = f64::from(2 * NEARBY) * self.tiles.scale.spacing.min_element();
        let is_near = self.bounds().distance_to(point) < reach;
        let nearby = is_near.then(|| self.tiles_round(point.xz(), 2 * NEARBY)).into_iter().flatten();
        nearby.chain([self.tiles.tree.root()]).filter(move |&id| self.tiles.pyramid.needs_reading(id))
    }

    fn tiles_round(self, place: DVec2, cells: u32) -> impl Iterator<Item = NodeId> + use<> {
        let tree = self.tiles.tree;
        let sample = (place / self.tiles.scale.spacing).as_uvec2().min(tree.cells);
        tree.covering(Region { first: sample, last: sample + 1 }.grown(cells).within(tree.cells), 0)
    }

    pub(crate) fn cell_width(self) -> f64 {
        self.tiles.scale.cell_width()
    }

    pub(crate) fn bounds(self) -> Bounds {
        self.tiles.scale.bounds(Region::whole(self.tiles.tree.cells), self.tiles.state().range)
    }

    /// `None` if the tile is not at hand and may not be waited for, or cannot be read.
    fn with_tile<T>(self, id: NodeId, ask: impl FnMut(&Tile) -> T) -> Option<T> {
        if self.wait == Wait::Never {
            return self.tiles.pyramid.with_ready(id, ask);
        }
        self.with_request(|request| {
            self.tiles.with_tile(id, request, ask).map_err(|failure| request.note(failure)).ok()
        })
    }

    fn with_request<T>(self, read: impl FnOnce(&Request) -> T) -> T {
        match self.request {
            Some(request) => read(request),
            None => read(&Request::default()),
        }
    }

    /// Asks about the finest surface that there is at a world (x, z), and the position on that.
    fn on_surface<T>(self, place: DVec2, ask: impl Fn(Surface, DVec2) -> T) -> Option<T> {
        let position = self.tiles.scale.position_on(self.tiles.tree.cells, place)?;
        let ask = |tile: &Tile| ask(tile.surface(), position - tile.sampling.region.first.as_dvec2());
        let mut finest_first = self.tiles.tree.over(position.as_uvec2(), 0);
        match self.wait {
            Wait::ForDetail => self.with_tile(finest_first.next()?, ask),
            Wait::Never => finest_first.find_map(|id| self.with_tile(id, ask)),
        }
    }

    fn is_above(self, point: DVec3) -> bool {
        let place = point.xz().clamp(DVec2::ZERO, self.bounds().max.xz());
        self.height_at(place).is_none_or(|ground| point.y >= ground)
    }

    /// Visits the tiles under a node from near to far. `start` is where the ray entered the land's box.
    fn exact_hit(
        self,
        id: NodeId,
        range: HeightRange,
        ray: Ray,
        start: f64,
    ) -> Result<Option<f64>, Unreadable> {
        let tiles = self.tiles;
        let crosses = |range| ray.crosses(tiles.scale.bounds(tiles.tree.region(id), range));
        let Some(Crossing { entry, exit }) = crosses(range) else { return Ok(None) };
        if id.level == 0 {
            let in_tile =
                |tile: &Tile| tile.terrain.distance_along(Ray { origin: ray.origin - tile.corner(), ..ray });
            return self.with_tile(id, in_tile).ok_or(Unreadable);
        }
        // A node's range costs a tile or more, so it is asked for only where the ray has come far and may go far.
        let tiles_per_length = (ray.direction.xz() / tiles.scale.spacing).length() / f64::from(TILE_SIDE);
        let is_worthwhile =
            (entry - start) * tiles_per_length > 1.0 && (exit - entry) * tiles_per_length > 2.0;
        let tighter =
            if is_worthwhile { self.with_request(|request| tiles.range_under(id, request)) } else { None };
        let range = tighter.unwrap_or(range);
        let children = tiles.tree.children_from(id, ray.origin.xz() / tiles.scale.spacing);
        children.map(|child| self.exact_hit(child, range, ray, start)).find_map(Result::transpose).transpose()
    }

    /// The same, with each stretch of the ray tested against the finest tile at hand there.
    fn hit_at_hand(self, id: NodeId, range: HeightRange, ray: Ray, from_above: bool) -> Option<f64> {
        let tiles = self.tiles;
        let region = self.tiles.tree.region(id);
        let Crossing { entry, exit } = ray.crosses(tiles.scale.bounds(region, range))?;
        if tiles.pyramid.has_ready(|other| other.level < id.level && other.ancestor(id.level) == id) {
            let mut children = tiles.tree.children_from(id, ray.origin.xz() / tiles.scale.spacing);
            return children.find_map(|child| self.hit_at_hand(child, range, ray, from_above));
        }
        let in_tile = |tile: &Tile| {
            let origin = ray.at(entry) - tile.corner();
            // Tiles of different levels meet in a step, under which the ray must not slip.
            let ground =
                tile.terrain.height_at(origin.xz().clamp(DVec2::ZERO, tile.terrain.bounds().max.xz()));
            if from_above
                && ground.is_some_and(|ground| origin.y < ground)
                && !tile.terrain.is_cut_out_at(origin.xz())
            {
                return Some(entry);
            }
            Some(entry + tile.terrain.distance_along(Ray { origin, ..ray })?)
                .filter(|&distance| distance <= exit)
        };
        tiles.tree.over(region.first, id.level).find_map(|id| tiles.pyramid.with_ready(id, in_tile))?
    }
}
