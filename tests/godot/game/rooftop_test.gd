extends "game_case.gd"
## Plays Rooftop through real input, alone and with a teammate in a second process.

const TIME_LIMIT = 400


func after_each():
	Connection.mode = Connection.Mode.ALONE


func test_a_player_walks_up_the_stairs_and_the_countdown_begins_on_the_roof():
	await start(ROOFTOP)
	await physics_frames(2)
	level.horde.set_physics_process(false)
	level.horde.clear()
	assert_eq(level.get_progress_text(), "REACH THE ROOF")
	for tick in 40 * SECOND:
		var goals := level.get_goals()
		if goals.is_empty():
			break
		steer((goals[0] - level.player.position).slide(Vector3.UP).normalized())
		await physics_frames()
	steer(Vector3.ZERO)
	assert_near(level.player.position.y, RooftopBuilding.ROOF * RooftopBuilding.STOREY_HEIGHT, 0.2)
	assert_has(level.get_progress_text(), "HOLD THE ROOF")
	level.held = Rooftop.HOLD_SECONDS - 0.5
	assert_eq(await wait_for_screen(), "RESCUED")


func test_a_player_who_stands_still_indoors_loses_to_a_horde_that_breaks_in():
	await start(ROOFTOP)
	level.place_player(Vector3(-6.0, RooftopBuilding.STOREY_HEIGHT, -2.0))
	await wait_for_the_end(45)
	assert_eq(level.state, Level.State.LOST)
	var doors := get_tree().get_nodes_in_group(Door.GROUP)
	assert_true(doors.any(func(door): return door.health < Door.HEALTH), "a door was attacked")


func test_a_grenade_throws_bodies_and_leaves_a_fire():
	await start(ROOFTOP)
	var place: Vector3 = level.player.position + Vector3.LEFT * 9.0
	level.horde.spawn_in_area(60, AABB(place - Vector3(3, 0, 3), Vector3(6, 0, 6)), 0.0, 2)
	var landed := []
	level.horde.agents_landed.connect(func(ids, _a = null, _b = null): landed.append_array(ids))
	await press_at(KEY_SPACE, place)
	await wait_until(func(): return level.get_node("Fires").get_child_count() == 1, 3 * SECOND)
	await physics_frames(2 * SECOND)
	assert_eq(level.get_node("Fires").get_child_count(), 1)
	assert_gt(level.get_kill_count(), 5)
	assert_gt(landed.size(), 0)


func test_the_bot_gets_hurt_and_wins_while_the_horde_piles_up_the_walls():
	await start(ROOFTOP)
	Bot.take_over(level)
	var wounds := []
	level.player.hurt.connect(func(): wounds.append(level.seconds))
	await wait_until(func(): return level.held > 50.0 or level.state != 0, 100 * SECOND)
	var is_high_in_a_pile := func(id):
		var is_climbing: bool = level.horde.get_agent_state(id) == CrowdMultiMesh.STATE_CLIMBING
		return is_climbing and level.horde.get_agent_position(id).y > 7.0
	assert_gt(Array(level.horde.get_ids()).filter(is_high_in_a_pile).size(), 10)
	await wait_for_the_end(30)
	assert_eq(level.state, Level.State.WON)
	assert_gt(wounds.size(), 0)


func test_a_teammate_joins_and_shoots_and_both_see_the_same_game():
	await start(START)
	Connection.listen_address = "127.0.0.1"
	Connection.port = _find_free_port()
	var button: Button = get_tree().current_scene.get_node("%Host")
	button.grab_focus()
	await tap_key(KEY_ENTER)
	await physics_frames(2)
	assert_eq(multiplayer.multiplayer_peer.get_class(), "ENetMultiplayerPeer")
	var arguments := ["--headless", "--path", ProjectSettings.globalize_path("res://")]
	arguments += ["-s", "res://tests/godot/game/teammate.gd", "--", str(Connection.port)]
	var teammate := OS.execute_with_pipe(OS.get_executable_path(), arguments, false)
	level.player.hurt.connect(level.player.heal.bind(Player.MAX_HEALTH))
	var largest_team := 0
	var deadline := Time.get_ticks_msec() + 60_000
	while OS.is_process_running(teammate.pid) and Time.get_ticks_msec() < deadline:
		largest_team = maxi(largest_team, level.team.get_child_count())
		# The teammate plays in real time, which this process would otherwise outrun.
		OS.delay_msec(15)
		await physics_frames()
	if OS.is_process_running(teammate.pid):
		OS.kill(teammate.pid)
	assert_eq(teammate.stderr.get_buffer(2000).get_string_from_utf8(), "")
	var output: String = teammate.stdio.get_buffer(2000).get_string_from_utf8()
	assert_has(output, "team 2, desynchronized 0, killed true, walked true")
	assert_eq(largest_team, 2)
	assert_gt(level.get_kill_count(), 0, "the host never fired, so the kills are the teammate's")
	assert_true(await wait_until(func(): return level.team.get_child_count() == 1, SECOND))


func _find_free_port() -> int:
	var socket := PacketPeerUDP.new()
	socket.bind(0, "127.0.0.1")
	return socket.get_local_port()
