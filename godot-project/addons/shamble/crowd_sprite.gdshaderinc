// Include this file in a canvas shader to let it draw the sprite frames of a CrowdKind2D, and begin
// vertex() with `SHAMBLE_FRAME;`. The macro does nothing on an item that is not part of a crowd.

#define SHAMBLE_FRAME UV = shamble_frame(INSTANCE_CUSTOM, UV, TEXTURE_PIXEL_SIZE)

bool shamble_has_frame(vec4 custom) {
	return custom.w > 2.0;
}

// Decodes the custom data. Each of its floats holds 15 bits in a way that survives a half float.
// The low 13 bits give the frame's rectangle in the sheet, and the others give the hit flash.
ivec4 shamble_bits(vec4 custom) {
	uvec4 bits = floatBitsToUint(custom);
	return ivec4((((bits & uvec4(0x7fffffffu)) - uvec4(0x3f800000u)) >> 13u) | ((bits >> 31u) << 14u));
}

// Returns the hit flash, which is 1 when the agent is hit and then falls to 0.
float shamble_flash(vec4 custom) {
	ivec4 spare = shamble_bits(custom) >> 13;
	return shamble_has_frame(custom) ? float(spare.x | (spare.y << 2) | (spare.z << 4)) / 31.0 : custom.w;
}

vec2 shamble_frame(vec4 custom, vec2 uv, vec2 pixel_size) {
	vec4 frame = vec4(shamble_bits(custom) & ivec4(8191));
	return shamble_has_frame(custom) ? (frame.xy + uv * frame.zw) * pixel_size : uv;
}
