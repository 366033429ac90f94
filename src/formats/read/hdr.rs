//! Bare samples with a `.hdr` file beside them: ESRI's .bil, .bip, .bsq and GridFloat, and ENVI's.

use std::collections::HashMap;

use glam::{DAffine2, DVec2, UVec2};

use super::prj;
use super::side_files::number;
use crate::formats::map::{
    ByteOrder, Guess, Header, HeightUnit, Input, ReadError, ReadOptions, Reading, Result, RowLayout, Sample,
    extension, limits,
};
use crate::formats::message::message;
use crate::formats::setting::Setting;
use crate::geo::{GeoKeys, Georeference, Ground, length_named, north_up};

pub(super) fn open(input: &Input, options: &ReadOptions) -> Result<Reading> {
    let Some(file) = header_file(input) else {
        let name = input.path.with_extension("hdr");
        let name = name.file_name().unwrap_or_default().display();
        return Err(ReadError::MissingHeader(name.to_string()));
    };
    let (mut header, bands) =
        Label::read(&file)?.describe(input).map_err(|error| error.in_file(&file.path))?;
    let band = options.band.map_or(1, u16::from);
    if u32::from(band) > bands.count || options.encoding.is_some() {
        let band = message![Setting::Band, format!(" from 1 to {}", bands.count)];
        return Err(ReadError::Option(message!["give ", band, ", and no ", Setting::Encoding]));
    } else if bands.count > 1 && options.band.is_none() {
        header.guesses.push(Guess::first_band(bands.count as usize));
    }
    limits::check_claim(header.size, bands.room(&header, input))?;
    let layout =
        RowLayout { offset: bands.first.offset + u64::from(band - 1) * bands.band_bytes, ..bands.first };
    Ok(Reading::laid_out(header, input, layout))
}

/// Whether a header beside it is its own, and not that of another file of the same stem.
pub(crate) fn describes(input: &Input) -> bool {
    let described = header_file(input).and_then(|file| Label::read(&file).ok()?.describe(input).ok());
    described.is_some_and(|(header, bands)| bands.room(&header, input) == limits::area(header.size))
}

pub(crate) fn header_file(input: &Input) -> Option<Input> {
    input.beside_whole_name("hdr").or_else(|| input.beside("hdr"))
}

struct Bands {
    count: u32,
    first: RowLayout,
    /// Bytes from a band's first sample to the next band's.
    band_bytes: u64,
}

impl Bands {
    /// `padded_row` is the bytes of one band's row, if the header gives them.
    fn new(
        header: &Header,
        count: u32,
        (interleave, order, offset): (&str, ByteOrder, u64),
        padded_row: Option<u32>,
    ) -> Result<Self> {
        let sample = header.sample.bytes() as u64;
        let row = (u64::from(header.size.x) * sample).max(padded_row.map_or(0, u64::from));
        if !(1..=u16::MAX.into()).contains(&count) || header.size.max_element() > 1 << 21 || row > 1 << 24 {
            return Err(ReadError::damaged("its sizes make no sense"));
        }
        let (row_bytes, interleaved, band_bytes) = match interleave {
            "bil" => (row * u64::from(count), 1, row),
            "bip" => (row * u64::from(count), count, sample),
            "bsq" => (row, 1, row * u64::from(header.size.y)),
            other => return Err(ReadError::damaged(format_args!("{other:?} is no order of bands"))),
        };
        Ok(Self { count, first: RowLayout { offset, order, row_bytes, interleaved }, band_bytes })
    }

    /// The samples of a band that the file has room for.
    fn room(&self, header: &Header, input: &Input) -> u64 {
        input.length.saturating_sub(self.first.offset) / u64::from(self.count) / header.sample.bytes() as u64
    }
}

/// Each keyword in lower case, and its value.
struct Label {
    is_envi: bool,
    values: HashMap<String, String>,
}

impl Label {
    fn read(file: &Input) -> Result<Self> {
        let text = file.side_text()?;
        let is_envi = text.trim_start().starts_with("ENVI");
        let mut in_braces = false;
        let lines = text.split(|letter| {
            in_braces = (in_braces || letter == '{') && letter != '}';
            !in_braces && matches!(letter, '\n' | '\r')
        });
        let pairs =
            lines.filter_map(|line| line.trim().split_once(if is_envi { &['='][..] } else { &[' ', '\t'] }));
        let bare = |value: &str| value.trim().trim_matches(['{', '}']).trim().to_owned();
        Ok(Self {
            is_envi,
            values: pairs.map(|(word, value)| (word.trim().to_lowercase(), bare(value))).collect(),
        })
    }

