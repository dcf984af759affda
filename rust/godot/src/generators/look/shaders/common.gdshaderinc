// Colours are written in sRGB, and lengths are in the level's metres.

const float TILE = 8.0;
// No lamp outside the four nearest tiles can reach farther than this.
const float LAMP_RADIUS = 5.3;
const vec3 LAMP_COLOUR = vec3(1.12, 0.83, 0.46);
// This keeps pale paint from being overexposed in full sunlight.
const float REFLECTANCE = 0.9;
const float MAZE_CELL = 2.0;
const vec3 EXIT_COLOUR = vec3(0.4, 1.0, 0.5);

// This has a pixel for each tile. Each ground shader describes what its channels hold.
uniform sampler2D tiles : filter_linear, repeat_disable;
// This has a pixel for each square of TILE metres. Red and green are the position of the square's
// lamp, and blue is its brightness.
uniform sampler2D lamps : filter_nearest, repeat_disable;
uniform float lamp_energy = 1.0;

// The Compatibility renderer takes sRGB, and the others take linear colours.
vec3 for_renderer(vec3 colour, bool is_srgb) {
	return is_srgb ? colour : pow(colour, vec3(2.2));
}

float random_at(vec2 place) {
	vec3 mixed = fract(place.xyx * vec3(0.1031, 0.1130, 0.0973));
	mixed += dot(mixed, mixed.yzx + 33.33);
	return fract((mixed.x + mixed.y) * mixed.z);
}

// Returns the fraction of a pixel in which `value` is below `limit`. The pixel is `blur` wide.
float under(float value, float limit, float blur) {
	return clamp((limit - value) / blur + 0.5, 0.0, 1.0);
}

// Draws a line of `width` at every whole number. Distant lines fade out instead of flickering.
float lines(float value, float width, float blur) {
	float nearness = abs(fract(value + 0.5) - 0.5);
	return under(nearness, width * 0.5, blur) * min(1.0, width / blur);
}

// Returns a random shade for each triangle of a slanted lattice, to match the faceted models.
float facets(vec2 at) {
	vec2 slanted = vec2(at.x + at.y * 0.5, at.y);
	vec2 inside = fract(slanted);
	return random_at(floor(slanted) + step(inside.x, inside.y) * 17.0);
}

float lamplight(vec2 place) {
	ivec2 size = textureSize(lamps, 0);
	ivec2 first = ivec2(floor(place / TILE - 0.5));
	float light = 0.0;
	for (int corner = 0; corner < 4; corner++) {
		ivec2 tile = first + ivec2(corner & 1, corner >> 1);
		ivec2 inside = clamp(tile, ivec2(0), size - 1);
		vec3 lamp = texelFetch(lamps, inside, 0).rgb;
		float away = distance(place, (vec2(inside) + lamp.xy) * TILE);
		light += tile == inside ? lamp.z * (1.0 - smoothstep(0.0, LAMP_RADIUS, away)) : 0.0;
	}
	return light * lamp_energy;
}

// Returns a surface's emission. It is the lamplight, plus a little more so that no shadow is black.
vec3 glow(vec3 colour, float light) {
	return colour * (0.08 + LAMP_COLOUR * light);
}

// In a maze, this returns 1 in the middle of a wall, 0.5 on its face and 0 in the middle of a
// corridor.
float wall_depth(vec2 place) {
	return texture(tiles, place / MAZE_CELL / vec2(textureSize(tiles, 0))).r;
}
