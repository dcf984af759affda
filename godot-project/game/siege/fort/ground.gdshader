shader_type spatial;
render_mode specular_disabled;

uniform vec3 valley : source_color = vec3(0.25, 0.42, 0.27);
uniform vec3 hilltop : source_color = vec3(0.5, 0.6, 0.3);
uniform vec3 earth : source_color = vec3(0.62, 0.49, 0.35);

varying vec3 place;

void vertex() {
	place = VERTEX;
}

void fragment() {
	vec3 facet = normalize(cross(dFdx(VERTEX), dFdy(VERTEX)));
	NORMAL = facet * sign(dot(facet, VIEW));
	float ragged = sin(place.x * 0.9 + sin(place.z * 0.7) * 2.0) * sin(place.z * 1.1) * 0.45;
	float yard = max(abs(place.x), abs(place.z)) - 17.5;
	// A road leaves from each gate, and bends more with distance.
	vec2 bent = place.xz + sin(place.zx * 0.08) * max(place.zx - 20.0, 0.0) * 0.22;
	float roads = min(place.z > 0.0 ? abs(bent.x) : 9.0, place.x > 0.0 ? abs(bent.y) : 9.0) - 3.0;
	vec3 grass = mix(valley, hilltop, smoothstep(-13.0, 0.0, place.y));
	ALBEDO = mix(earth, grass, smoothstep(-0.1, 0.1, min(yard, roads) + ragged));
	ALBEDO *= 1.0 + 0.07 * step(0.2, sin(place.x * 0.31 + ragged) * sin(place.z * 0.37 - ragged));
}
