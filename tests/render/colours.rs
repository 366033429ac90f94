//! Palettes, snow and contours.

use std::fs;

use drumlin::glam::{DVec2, Vec3};
use drumlin::{ColourStop, Mode, Palette, Shade};
use image::RgbImage;
use tempfile::TempDir;

use crate::command_line::{drumlin, folder, refusal, report};
use crate::lands::{Kind, RAGGED, cameras};
use crate::maps::{Sheet, differing, picture, tool};
use crate::stage::{GLES, VIEWPORT, differing_pixels, on_stage, settings};

/// A pixel for each cell.
const FROM_ABOVE: &str = "a.tif --ortho --shade texture --window 200x200";

fn with_map(height: impl Fn(DVec2) -> f64) -> TempDir {
    let folder = folder();
    Sheet::UTM.write(folder.path(), "a.tif", height);
    folder
}

fn snow_in(picture: &RgbImage) -> usize {
    picture.pixels().filter(|pixel| pixel.0.iter().all(|&channel| channel > 215)).count()
}

#[test]
fn real_heights_get_no_snow_and_no_green_unasked_and_keep_their_colours_under_a_crop_or_an_exaggeration() {
    let folder = with_map(|sample| 100.0 + 14.0 * sample.x + 60.0 * (sample.y / 8.0).sin());
    let whole = picture(folder.path(), FROM_ABOVE);
    assert!(snow_in(&whole) == 0 && whole.pixels().all(|pixel| pixel[1] < pixel[0] + 20));
    for palette in ["elevation", "alpine", "desert", "slope"] {
        let [plain, taller] = [1, 4].map(|factor| {
            picture(folder.path(), &format!("{FROM_ABOVE} --palette {palette} --exaggerate {factor}"))
        });
        assert_eq!(differing(&plain, &taller, 2), 0, "{palette}");
    }
    let west = picture(folder.path(), "a.tif --ortho --shade texture --window 50x200 --crop 0,0,51,201");
    assert_eq!(differing(&west, &image::imageops::crop_imm(&whole, 0, 0, 50, 200).to_image(), 2), 0);

    // 1500 m is half way across.
    let snow = |options: &str| snow_in(&picture(folder.path(), &format!("{FROM_ABOVE} {options}")));
    assert!((18_000..22_000).contains(&snow("--snow-line 1500")));
    assert!((18_000..22_000).contains(&snow("--snow-line 1500 --palette alpine --exaggerate 3")));
    assert_eq!(snow("--snow-line none --palette alpine"), 0);
}

#[test]
fn slope_classes_start_at_their_angles() {
    let angles = [28.0, 32.0, 37.0, 42.0, 50_f64];
    let folder = with_map(|sample| {
        (0..sample.x as usize).map(|cell| 30.0 * angles[cell / 40].to_radians().tan()).sum()
    });
    let classes = picture(folder.path(), &format!("{FROM_ABOVE} --palette slope"));
    let colours = [20, 60, 100, 140, 180].map(|x| classes.get_pixel(x, 100).0.map(|channel| channel / 64));
    assert_eq!(colours, [[2, 2, 2], [3, 3, 0], [3, 2, 0], [3, 0, 0], [2, 1, 2]]);
}

#[test]
fn a_table_gives_the_colours_that_gdaldem_does() {
    let folder = with_map(|sample| 100.0 + 14.0 * sample.x);
    let table =
        "# heights\r\n2500 white\r\n50%\t190,185,135\r\nnv 0 0 0 0\r\n\r\n700:240:50:10:255\r\n300  aqua\r\n";
    fs::write(folder.path().join("a.txt"), table).unwrap();
    tool(folder.path(), "gdaldem color-relief -q -of PNG a.tif a.txt truth.png");
    let truth = image::open(folder.path().join("truth.png")).unwrap().into_rgb8();
    let ours = picture(folder.path(), &format!("{FROM_ABOVE} --palette a.txt --exaggerate 2"));
    assert_eq!(differing(&ours, &image::imageops::crop_imm(&truth, 0, 0, 200, 200).to_image(), 6), 0);

    for (table, words) in [
        ("", "has no colours"),
        ("0 red\n100 1 2", "line 2"),
        ("0 300 0 0", "line 1"),
        ("high red", "line 1"),
    ] {
        fs::write(folder.path().join("a.txt"), table).unwrap();
        assert!(
            refusal(&mut drumlin(folder.path(), "a.tif --headless --palette a.txt"), 1).contains(words),
            "{table}"
        );
    }
    assert!(
        refusal(&mut drumlin(folder.path(), "a.tif --headless --palette alpen"), 1)
            .contains("alpine, desert")
    );
}

