extends TestCase
## A world's save at awkward moments, in 3D and in 2D.

const Crowds := preload("crowds.gd")


func test_a_load_that_fails_on_the_last_crowd_leaves_the_grid_and_the_first_as_they_are() -> void:
	for space in Crowds.spaces(self):
		var arena := Arena.new(self, space)
		var saved := arena.world.save_state()
		arena.grid.set_solid(Vector2i(3, 3))
		arena.play(5)
		arena.crowds[1].name = "Renamed"
		var before := arena.world.save_state()
		assert_eq(arena.world.load_state(saved), ERR_INVALID_DATA)
		assert_error("CrowdWorld.load_state", '"Crowd1" is missing')
		assert_true(arena.world.save_state() == before)


func test_a_crowd_that_is_not_in_the_save_becomes_empty() -> void:
	var arena := Arena.new(self, Crowds.spaces(self)[0])
	var saved := arena.world.save_state()
	var added = arena.space.crowd({grid = arena.grid}, arena.root)
	added.spawn(arena.space.at(4, 4))
	assert_eq(arena.world.load_state(saved), OK)
	assert_eq([added.get_count(), arena.crowds[0].get_count()], [0, Arena.COUNT])


func test_crowds_with_generated_names_are_matched_by_their_order() -> void:
	var arenas := [0, 1].map(func(_run): return Arena.new(self, Crowds.spaces(self)[0], false))
	arenas[0].crowds[1].despawn(arenas[0].crowds[1].get_ids()[0])
	assert_eq(arenas[1].world.load_state(arenas[0].world.save_state()), OK)
	assert_eq(arenas[1].play(30), arenas[0].play(30))


func test_saving_changes_nothing_even_with_pending_properties_and_edits() -> void:
	for space in Crowds.spaces(self):
		var endings := []
		for saves in [false, true]:
			var arena := Arena.new(self, space)
			arena.play(30)
			arena.crowds[1].team = 1
			for x in 20:
				arena.grid.set_solid(Vector2i(x, 12))
				if saves:
					for part in [arena.world, arena.grid] + arena.crowds:
						part.save_state()
			endings.append(arena.play(90))
		assert_eq(endings[0], endings[1])


func test_a_crowd_that_is_disabled_at_the_save_goes_on_exactly_and_is_attacked_by_name() -> void:
	for space in Crowds.spaces(self):
		var endings := []
		var saved: PackedByteArray
		for loads in [false, true]:
			var arena := Arena.new(self, space)
			arena.crowds[1].team = 1
			arena.crowds.map(func(crowd): crowd.target = null)
			arena.play(10)
			arena.crowds[1].process_mode = Node.PROCESS_MODE_DISABLED
			if loads:
				assert_eq(arena.world.load_state(saved), OK)
			else:
				arena.play(20)
				saved = arena.world.save_state()
			arena.play(20)
			arena.crowds[1].process_mode = Node.PROCESS_MODE_INHERIT
			var attacks := watch(arena.crowds[0].agents_attacked)
			endings.append(arena.play(120))
			assert_gt(attacks.size(), 0)
			assert_true(attacks.all(func(attack): return attack[0] == arena.crowds[1]))
		assert_eq(endings[0], endings[1])


func test_a_crowd_that_is_enabled_just_before_the_load_goes_on_exactly() -> void:
	for space in Crowds.spaces(self):
		var arena := Arena.new(self, space)
		arena.play(30)
		var saved := arena.world.save_state()
		var expected := arena.play(5)
		for cell in 144:
			arena.grid.set_solid(Vector2i(cell % 12, floori(cell / 12.0)))
		arena.crowds[1].process_mode = Node.PROCESS_MODE_DISABLED
		arena.play(5)
		arena.crowds[1].process_mode = Node.PROCESS_MODE_INHERIT
		assert_eq(arena.world.load_state(saved), OK)
		assert_eq(arena.play(5), expected)


func test_a_chased_node_is_found_again_after_it_was_moved_or_lost_its_name_to_another() -> void:
	for space in Crowds.spaces(self):
		var arenas := [Arena.new(self, space), Arena.new(self, space)]
		for arena in arenas:
			var ids: PackedInt64Array = arena.crowds[0].get_ids()
			var first: Node = space.marker(2, 2, arena.root)
			first.name = "Bait"
			arena.crowds[0].order_chase(ids.slice(0, 20), first)
			arena.play(5)
			first.name = "OldBait"
			var second: Node = space.marker(28, 28, arena.root)
			second.name = "Bait"
			arena.crowds[0].order_chase(ids.slice(20), second)
			second.reparent(space.marker(1, 1, arena.root))
			arena.play(5)
		var saved: PackedByteArray = arenas[0].world.save_state()
		var expected: Array = arenas[0].play(120)
		for arena in arenas:
			assert_eq(arena.world.load_state(saved), OK)
			assert_eq(arena.play(120), expected)


func test_kinds_are_matched_by_name_or_path_and_a_missing_one_is_named() -> void:
	for space in Crowds.spaces(self):
		var kinds := [space.kind({resource_name = "Walker"}), space.kind(), space.kind()]
		kinds[1].take_over_path("res://runner.tres")
		kinds[2].resource_name = "Bat"
		var crowd = space.crowd({kinds = kinds, grid = space.grid(9, 9)})
		var ids := [0, 1, 2].map(func(kind): return crowd.spawn(space.at(2 + kind, 2), kind))
		for owner_of_save in [crowd.get_crowd_world(), crowd]:
			crowd.kinds.assign(kinds)
			var saved: PackedByteArray = owner_of_save.save_state()
			crowd.kinds.assign([kinds[2], kinds[0], kinds[1]])
			assert_eq(owner_of_save.load_state(saved), OK)
			assert_eq(ids.map(crowd.get_agent_kind), [1, 2, 0])
			crowd.kinds.assign([kinds[0], kinds[1]])
			assert_eq(owner_of_save.load_state(saved), ERR_INVALID_DATA)
			assert_error("load_state", '"Bat"')
			crowd.kinds.assign(kinds)
			assert_eq(owner_of_save.load_state(saved), OK)


func test_a_level_can_save_while_it_leaves_the_tree() -> void:
	for space in Crowds.spaces(self):
		var arena := Arena.new(self, space)
		arena.play(10)
		var expected := arena.world.save_state()
		var saves := []
		arena.root.tree_exiting.connect(func(): saves.append(arena.world.save_state()))
		arena.root.free()
		assert_true(saves == [expected])


class Arena:
	const COUNT := 60

	var space: Crowds.Space
	var root: Node
	var grid: NavGrid
	var world: CrowdWorld
	var crowds := []

	func _init(test: TestCase, arena_space: Crowds.Space, has_names := true) -> void:
		space = arena_space
		root = test.add(Node.new())
		grid = space.grid(30, 30, root)
		world = grid.get_crowd_world()
		var player := space.marker(15, 15, root)
		for index in 2:
			var crowd := space.crowd(
				{grid = grid, target = player, seed = index, health = 5.0}, root
			)
			if has_names:
				crowd.name = "Crowd%d" % index
			crowd.spawn_in_area(COUNT, space.area(0, 0, 30, 30))
			crowds.append(crowd)

	## Returns the state in which the world ends.
	func play(ticks: int) -> Array:
		for tick in ticks:
			world.step(Crowds.TICK)
		return [world.get_checksum()] + crowds.map(func(crowd): return crowd.get_positions())
