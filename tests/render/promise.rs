//! The error promise: no drawn point is further than `error` pixels from the full-resolution surface, and no
//! background shows through it.

use std::sync::Arc;

use drumlin::formats::{self, Origin, Precision};
use drumlin::glam::UVec2;
use drumlin::platform::Driver;
use drumlin::{Api, Brush, Detail, Land, Mode, Region, Settings, Shade, Source, Tool};

use crate::lands::{Kind, RAGGED, cameras, on_planet};
use crate::oracle::{DEPTH_RESOLUTION, OUTLINE_RESOLUTION, Reference, surface_offset};
use crate::remote::SamplesOnly;
use crate::stage::{CORE, GL, GLES, LOD_MODES, MALI400, PI3, VIEWPORT, on_stage, settings};

fn holds_on(kind: Kind, size: UVec2, drivers: &[Driver], errors: &[f64]) {
    let terrain = kind.of(size);
    holds(&terrain, &terrain, &LOD_MODES, drivers, errors);
}

/// `terrain` is the same as `drawn`, in memory.
pub fn holds(drawn: &Land, terrain: &Land, modes: &[Mode], drivers: &[Driver], errors: &[f64]) {
    let cameras = cameras(terrain, VIEWPORT);
    let references = Reference::render(terrain, &cameras);
    for &driver in drivers {
        on_stage(driver, VIEWPORT, |stage| {
            for mode in modes.iter().copied().filter(|&mode| stage.supports(mode)) {
                let mut renderer = stage.renderer(drawn, settings(mode, Shade::Mask));
                for &error in errors {
                    renderer.set_settings(Settings { error, ..renderer.settings() }).unwrap();
                    for ((name, camera), reference) in cameras.iter().zip(&references) {
                        let case =
                            format!("{mode} on {}, {name}, error {error}, {driver:?}", terrain.cells() + 1);
                        let (mask, stats) = stage.draw(&mut renderer, camera);
                        assert_eq!(stats.detail, Detail::Error(error), "{case}");
                        assert_eq!(reference.holes(&mask, error), 0, "{case}");
                        let outline = reference.outline_offset(&mask);
                        assert!(
                            outline <= error + OUTLINE_RESOLUTION,
                            "the outline is {outline} px off: {case}"
                        );
                        if driver.api != Some(Api::Gles) {
                            let surface =
                                surface_offset(terrain, camera, &stage.depths(&mut renderer, camera));
                            assert!(
                                surface <= error + DEPTH_RESOLUTION,
                                "the surface is {surface} px off: {case}"
                            );
                        }
                    }
                }
            }
        });
    }
}

const EVERY_DEVICE: [Driver; 4] = [GL, GLES, PI3, MALI400];

/// The land drops by a ninth of its diagonal from corner to corner.
#[test]
fn on_a_small_planet() {
    for kind in [Kind::Flat, Kind::Smooth] {
        let land = on_planet(kind.of(RAGGED), 4000.0);
        holds(&land, &land, &LOD_MODES, &[GLES], &[0.5, 2.0]);
    }
}

#[test]
fn on_smooth_land() {
    holds_on(Kind::Smooth, RAGGED, &EVERY_DEVICE, &[1.0, 4.0]);
}

#[test]
fn on_cliffs() {
    holds_on(Kind::Cliffs, RAGGED, &EVERY_DEVICE, &[1.0, 4.0]);
}

#[test]
fn on_spikes() {
    holds_on(Kind::Spikes, RAGGED, &EVERY_DEVICE, &[1.0, 4.0]);
}

#[test]
fn with_no_error_allowed() {
    holds_on(Kind::Cliffs, UVec2::new(150, 131), &[CORE], &[0.0]);
}

#[test]
fn on_small_and_flat_maps() {
    for (kind, size) in [(Kind::Smooth, [2, 2]), (Kind::Cliffs, [17, 130]), (Kind::Flat, [257, 257])] {
        holds_on(kind, size.into(), &[CORE], &[1.0]);
    }
}

#[test]
fn on_large_maps() {
    for size in [[1024, 1024], [738, 919]] {
        holds_on(Kind::Smooth, size.into(), &[GL], &[1.0]);
    }
}

