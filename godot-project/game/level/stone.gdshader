shader_type spatial;
render_mode specular_disabled;

uniform vec3 color : source_color = vec3(0.66, 0.62, 0.64);

varying vec3 place;
varying vec3 facing;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	facing = MODEL_NORMAL_MATRIX * NORMAL;
}

void fragment() {
	// The pattern uses world coordinates, so that the rows of stones line up across pieces.
	vec2 blocks = facing.y > 0.5 ? place.xz / vec2(1.5, 1.0) : vec2(place.x + place.z, place.y) / vec2(1.2, 0.6);
	blocks += 0.03;
	blocks.x += floor(blocks.y) * 0.5;
	float shade = fract(sin(dot(floor(blocks), vec2(12.9, 78.2))) * 437.5);
	vec2 inside = smoothstep(0.03, 0.09, fract(blocks));
	ALBEDO = color * (0.88 + 0.16 * shade) * (0.78 + 0.22 * inside.x * inside.y);
}
