extends TestCase

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const RENDERERS := ["gl_compatibility", "forward_plus"]
const TIME_LIMIT := 240


func camera_3d(from: Vector3, at: Vector3) -> Camera3D:
	var camera: Camera3D = add(Camera3D.new())
	camera.fov = 40
	camera.look_at_from_position(from, at)
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.7, 0.7, 0.7)
	add(DirectionalLight3D.new()).rotation_degrees = Vector3(-50, 30, 0)
	return camera


func white_square(side: int) -> Texture2D:
	var image := Image.create_empty(side, side, false, Image.FORMAT_RGB8)
	image.fill(Color.WHITE)
	return ImageTexture.create_from_image(image)


func test_agents_are_drawn_where_they_are_under_a_moved_parent() -> void:
	for point in [Vector3(3, 2, -4), Vector2(30, -40)]:
		var parent = add(Crowds.marker(point))
		var is_3d: bool = point is Vector3
		parent.rotation = Vector3(0, 1, 0) if is_3d else 1.0
		parent.scale *= 2
		var crowd = Crowds.manual(CrowdMultiMesh.new() if is_3d else CrowdMultiMesh2D.new())
		crowd.culling_enabled = false
		add(crowd, parent)
		var id: int = crowd.spawn(point * 3)
		crowd.step(Crowds.TICK)
		assert_near(Crowds.drawn_at(crowd, 0), crowd.get_agent_position(id), 0.001)


func test_agents_out_of_view_are_left_out() -> void:
	camera_3d(Vector3(0, 10, 10), Vector3.ZERO)
	var crowd = add(Crowds.manual(CrowdMultiMesh.new()))
	crowd.spawn_many([Vector3.ZERO, Vector3(200, 0, 0), Vector3(0, 0, 50)])
	crowd.step(Crowds.TICK)
	assert_eq(crowd.multimesh.visible_instance_count, 1)
	crowd.culling_enabled = false
	await process_frames(2)
	assert_eq(crowd.multimesh.visible_instance_count, 3)


func test_ten_ticks_a_second_draw_smoothly_among_kills_and_spawns() -> void:
	Engine.physics_ticks_per_second = 10
	get_tree().physics_interpolation = true
	var crowd := CrowdMultiMesh.new()
	crowd.initial_count = 0
	crowd.target = add(Crowds.marker(Vector3(10000, 0, 0)))
	add(crowd)
	crowd.spawn(Vector3.ZERO)
	await physics_frames(10)
	var seen := []
	for frame in 90:
		if frame % 7 == 0:
			crowd.damage(crowd.get_nearest(Vector3(0, 0, -50), 40.0), 1.0)
			crowd.spawn(Vector3(0, 0, -50))
		await process_frames()
		for index in crowd.multimesh.visible_instance_count:
			var at: Vector3 = Crowds.drawn_at(crowd, index)
			assert_true(absf(at.z) < 0.1 or absf(at.z + 50) < 3.0, "a streak at %s" % at)
			if absf(at.z) < 0.1:
				seen.append(at.x)
	assert_eq(seen.size(), 90)
	for frame in range(1, seen.size()):
		assert_near(seen[frame] - seen[frame - 1], 0.05, 0.02)


func test_pixels_a_crowd_stays_in_view_over_ten_screens_in_3d() -> void:
	var camera := camera_3d(Vector3(0, 12, 8), Vector3.ZERO)
	var crowd = add(Crowds.manual(CrowdMultiMesh.new()))
	crowd.speed = 10.0
	crowd.target = add(Crowds.marker(Vector3(10000, 0, 0)))
	var ids = crowd.spawn_in_area(9, AABB(Vector3(-2, 0, -2), Vector3(4, 0, 4)))
	for screen in 10:
		Crowds.run(crowd, 2.0)
		camera.position.x = crowd.get_agent_position(ids[0]).x
		assert_gt(Crowds.coverage(await screenshot()), 0.005)


func test_pixels_a_crowd_stays_in_view_over_ten_screens_in_2d() -> void:
	var camera: Camera2D = add(Camera2D.new())
	var crowd = add(Crowds.manual(CrowdMultiMesh2D.new()))
	crowd.speed = 320.0
	crowd.target = add(Crowds.marker(Vector2(1e6, 0)))
	var ids = crowd.spawn_in_area(9, Rect2(0, 0, 64, 64))
	for screen in 10:
		Crowds.run(crowd, get_viewport().get_visible_rect().size.x / 320.0)
		camera.position = crowd.get_agent_position(ids[0])
		assert_gt(Crowds.coverage(await screenshot()), 0.001)


func test_pixels_the_lower_sprite_is_on_top() -> void:
	var crowd = add(Crowds.manual(CrowdMultiMesh2D.new()))
	crowd.texture = white_square(200)
	crowd.tint = Color.RED
	var red: int = crowd.spawn(Vector2(100, 100))
	crowd.tint = Color.BLUE
	crowd.spawn(Vector2(130, 120))
	Crowds.run(crowd, 1.0)
	var overlap := Vector2i(get_viewport().get_final_transform() * Vector2(115, 120))
	assert_eq((await screenshot()).get_pixelv(overlap), Color.BLUE)
	crowd.knock_back(red, Vector2(0, 250))
	Crowds.run(crowd, 1.0)
	assert_eq((await screenshot()).get_pixelv(overlap), Color.RED)


