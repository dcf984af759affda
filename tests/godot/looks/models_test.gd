extends TestCase
## An agent must look the same as its scene does when the engine animates it.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Rigs := preload("res://tests/harness/rigs.gd")
const Studio := preload("res://tests/godot/looks/studio.gd")
const RENDERERS := ["gl_compatibility", "mobile", "forward_plus"]
const TIME_LIMIT := 300
const ALIKE := 0.02
const OWN_SHADER := """
shader_type spatial;
#include "res://addons/shamble/crowd_model.gdshaderinc"
uniform vec4 paint : source_color;
void vertex() {
	SHAMBLE_POSE;
}
void fragment() {
	ALBEDO = paint.rgb * step(0.5, fract(UV.x * 6.0));
}
"""

var studio: Studio
## This is the heading of the latest agent, which stops turning just short of its target direction.
var heading := 0.0


func before_each() -> void:
	studio = add(Studio.new())


func test_pixels_of_every_build_of_character_match_its_scene() -> void:
	var turned := Rigs.skinned()
	turned.transform = Transform3D(Basis(Vector3.UP, 1.0).scaled(Vector3(1.2, 0.8, 1.2)))
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_scene(add(Rigs.pack(Rigs.skinned()).instantiate()), state)
	var imported := GLTFState.new()
	document.append_from_buffer(document.generate_buffer(state), "", imported)
	var builds := {
		"skinned": Rigs.skinned(),
		"eight_weights": Rigs.skinned(8),
		"turned": turned,
		"jointed": Rigs.jointed(),
		"gltf": document.generate_scene(imported),
	}
	for build in builds:
		var scene := Rigs.pack(builds[build])
		var crowd := _standing(
			scene, {facing_offset = rad_to_deg(1.0) if build == "turned" else 0.0}
		)
		crowd.play_agents_animation(crowd.get_ids(), "Wave")
		Crowds.run(crowd, 0.75)
		var ours := await studio.picture("agent_" + build)
		crowd.free()
		assert_lt(
			Studio.difference(ours, await _real(scene, "Wave", 0.75, "real_" + build)), ALIKE, build
		)
		assert_gt(Studio.difference(ours, await _real(scene, "Wave", 0.4)), 3 * ALIKE, build)


func test_pixels_of_idling_striking_and_dying_match_the_scene() -> void:
	var scene := Rigs.pack(Rigs.skinned())
	var idle := await _real(scene, "Idle", 0.0)
	var blow := await _real(scene, "Sword_Attack", Rigs.IMPACT)
	var dying := await _real(scene, "Death_A", 0.5)
	var dead := await _real(scene, "Death_A", 1.0)
	var crowd := _standing(scene, {"attack_windup": 0.25, "corpse_time": 5.0})
	assert_lt(Studio.difference(await studio.picture(), idle), ALIKE)
	var blows := watch(crowd.agents_attacked)
	crowd.target.position.z = 1.3
	while blows.is_empty():
		crowd.step(Crowds.TICK)
	assert_lt(Studio.difference(await studio.picture("agent_blow"), blow), ALIKE)
	crowd.set_agent_health(crowd.get_ids()[0], 0.0)
	Crowds.run(crowd, 0.5)
	assert_lt(Studio.difference(await studio.picture(), dying), ALIKE)
	Crowds.run(crowd, 4.5)
	assert_lt(Studio.difference(await studio.picture("agent_dead"), dead), ALIKE)
	Crowds.run(crowd, 1.1)
	assert_eq(Studio.light(await studio.picture()), Vector3.ZERO)


