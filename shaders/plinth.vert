// Follows mesh.vert. The walls under the map's rim, and round its gaps.

attribute vec3 a_position;
attribute vec3 a_colour;

varying vec3 v_colour;

void main() {
    gl_Position = project(a_position);
    v_colour = a_colour;
}
