extends "game_case.gd"
## Checks the difficulty: the bot can win, and a player who stands still loses.

const TIME_LIMIT = 600


## The end of a town is meant to be hard, so the bot has three towns in which to win once.
func test_the_bot_kills_all_three_kinds_and_can_win_the_town():
	for town_seed in [1, 2, 3]:
		await start(TOWN, town_seed)
		Bot.take_over(level)
		await wait_for_the_end(300)
		for kind in [&"horde", &"stalker", &"hunter"]:
			assert_gt(level.kills[kind], 0, kind)
		print(
			"town %d: %s after %.0f s" % [town_seed, Level.State.keys()[level.state], level.seconds]
		)
		if level.state == Level.State.WON:
			break
	assert_eq(level.state, Level.State.WON)


func test_a_player_who_stands_still_in_the_town_is_caught():
	await start(TOWN)
	await wait_for_the_end(45)
	assert_eq(level.state, Level.State.LOST)
	assert_eq(level.player.health, 0.0)


func test_the_bot_is_caught_when_it_shoots_but_stands_still():
	await start(TOWN)
	Bot.take_over(level).walks = false
	# The bot survives the first waves, so they are skipped to save time.
	for wave in 15:
		level.waves.start_next()
	await wait_for_the_end(90)
	assert_gt(level.get_kill_count(), 100)
	assert_eq(level.state, Level.State.LOST)


func test_the_bot_escapes_the_maze():
	await start(MAZE)
	Bot.take_over(level)
	await wait_for_the_end(300)
	assert_eq(level.state, Level.State.WON)
	assert_gt(level.kills[&"stalker"], 0)


func test_a_key_hands_the_player_to_the_bot_and_back():
	await start(MAZE)
	var entrance := level.player.position
	await tap_key(KEY_B)
	await physics_frames(SECOND)
	assert_gt(level.player.position.distance_to(entrance), 3.0)
	assert_true(hud("BotNotice").visible)
	await tap_key(KEY_B)
	await physics_frames(SECOND)
	assert_eq(level.player.velocity, Vector3.ZERO)


func test_with_the_bot_argument_the_game_reports_and_quits():
	var arguments := ["--path", ProjectSettings.globalize_path("res://"), "--headless"]
	arguments += ["--fixed-fps", "60", "--quit-after", "1000", "--", "--bot", "--seconds=2"]
	var output := []
	assert_eq(OS.execute(OS.get_executable_path(), arguments, output, true), 0)
	for text in ["After 2 s the bot is still playing", "kills: ", "tick time: median "]:
		assert_has(output[0], text)
	assert_false("ERROR" in output[0] or "leaked" in output[0], output[0])
