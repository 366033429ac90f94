//! Every report says what was run.

use std::fs;

use serde_json::json;

use crate::command_line::{folder, printed, report};

const RUNS: [&str; 2] = ["map.raw --frames 1", "bench map.raw --frames 1 --rounds 1"];
const OPTIONS: &str =
    "--mode strip --emulate pi3 --msaa 3 --shade lod --gpu-budget 20 --sun 10,20 --no-detail";

#[test]
fn the_json_has_the_map_the_options_and_what_came_of_them() {
    let folder = folder();
    for run in RUNS {
        let conditions = &report(folder.path(), &format!("{run} {OPTIONS} --error 2.0"))["conditions"];
        let expected = json!({
            "version": env!("CARGO_PKG_VERSION"), "terrain": "map.raw", "samples": [33, 33], "window": [160, 90],
            "display": "headless", "emulate": "pi3", "msaa": 4, "gpu_budget": 20.0, "shade": "lod", "sun": "10,20",
            "no_detail": true, "error": 2, "flat": null, "json": null,
        });
        for (name, value) in expected.as_object().unwrap() {
            assert_eq!(&conditions[name], value, "{name} of {run}");
        }
        assert!(conditions["cores"].as_u64() >= Some(1) && conditions["throttling"].is_array());
    }
}

#[test]
fn the_text_and_the_chart_have_them_too() {
    let folder = folder();
    let [frames, bench] = RUNS.map(|run| format!("{run} {OPTIONS} --headless --window 160x90"));
    let texts = [
        printed(folder.path(), &frames),
        printed(folder.path(), &format!("{bench} --chart a.svg")),
        fs::read_to_string(folder.path().join("a.svg")).unwrap(),
    ];
    let version = concat!("drumlin ", env!("CARGO_PKG_VERSION"));
    for text in texts {
        for words in [version, "map.raw, 33x33", "emulating pi3", "4x MSAA", "--shade lod", "budget 20 MB"] {
            assert!(text.contains(words), "no {words} in {text}");
        }
    }
}

#[test]
fn a_repeated_option_keeps_its_values_apart() {
    let folder = folder();
    for name in ["a.png", "b.png"] {
        image::RgbImage::new(4, 4).save(folder.path().join(name)).unwrap();
    }
    let conditions =
        &report(folder.path(), "map.raw --frames 1 --layer ./a.png,4 --layer b.png")["conditions"];
    assert_eq!(conditions["layer"], json!(["a.png,4", "b.png"]));
}

#[test]
fn a_file_is_known_by_its_name_and_contents_and_not_by_its_folder() {
    let here = folder();
    let there = folder();
    let conditions = |folder: &tempfile::TempDir, pose: &str| {
        let path = folder.path().join("path.txt");
        fs::write(&path, pose).unwrap();
        let map = folder.path().join("map.raw");
        let mut report =
            report(here.path(), &format!("{} --frames 1 --path {}", map.display(), path.display()));
        let conditions = report["conditions"].take();
        assert!(!conditions.to_string().contains(folder.path().to_str().unwrap()), "{conditions}");
        [conditions["path"].clone(), conditions["input_checksum"].clone()]
    };
    let first = conditions(&here, "0 40 70 16 0 16");
    assert_eq!(first[0], "path.txt");
    assert_eq!(conditions(&there, "0 40 70 16 0 16"), first);
    assert_ne!(conditions(&there, "0 50 70 16 0 16"), first);
}
