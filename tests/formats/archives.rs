use crate::fixtures::*;

#[test]
fn the_map_is_found_among_what_comes_with_it() {
    let land = hills(SIZE, 0.0, 900.0);
    let grid = asc(&land);
    assert_samples(&read("map.asc.GZ", gzip(grid.as_bytes())), &land);

    let projection = br#"PROJCS["x",GEOGCS["y",UNIT["Degree",0.0174]],UNIT["Foot",0.3048]]"#;
    let members: [(&str, &[u8]); 5] = [
        ("readme.txt", b"hello"),
        ("preview.jpg", b""),
        ("__MACOSX/dem/._map.asc", b""),
        ("dem/map.asc", grid.as_bytes()),
        ("dem/map.prj", projection),
    ];
    let map = read("download.zip", zip(&members));
    assert_samples(&map, &land);
    assert_spacing(&map, 0.762, 0.762);
}

#[test]
fn a_packed_tile_keeps_its_latitude() {
    let tile = vec![0; 2 * 1201 * 1201];
    assert_spacing(&read("N59E010.hgt.gz", gzip(&tile)), 47.2, 92.837);
    assert_spacing(&read("download.zip", zip(&[("N59E010.hgt", &tile)])), 47.2, 92.837);
}

#[test]
fn no_map_several_maps_and_nesting_are_refused() {
    assert_refused("a.zip", zip(&[("notes.doc", b"")]), &["no heightmap"]);
    assert_refused("a.zip", zip(&[("one.r16", &[0; 8]), ("two.r16", &[0; 8])]), &["one.r16", "two.r16"]);
    assert_refused("a.gz", gzip(&gzip(b"1 2 3")), &["inside an archive"]);
}

#[test]
fn unpacking_stops_at_the_limit() {
    let megabyte = gzip(&vec![0; 1 << 20]);
    assert_refused("N00E000.hgt.gz", megabyte.repeat(2000), &["unpacks past the limit"]);

    let mut archive = zip(&[("map.r16", &[0; 8])]);
    let entry = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    archive[entry + 24..][..4].copy_from_slice(&3_000_000_000_u32.to_le_bytes());
    assert_refused("a.zip", archive, &["unpacks past the limit"]);
}
