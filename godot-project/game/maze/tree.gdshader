shader_type spatial;
render_mode specular_disabled;

uniform vec3 color : source_color;

void fragment() {
	// A CylinderMesh has smooth normals, so flat ones are computed here for a faceted look.
	vec3 facet = normalize(cross(dFdx(VERTEX), dFdy(VERTEX)));
	NORMAL = facet * sign(dot(facet, VIEW));
	ALBEDO = color * COLOR.rgb;
	EMISSION = ALBEDO * 0.16;
}
