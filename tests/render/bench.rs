//! `drumlin bench`.

use std::fs;

use serde_json::{Value, json};

use crate::command_line::{drumlin, folder, printed, refusal, report};

#[test]
fn each_mode_gets_a_row_on_the_same_flight_with_its_quality() {
    let folder = folder();
    let results =
        report(folder.path(), "bench map.raw --frames 3 --rounds 2 --step 8 --api core --csv frames.csv");
    let rows = results["results"].as_array().unwrap();
    let names: Vec<_> = rows.iter().map(|row| row["mode"].as_str().unwrap()).collect();
    assert_eq!(names.join(" "), "arrays triangles triangles strip tiles geomip geomip quadtree adaptive");
    assert!(rows[0]["unsupported"].as_str().unwrap().contains("core profile"));
    assert_eq!(
        [&rows[5]["instancing"], &rows[6]["instancing"], &rows[1]["relative_speed"]],
        [&Value::from(true), &false.into(), &1.0.into()]
    );
    assert!(
        rows[1..]
            .iter()
            .all(|row| row["frames"] == 3 && row["rounds"] == 2 && row["fps"].as_f64() > Some(0.0))
    );
    assert!(results["warnings"].to_string().contains("different steps"));
    assert!(rows.iter().enumerate().all(|(number, row)| row["indexed"] == (number == 2)));
    assert!(
        rows[2]["triangles"] == rows[1]["triangles"]
            && rows[2]["gpu_bytes"].as_u64() < rows[1]["gpu_bytes"].as_u64()
    );

    let csv = fs::read_to_string(folder.path().join("frames.csv")).unwrap();
    assert_eq!(csv.lines().count(), 1 + 8 * 2 * 3);
    assert!(csv.lines().all(|line| line.split(',').count() == 11));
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

#[test]
fn a_percentile_is_printed_only_if_there_are_frames_enough() {
    let folder = folder();
    for (command, frames_a_run) in [("bench map.raw --rounds 2", 2), ("map.raw", 1)] {
        let percentiles = [18, 20, 100].map(|frames| {
            let options =
                format!("--mode strip --shade mask --window 64x36 --frames {}", frames / frames_a_run);
            let text = printed(folder.path(), &format!("{command} --headless {options}"));
            ["p50", "p95", "p99"].into_iter().filter(|name| text.contains(name)).count()
        });
        assert_eq!(percentiles, [1, 2, 3], "{command}");
    }
}

#[test]
fn a_sweep_times_four_ways_at_each_size_up_to_what_fits() {
    let folder = folder();
    let sweep =
        report(folder.path(), "bench map.raw --sweep --gpu-budget 8 --frames 1 --rounds 1 --chart sweep.svg");
    assert_eq!(sweep["conditions"]["shade"], "texture");
    let heats: Vec<&[Value]> = sweep["results"].as_array().unwrap().chunks(4).collect();
    for heat in &heats {
        let ways: Vec<Value> = heat.iter().map(|row| json!([row["mode"], row["indexed"]])).collect();
        let expected =
            json!([["arrays", false], ["triangles", false], ["triangles", true], ["strip", false]]);
        assert_eq!(json!(ways), expected);
        assert!(
            heat.iter()
                .all(|row| row["triangles"] == heat[0]["triangles"] && row["fps"].as_f64() > Some(0.0))
        );
        assert_eq!(heat[1]["relative_speed"], 1.0);
    }
    let sizes: Vec<u64> = heats.iter().map(|heat| heat[0]["triangles"].as_u64().unwrap()).collect();
    assert!(sizes.len() >= 5 && sizes[0] == 2048 && sizes.is_sorted(), "{sizes:?}");
    let fullest = heats.last().unwrap()[1]["gpu_bytes"].as_f64().unwrap() / f64::from(8 << 20);
    assert!((0.8..=1.0).contains(&fullest), "{fullest}");

    // Each of two plots has a dot for each result.
    let chart = fs::read_to_string(folder.path().join("sweep.svg")).unwrap();
    assert_eq!(chart.matches("<circle").count(), 2 * 4 * sizes.len());
    let message = refusal(&mut drumlin(folder.path(), "bench map.raw --sweep --mode strip,tiles"), 1);
    assert!(message.contains("tiles chooses its own"), "{message}");
}

#[test]
fn the_standard_is_the_same_work_on_any_device_and_takes_no_option_that_would_change_it() {
    let folder = folder();
    // These are version 1's. If the first four change, so has the workload, and it needs a new version.
    let triangles = [130_050, 130_050, 130_050, 453_836];
    let work = ["--emulate pi3", "--api core"].map(|device| {
        let standard: Value =
            serde_json::from_str(&printed(folder.path(), &format!("bench --standard --json {device}")))
                .unwrap();
        let rows = standard["results"].as_array().unwrap();
        assert_eq!((&standard["conditions"]["standard"], rows.len()), (&json!(1), 6));
        assert!(rows.iter().zip(triangles).all(|(row, triangles)| row["triangles"] == triangles));
        assert!(rows.iter().all(|row| row["gpu_bytes"].as_u64() < Some(16 << 20)));
        let rates: f64 = rows.iter().map(|row| 1e3 / row["frame_ms"]["p50"].as_f64().unwrap()).product();
        assert!((standard["score"].as_f64().unwrap() / rates.powf(1.0 / 6.0) - 1.0).abs() < 1e-9);
        let counts = |row: &Value| {
            ["window", "frames", "rounds", "triangles", "draw_calls"].map(|name| row[name].clone())
        };
        rows.iter().map(counts).collect::<Vec<_>>()
    });
    assert_eq!(work[0], work[1]);
    for option in ["map.raw", "--window 64x36", "--error 2", "--msaa 4", "--rounds 1", "--sweep"] {
        let message = refusal(&mut drumlin(folder.path(), &format!("bench --standard {option}")), 2);
        assert!(message.contains("'--standard' cannot be used with"), "{message}");
    }
}
