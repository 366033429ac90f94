// Tracks. Each segment is a rectangle that has been projected already.
attribute vec3 a_position;
// In pixels: the distance from the segment's axis, back to its start, and on to its end.
attribute vec3 a_distances;
// In rgb the colour, and in a the half width in sixteenths of a pixel.
attribute vec4 a_style;

// In xy: where x points on a panel that is turned. In z: 1 for the casing, and 0 for the line. In w: the casing's width.
uniform vec4 u_pass;

varying vec4 v_distances;
varying vec3 v_colour;

void main() {
    gl_Position = vec4(a_position.x * u_pass.xy + a_position.y * vec2(-u_pass.y, u_pass.x), a_position.z, 1.0);
    v_distances = vec4(a_distances, a_style.a / 16.0 + u_pass.z * u_pass.w);
    // A white line gets a dark casing, and any other a white one.
    v_colour = mix(a_style.rgb / 255.0, vec3(a_style.r + a_style.g + a_style.b > 750.0 ? 0.1 : 1.0), u_pass.z);
}
