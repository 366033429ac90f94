// Tracks. Each segment is a rectangle that has been projected already.
attribute vec3 a_position;
// In pixels: the distance from the segment's axis, back to its start, and on to its end.
attribute vec3 a_distances;
// In rgb the colour, and in a the half width in sixteenths of a pixel.
attribute vec4 a_style;

uniform vec4 u_pass;
// Where the picture's x axis points on a panel that is turned.
#define X_AXIS u_pass.xy
#define Y_AXIS vec2(-u_pass.y, u_pass.x)
// 1 while the casing is drawn, and 0 for the line itself.
#define IS_CASING u_pass.z
#define CASING_WIDTH u_pass.w

varying vec4 v_distances;
varying vec3 v_colour;

void main() {
    gl_Position = vec4(a_position.x * X_AXIS + a_position.y * Y_AXIS, a_position.z, 1.0);
    v_distances = vec4(a_distances, a_style.a / 16.0 + IS_CASING * CASING_WIDTH);
    // A white line gets a dark casing, and any other a white one.
    v_colour = mix(a_style.rgb / 255.0, vec3(a_style.r + a_style.g + a_style.b > 750.0 ? 0.1 : 1.0), IS_CASING);
}
