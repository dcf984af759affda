extends TestCase
## Agents climb ledges, drop from them, pile up against walls and fly over them.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Yard := preload("res://tests/godot/crowd/yard.gd")
const TILE := 4.0
const TILES := Vector2i(6, 4)


func test_a_horde_climbs_a_fence_along_its_whole_front() -> void:
	for cell_size in [0.25, 0.5, 1.0]:
		var yard := Yard.new(self)
		yard.wall(-0.1, 0.1, 2.0)
		await yard.start({climb_height = 2.2}, Vector3(25, 0, 0), cell_size)
		yard.spawn_rows(96, Vector3(-3, 0, 0))
		var most := [0]
		var count_climbers := func():
			most[0] = maxi(most[0], yard.count_in_state(CrowdMultiMesh.STATE_CLIMBING))
		yard.run(20.0, count_climbers)
		assert_ge(most[0], 10, "cells of %s m" % cell_size)
		assert_eq(yard.count_where(func(feet): return feet.x > 1 and feet.y < 0.1), 96)
		yard.level.free()


func test_the_route_weighs_a_ledge_against_the_way_round() -> void:
	# Each case is the length of the fence, the height that the kind climbs, and whether it climbs.
	for case in [[1.0, 2.2, false], [10.0, 2.2, true], [10.0, 1.5, false]]:
		var yard := Yard.new(self)
		yard.block(Vector3(-0.1, 0, -case[0]), Vector3(0.1, 2, case[0]))
		await yard.start({climb_height = case[1]}, Vector3(4, 0, 0))
		var id := yard.crowd.spawn(Vector3(-4, 0, 0))
		var top := [0.0]
		yard.run(10.0, func(): top[0] = maxf(top[0], yard.highest()))
		assert_eq(top[0] > 1.9, case[2], str(case))
		assert_eq(yard.crowd.get_agent_state(id), CrowdMultiMesh.STATE_ATTACKING, str(case))
		yard.level.free()


func test_agents_climb_through_a_window_and_onto_a_car() -> void:
	var yard := Yard.new(self)
	yard.wall(-0.15, 0.15, 1.0)
	yard.block(Vector3(-0.15, 2.3, -12), Vector3(0.15, 5, 12))
	yard.block(Vector3(-0.15, 1, -12), Vector3(0.15, 2.3, -1))
	yard.block(Vector3(-0.15, 1, 1), Vector3(0.15, 2.3, 12))
	yard.block(Vector3(8, 0, -3), Vector3(12, 1.3, 3))
	await yard.start({climb_height = 1.5}, Vector3(10, 1.3, 0))
	yard.spawn_rows(12, Vector3(-3, 0, 0))
	yard.run(20.0)
	assert_eq(yard.count_where(func(feet): return feet.x > 1), 12)
	assert_ge(yard.count_where(func(feet): return feet.y > 1.2), 8)


func test_agents_of_the_default_size_climb_onto_a_car() -> void:
	for offset in [0.0, 0.3]:
		var yard := Yard.new(self)
		yard.block(Vector3(offset - 0.95, 0, -2.2), Vector3(offset + 0.95, 1.5, 2.2))
		await yard.start({radius = 0.5, climb_height = 2.0}, Vector3(offset, 1.5, 0))
		yard.spawn_rows(4, Vector3(-5, 0, 0), 4)
		yard.run(8.0)
		assert_ge(yard.count_where(func(feet): return feet.y > 1.4), 2)
		yard.level.free()


func test_agents_jump_off_a_roof_and_each_landing_is_reported_with_its_speed() -> void:
	for drop_height in [4.0, 6.0]:
		var yard := Yard.new(self)
		yard.wall(-20, 0, 5.0)
		await yard.start({drop_height = drop_height}, Vector3(25, 0, 0))
		var ids := yard.spawn_rows(48, Vector3(-3, 5, 0))
		var speeds := {}
		var note := func(landed, own):
			for index in landed.size():
				speeds[landed[index]] = own[index]
		yard.crowd.agents_landed.connect(note)
		yard.run(10.0)
		assert_eq(speeds.size(), ids.size() if drop_height > 5 else 0)
		assert_eq(yard.count_where(func(feet): return feet.y < 0.1), speeds.size())
		for speed in speeds.values():
			assert_near(speed, sqrt(2 * 9.8 * 5), 0.5)
		yard.level.free()


