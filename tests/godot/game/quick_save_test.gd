extends "game_case.gd"
## The siege's quick save keeps the last good file and the current game, whatever fails.

const Disk = preload("disk.gd")
const Records = preload("../addon/promises/records.gd")
const TIME_LIMIT = 300
## The tests use their own file, so that they do not overwrite the player's save.
const PATH = "user://quick_save_test/siege.save"

var file := SaveFile.new(PATH)


func before_each():
	Disk.empty_folder(PATH.get_base_dir())
	QuickSave.file = file
	await start(SIEGE)


func test_a_load_goes_on_as_the_saved_game_did_even_after_a_loss():
	await press_at(KEY_E, Vector3(2.5, 0.0, -3.5))
	await press_at(KEY_3, Vector3(14.5, 3.0, 6.5))
	await tap_key(KEY_N)
	await physics_frames(14 * SECOND)
	await tap_key(KEY_F5)
	var moment := level.seconds + 2.0
	var expected := await _look_at(moment)
	assert_gt(expected[0].size(), 5000)
	level.player.take_damage(Player.MAX_HEALTH)
	assert_eq(await wait_for_screen(), "CAUGHT")
	await tap_key(KEY_F9)
	assert_eq(level.state, Level.State.PLAYING)
	assert_true(await _look_at(moment) == expected)


func test_a_second_save_replaces_the_first_and_leaves_no_other_file():
	for score in [10, 20]:
		level.score = score
		await _assert_says(KEY_F5, "Saved")
	assert_eq(DirAccess.get_files_at(PATH.get_base_dir()), [PATH.get_file()])
	await _assert_loads_score(20)


func test_the_save_of_release_0_2_0_loads():
	var record := Records.read(checkout_path("tests/godot/game/quick_saves/0.2.0.bin"))
	Disk.write(PATH, record.file)
	assert_eq(level.get_node("QuickSave").load_game(), "")
	await get_tree().scene_changed
	var readings := {
		seconds = level.seconds,
		score = level.score,
		kills = level.get_kill_count(),
		health = level.player.health,
		player = level.player.position,
		timber = level.defences.timber,
		horde = Array(level.horde.get_positions()),
		garrison = Array(level.garrison.get_positions()),
		barriers = level.defences.get_children().map(func(it): return [it.position, it.health]),
		cells = level.grid.to_text(),
	}
	for crowd in ["horde", "garrison"]:
		record.readings[crowd] = Array(record.readings[crowd])
		record.readings[crowd].sort()
		readings[crowd].sort()
	assert_eq(Records.differences(record.readings, readings, 0.001), [])
	assert_eq(_banner(), "Loaded")
	await physics_frames(SECOND)


func test_a_missing_or_damaged_file_leaves_the_game_as_it_is():
	await _assert_load_fails("there is no saved game")
	await tap_key(KEY_F5)
	for bytes in Disk.damaged_copies(FileAccess.get_file_as_bytes(PATH)):
		Disk.write(PATH, bytes)
		await _assert_load_fails("the saved game is damaged or cannot be read")


func test_a_world_or_a_part_that_does_not_load_leaves_the_game_as_it_is():
	await tap_key(KEY_F5)
	var new: Dictionary = bytes_to_var(file.read())
	Disk.write(PATH, Records.read(checkout_path("tests/godot/game/quick_saves/0.2.0.bin")).file)
	var old: Dictionary = bytes_to_var(file.read())
	for key in QuickSave.PARTS.keys() + [&"world"]:
		var good := new if key in new else old
		file.write(var_to_bytes(good.merged({key: good[key].slice(0, -1)}, true)))
		await _assert_load_fails("the saved game does not fit this version")
		assert_error("load_state", "truncated")


func test_a_file_with_other_contents_leaves_the_game_as_it_is():
	await tap_key(KEY_F5)
	var good: Dictionary = bytes_to_var(file.read())
	var others := [[], good.merged({barriers = [1, 2]}, true), good.merged({barriers = []}, true)]
	for key in [&"world", &"barriers", ^"Player:health"]:
		others.append(good.duplicate())
		others[-1].erase(key)
	for other in others:
		file.write(var_to_bytes(other))
		await _assert_load_fails("the saved game does not fit this version")


func test_failures_show_after_the_game_is_over():
	level.player.take_damage(Player.MAX_HEALTH)
	await _assert_says(KEY_F5, "Not saved: the game is over")
	get_window().size = Vector2i(1280, 720)
	assert_eq(await wait_for_screen(), "CAUGHT")
	await _assert_load_fails("there is no saved game")
	var menu: Rect2 = level.get_node("Menu/Shade/Panel").get_global_rect()
	assert_false(menu.intersects(hud("BannerSubtitle").get_global_rect()), "the menu covers it")


func test_a_refused_save_state_keeps_the_earlier_save():
	await _save_score(10)
	var problem: String = Disk.on_a_worker(level.get_node("QuickSave").save_game)
	assert_eq(problem, "the world could not be saved")
	assert_error("CrowdWorld.save_state", "main thread")
	await _assert_loads_score(10)


func test_a_file_that_cannot_be_made_keeps_the_earlier_save():
	await _save_score(10)
	Disk.block(file.draft_path)
	await _assert_says(KEY_F5, "Not saved: the folder cannot be written to")
	await _assert_loads_score(10)


func test_a_full_disk_keeps_the_earlier_save():
	await _save_score(10)
	assert_has(Disk.press_f5_on_a_full_disk(SIEGE, PATH), "Not saved: the disk may be full")
	assert_false(FileAccess.file_exists(file.draft_path))
	await _assert_loads_score(10)


func test_a_failed_rename_is_reported_and_its_draft_is_not_written_over():
	Disk.block(PATH)
	for score in [10, 20]:
		level.score = score
		await _assert_says(KEY_F5, "Not saved: the file cannot be replaced")
	await _assert_loads_score(10)


func test_a_save_that_is_left_only_as_a_draft_survives_the_next_failure():
	await _save_score(10)
	DirAccess.rename_absolute(PATH, file.draft_path)
	assert_has(Disk.press_f5_on_a_full_disk(SIEGE, PATH), "Not saved")
	await _assert_loads_score(10)


## Saves a score and then changes it, so that a later save or a missed load would show.
func _save_score(score: int):
	level.score = score
	await _assert_says(KEY_F5, "Saved")
	level.score += 1


func _assert_loads_score(score: int):
	await _assert_says(KEY_F9, "Loaded")
	assert_eq(level.score, score)


## The game is paused meanwhile, so that its whole state can be compared.
func _assert_load_fails(reason: String):
	get_tree().paused = true
	var before := level
	var states := _states()
	await _assert_says(KEY_F9, "Not loaded: " + reason)
	assert_true(is_instance_valid(before) and level == before and _states() == states, reason)
	get_tree().paused = false


func _assert_says(key: Key, text: String):
	hud("BannerSubtitle").text = ""
	await tap_key(key)
	assert_eq(_banner(), text)


func _banner() -> String:
	return hud("BannerSubtitle").text if hud("BannerSubtitle").is_visible_in_tree() else ""


func _states() -> Array:
	return [level.grid.get_crowd_world().save_state()]


func _look_at(moment: float) -> Array:
	await wait_until(func(): return level.seconds >= moment, 3 * SECOND)
	var crowds := [level.horde.get_positions(), level.garrison.get_positions()]
	return crowds + [level.grid.to_text(), level.defences.save_barriers(), level.defences.timber]
