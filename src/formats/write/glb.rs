//! Binary glTF 2.0: a JSON chunk that describes one mesh, and a binary chunk that holds it.

use std::io::{self, Write};

use image::{ImageFormat, RgbImage};
use serde_json::json;

use crate::mesh::Model;
use crate::terrain::Grid;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

const CLAMP_TO_EDGE: u32 = 33071;

/// A larger picture is stored as a JPEG, since a PNG of it would outweigh the mesh many times.
const MAX_LOSSLESS_TEXELS: usize = 2048 * 2048;

/// A position, a normal and texture coordinates.
const VERTEX_BYTES: usize = 32;

pub(super) fn write(mut file: impl Write, model: &Model, texture: Option<&Grid<[u8; 4]>>) -> io::Result<()> {
    let vertex_bytes = VERTEX_BYTES * model.positions.len();
    let index_bytes = 12 * model.triangles.len();
    let mut description = describe(model, vertex_bytes, index_bytes);
    let mut picture = Vec::new();
    if let Some(texture) = texture {
        let kind = encode(texture, &mut picture)?.to_mime_type();
        add_texture(&mut description, kind, vertex_bytes + index_bytes, picture.len());
        picture.resize(picture.len().next_multiple_of(4), 0);
    }
    let mut description = description.to_string().into_bytes();
    description.resize(description.len().next_multiple_of(4), b' ');
    let binary_bytes = vertex_bytes + index_bytes + picture.len();
    let length = |bytes: usize| u32::try_from(bytes).map(u32::to_le_bytes).map_err(io::Error::other);

    let header = [*b"glTF", 2_u32.to_le_bytes(), length(28 + description.len() + binary_bytes)?];
    file.write_all(header.as_flattened())?;
    file.write_all([length(description.len())?, *b"JSON"].as_flattened())?;
    file.write_all(&description)?;
    file.write_all([length(binary_bytes)?, *b"BIN\0"].as_flattened())?;
    for ((position, normal), uv) in
        model.positions.iter().zip(model.normals()).zip(model.texture_coordinates())
    {
        let position = position.as_vec3();
        let vertex = [position.x, position.y, position.z, normal.x, normal.y, normal.z, uv.x, uv.y];
        file.write_all(vertex.map(f32::to_le_bytes).as_flattened())?;
    }
    model
        .triangles
        .iter()
        .try_for_each(|triangle| file.write_all(triangle.map(u32::to_le_bytes).as_flattened()))?;
    file.write_all(&picture)
}

fn encode(texture: &Grid<[u8; 4]>, bytes: &mut Vec<u8>) -> io::Result<ImageFormat> {
    let format =
        if texture.values().len() > MAX_LOSSLESS_TEXELS { ImageFormat::Jpeg } else { ImageFormat::Png };
    let rgb = texture.values().iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let picture =
        RgbImage::from_raw(texture.size().x, texture.size().y, rgb).ok_or(io::ErrorKind::InvalidInput)?;
    picture.write_to(&mut io::Cursor::new(bytes), format).map(|()| format).map_err(io::Error::other)
}

fn add_texture(description: &mut serde_json::Value, kind: &str, offset: usize, length: usize) {
    description["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    description["textures"] = json!([{ "source": 0, "sampler": 0 }]);
    description["samplers"] = json!([{ "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE }]);
    description["images"] = json!([{ "bufferView": 2, "mimeType": kind }]);
    description["buffers"][0]["byteLength"] = json!(offset + length);
    if let Some(views) = description["bufferViews"].as_array_mut() {
        views.push(json!({ "buffer": 0, "byteOffset": offset, "byteLength": length }));
    }
}

fn describe(model: &Model, vertex_bytes: usize, index_bytes: usize) -> serde_json::Value {
    let (min, max) = model.bounds();
    let attribute = |offset: u32, kind: &str| {
        json!({
            "bufferView": 0, "byteOffset": offset, "componentType": FLOAT, "type": kind,
            "count": model.positions.len(),
        })
    };
    let mut positions = attribute(0, "VEC3");
    positions["min"] = json!(min.as_vec3().to_array());
    positions["max"] = json!(max.as_vec3().to_array());
    json!({
        "asset": { "version": "2.0", "generator": "drumlin" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "terrain", "mesh": 0 }],
        "meshes": [{ "primitives": [{
            "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 }, "indices": 3, "material": 0,
        }] }],
        // The default material is a metal.
        "materials": [{ "pbrMetallicRoughness": { "metallicFactor": 0 } }],
        "accessors": [
            positions,
            attribute(12, "VEC3"),
            attribute(24, "VEC2"),
            { "bufferView": 1, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": index_bytes / 4 },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": vertex_bytes, "byteStride": VERTEX_BYTES, "target": ARRAY_BUFFER },
            { "buffer": 0, "byteOffset": vertex_bytes, "byteLength": index_bytes, "target": ELEMENT_ARRAY_BUFFER },
        ],
        "buffers": [{ "byteLength": vertex_bytes + index_bytes }],
    })
}
