extends "game_case.gd"

const TIME_LIMIT = 300


func before_each():
	await start(TOWN)


func test_the_rifle_kills_what_the_mouse_points_at():
	empty_the_town()
	var direction := open_direction(12.0)
	var victim: int = _stand_zombie(direction * 9.0)
	var bystander: int = _stand_zombie(direction * -2.0)
	await click_at(level.horde.get_agent_position(victim))
	assert_eq(_bullets().size(), 1, "a bullet is in the air")
	assert_true(level.horde.is_alive(victim), "it takes time to arrive")
	await physics_frames(SECOND)
	assert_false(level.horde.is_alive(victim))
	assert_true(level.horde.is_alive(bystander))
	assert_eq(_bullets().size(), 0)
	assert_eq(hud("Score").text, str(Level.POINTS[&"horde"]))


func test_a_shot_flashes_sounds_and_shakes_the_screen():
	var sounds := watch(level.sounds.played)
	tilt(JOY_AXIS_TRIGGER_RIGHT, 1.0)
	var flash := level.player.arsenal.get_node("MuzzleFlash")
	assert_true(await wait_until(func(): return flash.visible, 5))
	assert_true(await wait_until(func(): return level.camera.h_offset != 0.0, 5))
	assert_has(sounds, [&"Rifle"])
	tilt(JOY_AXIS_TRIGGER_RIGHT, 0.0)
	await physics_frames(SECOND)
	assert_false(flash.visible)
	assert_eq(level.camera.h_offset, 0.0)


func test_the_shotgun_kills_a_row_with_one_shot():
	empty_the_town()
	var direction := open_direction(12.0)
	for side in [-1.0, 0.0, 1.0]:
		_stand_zombie(direction * 5.0 + direction.cross(Vector3.UP) * side)
	await click_at(level.player.position + direction * 5.0, MOUSE_BUTTON_RIGHT)
	await physics_frames(SECOND / 2)
	assert_eq(level.kills[&"horde"], 3)


func test_a_grenade_kills_near_it_and_throws_back_the_rest():
	empty_the_town()
	var direction := open_direction(20.0)
	var near: int = _stand_zombie(direction * 8.0)
	var far: int = _stand_zombie(direction * 14.0)
	point_at(level.player.position + direction * 7.0)
	await tap_key(KEY_SPACE)
	assert_lt(level.player.arsenal.grenades, Arsenal.MAX_GRENADES - 0.9)
	await physics_frames(2 * SECOND)
	assert_false(level.horde.is_alive(near))
	assert_gt(level.horde.get_agent_position(far).distance_to(level.player.position), 15.0)


func test_keys_move_the_player_as_the_screen_shows():
	empty_the_town()
	for pair in [[KEY_D, Vector2.RIGHT], [KEY_A, Vector2.LEFT], [KEY_UP, Vector2.UP]]:
		hold_key(pair[0])
		await physics_frames(3)
		hold_key(pair[0], false)
		var from := level.camera.unproject_position(level.player.position)
		var to := level.camera.unproject_position(level.player.position + level.player.velocity)
		assert_near(from.direction_to(to), pair[1], 0.1)
		await physics_frames(SECOND / 2)


func test_the_right_stick_aims_and_the_hints_follow_the_device():
	var hint := level.get_node("Hud").find_child("Rifle").get_node("Key")
	assert_eq(hint.text, "Left click")
	tilt(JOY_AXIS_RIGHT_X, 1.0)
	await physics_frames(INPUT_TICKS)
	tilt(JOY_AXIS_RIGHT_X, 0.0)
	assert_near(-level.player.basis.z, level.camera.basis.x)
	assert_eq(hint.text, "RT")


func test_collecting_every_coin_wins():
	await start_small_town()
	empty_the_town()
	for coin in level.get_goals():
		assert_ne(level.roads.get_connections(level.roads.world_to_tile_3d(coin)), 0, "on a road")
	assert_eq(hud("Progress").text, "COINS  0 / 12")
	await walk_to_goals(300)
	assert_eq(await wait_for_screen(), "TOWN SAVED")
	assert_eq(hud("Progress").text, "COINS  12 / 12")
	assert_eq(level.score, 12 * Town.POINTS_FOR_A_COIN + Level.POINTS_FOR_WINNING)
	assert_eq(level.get_best_score(), level.score)


func test_losing_opens_a_screen_from_which_the_gamepad_restarts():
	level.horde.spawn_in_area(100, AABB(level.player.position, Vector3.ZERO).grow(4.0))
	await wait_for_the_end(30)
	assert_eq(await wait_for_screen(), "CAUGHT")
	assert_eq(hud("Health").value, 0.0)
	await tap_pad(JOY_BUTTON_A)
	assert_eq(level.state, Level.State.PLAYING)
	assert_eq(hud("Health").value, Player.MAX_HEALTH)


