extends TestCase
## CrowdWorld as the owner of the clock and of the crowds.

const Crowds := preload("crowds.gd")
const Rigs := preload("res://tests/harness/rigs.gd")

var space
var grid: NavGrid
var world: CrowdWorld


func before_each() -> void:
	space = Crowds.spaces(self)[0]
	grid = space.grid(40, 40)
	world = grid.get_crowd_world()


func test_a_grid_and_its_crowds_have_one_world_and_another_grid_has_another() -> void:
	var other: NavGrid = space.grid(5, 5)
	assert_eq(space.crowd({grid = grid}).get_crowd_world(), world)
	assert_eq(space.crowd({grid = other}).get_crowd_world(), other.get_crowd_world())
	assert_ne(other.get_crowd_world(), world)


func test_crowds_with_no_grid_share_a_world_that_saves_them_all() -> void:
	grid.free()
	for any_space in Crowds.spaces(self):
		var crowds := [any_space.crowd(), any_space.crowd()]
		var shared: CrowdWorld = crowds[0].get_crowd_world()
		assert_eq(crowds[1].get_crowd_world(), shared)
		crowds[1].spawn(any_space.at(1, 1))
		var saved := shared.save_state()
		crowds[0].spawn(any_space.at(2, 2))
		crowds[1].clear()
		assert_eq(shared.load_state(saved), OK)
		assert_eq(crowds.map(func(crowd): return crowd.get_count()), [0, 1])


func test_step_moves_the_manual_crowds_that_are_enabled_and_emits_their_signals() -> void:
	var target = space.marker(39, 20)
	var crowds := [
		space.crowd({target = target}),
		space.crowd({target = target}),
		space.crowd({target = target, update_mode = CrowdMultiMesh.UPDATE_PHYSICS}),
		space.crowd({target = target, process_mode = Node.PROCESS_MODE_DISABLED}),
	]
	for index in 4:
		crowds[index].spawn(space.at(2, 5 + index * 8))
	var deaths := watch(crowds[1].agents_died)
	crowds[1].damage(crowds[1].spawn(space.at(20, 2)), 100.0)
	for tick in 30:
		world.step(Crowds.TICK)
	var has_moved := func(crowd): return crowd.get_positions()[0].x > 2.5
	assert_eq(crowds.map(has_moved), [true, true, false, false])
	assert_eq([world.get_tick(), deaths.size()], [30, 1])


func test_the_checksum_is_equal_for_equal_games_and_shows_any_difference() -> void:
	var changes := [
		func(_crowd, _id): pass,
		func(crowd, id): crowd.damage(id, 0.5),
		func(crowd, id): crowd.order_hold([id]),
		func(crowd, id): crowd.set_agents_speed_scale([id], 0.5),
		func(crowd, id): crowd.set_agent_position(id, space.at(9, 9)),
		func(crowd, _id): crowd.grid.set_cost(Vector2i(30, 30), 2.0),
		func(crowd, _id): crowd.step(Crowds.TICK),
	]
	var seen := {}
	for change in changes:
		var twins := [_checksum_after(change), _checksum_after(change)]
		assert_eq(twins[0], twins[1])
		seen[twins[0]] = true
	assert_eq(seen.size(), changes.size())


func test_a_bad_step_or_a_freed_grid_gets_one_error() -> void:
	space.crowd().spawn(space.at(2, 2))
	var before := world.get_checksum()
	for delta in [NAN, -1.0, INF]:
		world.step(delta)
		assert_error("CrowdWorld.step", "delta")
	assert_eq(world.get_checksum(), before)
	var saved := world.save_state()
	grid.free()
	assert_eq(world.load_state(saved), ERR_UNAVAILABLE)
	assert_error("CrowdWorld.load_state", "freed")


func test_a_kind_announces_a_change_and_its_crowd_follows_it() -> void:
	for any_space in Crowds.spaces(self):
		var kind: Resource = any_space.kind()
		var crowd = any_space.crowd({kinds = [kind], grid = any_space.grid(9, 9)})
		crowd.spawn(any_space.at(2, 2))
		var changes := watch(kind.changed)
		kind.health = 77.0
		assert_eq(changes.size(), 1)
		assert_eq(crowd.get_agent_health(crowd.spawn(any_space.at(5, 5))), 77.0)


func test_a_hidden_crowd_plays_the_same_game_and_is_not_drawn_until_it_is_shown() -> void:
	var checksums := []
	for is_visible in [true, false]:
		var crowd = _crowd_on_a_new_grid({visible = is_visible})
		crowd.spawn_in_area(50, space.area(0, 0, 40, 40))
		Crowds.run(crowd, 0.5)
		await process_frames(2)
		assert_eq(_drawn_count(crowd), 50 if is_visible else 0)
		checksums.append(crowd.get_crowd_world().get_checksum())
		crowd.show()
		await process_frames(2)
		assert_eq(_drawn_count(crowd), 50)
	assert_eq(checksums[0], checksums[1])


func test_a_game_without_art_is_the_same_as_one_with_it() -> void:
	var checksums := []
	for scene in [null, Rigs.pack(Rigs.skinned())]:
		var kind = space.kind({height = 1.8, scene = scene, corpse_time = 0.5})
		var crowd = _crowd_on_a_new_grid({kinds = [kind]})
		crowd.spawn_in_area(50, space.area(0, 0, 40, 40))
		var history := []
		for second in 7:
			crowd.damage_radius(space.at(second * 6, 20), 6.0, 100.0)
			Crowds.run(crowd, 1.0)
			await process_frames()
			history.append(crowd.get_crowd_world().get_checksum())
		checksums.append(history)
	assert_eq(checksums[0], checksums[1])


func _crowd_on_a_new_grid(properties := {}) -> Node:
	return space.crowd(
		properties.merged({grid = space.grid(40, 40), target = space.marker(20, 20)})
	)


func _checksum_after(change: Callable) -> int:
	var crowd = _crowd_on_a_new_grid()
	var ids: PackedInt64Array = crowd.spawn_in_area(20, space.area(0, 0, 40, 40))
	Crowds.run(crowd, 0.2)
	change.call(crowd, ids[0])
	return crowd.get_crowd_world().get_checksum()


func _drawn_count(crowd: Node) -> int:
	return maxi(crowd.multimesh.visible_instance_count, 0) if crowd.multimesh else 0
