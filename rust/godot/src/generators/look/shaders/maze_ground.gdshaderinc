// Red marks walls, green the entrance and blue the exit.
uniform sampler2D tiles : filter_linear, repeat_disable;

const float CELL = 2.0;
const vec3 FLAGSTONE = vec3(0.40, 0.40, 0.45);
const vec3 MOSS = vec3(0.30, 0.44, 0.28);
const vec3 ENTRANCE = vec3(0.35, 0.65, 1.0);
const vec3 EXIT = vec3(0.4, 1.0, 0.5);

varying vec2 place;

void vertex() {
	place = VERTEX.xz;
}

void fragment() {
	float blur = max(length(fwidth(place)) * 0.7, 0.001);
	vec3 here = texelFetch(tiles, min(ivec2(place / CELL), textureSize(tiles, 0) - 1), 0).rgb;
	float near_wall = texture(tiles, place / CELL / vec2(textureSize(tiles, 0))).r;

	vec2 stones = vec2(place.x + 0.5 * mod(floor(place.y), 2.0), place.y);
	float stone = roll(floor(stones));
	vec3 colour = mix(FLAGSTONE, MOSS, step(0.93, stone) * 0.6) * (0.92 + 0.16 * stone);
	colour *= 1.0 - 0.25 * max(lines(stones.x, 0.07, blur), lines(stones.y, 0.07, blur));
	colour *= 1.0 - 0.5 * smoothstep(0.2, 0.7, near_wall);
	// Under a wall, which shows where one is cut away.
	colour = mix(colour, vec3(0.17, 0.17, 0.21), here.r);

	float from_centre = length(mod(place, CELL) - CELL / 2.0);
	float rings = under(abs(from_centre - 0.72), 0.08, blur) + under(from_centre, 0.4, blur);
	vec3 mark = (ENTRANCE * here.g + EXIT * here.b) * max(rings, 0.5 * smoothstep(1.0, 0.5, from_centre));

	ALBEDO = for_renderer(colour, OUTPUT_IS_SRGB);
	EMISSION = for_renderer(max(glow(colour, lamplight(place) * 1.2), mark), OUTPUT_IS_SRGB);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