func test_r_makes_a_new_town():
	var streets := level.grid.to_text()
	await tap_key(KEY_R)
	assert_true(level is Town)
	assert_true(level.grid.to_text() != streets)


func test_pause_stops_the_horde_until_it_is_resumed():
	await physics_frames(SECOND)
	assert_true(hud("Banner").visible)
	await tap_key(KEY_ESCAPE)
	assert_eq(await wait_for_screen(), "PAUSED")
	assert_false(hud("Banner").visible, "the title shows behind the menu")
	var positions: PackedVector3Array = level.horde.get_positions()
	await physics_frames(10)
	assert_true(level.horde.get_positions() == positions)
	await tap_key(KEY_ENTER)
	assert_false(level.get_node("Menu").visible)
	assert_true(level.horde.get_positions() != positions)


func test_the_start_screen_is_reached_even_while_paused_and_offers_each_level():
	assert_eq(ProjectSettings.get_setting("application/run/main_scene"), START)
	for index in 4:
		await tap_pad(JOY_BUTTON_START)
		await tap_key(KEY_L)
		assert_eq(get_tree().current_scene.scene_file_path, START)
		assert_false(get_tree().paused)
		for press in index:
			await tap_key(KEY_RIGHT)
		await tap_pad(JOY_BUTTON_A)
		await physics_frames(2)
		assert_eq(level.scene_file_path, [TOWN, MAZE, SIEGE, ROOFTOP][index])


func test_the_player_cannot_run_through_the_horde():
	empty_the_town()
	var from := level.player.position
	var ahead := open_direction(8.0)
	var row := range(-6, 7).map(
		func(place): return ahead * 3.0 + ahead.cross(Vector3.UP) * place * 0.95
	)
	var wall: PackedInt64Array = level.horde.spawn_many(row.map(func(place): return from + place))
	level.horde.set_agents_speed_scale(wall, 0.0)
	steer(ahead)
	await physics_frames(SECOND)
	steer(Vector3.ZERO)
	assert_gt((level.player.position - from).dot(ahead), 1.5)
	assert_lt((level.player.position - from).dot(ahead), 3.0)


func test_a_few_of_a_wave_are_brutes():
	await physics_frames(SECOND)
	var kinds: Array = Array(level.horde.get_ids()).map(level.horde.get_agent_kind)
	assert_gt(kinds.count(Horde.Kind.BRUTE), 0)
	assert_gt(kinds.count(Horde.Kind.WALKER), 20 * kinds.count(Horde.Kind.BRUTE))


func test_waves_grow_from_hundreds_past_ten_thousand():
	await physics_frames(SECOND)
	assert_eq(level.horde.get_count(), 500)
	for wave in 6:
		level.waves.timeout.emit()
	await wait_until(func(): return level.horde.get_count() > 10_000, 5 * SECOND)
	await process_frames(2)
	assert_gt(level.horde.get_count(), 10_000)
	assert_has(hud("Wave").text, "WAVE 7")
	assert_true(hud("Statistics").text.match("Agents  10,???\nTick  *.? ms"))


func test_hunters_split_up_and_come_from_several_sides():
	level.horde.clear()
	level.waves.set_physics_process(false)
	level.waves.stop()
	level.player.retire()
	var hunters := level.get_zombies().filter(func(zombie): return zombie is Hunter)
	var sides := []
	while hunters and level.seconds < 30.0:
		for hunter in hunters.filter(func(it): return it.agent.target != null):
			hunters.erase(hunter)
			sides.append(hunter.position - level.player.position)
		await physics_frames()
	assert_eq(sides.size(), 3)
	var widest := 0.0
	for side in sides:
		widest = maxf(widest, side.angle_to(sides[0]))
	assert_gt(widest, PI / 2.0)


func test_a_key_shows_the_field_and_the_paths():
	await tap_key(KEY_F)
	level.waves.timeout.emit()
	assert_true(level.get_node("FieldView/MazeNavigator").debug_enabled)
	for zombie in level.get_zombies():
		assert_true(zombie.get_node("Navigator").debug_enabled)
	await tap_pad(JOY_BUTTON_X)
	for zombie in level.get_zombies():
		assert_false(zombie.get_node("Navigator").debug_enabled)


func _stand_zombie(offset: Vector3) -> int:
	for kind in level.horde.kinds:
		kind.speed = 0.0
	return level.horde.spawn(level.player.position + offset)


func _bullets() -> PackedInt64Array:
	return level.combat.get_node("Rifle").get_ids()