func test_pixels_of_materials_match_the_scene() -> void:
	var bumps := Rigs.checks(Color(0.9, 0.5, 0.8), Color(0.2, 0.3, 0.9))
	var holes := Rigs.checks(Color.ORANGE, Color.TRANSPARENT)
	var own := ShaderMaterial.new()
	own.shader = Shader.new()
	own.shader.code = OWN_SHADER
	own.set_shader_parameter("paint", Color.CORAL)
	var outline := _with(Rigs.plain(Color.RED), {"grow": true, "grow_amount": 0.05, "cull_mode": 1})
	var glow := {"emission_enabled": true, "emission_texture": holes, "emission": Color.NAVY_BLUE}
	var materials := [
		_with(Rigs.patterned(), {"normal_enabled": true, "normal_texture": bumps}),
		_with(Rigs.plain(Color.DIM_GRAY), glow.merged({"metallic": 0.6, "roughness": 0.3})),
		_with(Rigs.patterned(), {"albedo_texture": holes, "transparency": 2, "cull_mode": 2}),
		_with(
			ORMMaterial3D.new(), {"orm_texture": bumps, "ao_enabled": true, "next_pass": outline}
		),
		_with(Rigs.plain(Color.WHITE), {"vertex_color_use_as_albedo": true}),
		own,
	]
	var statue := Node3D.new()
	var arrays := BoxMesh.new().get_mesh_arrays()
	arrays[Mesh.ARRAY_COLOR] = PackedColorArray(range(24).map(func(_at): return Color.PERU))
	var box := ArrayMesh.new()
	box.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	for index in materials.size():
		var at := Vector3(index % 2 - 0.5, floori(index / 2.0) * 0.8, 0)
		var part := Rigs.part(statue, "Part%d" % index, at, Vector3.ONE, Color.WHITE)
		_with(
			part, {"mesh": box, "scale": Vector3.ONE * 0.6, "material_override": materials[index]}
		)
	var scene := Rigs.pack(statue)
	var crowd := _standing(scene)
	var ours := await studio.picture("agent_materials")
	crowd.free()
	assert_lt(Studio.difference(ours, await _real(scene, "", 0.0, "real_materials")), ALIKE)


func test_pixels_show_the_tint_the_flash_and_the_fade() -> void:
	var crowd := _standing(Rigs.pack(Rigs.skinned()), {"health": 9.0})
	var plain := Studio.light(await studio.picture())
	crowd.damage(crowd.get_ids()[0], 1.0)
	assert_gt(Studio.light(await studio.picture()).length(), plain.length() * 1.4)
	Crowds.run(crowd, 0.5)
	crowd.set_agents_tint(crowd.get_ids(), Color.RED)
	var red := Studio.light(await studio.picture())
	assert_true(red.x > plain.x * 0.9 and red.z < plain.z * 0.3, str(red))
	crowd.clear()
	crowd.spawn(Vector3.ZERO)
	Crowds.run(crowd, 0.15)
	assert_near(Studio.light(await studio.picture()).length() / plain.length(), 0.3, 0.15)


func test_pixels_of_a_tint_can_be_brighter_or_see_through() -> void:
	for scene in [null, Rigs.pack(Rigs.skinned())]:
		var crowd := _standing(scene)
		var plain := Studio.light(await studio.picture()).length()
		crowd.set_agents_tint(crowd.get_ids(), Color.WHITE * 2.0)
		assert_gt(Studio.light(await studio.picture()).length() / plain, 1.4)
		crowd.set_agents_tint(crowd.get_ids(), Color(1, 1, 1, 0.5))
		assert_near(Studio.light(await studio.picture()).length() / plain, 0.5, 0.1)
		crowd.free()


func test_pixels_of_each_kind_flash_in_its_own_color() -> void:
	studio.sun.light_specular = 0.0
	for scene in [null, Rigs.pack(Rigs.skinned())]:
		var crowd := studio.crowd(scene, {"speed": 0.0, "health": 9.0})
		var colors := [Color.RED, Color.BLUE, Color.WHITE]
		crowd.kinds.assign(colors.map(func(_color): return crowd.kinds[0].duplicate()))
		for kind in colors.size():
			crowd.kinds[kind].flash_color = colors[kind]
			crowd.spawn(Vector3(kind - 1.0, 0, 0), kind)
		Crowds.run(crowd, 1.0)
		var before := await studio.picture()
		crowd.damage_radius(Vector3.ZERO, 9.0, 1.0)
		var hit := await studio.picture("flash_colors")
		for color in colors:
			assert_gt(Studio.find(hit, color).size(), Studio.find(before, color).size() + 1000)
		crowd.free()


