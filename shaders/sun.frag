uniform vec4 u_light[4];
#define GLOW u_light[1].rgb

varying vec2 v_corner;

void main() {
    float out_from_middle = length(v_corner);
    float disc = clamp((0.075 - out_from_middle) * 90.0, 0.0, 1.0);
    float halo = max(1.0 - out_from_middle, 0.0);
    gl_FragColor = vec4(mix(GLOW, vec3(1.0, 1.0, 0.95), disc), max(disc, 0.85 * halo * halo * halo));
}
