// Follows mesh.vert. The lid over deep water.
attribute vec2 a_place;

// LidUniforms in render/water/lid.rs.
// What to take off the z of a position, to bring the lid forward.
#define DEPTH_BIAS u_mesh[7].x

void main() {
    gl_Position = project(vec3(a_place.x, 0.0, a_place.y));
    gl_Position.z -= DEPTH_BIAS;
}
