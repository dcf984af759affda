// Fire and smoke give off their own light, and still show their facets.
shader_type spatial;
render_mode unshaded;

void fragment() {
	vec3 facet = normalize(cross(dFdx(VERTEX), dFdy(VERTEX)));
	facet *= sign(dot(facet, VIEW));
	float light = dot(facet, vec3(-0.4, 0.5, 0.77)) * 0.5 + 0.5;
	vec3 color = COLOR.rgb * mix(vec3(1.0, 0.45, 0.25), vec3(1.2), light * light);
	ALBEDO = OUTPUT_IS_SRGB ? color : pow(color, vec3(2.2));
}