func test_pixels_tint_and_walk_hold_after_three_hours_and_past_2048_agents() -> void:
	var camera := camera_3d(Vector3(0, 1, 4), Vector3(0, 1, 0))
	var crowd = add(Crowds.manual(CrowdMultiMesh.new()))
	crowd.culling_enabled = false
	for quarter_second in 3 * 3600 * 4:
		crowd.step(0.25)
	crowd.spawn_in_area(2100, AABB(Vector3(-50, 0, -6000), Vector3(100, 0, 100)))
	crowd.tint = Color.RED
	crowd.target = add(Crowds.marker(Vector3(10000, 0, 0)))
	var id: int = crowd.spawn(Vector3.ZERO)
	Crowds.run(crowd, 1.0)
	var pictures := []
	for moment in 2:
		Crowds.run(crowd, 0.1)
		camera.position.x = crowd.get_agent_position(id).x
		pictures.append(await screenshot())
	var chest: Color = pictures[0].get_pixelv(pictures[0].get_size() / 2)
	assert_true(chest.r > 0.15 and chest.g < 0.05 and chest.b < 0.05, str(chest))
	var change: Dictionary = pictures[0].compute_image_metrics(pictures[1], false)
	assert_gt(change.mean, 0.1, "the walk moves the limbs")


func test_pixels_the_bundled_zombies_and_a_users_mesh_show() -> void:
	camera_3d(Vector3(3, 6, 10), Vector3(0, 0.5, 0))
	var crowd = add(Crowds.manual(CrowdMultiMesh.new()))
	crowd.target = add(Crowds.marker(Vector3(2, 0, 3)))
	crowd.tint_variation = 0.35
	crowd.radius_variation = 0.15
	var ids = crowd.spawn_in_area(30, AABB(Vector3(-9, 0, -12), Vector3(14, 0, 12)))
	Crowds.run(crowd, 1.5)
	crowd.damage(ids[0], 1.0)
	Crowds.run(crowd, 0.7)
	crowd.damage(ids[1], 0.1)
	var bundled := await screenshot("crowd_3d")
	assert_gt(Crowds.coverage(bundled), 0.1)
	var cone := CylinderMesh.new()
	cone.top_radius = 0.0
	crowd.mesh = cone
	assert_gt(Crowds.coverage(await screenshot("crowd_3d_mesh")), 0.05)
	crowd.material_override = StandardMaterial3D.new()
	crowd.material_override.albedo_color = Color.BLUE
	var camera := get_viewport().get_camera_3d()
	var center: Vector3 = crowd.get_agent_position(crowd.get_nearest(Vector3(2, 0, 3)))
	camera.look_at_from_position(center + Vector3(0, 5, 0.1), center)
	var picture := await screenshot()
	var pixel := picture.get_pixelv(picture.get_size() / 2)
	assert_true(pixel.b > 0.3 and pixel.r < 0.2, str(pixel))


func test_pixels_the_bundled_sprites_show() -> void:
	add(Camera2D.new()).zoom = Vector2.ONE * get_viewport().get_visible_rect().size.x / 320
	var crowd = add(Crowds.manual(CrowdMultiMesh2D.new()))
	crowd.target = add(Crowds.marker(Vector2.ZERO))
	crowd.tint_variation = 0.35
	var ids = crowd.spawn_in_area(50, Rect2(-200, -100, 400, 200))
	Crowds.run(crowd, 0.8)
	crowd.damage(ids[0], 1.0)
	Crowds.run(crowd, 0.6)
	assert_gt(Crowds.coverage(await screenshot("crowd_2d")), 0.1)


func test_pixels_debug_drawing_marks_agents_with_no_goal_until_it_is_turned_off() -> void:
	add(Camera3D.new()).look_at_from_position(Vector3(0, 20, 20), Vector3.ZERO)
	var count_marks := func():
		var picture: Image = await screenshot()
		var marks := 0
		for index in picture.get_width() * picture.get_height() / 4:
			var at := Vector2i(index * 4 % picture.get_width(), index * 4 / picture.get_width())
			marks += int(picture.get_pixelv(at).is_equal_approx(Color.MAGENTA))
		return marks
	for crowd in [CrowdMultiMesh.new(), CrowdMultiMesh2D.new()]:
		crowd.initial_count = 0
		crowd.debug_enabled = true
		add(crowd).spawn(Vector3.ZERO if crowd is Node3D else Vector2(50, 50))
		await physics_frames(3)
		assert_gt(await count_marks.call(), 0)
		crowd.debug_enabled = false
		await physics_frames(3)
		assert_eq(await count_marks.call(), 0)
		crowd.free()
