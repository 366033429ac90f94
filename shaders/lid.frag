// The lid is drawn for its depth, and the water covers it. It has about the water's colour, in case a pixel is missed.

void main() {
    gl_FragColor = vec4(0.1, 0.3, 0.45, 1.0);
}
