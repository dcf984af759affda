extends TestCase
## Movers among pooled nodes, other worlds, and levels that move or shrink, in 3D and in 2D.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const NAVIGATORS := ["MazeNavigator", "AStarAgent"]


func navigator(type: String, actor: Node, properties := {}) -> Node:
	var node: Node = ClassDB.instantiate(type)
	for key in properties:
		node.set(key, properties[key])
	return add(node, actor)


func test_a_disabled_agent_holds_no_cell_and_a_paused_one_does() -> void:
	for space in Crowds.spaces(self):
		var grid: NavGrid = space.grid(12, 1)
		var pool = space.marker(0, 0)
		var pooled = space.marker(5.5, 0.5, pool)
		navigator("AStarAgent", pooled, {"grid": grid})
		for mode in [PROCESS_MODE_WHEN_PAUSED, PROCESS_MODE_DISABLED, PROCESS_MODE_INHERIT]:
			pool.process_mode = mode
			var expected = null if mode == PROCESS_MODE_DISABLED else pooled
			assert_eq(grid.get_occupant(Vector2i(5, 0)), expected)
		pool.process_mode = PROCESS_MODE_DISABLED
		navigator("AStarAgent", space.marker(7.5, 0.5, pool), {"grid": grid})
		assert_eq(grid.get_occupant(Vector2i(7, 0)), null, "disabled from the start")


func test_a_disabled_obstacle_or_crowd_is_absent_and_a_paused_one_is_not() -> void:
	for space in Crowds.spaces(self):
		for blocker in ["obstacle", "crowd"]:
			var grid: NavGrid = space.grid(12, 1)
			var settings := {"grid": grid, "obstacle_group": &"cars", "obstacle_radius": space.unit}
			var crowd = space.crowd(settings.merged({"target": space.marker(11.5, 0.5)}))
			var id: int = crowd.spawn(space.at(0.5, 0.5))
			var pooled = space.marker(5.5, 0.5)
			if blocker == "obstacle":
				pooled.add_to_group(&"cars")
			else:
				space.crowd(settings, pooled).spawn(pooled.position)
			for mode in [PROCESS_MODE_WHEN_PAUSED, PROCESS_MODE_DISABLED, PROCESS_MODE_INHERIT]:
				pooled.process_mode = mode
				await physics_frames(1)
				crowd.set_agent_position(id, space.at(0.5, 0.5))
				Crowds.run(crowd, 5.0)
				var has_passed: bool = crowd.get_agent_position(id).x > 10 * space.unit
				assert_eq(has_passed, mode == PROCESS_MODE_DISABLED, blocker)
			pooled.free()


func test_a_group_counts_only_members_that_are_enabled_and_in_the_same_world() -> void:
	for space in Crowds.spaces(self):
		var level = space.marker(0, 0)
		space.grid(20, 3, level)
		var elsewhere: SubViewport = add(SubViewport.new(), level)
		elsewhere.own_world_3d = true
		var same_world: SubViewport = add(SubViewport.new(), level)
		same_world.world_2d = get_viewport().world_2d
		var pooled = space.marker(9.5, 1.5, level)
		pooled.process_mode = PROCESS_MODE_DISABLED
		var player = space.marker(0.5, 1.5, same_world)
		for member in [player, pooled, space.marker(9.5, 1.5, elsewhere)]:
			member.add_to_group(&"players")
		var goal := {"target_group": &"players", "update_mode": 0}
		var crowd = space.crowd(goal, level)
		crowd.spawn(space.at(7.5, 1.5))
		var actors := NAVIGATORS.map(func(_type): return space.marker(7.5, 1.5, level))
		for index in 2:
			navigator(NAVIGATORS[index], actors[index], goal)
		await physics_frames(180)
		for position in actors.map(func(actor): return actor.position) + [crowd.get_positions()[0]]:
			assert_near(position, player.position, 1.1 * space.unit)
		level.free()


func test_the_crowd_rides_a_level_that_moves_or_turns_and_not_a_new_cell_size() -> void:
	for space in Crowds.spaces(self):
		var level = space.marker(0, 0)
		var grid: NavGrid = space.grid(20, 20, level)
		var settings := {"grid": grid, "culling_enabled": false}
		var crowds := [space.crowd(settings, level), space.crowd(settings)]
		var spots := [space.at(3, 4), space.at(15, 9)]
		var ids := [0, 1].map(func(index): return crowds[index].spawn(spots[index]))
		for move in 3:
			level.position += space.at(40, -7)
			level.rotation += (Vector3.UP if level is Node3D else 1.0) * move
			await process_frames(2)
			for index in 2:
				var expected = level.to_global(spots[index])
				assert_near(Crowds.drawn_at(crowds[index], 0), expected, 0.001 * space.unit)
				assert_near(
					crowds[index].get_agent_position(ids[index]), expected, 0.001 * space.unit
				)
		grid.cell_size *= 2
		assert_near(crowds[0].get_agent_position(ids[0]), level.to_global(spots[0]), 0.01)


