extends TestCase
## Tests how cameras, lights and distance affect the picture.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Rigs := preload("res://tests/harness/rigs.gd")
const Studio := preload("res://tests/godot/looks/studio.gd")
const RENDERERS := ["forward_plus"]
const TIME_LIMIT := 300
## These shader built-ins and render modes are newer than Godot 4.4.
const NEWER_WORDS := [
	"IN_SHADOW_PASS",
	"BENT_NORMAL_MAP",
	"REGION_RECT",
	"SPECULAR_AMOUNT",
	"IS_MULTIVIEW",
	"stencil_mode",
	"depth_test_",
	"specular_occlusion",
]

var studio: Studio


func before_each() -> void:
	studio = add(Studio.new())


func test_pixels_of_a_planted_foot_stay_put_at_any_speed_and_size() -> void:
	studio.camera.set_orthogonal(4.0, 0.1, 100.0)
	for case in [[1.0, false, 0.0], [3.0, false, 0.4], [2.0, true, 0.0]]:
		var scene := Rigs.pack(Rigs.skinned(4, 1, case[1]))
		var crowd := studio.crowd(scene, {"speed": case[0], "radius_variation": case[2]})
		var id := crowd.spawn(Vector3.ZERO)
		Crowds.run(crowd, 2.0)
		var ahead := crowd.get_agent_position(id) + Vector3(0, 1, 0.8)
		studio.camera.look_at_from_position(ahead + Vector3(9, 0, 0), ahead)
		var stride := Rigs.STRIDE * crowd.get_agent_radius(id) / 0.5
		var feet: Array[Vector2] = []
		for sample in 9:
			feet.append(Studio.middle(Studio.find(await studio.picture(), Color.MAGENTA)))
			crowd.step(stride / case[0] / 16)
			crowd.step(stride / case[0] / 16)
		# The agent moves 13 pixels between samples, and the foot is down half of the time.
		var still := range(8).filter(func(at): return feet[at].distance_to(feet[at + 1]) < 1.2)
		assert_true(still.size() in [3, 4], "%s: %s" % [case, feet])
		crowd.free()


func test_pixels_change_little_from_band_to_band_and_the_last_is_cheap() -> void:
	for scene in [Rigs.pack(Rigs.skinned(4, 6)), null]:
		var crowd := studio.crowd(scene)
		crowd.spawn_in_area(12, AABB(Vector3(-3, 0, -6), Vector3(6, 0, 6)))
		Crowds.run(crowd, 1.0)
		var triangles := []
		for distance in [10, 20, 32, 50, 80]:
			studio.camera.look_at_from_position(Vector3(0.3, 0.5, 0.8) * distance, Vector3.UP)
			crowd.lod_bias = 100.0
			var fine := Studio.light(await studio.picture())
			crowd.lod_bias = 1.0
			var coarse := Studio.light(await studio.picture("band_%d" % distance))
			assert_lt(coarse.distance_to(fine), fine.length() * 0.2, str([scene, distance]))
			triangles.append(_info(Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME) / 12.0)
			assert_le(_info(Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME), 5 * 3)
		assert_le(triangles[-1], 60 if scene else 30, str(triangles))
		assert_gt(triangles[0], 1000 if scene else 60, str(triangles))
		crowd.free()


func test_pixels_of_shadows_from_off_screen_are_those_with_culling_off() -> void:
	Rigs.part(studio, "Floor", Vector3(0, -0.5, 0), Vector3(200, 1, 200), Color.WHITE)
	studio.camera.look_at_from_position(Vector3(0, 10, 0.1), Vector3.ZERO)
	studio.sun.rotation_degrees = Vector3(-6, 90, 0)
	studio.sun.light_energy = 6.0
	var lamp := OmniLight3D.new()
	lamp.position = Vector3(16, 2, 0)
	lamp.omni_range = 40.0
	lamp.omni_attenuation = 0.0
	lamp.light_energy = 6.0
	var crowd := studio.crowd(null, {"speed": 0.0})
	studio.add_child(lamp)
	for light in [studio.sun, lamp]:
		studio.sun.visible = light == studio.sun
		lamp.visible = light == lamp
		light.shadow_enabled = true
		crowd.clear()
		var empty := await studio.picture()
		crowd.spawn_many([Vector3(12, 0, 0), Vector3(-40, 0, 0), Vector3(0, 0, 60)])
		Crowds.run(crowd, 1.0)
		var culled := await studio.picture("shadow_" + light.get_class())
		assert_eq(crowd.multimesh.visible_instance_count, 1)
		crowd.culling_enabled = false
		assert_eq(Studio.difference(culled, await studio.picture(), 0), 0.0)
		assert_gt(Studio.difference(culled, empty), 0.02)
		crowd.culling_enabled = true


