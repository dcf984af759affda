shader_type spatial;
render_mode unshaded, cull_disabled;

void vertex() {
	color = INSTANCE_CUSTOM;
}

void fragment() {
	ALBEDO = OUTPUT_IS_SRGB ? color.rgb : pow(color.rgb, vec3(2.2));
	ALPHA = min(color.a, 1.0) * ring_coverage(UV, fwidth(UV));
}
