shader_type spatial;
render_mode unshaded, cull_disabled, skip_vertex_transform, fog_disabled;

void vertex() {
	health = INSTANCE_CUSTOM.x;
	// The bar faces the camera, whichever way its agent turns.
	VERTEX = MODELVIEW_MATRIX[3].xyz + VERTEX * length(MODELVIEW_MATRIX[0].xyz);
}

void fragment() {
	vec3 color = bar_color(UV);
	ALBEDO = OUTPUT_IS_SRGB ? color : pow(color, vec3(2.2));
}