func test_pixels_of_a_zombie_in_a_large_crowd_are_the_same_and_fade() -> void:
	var crowd := _standing(null)
	var id := crowd.get_ids()[0]
	var alone := Studio.light(await studio.picture()).length()
	crowd.set_agents_tint(
		crowd.spawn_in_area(2500, AABB(Vector3(-120, 0, -160), Vector3(80, 0, 80))),
		Color(0, 0, 0, 0)
	)
	assert_near(Studio.light(await studio.picture()).length() / alone, 1.0, 0.02)
	assert_eq(crowd.multimesh.visible_instance_count, 1)
	crowd.set_agents_tint([id], Color(1, 1, 1, 0.5))
	assert_near(Studio.light(await studio.picture()).length() / alone, 0.5, 0.1)
	assert_eq(crowd.multimesh.visible_instance_count, 0)


func test_pixels_of_blend_shapes_match_the_scene() -> void:
	for mode in [Mesh.BLEND_SHAPE_MODE_NORMALIZED, Mesh.BLEND_SHAPE_MODE_RELATIVE]:
		var scene := Rigs.pack(Rigs.with_blend_shapes(mode))
		var crowd := _standing(scene)
		crowd.play_agents_animation(crowd.get_ids(), "idle_too", true)
		var start := await studio.picture()
		Crowds.run(crowd, 0.75)
		var drawn := await studio.picture("blend_shapes")
		assert_gt(Studio.difference(drawn, start), 0.1)
		var node := crowd.instantiate_agent(crowd.get_ids()[0])
		crowd.free()
		assert_lt(Studio.difference(drawn, await _real(scene, "idle_too", 0.75)), ALIKE)
		studio.add_child(node)
		assert_lt(Studio.difference(drawn, await studio.picture()), ALIKE)
		node.free()


func test_pixels_of_a_thrown_agent_show_its_fall_clip() -> void:
	var scene := Rigs.pack(Rigs.skinned())
	var crowd := _standing(scene, {"fall_animation": "Walking_Backwards"})
	var id := crowd.get_ids()[0]
	crowd.knock_back(id, Vector3.UP * 8.0)
	Crowds.run(crowd, 0.6)
	assert_gt(crowd.get_agent_position(id).y, 2.0)
	studio.camera.position.y += crowd.get_agent_position(id).y
	var ours := await studio.picture("agent_falling")
	# The agent leans back in the air, and so must the scene that it is compared with.
	var leaning := Rigs.skinned()
	leaning.transform = Transform3D(Basis(Vector3.RIGHT, -0.17 * TAU), crowd.get_agent_position(id))
	scene = Rigs.pack(leaning)
	crowd.free()
	assert_lt(Studio.difference(ours, await _real(scene, "Walking_Backwards", 0.0)), ALIKE)
	assert_gt(Studio.difference(ours, await _real(scene, "Idle", 0.0)), ALIKE)


func test_pixels_of_a_model_lead_with_its_face_whichever_way_it_was_built() -> void:
	for has_root_motion in [false, true]:
		var pictures := []
		for turns in 4:
			var root := Rigs.skinned(4, 1, has_root_motion)
			root.rotate_y([0, PI / 2, PI, -0.8][turns])
			root.scale *= 1 + turns * 30
			var crowd := studio.crowd(Rigs.pack(root), {look_scale = 1.0 / (1 + turns * 30)})
			crowd.spawn(Vector3(0, 0, -2.5))
			Crowds.run(crowd, 1.0)
			pictures.append(await studio.picture())
			crowd.free()
			assert_lt(Studio.difference(pictures[0], pictures[-1]), ALIKE, str(turns))


func test_pixels_of_a_ping_pong_clip_go_back_the_way_they_came() -> void:
	var root := Rigs.skinned()
	root.get_node("Player").get_animation("Wave").loop_mode = Animation.LOOP_PINGPONG
	var scene := Rigs.pack(root)
	var real := await _real(scene, "Wave", 0.7)
	var crowd := _standing(scene)
	crowd.play_agents_animation(crowd.get_ids(), "Wave", true)
	Crowds.run(crowd, 1.3)
	assert_lt(Studio.difference(await studio.picture(), real), ALIKE)


