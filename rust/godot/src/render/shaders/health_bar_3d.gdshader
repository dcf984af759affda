shader_type spatial;
render_mode unshaded, cull_disabled, skip_vertex_transform, fog_disabled;

void vertex() {
	vec4 bar = bar_at(INSTANCE_ID);
	health = health_of(bar);
	mat4 to_view = MODELVIEW_MATRIX * placement;
	// The bar faces the camera, whichever way its agent turns.
	VERTEX = (to_view * vec4(bar.xyz, 1.0)).xyz + VERTEX * bar.w * length(to_view[0].xyz);
}

void fragment() {
	vec3 color = bar_color(UV);
	ALBEDO = OUTPUT_IS_SRGB ? color : pow(color, vec3(2.2));
}
