// A segment with round ends and a smooth edge.
varying vec4 v_distances;
varying vec3 v_colour;

void main() {
    float away = length(vec2(v_distances.x, min(min(v_distances.y, v_distances.z), 0.0)));
    gl_FragColor = vec4(v_colour, clamp(v_distances.w + 0.5 - away, 0.0, 1.0));
}