func test_a_target_is_reached_if_a_search_over_the_tiles_finds_a_way() -> void:
	var outcomes := {true: 0, false: 0}
	for level_seed in 6:
		var dice := RandomNumberGenerator.new()
		dice.seed = level_seed
		var yard := Yard.new(self)
		yard.remove(yard.ground)
		take_errors()
		var tops := {}
		for index in TILES.x * TILES.y:
			var tile := Vector2i(index % TILES.x, floori(float(index) / TILES.x))
			tops[tile] = dice.randi_range(1, 6) * 1.0
			var corner := Vector3(tile.x, 0, tile.y) * TILE
			yard.block(corner, corner + Vector3(TILE, tops[tile], TILE))
		var middle := func(tile):
			return Vector3((tile.x + 0.5) * TILE, tops[tile], (tile.y + 0.5) * TILE)
		var kind := {climb_height = 1.4, drop_height = 3.4}
		await yard.start(kind, middle.call(Vector2i(2, 2)), [0.5, 0.25][level_seed % 2])
		var ids := yard.crowd.spawn_many(tops.keys().map(middle))
		yard.run(25.0)
		var surely := _tiles_that_lead_to(Vector2i(2, 2), tops, 1.0)
		var perhaps := _tiles_that_lead_to(Vector2i(2, 2), tops, 1.5)
		for index in ids.size():
			var tile: Vector2i = tops.keys()[index]
			var gap := yard.crowd.get_agent_position(ids[index]).distance_to(yard.player.position)
			var has_path := yard.crowd.get_agent_distance(ids[index]) < INF
			if tile in surely or tile not in perhaps:
				outcomes[has_path] += 1
				assert_eq(has_path, tile in surely, "seed %d, tile %s" % [level_seed, tile])
				assert_true(gap < 6.0 or not has_path, "seed %d, tile %s" % [level_seed, tile])
		yard.level.free()
	assert_gt(outcomes.values().min(), 10)


func test_spawn_in_area_uses_the_ground_from_which_a_ledge_leads_to_the_target() -> void:
	for climb_height in [0.0, 2.2]:
		var yard := Yard.new(self)
		yard.wall(-0.1, 0.1, 2.0)
		await yard.start({climb_height = climb_height}, Vector3(25, 0, 0))
		yard.crowd.spawn_in_area(100, AABB(Vector3(-20, 0, -10), Vector3(40, 0, 20)))
		assert_eq(yard.count_where(func(feet): return feet.x < 0) > 25, climb_height > 0)
		yard.level.free()


func test_a_pile_needs_enough_agents_to_get_over_a_wall() -> void:
	for count in [8, 300]:
		var yard := await _pile(count, 4.0)
		yard.run(25.0)
		var over := yard.count_where(func(feet): return feet.x > 1)
		assert_true(over == 0 if count == 8 else over > 100, "%d of %d" % [over, count])
		yard.level.free()


func test_a_pile_slopes_up_to_the_wall_and_comes_down_when_its_base_is_shot() -> void:
	var yard := await _pile(400, 14.0)
	yard.run(20.0)
	var top := yard.highest()
	assert_gt(top, 3.5)
	assert_eq(yard.count_where(func(feet): return feet.y > 1.0 + top + feet.x * 0.3), 0)
	var hit := yard.crowd.raycast(Vector3(-25, top, 0), Vector3(-0.1, top, 0))
	assert_eq(yard.crowd.get_agent_state(hit.get("id", -1)), CrowdMultiMesh.STATE_CLIMBING)
	for id in yard.crowd.get_ids():
		if yard.crowd.get_agent_position(id).y < 2.5:
			yard.crowd.damage(id, 1.0)
	yard.run(3.0)
	assert_lt(yard.highest(), top - 1.5)


