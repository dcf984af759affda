shader_type spatial;
render_mode specular_disabled;

// UV2.x holds the joint and UV2.y holds the colour. A user's own mesh has neither, and moves only
// as a whole.
const int TRUNK = 1;
const int NECK = 2;
const int SHOULDER = 3;
const int HIP = 4;
const int SHIRT = 1;
const int EYE = 3;

uniform vec4 shamble_flash_color : source_color = vec4(1.0);

varying vec4 paint;
varying vec3 glow;

// A positive angle tips what is above the pivot forward.
void pitch(inout vec3 point, inout vec3 normal, float pivot_height, float angle) {
	mat2 turn = mat2(vec2(cos(angle), sin(angle)), vec2(-sin(angle), cos(angle)));
	point.yz = turn * (point.yz - vec2(pivot_height, 0.0)) + vec2(pivot_height, 0.0);
	normal.yz = turn * normal.yz;
}

vec3 color_of(int kind, vec3 tint) {
	// The arrays are local because Godot leaks a global array each time it compiles the shader.
	const vec3 PAINTS[5] = {
		vec3(0.56, 0.76, 0.42), vec3(0.0), vec3(0.24, 0.25, 0.34), vec3(1.0, 0.93, 0.55), vec3(0.2, 0.22, 0.16)
	};
	const vec3 SHIRTS[5] = {
		vec3(0.36, 0.52, 0.56), vec3(0.62, 0.36, 0.32), vec3(0.7, 0.66, 0.52), vec3(0.46, 0.38, 0.56), vec3(0.4, 0.46, 0.34)
	};
	// The tint is the only lasting difference between agents, so it chooses the shirt.
	ivec3 bytes = ivec3(round(tint * 255.0));
	return kind == SHIRT ? SHIRTS[(bytes.r + bytes.g + bytes.b) % 5] : PAINTS[clamp(kind, 0, 4)];
}

void vertex() {
	float cycle = INSTANCE_CUSTOM.x * TAU;
	float climb = max(INSTANCE_CUSTOM.y - 1.0, 0.0);
	float fall = max(-INSTANCE_CUSTOM.y, 0.0);
	float pace = clamp(INSTANCE_CUSTOM.y, 0.0, 1.0) - climb;
	float attack = max(INSTANCE_CUSTOM.z, 0.0);
	float death = smoothstep(0.0, 0.3, -INSTANCE_CUSTOM.z);
	float lunge = sin(sqrt(attack) * PI);
	float side = sign(VERTEX.x);
	bool is_bundled = UV2.x >= 0.999;
	int joint = is_bundled ? int(round(UV2.x)) : 0;

	if (joint == HIP) {
		float kick = sin(cycle) * side * (0.65 * pace + 0.4 * climb + 0.7 * fall);
		VERTEX.x += (0.76 - VERTEX.y) * side * (0.2 * climb + 0.3 * fall);
		pitch(VERTEX, NORMAL, 0.76, kick - 0.35 * climb - death * (0.2 + 0.15 * side));
	} else if (joint == SHOULDER) {
		float swing = sin(cycle + side) * -side * (0.08 + 0.14 * pace) + 0.18 + 0.08 * side;
		swing -= climb * (1.0 + 0.55 * sin(cycle) * side) + fall * (1.5 + 0.6 * sin(2.0 * cycle) * side);
		VERTEX.x += max(VERTEX.z, 0.0) * side * (0.15 * climb + 0.6 * fall);
		pitch(VERTEX, NORMAL, 1.26, swing - sin(sqrt(attack) * TAU) * 0.9 - death * (1.2 + 0.3 * side));
	} else if (joint == NECK) {
		VERTEX.x += (VERTEX.y - 1.38) * (0.12 + 0.14 * sin(cycle));
		pitch(VERTEX, NORMAL, 1.38, -0.1 - 0.3 * death - 0.4 * climb);
	}
	if (is_bundled && joint != HIP) {
		pitch(VERTEX, NORMAL, 0.76, (0.12 + 0.16 * pace + 0.4 * lunge) * (1.0 - death));
	}
	VERTEX.x += VERTEX.y * sin(cycle) * 0.05 * (1.0 - death);
	VERTEX.y *= 1.0 + cos(cycle * 2.0) * 0.02 * pace;
	VERTEX.z += lunge * (is_bundled ? 0.12 : 0.2 * VERTEX.y) + death * 0.1;

	int kind = int(round(UV2.y));
	vec3 base = color_of(kind, COLOR.rgb);
	vec3 color = COLOR.rgb * (is_bundled ? base : vec3(0.8));
	vec3 flash_color = OUTPUT_IS_SRGB ? shamble_flash_color.rgb : pow(shamble_flash_color.rgb, vec3(1.0 / 2.2));
	float flash = INSTANCE_CUSTOM.w * min(shamble_flash_color.a, 1.0);
	color = mix(color, flash_color, flash);
	paint = vec4(OUTPUT_IS_SRGB ? color : pow(color, vec3(2.2)), COLOR.a);
	glow = paint.rgb * max(flash, is_bundled && kind == EYE ? 1.0 - death : 0.0);
}

void fragment() {
#ifdef TRANSLUCENT
	// Opacity is dithered, because blending would need the instances to be sorted by depth.
	float threshold = fract(52.983 * fract(dot(FRAGCOORD.xy, vec2(0.06711, 0.005837))));
	if (paint.a <= threshold) {
		discard;
	}
#endif
	ALBEDO = paint.rgb;
	EMISSION = glow;
	ROUGHNESS = 1.0;
}
