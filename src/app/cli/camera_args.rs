//! The options that say where the eye is and how it moves.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::terrain_args::{numbers, positive};
use crate::app::flight::{Flight, Lens, Pose, Timing, USUAL_FPS};
use crate::formats::{LatLon, OpenedLand};
use crate::lod::{Camera, turned_by, yaw_and_pitch};
use crate::terrain::{Land, Terrain};

/// In metres above the ground.
const EYE_HEIGHT: f64 = 2.0;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Camera options", group = clap::ArgGroup::new("timed").multiple(true))]
pub(crate) struct CameraArgs {
    /// The eye, in degrees and metres above the ground [default: 2 m]
    #[arg(long, value_name = "LAT,LON[,ABOVE]", value_parser = parse_at, allow_hyphen_values = true, conflicts_with_all = MOVES)]
    at: Option<Standpoint>,
    /// Degrees clockwise from true north, and up from level
    #[arg(long, value_name = "BEARING[,PITCH]", value_parser = parse_look, allow_hyphen_values = true, conflicts_with_all = MOVES)]
    look: Option<Aim>,
    /// The vertical field of view [default: 60]
    #[arg(long, value_name = "DEGREES", value_parser = parse_fov, allow_negative_numbers = true)]
    fov: Option<f64>,
    /// A map from straight above; a screenshot comes with its world file
    #[arg(long)]
    ortho: bool,
    /// Eye and target in world units: EX,EY,EZ,TX,TY,TZ
    #[arg(long, value_name = "POSE", allow_hyphen_values = true, hide_short_help = true)]
    camera: Option<Pose>,
    /// Fly the poses in a file, one a line and one a frame
    #[arg(long, value_name = "FILE", conflicts_with = "camera")]
    pub path: Option<PathBuf>,
    /// Fly along --track
    #[arg(long, requires = "track", conflicts_with_all = ["camera", "path"], group = "timed")]
    pub(super) follow: bool,
    /// Fly --path, --follow or the built-in circuit smoothly in this many seconds
    #[arg(long, value_name = "S", conflicts_with = "camera", group = "timed", value_parser = up_to(86_400.0), allow_negative_numbers = true)]
    duration: Option<f64>,
    /// Frames to each second of a flight or a video, however long they take
    #[arg(long, value_name = "N", requires = "timed", value_parser = up_to(1000.0), allow_negative_numbers = true, hide_short_help = true)]
    pub fps: Option<f64>,
}

const MOVES: [&str; 4] = ["camera", "path", "follow", "duration"];

#[derive(Clone, Copy, Debug)]
pub(super) struct Standpoint {
    pub place: LatLon,
    above: Option<f64>,
}

/// In degrees.
#[derive(Clone, Copy)]
struct Aim {
    bearing: f64,
    pitch: Option<f64>,
}

/// What the options make of the eye, once the map is open.
#[derive(Clone)]
pub(crate) enum Viewpoint {
    /// None was asked for.
    Unsaid,
    Flight(Flight),
    /// The whole land, which takes the picture's size to fit. It faces `ahead`, and a map may be centred on a place.
    Overview {
        ahead: Option<DVec3>,
        centre: Option<DVec2>,
    },
}

impl CameraArgs {
    pub fn lens(&self) -> Lens {
        Lens { fov: self.fov.map_or(Camera::DEFAULT_FOV, f64::to_radians), is_ortho: self.ortho }
    }

    pub fn is_timed(&self) -> bool {
        self.duration.is_some() || self.follow
    }

    /// Before the map, which may take long to open.
    pub(super) fn read_path(&self) -> Result<Option<Flight>> {
        Ok(self.path.as_deref().map(Flight::read).transpose()?.or(self.camera.map(Flight::still)))
    }

