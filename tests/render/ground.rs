//! Materials, the user's layers, and the light.

use std::sync::Arc;
use std::time::Duration;

use drumlin::glam::{DVec2, DVec3, UVec2};
use drumlin::platform::Canvas;
use drumlin::{
    Camera, Detail, Grid, Land, Layer, Light, Look, Mode, Painting, Paints, Renderer, Scale, Settings, Shade,
    Splat, Sun, Terrain, Wait,
};

use crate::command_line::{drumlin, folder, refusal};
use crate::lands::{Kind, RAGGED, above};
use crate::maps::{Sheet, picture};
use crate::stage::{CORE, GLES, MALI400, PI3, VIEWPORT, differing_pixels, on_stage, settings};

#[test]
fn half_metre_squares_are_crisp_at_eye_height_in_every_mode() {
    const SIZE: UVec2 = UVec2::new(640, 360);
    let scale = Scale { spacing: DVec2::splat(30.0), ..Scale::default() };
    let land = Land::from(
        Terrain::new(Grid::from_fn(UVec2::splat(401), |at| 2000.0 + 0.6 * at.x as f32), scale).unwrap(),
    );
    let squares =
        Grid::from_fn(UVec2::splat(256), |at| [if (at.x < 128) == (at.y < 128) { 40 } else { 200 }; 4]);
    let weights = Painting::new(Grid::filled(UVec2::ONE, [255, 0, 0, 0]), &land).unwrap();
    let splat = Splat::new(weights, vec![Layer { picture: squares.into(), size: 1.0 }]).map(Arc::new);
    let eye = above(&land, [0.9317, 0.8813], 1.7);
    let camera = Camera::looking_at(eye, eye + DVec3::new(3.0, -1.0, -5.0), SIZE).clipped_to(&land);
    for driver in [CORE, PI3, MALI400] {
        on_stage(driver, SIZE, |stage| {
            for mode in Mode::ALL.into_iter().filter(|&mode| stage.supports(mode)) {
                let paints = Paints { splat: splat.clone(), ..Paints::default() };
                let mut renderer =
                    Renderer::painted(stage.0.gpu(), &land, paints, settings(mode, Shade::Relief)).unwrap();
                let picture = stage.draw(&mut renderer, &camera).0;
                // The nearest four metres, but for 2.5 cm on each side of an edge.
                for at in (0..SIZE.x).flat_map(|x| (270..SIZE.y).map(move |y| UVec2::new(x, y))) {
                    let (eye, way) = camera.ray_through(at.as_dvec2() + 0.5);
                    let place = 2.0 * land.cast_ray(eye, way).unwrap();
                    if [place.x, place.z].iter().all(|along| (0.05..0.95).contains(&along.fract())) {
                        let is_dark = place.x as u32 % 2 == place.z as u32 % 2;
                        assert!(
                            if is_dark { picture[at][1] < 60 } else { picture[at][1] > 180 },
                            "{mode}: {:?} at {at}",
                            picture[at]
                        );
                    }
                }
            }
        });
    }
}

#[test]
fn weights_and_a_drape_are_repainted_by_region() {
    let land = Kind::Smooth.of(RAGGED);
    let spot = above(&land, [0.5; 2], 0.0);
    let blank = || Painting::new(Grid::filled(UVec2::splat(300), [0; 4]), &land).unwrap();
    let camera = Camera::looking_at(spot + DVec3::Y * 90.0, spot, VIEWPORT).clipped_to(&land);
    let layers = [[250, 0, 0, 255], [0, 0, 250, 255]]
        .map(|colour| Layer { picture: Grid::filled(UVec2::ONE, colour).into(), size: 4.0 });
    on_stage(GLES, VIEWPORT, |stage| {
        for mode in [Mode::Strip, Mode::Adaptive] {
            let splat = Arc::new(Splat::new(blank(), layers.to_vec()).unwrap());
            let marks = Arc::new(blank());
            let paints = Paints { splat: Some(splat.clone()), imagery: Some(marks.clone()), picture: None };
            let new = || {
                Renderer::painted(stage.0.gpu(), &land, paints.clone(), settings(mode, Shade::Relief))
                    .unwrap()
            };
            let mut renderer = new();
            let bare = stage.draw(&mut renderer, &camera).0;
            splat.weights().dab(DVec2::new(spot.x, spot.z), 12.0, [0, 255, 0, 0], 1.0);
            marks.dab(DVec2::new(spot.x + 30.0, spot.z), 12.0, [0, 0, 0, 255], 1.0);
            let painted = stage.draw(&mut renderer, &camera).0;
            let at = |east: f64| {
                painted[camera.pixel_of(above(&land, [0.5 + east / 600.0, 0.5], 0.0)).unwrap().as_uvec2()]
            };
            assert!(
                at(0.0)[2] > 120 && at(0.0)[0] < 20 && at(30.0)[1] < 20,
                "{mode}: {:?}, {:?}",
                at(0.0),
                at(30.0)
            );
            assert!((0..VIEWPORT.y).all(|y| bare.row(y)[..120] == painted.row(y)[..120]), "{mode}");
            assert_eq!(differing_pixels(&painted, &stage.draw(&mut new(), &camera).0, 1), 0, "{mode}");
        }
    });
}

