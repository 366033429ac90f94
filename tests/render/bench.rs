//! `drumlin bench`.

use std::fs;

use serde_json::Value;

use crate::command_line::{drumlin, folder, report};

#[test]
fn each_mode_gets_a_row_on_the_same_flight_with_its_quality() {
    let folder = folder();
    let results =
        report(folder.path(), "bench map.raw --frames 3 --rounds 2 --step 8 --api core --csv frames.csv");
    let rows = results["results"].as_array().unwrap();
    let names: Vec<_> = rows.iter().map(|row| row["mode"].as_str().unwrap()).collect();
    assert_eq!(names.join(" "), "arrays triangles strip tiles geomip geomip quadtree adaptive");
    assert!(rows[0]["unsupported"].as_str().unwrap().contains("core profile"));
    assert_eq!(
        [&rows[4]["instancing"], &rows[5]["instancing"], &rows[1]["relative_speed"]],
        [&Value::from(true), &false.into(), &1.0.into()]
    );
    assert!(
        rows[1..]
            .iter()
            .all(|row| row["frames"] == 3 && row["rounds"] == 2 && row["fps"].as_f64() > Some(0.0))
    );
    assert!(results["warnings"].to_string().contains("different steps"));

    let csv = fs::read_to_string(folder.path().join("frames.csv")).unwrap();
    assert_eq!(csv.lines().count(), 1 + 7 * 2 * 3);
    assert!(csv.lines().all(|line| line.split(',').count() == 9));
}

#[test]
fn the_skyline_error_tells_a_coarse_mesh_from_a_fine_one() {
    let folder = folder();
    let skylines = |options: &str| -> Vec<f64> {
        let results = report(
            folder.path(),
            &format!(
                "bench map.raw --frames 1 --rounds 1 --camera 16,3,50,16,3,0 --mode strip,adaptive {options}"
            ),
        );
        results["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["skyline_error_px"].as_f64().unwrap())
            .collect()
    };
    assert!(skylines("--step 1 --error 0").iter().all(|&pixels| pixels < 0.1));
    assert!(skylines("--step 32")[0] > 2.0);
}

#[cfg(unix)]
#[test]
fn with_no_display_it_prints_a_table_and_a_files_name_stays_text_in_the_chart() {
    let folder = folder();
    fs::rename(folder.path().join("map.raw"), folder.path().join("<b>&\u{1}.raw")).unwrap();
    let arguments = "bench <b>&\u{1}.raw --frames 2 --rounds 1 --window 160x90 --emulate pi3 --mode geomip --chart speed.svg";
    let run = drumlin(folder.path(), arguments).assert().success();
    let table = String::from_utf8_lossy(&run.get_output().stdout).into_owned();
    assert!(
        table.contains("unsupported: the device has no instancing") && table.contains("skyline"),
        "{table}"
    );
    let chart = fs::read_to_string(folder.path().join("speed.svg")).unwrap();
    assert!(
        chart.contains(r"&lt;b&gt;&amp;\u{1}.raw") && chart.contains("geomip (no instancing)"),
        "{chart}"
    );
}
