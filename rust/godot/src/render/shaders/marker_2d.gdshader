shader_type canvas_item;
render_mode unshaded;

void vertex() {
	color = INSTANCE_CUSTOM;
}

void fragment() {
	COLOR *= vec4(color.rgb, color.a * ring_coverage(UV, fwidth(UV)));
}
