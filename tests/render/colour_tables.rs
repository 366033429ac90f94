//! Colour tables as GMT and GDAL write them.

use std::fs;

use crate::command_line::{drumlin, folder};
use crate::maps::{Sheet, notices, picture};

const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// A table's name, its text, and its colours at some heights.
type Case<'a> = (&'a str, &'a str, &'a [(i32, [u8; 3])]);

/// On a ramp from -500 to 1,500 m. Names all the tables that are wrong, so that one fault hides no other.
fn assert_colours(cases: &[Case]) {
    let folder = folder();
    let folder = folder.path();
    Sheet::UTM.write(folder, "a.tif", |sample| 10.0 * sample.x - 500.0);
    let mut wrong = Vec::new();
    for &(name, text, colours) in cases {
        fs::write(folder.join(name), text).unwrap();
        let view = format!("a.tif --ortho --shade texture --water none --window 200x200 --palette {name}");
        if drumlin(folder, &format!("{view} --headless")).ok().is_err() {
            wrong.push(format!("{name} is refused"));
            continue;
        }
        let map = picture(folder, &view);
        for &(height, expected) in colours {
            let shown = map.get_pixel(((height + 500) / 10).min(199) as u32, 100).0;
            if (0..3).any(|channel| shown[channel].abs_diff(expected[channel]) > 8) {
                wrong.push(format!("{name} is {shown:?} at {height}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn gmt_may_write_a_colour_in_any_of_its_ways() {
    assert_colours(&[
        (
            "names.cpt",
            "0 green 100 green\n100 Grey50 200 gray50\n200 tan4 300 tan4\n",
            &[(50, GREEN), (150, [127; 3]), (250, [139, 90, 43])],
        ),
        (
            "hex.cpt",
            "0 #ff8000 100 #FF8000@50 L ;low land\n100 40 200 40 # dark\n",
            &[(50, [255, 128, 0]), (150, [40; 3])],
        ),
        ("inks.cpt", "0 100/0/100/0 100 100/0/100/0\n100 240-1-1 200 240-1-1\n", &[(50, GREEN), (150, BLUE)]),
        ("columns.cpt", "#COLOR_MODEL = HSV\n0 0 1 1 1000 240 1 1\n", &[(0, RED), (500, [128, 0, 128])]),
        ("by-hue.cpt", "# COLOR_MODEL = hsv\n0 red 1000 240-1-1\n", &[(500, GREEN), (750, [0, 255, 255])]),
        ("black-ink.cpt", "0 50/0/0/50 1000 50/0/0/50\n", &[(500, [64, 128, 128])]),
        ("greys.cpt", "0 0 500 100\n500 100 1000 200\n", &[(750, [150; 3])]),
        ("makecpt.txt", "0\tblack\t1000\twhite\nB\tblack\nF\twhite\nN\t127.5\n", &[(500, [128; 3])]),
    ]);
}

#[test]
fn a_table_of_gmts_own_kind_is_stretched_round_its_hinge() {
    let halves = "-1 black 0 blue\n0 green 1 white\n";
    assert_colours(&[
        ("unit.cpt", "0 black 1 white\n", &[(-500, BLACK), (500, [128; 3]), (1500, WHITE)]),
        ("range.cpt", "# RANGE = -1000/3000\n0 black 1 white\n", &[(0, [64; 3]), (1000, [128; 3])]),
        ("unsuited.cpt", "# RANGE = 0/12\n0 black 1 white\n", &[(500, [128; 3])]),
        ("hard.cpt", &format!("# HARD_HINGE\n{halves}"), &[(-250, [0, 0, 128]), (20, GREEN), (1500, WHITE)]),
        (
            "earth.cpt",
            &format!("# HARD_HINGE\n# RANGE = -8000/2000\n{halves}"),
            &[(-30, BLUE), (1000, [128, 255, 128])],
        ),
        ("soft.cpt", &format!("# SOFT_HINGE\n{halves}"), &[(480, BLUE), (510, GREEN)]),
        (
            "categories.cpt",
            "0 red\n1 green ;wood\n2 blue\n3 white\n",
            &[(-250, RED), (250, GREEN), (750, BLUE)],
        ),
    ]);
}

#[test]
fn a_table_of_gdaldems_may_colour_voids_and_have_any_name() {
    assert_colours(&[
        ("nan.txt", "NaN 0 0 0 0\n0 255 0 0 255\n1000 0 0 255 255\n", &[(500, [128, 0, 128])]),
        ("ends.cpt", "0 255 0 0\n1000 0 0 255\nB 0 0 0\n", &[(500, [128, 0, 128])]),
        ("percent.cpt", "0% red\n100% blue\n", &[(500, [128, 0, 128])]),
        ("named.cpt", "0 red\n400 blue\n", &[(200, [128, 0, 128])]),
        ("plain.cpt", "0 255 0 0\n1000 0 0 255\n", &[(500, [128, 0, 128])]),
    ]);
}

#[test]
fn a_table_for_other_heights_gets_a_notice() {
    let folder = folder();
    Sheet::UTM.write(folder.path(), "a.tif", |sample| 1000.0 + sample.x);
    for (table, has_notice) in [("-6000 blue\n0 white\n", true), ("0 blue\n2000 white\n", false)] {
        fs::write(folder.path().join("a.txt"), table).unwrap();
        assert_eq!(notices(folder.path(), "a.tif --palette a.txt").contains("one colour"), has_notice);
    }
}