func test_a_pile_comes_down_when_its_wall_is_removed_or_its_target_leaves() -> void:
	for removes_wall in [true, false]:
		var yard := Yard.new(self)
		# Nobody may get over, because those agents would pile up again on the other side.
		var wall := yard.wall(0, 1, 14.0)
		await yard.start({pile_height = 15.0}, Vector3(20, 0, 0))
		yard.spawn_rows(200, Vector3(-3, 0, 0), 20)
		yard.run(12.0)
		assert_gt(yard.highest(), 2.0)
		if removes_wall:
			yard.remove(wall)
		else:
			yard.player.position.x = -25
		yard.run(12.0)
		assert_eq(yard.count_off_floor(), 0)
		yard.level.free()


func test_fliers_keep_their_height_over_a_roof_and_come_down_to_attack() -> void:
	var yard := Yard.new(self)
	yard.wall(-4, 4, 6.0)
	await yard.start({fly_height = 3.0}, Vector3(22, 0, 0))
	var id := yard.crowd.spawn(Vector3(-22, 0, 0))
	assert_near(yard.highest(), 3.0, 0.1)
	var path := []
	yard.run(20.0, func(): path.append(yard.crowd.get_agent_position(id)))
	for index in path.size() - 1:
		assert_lt(absf(path[index + 1].y - path[index].y) / Crowds.TICK, 5.0)
		assert_true(absf(path[index].x) > 2 or path[index].y > 8.0, str(path[index]))
	assert_eq(yard.crowd.get_agent_state(id), CrowdMultiMesh.STATE_ATTACKING)
	assert_lt(yard.highest(), 1.5)


func test_fliers_cross_a_ravine_and_pass_over_agents_that_walk() -> void:
	var yard := Yard.new(self)
	yard.wall(-30, -2, 8.0)
	yard.wall(2, 30, 8.0)
	await yard.start({fly_height = 3.0}, Vector3(25, 8, 0))
	yard.crowd.kinds = yard.crowd.kinds + [Yard.Shapes.with(CrowdKind.new(), {speed = 0.0})]
	var walker := yard.crowd.spawn(Vector3(-8, 8, 0), 1)
	var flier := yard.crowd.spawn(Vector3(-15, 8, 0))
	var lowest := [INF]
	yard.run(8.0, func(): lowest[0] = minf(lowest[0], yard.crowd.get_agent_position(flier).y))
	assert_gt(lowest[0], 8.0)
	assert_gt(yard.crowd.get_agent_position(flier).x, 3.0)
	assert_near(yard.crowd.get_agent_position(walker), Vector3(-8, 8, 0), 0.01)


func test_a_kind_whose_layers_open_a_block_rises_smoothly_over_it() -> void:
	var yard := Yard.new(self)
	yard.wall(-2, 2, 3.0)
	await yard.start({navigation_layers = 3}, Vector3(12, 0, 0))
	for index in 20 * 48:
		var cell := Vector2i(index % 20 - 10, floori(index / 20.0) - 24)
		if yard.grid.is_solid(cell):
			yard.grid.set_cell_layers(cell, 2)
	var id := yard.crowd.spawn(Vector3(-8, 0, 0))
	var fastest := [0.0]
	var measure := func(): fastest[0] = maxf(fastest[0], yard.crowd.get_agent_velocity(id).length())
	yard.run(10.0, measure)
	assert_gt(yard.crowd.get_agent_position(id).x, 10.0)
	assert_lt(fastest[0], 15.0)


func _pile(count: int, height: float) -> Yard:
	var yard := Yard.new(self)
	yard.wall(0, 1, height)
	await yard.start({pile_height = 14.0}, Vector3(20, 0, 0))
	yard.spawn_rows(count, Vector3(-3, 0, 0), 20)
	return yard


## Returns the tiles from which `goal` is reached in steps of at most `longest` tiles.
func _tiles_that_lead_to(goal: Vector2i, tops: Dictionary, longest: float) -> Array:
	var found := [goal]
	for to: Vector2i in found:
		for from: Vector2i in tops:
			var rise: float = tops[to] - tops[from]
			if from not in found and from.distance_to(to) <= longest and rise <= 1 and rise >= -3:
				found.append(from)
	return found
