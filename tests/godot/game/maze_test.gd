extends "game_case.gd"


func before_each():
	await start(MAZE)
	for sleeper in level.sleepers:
		sleeper.free()


func test_a_zombie_fades_in_every_ten_seconds():
	level.player.retire()
	for wave in [1, 2, 3]:
		await wait_until(func(): return level.get_zombies().size() == wave, 11 * SECOND)
		assert_near(level.seconds, wave * 10.0, 0.05)
		var figure: Figure = level.get_zombies()[-1].figure
		assert_lt(figure.opacity, 0.1)
		await physics_frames(SECOND)
		assert_eq(figure.opacity, 1.0)
		assert_has(hud("Wave").text, "WAVE %d" % wave)


func test_a_zombie_takes_the_shortest_way_and_faces_it():
	var zombie := await _next_zombie()
	var far_away := zombie.navigator.get_cells_within(level.get_player_cell(), 25.0)[-1]
	zombie.position = level.grid.cell_to_world_3d(far_away)
	level.get_node("SpawnTimer").stop()
	var cell := _cell_of(zombie)
	var steps_left := zombie.navigator.get_distance(cell)
	var headings := {}
	while steps_left > 0.0 and level.state == Level.State.PLAYING:
		await physics_frames()
		if _cell_of(zombie) != cell:
			var step := _cell_of(zombie) - cell
			cell += step
			steps_left -= 1.0
			headings[step] = true
			assert_eq(zombie.navigator.get_distance(cell), steps_left)
			assert_near(-zombie.basis.z, Vector3(step.x, 0.0, step.y), 0.1)
	assert_gt(headings.size(), 1, "it turned a corner")


func test_the_warning_beats_faster_as_a_zombie_nears():
	var beats := []
	level.sounds.played.connect(
		func(sound): beats.append_array([level.seconds] if sound == &"Heartbeat" else [])
	)
	await _next_zombie()
	assert_eq(beats, [])
	await wait_for_the_end(60)
	assert_lt(beats[-1] - beats[-2], beats[1] - beats[0])


func test_one_bullet_kills_and_the_zombie_falls_and_fades():
	var zombie := await _next_zombie()
	await wait_until(_is_in_sight.bind(zombie), 60 * SECOND)
	await click_at(zombie.position)
	await wait_until(func(): return level.kills[&"stalker"] == 1, SECOND / 2)
	assert_eq(level.score, Level.POINTS[&"stalker"])
	assert_true(level.combat.effects.get_node("Deaths/Death/Bits").emitting)
	var place := zombie.position
	await physics_frames(SECOND)
	assert_eq(zombie.position, place)
	assert_near(zombie.figure.get_node("Body").rotation.x, PI / 2.0, 0.01)
	assert_near(zombie.figure.opacity, 0.5, 0.3)
	await physics_frames(SECOND / 2)
	assert_false(is_instance_valid(zombie))


func test_a_zombie_that_arrives_ends_the_game_and_the_rest_stop_translucent():
	var first := await _next_zombie()
	await wait_until(_is_in_sight.bind(first), 60 * SECOND)
	level.get_node("SpawnTimer").timeout.emit()
	await wait_for_the_end(10)
	assert_eq(level.state, Level.State.LOST)
	var rest := level.get_zombies().slice(1)
	var places := rest.map(func(zombie): return zombie.position)
	await physics_frames(5)
	assert_lt(first.figure.rotation.x, -0.3, "it lunges")
	assert_eq(await wait_for_screen(), "CAUGHT")
	await physics_frames(11 * SECOND)
	assert_eq(first.figure.opacity, 1.0)
	assert_eq(level.get_zombies().slice(1).map(func(zombie): return zombie.position), places)
	for zombie in rest:
		assert_near(zombie.figure.opacity, Zombie.HALTED_OPACITY)
	await tap_key(KEY_ENTER)
	assert_eq(level.state, Level.State.PLAYING)
	assert_eq(level.get_zombies().size(), Maze.SLEEPERS)


func test_a_sleeper_waits_until_the_player_comes_near():
	await start(MAZE)
	var sleeper: Stalker = level.sleepers[0]
	var place := sleeper.position
	await physics_frames(2 * SECOND)
	assert_eq(sleeper.position, place)
	level.place_player(
		level.grid.cell_to_world_3d(sleeper.navigator.get_cells_within(_cell_of(sleeper), 3.0)[-1])
	)
	await physics_frames(SECOND / 2)
	assert_ne(sleeper.position, place)


func test_the_first_frame_shows_the_way_out_and_no_health_bar():
	get_tree().change_scene_to_file(MAZE)
	await get_tree().scene_changed
	assert_eq(hud("Progress").text, level.get_progress_text())
	assert_false(hud("Health").visible)


func test_the_best_score_is_kept_in_a_file_and_a_lower_one_leaves_it():
	var usual := BestScores.file
	var folder := DirAccess.create_temp("scores")
	var path := folder.get_current_dir().path_join("scores.save")
	BestScores.file = SaveFile.new(path)
	for score in [70, 20]:
		await start(MAZE)
		level.score = score
		level.finish(Level.State.LOST)
	BestScores.file = SaveFile.new(path)
	assert_eq([BestScores.read("Maze"), BestScores.read("Town")], [70, 0])
	BestScores.file = usual


func test_reaching_the_exit_wins():
	level.get_node("SpawnTimer").stop()
	await walk_to_goals(200)
	assert_eq(await wait_for_screen(), "ESCAPED")
	assert_eq(level.get_player_cell(), level.generator.get_exit())


func test_walls_stop_the_player_and_bullets():
	level.get_node("SpawnTimer").stop()
	var cell := level.get_player_cell()
	var steps := [Vector2i.LEFT, Vector2i.RIGHT, Vector2i.UP, Vector2i.DOWN]
	var step: Vector2i = steps.filter(func(it): return level.grid.is_solid(cell + it))[0]
	steer(Vector3(step.x, 0.0, step.y))
	await physics_frames(SECOND)
	steer(Vector3.ZERO)
	assert_eq(level.get_player_cell(), cell)
	await click_at(level.grid.cell_to_world_3d(cell + step * 2))
	assert_eq(level.combat.get_node("Rifle").get_count(), 0)
	assert_true(level.combat.effects.get_node("Sparks/Sparks/Bits").emitting)


func test_the_gamepad_makes_a_new_maze():
	var walls := level.grid.to_text()
	await tap_pad(JOY_BUTTON_Y)
	assert_true(level is Maze)
	assert_true(level.grid.to_text() != walls)


func _next_zombie() -> Stalker:
	await level.announced
	return level.get_zombies()[-1]


func _cell_of(zombie: Zombie) -> Vector2i:
	return level.grid.world_to_cell_3d(zombie.position)


func _is_in_sight(zombie: Stalker) -> bool:
	var is_near := zombie.position.distance_to(level.player.position) < 5.0
	return is_near and level.combat.is_in_view(zombie.position, level.player.position)
