shader_type canvas_item;
render_mode unshaded;

void vertex() {
	vec4 bar = bar_at(INSTANCE_ID);
	health = health_of(bar);
	vec2 corner = bar.xz + VERTEX * bar.w;
	VERTEX = (placement * vec4(corner.x, 0.0, corner.y, 1.0)).xz;
}

void fragment() {
	COLOR.rgb = bar_color(UV);
}
