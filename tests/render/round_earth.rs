//! Skylines, against ones that are worked out here on the WGS 84 ellipsoid.

use std::path::Path;

use drumlin::Mode;
use drumlin::glam::{DVec2, DVec3, UVec2};
use image::RgbImage;

use crate::command_line::folder;
use crate::maps::{Sheet, differing, picture};

const RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const WINDOW: UVec2 = UVec2::new(1280, 720);
/// The default `--error`, and a pixel.
const ALLOWED: f64 = 2.0;

/// From the Earth's centre. Degrees are longitude and latitude.
fn geocentric(degrees: DVec2, height: f64) -> DVec3 {
    let (sin, cos) = degrees.y.to_radians().sin_cos();
    let squared = FLATTENING * (2.0 - FLATTENING);
    let across = RADIUS / (1.0 - squared * sin * sin).sqrt();
    (DVec2::from_angle(degrees.x.to_radians()) * (across + height) * cos)
        .extend((across * (1.0 - squared) + height) * sin)
}

/// Krüger's series, for zone 33 north.
fn degrees_of_utm(metres: DVec2) -> DVec2 {
    let n = FLATTENING / (2.0 - FLATTENING);
    let arc = 0.9996 * RADIUS / (1.0 + n) * (1.0 + n * n / 4.0);
    let xi = metres.y / arc;
    let eta = (metres.x - 500_000.0) / arc;
    let betas = [(2.0, n / 2.0 - 2.0 * n * n / 3.0), (4.0, n * n / 48.0)];
    let sphere = betas.iter().fold(DVec2::new(xi, eta), |sum, &(k, beta): &(f64, f64)| {
        sum - beta * DVec2::new((k * xi).sin() * (k * eta).cosh(), (k * xi).cos() * (k * eta).sinh())
    });
    let chi = (sphere.x.sin() / sphere.y.cosh()).asin();
    let latitude =
        chi + (2.0 * n - 2.0 * n * n / 3.0) * (2.0 * chi).sin() + 7.0 * n * n / 3.0 * (4.0 * chi).sin();
    DVec2::new(15.0 + sphere.y.sinh().atan2(sphere.x.cos()).to_degrees(), latitude.to_degrees())
}

/// Ranges that rise away from the south-west, so that far ones make the skyline.
fn ranges(sample: DVec2) -> f64 {
    let waves =
        (sample.x / 9.0 + 2.0 * (sample.y / 31.0).sin()).sin() * (sample.y / 12.0 + sample.x / 47.0).cos();
    (900.0 + 3.0 * (sample.x + 600.0 - sample.y)) * (0.6 + 0.4 * waves)
}

/// A map of [`ranges`], seen from over one of its samples.
struct Scene {
    sheet: Sheet,
    degrees: fn(DVec2) -> DVec2,
    eye: DVec2,
}

impl Scene {
    const ABOVE: f64 = 2200.0;
    const BEARING: f64 = 48.0;

    /// How far down each column the land starts: the highest of all the edges of its triangles.
    fn skyline(&self, fov: f64) -> Vec<f64> {
        let place = |sample| (self.degrees)(self.sheet.coordinates(sample));
        let eye = geocentric(place(self.eye), ranges(self.eye) + Self::ABOVE);
        let up = geocentric(place(self.eye), 1.0) - geocentric(place(self.eye), 0.0);
        let east = DVec3::Z.cross(up).normalize();
        let ahead =
            up.cross(east) * Self::BEARING.to_radians().cos() + east * Self::BEARING.to_radians().sin();
        let focal_length = f64::from(WINDOW.y) / 2.0 / (fov.to_radians() / 2.0).tan();
        let pixel = |sample: UVec2| {
            let offset = geocentric(place(sample.as_dvec2()), ranges(sample.as_dvec2())) - eye;
            let rise = offset.dot(up) + 0.13 * offset.reject_from(up).length_squared() / (2.0 * 6_390_000.0);
            let across = DVec2::new(offset.dot(ahead.cross(up)), -rise) / offset.dot(ahead);
            (offset.dot(ahead) > 3000.0).then(|| across * focal_length + WINDOW.as_dvec2() / 2.0)
        };
        let pixels = drumlin::Grid::from_fn(self.sheet.size, pixel);
        let mut skyline = vec![f64::INFINITY; WINDOW.x as usize];
        let samples =
            (0..self.sheet.size.y).flat_map(|y| (0..self.sheet.size.x).map(move |x| UVec2::new(x, y)));
        let edges =
            samples.flat_map(|at| [[at, at + UVec2::X], [at, at + UVec2::Y], [at + UVec2::X, at + UVec2::Y]]);
        for ends in edges.filter(|[a, b]| a.max(*b).cmplt(self.sheet.size).all()) {
            let [Some(a), Some(b)] = ends.map(|at| pixels[at]) else { continue };
            let [first, end] =
                [a.x.min(b.x), a.x.max(b.x)].map(|x| ((x - 0.5).ceil() as usize).min(skyline.len()));
            for (column, top) in skyline.iter_mut().enumerate().take(end).skip(first) {
                *top = top.min(a.y + (b.y - a.y) * (column as f64 + 0.5 - a.x) / (b.x - a.x));
            }
        }
        skyline
    }

