extends "game_case.gd"
## Memory and the numbers of nodes and objects stay flat.

const TIME_LIMIT = 600
const TIME_SCALE = 2
const MEBIBYTE = 1 << 20


func test_ten_minutes_of_play_leave_nothing_behind():
	await start_small_town()
	# Small waves keep this quick. The bot can neither die nor pick up the coins that it chases.
	level.waves.horde_sizes = PackedInt32Array([400])
	for coin in level.coins:
		coin.monitoring = false
	level.player.hurt.connect(level.player.heal.bind(Player.MAX_HEALTH))
	Bot.take_over(level)
	Engine.time_scale = TIME_SCALE
	var early := await _measure_after_playing(120)
	var late := await _measure_after_playing(480)
	assert_gt(level.seconds, 599.0)
	assert_eq(level.state, Level.State.PLAYING)
	assert_gt(level.kills[&"horde"], 5000)
	assert_gt(level.kills[&"hunter"], 50)
	_assert_flat(early, late)


func test_a_hundred_restarts_leave_nothing_behind():
	await start(TOWN)
	var early := await _measure_after_restarts(10)
	var late := await _measure_after_restarts(100)
	_assert_flat(early, late)


func _measure_after_playing(seconds: int) -> Dictionary:
	for lap in seconds / 10:
		var place: Vector3 = level.roads.get_road_points_3d(1, randi())[0]
		for coin in level.coins:
			coin.position = place
		await physics_frames(10 * SECOND / TIME_SCALE)
	# Living zombies are not leaks, so they are removed before measuring.
	level.process_mode = Node.PROCESS_MODE_DISABLED
	for node in level.get_node("Zombies").get_children():
		node.queue_free()
	await physics_frames(2)
	var figures := _measure()
	level.process_mode = Node.PROCESS_MODE_INHERIT
	return figures


## Every tenth restart also visits the start screen. The player fires in each level.
func _measure_after_restarts(count: int) -> Dictionary:
	tilt(JOY_AXIS_TRIGGER_LEFT, 1.0)
	for restart in count:
		if restart % 10 == 0:
			await tap_key(KEY_L)
			await tap_key(KEY_R)
			await tap_key(KEY_L)
		await tap_key(KEY_SPACE)
		await tap_key(KEY_R)
	tilt(JOY_AXIS_TRIGGER_LEFT, 0.0)
	await physics_frames(INPUT_TICKS)
	await start(TOWN)
	return _measure()


func _measure() -> Dictionary:
	return {
		nodes = Performance.get_monitor(Performance.OBJECT_NODE_COUNT),
		orphans = Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT),
		objects = Performance.get_monitor(Performance.OBJECT_COUNT),
		engine_bytes = OS.get_static_memory_usage(),
		process_bytes = _resident_bytes(),
	}


## The extension's memory is not in Godot's count. This is 0 on systems other than Linux.
func _resident_bytes() -> int:
	var file := FileAccess.open("/proc/self/statm", FileAccess.READ)
	return file.get_line().get_slice(" ", 1).to_int() * 4096 if file else 0


func _assert_flat(early: Dictionary, late: Dictionary) -> void:
	print(early, " -> ", late)
	assert_eq(late.nodes, early.nodes, "nodes")
	assert_eq(late.orphans, early.orphans, "orphans")
	assert_near(late.objects, early.objects, 10, "objects")
	assert_lt(late.engine_bytes - early.engine_bytes, MEBIBYTE, "Godot's memory")
	assert_lt(late.process_bytes - early.process_bytes, 8 * MEBIBYTE, "the process's memory")