    fn describe(&self, input: &Input) -> Result<(Header, Bands)> {
        if self.is_envi { self.envi(input) } else { self.esri(input) }
    }

    fn esri(&self, input: &Input) -> Result<(Header, Bands)> {
        let name = extension(&input.path);
        let size = UVec2::new(self.needed("ncols")?, self.needed("nrows")?);
        let nodata = self.number("nodata")?.or(self.number("nodata_value")?);
        let sample = self.esri_sample(&name, nodata)?;
        let mut header =
            Header { nodata: nodata.map(|nodata| nodata as f32), ..Header::new("ESRI binary", size, sample) };
        if let Some(transform) = self.esri_transform(size)? {
            prj::place(input, transform, &mut header);
        }
        let order = if self.word("byteorder").is_some_and(|order| order.starts_with('m')) {
            ByteOrder::Big
        } else {
            ByteOrder::Little
        };
        let interleave =
            self.word("layout").unwrap_or(if ["bip", "bsq"].contains(&&*name) { name } else { "bil".into() });
        let storage = (&*interleave, order, self.count("skipbytes")?.unwrap_or(0).into());
        let bands =
            Bands::new(&header, self.count("nbands")?.unwrap_or(1), storage, self.count("bandrowbytes")?)?;
        Ok((header, bands))
    }

    fn esri_sample(&self, extension: &str, nodata: Option<f64>) -> Result<Sample> {
        let kind = self.word("pixeltype");
        let is_float = kind.as_ref().map_or(extension == "flt", |kind| kind.starts_with("float"));
        // GTOPO30 and its like leave the sign unsaid.
        let is_signed =
            kind.map_or(nodata.is_some_and(|nodata| nodata < 0.0), |kind| kind.starts_with("signed"));
        let bits = self.count("nbits")?.unwrap_or(if is_float { 32 } else { 8 });
        match (bits, is_float, is_signed) {
            (32, true, _) => Ok(Sample::F32),
            (64, true, _) => Ok(Sample::F64),
            (8, false, false) => Ok(Sample::U8),
            (8, false, true) => Ok(Sample::I8),
            (16, false, false) => Ok(Sample::U16),
            (16, false, true) => Ok(Sample::I16),
            (32, false, false) => Ok(Sample::U32),
            (32, false, true) => Ok(Sample::I32),
            _ => Err(ReadError::unsupported(
                format_args!("this kind of {bits}-bit sample"),
                "export it as a GeoTIFF",
            )),
        }
    }

    /// `None` if the header gives no cell size. It may place the north-west sample, or the south-west one or its corner.
    fn esri_transform(&self, size: UVec2) -> Result<Option<DAffine2>> {
        let pair = |x, y| Ok::<_, ReadError>(self.number(x)?.zip(self.number(y)?).map(DVec2::from));
        let Some(step) = pair("xdim", "ydim")?.or(pair("cellsize", "cellsize")?) else { return Ok(None) };
        let up = DVec2::Y * step * size.as_dvec2();
        let half = step / 2.0;
        let north_west = pair("ulxmap", "ulymap")?.map(|centre| centre - half + DVec2::Y * step);
        let south_west =
            pair("xllcorner", "yllcorner")?.or(pair("xllcenter", "yllcenter")?.map(|centre| centre - half));
        Ok(Some(north_up(north_west.unwrap_or(south_west.unwrap_or_default() + up), step)))
    }

    fn envi(&self, input: &Input) -> Result<(Header, Bands)> {
        use Sample::*;
        let kinds = [(1, U8), (2, I16), (3, I32), (4, F32), (5, F64), (12, U16), (13, U32)];
        let kind = self.needed("data type")?;
        let Some(&(_, sample)) = kinds.iter().find(|&&(code, _)| code == kind) else {
            return Err(ReadError::unsupported(
                format_args!("ENVI's data type {kind}"),
                "export it as a GeoTIFF",
            ));
        };
        let mut header =
            Header::new("ENVI", UVec2::new(self.needed("samples")?, self.needed("lines")?), sample);
        let first =
            |word| self.values.get(word).and_then(|list| list.split(',').next()).map(number).transpose();
        header.nodata = self.number("data ignore value")?.map(|nodata| nodata as f32);
        (header.scale, header.offset) =
            (first("data gain values")?.unwrap_or(1.0), first("data offset values")?.unwrap_or(0.0));
        if let Some(info) = self.word("map info") {
            self.place(&Vec::from_iter(info.split(',').map(str::trim)), input, &mut header)?;
        }
        let order = if self.count("byte order")? == Some(1) { ByteOrder::Big } else { ByteOrder::Little };
        let interleave = self.word("interleave").unwrap_or("bsq".into());
        let storage = (&*interleave, order, self.count("header offset")?.unwrap_or(0).into());
        let bands = Bands::new(&header, self.count("bands")?.unwrap_or(1), storage, None)?;
        Ok((header, bands))
    }

