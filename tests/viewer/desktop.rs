//! An X server and a folder for one test, and the viewer running in them.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use drumlin::formats::{self, Heightmap};
use tempfile::TempDir;

/// Straight down on `map.raw`, whose middle is then at pixel 200, 150.
pub const FROM_ABOVE: &str = "--camera 32,90,32,32,0,32";

/// Ends with the test, whether that passes or not.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, name: &str) {
        Command::new("sh").args(["-c", &format!("kill -s {name} {}", self.0.id())]).status().unwrap();
    }

    /// Waits for the end. Returns whether it was a success, and what was written to standard error.
    pub fn finish(mut self) -> (bool, String) {
        eventually("the exit", || self.0.try_wait().unwrap().is_some());
        (self.0.wait().unwrap().success(), std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Asked politely, Xvfb removes its socket.
        if let Ok(None) = self.0.try_wait() {
            self.signal("TERM");
            self.signal("CONT");
        }
        let _ = self.0.wait();
    }
}

pub struct Desktop {
    server: Option<Process>,
    display: String,
    /// The working folder, with `map.raw` in it: 65x65 bytes.
    folder: TempDir,
    /// For the screen, and for the user's state folder.
    system: TempDir,
}

impl Desktop {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let system = TempDir::new().unwrap();
        let mut desktop = Self { server: None, display: String::new(), folder, system };
        desktop.write("map.raw", Vec::from_iter((0..65 * 65).map(|i: u32| (i % 65 * (i / 65) / 17) as u8)));
        desktop.restart_server();
        desktop
    }

    pub fn restart_server(&mut self) {
        self.server = None;
        let arguments = "-displayfd 1 -screen 0 800x600x24 -nolisten tcp -noreset -fbdir".split(' ');
        let server = Command::new("Xvfb")
            .args(arguments)
            .arg(self.system.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut server = Process(server.expect("this test needs Xvfb"));
        self.display =
            format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        self.server = Some(server);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn state_folder(&self) -> PathBuf {
        self.system.path().join("state")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Heightmap {
        formats::read(&self.path(name), &Default::default()).unwrap()
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY");
        command.env("XDG_STATE_HOME", self.state_folder()).env("WINIT_X11_SCALE_FACTOR", "1");
        command.current_dir(&self.folder);
        command
    }

    pub fn drumlin(&self, arguments: &str) -> Command {
        // Tests run as a shell's background job ignore SIGINT, and the viewer would inherit that.
        let mut command = self.command("env", "--default-signal=INT");
        command.arg(env!("CARGO_BIN_EXE_drumlin"));
        command.args(arguments.split_whitespace()).args(["--window", "400x300"]);
        command
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        let output = self.command("xdotool", arguments).output().expect("this test needs xdotool");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    /// Opens the viewer, and gives it the keyboard.
    pub fn open(&self, arguments: &str) -> Process {
        let viewer = Process(self.drumlin(arguments).stderr(Stdio::piped()).spawn().unwrap());
        self.expect_mode("adaptive");
        self.xdotool("search --name ^drumlin windowfocus --sync");
        viewer
    }

    pub fn title(&self) -> String {
        self.xdotool("search --name ^drumlin getwindowname")
    }

    #[track_caller]
    pub fn expect_mode(&self, mode: &str) {
        eventually(mode, || self.title().starts_with(&format!("drumlin - {mode} - ")));
    }

    #[track_caller]
    pub fn expect_edited(&self, edited: bool) {
        eventually(&format!("edited: {edited}"), || self.title().ends_with("(edited)") == edited);
    }

    pub fn pixels(&self) -> Vec<u8> {
        std::fs::read(self.system.path().join("Xvfb_screen0")).unwrap()
    }

    pub fn picture(&self) -> image::RgbImage {
        crate::screen::picture(&self.pixels())
    }

    pub fn panel(&self) -> String {
        crate::screen::panel(&self.pixels())
    }

    /// Returns the whole panel.
    #[track_caller]
    pub fn expect_panel(&self, words: &str) -> String {
        let mut panel = String::new();
        let has_words = || {
            panel = self.panel();
            panel.contains(words)
        };
        assert!(happens(has_words), "never saw {words:?} in {panel:?}");
        panel
    }

    pub fn press(&self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
    }

    pub fn point_at(&self, x: u32, y: u32) {
        self.xdotool(&format!("mousemove {x} {y}"));
    }

    pub fn click_at(&self, x: u32, y: u32) {
        self.xdotool(&format!("mousemove {x} {y} click 1"));
    }

    /// Returns what the viewer wrote to standard error.
    #[track_caller]
    pub fn quit(&self, viewer: Process) -> String {
        self.press("Escape");
        let (succeeded, said) = viewer.finish();
        assert!(succeeded, "{said}");
        said
    }

    /// The eyes and targets of the first recorded flight, so far.
    pub fn recorded(&self) -> Vec<Vec<f64>> {
        let text = std::fs::read_to_string(self.path("flight-1.txt")).unwrap_or_default();
        let lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        lines.map(|line| line.trim().split(',').map(|number| number.parse().unwrap()).collect()).collect()
    }
}

#[track_caller]
pub fn eventually(what: &str, happened: impl FnMut() -> bool) {
    assert!(happens(happened), "never saw {what}");
}

fn happens(mut happened: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !happened() {
        if start.elapsed() > Duration::from_secs(40) {
            return false;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    true
}