#[test]
fn the_splat_puts_each_layer_in_its_place_and_bad_ones_are_refused() {
    let folder = folder();
    let folder = folder.path();
    Sheet::UTM.write(folder, "a.tif", |_| 5.0);
    image::RgbImage::from_pixel(3, 5, [250, 0, 0].into()).save(folder.join("red,1.png")).unwrap();
    image::RgbImage::from_pixel(4, 4, [0, 0, 250].into()).save(folder.join("blue.png")).unwrap();
    image::RgbImage::from_fn(30, 30, |x, _| [[255, 0, 0], [0, 255, 0], [0; 3]][x as usize / 10].into())
        .save(folder.join("splat.png"))
        .unwrap();
    let view =
        "a.tif --ortho --shade texture --palette grey --window 90x90 --layer red,1.png --layer blue.png,2.5";
    let map = picture(folder, &format!("{view} --splat splat.png"));
    assert_eq!(
        [15, 45, 75].map(|x| map.get_pixel(x, 45).0.map(|channel| channel / 64)),
        [[3, 0, 0], [0, 0, 3], [2; 3]]
    );
    image::GrayImage::from_pixel(1, 1, [255].into()).save(folder.join("mask.png")).unwrap();
    assert!(picture(folder, &format!("{view} --splat mask.png")) == picture(folder, view));
    for (options, code, words) in [
        ("--splat none.png", 1, "cannot read the splat none.png"),
        ("--layer a.tif", 1, "cannot read the layer a.tif"),
        ("--layer blue.png,0", 2, "a size above 0"),
        ("--layer blue.png --layer blue.png --layer blue.png", 1, "four channels"),
        ("--screenshot blue.png --force", 1, "it is being read"),
    ] {
        let message = refusal(&mut drumlin(folder, &format!("{view} --headless {options}")), code);
        assert!(message.contains(words), "{options}: {message}");
    }
}

#[test]
fn layers_hide_the_materials_at_every_distance_and_mix_in_proportion() {
    let folder = folder();
    let folder = folder.path();
    Sheet::UTM.write(folder, "a.tif", |_| 5.0);
    let grey = |name, value: fn(u32) -> u8| {
        image::GrayImage::from_fn(64, 64, |x, _| [value(x)].into()).save(folder.join(name)).unwrap();
    };
    grey("plain.png", |_| 230);
    grey("stripes.png", |x| if x < 32 { 10 } else { 70 });
    image::RgbImage::from_pixel(1, 1, [128, 127, 0].into()).save(folder.join("halves.png")).unwrap();
    let spread = |options: &str| {
        let ground =
            picture(folder, &format!("a.tif --look 0,-89 --window 160x160 --layer plain.png {options}"));
        let greens = || ground.pixels().map(|pixel| pixel[1]);
        greens().max().unwrap() - greens().min().unwrap()
    };
    for above in [2, 60, 300] {
        assert!(spread(&format!("--at 60,15,{above}")) <= 2, "{above} m");
    }
    let mixed = spread("--at 60,15,5 --layer stripes.png --splat halves.png --shade texture");
    assert!(mixed.abs_diff(30) <= 2, "{mixed}");
}

#[test]
fn under_one_percent_of_a_snowfield_is_clipped() {
    let folder = folder();
    // It faces the default sun.
    Sheet::UTM.write(folder.path(), "a.tif", |sample| {
        4000.0 + 9.0 * sample.x + 40.0 * (sample.x / 7.0).sin() * (sample.y / 9.0).cos()
    });
    for (above, sun) in
        [1.7, 300.0].into_iter().flat_map(|above| ["265,30", "265,65", "265,8"].map(|sun| (above, sun)))
    {
        let snow = picture(
            folder.path(),
            &format!(
                "a.tif --palette alpine --at 60,14.98,{above} --look 90,-25 --sun {sun} --window 320x180"
            ),
        );
        let clipped = snow.pixels().filter(|pixel| pixel.0.contains(&255)).count();
        let (darkest, lightest) =
            snow.pixels().fold((255, 0), |(low, high), pixel| (pixel[0].min(low), pixel[0].max(high)));
        assert!(
            clipped < 320 * 180 / 100 && lightest > 215 && lightest - darkest > 15,
            "{above} m, sun {sun}: {clipped}, {darkest} to {lightest}"
        );
    }
}

#[test]
fn a_point_is_in_shadow_as_far_as_a_wall_hides_the_sun() {
    let heights = Grid::from_fn(UVec2::splat(257), |at| if (40..=50).contains(&at.x) { 60.0 } else { 0.0 });
    let land = Land::from(Terrain::new(heights, Scale::default()).unwrap());
    let light = Light::of(&Look { sun: Sun { azimuth: 270.0, elevation: 45.0 }, ..Look::default() });
    let places = [[20.0, 0.0], [45.0, 60.0], [108.0, 0.0], [112.0, 0.0], [80.0, 28.0], [80.0, 32.0]];
    let shaded =
        places.map(|[x, y]| light.is_in_shadow(land.query(Wait::ForDetail), DVec3::new(x, y, 100.0)));
    assert_eq!(shaded, [false, false, true, false, true, false]);
}

