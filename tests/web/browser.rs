//! Headless Chromium, driven through WebDriver, and a server for the page. Both listen on loopback alone.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use base64::prelude::*;
use image::RgbImage;
use serde_json::{Value, json};

const FLAGS: &str = "--headless --use-angle=swiftshader --enable-unsafe-swiftshader --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --disable-gpu-process-crash-limit \
    --disable-domain-blocking-for-3d-apis";

struct Server(Child, String);

impl Server {
    /// The server's port is the number after `before_port` in its output.
    fn start(command: &mut Command, before_port: &str) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("run scripts/install-packages --web");
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let rest = lines.find_map(|line| Some(line.split_once(before_port)?.1.to_owned())).unwrap();
        Self(child, format!("http://127.0.0.1:{}", rest.split(['.', ' ']).next().unwrap()))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Browser {
    session: String,
    site: Server,
    _driver: Server,
}

impl Browser {
    pub fn start() -> Self {
        let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("web");
        assert!(folder.exists(), "run scripts/build-web first");
        let serve = "-u -m http.server 0 --bind 127.0.0.1".split(' ');
        let site = Server::start(Command::new("python3").args(serve).current_dir(folder), " port ");
        let driver = Server::start(Command::new("chromedriver").arg("--port=0"), "successfully on port ");
        // Chromium refuses to be root inside its sandbox.
        let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
        let flags = Vec::from_iter(FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")));
        let wishes = json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}});
        let session = send(minreq::post(format!("{}/session", driver.1)).with_body(wishes.to_string()));
        Self {
            session: format!("{}/session/{}", driver.1, session["sessionId"].as_str().unwrap()),
            site,
            _driver: driver,
        }
    }

    pub fn open(&self, query: &str, [width, height]: [u32; 2], is_phone: bool) {
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone});
        self.devtools("Emulation.setDeviceMetricsOverride", metrics);
        self.post("url", json!({"url": format!("{}/?{query}", self.site.1)}));
    }

    pub fn devtools(&self, command: &str, parameters: Value) {
        self.post("goog/cdp/execute", json!({"cmd": command, "params": parameters}));
    }

    pub fn script(&self, script: &str) -> Value {
        self.post("execute/sync", json!({"script": script, "args": []}))
    }

    pub fn press(&self, key: char) {
        let strokes = ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}));
        self.post("actions", json!({"actions": [{"type": "key", "id": "keyboard", "actions": strokes}]}));
    }

    pub fn tap(&self, selector: &str) {
        let point = self.middle_of(selector);
        self.devtools("Input.dispatchTouchEvent", json!({"type": "touchStart", "touchPoints": [point]}));
        self.devtools("Input.dispatchTouchEvent", json!({"type": "touchEnd", "touchPoints": []}));
    }

    pub fn drop_file(&self, path: &std::path::Path) {
        let data = json!({"items": [], "files": [path], "dragOperationsMask": 1});
        for kind in ["dragEnter", "dragOver", "drop"] {
            self.devtools("Input.dispatchDragEvent", json!({"type": kind, "x": 200, "y": 200, "data": data}));
        }
    }

    pub fn text(&self, selector: &str) -> String {
        self.script(&format!("return document.querySelector('{selector}').textContent"))
            .as_str()
            .unwrap()
            .into()
    }

    /// Until an element's text has each of these in it.
    pub fn wait_for(&self, selector: &str, parts: &[&str]) {
        self.wait_until(&format!(
            "{parts:?}.every((part) => document.querySelector('{selector}').textContent.includes(part))"
        ));
    }

    pub fn wait_until(&self, condition: &str) {
        let start = Instant::now();
        while self.script(&format!("return {condition}")) != true {
            assert!(start.elapsed().as_secs() < 180, "never {condition}: {}", self.text("body"));
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    pub fn screenshot(&self) -> RgbImage {
        let png = send(minreq::get(format!("{}/screenshot", self.session)));
        image::load_from_memory(&BASE64_STANDARD.decode(png.as_str().unwrap()).unwrap()).unwrap().into_rgb8()
    }

    fn middle_of(&self, selector: &str) -> Value {
        self.script(&format!(
            "const box = document.querySelector('{selector}').getBoundingClientRect();
             return {{x: box.x + box.width / 2, y: box.y + box.height / 2}}"
        ))
    }

    fn post(&self, command: &str, body: Value) -> Value {
        send(minreq::post(format!("{}/{command}", self.session)).with_body(body.to_string()))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = minreq::delete(&self.session).send();
    }
}

fn send(request: minreq::Request) -> Value {
    let response = request.with_timeout(180).send().unwrap();
    assert_eq!(response.status_code, 200, "{:?}", response.as_str());
    serde_json::from_slice::<Value>(response.as_bytes()).unwrap()["value"].take()
}
