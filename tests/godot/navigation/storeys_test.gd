extends TestCase
## Tests levels that have floors above each other, doors and windows.

const Buildings = preload("res://tests/harness/buildings.gd")
const Crowds = preload("../crowd/crowds.gd")
const Shapes = preload("res://tests/harness/shapes.gd")

var level: Node3D


func before_each():
	level = add(Node3D.new())


func block(low: Vector3, high: Vector3) -> StaticBody3D:
	return add(Shapes.block(low, high), level)


func read(settings := {}) -> NavGrid:
	return add(Shapes.with(NavGrid.new(), settings.merged({colliders = level})), level)


func horde(target: Vector3, settings := {}) -> CrowdMultiMesh:
	var player: Node3D = add(Crowds.marker(target), level)
	return Crowds.spaces(self)[0].crowd(settings.merged({target = player}), level)


func add_bridge() -> void:
	add(Shapes.ground(40), level)
	block(Vector3(18, 4.8, 0), Vector3(22, 5, 40))
	add(Buildings.ramp(Vector3(6, 0, 36), Vector3(18, 5, 36), 3), level)


func test_a_horde_follows_the_player_to_the_top_of_a_house():
	for scene in 3:
		level = add(Node3D.new())
		var rooms := Buildings.rooms(3).map(Buildings.add_house(level, scene, 3).to_global)
		read()
		var crowd := horde(rooms[-2])
		var ids := crowd.spawn_in_area(20, AABB(rooms[0], Vector3.ZERO).grow(2))
		Crowds.run(crowd, 0.5)
		var longest_move := 0.0
		for tick in 3600:
			var before := crowd.get_agent_position(ids[0])
			crowd.step(Crowds.TICK)
			longest_move = maxf(longest_move, before.distance_to(crowd.get_agent_position(ids[0])))
		assert_gt(crowd.query_radius(rooms[-2], 2.9).size(), 10, "scene %d" % scene)
		for id in ids:
			assert_near(crowd.get_agent_position(id).y, rooms[-2].y, 0.01, "scene %d" % scene)
		assert_lt(longest_move, 0.3)
		level.free()


func test_both_navigators_walk_up_and_down_a_house():
	var rooms := Buildings.rooms(3).map(Buildings.add_house(level, 1, 3).to_global)
	read()
	for type in [MazeNavigator, AStarAgent]:
		var actor: Node3D = add(Crowds.marker(rooms[0]), level)
		var mover = add(type.new(), actor)
		mover.update_mode = MazeNavigator.UPDATE_MANUAL
		mover.target = add(Node3D.new(), level)
		for goal in [rooms[-2], rooms[1]]:
			mover.target.position = goal
			var longest_move := 0.0
			for tick in 3000:
				var before := actor.position
				mover.step(Crowds.TICK)
				longest_move = maxf(longest_move, before.distance_to(actor.position))
			assert_lt(actor.position.distance_to(goal), 2.2)
			assert_lt(longest_move, 0.3)
		actor.free()


func test_a_bridge_and_the_road_under_it_are_separate():
	add_bridge()
	var grid := read()
	var cell := Vector2i(20, 10)
	assert_eq([grid.get_storey_count(cell), grid.get_height(cell, 1)], [2, 5.0])
	var heights := [-3.0, 0.0, 3.0, 5.0]
	assert_eq(heights.map(func(y): return grid.get_storey(Vector3(20, y, 10))), [-1, 0, 0, 1])
	var crowd := horde(Vector3(25, 0, 10))
	var on_road := crowd.spawn(Vector3(15, 0, 10))
	assert_eq(crowd.raycast(Vector3(25, 1, 10), Vector3(14, 1, 10)).get("id"), on_road)
	Crowds.run(crowd, 0.2)
	assert_lt(crowd.get_agent_distance(on_road), 11.0)

	crowd.clear()
	crowd.target.position = Vector3(20, 0, 10)
	var on_deck := crowd.spawn(Vector3(20, 5, 10))
	var attacks := watch(crowd.agents_attacked)
	Crowds.run(crowd, 2.0)
	assert_eq([attacks, crowd.get_agent_position(on_deck).y], [[], 5.0])
	assert_true(_attacks_within(crowd, attacks))


