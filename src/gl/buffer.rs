//! Vertices and indices, in buffers or in client memory.

use std::marker::PhantomData;

use bytemuck::Pod;
use glow::HasContext;

use super::gpu::{Allocation, GlError, Gpu};
use super::vertex::Vertex;

/// How often a buffer's contents are replaced.
#[derive(Clone, Copy)]
pub(crate) enum Usage {
    Static = glow::STATIC_DRAW as isize,
    Dynamic = glow::DYNAMIC_DRAW as isize,
}

pub(super) struct Buffer {
    pub name: glow::Buffer,
    target: u32,
    usage: Usage,
    allocation: Allocation,
}

impl Buffer {
    fn new(gpu: &Gpu, target: u32, usage: Usage) -> Result<Self, GlError> {
        // SAFETY: the context is current.
        let name = unsafe { gpu.gl().create_buffer() }.map_err(GlError::Driver)?;
        Ok(Self { name, target, usage, allocation: Allocation::new(gpu, 0) })
    }

    pub fn bind(&self) {
        // SAFETY: the context is current, and the buffer is alive.
        unsafe { self.allocation.gpu.gl().bind_buffer(self.target, Some(self.name)) };
    }

    /// Orphans the old contents, so that a tiling GPU need not finish the draws that use them.
    fn replace(&mut self, bytes: &[u8]) -> Result<(), GlError> {
        self.allocation.gpu.forget_errors();
        self.bind();
        // SAFETY: the context is current, and GL reads only the slice.
        unsafe { self.allocation.gpu.gl().buffer_data_u8_slice(self.target, bytes, self.usage as u32) };
        self.allocation.gpu.check()?;
        self.allocation.resize(bytes.len() as u64);
        Ok(())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the buffer is this value's own.
        unsafe { self.allocation.gpu.gl().delete_buffer(self.name) };
    }
}

pub(crate) struct VertexBuffer<V> {
    pub(super) buffer: Buffer,
    len: usize,
    vertex: PhantomData<V>,
}

impl<V: Vertex> VertexBuffer<V> {
    pub fn new(gpu: &Gpu, vertices: &[V], usage: Usage) -> Result<Self, GlError> {
        let mut new =
            Self { buffer: Buffer::new(gpu, glow::ARRAY_BUFFER, usage)?, len: 0, vertex: PhantomData };
        new.replace(vertices)?;
        Ok(new)
    }

    pub fn replace(&mut self, vertices: &[V]) -> Result<(), GlError> {
        self.len = 0;
        self.buffer.replace(bytemuck::cast_slice(vertices))?;
        self.len = vertices.len();
        Ok(())
    }

    /// Overwrites some vertices in place. Do it before the frame's first draw, or a tiling GPU must stop to wait.
    pub fn overwrite(&mut self, first: usize, vertices: &[V]) -> Result<(), GlError> {
        let gpu = &self.buffer.allocation.gpu;
        let offset = i32::try_from(first * size_of::<V>())
            .map_err(|_| GlError::Beyond("edits past 2 GB of a buffer".into()))?;
        gpu.forget_errors();
        self.buffer.bind();
        // SAFETY: the context is current, and GL reads only the slice. It refuses a range past the buffer's end.
        unsafe {
            gpu.gl().buffer_sub_data_u8_slice(glow::ARRAY_BUFFER, offset, bytemuck::cast_slice(vertices))
        };
        gpu.check()
    }

    pub fn len(&self) -> usize {
        self.len
    }
}

/// An integer that GL takes as an index.
pub(crate) trait Index: Pod + Ord + Into<u32> {
    const GL_TYPE: u32;
}

impl Index for u8 {
    const GL_TYPE: u32 = glow::UNSIGNED_BYTE;
}

impl Index for u16 {
    const GL_TYPE: u32 = glow::UNSIGNED_SHORT;
}

impl Index for u32 {
    const GL_TYPE: u32 = glow::UNSIGNED_INT;
}

pub(crate) struct IndexBuffer {
    pub(super) buffer: Buffer,
    pub(super) layout: IndexLayout,
}

#[derive(Default)]
pub(super) struct IndexLayout {
    pub gl_type: u32,
    pub index_bytes: usize,
    pub len: usize,
    /// One more than the largest index.
    pub vertices_needed: usize,
}

impl IndexBuffer {
    pub fn new<I: Index>(gpu: &Gpu, indices: &[I], usage: Usage) -> Result<Self, GlError> {
        let buffer = Buffer::new(gpu, glow::ELEMENT_ARRAY_BUFFER, usage)?;
        let mut new = Self { buffer, layout: IndexLayout::default() };
        new.replace(indices)?;
        Ok(new)
    }

    pub fn replace<I: Index>(&mut self, indices: &[I]) -> Result<(), GlError> {
        let gpu = &self.buffer.allocation.gpu;
        if I::GL_TYPE == glow::UNSIGNED_INT && !gpu.capabilities().u32_indices {
            return Err(GlError::Beyond("32-bit indices".into()));
        }
        gpu.bind_vertex_array();
        self.layout = IndexLayout::default();
        self.buffer.replace(bytemuck::cast_slice(indices))?;
        self.layout = IndexLayout {
            gl_type: I::GL_TYPE,
            index_bytes: size_of::<I>(),
            len: indices.len(),
            vertices_needed: indices.iter().copied().max().map_or(0, |last| last.into() as usize + 1),
        };
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.layout.len
    }
}

/// Vertices in the program's memory. The driver copies them at every draw.
pub(crate) struct ClientArray<V> {
    pub(super) vertices: Vec<V>,
}

impl<V: Vertex> ClientArray<V> {
    pub fn new(vertices: Vec<V>) -> Self {
        Self { vertices }
    }

    pub fn overwrite(&mut self, first: usize, vertices: &[V]) {
        self.vertices[first..][..vertices.len()].copy_from_slice(vertices);
    }
}
