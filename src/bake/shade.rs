//! The ways of colouring the land.

/// How the land is coloured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum Shade {
    /// Lit by the sun, as the [`Look`](crate::Look) says: the draped texture if there is one, or else layers of
    /// ground.
    #[default]
    Relief,
    /// The colours alone, unlit.
    Texture,
    /// The edges of the triangles.
    Wire,
    /// A colour for each level of detail.
    Lod,
    /// Plain white.
    Mask,
}

impl Shade {
    /// Whether any pictures on the land are shown.
    pub(crate) fn shows_pictures(self) -> bool {
        matches!(self, Self::Relief | Self::Texture)
    }

    /// Whether colour or light comes from a surface texture, given whether a plain picture is bound whole.
    pub(crate) fn needs_surface(self, draped: bool) -> bool {
        match self {
            Self::Relief | Self::Lod => true,
            Self::Texture => !draped,
            Self::Wire | Self::Mask => false,
        }
    }
}