    /// With no duration, a flight along `route` is spread over any number of `frames` that was asked for.
    pub(super) fn viewpoint(
        &self,
        path: Option<Flight>,
        (map, water): (&OpenedLand, Option<f64>),
        route: &[DVec2],
        frames: Option<u32>,
    ) -> Result<Viewpoint> {
        let land = &map.land;
        let fps = self.fps;
        Ok(Viewpoint::Flight(match (path, self.duration) {
            _ if self.follow => {
                ensure!(!route.is_empty(), "--follow needs a line, and --track has only points on this map");
                let spread = frames
                    .filter(|_| self.duration.is_none())
                    .map(|frames| (frames, fps.unwrap_or(USUAL_FPS)));
                let seconds = spread.map(|(frames, fps)| f64::from(frames) / fps).or(self.duration);
                Flight::following(route, land, seconds, spread.map(|(_, fps)| fps).or(fps))
            }
            (Some(path), None) => path,
            (Some(path), Some(seconds)) => path.timed(Timing { seconds, fps }),
            (None, Some(seconds)) => Flight::tour(land, Some(seconds), fps),
            (None, None) => return self.standing(map, water),
        }))
    }

    /// The world (x, z) of `--at`.
    pub(super) fn place(&self, map: &OpenedLand) -> Result<Option<DVec2>> {
        self.at.map(|at| map.world_at(at.place)).transpose().context("cannot use --at")
    }

    fn standing(&self, map: &OpenedLand, water: Option<f64>) -> Result<Viewpoint> {
        let place = self.place(map)?;
        let north = grid_bearing_from(map, place);
        let level = if place.is_some() { 0.0 } else { yaw_and_pitch(Camera::OVERLOOKING).1.to_degrees() };
        let aim = self.look.or(place.filter(|_| !self.ortho).map(|_| Aim { bearing: 0.0, pitch: None }));
        let ahead = aim.map(|Aim { bearing, pitch }| {
            // Straight down has no yaw.
            let pitch = if self.ortho { 0.0 } else { pitch.unwrap_or(level).clamp(-89.999, 89.999) };
            turned_by((north - bearing).to_radians(), pitch.to_radians()) * DVec3::NEG_Z
        });
        let above = self.at.and_then(|at| at.above.or((!self.ortho).then_some(EYE_HEIGHT)));
        let Some((place, above)) = place.zip(above) else {
            let is_said = self.ortho || ahead.is_some();
            return Ok(if is_said {
                Viewpoint::Overview { ahead, centre: place }
            } else {
                Viewpoint::Unsaid
            });
        };
        let (ground, metre) = datum_of_eye(&map.land, water, place, self.lens())
            .context("the ground at --at cannot be read")?;
        Ok(Viewpoint::Flight(Flight::still(Pose::facing(
            place.extend(ground + above * metre).xzy(),
            ahead.unwrap_or(DVec3::NEG_Z),
        ))))
    }
}

impl Viewpoint {
    pub fn flight(&self, land: &Land, lens: Lens, viewport: UVec2) -> Option<Flight> {
        match *self {
            Self::Unsaid => None,
            Self::Flight(ref flight) => Some(flight.clone()),
            Self::Overview { ahead, centre } => {
                let Pose { eye, target } = lens.overlooking(land, ahead, viewport);
                let shift = centre.map_or(DVec3::ZERO, |centre| (centre - eye.xz()).extend(0.0).xzy());
                Some(Flight::still(Pose { eye: eye + shift, target: target + shift }))
            }
        }
    }
}

/// The true bearing of the map's own north, at the point of it that is nearest to a place.
pub(crate) fn grid_bearing(map: &OpenedLand, place: DVec2) -> f64 {
    let nearest = place.clamp(DVec2::ZERO, map.land.bounds().max.xz());
    map.locator.as_ref().and_then(|locator| locator.grid_bearing_at(nearest)).unwrap_or(0.0)
}

/// What `--look` and `--sun` count from: true north at the place of `--at`, or else at the map's middle.
pub(super) fn grid_bearing_from(map: &OpenedLand, at: Option<DVec2>) -> f64 {
    grid_bearing(map, at.unwrap_or(map.land.bounds().centre().xz()))
}

