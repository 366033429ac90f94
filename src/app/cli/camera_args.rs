//! The options that say where the eye is and how it moves.

use std::path::PathBuf;

use anyhow::{Context, Result};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::terrain_args::{numbers, positive};
use crate::app::path_file;
use crate::app::playback::{DEFAULT_FPS, Playback};
use crate::formats::{LatLon, OpenedLand};
use crate::lod::Camera;
use crate::navigation::{Flight, Lens, Orientation, Pose};
use crate::terrain::{Land, Terrain};

/// The default for `--at`, in metres above the ground.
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

/// The value of `--at`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Standpoint {
    pub place: LatLon,
    above: Option<f64>,
}

/// The value of `--look`, in degrees.
#[derive(Clone, Copy)]
struct Aim {
    bearing: f64,
    pitch: Option<f64>,
}

/// What the options make of the eye, once the map is open.
#[derive(Clone)]
pub(crate) enum Viewpoint {
    /// The options ask for no view.
    Unsaid,
    Poses(Playback),
    /// The whole land. The pose depends on the picture's size, and so is found later. A map may be centred on a place.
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

    /// The poses of `--path` or `--camera`. Call this before opening the map, which may take long.
    pub(super) fn read_poses(&self) -> Result<Option<Vec<Pose>>> {
        match &self.path {
            Some(path) => path_file::read_poses(path).map(Some),
            None => Ok(self.camera.map(|pose| vec![pose])),
        }
    }

    /// `poses` are from [`read_poses`](Self::read_poses), and `frames` is the value of `--frames`.
    pub(super) fn viewpoint(
        &self,
        poses: Option<Vec<Pose>>,
        map: &OpenedLand,
        water: Option<f64>,
        route: &[DVec2],
        frames: Option<u32>,
    ) -> Result<Viewpoint> {
        if self.follow {
            return self.following(route, &map.land, frames).map(Viewpoint::Poses);
        }
        let flight = match (poses, self.duration) {
            (None, None) => return self.standing(map, water),
            (Some(poses), None) => return Ok(Viewpoint::Poses(Playback::PosePerFrame(poses))),
            (Some(poses), Some(seconds)) => Flight::through(poses, seconds).context("--path has no poses")?,
            (None, Some(seconds)) => Flight::tour(&map.land, None).lasting(seconds),
        };
        Ok(Viewpoint::Poses(Playback::Timed { flight, fps: self.fps }))
    }

    /// With no `--duration`, the flight is spread over any number of `frames` that was asked for.
    fn following(&self, route: &[DVec2], land: &Land, frames: Option<u32>) -> Result<Playback> {
        let flight = Flight::following(route, land)
            .context("--follow needs a line, and --track has only points on this map")?;
        Ok(match (self.duration, frames) {
            (Some(seconds), _) => Playback::Timed { flight: flight.lasting(seconds), fps: self.fps },
            (None, Some(frames)) => {
                let fps = self.fps.unwrap_or(DEFAULT_FPS);
                Playback::Timed { flight: flight.lasting(f64::from(frames) / fps), fps: Some(fps) }
            }
            (None, None) => Playback::Timed { flight, fps: self.fps },
        })
    }

    /// The world (x, z) of `--at`.
    pub(super) fn place(&self, map: &OpenedLand) -> Result<Option<DVec2>> {
        self.at.map(|at| map.world_at(at.place)).transpose().context("cannot use --at")
    }

    /// The view of `--at`, `--look` and `--ortho`.
    fn standing(&self, map: &OpenedLand, water: Option<f64>) -> Result<Viewpoint> {
        let place = self.place(map)?;
        let ahead = self.direction(map, place);
        if let Some(place) = place
            && let Some(above) = self.metres_above()
        {
            let datum = EyeDatum::at(place, &map.land, water, self.lens())
                .context("the ground at --at cannot be read")?;
            let eye = place.extend(datum.level + above * datum.metre).xzy();
            return Ok(Viewpoint::Poses(Playback::still(Pose::facing(eye, ahead.unwrap_or(DVec3::NEG_Z)))));
        }
        if self.ortho || ahead.is_some() {
            Ok(Viewpoint::Overview { ahead, centre: place })
        } else {
            Ok(Viewpoint::Unsaid)
        }
    }

    /// The ABOVE of `--at`. A map has no default for that, and shows the whole land instead.
    fn metres_above(&self) -> Option<f64> {
        let above = self.at?.above;
        if self.ortho { above } else { above.or(Some(EYE_HEIGHT)) }
    }

    /// The way to face, if the options say. `place` is that of `--at`.
    fn direction(&self, map: &OpenedLand, place: Option<DVec2>) -> Option<DVec3> {
        /// In degrees. A direction that is straight down would lose its bearing.
        const MAX_PITCH: f64 = 89.999;
        let aim = match self.look {
            Some(aim) => aim,
            None if place.is_some() && !self.ortho => Aim { bearing: 0.0, pitch: None },
            None => return None,
        };
        let pitch = match aim.pitch {
            _ if self.ortho => 0.0,
            Some(pitch) => pitch.clamp(-MAX_PITCH, MAX_PITCH),
            None if place.is_some() => 0.0,
            None => Orientation::towards(Camera::OVERLOOKING).pitch.to_degrees(),
        };
        let yaw = grid_bearing_from(map, place) - aim.bearing;
        Some(Orientation { yaw: yaw.to_radians(), pitch: pitch.to_radians() }.ahead())
    }
}

