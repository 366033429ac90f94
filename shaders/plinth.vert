// The walls under the map's rim.

attribute vec3 a_position;
attribute vec3 a_colour;

uniform mat4 u_clip_from_model;

varying vec3 v_colour;

void main() {
    gl_Position = u_clip_from_model * vec4(a_position, 1.0);
    v_colour = a_colour;
}