    /// `info` is a projection's name; a place on the grid, from 1; its coordinates; the steps; and then the rest.
    fn place(&self, info: &[&str], input: &Input, header: &mut Header) -> Result<()> {
        let [column, row, x, y, step_x, step_y] =
            info.iter().skip(1).take(6).map(|text| number(text)).collect::<Result<Vec<_>>>()?[..]
        else {
            return Err(ReadError::damaged("its map info is too short"));
        };
        let rotation =
            info.iter().find_map(|field| field.strip_prefix("rotation=")).map_or(Ok(0.0), number)?;
        // GDAL writes a map whose first row is in the south as if it were turned right round.
        let is_south_up = rotation.abs() == 180.0;
        let turn = if is_south_up { 0.0 } else { rotation };
        let transform = DAffine2::from_angle_translation(turn.to_radians(), DVec2::new(x, y))
            * north_up(DVec2::ZERO, DVec2::new(step_x, if is_south_up { -step_y } else { step_y }))
            * DAffine2::from_translation(1.0 - DVec2::new(column, row));
        prj::place(input, transform, header);
        if !header.place.as_ref().is_some_and(Georeference::names_system)
            && let Some((keys, ground)) = envi_system(info)
        {
            header.place = Some(Georeference { keys, ..Georeference::new(transform, ground) });
        }
        if let Some(wkt) = self.values.get("coordinate system string") {
            prj::name_system(wkt, header);
        }
        if let Some(metres) = self.values.get("data units").and_then(|name| length_named(name)) {
            header.unit = HeightUnit::Metres(metres);
        }
        header.unit = header.unit.over(header.place.as_ref());
        Ok(())
    }

    fn word(&self, keyword: &str) -> Option<String> {
        self.values.get(keyword).map(|value| value.to_lowercase())
    }

    fn number(&self, keyword: &str) -> Result<Option<f64>> {
        self.values.get(keyword).map(|value| number(value)).transpose()
    }

    fn count(&self, keyword: &str) -> Result<Option<u32>> {
        Ok(self.number(keyword)?.map(|count| count as u32))
    }

    fn needed(&self, keyword: &str) -> Result<u32> {
        self.count(keyword)?.ok_or_else(|| ReadError::damaged(format_args!("it has no {keyword}")))
    }
}

/// The system that ENVI's map info names, or at least the unit of its coordinates.
fn envi_system(info: &[&str]) -> Option<(Option<GeoKeys>, Ground)> {
    let datums =
        [("wgs-84", 4326), ("wgs-72", 4322), ("north america 1983", 4269), ("north america 1927", 4267)];
    let geographic = datums.into_iter().find(|(name, _)| info.contains(name)).map(|(_, code)| code);
    let unit = info.iter().find_map(|field| length_named(field.strip_prefix("units=")?)).map(Ground::Length);
    let cited = |ground| GeoKeys::citing(&info.join(", "), ground);
    match (info[0], &info[7..]) {
        ("geographic lat/lon", rest) => {
            let names_datum = rest.first().is_some_and(|field| !field.contains('='));
            let code = if names_datum { geographic } else { Some(4326) };
            let keys = code.and_then(|code| GeoKeys::geographic(code, Ground::DEGREES));
            Some((Some(keys.unwrap_or(cited(Ground::DEGREES))), Ground::DEGREES))
        }
        ("utm", [zone, side, ..]) => {
            let ground = unit.unwrap_or(Ground::METRES);
            let zone: i16 = zone.parse().ok()?;
            let zone = if *side == "south" { zone.saturating_neg() } else { zone };
            let keys = geographic.and_then(|code| GeoKeys::utm(code, zone, ground));
            Some((Some(keys.unwrap_or(cited(ground))), ground))
        }
        _ => Some((None, unit?)),
    }
}
