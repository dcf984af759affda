varying vec4 color;

// The ring is at least a pixel wide, so that it does not flicker in the distance.
float ring_coverage(vec2 uv, vec2 pixel) {
	float blur = 2.0 * max(pixel.x, pixel.y);
	float offset = abs(length(uv * 2.0 - 1.0) - 0.87);
	return clamp((max(0.08, blur * 0.5) - offset) / max(blur, 1e-4) + 0.5, 0.0, 1.0);
}
