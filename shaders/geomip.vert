// geomip: one flat grid serves every block. BlockMesh::place is the same placement in Rust.

attribute vec2 a_point;
// These two are the same for a whole block: its column and row, and which of its sides meet a coarser one.
attribute vec2 a_block;
attribute vec4 a_stitched;

// A sample near the eye. Subtracting it first keeps what is close by precise.
uniform vec3 u_origin;
// 16-bit codes for the heights, with the high byte first.
uniform sampler2D u_heights;

// LevelUniforms in modes/geomip/mod.rs.
#define LAST_SAMPLE OF_MODE_0.xy
// The stride of the next coarser level, and one over that.
#define NEXT_STRIDE OF_MODE_0.z
#define PER_NEXT_STRIDE OF_MODE_0.w
// From a texel's column and row to its texture coordinates: times xy, plus zw.
#define PAGE_WINDOW OF_MODE_1
#define TEXELS_PER_SAMPLE OF_MODE_2.x
// The height of code 0, and the step from one code to the next.
#define LOWEST_HEIGHT OF_MODE_2.y
#define HEIGHT_STEP OF_MODE_2.z

// The cells on a block's side.
const float SIDE = 128.0;

void main() {
    vec2 first = a_block * SIDE;
    vec2 extent = min(LAST_SAMPLE - first, SIDE);

    // A vertex that a coarser neighbour lacks slides along their border, onto one that it has.
    vec2 odd = fract(a_point * PER_NEXT_STRIDE) * NEXT_STRIDE * step(a_point + 0.5, extent);
    vec2 slide = step(SIDE - 0.5, a_point) * a_stitched.zw - step(a_point, vec2(0.5)) * a_stitched.xy;
    vec2 ground = first + min(a_point + odd * slide.yx, extent);

    vec2 texel = ceil(ground * TEXELS_PER_SAMPLE);
    vec2 bytes = floor(texture2D(u_heights, texel * PAGE_WINDOW.xy + PAGE_WINDOW.zw).TWO_CHANNELS * 255.0 + 0.5);
    float height = LOWEST_HEIGHT + HEIGHT_STEP * (bytes.x * 256.0 + bytes.y);
    emit(vec3(ground.x, height, ground.y) - u_origin, ground);
}
