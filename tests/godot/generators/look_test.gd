extends TestCase
## Tests what the bundled look draws and what collides, and that both agree with the grid.

const Kits = preload("res://tests/godot/generators/kits.gd")
const RENDERERS = ["gl_compatibility", "forward_plus"]

var world: Node3D
var grid: NavGrid


func before_each():
	world = add(Node3D.new())
	grid = add(NavGrid.new(), world)


func small_town() -> RoadGenerator:
	var town := RoadGenerator.new()
	town.size = Vector2i(8, 7)
	town.park_ratio = 0.3
	return add(town, world)


func camera_at(position: Vector3, target: Vector3) -> Camera3D:
	var camera: Camera3D = add(Camera3D.new())
	camera.look_at_from_position(position, target, Vector3(0, 1, -0.01))
	return camera


func pixel_at(point: Vector3, file_name := "") -> Color:
	await process_frames(2)
	var image := await screenshot(file_name)
	return image.get_pixelv(get_viewport().get_camera_3d().unproject_position(point))


func test_collision_is_where_the_grid_is_solid_under_a_moved_and_scaled_parent():
	world.transform = Transform3D(Basis(Vector3.UP, 1).scaled(Vector3.ONE * 1.5), Vector3(9, -3, 2))
	grid.cell_size = 2
	for make in [small_town, func(): return add(MazeGenerator.new(), world)]:
		var generator = make.call()
		await physics_frames(2)
		var space := world.get_world_3d().direct_space_state
		for cell in Kits.tiles(grid.region.size):
			var ground := grid.cell_to_world_3d(cell)
			var down := PhysicsRayQueryParameters3D.create(
				ground + Vector3.UP * 50, ground + Vector3.DOWN
			)
			var height: float = space.intersect_ray(down).position.y - ground.y
			assert_true(
				height > 2 if grid.is_solid(cell) else absf(height) < 0.01, str(cell, height)
			)
		generator.collision_enabled = false
		generator.generate()
		assert_eq(Kits.built(generator, "StaticBody3D"), [])


func test_collision_in_2d_is_where_the_grid_is_solid():
	var flat: Node2D = add(Node2D.new())
	flat.transform = Transform2D(0.3, Vector2(40, -9))
	grid.reparent(flat)
	grid.cell_size = 24
	var town := RoadGenerator.new()
	town.size = Vector2i(6, 5)
	for generator in [town, MazeGenerator.new()]:
		add(generator, flat)
		await physics_frames(2)
		var probe := PhysicsPointQueryParameters2D.new()
		# The column at -1 checks that a town is fenced in.
		var outside := [Vector2i(-1, 3)] if generator == town else []
		for cell in Kits.tiles(grid.region.size) + outside:
			probe.position = grid.cell_to_world_2d(cell)
			var hits := flat.get_world_2d().direct_space_state.intersect_point(probe)
			assert_eq(not hits.is_empty(), grid.is_solid(cell), str(cell))
		generator.collision_enabled = false
		generator.generate()
		assert_eq(Kits.built(generator, "StaticBody2D"), [])


func test_a_2d_body_is_stopped_by_a_wall_and_an_area_may_start_a_new_level():
	var flat: Node2D = add(Node2D.new())
	grid.reparent(flat)
	grid.cell_size = 32
	var maze = add(MazeGenerator.new(), flat)
	var emissions := watch(maze.generated)
	var area := Area2D.new()
	var body := CharacterBody2D.new()
	area.body_entered.connect(func(_body): maze.generate(), CONNECT_ONE_SHOT)
	for node in [area, body]:
		add(CollisionShape2D.new(), node).shape = CircleShape2D.new()
		node.position = grid.cell_to_world_2d(maze.get_entrance())
		add(node, flat)
	for tick in 30:
		await get_tree().physics_frame
		body.velocity = Vector2(-200, 0)
		body.move_and_slide()
	assert_near(body.position, Vector2(42, 48), 0.2)
	assert_eq(emissions.size(), 2)


func test_a_character_stands_on_the_road_and_cannot_leave_town():
	grid.cell_size = 0.5
	var town := small_town()
	var body := CharacterBody3D.new()
	add(CollisionShape3D.new(), body).shape = CapsuleShape3D.new()
	body.position = town.tile_to_world_3d(Vector2i(3, 0)) + Vector3.UP * 1.2
	add(body, world)
	for tick in 60:
		await get_tree().physics_frame
		body.velocity = Vector3(0, -3, -6)
		body.move_and_slide()
	assert_near(body.position, Vector3(14, 1, 0.5), 0.05)


