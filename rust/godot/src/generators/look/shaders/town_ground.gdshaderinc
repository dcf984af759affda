// In `tiles`, red holds a road's connections. Green holds a park's paths plus 16.

const float ROAD_HALF_WIDTH = 2.75;
const vec3 ASPHALT = vec3(0.35, 0.365, 0.42);
const vec3 PAVEMENT = vec3(0.55, 0.53, 0.51);
const vec3 KERB = vec3(0.70, 0.68, 0.64);
const vec3 WHITE_PAINT = vec3(0.88, 0.87, 0.82);
const vec3 YELLOW_PAINT = vec3(0.92, 0.76, 0.34);
const vec3 GRASS = vec3(0.40, 0.57, 0.31);
const vec3 WOODLAND = vec3(0.27, 0.42, 0.27);
const vec3 GRAVEL = vec3(0.76, 0.68, 0.53);

varying vec2 place;

void vertex() {
	place = VERTEX.xz;
}

ivec2 read(ivec2 tile) {
	return ivec2(texelFetch(tiles, clamp(tile, ivec2(0), textureSize(tiles, 0) - 1), 0).rg * 255.0 + 0.5);
}

int arms(int open) {
	return (open & 1) + (open >> 1 & 1) + (open >> 2 & 1) + (open >> 3 & 1);
}

// Returns the distance from the centre line of a road or path that leaves its tile on the `open`
// sides.
float from_middle(vec2 local, int open) {
	bool along_x = (open & (local.x > 0.0 ? 2 : 8)) != 0;
	bool along_y = (open & (local.y > 0.0 ? 4 : 1)) != 0;
	vec2 away = abs(local);
	if (along_x && along_y) {
		return min(away.x, away.y);
	}
	return along_x ? away.y : (along_y ? away.x : length(away));
}

vec3 lawn(vec3 colour) {
	return colour * (0.95 + 0.1 * facets(place / 2.3));
}

vec3 park(vec2 local, int paths, float blur) {
	vec3 colour = lawn(GRASS);
	vec2 tuft = floor(place * 1.6);
	float bed = step(0.8, random_at(floor(place / 2.0))) * step(0.45, random_at(tuft));
	float petal = under(length(fract(place * 1.6) - 0.3 - 0.4 * vec2(random_at(tuft + 3.0), random_at(tuft + 7.0))), 0.17, blur * 1.6);
	vec3 flower = mix(vec3(0.98, 0.88, 0.5), vec3(0.95, 0.55, 0.65), step(0.5, random_at(tuft + 11.0)));
	colour = mix(colour, flower, bed * petal);
	float from_path = min(from_middle(local, paths), length(local) - (arms(paths) == 2 ? 0.0 : 0.8));
	colour = mix(colour, GRAVEL * 0.82, under(from_path, 0.82, blur));
	return mix(colour, GRAVEL * (0.97 + 0.06 * facets(place)), under(from_path, 0.7, blur));
}

// `along` runs from the tile's middle towards its end.
vec3 mark_straight(vec3 colour, float along, float across, bool has_crossing, float blur) {
	if (has_crossing && along > 0.4) {
		float stripes = under(abs(fract(across / 0.9) - 0.5) * 0.9, 0.25, blur) * under(abs(across), 2.3, blur);
		return mix(colour, WHITE_PAINT, stripes * under(abs(along - 2.7), 0.95, blur) * 0.9);
	}
	float dashes = under(abs(fract(along / 4.0) - 0.5) * 4.0, 1.0, blur);
	return mix(colour, YELLOW_PAINT, dashes * under(abs(across), 0.09, blur) * min(1.0, 0.3 / blur));
}

vec3 road(ivec2 tile, vec2 local, int open, float blur) {
	vec3 colour = ASPHALT * (0.975 + 0.05 * facets(place / 1.9));
	float away = from_middle(local, open);
	vec2 corner = sign(local) * TILE / 2.0;
	if (open == 5 || open == 10) {
		vec2 axis = open == 5 ? vec2(0.0, 1.0) : vec2(1.0, 0.0);
		float along = dot(local, axis);
		vec2 onward = axis * sign(along);
		bool has_crossing = arms(read(tile + ivec2(onward)).x) > 2 && random_at(vec2(tile) * 3.0 + onward) < 0.6;
		colour = mark_straight(colour, abs(along), dot(local, axis.yx), has_crossing, blur);
	} else if (arms(open) == 2) {
		vec2 from_pivot = local - vec2((open & 2) != 0 ? 1.0 : -1.0, (open & 4) != 0 ? 1.0 : -1.0) * TILE / 2.0;
		away = abs(length(from_pivot) - TILE / 2.0);
		float along = atan(abs(from_pivot.y), abs(from_pivot.x)) / (PI / 2.0) * TILE;
		colour = mark_straight(colour, along, away, false, blur);
	} else {
		bool rounds_kerb = (open & (local.x > 0.0 ? 2 : 8)) != 0 && (open & (local.y > 0.0 ? 4 : 1)) != 0;
		away = rounds_kerb ? TILE / 2.0 - distance(local, corner) : away;
		float from_drain = distance(local, vec2(0.7, -0.5));
		colour *= 1.0 - 0.25 * under(from_drain, 0.5, blur) + 0.15 * under(from_drain, 0.38, blur);
	}
	colour *= 1.0 - 0.22 * smoothstep(ROAD_HALF_WIDTH - 0.45, ROAD_HALF_WIDTH, away);
	float joints = max(lines(place.x, 0.05, blur), lines(place.y, 0.05, blur));
	vec3 pavement = PAVEMENT * (0.97 + 0.06 * random_at(floor(place)) - 0.13 * joints);
	pavement = mix(pavement, KERB, under(away, ROAD_HALF_WIDTH + 0.2, blur));
	return mix(pavement, colour, under(away, ROAD_HALF_WIDTH, blur));
}

void fragment() {
	float blur = max(length(fwidth(place)) * 0.7, 0.001);
	ivec2 tile = ivec2(floor(place / TILE));
	vec2 local = place - (vec2(tile) + 0.5) * TILE;
	ivec2 found = read(tile);
	vec3 colour;
	if (tile != clamp(tile, ivec2(0), textureSize(tiles, 0) - 1)) {
		colour = lawn(WOODLAND);
	} else if (found.x != 0) {
		colour = road(tile, local, found.x, blur);
	} else if (found.y != 0) {
		colour = park(local, found.y & 15, blur);
	} else {
		colour = lawn(GRASS * 0.92);
	}
	ALBEDO = for_renderer(colour * REFLECTANCE, OUTPUT_IS_SRGB);
	EMISSION = for_renderer(glow(mix(colour, vec3(0.7), 0.3), lamplight(place)), OUTPUT_IS_SRGB);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