#[test]
fn contours_are_thin_and_at_their_heights_from_near_and_far_and_do_not_fill_a_plain() {
    // 1,000 m at the middle, and a plain at 1,200 m in the east.
    let folder = with_map(|sample| (1000.0 + 5.0 * (sample.x - 100.0)).min(1200.0));
    for (above, mode) in [
        (60, "adaptive"),
        (600, "tiles --emulate mali400"),
        (5000, "adaptive --exaggerate 3"),
        (5000, "strip"),
    ] {
        let view = format!(
            "a.tif --ortho --at 60,15,{above} --shade texture --palette grey --window 400x400 --contours 100 --mode {mode}"
        );
        let map = picture(folder.path(), &view);
        let inked = Vec::from_iter((0..400).filter(|&x| map.get_pixel(x, 200)[2] < 150).map(f64::from));
        // They are 600 m apart.
        let apart = 600.0 / (2.0 * f64::from(above) * 30_f64.to_radians().tan() / 400.0);
        let lines = Vec::from_iter(
            (-5..=2).map(|line| 199.5 + f64::from(line) * apart).filter(|&x| x > 0.0 && x < 400.0),
        );
        // At the nearest, the 0.1% by which a line is raised shows.
        let reach = 2.5 + 0.0075 * apart;
        // The last is the plain's edge, which may have a line or not.
        assert!(
            lines
                .iter()
                .filter(|&&x| x < 200.0 + apart)
                .all(|line| inked.iter().any(|x| (x - line).abs() < reach)),
            "{view}: {inked:?}"
        );
        assert!(inked.iter().all(|x| lines.iter().any(|line| (x - line).abs() < reach)), "{view}: {inked:?}");
    }
}

#[test]
fn the_tables_of_qgis_and_gmt_give_their_colours() {
    let folder = with_map(|sample| 10.0 * sample.x);
    let qgis = "# QGIS\nINTERPOLATION:DISCRETE\n500,0,0,255,255,<= 500\n1500,0,255,0,255,500 - 1500\ninf,255,0,0,255,> 1500\n";
    let gmt = "# COLOR_MODEL = RGB\n0 0 0 255 500 0 0 255\n500 0/255/0 1500 0/255/0\n1500 0 0 0 1550 255 0 0\nB 0 0 0\nF 9 9 9\nN 1 1 1\n";
    for table in [qgis, gmt] {
        fs::write(folder.path().join("a.txt"), table).unwrap();
        let map = picture(folder.path(), &format!("{FROM_ABOVE} --palette a.txt"));
        let colours = [45, 55, 145, 160].map(|x| map.get_pixel(x, 100).0);
        assert_eq!(colours, [[0, 0, 255], [0, 255, 0], [0, 255, 0], [255, 0, 0]], "{table}");
    }
}

#[test]
fn contours_keep_their_place_on_a_plain_and_keep_out_of_voids() {
    // It falls by 1 in 50, with swells that are small beside a pixel.
    let plain = |sample: DVec2| 103.0 + 0.6 * sample.x + 4.0 * (sample.y / 7.0).sin();
    let folder = with_map(|sample| if sample.min_element() > 120.0 { f64::NAN } else { plain(sample) });
    let view = format!("{FROM_ABOVE} --contours 20 --palette grey");
    let [map, exact] = [1, 0].map(|error| picture(folder.path(), &format!("{view} --error {error}")));
    let inked = |picture: &RgbImage| {
        let inked = picture.enumerate_pixels().filter(|(.., pixel)| pixel[2] < 140);
        Vec::from_iter(inked.map(|(x, y, _)| DVec2::new(x.into(), y.into())))
    };
    let drawn = inked(&map);
    let truly = inked(&exact);
    assert!(drawn.len() > 500 && drawn.iter().all(|pixel| pixel.min_element() < 123.0));
    assert!(drawn.iter().all(|pixel| truly.iter().any(|other| other.distance(*pixel) < 2.5)));
}

#[test]
fn contours_on_mountains_take_few_triangles_for_each_pixel() {
    let view = "noise:1:1025 --ortho --contours 20 --screenshot a.png";
    let triangles = report(folder().path(), view)["triangles"].as_u64().unwrap();
    // The map is 90 pixels wide. The accuracy that a plain needs would take over 100,000.
    assert!(triangles < 5 * 90 * 90, "{triangles}");
}

#[test]
fn a_renderer_draws_its_own_table_as_a_constant_one_and_takes_another_at_any_time() {
    const FIRE: &[ColourStop] =
        &[ColourStop { height: 850.0, colour: Vec3::X }, ColourStop { height: 950.0, colour: Vec3::Y }];
    const ICE: &[ColourStop] =
        &[ColourStop { height: 850.0, colour: Vec3::Z }, ColourStop { height: 950.0, colour: Vec3::ONE }];
    let land = Kind::Smooth.of(RAGGED);
    let (_, camera) = cameras(&land, VIEWPORT)[0];
    on_stage(GLES, VIEWPORT, |stage| {
        for mode in [Mode::Strip, Mode::Adaptive] {
            let renderer_with = |palette| {
                let mut settings = settings(mode, Shade::Relief);
                settings.look.palette = Some(palette);
                stage.renderer(&land, settings)
            };
            let mut owner = renderer_with(Palette::OwnedTable);
            let (mut before, _) = stage.draw(&mut owner, &camera);
            for table in [FIRE, ICE] {
                owner.set_colour_table(table.to_vec()).unwrap();
                let (owned, _) = stage.draw(&mut owner, &camera);
                let (constant, _) = stage.draw(&mut renderer_with(Palette::Table(table)), &camera);
                assert_eq!(differing_pixels(&owned, &constant, 0), 0, "{mode:?}");
                assert!(differing_pixels(&owned, &before, 10) > 1000, "{mode:?}");
                before = owned;
            }
            assert!(owner.set_colour_table([FIRE[1], FIRE[0]]).is_err());
        }
    });
}
