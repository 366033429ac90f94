// The sky: a coarse grid over the whole picture, at the far plane.

attribute vec2 a_corner;

// From a place in clip space to the direction seen there.
uniform mat4 u_direction_from_clip;
uniform vec3 u_haze;
uniform vec3 u_towards_sun;

varying vec3 v_colour;

const vec3 ZENITH = vec3(0.27, 0.47, 0.80);
const vec3 NADIR = vec3(0.60, 0.67, 0.76);
const vec3 GLOW = vec3(1.0, 0.97, 0.90);

void main() {
    gl_Position = vec4(a_corner, 1.0, 1.0);
    vec3 direction = normalize((u_direction_from_clip * gl_Position).xyz);
    float away = 1.0 - abs(direction.y);
    vec3 colour = mix(direction.y > 0.0 ? ZENITH : NADIR, u_haze, away * away * away);
    v_colour = mix(colour, GLOW, 0.5 * pow(max(dot(direction, u_towards_sun), 0.001), 6.0));
}
