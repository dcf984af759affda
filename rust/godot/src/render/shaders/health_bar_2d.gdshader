shader_type canvas_item;
render_mode unshaded;

void vertex() {
	health = INSTANCE_CUSTOM.x;
}

void fragment() {
	COLOR.rgb = bar_color(UV);
}
