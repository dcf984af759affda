extends "res://tests/bench/crowd_scenes.gd"
## Builds and plays scenes that are like real games. They use only what release 0.2.0 has, so that
## they can be compared with it.

const Shapes = preload("res://tests/harness/shapes.gd")


## 15,000 agents of 20 kinds chase a player in 2D. There are five elites, five dashers and one agent
## of another team, and 300 agents are hit in each tick. Returns the milliseconds of each frame.
func _play_survivors() -> Array:
	seed(1)
	var level: Node2D = add(Node2D.new())
	var settings := {cell_size = 16.0, region = Rect2i(-150, -150, 300, 300)}
	var grid: NavGrid = add(Shapes.with(NavGrid.new(), settings), level)
	for index in 400:
		grid.set_solid(Vector2i(randi_range(-150, 149), randi_range(-150, 149)))
	var player: Node2D = add(Node2D.new(), level)
	add(Camera2D.new(), player)
	var kinds := range(20).map(func(at): return {radius = 5 + at * 0.2, speed = 32 + at * 7 % 20})
	kinds += [{radius = 20}, {radius = 6, speed = 400}]
	var horde := _game_crowd(CrowdMultiMesh2D.new(), kinds, {target = player}, level)
	var ids := PackedInt64Array()
	for kind in kinds.size():
		ids += horde.spawn_in_area(
			750 if kind < 20 else 5, Rect2(-1600, -1600, 3200, 3200), 0, kind
		)
	_game_crowd(CrowdMultiMesh2D.new(), [{}], {team = 1}, level).spawn(Vector2.ZERO)
	var play := func(tick):
		player.position = Vector2.from_angle(tick * 0.004) * 320
		for hit in 300:
			horde.damage(ids[randi() % ids.size()], 1.0)
	return await _time_frames(level, play)


## 30,000 agents stand idle around a base, and a wave of 3,000 attacks it. Its 500 units are in 20
## squads with their own orders, and it gains or loses a building each second.
func _play_base_defence() -> Array:
	seed(1)
	var level: Node3D = add(Node3D.new())
	var grid: NavGrid = add(
		Shapes.with(NavGrid.new(), {region = Rect2i(-256, -256, 512, 512)}), level
	)
	for index in 5000:
		grid.set_solid(Vector2i(randi_range(-256, 255), randi_range(-256, 255)))
	add(Camera3D.new(), level).look_at_from_position(Vector3(0, 60, 40), Vector3.ZERO)
	var base: Node3D = add(Node3D.new(), level)
	var kinds := [{}, {sight_range = 8.0}]
	var horde := _game_crowd(CrowdMultiMesh.new(), kinds, {target = base}, level)
	horde.spawn_in_area(30_000, AABB(Vector3(-250, 0, -250), Vector3(500, 0, 500)), 130.0, 1)
	horde.spawn_in_area(3000, AABB(Vector3(50, 0, -60), Vector3(70, 0, 120)))
	var army := _game_crowd(CrowdMultiMesh.new(), [{attack_range = 6.0}], {team = 1}, level)
	var units: PackedInt64Array = army.spawn_in_area(
		500, AABB(Vector3(-30, 0, -30), Vector3(60, 0, 60))
	)
	var play := func(tick):
		var squad: int = tick / 30 % 20
		if tick % 30 == 0:
			var goal := Vector3(randf_range(-45, 45), 0, randf_range(-45, 45))
			army.order_move(units.slice(squad * 25, squad * 25 + 25), goal)
		for cell in 9 if tick % 60 == 0 else 0:
			var corner := Vector2i(tick / 180 * 6 - 24, tick / 60 % 3 % 2 * 8 + 6)
			grid.set_solid(corner + Vector2i(cell % 3, cell / 3), tick / 60 % 3 < 2)
	return await _time_frames(level, play)


## Returns a crowd that updates in physics ticks. Its agents have too much health to die.
func _game_crowd(crowd: Node, kinds: Array, settings: Dictionary, level: Node) -> Node:
	for properties in kinds:
		var kind: Resource = CrowdKind.new() if crowd is Node3D else CrowdKind2D.new()
		crowd.kinds.append(Shapes.with(kind, properties.merged({health = 1e6})))
	return add(Shapes.with(crowd, settings.merged({initial_count = 0})), level)


## Calls `play` before each frame, and returns the milliseconds of the frames from the 5th to the
## 25th second, without those calls. It frees `level` afterwards.
func _time_frames(level: Node, play: Callable) -> Array:
	var times := []
	await get_tree().process_frame
	for tick in 1500:
		play.call(tick)
		var start := Time.get_ticks_usec()
		await get_tree().process_frame
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	level.free()
	return times.slice(300)