impl Viewpoint {
    pub fn playback(&self, land: &Land, lens: Lens, viewport: UVec2) -> Option<Playback> {
        match *self {
            Self::Unsaid => None,
            Self::Poses(ref playback) => Some(playback.clone()),
            Self::Overview { ahead, centre } => {
                let Pose { eye, target } = lens.overlooking(land, ahead, viewport);
                let shift = centre.map_or(DVec3::ZERO, |centre| (centre - eye.xz()).extend(0.0).xzy());
                Some(Playback::still(Pose { eye: eye + shift, target: target + shift }))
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

/// What the ABOVE of `--at` is measured by.
struct EyeDatum {
    /// The world height that ABOVE counts from.
    level: f64,
    /// The world length of one of its metres.
    metre: f64,
}

impl EyeDatum {
    /// The ground or the water, or for a map the land's lowest level. `None` if the ground cannot be read.
    fn at(place: DVec2, land: &Land, water: Option<f64>, lens: Lens) -> Option<Self> {
        if lens.is_ortho {
            return Some(Self { level: land.bounds().min.y, metre: 1.0 });
        }
        let level = land.height_at(place)?.max(water.unwrap_or(f64::MIN));
        Some(Self { level, metre: land.geography().exaggeration })
    }
}

/// The options that give a pose and a lens.
pub(crate) struct CameraFlags {
    pub text: String,
    /// The true bearing of the map's own north, as a command with these options takes it.
    pub grid_bearing: f64,
}

/// Gives `--at` and `--look` where they can say the pose, and otherwise `--camera`.
pub(crate) fn flags_for(pose: Pose, lens: Lens, map: &OpenedLand, water: Option<f64>) -> CameraFlags {
    let mut flags = flags_in_degrees(pose, lens, map, water).unwrap_or_else(|| CameraFlags {
        text: format!("--camera {pose}"),
        grid_bearing: grid_bearing_from(map, None),
    });
    if lens.fov != Camera::DEFAULT_FOV {
        flags.text += &format!(" --fov {:.3}", lens.fov.to_degrees());
    }
    if lens.is_ortho {
        flags.text += " --ortho";
    }
    flags
}

/// `None` unless the eye is above the ground of a map that has degrees.
fn flags_in_degrees(pose: Pose, lens: Lens, map: &OpenedLand, water: Option<f64>) -> Option<CameraFlags> {
    let place = pose.eye.xz();
    let datum = EyeDatum::at(place, &map.land, water, lens)?;
    let at = map.locator.as_ref()?.lat_lon_at(place)?;
    if map.world_at(at).is_err() || pose.eye.y < datum.level {
        return None;
    }
    let above = (pose.eye.y - datum.level) / datum.metre;
    let orientation = pose.orientation();
    let north = grid_bearing(map, place);
    let bearing = (north - orientation.yaw.to_degrees()).rem_euclid(360.0);
    // Adding zero turns -0 into 0.
    let pitch = orientation.pitch.to_degrees() + 0.0;
    let text = format!("--at {at:.7},{above:.2} --look {bearing:.3},{pitch:.3}");
    Some(CameraFlags { text, grid_bearing: north })
}

pub(super) fn parse_at(text: &str) -> Result<Standpoint, &'static str> {
    const EXPECTED: &str = "expected a latitude from -90 to 90, a longitude, and perhaps metres above the ground, such as 43.355,42.439,50";
    let at = if let Some([latitude, longitude, above]) = numbers(text, &[',']) {
        Standpoint { place: LatLon { latitude, longitude }, above: Some(above) }
    } else {
        let [latitude, longitude] = numbers(text, &[',']).ok_or(EXPECTED)?;
        Standpoint { place: LatLon { latitude, longitude }, above: None }
    };
    let is_height_valid = at.above.is_none_or(|above| (0.0..Terrain::WORLD_LIMIT).contains(&above));
    if at.place.is_valid() && is_height_valid { Ok(at) } else { Err(EXPECTED) }
}

fn parse_look(text: &str) -> Result<Aim, &'static str> {
    let with_pitch = numbers(text, &[',']).map(|[bearing, pitch]| Aim { bearing, pitch: Some(pitch) });
    let aim = with_pitch.or_else(|| numbers(text, &[',']).map(|[bearing]| Aim { bearing, pitch: None }));
    aim.filter(|aim| aim.bearing.abs() <= 360.0 && aim.pitch.is_none_or(|pitch| pitch.abs() <= 90.0))
        .ok_or("expected a bearing from 0 to 360, and perhaps a pitch from -90 to 90, such as 135,-5")
}

fn parse_fov(text: &str) -> Result<f64, String> {
    let least = Lens::MIN_FOV_DEGREES;
    let most = Lens::MAX_FOV_DEGREES;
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
