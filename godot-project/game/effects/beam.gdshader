// Draws a shaft of light on an open cylinder. It fades toward the top and the edges.
shader_type spatial;
render_mode unshaded, blend_add, depth_draw_never, shadows_disabled, fog_disabled;

uniform vec3 color : source_color = vec3(1.0, 0.8, 0.3);

void fragment() {
	// The side of a CylinderMesh takes the upper half of the UVs.
	float lowness = UV.y * 2.0;
	float facing = 1.0 - NORMAL.x * NORMAL.x;
	ALBEDO = color;
	ALPHA = lowness * lowness * facing * 0.7;
}
