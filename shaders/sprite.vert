// The overlay and labels: one picture on one rectangle.

attribute vec2 a_corner;

// From the unit square to clip space: times xy, plus zw.
uniform vec4 u_rectangle;
// Where the picture's x axis points on a panel that is turned.
uniform vec4 u_x_axis;
#define X_AXIS u_x_axis.xy
#define Y_AXIS vec2(-u_x_axis.y, u_x_axis.x)

varying vec2 v_corner;

void main() {
    v_corner = a_corner;
    vec2 upright = a_corner * u_rectangle.xy + u_rectangle.zw;
    gl_Position = vec4(upright.x * X_AXIS + upright.y * Y_AXIS, 0.0, 1.0);
}
