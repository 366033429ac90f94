//! GPX 1.0 and 1.1. Only places and names are read, so whatever a device adds does no harm.

use roxmltree::Node;

use super::survey::{Survey, lat_lon};
use crate::formats::map::{ReadError, Result};
use crate::formats::read::side_files::{number, parse, text_of};
use crate::geo::LatLon;

pub(super) fn read(text: &str) -> Result<Survey> {
    let document = parse(text)?;
    let (gpx, mut survey) = (document.root_element(), Survey::default());
    if !gpx.has_tag_name("gpx") {
        let name: String = gpx.tag_name().name().chars().take(24).collect();
        return Err(ReadError::unsupported(
            format_args!("a track in <{name}>"),
            "export it as GPX or GeoJSON",
        ));
    }
    let line = |parent, name| children(parent, name).map(place).collect::<Result<Vec<_>>>();
    for node in gpx.children() {
        match node.tag_name().name() {
            "wpt" => survey.points.push((place(node)?, text_of(node, "name").unwrap_or_default().into())),
            "rte" => {
                let places = line(node, "rtept")?;
                let named = places
                    .iter()
                    .zip(children(node, "rtept"))
                    .filter_map(|(&place, point)| Some((place, text_of(point, "name")?.into())));
                survey.points.extend(named);
                survey.routes.push(vec![places]);
            }
            "trk" => survey
                .routes
                .push(children(node, "trkseg").map(|segment| line(segment, "trkpt")).collect::<Result<_>>()?),
            _ => {}
        }
    }
    Ok(survey)
}

fn children<'a, 'b>(parent: Node<'a, 'b>, name: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    parent.children().filter(move |node| node.has_tag_name(name))
}

fn place(point: Node) -> Result<LatLon> {
    let degrees = |name| point.attribute(name).and_then(|text| number(text).ok());
    let place = degrees("lat")
        .zip(degrees("lon"))
        .and_then(|(latitude, longitude)| lat_lon(latitude, longitude).ok());
    place.ok_or_else(|| ReadError::Line {
        line: point.document().text_pos_at(point.range().start).row.into(),
        problem: "a point needs a lat from -90 to 90, and a lon from -180 to 180".into(),
    })
}