func test_pixels_of_a_second_camera_show_its_own_agents() -> void:
	for scene in [Rigs.pack(Rigs.skinned()), null]:
		var crowd := studio.crowd(scene, {"speed": 0.0})
		crowd.spawn_many([Vector3.ZERO, Vector3(500, 0, 0)])
		Crowds.run(crowd, 2.0)
		var other := Studio.new()
		other.own_world_3d = false
		other.world_3d = studio.find_world_3d()
		other.sun.visible = false
		other.camera.position.x += 500
		add(other)
		var seen := Studio.light(await other.picture())
		assert_near(seen, Studio.light(await studio.picture()), 0.01)
		assert_gt(seen.length(), 0.02)
		other.free()
		crowd.free()


func test_pixels_follow_a_paused_crowd_that_is_moved_hidden_or_taken_out() -> void:
	var crowd := studio.crowd(Rigs.pack(Rigs.skinned()), {"speed": 0.0})
	crowd.spawn(Vector3.ZERO)
	Crowds.run(crowd, 1.0)
	var shown := await studio.picture()
	crowd.process_mode = Node.PROCESS_MODE_DISABLED
	for change in [
		[crowd.hide, crowd.show],
		[crowd.translate.bind(Vector3.UP * 50), crowd.translate.bind(Vector3.DOWN * 50)],
		[studio.remove_child.bind(crowd), studio.add_child.bind(crowd)],
	]:
		change[0].call()
		assert_eq(Studio.light(await studio.picture()), Vector3.ZERO)
		change[1].call()
		assert_eq(Studio.difference(await studio.picture(), shown), 0.0)


func test_pixels_keep_their_slots_where_motion_vectors_are_used() -> void:
	var crowd := studio.crowd(null)
	crowd.culling_enabled = false
	crowd.target.position = Vector3.ZERO
	var ids := crowd.spawn_in_area(1000, AABB(Vector3(-30, 0, -30), Vector3(60, 0, 60)))
	var jumps := []
	for uses_taa in [false, true]:
		studio.use_taa = uses_taa
		Crowds.run(crowd, 0.5)
		var before := range(1000).map(func(slot): return Crowds.drawn_at(crowd, slot))
		crowd.damage(ids[int(uses_taa)], 1.0)
		crowd.step(Crowds.TICK)
		var has_jumped := func(slot):
			return before[slot].distance_to(Crowds.drawn_at(crowd, slot)) > 0.3
		jumps.append(range(1000).filter(has_jumped).size())
	assert_gt(jumps[0], 100)
	assert_eq(jumps[1], 0)


func test_no_shader_uses_a_word_that_the_oldest_godot_lacks() -> void:
	var folders := [checkout_path("rust/godot/src"), checkout_path("godot-project")]
	var count := 0
	while folders:
		var folder: String = folders.pop_back()
		folders += Array(DirAccess.get_directories_at(folder)).map(folder.path_join)
		for file in Array(DirAccess.get_files_at(folder)):
			if file.get_extension().begins_with("gdshader"):
				var code := FileAccess.get_file_as_string(folder.path_join(file))
				assert_eq(NEWER_WORDS.filter(code.contains), [], file)
				count += 1
	assert_gt(count, 6)


func _info(which: Viewport.RenderInfo) -> int:
	return studio.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, which)
