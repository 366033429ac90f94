// geomip: one flat grid serves every block. BlockMesh::place is the same placement in Rust.

attribute vec2 a_point;
// These two are the same for a whole block: its column and row, and which of its sides meet a coarser one.
attribute vec2 a_block;
attribute vec4 a_stitched;

// A sample near the eye. Subtracting it first keeps what is close by precise.
uniform vec3 u_origin;
// xy: the map's last sample. z: the next level's stride. w: 1 / z.
#define LATTICE OF_MODE_0
// 16-bit heights, with the high byte first.
uniform sampler2D u_heights;
// From a texel's number to its texture coordinates: times xy, plus zw.
#define PAGE OF_MODE_1
// x: texels a sample. y: the height of code 0. z: the height of one more.
#define CODE OF_MODE_2

const float SIDE = 128.0;

void main() {
    vec2 first = a_block * SIDE;
    vec2 extent = min(LATTICE.xy - first, SIDE);

    // A vertex that a coarser neighbour lacks slides along their border, onto one that it has.
    vec2 odd = fract(a_point * LATTICE.w) * LATTICE.z * step(a_point + 0.5, extent);
    vec2 slide = step(SIDE - 0.5, a_point) * a_stitched.zw - step(a_point, vec2(0.5)) * a_stitched.xy;
    vec2 ground = first + min(a_point + odd * slide.yx, extent);

    vec2 texel = ceil(ground * CODE.x);
    vec2 bytes = floor(texture2D(u_heights, texel * PAGE.xy + PAGE.zw).TWO_CHANNELS * 255.0 + 0.5);
    float height = CODE.y + CODE.z * (bytes.x * 256.0 + bytes.y);
    emit(vec3(ground.x, height, ground.y) - u_origin, ground);
}
