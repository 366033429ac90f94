// The sky: a coarse grid over the whole picture, at the far plane. Below the horizon it is plain haze.
attribute vec2 a_corner;

// From a place in clip space to the direction seen there.
uniform mat4 u_matrix;
uniform vec4 u_light[4];
#define TOWARDS_SUN u_light[0].xyz
#define GLOW u_light[1].rgb
#define HORIZON u_light[2].rgb
#define ZENITH u_light[3].rgb

varying vec3 v_colour;

void main() {
    gl_Position = vec4(a_corner, 1.0, 1.0);
    vec3 direction = normalize((u_matrix * gl_Position).xyz);
    float low = 1.0 - max(direction.y, 0.0);
    float glow = 0.55 * pow(max(dot(direction, TOWARDS_SUN), 0.001), 8.0) * clamp(direction.y * 12.0, 0.0, 1.0);
    v_colour = mix(mix(ZENITH, HORIZON, low * low * low), GLOW, glow);
}