func _attacks_within(crowd: CrowdMultiMesh, attacks: Array, seconds := 40) -> bool:
	for second in seconds:
		if attacks.is_empty():
			Crowds.run(crowd, 1.0)
	return not attacks.is_empty()


func test_an_edit_changes_one_storey_and_is_saved():
	add_bridge()
	var grid := read()
	var cell := Vector2i(20, 10)
	grid.set_solid(cell, true, 1)
	grid.set_cost(cell, 4.0)
	var copy: NavGrid = auto_free(NavGrid.new())
	assert_eq(copy.load_state(grid.save_state()), OK)
	for each: NavGrid in [grid, copy]:
		assert_eq([each.is_solid(cell), each.is_solid(cell, 1)], [false, true])
		assert_eq([each.get_cost(cell), each.get_cost(cell, 1)], [4.0, 1.0])
	grid.set_solid(cell, true, 2)
	assert_error("NavGrid.set_solid", "storey 2")


func test_attacks_on_a_barricade_are_reported_with_its_storey():
	add_bridge()
	var grid := read()
	for x in range(18, 22):
		grid.set_breakable(Vector2i(x, 10), 2.0, -1, 1)
	var crowd := horde(Vector3(20, 5, 4))
	var reports := []
	crowd.cells_attacked.connect(func(cells, hits): reports.append([cells, hits]))
	var damage := watch(crowd.cells_damaged)
	crowd.spawn(Vector3(20.5, 5, 14))
	Crowds.run(crowd, 4.0)
	assert_eq(reports[0], [[Vector2i(20, 10)], PackedInt32Array([1])])
	assert_eq(damage[0], [[Vector2i(20, 10)], PackedFloat32Array([1]), PackedInt32Array([1])])


func test_a_formation_fills_its_slots_on_a_bridge_and_under_it():
	add_bridge()
	read()
	var crowd := horde(Vector3.ZERO)
	var slots := []
	for index in 16:
		slots.append(
			Vector3(19.4 + index % 2 * 1.2, 5 if index < 8 else 0, 8 + (index >> 1) % 4 * 1.2)
		)
	var ids := crowd.spawn_many(range(16).map(func(index): return Vector3(3, 0, 2 + index)))
	crowd.order_formation(ids, slots, Vector3.RIGHT)
	Crowds.run(crowd, 40.0)
	for slot in slots:
		assert_near(crowd.get_agent_position(crowd.get_nearest(slot)), slot, 0.3)


func test_agents_stay_on_a_terrace_at_any_height():
	block(Vector3(0, -9, 0), Vector3(30, -8, 30))
	block(Vector3(11, -8, 11), Vector3(19, -4, 19))
	read()
	var crowd := horde(Vector3(17, -4, 15))
	var id := crowd.spawn(Vector3(13, -4, 15))
	Crowds.run(crowd, 4.0)
	assert_lt(crowd.get_agent_position(id).distance_to(crowd.target.position), 1.6)


func test_a_door_lets_through_the_bodies_that_fit():
	for case in [[0.3, 0.72, true], [0.5, 1.2, true], [0.5, 0.9, false]]:
		for shift in 5:
			level = add(Node3D.new())
			add(Shapes.ground(20), level)
			var door := Rect2(9 + shift * 0.21, 0, case[1], 2.2)
			Buildings.add_wall(level, Vector3(0, 0, 10 + shift * 0.17), 20, [door])
			read()
			var crowd := horde(Vector3(7, 0, 14), {radius = case[0]})
			crowd.spawn(Vector3(12, 0, 6))
			assert_eq(_attacks_within(crowd, watch(crowd.agents_attacked), 8), case[2], str(door))
			level.free()


## Returns whether an agent at `from` notices a player whose feet are at `to`.
func _sees(from: Vector3, to: Vector3) -> bool:
	var crowd := horde(to)
	crowd.kinds = [Shapes.with(CrowdKind.new(), {sight_range = 15.0})] as Array[CrowdKind]
	var id := crowd.spawn(from)
	Crowds.run(crowd, 0.6)
	var is_alert := crowd.get_agent_state(id) != CrowdMultiMesh.STATE_IDLE
	crowd.free()
	return is_alert