func test_the_crowd_rides_a_map() -> void:
	var map: TileMapLayer = add(TileMapLayer.new())
	map.tile_set = TileSet.new()
	var grid: NavGrid = add(NavGrid.new())
	grid.map = map
	grid.load_text("....\n....")
	var crowd = add(Crowds.manual(CrowdMultiMesh2D.new()))
	var id: int = crowd.spawn(Vector2(20, 10))
	map.position = Vector2(300, 5)
	assert_eq(crowd.get_agent_position(id), Vector2(320, 15))


func test_under_a_parent_at_scale_zero_an_actor_waits_and_walks_on_afterwards() -> void:
	for space in Crowds.spaces(self):
		var grid: NavGrid = space.grid(20, 20)
		var settings := {"grid": grid, "target": space.marker(15.5, 2.5), "face_movement": true}
		for type in NAVIGATORS:
			for flattened in ["scale", "scale:x", "scale:y"]:
				var container = space.marker(2.5, 2.5)
				var actor = space.marker(0, 0, container)
				navigator(type, actor, settings)
				var whole = container.scale
				container.set_indexed(flattened, container.get_indexed(flattened) * 0)
				await physics_frames(5)
				assert_eq(actor.position, space.at(0, 0), flattened)
				container.scale = whole
				await physics_frames(60)
				assert_near(actor.position, space.at(3, 0), 0.06 * space.unit)
				actor.scale *= 0
				await physics_frames(5)
				assert_true(actor.transform.is_finite())
				container.free()


func test_on_a_level_at_scale_zero_the_crowd_waits_and_spawns_afterwards() -> void:
	for space in Crowds.spaces(self):
		var level = space.marker(0, 0)
		var whole = level.scale
		level.scale *= 0
		space.grid(20, 20, level)
		var crowd = space.crowd({"initial_count": 5, "update_mode": 0}, level)
		await physics_frames(3)
		level.scale = whole
		await physics_frames(3)
		var before = crowd.get_positions()
		assert_eq(before.size(), 5)
		level.scale *= 0
		await physics_frames(3)
		level.scale = whole
		assert_eq(crowd.get_positions(), before)
		level.free()


func test_a_bad_obstacle_or_a_257th_target_is_one_error_and_the_rest_goes_on() -> void:
	var space = Crowds.spaces(self)[0]
	var settings := {"target_group": &"prey", "obstacle_group": &"cars", "update_mode": 0}
	var crowd = space.crowd(settings)
	var ids = crowd.spawn_many([space.at(-5, 0), space.at(-50, 0)])
	var deaths := watch(crowd.agents_died)
	for index in 257:
		space.marker(index * 2, 0).add_to_group(&"prey")
	await physics_frames(10)
	assert_error("CrowdMultiMesh.step", "257 targets")
	var car = space.marker(1e20, 0)
	car.name = "Runaway"
	car.add_to_group(&"cars")
	crowd.damage(ids[1], 1.0)
	for tick in 110:
		car.position.x *= 1.01
		await physics_frames()
	assert_error("CrowdMultiMesh.step", 'obstacle "Runaway"')
	assert_near(crowd.get_agent_position(ids[0]), space.at(-1, 0), 0.1)
	assert_eq(deaths.size(), 1)


func test_far_from_the_origin_a_slow_crowd_walks_and_keeps_out_of_walls() -> void:
	var space = Crowds.spaces(self)[0]
	for far in [70_000, 9_000_000]:
		var level = space.marker(far, -far)
		var grid: NavGrid = add(NavGrid.new(), level)
		grid.text = "....#....\n".repeat(6) + "........."
		var crowd = space.crowd({"target": space.marker(8, 1, level), "speed": 0.2}, level)
		var id: int = crowd.spawn(level.position + space.at(1, 1))
		for second in 90:
			Crowds.run(crowd, 1.0)
			assert_false(grid.is_solid(grid.world_to_cell_3d(crowd.get_agent_position(id))))
		assert_near(crowd.get_agent_position(id), crowd.target.global_position, 1.5)
		level.free()
