//! A triangle strip from a wanted number of triangles, with no GL: `cargo run --example strip [TRIANGLES]`

use drumlin::GridStrip;

fn main() -> Result<(), std::num::ParseIntError> {
    let wanted = std::env::args().nth(1).map_or(Ok(8), |count| count.parse())?;
    let strip = GridStrip::with_triangles(wanted);
    let [columns, rows] = strip.size().to_array();
    println!(
        "{columns}x{rows} vertices, {} triangles, {} indices",
        strip.triangle_count(),
        strip.index_count()
    );
    println!("from the start: {:?}", strip.indices().take(40).collect::<Vec<_>>());
    Ok(())
}
