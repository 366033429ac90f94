// The sky: a coarse grid over the whole picture, at the far plane. Below the horizon it is plain haze.

attribute vec2 a_corner;

// From a place in clip space to the direction seen there.
uniform mat4 u_direction_from_clip;
uniform vec3 u_haze;
uniform vec3 u_towards_sun;

varying vec3 v_colour;

const vec3 ZENITH = vec3(0.27, 0.47, 0.80);

const vec3 GLOW = vec3(1.0, 0.97, 0.90);

void main() {
    gl_Position = vec4(a_corner, 1.0, 1.0);
    vec3 direction = normalize((u_direction_from_clip * gl_Position).xyz);
    float low = 1.0 - max(direction.y, 0.0);
    float glow = 0.5 * pow(max(dot(direction, u_towards_sun), 0.001), 6.0) * clamp(direction.y * 8.0, 0.0, 1.0);
    v_colour = mix(mix(ZENITH, u_haze, low * low * low), GLOW, glow);
}
