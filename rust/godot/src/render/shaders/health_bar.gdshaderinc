uniform highp sampler2D bars : filter_nearest;
// This leads from the coordinates of the bars to those of the node.
uniform mat4 placement;
varying float health;

// Returns the position and the width of a bar.
vec4 bar_at(int index) {
	int per_row = textureSize(bars, 0).x;
	return texelFetch(bars, ivec2(index % per_row, index / per_row), 0);
}

float health_of(vec4 bar) {
	return float(floatBitsToUint(bar.w) & 255u) / 255.0;
}

// The frame is as thick at the sides as at the top, because the bar is about six times as wide.
vec3 bar_color(vec2 uv) {
	vec2 inside = (uv - vec2(0.03, 0.19)) / vec2(0.94, 0.62);
	bool is_filled = inside == clamp(inside, vec2(0.0), vec2(health, 1.0));
	vec3 low = mix(vec3(0.9, 0.16, 0.12), vec3(0.95, 0.8, 0.15), clamp(2.0 * health, 0.0, 1.0));
	return is_filled ? mix(low, vec3(0.3, 0.85, 0.25), max(2.0 * health - 1.0, 0.0)) : vec3(0.08);
}
