extends "game_case.gd"
## The script in docs/saves.md keeps the last good file and the current game, whatever fails.

const Crowds = preload("../crowd/crowds.gd")
const Disk = preload("disk.gd")
const FOLDER = "user://manual_quick_save_test"
const PATH = FOLDER + "/quick.save"
const WALL = Vector2i(30, 30)

var game: Node3D
var grid: NavGrid
var horde: CrowdMultiMesh


func before_each():
	Disk.empty_folder(FOLDER)
	var page := FileAccess.get_file_as_string(checkout_path("docs/saves.md"))
	var script := GDScript.new()
	var source := page.get_slice("```gdscript\n", 1).get_slice("```", 0)
	script.source_code = source.replace("user://quick.save", PATH)
	script.reload()
	game = script.new()
	grid = NavGrid.new()
	grid.region = Rect2i(0, 0, 40, 40)
	horde = Crowds.manual(CrowdMultiMesh.new())
	for child in [grid, horde]:
		child.name = child.get_class()
		game.add_child(child)
		child.owner = game
	add(game)
	horde.spawn_in_area(10, AABB(Vector3.ONE, Vector3(20, 0, 20)))


func test_the_keys_save_and_load_and_nothing_is_written_before():
	await physics_frames(2)
	assert_eq(DirAccess.get_files_at(FOLDER), [])
	assert_eq(game.quick_save(), OK)
	horde.despawn(horde.get_ids()[0])
	await tap_key(KEY_F5)
	assert_eq(DirAccess.get_files_at(FOLDER), [PATH.get_file()])
	_play_on()
	await tap_key(KEY_F9)
	assert_eq([horde.get_count(), grid.is_solid(WALL)], [9, false])


func test_a_missing_or_damaged_file_leaves_the_game_as_it_is():
	_assert_load_fails(ERR_FILE_NOT_FOUND)
	_save_and_play_on()
	for bytes in Disk.damaged_copies(FileAccess.get_file_as_bytes(PATH)):
		Disk.write(PATH, bytes)
		var before := _states()
		assert_has([ERR_FILE_CORRUPT, ERR_FILE_UNRECOGNIZED], game.quick_load())
		assert_error("CrowdWorld.load_state")
		assert_true(_states() == before, "the game is as it was")


func test_a_file_with_other_contents_leaves_the_game_as_it_is():
	for other in ["a note".to_utf8_buffer(), horde.save_state()]:
		Disk.write(PATH, other)
		_assert_load_fails(ERR_FILE_UNRECOGNIZED)
		assert_error("load_state")


func test_a_refused_save_state_keeps_the_earlier_save():
	_save_and_play_on()
	assert_eq(Disk.on_a_worker(game.quick_save), ERR_UNAVAILABLE)
	assert_error("CrowdWorld.save_state", "main thread")
	_assert_loads_the_start()


func test_a_file_that_cannot_be_made_keeps_the_earlier_save():
	_save_and_play_on()
	Disk.block(game.DRAFT)
	assert_eq(game.quick_save(), ERR_FILE_CANT_OPEN)
	_assert_loads_the_start()


func test_a_full_disk_keeps_the_earlier_save_even_if_that_is_only_a_draft():
	var scene := PackedScene.new()
	# The other process then has more to save than its disk takes.
	horde.initial_count = 100
	scene.pack(game)
	ResourceSaver.save(scene, FOLDER + "/game.tscn")
	_save_and_play_on()
	for place in [PATH, game.DRAFT]:
		DirAccess.rename_absolute(PATH, place)
		var output := Disk.press_f5_on_a_full_disk(FOLDER + "/game.tscn")
		assert_has(output, "Save: " + error_string(ERR_FILE_CANT_WRITE))
		assert_false(FileAccess.file_exists(game.DRAFT))
		_assert_loads_the_start()
		_play_on()


func test_a_failed_rename_is_reported_and_its_draft_is_not_written_over():
	Disk.block(PATH)
	for attempt in 2:
		assert_eq(game.quick_save(), FAILED)
		_play_on()
	_assert_loads_the_start()


func _save_and_play_on():
	assert_eq(game.quick_save(), OK)
	_play_on()


func _play_on():
	grid.set_solid(WALL)
	horde.spawn(Vector3(25, 0, 25))


func _assert_loads_the_start():
	assert_eq(game.quick_load(), OK)
	assert_eq([horde.get_count(), grid.is_solid(WALL)], [10, false])


func _assert_load_fails(error: Error):
	var before := _states()
	assert_eq(game.quick_load(), error)
	assert_true(_states() == before, "the game is as it was")


func _states() -> Array:
	return [grid.get_crowd_world().save_state()]
