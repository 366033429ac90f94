//! A folder to run the program in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const GRID: &str = "ncols 3\nnrows 2\nxllcorner 900\nyllcorner 0\ncellsize 5\n1.5 -9999 3\n4 5 -6.5\n";

pub struct Folder(pub TempDir);

impl Folder {
    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), content).unwrap();
        Self(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs the program after some shell commands, and gives its exit status and standard error.
    #[cfg(unix)]
    pub fn run_after(&self, commands: &str, line: &str) -> (Option<i32>, String) {
        let script = format!("{commands}; exec \"$0\" {line}");
        let run = Command::new("sh")
            .current_dir(&self.0)
            .args(["-c", &script, env!("CARGO_BIN_EXE_drumlin")])
            .output()
            .unwrap();
        (run.status.code(), String::from_utf8_lossy(&run.stderr).into())
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_drumlin"));
        command.current_dir(&self.0).env("XDG_CACHE_HOME", self.path(".cache")).args(line.split(' '));
        command
    }

    /// Standard output and standard error.
    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> [String; 2] {
        let output = self.command(line).output().unwrap();
        let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}: {texts:?}");
        texts
    }

    #[track_caller]
    pub fn info(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("info --json {line}"), 0)[0]).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, words: &str) {
        let [output, error] = self.run(line, 1);
        assert!(output.is_empty() && error.lines().count() == 1 && error.contains(words), "{line}: {error}");
    }
}
