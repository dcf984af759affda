extends SceneTree
## Joins a game of Rooftop from the start screen, plays it by input events, and prints a report.

const GameCase = preload("game_case.gd")

var desynchronized := 0


func _initialize() -> void:
	var hands := GameCase.new()
	root.add_child(hands)
	await process_frame
	await hands.start(GameCase.START)
	Connection.port = int(OS.get_cmdline_user_args()[0])
	current_scene.get_node("%Join").grab_focus()
	await hands.tap_key(KEY_ENTER)
	while current_scene is not Rooftop or not current_scene.team.own:
		await physics_frame
	var level: Rooftop = current_scene
	level.synchronizer.desynchronized.connect(func(_tick = 0): desynchronized += 1)
	level.player.hurt.connect(level.player.heal.bind(Player.MAX_HEALTH))
	var entrance := level.player.position
	hands.steer(Vector3.FORWARD)
	await hands.physics_frames(GameCase.SECOND)
	hands.steer(Vector3.ZERO)
	for shot in 150:
		var enemy := level.horde.get_nearest(level.player.position, 100.0)
		await hands.click_at(level.horde.get_agent_position(enemy))
		if level.get_kill_count() >= 3 and shot > 40:
			break
	var has_walked := level.player.position.distance_to(entrance) > 2.0
	var report := [level.team.get_child_count(), desynchronized, level.get_kill_count() > 0]
	print("team %d, desynchronized %d, killed %s, walked %s" % (report + [has_walked]))
	quit()
