//! `drumlin bench --compare`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::command_line::{drumlin, folder, printed, refusal, report};

const BENCH: &str = "bench map.raw --frames 1 --rounds 1";

fn save(folder: &Path, name: &str, report: &Value) {
    fs::write(folder.join(name), report.to_string()).unwrap();
}

fn compared(folder: &Path, a: &Value, b: &Value) -> Value {
    save(folder, "a.json", a);
    save(folder, "b.json", b);
    serde_json::from_str(&printed(folder, "bench --compare a.json b.json --json")).unwrap()
}

#[test]
fn it_matches_results_and_names_exactly_the_conditions_that_differ() {
    let folder = folder();
    let a = report(folder.path(), &format!("{BENCH} --mode triangles,adaptive --step 1"));
    let b = report(folder.path(), &format!("{BENCH} --mode triangles,strip --step 2 --msaa 4"));
    let mut comparison = compared(folder.path(), &a, &b);
    let differences = comparison["differences"].as_object_mut().unwrap();
    differences.retain(|name, _| !name.contains("temperature") && name != "throttling");
    let expected = json!({"mode": ["triangles,adaptive", "triangles,strip"], "msaa": [1, 4], "step": [1, 2]});
    assert_eq!(comparison["differences"], expected);

    let fps = |report: &Value, row: usize| 1e3 / report["results"][row]["frame_ms"]["p50"].as_f64().unwrap();
    let results = comparison["results"].as_array().unwrap();
    let names: Vec<&Value> = results.iter().map(|pair| &pair["name"]).collect();
    assert_eq!(names, ["triangles", "triangles (indexed)", "strip", "adaptive"]);
    assert!((results[1]["ratio"].as_f64().unwrap() / (fps(&b, 1) / fps(&a, 1)) - 1.0).abs() < 1e-9);
    assert_eq!((&results[1]["caveat"], &results[2]["ratio"]), (&json!("step 1 and 2"), &Value::Null));

    let table = printed(folder.path(), "bench --compare a.json b.json --chart both.svg");
    for text in [table, fs::read_to_string(folder.path().join("both.svg")).unwrap()] {
        assert!(text.contains("msaa: 1 in A, 4 in B") && text.contains("step 1 and 2"), "{text}");
    }
}

#[test]
fn two_runs_of_frames_are_paired_and_scores_only_within_one_standard() {
    let folder = folder();
    let [mut a, mut b] = ["triangles", "strip"]
        .map(|mode| report(folder.path(), &format!("map.raw --frames 1 --mode {mode}")));
    assert_eq!(compared(folder.path(), &a, &b)["results"][0]["name"], "triangles and strip");

    for (report, score) in [(&mut a, 10.0), (&mut b, 25.0)] {
        report["score"] = json!(score);
        report["conditions"]["standard"] = json!(1);
    }
    assert_eq!(compared(folder.path(), &a, &b)["scores"], json!([10.0, 25.0]));
    b["conditions"]["standard"] = json!(2);
    let comparison = compared(folder.path(), &a, &b);
    assert!(
        comparison["scores"].is_null() && comparison["warnings"].to_string().contains("different standards")
    );

    b.as_object_mut().unwrap().remove("conditions");
    assert!(compared(folder.path(), &a, &b)["warnings"].to_string().contains("B does not say what was run"));
}

#[test]
fn a_report_as_powershell_saves_it_is_read_and_its_text_stays_text() {
    let folder = folder();
    let mut a = report(folder.path(), &format!("{BENCH} --mode strip"));
    save(folder.path(), "b.json", &a);
    a["conditions"]["board"] = json!("<script>\u{1b}[2J");
    let utf16 = format!("\u{feff}{a:#}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    fs::write(folder.path().join("a.json"), utf16).unwrap();
    let table = printed(folder.path(), "bench --compare a.json b.json --chart both.svg");
    assert!(table.contains(r"<script>\u{1b}[2J in A") && table.contains("1.00x"), "{table}");
    assert!(!fs::read_to_string(folder.path().join("both.svg")).unwrap().contains("<script>"));
}

#[test]
fn what_is_no_report_is_refused_by_name_and_no_report_is_written_over() {
    let folder = folder();
    let good = report(folder.path(), &format!("{BENCH} --mode strip")).to_string();
    fs::write(folder.path().join("good"), &good).unwrap();
    for (text, cause) in [
        (good[..good.len() / 2].to_string(), "not JSON"),
        (r#"{"results": []}"#.into(), "no results"),
        (r#"{"width": 33}"#.into(), "missing field `mode`"),
        (good.replace(r#""p50":"#, r#""p50":-"#), "not above 0"),
        (" ".repeat(2 << 20), "over 1 MB"),
    ] {
        fs::write(folder.path().join("bad.json"), text).unwrap();
        let message = refusal(&mut drumlin(folder.path(), "bench --compare good bad.json"), 1);
        assert!(message.contains("bad.json") && message.contains(cause), "{message}");
    }
    let message = refusal(&mut drumlin(folder.path(), "bench --compare good good --chart good --force"), 1);
    assert!(message.contains("would be lost"), "{message}");
    refusal(&mut drumlin(folder.path(), "bench map.raw --compare good good"), 2);
}
