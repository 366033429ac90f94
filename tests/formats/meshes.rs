//! Meshes are read back here with small readers of their own.

use std::collections::HashSet;

use drumlin::formats::{self, MeshFormat, MeshOptions, WrittenMesh};
use drumlin::glam::{DVec2, UVec2, Vec3, Vec3Swizzles};
use drumlin::{Scale, Terrain};
use proptest::prelude::*;

use crate::fixtures::*;

type Triangle = [Vec3; 3];

fn terrain(size: UVec2, relief: f32) -> Terrain {
    let scale = Scale { spacing: DVec2::new(10.0, 15.0), height_unit: 0.5, height_offset: -40.0 };
    Terrain::new(hills(size, 0.0, relief), scale).unwrap()
}

fn write(terrain: &Terrain, format: MeshFormat, options: &MeshOptions) -> (Vec<u8>, WrittenMesh) {
    let folder = tempfile::tempdir().unwrap();
    let written = formats::write_mesh(&folder.path().join("out"), format, terrain, options).unwrap();
    (std::fs::read(folder.path().join("out")).unwrap(), written)
}

fn vector(bytes: &[u8]) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(bytes.as_chunks().0[axis])))
}

fn read_glb(file: &[u8]) -> Vec<Triangle> {
    let word = |at: usize| u32::from_le_bytes(file[at..].as_chunks().0[0]) as usize;
    assert_eq!((&file[..4], word(8)), (&b"glTF"[..], file.len()));
    let json: serde_json::Value = serde_json::from_slice(&file[20..][..word(12)]).unwrap();
    let number = |pointer| json.pointer(pointer).unwrap().as_u64().unwrap() as usize;
    let binary = 28 + word(12);
    let stride = number("/bufferViews/0/byteStride");
    let corner = |index| {
        vector(&file[binary + stride * word(binary + number("/bufferViews/1/byteOffset") + 4 * index)..])
    };
    (0..number("/accessors/3/count") / 3)
        .map(|triangle| [0, 1, 2].map(|at| corner(3 * triangle + at)))
        .collect()
}

fn read_obj(file: &[u8]) -> Vec<Triangle> {
    let records = |kind| {
        let lines = str::from_utf8(file).unwrap().lines().filter_map(move |line| line.strip_prefix(kind));
        lines.map(|line| <[&str; 3]>::try_from(line.split(' ').collect::<Vec<_>>()).unwrap())
    };
    let positions: Vec<Vec3> =
        records("v ").map(|fields| fields.map(|field| field.parse().unwrap()).into()).collect();
    let corner = |field: &str| positions[field.split('/').next().unwrap().parse::<usize>().unwrap() - 1];
    records("f ").map(|fields| fields.map(corner)).collect()
}

fn read_stl(file: &[u8]) -> Vec<Triangle> {
    assert_eq!(file.len(), 84 + 50 * u32::from_le_bytes(file[80..].as_chunks().0[0]) as usize);
    file[84..].chunks(50).map(|facet| [12, 24, 36].map(|at| vector(&facet[at..]))).collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_sheet_covers_the_map_within_its_error(width in 2..40_u32, height in 2..40_u32, tenths in 0..80_u32) {
let terrain = terrain(UVec2::new(width, height), 300.0);
let max_error = f64::from(tenths) / 10.0;
        let options = MeshOptions { max_error: Some(max_error), ..Default::default() };
        let (file, written) = write(&terrain, MeshFormat::Glb, &options);
        let triangles = read_glb(&file);
        prop_assert_eq!(&triangles, &read_obj(&write(&terrain, MeshFormat::Obj, &options).0));
        prop_assert!(written.triangles == triangles.len() && written.largest_error <= max_error + 1e-9);

        let areas = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).y / 2.0);
        prop_assert!(areas.clone().all(|area| area > 0.0));
        prop_assert_eq!(areas.sum::<f32>(), terrain.bounds().size().xz().element_product() as f32);
        for &[a, b, c] in &triangles {
            for (u, v) in (0..=8).flat_map(|u| (0..=8 - u).map(move |v| (u as f32 / 8.0, v as f32 / 8.0))) {
                let point = (a + (b - a) * u + (c - a) * v).as_dvec3();
                prop_assert!((terrain.height_at(point.xz()).unwrap() - point.y).abs() <= written.largest_error + 1e-3);
            }
        }
    }

    #[test]
    fn a_solid_is_closed_and_within_its_budget(width in 20..40_u32, height in 20..40_u32, budget in 14..500_usize) {
        let terrain = terrain(UVec2::new(width, height), 3000.0);
        let options = MeshOptions { triangles: Some(budget), print_width: Some(80.0), ..Default::default() };
        let triangles = read_stl(&write(&terrain, MeshFormat::Stl, &options).0);
        prop_assert!((budget - 7..=budget).contains(&triangles.len()));

        let corners = triangles.iter().map(|triangle| triangle.map(|corner| corner.to_array().map(f32::to_bits)));
        let edges: HashSet<_> = corners.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        prop_assert_eq!(edges.len(), 3 * triangles.len());
        prop_assert!(edges.iter().all(|&(from, to)| edges.contains(&(to, from))));
        prop_assert!(triangles.iter().map(|&[a, b, c]| a.dot(b.cross(c))).sum::<f32>() > 0.0, "inside out");

        let corners = || triangles.iter().flatten().copied();
let min = corners().reduce(Vec3::min).unwrap();
let max = corners().reduce(Vec3::max).unwrap();
        prop_assert_eq!((min, max.x), (Vec3::ZERO, 80.0));
        // North is +y, so the map's first sample is at the back on the left.
        let top = |y| corners().filter(|corner| corner.x == 0.0 && corner.y == y).map(|corner| corner.z).fold(0.0, f32::max);
        let rise = (terrain.heights()[UVec2::ZERO] - terrain.heights()[UVec2::Y * (height - 1)]) * 0.5;
        prop_assert!((top(max.y) - top(0.0) - rise * 8.0 / (width - 1) as f32).abs() < 1e-3);
    }
}

#[test]
fn flat_land_needs_two_triangles_and_still_prints() {
    let flat = terrain(SIZE, 0.0);
    assert_eq!(write(&flat, MeshFormat::Glb, &MeshOptions::default()).1.triangles, 2);
    let solid = read_stl(&write(&flat, MeshFormat::Stl, &MeshOptions::default()).0);
    assert_eq!(solid.iter().flatten().map(|corner| corner.z).fold(0.0, f32::max), 2.0);
}
