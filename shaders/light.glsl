// drumlin's light and haze, for a vertex or a fragment shader. Set the uniform from Light::uniforms.
// Its four xyz are the way to the sun, the sunlight, the skylight and the haze's colour.
// Its first two w take a depth to the thickness of the air: times the first, plus the second.
uniform vec4 drumlin_light[4];

// The normal is in the land's axes, and of length 1. `sunlit` is 0 in shadow, and 1 in the open.
vec3 drumlin_lit(vec3 colour, vec3 normal, float sunlit) {
    float facing = dot(normal, drumlin_light[0].xyz);
    vec3 sun = drumlin_light[1].rgb * sunlit * max(facing, 0.0) * (1.35 - 0.35 * facing);
    vec3 lit = colour * (sun + drumlin_light[2].rgb * (0.72 + 0.16 * normal.y + 0.16 * facing));
    return min(lit, 0.58 + 0.275 * lit);
}

// The depth is the w of gl_Position.
vec3 drumlin_hazed(vec3 colour, float depth) {
    float air = max(depth * drumlin_light[0].w + drumlin_light[1].w, 0.0);
    return mix(colour, drumlin_light[3].rgb, air / (1.0 + air));
}
