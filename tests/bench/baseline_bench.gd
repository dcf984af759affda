extends "res://tests/bench/game_scenes.gd"
## Compares this build with the one that --baseline names. Each measurement runs in its own process,
## and the two builds take turns.

const ROUNDS := 5


func bench_ticks() -> void:
	await _compare("ticks", ["at_rest", "packed", "packed_100000", "scattered"])


func bench_streets() -> void:
	await _compare("streets", ["streets", "streets_at_full_rate"])


func bench_games() -> void:
	await _compare("games", ["survivors", "base_defence"])


func bench_levels() -> void:
	await _compare("levels", ["colliders_2d", "colliders_3d", "paths"])


func bench_rays() -> void:
	await _compare("rays", ["short_rays", "long_rays"])


func _compare(method: String, cases: Array) -> void:
	if OS.has_environment("SHAMBLE_CASE"):
		print("@@", await call("_" + OS.get_environment("SHAMBLE_CASE") + "_ms"))
		return
	if not OS.has_environment("SHAMBLE_BASELINE"):
		print("Skipped, as there is no --baseline.")
		return
	var programs := [OS.get_environment("SHAMBLE_BASELINE"), OS.get_executable_path()]
	var rows := []
	for case in cases:
		OS.set_environment("SHAMBLE_CASE", case)
		var rounds := range(ROUNDS).map(func(_round): return programs.map(_measure.bind(method)))
		var ratios := rounds.map(func(round): return round[0] / round[1])
		var median := func(side): return percentile(rounds.map(func(round): return round[side]), 50)
		var spread := "%.2f× (%.2f to %.2f)" % [percentile(ratios, 50), ratios.min(), ratios.max()]
		rows.append([case, median.call(0), median.call(1), spread])
	OS.unset_environment("SHAMBLE_CASE")
	print_table(["Case", "Baseline ms", "This build ms", "Times as fast"], rows)


func _measure(program: String, method: String) -> float:
	var output := []
	OS.execute(program, ["--headless", "--fixed-fps", "60", "--", "baseline::" + method], output)
	verify("@@" in output[0], "%s measured nothing" % program)
	return output[0].get_slice("@@", 1).to_float()


func _at_rest_ms() -> float:
	return mean(sample_ms(_crowd(_spiral(10_000, 1.5), 1800).step.bind(TICK), 600))


func _packed_ms() -> float:
	return time_ms(_step_awake.bind(TICK, _crowd(_spiral(10_000, 1.5), 600)), 600)


func _packed_100000_ms() -> float:
	return time_ms(_step_awake.bind(TICK, _crowd(_spiral(100_000, 1.5), 200)), 200)


func _scattered_ms() -> float:
	return time_ms(_shooting_range().step.bind(TICK), 600)


func _streets_ms() -> float:
	return mean(_run_streets(_streets()))


func _streets_at_full_rate_ms() -> float:
	var streets := _streets()
	streets.crowd.set("full_rate_distance", INF)
	return mean(_run_streets(streets))


func _survivors_ms() -> float:
	return mean(await _play_survivors())


func _base_defence_ms() -> float:
	return mean(await _play_base_defence())


func _colliders_2d_ms() -> float:
	var level: Node2D = add(Node2D.new())
	for wall in _walls():
		var shape := Shapes.with(RectangleShape2D.new(), {size = wall.size * 16})
		level.add_child(Shapes.body_2d(shape, Transform2D(wall.angle, wall.center * 16)))
	var settings := {cell_size = 16, region = Rect2i(-100, -100, 200, 200), colliders = level}
	add(Shapes.with(NavGrid.new(), settings))
	var crowd := _crowd_2d([], 0)
	crowd.spawn_in_area(20_000, Rect2(-1600, -1600, 3200, 3200))
	return _chase_ms(crowd, Vector2(128, 0))


func _colliders_3d_ms() -> float:
	_read_walls_3d()
	var crowd := _crowd([], 0)
	crowd.spawn_in_area(20_000, AABB(Vector3(-100, 0, -100), Vector3(200, 0, 200)))
	return _chase_ms(crowd, Vector3(8, 0, 0))


## The target runs between `end` and its opposite.
func _chase_ms(crowd: Node, end) -> float:
	var times := []
	for tick in 900:
		crowd.target.position = end * sin(tick * 0.01)
		times += sample_ms(crowd.step.bind(TICK), 1)
	return mean(times)


func _paths_ms() -> float:
	var grid := _read_walls_3d()
	var agent: AStarAgent = add(AStarAgent.new(), add(Node3D.new()))
	var cells := range(2000).map(func(_index): return grid.get_random_cell(Vector2i.ZERO))
	var find_all := func():
		for index in cells.size():
			agent.find_path(cells[index - 1], cells[index])
	return time_ms(find_all, 5)


## Returns 300 boxes at any angle, on 200 by 200 m with a free middle.
func _walls() -> Array:
	seed(1)
	var wall := func(_index):
		var center := Vector2.from_angle(randf() * TAU) * sqrt(randf_range(100, 9000))
		var size := Vector2(randf_range(0.5, 4), randf_range(2, 10))
		return {center = center, size = size, angle = randf() * TAU}
	return range(300).map(wall)


func _read_walls_3d() -> NavGrid:
	var level: Node3D = add(Node3D.new())
	level.add_child(Shapes.block(Vector3(-100, -1, -100), Vector3(100, 0, 100)))
	for wall in _walls():
		var shape := Shapes.with(BoxShape3D.new(), {size = Vector3(wall.size.x, 6, wall.size.y)})
		var center := Vector3(wall.center.x, 3, wall.center.y)
		level.add_child(Shapes.body_3d(shape, Transform3D(Basis(Vector3.UP, wall.angle), center)))
	return add(Shapes.with(NavGrid.new(), {colliders = level}))


func _short_rays_ms() -> float:
	return _rays_ms(_rays(0.5))


func _long_rays_ms() -> float:
	return _rays_ms(_rays(40.0))


## Times the rays with the fastest method that the build has.
func _rays_ms(rays: Array[PackedVector3Array]) -> float:
	var crowd := _shooting_range()
	if crowd.has_method("raycast_many"):
		return time_ms(Callable(crowd, "raycast_many").bind(rays[0], rays[1]), 101)
	return time_ms(_cast_each.bind(crowd, rays[0], rays[1]), 101)
