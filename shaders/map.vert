// tiles and quadtree: each vertex is a sample of the map, with its height.

attribute vec2 a_sample;
attribute float a_height;

// A sample near the eye. Subtracting it first keeps what is close by precise.
uniform vec3 u_origin;

void main() {
    emit(vec3(a_sample.x, a_height, a_sample.y) - u_origin, a_sample);
}