/// The world height that ABOVE counts from, and the length of one of its metres.
fn datum_of_eye(land: &Land, water: Option<f64>, place: DVec2, lens: Lens) -> Option<(f64, f64)> {
    if lens.is_ortho {
        Some((land.bounds().min.y, 1.0))
    } else {
        Some((land.height_at(place)?.max(water.unwrap_or(f64::MIN)), land.geography().exaggeration))
    }
}

/// The options that give a pose and a lens.
pub(crate) struct CameraFlags {
    pub text: String,
    /// The true bearing of the map's own north, as a command with these options takes it.
    pub grid_bearing: f64,
}

/// They are in degrees if the eye is over a map that has them.
pub(crate) fn flags_for(pose: Pose, lens: Lens, map: &OpenedLand, water: Option<f64>) -> CameraFlags {
    let place = pose.eye.xz();
    let (yaw, pitch) = yaw_and_pitch(pose.target - pose.eye);
    let in_degrees = || {
        let (ground, metre) = datum_of_eye(&map.land, water, place, lens)?;
        let at = map
            .locator
            .as_ref()?
            .lat_lon_at(place)
            .filter(|&at| map.world_at(at).is_ok() && pose.eye.y >= ground)?;
        let north = grid_bearing(map, place);
        let bearing = (north - yaw.to_degrees()).rem_euclid(360.0);
        let above = (pose.eye.y - ground) / metre;
        let text = format!("--at {at:.7},{above:.2} --look {bearing:.3},{:.3}", pitch.to_degrees() + 0.0);
        Some(CameraFlags { text, grid_bearing: north })
    };
    let in_world_units =
        || CameraFlags { text: format!("--camera {pose}"), grid_bearing: grid_bearing_from(map, None) };
    let mut flags = in_degrees().unwrap_or_else(in_world_units);
    if lens.fov != Camera::DEFAULT_FOV {
        flags.text += &format!(" --fov {:.3}", lens.fov.to_degrees());
    }
    if lens.is_ortho {
        flags.text += " --ortho";
    }
    flags
}

pub(super) fn parse_at(text: &str) -> Result<Standpoint, &'static str> {
    let with_height =
        numbers(text, &[',']).map(|[latitude, longitude, above]| (latitude, longitude, Some(above)));
    let parts = with_height
        .or_else(|| numbers(text, &[',']).map(|[latitude, longitude]| (latitude, longitude, None)));
    let at =
        parts.map(|(latitude, longitude, above)| Standpoint { place: LatLon { latitude, longitude }, above });
    at.filter(|at| at.place.is_valid() && at.above.is_none_or(|above| (0.0..Terrain::WORLD_LIMIT).contains(&above)))
        .ok_or("expected a latitude from -90 to 90, a longitude, and perhaps metres above the ground, such as 43.355,42.439,50")
}

fn parse_look(text: &str) -> Result<Aim, &'static str> {
    let with_pitch = numbers(text, &[',']).map(|[bearing, pitch]| Aim { bearing, pitch: Some(pitch) });
    let aim = with_pitch.or_else(|| numbers(text, &[',']).map(|[bearing]| Aim { bearing, pitch: None }));
    aim.filter(|aim| aim.bearing.abs() <= 360.0 && aim.pitch.is_none_or(|pitch| pitch.abs() <= 90.0))
        .ok_or("expected a bearing from 0 to 360, and perhaps a pitch from -90 to 90, such as 135,-5")
}

fn parse_fov(text: &str) -> Result<f64, String> {
    let [least, most] = Lens::FOVS;
    positive(text)
        .ok()
        .filter(|fov| (least..=most).contains(fov))
        .ok_or(format!("expected degrees from {least} to {most}"))
}

fn up_to(most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        positive(text)
            .ok()
            .filter(|&number| number <= most)
            .ok_or(format!("expected a number above 0, up to {most}"))
    }
}
