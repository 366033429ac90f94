//! Real heightmaps, kept outside the project in ../shared/heightmaps with their right answers.

use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;
use drumlin::formats::{self, MeshFormat, MeshOptions};
use serde_json::Value;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/heightmaps");

#[test]
#[ignore = "needs ../shared/heightmaps"]
fn real_files_match_their_expected_values() {
    match_expected_values(Path::new(FOLDER));
}

#[test]
#[ignore = "needs ../shared/cases"]
fn files_of_awkward_kinds_match_their_expected_values() {
    match_expected_values(&Path::new(FOLDER).with_file_name("cases"));
}

fn match_expected_values(folder: &Path) {
    let listed = serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let cases: Vec<(String, Value)> = match listed {
        Value::Object(by_name) => by_name.into_iter().collect(),
        cases => {
            list(&cases).iter().map(|case| (case["file"].as_str().unwrap().into(), case.clone())).collect()
        }
    };
    assert!(!cases.is_empty());
    let mut faults = Vec::new();
    for (file, expected) in &cases {
        let args: Vec<&str> = list(&expected["args"]).iter().map(|arg| arg.as_str().unwrap()).collect();
        // A byte order must also be found unaided.
        let flag_sets = if args.first() == Some(&"--format") { vec![args, vec![]] } else { vec![args] };
        for flags in flag_sets {
            faults.extend(
                compare(&folder.join(file), &flags, expected).iter().map(|fault| format!("{file}: {fault}")),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs ../shared/heightmaps"]
fn a_triangle_budget_is_spent_as_well_as_a_tolerance_would_spend_it() {
    let map = formats::read(&Path::new(FOLDER).join("mackay.tif"), &Default::default()).unwrap();
    let scale = map.scale(&Default::default()).0;
    let terrain = map.into_terrain(scale).unwrap().0;
    let folder = tempfile::tempdir().unwrap();
    let mesh = |max_error, triangles| {
        let options = MeshOptions { max_error, triangles, ..Default::default() };
        formats::write_mesh(&folder.path().join("out"), MeshFormat::Glb, &terrain, &options).unwrap()
    };
    let error = mesh(None, Some(mesh(Some(10.0), None).triangles)).largest_error;
    assert!(error < 11.0, "{error}");
}

fn compare(file: &Path, flags: &[&str], expected: &Value) -> Vec<String> {
    let probes = list(&expected["probes"]).iter().map(|probe| format!("--probe={},{}", probe[0], probe[1]));
    let output = cargo_bin_cmd!("drumlin")
        .args(["info", "--json"])
        .arg(file)
        .args(flags)
        .args(probes)
        .output()
        .unwrap();
    let Ok(found) = serde_json::from_slice::<Value>(&output.stdout) else {
        return vec![String::from_utf8_lossy(&output.stderr).trim().into()];
    };
    let largest =
        ["min", "max"].map(|key| expected[key].as_f64().unwrap().abs()).into_iter().fold(0.0, f64::max);
    /// The answers have five decimals.
    const PRINTED: f64 = 5e-6;
    // JPEG decoders differ.
    let is_jpeg = file.extension().is_some_and(|extension| extension == "jpg");
    let (sample, mean) =
        if is_jpeg { (2.0, 0.5) } else { (largest * 1e-5 + PRINTED, largest * 1e-5 + PRINTED) };

    let exact = ["/width", "/height", "/nodata"].map(|key| (key.to_string(), 0.0));
    let values =
        [("/min", sample), ("/max", sample), ("/mean", mean)].map(|(key, within)| (key.into(), within));
    let spacing = (0..2)
        .map(|axis| (format!("/spacing/{axis}"), expected["spacing"][axis].as_f64().unwrap_or(0.0) * 1e-3));
    let probes = (0..list(&expected["probes"]).len()).map(|index| (format!("/probes/{index}/2"), sample));
    let checks = exact.into_iter().chain(values).chain(spacing).chain(probes);
    checks
        .filter_map(|(key, within)| {
            let [found, expected] =
                [&found, expected].map(|report| report.pointer(&key).and_then(Value::as_f64));
            let agree = found.zip(expected).map_or(found == expected, |(a, b)| (a - b).abs() <= within);
            (!agree).then(|| format!("{key} is {found:?}, not {expected:?}"))
        })
        .collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}
