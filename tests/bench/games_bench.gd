extends "res://tests/bench/game_scenes.gd"
## Measures scenes that are like real games, and the cost of one unusual agent, edit or order.


func bench_games() -> void:
	var games := {
		"Survivors-like": await _play_survivors(), "Base defence": await _play_base_defence()
	}
	var row := func(game): return [game, mean(games[game]), percentile(games[game], 99)]
	print_table(["Game", "Mean ms a frame", "p99 ms"], games.keys().map(row))


## The ground is open, so that the distant dasher does not also make a flow field larger.
func bench_outliers() -> void:
	var extras := {"nothing else": {}, "one elite": {radius = 0.625}, "one dasher": {speed = 45.0}}
	var crowds := []
	for extra in extras.values():
		var level := add(Shapes.with(SubViewport.new(), {own_world_3d = true}))
		var kinds := [0.25, 0.28, 0.31, 0.34].map(func(radius): return {radius = radius})
		var crowd := _manual_game_crowd(kinds + [{radius = 0.25}.merged(extra, true)], level)
		var points := _spiral(10_000, 0.88)
		for index in points.size():
			crowd.spawn(points[index], index % 4)
		if extra:
			crowd.spawn(Vector3(-700 if "speed" in extra else 20, 0, 0.3), 4)
		crowds.append(crowd)
	var move := func(crowd, _tick): crowd.target.position.x += 0.01
	_print_relative("10,000 of four sizes, with", extras.keys(), _race(crowds, move, 100, 1200))


## 2,000 agents chase a target, and a million sleep out of view.
func bench_sleepers() -> void:
	var level := add(Node3D.new())
	var grid: NavGrid = add(Shapes.with(NavGrid.new(), {region = Rect2i(0, 0, 2048, 2048)}), level)
	add(Camera3D.new(), level).look_at_from_position(Vector3(60, 30, 61), Vector3(60, 0, 60))
	var crowd := _manual_game_crowd([{}, {sight_range = 5.0}], level)
	crowd.culling_enabled = true
	crowd.target.position = Vector3(60, 0, 60)
	crowd.spawn_in_area(2000, AABB(Vector3.ZERO, Vector3(120, 0, 120)))
	crowd.spawn_in_area(1_000_000, AABB(Vector3(300, 0, 300), Vector3(1700, 0, 1700)), 0.0, 1)
	var run := func(ticks, edit):
		var times := []
		for tick in ticks:
			crowd.target.position.x += 0.02
			edit.call(tick)
			times += sample_ms(grid.get_crowd_world().step.bind(TICK), 1)
		return times
	var no_edit := func(_tick): pass
	run.call(300, no_edit)
	var times := [mean(run.call(200, no_edit))]
	times.append(
		mean(run.call(200, func(tick): grid.set_cost(Vector2i(5, tick % 100), 2.0 + tick)))
	)
	var ally := _manual_game_crowd([{}], level)
	ally.team = 1
	ally.target = null
	ally.order_hold([ally.spawn(Vector3(5, 0, 5))])
	times.append(mean(run.call(300, no_edit).slice(100)))
	times.append(run.call(40, func(_tick): grid.set_solid(Vector2i(9, 9))).max())
	var names := ["no change", "an edit in each tick", "an enemy", "a new wall, at its longest"]
	_print_relative("2,000 among a million asleep, with", names, times)


## The agents of each squad are scattered over the whole map.
func bench_many_squads() -> void:
	var crowds := []
	for count in [1, 100]:
		seed(1)
		var level := add(Node3D.new())
		var grid: NavGrid = add(
			Shapes.with(NavGrid.new(), {region = Rect2i(0, 0, 256, 256)}), level
		)
		for index in 3276:
			grid.set_solid(Vector2i(randi() % 256, randi() % 256))
		var crowd := _manual_game_crowd([{}], level)
		var ids: PackedInt64Array = crowd.spawn_in_area(
			1000, AABB(Vector3.ZERO, Vector3(256, 0, 256))
		)
		for first in range(0, 1000, 1000 / count):
			crowd.order_move(
				ids.slice(first, first + 1000 / count), Vector3(randf(), 0, randf()) * 256
			)
		crowds.append(crowd)
	var times := _race(crowds, func(_crowd, _tick): pass, 0, 1200)
	var saves := crowds.map(func(crowd): return crowd.save_state().size() / 1e6)
	var names := ["1 squad, saved as %.1f MB" % saves[0], "100 squads, saved as %.1f MB" % saves[1]]
	_print_relative("1,000 agents in", names, times)


func bench_corpses() -> void:
	var crowds := []
	for count in [0, 1_000_000]:
		var level := add(Node3D.new())
		add(NavGrid.new(), level).region = Rect2i(-1000, -1000, 2000, 2000)
		var crowd := _manual_game_crowd([{corpse_time = 600.0}], level)
		crowd.visible = false
		crowd.spawn_many(_spiral(count, 1.5))
		crowd.damage_radius(Vector3.ZERO, 5000.0, INF, true)
		crowd.spawn_many(_spiral(10_000, 1.5))
		crowds.append(crowd)
	var move := func(crowd, _tick): crowd.target.position.x += 0.01
	var names := ["no corpses", "a million corpses"]
	_print_relative("10,000 that are not drawn, with", names, _race(crowds, move, 30, 300))


func _manual_game_crowd(kinds: Array, level: Node) -> CrowdMultiMesh:
	var settings := {update_mode = CrowdMultiMesh.UPDATE_MANUAL, culling_enabled = false}
	settings.target = add(Node3D.new())
	return _game_crowd(CrowdMultiMesh.new(), kinds, settings, level)


## Steps the crowds in turns, and returns the mean milliseconds of each from the tick `first` on.
func _race(crowds: Array, before_step: Callable, first: int, ticks: int) -> Array:
	var times := crowds.map(func(_crowd): return [])
	for round in ticks / 10:
		for index in crowds.size():
			for tick in range(round * 10, round * 10 + 10):
				before_step.call(crowds[index], tick)
				times[index] += sample_ms(crowds[index].step.bind(TICK), 1)
	return times.map(func(all): return mean(all.slice(first)))


func _print_relative(title: String, names: Array, times: Array) -> void:
	var row := func(at): return [names[at], times[at], "%.2f×" % (times[at] / times[0])]
	print_table([title, "ms", "Relative"], range(names.size()).map(row))
