// UV holds the position across a wall, counted in windows, and a number that identifies the face.
// UV2 holds the paint, and whether the vertex moves up with extra storeys. An instance's custom
// data is its number of extra storeys and three random bytes.

uniform mat4 to_level;
// This holds the global position that must stay in view, and the radius of the opening around it.
uniform vec4 opening = vec4(0.0);

const float STOREY = 2.7;
// A wall that is cut away is left standing up to this height.
const float STUB = 0.45;

const int WALL = 0;
const int WINDOWS = 1;
const int OTHER_WALL = 2;
const int OTHER_WINDOWS = 3;
const int ROOF = 4;
const int FLAT_ROOF = 5;
const int TRIM = 6;
const int ACCENT = 7;
const int AWNING = 8;
const int SHOP_WINDOW = 9;
const int HEDGE = 10;
const int LEAVES = 11;
const int NEEDLES = 12;
const int WOOD = 13;
const int METAL = 14;
const int LAMP = 15;
const int STONE = 16;
const int DARK = 17;
const int MASONRY = 18;
const int BEACON = 19;
const int FLOOR = 20;

const vec3 MOSS = vec3(0.31, 0.53, 0.31);
const vec3 TRIM_COLOUR = vec3(0.91, 0.88, 0.82);
const vec3 GLASS = vec3(0.19, 0.25, 0.36);

varying flat float is_seen_by_camera;
varying flat int paint;
varying flat vec3 base_colour;
varying flat float face_seed;
varying vec3 world_place;
varying vec3 place;
varying flat vec3 facing;

vec3 colour_of(int kind, ivec3 bytes) {
	// The arrays are local, because Godot leaks a global array each time it compiles the shader.
	const vec3 WALLS[8] = {
		vec3(0.92, 0.85, 0.71), vec3(0.90, 0.70, 0.44), vec3(0.74, 0.42, 0.34), vec3(0.56, 0.69, 0.76),
		vec3(0.89, 0.64, 0.56), vec3(0.63, 0.73, 0.60), vec3(0.86, 0.84, 0.82), vec3(0.66, 0.49, 0.41)
	};
	const vec3 ROOFS[6] = {
		vec3(0.74, 0.36, 0.27), vec3(0.33, 0.39, 0.50), vec3(0.79, 0.47, 0.31),
		vec3(0.29, 0.48, 0.49), vec3(0.55, 0.29, 0.28), vec3(0.42, 0.37, 0.41)
	};
	const vec3 ACCENTS[5] = {
		vec3(0.80, 0.25, 0.24), vec3(0.18, 0.52, 0.54), vec3(0.23, 0.38, 0.66), vec3(0.92, 0.64, 0.22), vec3(0.29, 0.53, 0.33)
	};
	const vec3 FOLIAGE[6] = {
		vec3(0.40, 0.60, 0.29), MOSS, vec3(0.52, 0.65, 0.29),
		vec3(0.36, 0.57, 0.34), vec3(0.87, 0.60, 0.25), vec3(0.45, 0.62, 0.30)
	};
	switch (kind) {
		case WALL:
		case WINDOWS:
			return WALLS[bytes.x % 8];
		case OTHER_WALL:
		case OTHER_WINDOWS:
			return WALLS[(bytes.x + 1 + bytes.z % 7) % 8];
		case ROOF:
			return ROOFS[bytes.y % 6];
		case FLAT_ROOF:
			return mix(ROOFS[bytes.y % 6], vec3(0.44, 0.44, 0.48), 0.75);
		case TRIM:
			return TRIM_COLOUR;
		case ACCENT:
		case AWNING:
			return ACCENTS[bytes.z % 5];
		case SHOP_WINDOW:
			return GLASS;
		case HEDGE:
			return vec3(0.26, 0.45, 0.27);
		case LEAVES:
			return FOLIAGE[bytes.y % 6];
		case NEEDLES:
			return vec3(0.19, 0.40, 0.32) * (0.9 + float(bytes.y % 4) * 0.09);
		case WOOD:
			return vec3(0.47, 0.33, 0.24);
		case METAL:
			return vec3(0.21, 0.23, 0.28);
		case LAMP:
			return vec3(1.0, 0.93, 0.78);
		case DARK:
			return vec3(0.17, 0.17, 0.21);
		case MASONRY:
			return vec3(0.60, 0.58, 0.60);
		case BEACON:
			return EXIT_COLOUR * 0.6;
		case FLOOR:
			return vec3(0.52, 0.42, 0.35);
	}
	return vec3(0.62, 0.60, 0.58);
}

void vertex() {
	VERTEX.y += UV2.y * INSTANCE_CUSTOM.x * STOREY;
	paint = int(UV2.x + 0.5);
	base_colour = colour_of(paint, ivec3(INSTANCE_CUSTOM.yzw + 0.5));
	face_seed = UV.y + INSTANCE_CUSTOM.y * 3.0 + INSTANCE_CUSTOM.w * 7.0;
	world_place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	place = (to_level * vec4(world_place, 1.0)).xyz;
	facing = NORMAL;
	// A shadow pass has the light's view matrix instead of the camera's. Godot has a flag for
	// shadow passes only from 4.5 on.
	is_seen_by_camera = float(distance(INV_VIEW_MATRIX[3], MAIN_CAM_INV_VIEW_MATRIX[3]) < 0.5);
}

