extends "res://tests/godot/navigation/stage.gd"
## Tests the behaviour that MazeNavigator and AStarAgent share.

const LOOP := """
	.......
	.#####.
	.......
"""


class Scripted:
	extends MazeNavigator
	var ticks := 0

	func _ready():
		speed = 6

	func _physics_process(_delta):
		ticks += 1


class Nosy:
	extends Node3D
	var paths := []

	func _notification(what):
		if what == NOTIFICATION_LOCAL_TRANSFORM_CHANGED:
			paths.append(get_child(0).get_current_path())


func test_nothing_passes_between_walls_that_touch_at_a_corner():
	make_grid(".#\n#.")
	var movers := both_at(0, 0, body_at(1, 1))
	var reached := movers.map(func(mover): return watch(mover.target_reached))
	movers[0].catch_distance = 2
	await physics_frames(60)
	for mover in movers:
		assert_eq(cell_of(mover.get_parent()), Vector2i.ZERO)
	assert_eq(reached, [[], []])


func test_everyone_reroutes_when_a_door_closes():
	make_grid(LOOP)
	var movers := both_at(0, 0, body_at(6, 0))
	await physics_frames(45)
	grid.set_solid(Vector2i(3, 0))
	for tick in 360:
		await physics_frames()
		for mover in movers:
			assert_false(grid.is_solid(cell_of(mover.get_parent())))
	assert_eq(cell_of(movers[0].get_parent()), Vector2i(6, 0))
	assert_eq(movers[1].get_cell(), Vector2i(6, 1))


func test_a_group_means_the_nearest_by_path():
	make_grid(BEND)
	body_at(1, 3).add_to_group("prey")
	body_at(5, 2).add_to_group("prey")
	var movers := both_at(1, 1)
	for mover in movers:
		mover.target_group = "prey"
		mover.step(0.1)
		assert_eq(mover.get_current_path().back(), Vector2i(5, 2))


func test_a_character_body_follows_the_advice():
	make_grid(BEND)
	var target := body_at(1, 3)
	for mover in [MazeNavigator.new(), AStarAgent.new()]:
		var body: CharacterBody3D = add(CharacterBody3D.new())
		put(body, 1, 1)
		add(mover, body)
		mover.move_parent = false
		mover.target = target
		var reached := watch(mover.target_reached)
		assert_near(mover.get_next_position_3d(), Vector3(2.5, 0, 1.5))
		await physics_frames(5)
		assert_eq(body.position, Vector3(1.5, 0, 1.5))
		for tick in 150:
			body.velocity = mover.get_direction_3d() * 5
			body.move_and_slide()
			assert_false(grid.is_solid(cell_of(body)))
			await physics_frames()
		assert_eq([reached.size(), mover.get_direction_3d()], [1, Vector3.ZERO])


func test_pause_and_time_scale():
	make_grid(".".repeat(40))
	var movers := both_at(0, 0, body_at(39, 0))
	get_tree().paused = true
	await physics_frames(20)
	get_tree().paused = false
	Engine.time_scale = 2
	await physics_frames(31)
	for mover in movers:
		assert_near(mover.get_parent().position.x, 3.5, 0.15)


func test_a_script_may_extend_a_navigator():
	make_grid(ROOM)
	var navigator: Scripted = add(Scripted.new(), body_at(1, 1))
	navigator.target = body_at(7, 1)
	await physics_frames(70)
	assert_ge(navigator.ticks, 69)
	assert_eq(cell_of(navigator.get_parent()), Vector2i(7, 1))


func test_reparenting_moves_an_actor_to_the_nearest_grid():
	var first := make_grid(ROOM, add(Node3D.new()))
	var second := make_grid(BEND, add(Node3D.new()))
	var movers := both_at(1, 1, body_at(1, 3))
	for level in [[first, 2.0], [second, 10.0]]:
		for mover in movers:
			mover.get_parent().reparent(level[0].get_parent())
		assert_eq(movers[0].get_distance(Vector2i(1, 1)), level[1])
		assert_eq(level[0].get_occupant(Vector2i(1, 1)), movers[1].get_parent())
	assert_eq(first.get_occupant(Vector2i(1, 1)), null)


func test_they_outlive_their_target_and_their_grid():
	make_grid(ROOM)
	var target := body_at(7, 3)
	var movers := both_at(1, 1, target)
	await physics_frames(5)
	target.free()
	await physics_frames(30)
	grid.free()
	await physics_frames(2)
	make_grid(ROOM)
	for mover in movers:
		assert_eq(mover.target, null)
		mover.target = body_at(7, 1)
		mover.step(10.0)
		assert_ge(cell_of(mover.get_parent()).x, 6)


func test_handlers_may_call_anything():
	make_grid(ROOM)
	var target := body_at(4, 2)
	var calls := {}
	for mode in [MazeNavigator.UPDATE_PHYSICS, MazeNavigator.UPDATE_MANUAL]:
		for spawn in [navigator_at, agent_at]:
			var mover = spawn.call(1, 1, target)
			mover.update_mode = mode
			for declared in ClassDB.class_get_signal_list(mover.get_class(), true):
				mover.connect(declared.name, _meddler(mover, declared.name, calls))
			for tick in 120:
				mover.step(mode / 30.0)
				await physics_frames()
			mover.free()
	assert_eq(calls.size(), 6)


func test_a_handler_may_free_the_grid_the_target_and_the_actor():
	for manual in [false, true]:
		for kind in 2:
			make_grid(ROOM)
			var target := body_at(3, 1)
			var mover = navigator_at(1, 1, target) if kind else agent_at(1, 1, target)
			mover.target_reached.connect(
				func():
					grid.free()
					target.free()
					mover.get_parent().queue_free()
			)
			if manual:
				mover.step(5.0)
			await physics_frames(60)
			assert_false(is_instance_valid(mover))


func test_a_parent_that_hears_of_its_move_may_call_back():
	make_grid(ROOM)
	for mover in [MazeNavigator.new(), AStarAgent.new()]:
		var body: Nosy = add(Nosy.new())
		put(body, 1, 1)
		add(mover, body).target = body_at(7, 1)
		body.set_notify_local_transform(true)
		mover.step(0.1)
		await physics_frames(3)
		assert_ge(body.paths.size(), 3)


func test_bad_values_change_nothing():
	make_grid(ROOM)
	for mover in both_at(1, 1, body_at(7, 3)):
		for bad in [["speed", NAN], ["diagonal_mode", 4], ["update_mode", -1], ["target", self]]:
			var before = mover.get(bad[0])
			mover.set(bad[0], bad[1])
			assert_error("%s.%s" % [mover.get_class(), bad[0]])
			assert_eq(mover.get(bad[0]), before)
		mover.step(-1.0)
		assert_error("step", "-1")
		mover.set_goal_position_2d(Vector2.INF)
		assert_error("set_goal_position_2d")


func _meddler(mover: Node, signal_name: String, calls: Dictionary) -> Callable:
	return func(..._arguments):
		calls[signal_name] = true
		mover.speed = 4
		mover.get_current_path()
		mover.get_direction_3d()
		grid.get_occupant(Vector2i.ONE)
		grid.load_text(ROOM)
		grid.set_cost(Vector2i(7, 3), 2)
		if mover is AStarAgent:
			mover.find_path(mover.get_cell(), Vector2i(7, 3))
