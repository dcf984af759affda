// In `tiles`, red marks walls, green the entrance and blue the exit.

const vec3 FLAGSTONE = vec3(0.60, 0.57, 0.55);
const vec3 MOSS = vec3(0.30, 0.44, 0.28);
const vec3 ENTRANCE_COLOUR = vec3(0.35, 0.65, 1.0);

varying vec2 place;

void vertex() {
	place = VERTEX.xz;
}

void fragment() {
	float blur = max(length(fwidth(place)) * 0.7, 0.001);
	vec3 here = texelFetch(tiles, min(ivec2(place / MAZE_CELL), textureSize(tiles, 0) - 1), 0).rgb;

	vec2 stones = vec2(place.x + 0.5 * mod(floor(place.y), 2.0), place.y);
	float stone = random_at(floor(stones));
	vec3 colour = mix(FLAGSTONE, MOSS, step(0.93, stone) * 0.6) * (0.92 + 0.16 * stone);
	colour *= 1.0 - 0.25 * max(lines(stones.x, 0.07, blur), lines(stones.y, 0.07, blur));
	colour *= 1.0 - 0.4 * smoothstep(0.2, 0.7, wall_depth(place));
	// The ground under a wall shows where the wall is cut away.
	colour = mix(colour, vec3(0.27, 0.27, 0.31), here.r);

	float from_centre = length(mod(place, MAZE_CELL) - MAZE_CELL / 2.0);
	float rings = under(abs(from_centre - 0.72), 0.08, blur) + under(from_centre, 0.4, blur);
	vec3 mark = (ENTRANCE_COLOUR * here.g + EXIT_COLOUR * here.b) * max(rings, 0.5 - 0.5 * smoothstep(0.5, 1.0, from_centre));

	ALBEDO = for_renderer(colour * REFLECTANCE, OUTPUT_IS_SRGB);
	EMISSION = for_renderer(max(glow(colour, lamplight(place) * 1.2), mark), OUTPUT_IS_SRGB);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
