//! Attributes and draw calls, in the manner of client state: enable, point, draw, disable.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

use glow::HasContext;

use super::buffer::{ClientArray, IndexBuffer, VertexBuffer};
use super::entry_points::Instancing;
use super::gpu::{GlError, Gpu};
use super::vertex::{Attribute, Vertex};

/// The fewest attributes that ES 2.0 guarantees.
const LOCATIONS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) enum Primitive {
    Lines = glow::LINES as isize,
    Triangles = glow::TRIANGLES as isize,
    TriangleStrip = glow::TRIANGLE_STRIP as isize,
}

/// Attributes that stay enabled until this is dropped. No draw reads past what they point at.
/// Upload nothing while this lives: it remembers what is bound.
pub(crate) struct Attributes<'a> {
    gpu: &'a Gpu,
    feeds: [Feed; LOCATIONS],
    bound_indices: Cell<Option<glow::Buffer>>,
    client_memory: PhantomData<&'a [u8]>,
}

/// What an attribute location points at.
#[derive(Clone, Copy)]
enum Feed {
    Disabled,
    Vertices(usize),
    Instances(usize),
}

impl<'a> Attributes<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        Self {
            gpu,
            feeds: [Feed::Disabled; LOCATIONS],
            bound_indices: Cell::new(None),
            client_memory: PhantomData,
        }
    }

    pub fn point<V: Vertex>(&mut self, vertices: &'a VertexBuffer<V>) {
        self.point_from(vertices, 0, Feed::Vertices(vertices.len()));
    }

    /// Gives each instance of the next draw one element, starting at `first`.
    pub fn point_instances<V: Vertex>(
        &mut self,
        all: &'a VertexBuffer<V>,
        first: usize,
    ) -> Result<(), GlError> {
        self.instancing()?;
        self.point_from(all, first, Feed::Instances(all.len().saturating_sub(first)));
        Ok(())
    }

    pub fn point_client<V: Vertex>(&mut self, array: &'a ClientArray<V>) -> Result<(), GlError> {
        let point = match self.gpu.entry_points().vertex_attrib_pointer {
            Some(point) if self.gpu.capabilities().client_arrays => point,
            _ => return Err(GlError::Beyond("client arrays".into())),
        };
        // SAFETY: the context is current.
        unsafe { self.gpu.gl().bind_buffer(glow::ARRAY_BUFFER, None) };
        for &Attribute { location, scalar, components, offset, .. } in V::ATTRIBUTES {
            self.enable(location, Feed::Vertices(array.vertices.len()));
            let start = array.vertices.as_ptr().wrapping_byte_add(offset).cast();
            // SAFETY: the array is borrowed until the attribute is disabled, and draws are checked against it.
            unsafe { point(location, components, scalar as u32, 0, size_of::<V>() as i32, start) };
        }
        Ok(())
    }

    /// Gives every vertex the same value of an attribute that points at nothing.
    pub fn set_constant(&self, attribute: Attribute, [x, y, z, w]: [f32; 4]) {
        // SAFETY: the context is current.
        unsafe {
            self.gpu.gl().disable_vertex_attrib_array(attribute.location);
            self.gpu.gl().vertex_attrib_4_f32(attribute.location, x, y, z, w);
        }
    }

    /// Draws the first `vertices` three at a time.
    pub fn draw_triangles(&self, vertices: usize) -> Result<(), GlError> {
        self.admit(vertices, 0, vertices as u64 / 3)?;
        // SAFETY: the context is current, and every enabled attribute has that many vertices.
        unsafe { self.gpu.gl().draw_arrays(glow::TRIANGLES, 0, count(vertices)?) };
        Ok(())
    }

    /// Draws a range of indices, once or as that many `instances`. `triangles` counts those that have an area, for the
    /// statistics.
    pub fn draw_indexed(
        &self,
        primitive: Primitive,
        indices: &IndexBuffer,
        range: Range<usize>,
        instances: Option<usize>,
        triangles: u64,
    ) -> Result<(), GlError> {
        let gl = self.gpu.gl();
        let layout = &indices.layout;
        if range.end > layout.len {
            return Err(GlError::Driver("a draw ran past its indices".into()));
        }
        self.admit(layout.vertices_needed, instances.unwrap_or(1), triangles)?;
        if self.bound_indices.replace(Some(indices.buffer.name)) != Some(indices.buffer.name) {
            indices.buffer.bind();
        }
        let mode = primitive as u32;
        let len = count(range.len())?;
        let offset = range.start * layout.index_bytes;
        let Some(instances) = instances else {
            // SAFETY: the context is current, the range lies in the buffer, and every index has a vertex.
            unsafe { gl.draw_elements(mode, len, layout.gl_type, count(offset)?) };
            return Ok(());
        };
        let instancing = self.instancing()?;
        let copies = count(instances)?;
        // SAFETY: the context is current and has instancing, the range lies in the buffer, every index has a vertex,
        // and every instance has its attributes.
        unsafe {
            match instancing {
                Instancing::ThroughGlow => {
                    gl.draw_elements_instanced(mode, len, layout.gl_type, count(offset)?, copies)
                }
                Instancing::Suffixed { draw_elements, .. } => {
                    draw_elements(mode, len, layout.gl_type, std::ptr::without_provenance(offset), copies)
                }
            }
        }
        Ok(())
    }

    pub fn disable(&mut self) {
        for (location, feed) in (0..).zip(std::mem::replace(&mut self.feeds, [Feed::Disabled; LOCATIONS])) {
            if let Feed::Instances(_) = feed {
                self.set_divisor(location, 0);
            }
            if !matches!(feed, Feed::Disabled) {
                // SAFETY: the context is current.
                unsafe { self.gpu.gl().disable_vertex_attrib_array(location) };
            }
        }
    }

    /// Checks that a draw stays within what the attributes point at, and counts it.
    fn admit(&self, vertices: usize, instances: usize, triangles: u64) -> Result<(), GlError> {
        let suffices = |feed: &Feed| match *feed {
            Feed::Disabled => true,
            Feed::Vertices(len) => vertices <= len,
            Feed::Instances(len) => instances <= len,
        };
        if !self.feeds.iter().all(suffices) {
            return Err(GlError::Driver("a draw ran past its vertices".into()));
        }
        self.gpu.account.triangles.update(|so_far| so_far + triangles);
        self.gpu.account.draw_calls.update(|so_far| so_far + 1);
        Ok(())
    }

    fn point_from<V: Vertex>(&mut self, vertices: &VertexBuffer<V>, first: usize, feed: Feed) {
        vertices.buffer.bind();
        for &Attribute { location, scalar, components, offset, .. } in V::ATTRIBUTES {
            self.enable(location, feed);
            let stride = size_of::<V>() as i32;
            let start = (first * size_of::<V>() + offset) as i32;
            // SAFETY: the context is current and a buffer is bound, so `start` is an offset and no pointer.
            unsafe {
                self.gpu.gl().vertex_attrib_pointer_f32(
                    location,
                    components,
                    scalar as u32,
                    false,
                    stride,
                    start,
                )
            };
        }
    }

    fn enable(&mut self, location: u32, feed: Feed) {
        if let Feed::Disabled = std::mem::replace(&mut self.feeds[location as usize], feed) {
            // SAFETY: the context is current, and the caller points the attribute before any draw.
            unsafe { self.gpu.gl().enable_vertex_attrib_array(location) };
            self.set_divisor(location, matches!(feed, Feed::Instances(_)).into());
        }
    }

    fn set_divisor(&self, location: u32, value: u32) {
        // SAFETY: the context is current, and has the function.
        unsafe {
            match self.gpu.entry_points().instancing {
                Some(Instancing::ThroughGlow) => self.gpu.gl().vertex_attrib_divisor(location, value),
                Some(Instancing::Suffixed { divisor, .. }) => divisor(location, value),
                None => {}
            }
        }
    }

    fn instancing(&self) -> Result<Instancing, GlError> {
        match self.gpu.entry_points().instancing {
            Some(instancing) if self.gpu.capabilities().instancing => Ok(instancing),
            _ => Err(GlError::Beyond("instancing".into())),
        }
    }
}

impl Drop for Attributes<'_> {
    fn drop(&mut self) {
        self.disable();
    }
}

fn count(len: usize) -> Result<i32, GlError> {
    len.try_into().map_err(|_| GlError::Beyond(format!("draws of {len} elements")))
}