func test_reaching_an_area_may_start_a_new_level_in_the_middle_of_physics():
	var maze = add(MazeGenerator.new(), world)
	var emissions := watch(maze.generated)
	var area := Area3D.new()
	add(CollisionShape3D.new(), area).shape = SphereShape3D.new()
	area.position.y = 20
	area.body_entered.connect(func(_body): maze.generate())
	add(area)
	var body := RigidBody3D.new()
	add(CollisionShape3D.new(), body).shape = SphereShape3D.new()
	body.position.y = 21.2
	add(body)
	await physics_frames(30)
	assert_eq(emissions.size(), 2)


func test_the_default_town_takes_few_draw_calls_and_triangles():
	var town = add(RoadGenerator.new(), world)
	var triangles := 0
	for node in Kits.built(town, "MultiMeshInstance3D"):
		triangles += (
			node.multimesh.instance_count * node.multimesh.mesh.surface_get_array_len(0) / 3
		)
	assert_le(Kits.built(town, "GeometryInstance3D").size(), 16)
	assert_true(triangles > 10_000 and triangles < 70_000, str(triangles))


func test_every_size_of_tile_can_be_shown():
	var town := small_town()
	for cells in [1, 2, 3, 64]:
		town.cells_per_tile = cells
		town.outskirts = 0
		town.generate()
		var ground: MeshInstance3D = Kits.built(town, "MeshInstance3D")[0]
		var bounds := ground.global_transform * ground.get_aabb()
		assert_near(bounds.get_center(), Vector3(4, 0, 3.5) * cells, 0.01)
		assert_near(bounds.size, Vector3(8, 0, 7) * cells, 0.25 * cells)


func test_a_stand_in_sun_shines_until_the_scene_has_light_of_its_own():
	for type in ["OmniLight3D", "WorldEnvironment"]:
		var town := small_town()
		await process_frames(2)
		var sun = Kits.built(town, "Light3D")[0]
		assert_true(sun.is_visible_in_tree())
		var own = add(ClassDB.instantiate(type))
		own.set("environment", Environment.new())
		await process_frames(2)
		assert_false(sun.is_visible_in_tree())
		own.free()
		town.free()


func test_it_hides_with_its_parent():
	var ground = Kits.built(small_town(), "MeshInstance3D")[0]
	world.hide()
	await process_frames(2)
	assert_false(ground.is_visible_in_tree())


func test_pixels_show_roads_and_parks_on_their_tiles_with_no_grid_or_light():
	grid.free()
	world.position = Vector3(-100, 0, 50)
	var town := small_town()
	town.lamp_energy = 0
	var middle := world.position + Vector3(32, 0, 28)
	var camera := camera_at(middle + Vector3.UP * 60, middle)
	camera.set_orthogonal(70, 1, 100)
	await process_frames(2)
	var image := await screenshot("town_from_above")
	for tile in Kits.tiles(town.size):
		var corner := town.tile_to_world_3d(tile) + Vector3(-3.8, 0, -3.8)
		var colour := image.get_pixelv(camera.unproject_position(corner))
		assert_gt(colour.v, 0.15)
		if town.get_piece(tile) != RoadGenerator.PIECE_BUILDING:
			var is_green := colour.g > maxf(colour.r, colour.b) * 1.1
			assert_eq(is_green, town.get_piece(tile) == RoadGenerator.PIECE_PARK, str(tile, colour))


func test_pixels_of_the_see_through_target_are_never_hidden():
	var player: MeshInstance3D = add(MeshInstance3D.new(), world)
	player.mesh = SphereMesh.new()
	player.material_override = StandardMaterial3D.new()
	player.material_override.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	player.material_override.albedo_color = Color.MAGENTA
	add(DirectionalLight3D.new()).rotation = Vector3(-0.8, 0.5, 0)
	var maze := MazeGenerator.new()
	maze.wall_height = 4
	for generator in [RoadGenerator.new(), maze]:
		add(generator, world)
		player.position = Vector3(1.5, 0.7, 1.5) if generator == maze else Vector3(12, 0.7, 7.4)
		var camera := camera_at(player.position + Vector3(5, 5, 12), player.position)
		assert_ne(await pixel_at(player.position), Color.MAGENTA)
		generator.see_through_target = player
		assert_eq(await pixel_at(player.position, generator.get_class() + "_cut"), Color.MAGENTA)
		camera.set_orthogonal(20, 0.1, 100)
		assert_eq(await pixel_at(player.position), Color.MAGENTA)
		generator.free()
		camera.free()
