// arrays, triangles and strip: each vertex has its own position and texture coordinates.

attribute vec3 a_position;
attribute vec2 a_texture_coordinates;

// A sample near the eye. Subtracting it first keeps what is close by precise.
uniform vec3 u_origin;

void main() {
    emit(a_position - u_origin, a_texture_coordinates);
}
