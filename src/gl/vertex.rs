//! How a vertex is laid out.

use bytemuck::Pod;

/// The types that every target GPU reads natively. Integers reach the shader as the same whole numbers.
#[derive(Clone, Copy)]
pub(crate) enum Scalar {
    U8 = glow::UNSIGNED_BYTE as isize,
    U16 = glow::UNSIGNED_SHORT as isize,
    F32 = glow::FLOAT as isize,
}

/// One field of a vertex, and the shader input that it feeds.
#[derive(Clone, Copy)]
pub(crate) struct Attribute {
    pub name: &'static str,
    pub location: u32,
    pub scalar: Scalar,
    pub components: i32,
    pub offset: usize,
}

impl Attribute {
    pub const fn new(
        name: &'static str,
        location: u32,
        scalar: Scalar,
        components: i32,
        offset: usize,
    ) -> Self {
        Self { name, location, scalar, components, offset }
    }
}

/// Plain data whose attributes all lie within it.
pub(crate) trait Vertex: Pod {
    const ATTRIBUTES: &'static [Attribute];
}