func test_agents_see_through_a_window_and_over_a_car_but_not_through_a_ceiling():
	add(Shapes.ground(60), level)
	Buildings.add_wall(level, Vector3(0, 0, 10), 20, [Rect2(8, 0.9, 4, 1.4)])
	block(Vector3(28, 0, 9), Vector3(32, 0.9, 11))
	block(Vector3(44, 3, 4), Vector3(56, 3.2, 16))
	read()
	assert_true(_sees(Vector3(10, 0, 6), Vector3(10, 0, 13)))
	assert_false(_sees(Vector3(4, 0, 6), Vector3(4, 0, 13)))
	assert_true(_sees(Vector3(30, 0, 7), Vector3(30, 0, 13)))
	assert_false(_sees(Vector3(50, 0, 8), Vector3(50, 3.2, 12)))


func test_a_fence_outside_the_sight_mask_stops_only_bodies():
	add(Shapes.ground(20), level)
	block(Vector3(0, 0, 10.4), Vector3(20, 2.5, 10.45)).collision_layer = 2
	var grid := read()
	var crowd := horde(Vector3(10, 0, 15))
	var id := crowd.spawn(Vector3(10, 0, 5))
	var shot := crowd.raycast.bind(Vector3(10, 1, 15), Vector3(10, 1, 0))
	assert_eq(shot.call(), {})
	grid.sight_mask = 1
	Crowds.run(crowd, 4.0)
	assert_lt(crowd.get_agent_position(id).z, 10.0)
	assert_eq(shot.call().get("id"), id)


func test_ground_that_was_made_through_the_physics_server_is_read():
	var heights := PackedFloat32Array(range(33 * 33).map(func(index): return index % 33 * 0.1))
	var shape := PhysicsServer3D.heightmap_shape_create()
	var data := {width = 33, depth = 33, heights = heights, min_height = 0.0, max_height = 3.2}
	PhysicsServer3D.shape_set_data(shape, data)
	var body := PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_attach_object_instance_id(body, level.get_instance_id())
	PhysicsServer3D.body_add_shape(body, shape)
	PhysicsServer3D.body_set_space(body, level.get_world_3d().space)
	var grid := read()
	await physics_frames(3)
	assert_eq(grid.region, Rect2i(-16, -16, 32, 32))
	assert_false(grid.is_solid(Vector2i.ZERO))
	assert_near(grid.get_height(Vector2i.ZERO), 1.65, 0.01)
	PhysicsServer3D.free_rid(body)
	PhysicsServer3D.free_rid(shape)


## Returns two triangles that face up, over the square from (0, 0) to `side`.
func _sheet(side: float, height: float) -> PackedVector3Array:
	var corners := [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]]
	return corners.map(func(at): return Vector3(at[0] * side, height, at[1] * side))


func test_there_is_floor_under_an_open_roof_and_on_the_back_of_a_two_sided_mesh():
	var upside_down := _sheet(20, 0)
	upside_down.reverse()
	for case in [[_sheet(20, 0) + _sheet(10, 3), false], [upside_down, true]]:
		level = add(Node3D.new())
		var shape := Shapes.with(ConcavePolygonShape3D.new(), {backface_collision = case[1]})
		shape.set_faces(case[0])
		add(Shapes.body_3d(shape), level)
		assert_true(read().are_cells_connected(Vector2i(5, 5), Vector2i(15, 15)))
		level.free()


func test_a_level_with_too_many_storeys_is_refused_and_the_grid_stays():
	add(Shapes.ground(10), level)
	var grid := read()
	var before := grid.save_state()
	for storey in range(1, 70):
		block(Vector3(2, storey * 3 - 0.2, 2), Vector3(8, storey * 3, 8))
	grid.rebuild()
	assert_eq(grid.save_state(), before)
	assert_error("NavGrid", "64")


func test_the_errors_about_csg_name_the_cure():
	var box: CSGBox3D = add(Shapes.with(CSGBox3D.new(), {size = Vector3(20, 1, 20)}), level)
	read().is_solid(Vector2i.ZERO)
	await physics_frames(3)
	assert_error("Use Collision", box.name)
	add(Shapes.with(NavGrid.new(), {map = level})).is_solid(Vector2i.ZERO)
	assert_error("set colliders")
