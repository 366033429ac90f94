//! Every projected and geographic 2D system of the EPSG dataset, against GDAL. `make_maps.py` writes the maps and
//! their right places. It all takes minutes, so these are ignored unless asked for.

#![cfg(unix)]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs, thread};

use drumlin::Source;
use drumlin::formats::{self, LatLon};
use drumlin::glam::{DVec3, UVec2};

/// In metres. Projections agree to millimetres, but an old datum has several published shifts, which differ by about
/// this much. A missing shift is commonly 100 m or more.
const TOLERANCE: f64 = 15.0;

/// A folder that the script has filled already.
const MAPS_VARIABLE: &str = "DRUMLIN_EPSG_MAPS";

static MAPS: LazyLock<PathBuf> = LazyLock::new(|| {
    if let Some(folder) = env::var_os(MAPS_VARIABLE) {
        return folder.into();
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("epsg-maps");
    fs::create_dir_all(&folder).unwrap();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/epsg/make_maps.py");
    let status = Command::new("/usr/bin/python3").arg(script).arg(&folder).status();
    assert!(status.is_ok_and(|status| status.success()), "this test needs python3-gdal");
    folder
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Right,
    /// It has no place, and a notice says so.
    Refused,
    /// It has a place, but GDAL puts none of its samples in the system's area of use.
    Unchecked,
    Wrong,
}

#[test]
#[ignore = "slow"]
fn no_system_is_misplaced() {
    let places = fs::read_to_string(MAPS.join("places.txt")).unwrap();
    let lines = Vec::from_iter(places.lines());
    let share = lines.len().div_ceil(thread::available_parallelism().unwrap().get());
    let verdicts: Vec<Verdict> = thread::scope(|scope| {
        let judge_all = |lines: &[&str]| Vec::from_iter(lines.iter().map(|line| judge(line)));
        let threads = Vec::from_iter(lines.chunks(share).map(|lines| scope.spawn(move || judge_all(lines))));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });

    let mut counts = BTreeMap::new();
    for (line, verdict) in lines.iter().zip(&verdicts) {
        let form = ["esri", "ogc", "tif"].into_iter().find(|form| line.contains(form)).unwrap();
        *counts.entry((form, *verdict)).or_insert(0) += 1;
    }
    println!("{counts:?}");
    let count = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
    assert_eq!(count(Verdict::Wrong), 0);
    assert!(count(Verdict::Right) > verdicts.len() / 2, "refusing everything is no way to pass");
}

#[test]
#[ignore = "slow"]
fn nor_is_any_without_gdal() {
    let sweep = Command::new(env::current_exe().unwrap())
        .args(["--ignored", "--nocapture", "--exact", "no_system_is_misplaced"])
        .env(MAPS_VARIABLE, &*MAPS)
        .env("PATH", "")
        .status();
    assert!(sweep.unwrap().success());
}

/// `line` is a file's name, then the right latitude and longitude of each sample.
fn judge(line: &str) -> Verdict {
    let (name, numbers) = line.split_once(' ').unwrap();
    let numbers = Vec::from_iter(numbers.split(' ').map(|number| number.parse::<f64>().unwrap()));
    let map = formats::open_land(&MAPS.join(name), &Default::default(), &Default::default()).unwrap();
    let Some(locator) = &map.locator else {
        if map.guesses.iter().any(|guess| guess.assumed.contains("has no place")) {
            return Verdict::Refused;
        }
        println!("{name} has no place, and no notice");
        return Verdict::Wrong;
    };

    let mut errors = Vec::new();
    let samples = formats::read(&MAPS.join(name), &Default::default()).unwrap().samples;
    for at in (0..9).map(|index| UVec2::new(index % 3, index / 3)) {
        // The map may have been turned, so a sample's value says which of the file's it is.
        let index = 2 * samples[at] as usize;
        let right = LatLon { latitude: numbers[index], longitude: numbers[index + 1] };
        if right.latitude.is_nan() {
            continue;
        }
        let found = locator.lat_lon_at(at.as_dvec2() * map.land.scale().spacing);
        let there_and_back = locator.world_at(right).and_then(|world| locator.lat_lon_at(world));
        for place in [found, there_and_back] {
            errors.push(place.map_or(f64::INFINITY, |place| point(place).distance(point(right))));
        }
    }
    match errors.into_iter().reduce(f64::max) {
        None => Verdict::Unchecked,
        Some(error) if error <= TOLERANCE => Verdict::Right,
        Some(error) => {
            println!("{name} is {error:.0} m off");
            Verdict::Wrong
        }
    }
}

/// In metres from the Earth's centre.
fn point(place: LatLon) -> DVec3 {
    let latitude = place.latitude.to_radians();
    let longitude = place.longitude.to_radians();
    6_371_000.0
        * DVec3::new(latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin())
}
