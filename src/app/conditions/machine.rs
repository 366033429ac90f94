//! The computer that a run is timed on, and how hot it gets. On Linux, sysfs tells most of it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::app::console::printable;

/// A Raspberry Pi's documentation says that it slows its cores from this temperature, and its GPU from 85°C.
/// The Pi's sysfs has a `get_throttled` too, but reading that makes the kernel log a warning.
const PI_THROTTLING_CELSIUS: f64 = 80.0;

/// The field names are those of the JSON, which is a contract.
#[derive(Serialize)]
pub(crate) struct Machine {
    pub system: String,
    pub board: Option<String>,
    pub cpu: Option<String>,
    pub cores: usize,
    cpu_governor: Option<String>,
    /// At the start, and the most that was seen.
    pub temperature_c: Option<f64>,
    pub peak_temperature_c: Option<f64>,
    /// The causes that were seen.
    pub throttling: BTreeSet<&'static str>,
    #[serde(skip)]
    sysfs: PathBuf,
    /// How often an Intel processor had been throttled at the start.
    #[serde(skip)]
    throttle_count: Option<f64>,
}

impl Machine {
    pub fn inspect() -> Self {
        Self::described_by(Path::new("/sys"))
    }

    fn described_by(sysfs: &Path) -> Self {
        let processors =
            System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let cpu = processors.cpus().first().map(|cpu| printable(cpu.brand().trim()));
        let device_tree_model = text_of(&sysfs.join("firmware/devicetree/base/model"));
        let mut machine = Self {
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            board: device_tree_model.or_else(|| text_of(&sysfs.join("class/dmi/id/product_name"))),
            cpu: cpu.filter(|name| !name.is_empty()),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            cpu_governor: text_of(&sysfs.join("devices/system/cpu/cpu0/cpufreq/scaling_governor")),
            temperature_c: temperature(sysfs),
            peak_temperature_c: None,
            throttling: BTreeSet::new(),
            sysfs: sysfs.into(),
            throttle_count: throttle_count(sysfs),
        };
        machine.read_sensors();
        machine
    }

    /// Call it now and then while the run goes on, outside any frame's time.
    pub fn read_sensors(&mut self) {
        let celsius = temperature(&self.sysfs);
        if celsius > self.peak_temperature_c {
            self.peak_temperature_c = celsius;
        }
        let is_pi = self.board.as_ref().is_some_and(|board| board.starts_with("Raspberry Pi"));
        let is_hot_pi = is_pi && celsius >= Some(PI_THROTTLING_CELSIUS);
        if is_hot_pi || is_slowed_to_cool(&self.sysfs) || throttle_count(&self.sysfs) > self.throttle_count {
            self.throttling.insert("heat");
        }
        if has_low_voltage(&self.sysfs) {
            self.throttling.insert("low voltage");
        }
    }
}

fn temperature(sysfs: &Path) -> Option<f64> {
    let millidegrees = number_of(&sysfs.join("class/thermal/thermal_zone0/temp"))?;
    Some((millidegrees / 1000.0).round())
}

fn throttle_count(sysfs: &Path) -> Option<f64> {
    number_of(&sysfs.join("devices/system/cpu/cpu0/thermal_throttle/package_throttle_count"))
}

/// On most other ARM boards the kernel lowers the clocks itself, as a cooling device. A fan is one too.
fn is_slowed_to_cool(sysfs: &Path) -> bool {
    folders_in(&sysfs.join("class/thermal")).any(|device| {
        let lowers_a_clock = text_of(&device.join("type")).is_some_and(|kind| kind.contains("freq"));
        lowers_a_clock && number_of(&device.join("cur_state")) > Some(0.0)
    })
}

/// A Raspberry Pi slows its cores and its GPU while its supply is too weak.
fn has_low_voltage(sysfs: &Path) -> bool {
    folders_in(&sysfs.join("class/hwmon")).any(|sensor| {
        let is_pi_supply = text_of(&sensor.join("name")).is_some_and(|name| name == "rpi_volt");
        is_pi_supply && number_of(&sensor.join("in0_lcrit_alarm")) > Some(0.0)
    })
}

fn folders_in(class: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(class).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The device tree ends its strings with a zero byte.
fn text_of(file: &Path) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let text = text.trim_end_matches('\0').trim();
    (!text.is_empty()).then(|| printable(text))
}

fn number_of(file: &Path) -> Option<f64> {
    text_of(file)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tempfile::TempDir;

    use super::*;

    const TEMPERATURE: &str = "class/thermal/thermal_zone0/temp";

    fn write(sysfs: &TempDir, files: &[(&str, &str)]) {
        for (name, text) in files {
            let path = sysfs.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    fn after(machine: &mut Machine, sysfs: &TempDir, name: &str, text: &str) -> Vec<&'static str> {
        write(sysfs, &[(name, text)]);
        machine.read_sensors();
        machine.throttling.iter().copied().collect()
    }

    #[test]
    fn a_pi_gives_its_board_and_remembers_its_heat_and_a_weak_supply() {
        let sysfs = TempDir::new().unwrap();
        let alarm = "class/hwmon/hwmon1/in0_lcrit_alarm";
        write(
            &sysfs,
            &[
                ("firmware/devicetree/base/model", "Raspberry Pi 3 Model B Rev 1.2\0"),
                (TEMPERATURE, "47236\n"),
                ("class/hwmon/hwmon1/name", "rpi_volt\n"),
                (alarm, "0\n"),
            ],
        );
        let mut machine = Machine::described_by(sysfs.path());
        assert!(after(&mut machine, &sysfs, TEMPERATURE, "79000\n").is_empty());
        assert_eq!(after(&mut machine, &sysfs, TEMPERATURE, "81700\n"), ["heat"]);
        assert_eq!(after(&mut machine, &sysfs, alarm, "1\n"), ["heat", "low voltage"]);
        assert_eq!(after(&mut machine, &sysfs, TEMPERATURE, "60000\n"), ["heat", "low voltage"]);
        let facts = serde_json::to_value(&machine).unwrap();
        assert_eq!(
            [&facts["board"], &facts["temperature_c"], &facts["peak_temperature_c"]],
            [&json!("Raspberry Pi 3 Model B Rev 1.2"), &json!(47.0), &json!(82.0)]
        );
    }

    #[test]
    fn another_machine_is_throttled_only_when_its_kernel_says_so() {
        let count = "devices/system/cpu/cpu0/thermal_throttle/package_throttle_count";
        let clock = "class/thermal/cooling_device1/cur_state";
        for (name, text) in [(count, "8\n"), (clock, "1\n")] {
            let sysfs = TempDir::new().unwrap();
            write(
                &sysfs,
                &[
                    ("class/dmi/id/product_name", "A laptop\n"),
                    (count, "7\n"),
                    ("class/thermal/cooling_device0/type", "pwm-fan\n"),
                    ("class/thermal/cooling_device0/cur_state", "3\n"),
                    ("class/thermal/cooling_device1/type", "cpufreq-cpu0\n"),
                    (clock, "0\n"),
                ],
            );
            let mut machine = Machine::described_by(sysfs.path());
            assert_eq!(machine.board.as_deref(), Some("A laptop"));
            assert!(after(&mut machine, &sysfs, TEMPERATURE, "90000\n").is_empty());
            assert_eq!(after(&mut machine, &sysfs, name, text), ["heat"]);
        }
    }
}
