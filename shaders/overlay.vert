// The overlay: one picture on one rectangle.

attribute vec2 a_corner;

// From the unit square to clip space: times xy, plus zw.
uniform vec4 u_rectangle;

varying vec2 v_corner;

void main() {
    v_corner = a_corner;
    gl_Position = vec4(a_corner * u_rectangle.xy + u_rectangle.zw, 0.0, 1.0);
}
