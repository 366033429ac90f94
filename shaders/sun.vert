// The sun and its halo: a square at the far plane.
attribute vec2 a_corner;

// From the square's own coordinates to clip space.
uniform mat4 u_matrix;

varying vec2 v_corner;

void main() {
    gl_Position = (u_matrix * vec4(a_corner, 0.0, 1.0)).xyww;
    v_corner = a_corner;
}
