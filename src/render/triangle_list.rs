//! Indexed triangles, with their edges when the shading needs them.

use crate::bake::Shade;
use crate::gl::{GlError, Gpu, IndexBuffer, Usage};

/// OpenGL ES has no `glPolygonMode`, so wire shading draws three lines a triangle from a buffer of their own.
pub(crate) struct TriangleList {
    pub(super) triangles: IndexBuffer,
    pub(super) edges: Option<IndexBuffer>,
}

impl TriangleList {
    pub fn new(gpu: &Gpu, triangles: &[[u16; 3]], shade: Shade, usage: Usage) -> Result<Self, GlError> {
        let edges =
            (shade == Shade::Wire).then(|| IndexBuffer::new(gpu, &edges(triangles), usage)).transpose()?;
        Ok(Self { triangles: IndexBuffer::new(gpu, triangles.as_flattened(), usage)?, edges })
    }

    pub fn replace(&mut self, triangles: &[[u16; 3]]) -> Result<(), GlError> {
        self.triangles.replace(triangles.as_flattened())?;
        self.edges.as_mut().map_or(Ok(()), |buffer| buffer.replace(&edges(triangles)))
    }

    /// The memory that this many triangles take.
    pub fn bytes(triangles: usize, shade: Shade) -> u64 {
        let indices = if shade == Shade::Wire { 9 } else { 3 };
        (triangles * indices * size_of::<u16>()) as u64
    }

    pub fn len(&self) -> usize {
        self.triangles.len() / 3
    }
}

fn edges(triangles: &[[u16; 3]]) -> Vec<u16> {
    triangles.iter().flat_map(|&[a, b, c]| [a, b, b, c, c, a]).collect()
}
