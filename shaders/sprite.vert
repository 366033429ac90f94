// The overlay and labels: one picture on one rectangle.

attribute vec2 a_corner;

// From the unit square to clip space: times xy, plus zw.
uniform vec4 u_rectangle;
// In xy: where x points on a panel that is turned.
uniform vec4 u_x_axis;

varying vec2 v_corner;

void main() {
    v_corner = a_corner;
    vec2 upright = a_corner * u_rectangle.xy + u_rectangle.zw;
    gl_Position = vec4(upright.x * u_x_axis.xy + upright.y * vec2(-u_x_axis.y, u_x_axis.x), 0.0, 1.0);
}
