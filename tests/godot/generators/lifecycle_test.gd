extends TestCase
## Tests when both generators generate, what they replace and what they refuse.

const Kits = preload("res://tests/godot/generators/kits.gd")
const CLASSES = ["MazeGenerator", "RoadGenerator"]


class Witness:
	extends Node3D
	var grid: NavGrid
	var region_when_ready: Rect2i

	func _ready():
		region_when_ready = grid.region


class ScriptedTown:
	extends RoadGenerator
	var lots_when_ready := 0

	func _ready():
		lots_when_ready = get_lots().size()

	func _process(_delta):
		pass


## Adds a grid and a generator under a new Node3D, and returns all three.
func level_of(type: String) -> Array:
	var world = add(Node3D.new())
	return [add(NavGrid.new(), world), add(ClassDB.instantiate(type), world), world]


func test_siblings_see_the_level_in_ready_whatever_their_order():
	add(NavGrid.new())
	for type in CLASSES:
		for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]:
			var nodes := [Witness.new(), NavGrid.new(), ClassDB.instantiate(type)]
			nodes[0].grid = nodes[1]
			var world := Node3D.new()
			for index in order:
				world.add_child(nodes[index])
			add(world)
			var side := 21 if type == "MazeGenerator" else 160
			assert_eq(nodes[0].region_when_ready, Rect2i(0, 0, side, side), str(type, order))
			world.free()


func test_the_first_level_is_announced_once_after_the_scene_is_ready():
	for type in CLASSES:
		var generator = ClassDB.instantiate(type)
		var emissions := watch(generator.generated)
		add(generator)
		assert_eq(emissions.size(), 0)
		await process_frames(2)
		assert_eq(emissions.size(), 1)


func test_generating_at_once_announces_only_that_level():
	for type in CLASSES:
		var generator = level_of(type)[1]
		var emissions := watch(generator.generated)
		assert_eq(generator.generate(), OK)
		assert_eq(emissions.size(), 1)
		await process_frames(2)
		assert_eq(emissions.size(), 1)


func test_with_auto_generate_off_nothing_happens_until_asked():
	var grid = add(NavGrid.new())
	grid.load_text("...")
	var maze := MazeGenerator.new()
	maze.auto_generate = false
	add(maze)
	await process_frames(2)
	assert_eq([grid.region.size, maze.get_exit()], [Vector2i(3, 1), Vector2i(-1, -1)])
	maze.generate()
	assert_eq(grid.region.size, Vector2i(21, 21))


func test_it_works_outside_the_tree_and_with_a_grid_that_comes_late():
	var outside = auto_free(MazeGenerator.new())
	outside.grid = auto_free(NavGrid.new())
	outside.generate()
	assert_eq(outside.grid.region.size, Vector2i(21, 21))
	add(RoadGenerator.new())
	var late = add(NavGrid.new())
	await process_frames(2)
	assert_eq(late.region.size, Vector2i(160, 160))


func test_reparenting_keeps_the_level_and_edits_to_its_grid():
	var level := level_of("MazeGenerator")
	level[0].set_solid(Vector2i.ZERO, false)
	level[2].reparent(add(Node3D.new()))
	await process_frames(2)
	assert_false(level[0].is_solid(Vector2i.ZERO))


func test_a_seed_gives_one_level_and_another_seed_another():
	for type in CLASSES:
		var level := level_of(type)
		var texts := []
		for value in [5, -9223372036854775807, 5]:
			level[1].seed = value
			level[1].generate()
			texts.append(level[0].to_text())
		assert_true(texts[0] == texts[2] and texts[0] != texts[1])


func test_generating_again_keeps_the_users_nodes_and_leaks_nothing():
	for generator in [add(MazeGenerator.new()), add(RoadGenerator.new()), add(Kits.town())]:
		var own = add(Node3D.new(), generator)
		var counts := []
		for lap in 3:
			for value in 4:
				generator.seed = value
				generator.generate()
			await process_frames(2)
			counts.append(Performance.get_monitor(Performance.OBJECT_COUNT))
		# The test's own first await leaves an object, so the first lap does not count.
		assert_eq(counts[2], counts[1], str(counts))
		assert_eq(generator.get_children(), [own])
		generator.clear()
		assert_eq(Kits.built(generator), [own])


