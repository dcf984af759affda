shader_type canvas_item;

// This is false for a user's own texture or mesh, which only bobs, lunges and flashes.
uniform bool draws_zombie = true;
uniform vec4 shamble_flash_color : source_color = vec4(1.0);

const vec3 SKIN = vec3(0.56, 0.76, 0.42);
const vec3 SHIRT = vec3(0.36, 0.46, 0.58);
const vec3 TROUSERS = vec3(0.24, 0.25, 0.34);
const vec3 EYE = vec3(1.0, 0.95, 0.7);
const vec3 INK = vec3(0.08, 0.1, 0.1);

#ifdef SHAMBLE_FRAME
// When other kinds have sprite frames, the mesh is a unit square. A zombie stretches it to this
// rectangle.
uniform vec4 canvas;
// The position of a white pixel in the sheet. A zombie samples it so that its colours stay
// unchanged.
uniform vec2 white_spot;
#endif

varying float is_zombie;
varying vec2 point;
varying vec4 motion;
// The swing of the legs is in x, and the swing of the arms is in y.
varying vec2 swing;
#ifdef NORMAL_MAPPED
// The engine does not turn or mirror a normal with the transform of an instance.
varying vec4 axes;
#endif

void vertex() {
#ifdef NORMAL_MAPPED
	axes = vec4(normalize(MODEL_MATRIX[0].xy), normalize(MODEL_MATRIX[1].xy));
#endif
	motion = INSTANCE_CUSTOM;
	is_zombie = float(draws_zombie);
#ifdef SHAMBLE_FRAME
	SHAMBLE_FRAME;
	if (shamble_has_frame(INSTANCE_CUSTOM)) {
		motion = vec4(0.0, 0.0, 0.0, shamble_flash(INSTANCE_CUSTOM));
		is_zombie = 0.0;
	} else {
		VERTEX = canvas.xy + VERTEX * canvas.zw;
		UV = white_spot * TEXTURE_PIXEL_SIZE;
	}
#endif
	float cycle = motion.x * TAU;
	float attack = sqrt(max(motion.z, 0.0));
	point = VERTEX;
	swing = vec2(sin(cycle) * motion.y, sin(cycle) * 0.6 - sin(attack * TAU) * 5.0);
	VERTEX.x -= VERTEX.y * (sin(cycle) * 0.04 + sin(attack * PI) * 0.25);
	VERTEX.y *= 1.0 + cos(cycle * 2.0) * 0.03 * motion.y;
}

// Paints an outlined capsule from `a` to `b` over `under`.
vec4 limb(vec4 under, vec2 at, float pixel, vec2 a, vec2 b, float radius, vec3 color) {
	float along = clamp(dot(at - a, b - a) / dot(b - a, b - a), 0.0, 1.0);
	float gap = length(at - a - (b - a) * along) - radius;
	vec3 inked = mix(INK, color, clamp(0.5 - gap / pixel, 0.0, 1.0));
	return mix(under, vec4(inked, 1.0), clamp(0.5 + (0.8 - gap) / pixel, 0.0, 1.0));
}

void fragment() {
#ifdef NORMAL_MAPPED
	NORMAL = is_zombie > 0.5 ? vec3(0.0, 0.0, 1.0) : vec3(axes.xy * NORMAL.x + axes.zw * NORMAL.y, NORMAL.z);
#endif
	float pixel = max(length(fwidth(point)) * 0.7, 0.01);
	if (is_zombie > 0.5) {
		vec4 art = vec4(INK, 0.0);
		art = limb(art, point, pixel, vec2(1.0, -9.5), vec2(11.0, -10.5 + swing.y), 1.3, SKIN * 0.8);
		art = limb(art, point, pixel, vec2(1.5, -2.0), vec2(2.0 - swing.x * 4.0, 4.0), 1.7, TROUSERS * 0.8);
		art = limb(art, point, pixel, vec2(-1.5, -2.0), vec2(-2.0 + swing.x * 4.0, 4.0), 1.7, TROUSERS);
		art = limb(art, point, pixel, vec2(-0.3, -4.0), vec2(0.5, -8.5), 4.0, SHIRT);
		art = limb(art, point, pixel, vec2(1.5, -16.0), vec2(2.2, -15.6), 5.0, SKIN);
		art = limb(art, point, pixel, vec2(-1.0, -8.0), vec2(9.5, -7.0 + swing.y), 1.3, SKIN);
		vec3 eye = motion.z < 0.0 ? INK : EYE;
		art = limb(art, point, pixel, vec2(1.8, -16.8), vec2(1.9, -16.6), 0.9, eye);
		art = limb(art, point, pixel, vec2(5.3, -16.6), vec2(5.4, -16.5), 0.6, eye);
		art = limb(art, point, pixel, vec2(2.8, -13.0), vec2(4.8, -13.3), -0.2, INK);
		COLOR *= art;
	}
	COLOR.rgb = mix(COLOR.rgb, shamble_flash_color.rgb, motion.w * min(shamble_flash_color.a, 1.0));
}