#[test]
fn the_sun_has_a_disc_and_haze_goes_by_the_distance_that_is_set() {
    let land = Kind::Flat.of(UVec2::splat(513));
    let eye = above(&land, [0.95, 0.5], 30.0);
    let sun = Sun { azimuth: 270.0, elevation: 20.0 };
    let camera = Camera::looking_at(eye, eye - DVec3::X, VIEWPORT).clipped_to(&land);
    on_stage(GLES, VIEWPORT, |stage| {
        let [clear, hazy] = [1e9, 300.0].map(|distance| {
            let look = Look { sun, haze_distance: Some(distance), detail: false, ..Look::default() };
            stage.draw(&mut stage.renderer(&land, Settings { look, ..Settings::default() }), &camera).0
        });
        let pixel = |point| camera.pixel_of(point).unwrap().as_uvec2();
        let disc = pixel(eye + sun.direction());
        assert!(clear[disc][0] == 255 && clear[disc + UVec2::X * 6][0] < 245);
        let ground = pixel(eye - DVec3::new(300.0, 30.0, 0.0));
        let horizon = 255.0 * Light::of(&Look { sun, ..Look::default() }).horizon.z;
        let half_hidden = f32::from(clear[ground][2]).midpoint(horizon);
        assert!(
            (f32::from(hazy[ground][2]) - half_hidden).abs() < 12.0,
            "{:?} for {half_hidden}",
            hazy[ground]
        );
    });
}

fn under_sun(azimuth: f64) -> Settings {
    let look = Look { sun: Sun { azimuth, elevation: 20.0 }, ..Look::default() };
    // Each frame that must not wait then does one job.
    Settings { look, workers: Some(0), build_time: Duration::ZERO, ..Settings::default() }
}

#[test]
fn a_creeping_sun_leaves_frames_complete_and_a_racing_one_leaves_no_land_behind() {
    let land = Kind::Smooth.of(UVec2::splat(513));
    let camera = Camera::looking_at(above(&land, [0.1, 0.9], 150.0), above(&land, [0.5; 2], 0.0), VIEWPORT)
        .clipped_to(&land);
    on_stage(GLES, VIEWPORT, |stage| {
        for mode in [Mode::Adaptive, Mode::Quadtree] {
            let settings = |azimuth| Settings { mode, ..under_sun(azimuth) };
            let mut renderer = stage.renderer(&land, settings(90.0));
            let (morning, _) = stage.draw(&mut renderer, &camera);
            let mut frame = |azimuth| {
                renderer.set_settings(settings(azimuth)).unwrap();
                stage.0.draw(&mut renderer, &camera, Wait::Never).unwrap().detail
            };
            for step in 0..50 {
                assert_ne!(frame(90.0 + 0.001 * f64::from(step)), Detail::Refining, "{mode}");
            }

            for step in 0..150 {
                frame(270.0 + f64::from(step % 2));
            }
            let racing = stage.0.picture().unwrap();
            let (evening, _) = stage.draw(&mut stage.renderer(&land, settings(270.0)), &camera);
            assert!(differing_pixels(&morning, &evening, 20) > 5000, "{mode}");
            assert!(differing_pixels(&racing, &evening, 20) < 50, "{mode}");

            // Once the sun rests, the picture is that of a fresh start.
            while frame(270.0) == Detail::Refining {}
            assert_eq!(differing_pixels(&stage.0.picture().unwrap(), &evening, 0), 0, "{mode}");
        }
    });
}

#[test]
fn a_sheer_cliff_is_smeared_neither_across_nor_down_whichever_way_it_faces() {
    let folder = folder();
    let folder = folder.path();
    for degrees in [0, 45, 90, 135, 160] {
        let outward = DVec2::from_angle(f64::from(degrees).to_radians());
        // Its cells are 30 m wide, and it falls at 80°.
        Sheet::UTM.write(folder, "a.tif", |sample| {
            1000.0 - (170.0 * (sample - 100.0).dot(outward)).clamp(-900.0, 900.0)
        });
        let eye = 3000.0 + 40.0 * outward;
        let view =
            format!("--camera {},1000,{},3000,1000,3000 --flat --sun 0,90 --window 200x200", eye.x, eye.y);
        let cliff = picture(folder, &format!("a.tif {view}"));
        let [across, down] = [UVec2::X, UVec2::Y].map(|step| {
            let pixels = (50..150).flat_map(|x| (50..150).map(move |y| (x, y)));
            let change = |(x, y)| cliff[(x, y)][1].abs_diff(cliff[(x + 2 * step.x, y + 2 * step.y)][1]);
            pixels.map(change).map(f64::from).sum::<f64>() / 10_000.0
        });
        assert!(across.min(down) > 1.0, "{degrees}°: {across} across, {down} down");
        assert!(across.max(down) < 3.0 * across.min(down), "{degrees}°: {across} across, {down} down");
    }
}
