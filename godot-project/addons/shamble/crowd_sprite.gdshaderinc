// Lets a canvas shader draw the sprite frames of a CrowdKind2D. Begin vertex() with SHAMBLE_FRAME;
// On an item that is in no crowd it does nothing.

#define SHAMBLE_FRAME UV = shamble_frame(INSTANCE_CUSTOM, UV, TEXTURE_PIXEL_SIZE)

bool shamble_has_frame(vec4 custom) {
	return custom.w > 2.0;
}

// Each number holds 15 bits in a way that survives a half float. The low 13 are the frame's
// rectangle in the sheet, and the flash is in the rest.
ivec4 shamble_bits(vec4 custom) {
	uvec4 bits = floatBitsToUint(custom);
	return ivec4((((bits & uvec4(0x7fffffffu)) - uvec4(0x3f800000u)) >> 13u) | ((bits >> 31u) << 14u));
}

// From 1 at a hit to 0.
float shamble_flash(vec4 custom) {
	ivec4 spare = shamble_bits(custom) >> 13;
	return shamble_has_frame(custom) ? float(spare.x | (spare.y << 2) | (spare.z << 4)) / 31.0 : custom.w;
}

vec2 shamble_frame(vec4 custom, vec2 uv, vec2 pixel_size) {
	vec4 frame = vec4(shamble_bits(custom) & ivec4(8191));
	return shamble_has_frame(custom) ? (frame.xy + uv * frame.zw) * pixel_size : uv;
}
