shader_type spatial;
render_mode specular_disabled;

#include "res://addons/shamble/crowd_model.gdshaderinc"

uniform vec3 color : source_color;
uniform float glow;

varying float flash;

void vertex() {
	SHAMBLE_POSE;
	flash = shamble_flash(INSTANCE_CUSTOM);
}

void fragment() {
	ALBEDO = color;
	// The boss is hit so often that the usual flash would keep him white.
	EMISSION = color * (glow + 0.25 * flash);
}