    fn check(&self, folder: &Path, files: &str) {
        let at = (self.degrees)(self.sheet.coordinates(self.eye));
        for fov in [60.0, 12.0] {
            let skyline = self.skyline(fov);
            let view = format!("--at {},{},{} --look {} --fov {fov}", at.y, at.x, Self::ABOVE, Self::BEARING);
            let offset = |options: &str| {
                offset(&picture(folder, &format!("{files} {view} --shade mask {options}")), &skyline)
            };
            for mode in Mode::ALL {
                let pixels = offset(&format!("--mode {mode}"));
                assert!(pixels <= ALLOWED, "{mode} is {pixels} px off at {fov} degrees");
            }
            assert!(offset("--flat") > 2.0 * ALLOWED);
        }
    }
}

/// The most pixels from the top of a mask's land to a skyline, in any direction.
fn offset(mask: &RgbImage, skyline: &[f64]) -> f64 {
    let point = |column: u32| DVec2::new(column.into(), skyline[column as usize]);
    let offsets = (0..WINDOW.x).map(|column| {
        let top = DVec2::new(
            column.into(),
            (0..WINDOW.y).find(|&row| mask.get_pixel(column, row)[0] > 127).unwrap().into(),
        );
        let near = (column.max(3) - 3..(column + 3).min(WINDOW.x - 1))
            .flat_map(|from| (0..=8).map(move |eighth| (from, eighth)));
        near.map(|(from, eighth)| point(from).lerp(point(from + 1), f64::from(eighth) / 8.0).distance(top))
            .fold(f64::MAX, f64::min)
    });
    offsets.fold(0.0, f64::max)
}

#[test]
fn a_mosaic_of_three_degrees_at_sixty_north_has_the_ellipsoids_skyline() {
    let folder = folder();
    let mut files = Vec::new();
    let sheet = Sheet { epsg: 4326, first: DVec2::new(8.0, 61.5), step: 0.005, size: UVec2::splat(601) };
    for corner in (0..9).map(|tile| 200.0 * UVec2::new(tile % 3, tile / 3).as_dvec2()) {
        files.push(format!("tile{}.tif", files.len()));
        let tile = Sheet { first: sheet.coordinates(corner), size: UVec2::splat(201), ..sheet };
        tile.write(folder.path(), &files[files.len() - 1], |sample| ranges(corner + sample));
    }
    Scene { sheet, degrees: |degrees| degrees, eye: DVec2::new(60.0, 520.0) }
        .check(folder.path(), &files.join(" "));
}

#[test]
fn a_utm_map_has_the_ellipsoids_skyline() {
    let folder = folder();
    // Far from the zone's middle, where the grid's north is 4 degrees from true.
    let sheet = Sheet {
        epsg: 32633,
        first: DVec2::new(230_000.0, 6_800_000.0),
        step: 350.0,
        size: UVec2::splat(601),
    };
    sheet.write(folder.path(), "a.tif", ranges);
    Scene { sheet, degrees: degrees_of_utm, eye: DVec2::new(60.0, 520.0) }.check(folder.path(), "a.tif");
}

#[test]
fn a_level_map_of_a_continent_ends_at_the_horizon_and_has_no_cracks() {
    let folder = folder();
    Sheet { epsg: 4326, first: DVec2::new(-40.0, 84.0), step: 0.1, size: UVec2::new(801, 601) }.write(
        folder.path(),
        "a.tif",
        |_| 0.0,
    );
    for mode in ["strip", "tiles", "geomip", "quadtree", "adaptive"] {
        for (latitude, height) in [(40.0, 500.0), (72.0, 20_000.0_f64)] {
            let view =
                format!("a.tif --mode {mode} --shade mask --window 320x180 --at {latitude},3.03,{height}");
            let level = picture(folder.path(), &format!("{view} --look 70 --fov 12"));
            let dip = (2.0 * 0.87 * height / RADIUS).sqrt();
            let sky = (0..180).filter(|&row| level.get_pixel(160, row)[0] == 0).count() as f64;
            assert!(
                (sky - 90.0 - dip * 90.0 / 6_f64.to_radians().tan()).abs() <= ALLOWED,
                "{view}: {sky} rows of sky"
            );
            let down = picture(folder.path(), &format!("{view} --look 200,-45"));
            assert_eq!(differing(&down, &RgbImage::from_pixel(320, 180, [255; 3].into()), 0), 0, "{view}");
        }
    }
    let whole = picture(folder.path(), "a.tif --shade mask --window 320x180");
    assert_eq!(
        differing(&whole, &picture(folder.path(), "a.tif --shade mask --window 320x180 --flat"), 0),
        0
    );
}