/// Longer than a Pi's largest texture, and than the largest patch that is read at full resolution.
#[test]
fn on_long_maps() {
    for size in [[3, 5000], [2300, 70]] {
        holds_on(Kind::Smooth, size.into(), &[Driver { api: Some(Api::Gl), ..PI3 }], &[1.0]);
    }
}

/// Its patches have slack, and its edges narrow cells.
#[test]
fn on_generated_land_and_its_drum_file_before_and_after_an_edit() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.drum");
    let (read, heights, progress) = Default::default();
    let generated = formats::open_land("noise:3:1302".as_ref(), &read, &heights).unwrap().land;
    formats::write_drum(
        &file,
        &Origin::default().edited_map(&generated),
        &heights,
        Precision::Exact,
        &progress,
    )
    .unwrap();
    let drum = formats::open_land(&file, &read, &heights).unwrap().land;
    let whole = Region { first: UVec2::ZERO, last: generated.cells() };
    let in_memory =
        || Land::from(drumlin::Terrain::new(drum.samples(whole, 1).unwrap(), drum.scale()).unwrap());
    for land in [&generated, &drum] {
        assert!(land.is_streamed() && land.patch(whole).unwrap().slack > 1.0);
        holds(land, &in_memory(), &[Mode::Adaptive], &[GL], &[1.0]);
    }
    // So thin that it falls between the samples of every coarse patch.
    drum.sculpt(&Brush {
        centre: [12.0 * 651.0, 12.0 * 647.0].into(),
        radius: 10.0,
        tool: Tool::Raise(2500.0),
    })
    .unwrap();
    holds(&drum, &in_memory(), &[Mode::Adaptive], &[GL], &[1.0]);
}

#[test]
fn on_a_source_that_gives_only_samples() {
    for size in [[700, 600], [2300, 70]] {
        let terrain = Kind::Spikes.of(size.into());
        let drawn = Land::streamed(Arc::new(SamplesOnly(terrain.clone()))).unwrap();
        holds(&drawn, &terrain, &[Mode::Adaptive], &[GL], &[1.0]);
    }
}

#[test]
fn under_a_tight_budget_the_error_that_is_reported_holds() {
    let terrain = Kind::Cliffs.of(UVec2::new(738, 600));
    let cameras = cameras(&terrain, VIEWPORT);
    let references = Reference::render(&terrain, &cameras);
    on_stage(GL, VIEWPORT, |stage| {
        for (mode, kilobytes) in
            [(Mode::Adaptive, 250), (Mode::Adaptive, 700), (Mode::Quadtree, 150), (Mode::Tiles, 1500)]
        {
            let tight =
                Settings { error: 0.0, gpu_budget: Some(kilobytes << 10), ..settings(mode, Shade::Mask) };
            let mut renderer = stage.renderer(&terrain, tight);
            let mut most = 0.0_f64;
            for ((name, camera), reference) in cameras.iter().zip(&references) {
                let (mask, stats) = stage.draw(&mut renderer, camera);
                let error = stats.detail.error().unwrap();
                let case = format!("{mode} in {kilobytes} KB, {name}, error {error}");
                assert!(reference.outline_offset(&mask) <= error + OUTLINE_RESOLUTION, "{case}");
                assert!(
                    surface_offset(&terrain, camera, &stage.depths(&mut renderer, camera))
                        <= error + DEPTH_RESOLUTION,
                    "{case}"
                );
                most = most.max(error);
            }
            assert!(most > 1.0, "{mode} in {kilobytes} KB has an error of {most}");
        }
    });
}

#[test]
fn the_measures_catch_a_mesh_that_is_too_coarse() {
    let terrain = Kind::Smooth.of(RAGGED);
    let low = &cameras(&terrain, VIEWPORT)[1..2];
    let reference = &Reference::render(&terrain, low)[0];
    let camera = &low[0].1;
    on_stage(GL, VIEWPORT, |stage| {
        let mut coarse =
            stage.renderer(&terrain, Settings { error: 8.0, ..settings(Mode::Quadtree, Shade::Mask) });
        let (mask, _) = stage.draw(&mut coarse, camera);
        assert!(reference.outline_offset(&mask) > 1.0 + OUTLINE_RESOLUTION);
        assert!(reference.holes(&mask, 0.0) > 0);
        assert!(surface_offset(&terrain, camera, &stage.depths(&mut coarse, camera)) > 2.0);
    });
}
