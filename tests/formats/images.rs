use std::num::NonZeroU16;

use drumlin::Grid;
use drumlin::formats::{self, Encoding, HeightOptions, ReadOptions, Window};
use drumlin::glam::UVec2;
use image::{DynamicImage, ImageBuffer, ImageFormat, LumaA, Rgb, RgbImage};

use crate::fixtures::*;

#[test]
fn grey_reads_the_same_in_every_format_and_under_any_name() {
    let land = hills(SIZE, 0.0, 255.0);
    let image = DynamicImage::from(grey(&land));
    for image in [image.to_rgb8().into(), image.to_rgba8().into(), image] {
        for (name, format) in
            [("a.png", ImageFormat::Png), ("a.BMP", ImageFormat::Bmp), ("a.tga", ImageFormat::Tga)]
        {
            assert_samples(&read(name, encoded(image.clone(), format)), &land);
        }
        assert_samples(&read("misnamed.jpg", encoded(image, ImageFormat::Png)), &land);
    }
    let lossy = read("a.jpeg", encoded(grey(&land), ImageFormat::Jpeg));
    assert!(lossy.samples.values().iter().zip(land.values()).all(|(a, b)| (a - b).abs() <= 6.0));
}

#[test]
fn sixteen_bits_survive_and_transparent_is_void() {
    let mut land = hills(SIZE, 0.0, 65535.0);
    land[UVec2::new(30, 2)] = f32::NAN;
    let image = ImageBuffer::from_fn(SIZE.x, SIZE.y, |x, y| {
        let value = land[UVec2::new(x, y)];
        LumaA([value as u16, if value.is_nan() { 0 } else { 9 }])
    });
    assert_samples(&read("a.png", encoded(image, ImageFormat::Png)), &land);
}

#[test]
fn colour_needs_a_flag() {
    let file = encoded(RgbImage::from_pixel(3, 2, Rgb([129, 134, 160])), ImageFormat::Png);
    assert_refused("a.png", &file, &["`encoding`"]);
    let height = |encoding, band| {
        let options = ReadOptions { encoding, band: NonZeroU16::new(band), ..Default::default() };
        read_with("a.png", &file, options).samples[UVec2::ONE]
    };
    let wrong = ReadOptions { encoding: Some(Encoding::TerrainRgb), ..Default::default() };
    assert_refused_with("a.png", &file, wrong, &["838860.8 m", "`encoding` terrarium"]);
    assert_eq!(height(Some(Encoding::Terrarium), 0), 390.625);
    assert_eq!(height(None, 3), 160.0);
    let options = ReadOptions { band: NonZeroU16::new(4), ..Default::default() };
    assert_refused_with("a.png", &file, options, &["band 4", "1 to 3"]);
}

#[test]
fn pgm_is_not_stretched_to_its_maximum() {
    let land = hills(SIZE, 0.0, 4095.0);
    let plain = format!("\u{feff}P2\r\n37 21 # size\r\n4095\r\n{}", rows(&land));
    for file in [pgm(&land), plain.into_bytes()] {
        let map = read("a.pgm", file);
        assert_samples(&map, &land);
        assert_eq!(map.scale(&HeightOptions::default()).0.height_unit, 9.0 / 4095.0);
    }
    let expected = Grid::new(UVec2::splat(2), vec![10.0, 32.0, 35.0, 13.0]).unwrap();
    assert_samples(&read("a.pgm", "P5 2 2 255\n\n #\r"), &expected);
    assert_samples(&read("a.pgm", "P5\r\n2 2\r\n255\r\n\n #\r"), &expected);
}

#[test]
fn exr_gives_its_one_channel_or_its_grey() {
    let land = mapped(&hills(UVec2::new(70, 67), 0.0, 999.0), |value| value / 50_000.0);
    assert_samples(&read("a.exr", exr(&[("height", &land)])), &land);

    let alpha = mapped(&land, |value| f32::from(value < 0.01));
    let masked = mapped(&land, |value| if value < 0.01 { value } else { f32::NAN });
    assert_samples(&read("a.exr", exr(&[("R", &land), ("G", &land), ("B", &land), ("A", &alpha)])), &masked);

    let black = mapped(&land, |_| 0.0);
    let red = exr(&[("R", &land), ("G", &black), ("B", &black)]);
    assert_refused("a.exr", &red, &["`band`"]);
    assert_samples(
        &read_with("a.exr", &red, ReadOptions { band: NonZeroU16::new(1), ..Default::default() }),
        &land,
    );
}

#[test]
fn a_texture_is_cropped_with_the_heights() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("texture.png");
    RgbImage::from_fn(40, 20, |x, y| Rgb([x as u8, y as u8, 7])).save(&path).unwrap();
    let texture = |region| formats::read_texture(&path, Window { region, whole: UVec2::splat(11) }).unwrap();

    assert_eq!(texture(region(0, 0, 11, 11)).size(), UVec2::new(40, 20));
    let part = texture(region(5, 1, 6, 4));
    assert_eq!((part.size(), part[UVec2::ZERO]), (UVec2::new(20, 6), [20, 2, 7, 255]));
}
