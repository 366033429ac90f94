//! ESRI ASCII and XYZ, as people save them.

use drumlin::Grid;
use drumlin::formats::{self, HeightOptions, ReadOptions};
use drumlin::glam::{DVec2, UVec2};

use crate::fixtures::*;

const IN_METRES: DVec2 = DVec2::new(500_000.0, 4_000_000.0);

fn land() -> Grid<f32> {
    mapped(&hills(UVec2::new(6, 5), -400.0, 9000.0), |value| value / 4.0)
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn without_line(text: &str, number: usize) -> String {
    (1..).zip(text.split_inclusive('\n')).filter(|&(at, _)| at != number).map(|(_, line)| line).collect()
}

#[test]
fn every_way_of_saving_reads_the_same() {
    for (name, clean) in [("a.asc", asc(&land())), ("a.xyz", xyz(&land(), IN_METRES, 2.5))] {
        let variants = [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', "\n\n  \n"),
            clean.trim_end().to_uppercase(),
            format!("\u{feff}{clean}\x1a"),
            format!("Survey of 2020\n# by drone\n{clean}# the end\n"),
            clean.replace(' ', "\t"),
            clean.replace(' ', ","),
            clean.replace(' ', " , "),
            clean.replace('.', ","),
            clean.replace('.', ",").replace(' ', ";").replace('\n', ";;\n"),
            each_line(&clean, |line| format!("\"{}\"", line.replace('.', ",").replace(' ', "\",\""))),
        ];
        let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for file in variants.map(String::into_bytes).into_iter().chain([utf16]) {
            for map in [read(name, &file), read("a.TXT", &file)] {
                assert_samples(&map, &land());
                assert_spacing(&map, 2.5, 2.5);
            }
        }
    }
}

#[test]
fn esri_headers_vary() {
    let map = read(
        "a.grd",
        "NROWS 2\nNCOLS 2\nXLLCENTER 900\nYLLCENTER 0\nDX 3\nDY 4\nnodata_value 7\n1 7 3\n-999",
    );
    assert_samples(&map, &Grid::new(UVec2::splat(2), vec![1.0, f32::NAN, 3.0, -999.0]).unwrap());
    assert_spacing(&map, 3.0, 4.0);
    assert_eq!(read("a.asc", asc(&mapped(&land(), |_| -9999.0))).voids, 30);
}

#[test]
fn faults_in_a_grid_name_their_line() {
    let header = "ncols 2\r\nnrows 3\r\nxllcorner 0\r\nyllcorner 0\r\ncellsize 5\r\n";
    assert_refused("a.asc", format!("{header}1 2\n3 x4\n5 6"), &["line 7", "\"x4\""]);
    assert_refused("a.asc", format!("{header}1 2\n3\n5 6"), &["line 7", "5 in all"]);
    assert_refused("a.asc", format!("{header}1 2\n3 4\n5 6\n7 8"), &["line 9", "8 in all"]);
    assert_refused("a.asc", format!("{header}1 2\n3 1,234\n5 6"), &["line 7", "thousands"]);
    assert_refused("a.asc", format!("{header}1 2,5\n3 1.234\n5 6"), &["line 6", "thousands"]);
    assert_refused("a.asc", format!("{header}void 4\n1 2\n3 4\n5 6"), &["line 6", "keyword"]);
    assert_refused("a.asc", header.replace('5', "0"), &["line 5", "cellsize"]);
    assert_refused("a.asc", without_line(header, 5), &["no cellsize"]);
}

#[test]
fn points_come_in_any_order_and_under_any_names() {
    let clean = xyz(&land(), IN_METRES, 2.5);
    let mut lines: Vec<&str> = clean.lines().collect();
    assert_samples(&read("a.xyz", lines.iter().rev().copied().collect::<Vec<_>>().join("\n")), &land());
    lines.sort_by_key(|line| line.rsplit(' ').next());
    assert_samples(&read("a.xyz", format!("X Y Z\n{}", lines.join("\n"))), &land());

    let north_first = each_line(&clean, |line| {
        let fields: Vec<&str> = line.split(' ').collect();
        format!("p7,{},{},{}", fields[1], fields[0], fields[2])
    });
    for names in ["id,Northing (m),Easting (m),Elevation (m)", "# id,y,x,z"] {
        assert_samples(&read("a.csv", format!("{names}\n{north_first}")), &land());
    }
}

#[test]
fn a_missing_point_is_void_but_a_bad_one_is_refused() {
    let clean = xyz(&land(), IN_METRES, 2.5);
    let mut holed = land();
    holed[UVec2::new(2, 1)] = f32::NAN;
    assert_samples(&read("a.xyz", without_line(&clean, 9)), &holed);

    assert_refused("a.xyz", without_line(&clean, 30), &["line 29", "cut off"]);
    assert_refused("a.xyz", format!("{clean}500000 4000000 1"), &["line 31", "another height"]);
    assert_refused("a.xyz", format!("{clean}500001.1 4000000 1"), &["line 31", "off the grid"]);
    assert_refused("a.xyz", format!("{clean}500000 4000000"), &["line 31", "2 values"]);
    assert_refused("a.csv", format!("x y z\n#REF! 4000000 1\n{clean}"), &["line 2", "#REF!"]);
    assert_refused(
        "a.xyz",
        (0..99).map(|at| format!("{at} {} 5\n", at * 37 % 99)).collect::<String>(),
        &["gdal_grid"],
    );
}

#[test]
fn with_no_projection_the_step_tells_degrees_from_metres() {
    let map = |latitude, step| read("a.xyz", xyz(&land(), DVec2::new(10.0, latitude), step));
    assert_spacing(&map(60.002, 0.001), 55.8, 111.412);
    // Printed to six places, these steps are uneven.
    assert_samples(&map(60.0, 1.0 / 1200.0), &land());
    assert_spacing(&map(60.0, 2.0), 2.0, 2.0);
    assert_spacing(&map(600.0, 0.5), 0.5, 0.5);
    assert_refused("a.xyz", xyz(&land(), DVec2::new(40.0, -105.0), 0.001), &["lat lon z"]);
    for step in [0.01, 0.5, 1.0] {
        assert_eq!(map(61.0, step).spacing(), None);
    }
    let guesses = map(61.0, 0.5).scale(&HeightOptions::default()).1;
    assert!(
        guesses[0].flag.starts_with("--spacing 27900,55706.1 if the coordinates are degrees"),
        "{guesses:?}"
    );
}

#[test]
fn a_prj_file_settles_the_units() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.xyz");
    std::fs::write(&path, xyz(&land(), DVec2::new(10.0, 61.0), 0.5)).unwrap();
    let map = |projection: &str| {
        std::fs::write(path.with_extension("prj"), projection).unwrap();
        formats::read(&path, &ReadOptions::default()).unwrap()
    };
    assert_spacing(&map(r#"GEOGCS["GCS_WGS_1984",UNIT["Degree",0.01745]]"#), 27900.0, 55706.0);
    assert_spacing(&map("Projection UTM\r\nZunits NO\r\nUnits METERS\r\n"), 0.5, 0.5);
    let compound =
        map(r#"PROJCS["a",GEOGCS["b",UNIT["Degree",0.01745]],UNIT["m",1]],VERTCS["c",UNIT["ft",0.3048]]"#);
    assert_spacing(&compound, 0.5, 0.5);
    assert_eq!(compound.scale(&HeightOptions::default()).0.height_unit, 0.3048);
}
