//! Numbers, as reports and the panel write them.

use crate::memory::MEGABYTE;

pub(super) fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / MEGABYTE as f64
}

/// With commas between the thousands.
pub(super) fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// A number of things, such as "1 frame" or "1,200 frames".
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// With as many decimals as make three figures, up to three.
pub(super) fn three_figures(number: f64) -> String {
    let decimals = [0.9995, 9.995, 99.95].iter().filter(|&&limit| number < limit).count();
    format!("{number:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1000, 8_388_008].map(grouped), ["0", "999", "1,000", "8,388,008"]);
    }

    #[test]
    fn rounding_up_adds_no_figure() {
        let written = [0.0421, 4.214, 9.999, 42.14, 99.99, 4214.2].map(three_figures);
        assert_eq!(written, ["0.042", "4.21", "10.0", "42.1", "100", "4214"]);
    }
}