// Returns 1 for a point between the camera and the opening, and 0 for a point well clear of it.
float in_the_way(vec3 point, vec3 to_camera) {
	vec3 offset = point - opening.xyz;
	float from_sight_line = length(offset - to_camera * dot(offset, to_camera));
	// Seen from straight above, nothing is behind the target.
	float lean = length(to_camera.xz);
	float in_front = lean < 0.1 ? 1.0 : smoothstep(-0.3, 0.1, dot(offset.xz, to_camera.xz) / lean);
	return (1.0 - smoothstep(opening.w * 0.85, opening.w, from_sight_line)) * in_front;
}

// Returns an ordered dither threshold, from just over 0 to just under 1.
float dither(vec2 pixel) {
	ivec2 at = ivec2(mod(pixel, 4.0));
	int mixed = at.x ^ at.y;
	return (float((mixed & 1) * 8 + (at.y & 1) * 4 + (mixed & 2) + (at.y >> 1)) + 0.5) / 16.0;
}

vec3 window_light(float chance) {
	return mix(vec3(1.0, 0.72, 0.34), vec3(1.0, 0.88, 0.62), fract(chance * 13.0)) * min(lamp_energy, 1.3);
}

void add_window(float across, float blur, inout vec3 colour, inout vec3 light) {
	vec2 bay = vec2(across, place.y / STOREY);
	vec2 away = abs(fract(bay) - vec2(0.5, 0.56)) * vec2(2.2, STOREY);
	float edge = max(away.x - 0.42, away.y - 0.56);
	float glass = under(edge, 0.0, blur) * (1.0 - under(away.x, 0.03, blur) * min(1.0, 0.06 / blur));
	float chance = random_at(floor(bay) * vec2(3.0, 7.0) + face_seed);
	colour = mix(mix(colour, TRIM_COLOUR, under(edge, 0.11, blur)), GLASS, glass);
	light = window_light(chance) * glass * step(chance, 0.42);
}

// Paints courses of stone on the sides of a wall, and turf on its top.
vec3 lay_stones(vec3 colour, float blur) {
	if (facing.y > 0.5) {
		vec3 turf = MOSS * (0.86 + 0.24 * facets(place.xz * 1.3));
		float joints = max(lines(place.x + 0.5, 0.06, blur), lines(place.z + 0.5, 0.06, blur));
		return mix(turf, colour * (1.2 - 0.2 * joints), under(wall_depth(place.xz), 0.62, blur / MAZE_CELL));
	}
	float row = place.y / 0.5;
	float along = (abs(facing.x) > 0.5 ? place.z : place.x) + 0.5 * mod(floor(row), 2.0);
	float stone = random_at(floor(vec2(along, row)));
	float joints = max(lines(row, 0.12, blur * 2.0), lines(along, 0.06, blur));
	return mix(colour, MOSS, step(0.9, stone) * 0.4) * (0.82 + 0.2 * stone - 0.22 * joints);
}

void fragment() {
	float blur = max(length(fwidth(place)) * 0.6, 0.001);
	if (opening.w > 0.0 && is_seen_by_camera > 0.5 && place.y > STUB) {
		bool is_orthogonal = PROJECTION_MATRIX[3][3] != 0.0;
		vec3 to_camera = is_orthogonal ? INV_VIEW_MATRIX[2].xyz : CAMERA_POSITION_WORLD - opening.xyz;
		if (in_the_way(world_place, normalize(to_camera)) > dither(FRAGCOORD.xy)) {
			discard;
		}
	}

	vec3 colour = base_colour;
	vec3 light = vec3(0.0);
	if (paint == WINDOWS || paint == OTHER_WINDOWS) {
		add_window(UV.x, blur, colour, light);
	} else if (paint == ROOF) {
		colour *= 1.0 - 0.14 * lines(place.y / 0.3 + 0.3, 0.22, blur / 0.5) * step(facing.y, 0.99);
	} else if (paint == AWNING) {
		colour = mix(colour, TRIM_COLOUR, under(abs(fract(UV.x * 2.0) - 0.5), 0.25, blur));
	} else if (paint == SHOP_WINDOW) {
		float chance = random_at(vec2(floor(face_seed / 24.0), 1.0));
		light = window_light(chance) * step(chance, 0.75) * 0.9;
	} else if (paint == LAMP) {
		light = vec3(1.0, 0.86, 0.58) * min(lamp_energy, 1.5) * 1.25;
	} else if (paint == BEACON) {
		light = EXIT_COLOUR * (0.8 + 0.15 * facing.x + 0.15 * facing.y);
	} else if (paint == MASONRY) {
		colour = lay_stones(colour, blur);
	}
	// Walls darken towards the ground, which stands in for ambient occlusion.
	colour *= abs(facing.y) < 0.3 ? mix(0.74, 1.0, smoothstep(0.0, 1.6, place.y)) : 1.0;

	float lit = lamplight(place.xz) * (1.0 - smoothstep(2.0, 5.5, place.y)) * 0.75;
	ALBEDO = for_renderer(colour * REFLECTANCE, OUTPUT_IS_SRGB);
	EMISSION = for_renderer(max(glow(colour, lit), light), OUTPUT_IS_SRGB);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