func test_pixels_of_clips_that_are_named_by_their_library_are_guessed() -> void:
	for names in [["Idle/mixamo_com", "Dance/mixamo_com"], ["a/Idle", "b/head_movement"]]:
		var root := Rigs.skinned()
		var player: AnimationPlayer = root.get_node("Player")
		var clips := ["Idle", "Wave"].map(player.get_animation)
		player.remove_animation_library("")
		for index in 2:
			var library := AnimationLibrary.new()
			library.add_animation(names[index].get_file(), clips[index])
			player.add_animation_library(names[index].get_base_dir(), library)
		var crowd := _standing(Rigs.pack(root))
		var ours := await studio.picture()
		assert_true(take_errors().any(func(text): return "fits Walk Animation" in text))
		crowd.free()
		var real := await _real(Rigs.pack(Rigs.skinned()), "Idle", 0.0)
		assert_lt(Studio.difference(ours, real), ALIKE, names[1])


func test_pixels_of_a_retargeted_rig_match_its_scene() -> void:
	var root := Rigs.skinned()
	var original: Skeleton3D = root.get_node("Bones")
	# The engine and the crowd compute different normals for a trunk that is sheared this much.
	original.get_node("Body").get_active_material(0).shading_mode = 0
	root.remove_child(original)
	var driver: Skeleton3D = Rigs.child(root, Skeleton3D.new(), "Bones")
	var profile := SkeletonProfile.new()
	profile.bone_size = original.get_bone_count()
	for bone in original.get_bone_count():
		driver.add_bone(original.get_bone_name(bone))
		driver.set_bone_parent(bone, original.get_bone_parent(bone))
		var turn := Basis(Vector3(1, 2, bone).normalized(), 0.3)
		driver.set_bone_rest(bone, Transform3D(turn, original.get_bone_rest(bone).origin))
		profile.set_bone_name(bone, original.get_bone_name(bone))
	driver.reset_bone_poses()
	var modifier: Node = _with(RetargetModifier3D.new(), {profile = profile})
	Rigs.child(driver, modifier, "Retarget").add_child(original)
	var scene := Rigs.pack(root)
	var crowd := _standing(scene)
	crowd.play_agents_animation(crowd.get_ids(), "Wave")
	Crowds.run(crowd, 0.75)
	var ours := await studio.picture()
	crowd.free()
	assert_lt(Studio.difference(ours, await _real(scene, "Wave", 0.75)), ALIKE)


func test_pixels_of_a_model_are_not_covered_by_its_stencil_outline() -> void:
	var root := Node3D.new()
	var body = Rigs.part(root, "Body", Vector3(0, 0.9, 0), Vector3.ONE, Color.GREEN)
	_with(body.material_override, {stencil_mode = 1, stencil_color = Color.RED})
	_standing(Rigs.pack(root))
	var middle := (await studio.picture()).get_pixel(128, 128)
	assert_gt(middle.g, middle.r + 0.3)
	assert_error("drawn without: stencil_mode")


func _standing(scene: PackedScene, properties := {}) -> CrowdMultiMesh:
	var crowd := studio.crowd(null, properties.merged({"speed": 0.0}))
	crowd.spawn(Vector3.ZERO)
	Crowds.run(crowd, 2.0)
	heading = asin(Crowds.instance(crowd, 0)[2])
	crowd.kinds[0].scene = scene
	return crowd


func _real(scene: PackedScene, clip: String, seconds: float, file_name := "") -> Image:
	var node := scene.instantiate()
	node.transform = node.transform.rotated(Vector3.UP, heading)
	studio.add_child(node)
	for player: AnimationPlayer in node.find_children("*", "AnimationPlayer"):
		player.speed_scale = 0.0
		player.play(clip)
		player.seek(seconds, true)
	var image := await studio.picture(file_name)
	node.free()
	return image


func _with(object: Object, properties: Dictionary) -> Object:
	for key in properties:
		object.set(key, properties[key])
	return object
