//! `bench --standard`: work that is the same on every device, and fits a Pi 3 and a Zero 2.
//!
//! The standard flies the built-in circuit over the built-in sample, under the plain texture.

use crate::render::Mode;

/// Only scores of one version can be compared. Raise it with any change to this file, the sample, the circuit or the
/// plain texture.
pub(super) const VERSION: u32 = 1;

/// The modes that every device can run: a core profile has no `arrays`, and a Mali-400 no `geomip`.
pub(super) const MODES: [Mode; 5] =
    [Mode::Triangles, Mode::Strip, Mode::Tiles, Mode::Quadtree, Mode::Adaptive];

/// The poses are spread over the circuit. With twice as many, `adaptive` still waits for meshes after its warm-up.
pub(super) const POSES: usize = 40;

/// The options that the standard sets. The rest have their defaults.
pub(super) const OPTIONS: [(&str, &str); 7] = [
    ("rounds", "5"),
    ("window", "1280x720"),
    ("gpu_budget", "48"),
    ("shade", "texture"),
    ("error", "4"),
    // 256x256 vertices, so that the strip is one call with 16-bit indices everywhere.
    ("triangles", "130050"),
    // A window would add the cost of showing each frame, which differs between desktops. Only Linux always has EGL.
    ("headless", if cfg!(target_os = "linux") { "true" } else { "false" }),
];

/// The options that may be given with the standard, since they leave its work as it is.
pub(super) const FREE_OPTIONS: [&str; 7] = ["json", "csv", "chart", "force", "headless", "api", "emulate"];

/// The geometric mean of the frame rates that some median frames allow, so that no one mode outweighs the rest.
pub(super) fn score(median_milliseconds: &[f64]) -> f64 {
    let logarithms = median_milliseconds.iter().map(|time| (1e3 / time).ln());
    (logarithms.sum::<f64>() / median_milliseconds.len() as f64).exp()
}
