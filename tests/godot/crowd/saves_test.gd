extends TestCase

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Game := preload("res://tests/godot/crowd/saved_game.gd")


func test_rollback_in_the_same_nodes_goes_on_bit_for_bit() -> void:
	for is_2d in [false, true]:
		var game = add(Game.new(is_2d, 1))
		await game.play(50)
		var save: Array = game.save()
		var story: Array = await game.play(40)
		for rollback in 2:
			assert_eq(game.restore(save), OK)
			assert_eq(await game.play(40), story)
		assert_gt(story.filter(func(line): return line.begins_with("died")).size(), 10)
		game.free()


func test_new_nodes_in_another_order_and_with_more_threads_go_on_alike() -> void:
	var game = add(Game.new(false, 1))
	await game.play(50)
	var save: Array = game.save()
	var story: Array = await game.play(40)
	game.free()
	game = add(Game.new(false, 3, true))
	assert_eq(game.restore(save), OK)
	assert_eq(await game.play(40), story)


func test_the_saves_of_single_nodes_restore_all_that_scripts_see_in_or_out_of_the_tree() -> void:
	var game = add(Game.new(false, 1))
	await game.play(50)
	var saves: Array = game.parts.map(func(part): return part.save_state())
	var readings: Array = game.readings()
	game.free()
	for loads_first in [false, true]:
		game = Game.new(false, 3, true)
		if not loads_first:
			add(game)
		for part in [2, 0, 3, 1]:
			assert_eq(game.parts[part].load_state(saves[part]), OK)
		if loads_first:
			add(game)
		assert_eq(game.readings(), readings)
		game.free()


func test_another_process_goes_on_alike() -> void:
	var game = add(Game.new(false, 1))
	await game.play(50)
	var file := ProjectSettings.globalize_path("user://game.save")
	FileAccess.open(file, FileAccess.WRITE).store_var(game.save())
	var story: Array = await game.play(40)
	var arguments := ["--headless", "--fixed-fps", "60", "--quit-after", "1000"]
	arguments += ["--path", ProjectSettings.globalize_path("res://")]
	arguments += ["--script", "res://tests/godot/crowd/resume_game.gd", "--", file]
	var output := []
	assert_eq(OS.execute(OS.get_executable_path(), arguments, output, true), 0)
	assert_has(output[0], "story " + str(story).sha256_text())


func test_a_save_between_a_step_and_its_signals_loses_no_death_and_a_load_drops_them() -> void:
	var crowd = Crowds.spaces(self)[0].crowd({"update_mode": 0})
	var id: int = crowd.spawn(Vector3.ZERO)
	var alive: PackedByteArray = crowd.save_state()
	var deaths := watch(crowd.agents_died)
	crowd.damage(id, 1.0)
	await get_tree().physics_frame
	crowd.notification(NOTIFICATION_INTERNAL_PHYSICS_PROCESS)
	var dying: PackedByteArray = crowd.save_state()
	crowd.load_state(alive)
	await physics_frames(2)
	assert_eq([deaths.size(), crowd.is_alive(id)], [0, true])
	crowd.load_state(dying)
	await physics_frames(2)
	assert_eq(deaths.map(func(death): return death[0][0]), [id])


func test_a_grid_comes_back_with_its_region_costs_and_cell_size() -> void:
	var grid: NavGrid = add(NavGrid.new())
	grid.region = Rect2i(-7, 3, 19, 5)
	grid.cell_size = 0.25
	grid.set_solid(Vector2i(11, 7))
	grid.set_cost(Vector2i(-7, 3), 123.5)
	var other: NavGrid = add(NavGrid.new())
	other.text = "#."
	assert_eq(other.load_state(grid.save_state()), OK)
	assert_eq([other.region, other.cell_size, other.to_text()], [grid.region, 0.25, grid.to_text()])
	assert_eq(other.get_cost(Vector2i(-7, 3)), 123.5)
	assert_eq(other.cell_to_world_2d(Vector2i.ONE), grid.cell_to_world_2d(Vector2i.ONE))


func test_bad_bytes_get_one_error_and_change_nothing() -> void:
	var game = add(Game.new(false, 1))
	await game.play(5)
	var save: Array = game.save()
	var flat = auto_free(CrowdMultiMesh2D.new())
	for node in [game.parts[0], game.parts[1], game.parts[0].get_crowd_world()]:
		var good: PackedByteArray = node.save_state()
		var damaged := good.duplicate()
		damaged[30] ^= 1
		var newer := good.duplicate()
		newer[8] = 200
		for case in [
			[good.slice(0, -1), ERR_FILE_CORRUPT, "truncated"],
			[damaged, ERR_FILE_CORRUPT, "damaged"],
			[newer, ERR_FILE_UNRECOGNIZED, "newer"],
			[var_to_bytes("a note"), ERR_FILE_UNRECOGNIZED, "not a saved state"],
			[flat.save_state(), ERR_FILE_UNRECOGNIZED, "of a 2D crowd"],
		]:
			assert_eq(node.load_state(case[0]), case[1])
			assert_error(node.get_class() + ".load_state", case[2])
	assert_true(game.save() == save)
