// Include this file in a spatial shader to let it draw the model of a CrowdKind, and begin vertex()
// with `SHAMBLE_POSE;`. The macro does nothing on a mesh that is not part of a crowd.

// The pose texture has one row for each frame. Each bone takes three texels of a row.
uniform highp sampler2D shamble_poses : filter_nearest, repeat_disable;
// Each offset of a blend shape takes two texels. The first holds the offset of a vertex and the bone
// that has the shape's weight, and the second holds the offset of the normal.
uniform highp sampler2D shamble_blend_shapes : filter_nearest, repeat_disable;
// The crowd sets this to the kind's flash_color.
uniform vec4 shamble_flash_color : source_color = vec4(1.0);

#define SHAMBLE_POSE shamble_pose(INSTANCE_CUSTOM, CUSTOM0, CUSTOM1, CUSTOM2.xy, VERTEX, NORMAL, TANGENT, BINORMAL)

// Decodes the custom data. Each of its floats holds 15 bits in a way that survives a half float.
ivec4 shamble_bits(vec4 custom) {
	uvec4 bits = floatBitsToUint(custom);
	return ivec4((((bits & uvec4(0x7fffffffu)) - uvec4(0x3f800000u)) >> 13u) | ((bits >> 31u) << 14u));
}

// Returns the hit flash, which is 1 when the agent is hit and then falls to 0.
float shamble_flash(vec4 custom) {
	return abs(custom.w) < 1.0 ? 0.0 : float(shamble_bits(custom).w >> 10) / 31.0;
}

// Adds the weighted bone matrices of one row to `rows`. The integer part of a bone's number is its
// index, and the fractional part is half its weight.
void shamble_add_row(int row, float share, vec4 first_bones, vec4 last_bones, inout mat4 rows) {
	for (int i = 0; i < 8; i++) {
		float bone = first_bones.x;
		float weight = fract(bone) * 2.0 * share;
		if (weight == 0.0) {
			break;
		}
		ivec2 at = ivec2(int(bone) * 3, row);
		rows[0] += texelFetch(shamble_poses, at, 0) * weight;
		rows[1] += texelFetch(shamble_poses, at + ivec2(1, 0), 0) * weight;
		rows[2] += texelFetch(shamble_poses, at + ivec2(2, 0), 0) * weight;
		rows[3].w += weight;
		first_bones = vec4(first_bones.yzw, last_bones.x);
		last_bones = vec4(last_bones.yzw, 0.0);
	}
}

// Adds the pose at `place`, which is measured in eighths of a row.
void shamble_add_clip(int place, float share, vec4 first_bones, vec4 last_bones, inout mat4 rows) {
	float next = float(place & 7) / 8.0;
	shamble_add_row(place >> 3, share * (1.0 - next), first_bones, last_bones, rows);
	shamble_add_row((place >> 3) + 1, share * next, first_bones, last_bones, rows);
}

// Returns the rows of the matrix that blends the bones in all of an agent's clips.
mat4 shamble_blend(ivec4 bits, vec4 first_bones, vec4 last_bones) {
	int second = bits.w & 31;
	int third = (bits.w >> 5) & 31;
	mat4 rows = mat4(0.0);
	shamble_add_clip(bits.x, float(31 - second - third), first_bones, last_bones, rows);
	shamble_add_clip(bits.y, float(second), first_bones, last_bones, rows);
	shamble_add_clip(bits.z, float(third), first_bones, last_bones, rows);
	return rows / rows[3].w;
}

// `offsets` holds the first of the vertex's blend shape offsets, and their number.
void shamble_pose(vec4 custom, vec4 first_bones, vec4 last_bones, vec2 offsets, inout vec3 point, inout vec3 normal, inout vec3 tangent, inout vec3 binormal) {
	if (abs(custom.w) >= 1.0) {
		ivec4 bits = shamble_bits(custom);
		for (int i = int(offsets.x); i < int(offsets.x + offsets.y); i++) {
			ivec2 at = ivec2((i & 1023) * 2, i >> 10);
			vec4 offset = texelFetch(shamble_blend_shapes, at, 0);
			mat4 weight = shamble_blend(bits, vec4(offset.w + 0.5, 0.0, 0.0, 0.0), vec4(0.0));
			point += offset.xyz * weight[0].x;
			normal += texelFetch(shamble_blend_shapes, at + ivec2(1, 0), 0).xyz * weight[0].x;
		}
		mat4 rows = shamble_blend(bits, first_bones, last_bones);
		mat3 basis = mat3(rows);
		mat3 cofactors = mat3(cross(basis[1], basis[2]), cross(basis[2], basis[0]), cross(basis[0], basis[1]));
		point = (vec4(point, 1.0) * rows).xyz;
		// A part that a clip hides has zero size. The tiny offset avoids normalizing a zero vector.
		normal = normalize(normal * cofactors + vec3(1e-15));
		tangent = normalize(tangent * basis + vec3(1e-15));
		binormal = normalize(binormal * basis + vec3(1e-15));
	}
}
