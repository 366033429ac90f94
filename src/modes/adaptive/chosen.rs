//! What selection hands to drawing.

use super::asset::AssetId;
use super::culled_mesh::Sight;
use super::skirts::Skirts;

/// A node to draw, with the assets that it is drawn from. Lengths are in world units.
#[derive(Clone, Debug)]
pub(super) struct Chosen {
    /// The node's mesh, or until that is built, its draft.
    pub mesh: AssetId,
    /// The texture that the view needs, or until that is built, the best at hand.
    pub surface: Option<AssetId>,
    /// Which of the mesh's triangles to draw.
    pub sight: Sight,
    /// How far those triangles can be above or below the true ground.
    pub error: f64,
    /// The length of one pixel at the nearest of the parts that show.
    pub shown_pixel_length: f64,
    pub skirts: Skirts,
    /// Whether the mesh is up to date and within its tolerance, so that no other will take its place.
    pub is_final: bool,
    /// How far under the true ground a hem may hang. `None` if no hem can be seen.
    pub hem_limit: Option<f64>,
}
