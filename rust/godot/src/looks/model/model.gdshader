shader_type spatial;
// Draws a posed model as a BaseMaterial3D would. The uniforms are named after its properties.
render_mode MODES;

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, SAMPLING;
uniform float alpha_scissor_threshold;
uniform float roughness = 1.0;
uniform float metallic;
uniform float metallic_specular = 0.5;
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset;
uniform float grow_amount;
uniform float ao_light_affect;

#ifdef ORM
uniform sampler2D orm_texture : hint_roughness_g, SAMPLING;
#else
uniform sampler2D roughness_texture : hint_default_white, SAMPLING;
uniform sampler2D metallic_texture : hint_default_white, SAMPLING;
uniform sampler2D ao_texture : hint_default_white, SAMPLING;
uniform vec4 roughness_channel;
uniform vec4 metallic_channel;
uniform vec4 ao_channel;
#endif
#ifdef NORMAL_MAPPED
uniform sampler2D normal_texture : hint_normal, SAMPLING;
uniform float normal_scale = 1.0;
#endif
#ifdef EMISSION_BY
uniform sampler2D emission_texture : source_color, hint_default_black, SAMPLING;
uniform vec4 emission : source_color;
uniform float emission_energy_multiplier = 1.0;
#endif

varying float flash;

void vertex() {
	SHAMBLE_POSE;
	flash = shamble_flash(INSTANCE_CUSTOM) * min(shamble_flash_color.a, 1.0);
	UV = UV * uv1_scale.xy + uv1_offset.xy;
#ifdef GROWN
	VERTEX += NORMAL * grow_amount;
#endif
	if (!OUTPUT_IS_SRGB) {
		vec3 curve = pow((COLOR.rgb + 0.055) / 1.055, vec3(2.4));
		COLOR.rgb = mix(curve, COLOR.rgb / 12.92, lessThan(COLOR.rgb, vec3(0.04045)));
	}
}

void fragment() {
	vec4 albedo = albedo_color * texture(albedo_texture, UV);
	// A shader that can discard is slower, so opaque agents get one that cannot.
#if defined(TRANSLUCENT) || defined(CUT_OUT) || defined(SEE_THROUGH)
	float opacity = COLOR.a;
#ifdef CUT_OUT
	opacity *= step(alpha_scissor_threshold, albedo.a);
#endif
#ifdef SEE_THROUGH
	opacity *= albedo.a;
#endif
	// Opacity is dithered, because blending would need the instances to be sorted by depth.
	if (opacity <= 0.999 * fract(52.983 * fract(dot(FRAGCOORD.xy, vec2(0.06711, 0.005837))))) {
		discard;
	}
#endif
	ALBEDO = mix(albedo.rgb * COLOR.rgb, shamble_flash_color.rgb, flash);
	EMISSION = ALBEDO * flash;
	SPECULAR = metallic_specular;
#ifdef ORM
	vec3 orm = texture(orm_texture, UV).rgb;
#else
	vec3 orm = vec3(1.0, dot(texture(roughness_texture, UV), roughness_channel) * roughness, dot(texture(metallic_texture, UV), metallic_channel) * metallic);
#ifdef OCCLUDED
	orm.r = dot(texture(ao_texture, UV), ao_channel);
#endif
#endif
	ROUGHNESS = orm.g;
	METALLIC = orm.b;
#ifdef OCCLUDED
	AO = orm.r;
	AO_LIGHT_AFFECT = ao_light_affect;
#endif
#ifdef NORMAL_MAPPED
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	NORMAL_MAP_DEPTH = normal_scale;
#endif
#ifdef EMISSION_BY
	EMISSION += (emission.rgb EMISSION_BY texture(emission_texture, UV).rgb) * emission_energy_multiplier;
#endif
}