func test_a_bad_property_logs_one_error_and_keeps_its_value():
	var shared := {
		size = [Vector2i(2, 9), Vector2i(9, -1), Vector2i(9, 5000)],
		output = [-1, 4],
		lamp_energy = [NAN, -1.0],
		see_through_radius = [INF],
	}
	var own := {
		MazeGenerator =
		{
			winding = [NAN],
			loop_chance = [1.5],
			corridor_width = [0, 1 << 40],
			room_count = [-1],
			room_size = [2],
			wall_height = [0.0],
		},
		RoadGenerator =
		{
			cells_per_tile = [0, 65],
			density = [-INF],
			block_size = [0],
			straightness = [NAN],
			park_ratio = [2.0],
			outskirts = [17],
			max_storeys = [0],
		},
		LevelPiece = {item = [-1], source_id = [1 << 32], rotation_offset = [90]},
	}
	for type in own:
		var object = (
			LevelPiece.new() if type == "LevelPiece" else auto_free(ClassDB.instantiate(type))
		)
		var bad: Dictionary = own[type] if type == "LevelPiece" else shared.merged(own[type])
		for property in bad:
			for value in bad[property]:
				var before = object.get(property)
				object.set(property, value)
				assert_error("%s.%s" % [type, property], "must be from")
				assert_eq(object.get(property), before)


func test_settings_that_do_not_fit_together_leave_the_old_level():
	var cases := [
		["RoadGenerator", {size = Vector2i(600, 20)}, "cells_per_tile 8 must be from 1 to 6"],
		["RoadGenerator", {output = RoadGenerator.OUTPUT_SCENES}, "straight_piece is missing"],
		["RoadGenerator", {output = RoadGenerator.OUTPUT_MAP}, "GridMap or a TileMapLayer"],
		["MazeGenerator", {corridor_width = 30}, "size (21, 21) must be from 32"],
		["MazeGenerator", {size = Vector2i(4000, 4000)}, "1048576 tiles"],
		["MazeGenerator", {size = Vector2i(300, 300), output = 2}, "65536 tiles"],
	]
	for case in cases:
		var level := level_of(case[0])
		var before := [level[0].to_text(), Kits.built(level[1])]
		var emissions := watch(level[1].generated)
		for property in case[1]:
			level[1].set(property, case[1][property])
		assert_eq(level[1].generate(), ERR_INVALID_PARAMETER)
		assert_error(case[0] + ".generate", case[2])
		assert_eq([level[0].to_text(), Kits.built(level[1])], before)
		assert_eq(emissions, [])


func test_a_handler_may_call_back_into_the_generator_and_its_grid():
	for type in CLASSES:
		var level := level_of(type)
		var seen := []
		var handler := func():
			seen.append(level[0].region.size)
			level[0].set_solid(Vector2i.ONE, true)
			if seen.size() == 1:
				level[1].size = Vector2i(5, 5)
				level[1].generate()
			level[1].clear()
		level[1].generated.connect(handler)
		level[1].generate()
		assert_true(seen.size() == 2 and seen[1] < seen[0])


func test_a_handler_may_free_the_grid_and_the_generator():
	for type in CLASSES:
		var level := level_of(type)
		level[1].grid = level[0]
		level[1].see_through_target = add(Node3D.new())
		level[1].generated.connect(level[0].free, CONNECT_ONE_SHOT)
		level[1].generate()
		level[1].see_through_target.free()
		await process_frames(2)
		assert_eq([level[1].grid, level[1].see_through_target], [null, null])
		level[1].generated.connect(level[2].queue_free)
		assert_eq(level[1].generate(), OK)
		await process_frames(2)
		assert_false(is_instance_valid(level[1]))


func test_a_handler_that_frees_the_generator_outright_causes_no_panic():
	for type in CLASSES:
		for calls_generate in [true, false]:
			var level := level_of(type)
			level[1].generated.connect(level[2].free)
			if calls_generate:
				level[1].generate()
			await process_frames(2)
			assert_false(is_instance_valid(level[1]))
			# The engine itself objects to freeing any object while it emits.
			assert_eq(take_errors().filter(func(error): return not "signal" in error), [])


func test_a_generator_freed_before_its_first_signal_is_silent():
	var generator = add(MazeGenerator.new())
	var emissions := watch(generator.generated)
	generator.free()
	await process_frames(2)
	assert_eq(emissions, [])


func test_a_script_may_extend_it():
	var world = add(Node3D.new())
	var town = add(ScriptedTown.new(), world)
	assert_gt(town.lots_when_ready, 100)
	world.position.x = 7
	await process_frames(2)
	assert_eq(Kits.built(town, "MeshInstance3D")[0].global_position.x, 7)


func test_it_generates_while_the_tree_is_paused():
	get_tree().paused = true
	var level := level_of("MazeGenerator")
	var emissions := watch(level[1].generated)
	await process_frames(2)
	assert_eq([level[0].region.size, emissions.size()], [Vector2i(21, 21), 1])


func test_a_duplicate_builds_a_level_of_its_own():
	var original = add(RoadGenerator.new())
	assert_eq(Kits.built(add(original.duplicate())).size(), Kits.built(original).size())
