extends "res://tests/bench/crowd_scenes.gd"
## Compares the crowd with Godot's own avoidance, and measures it in several configurations.

const ROUNDS := 6
const STREET_RUNS := 5
const STREET_COLUMNS := [
	"Stock ms",
	"Mean ms",
	"Median ms",
	"p99 ms",
	"Times stock",
	"At p99",
	"p99 over median",
	"Pace",
	"Overlap p99 near",
	"Anywhere"
]


## This runs first. Later the process has freed memory to reuse, so its size would not grow.
func bench_memory() -> void:
	var points := _spiral(1_000_000, 0.95)
	var before := resident_mib()
	var crowd := _crowd(points, 3)
	var grown := (resident_mib() - before) * 1048576.0 / crowd.get_count()
	var copy := crowd.multimesh.instance_count * 80.0 / crowd.get_count()
	var header := ["Bytes an agent (Linux only)", "The process", "Without the renderer's own copy"]
	print_table(header, [["1,000,000, drawn", grown, grown - copy]])


func bench_packed() -> void:
	var stock: StockCrowd = add(StockCrowd.new(_spiral(10_000, 1.5)))
	await stock.run(900)
	verify(stock.positions[-1].length() < 65.0, "the stock crowd did not close in")
	var giants := _apart(_crowd(_spiral(10_000, 1.5), 0))
	giants.radius = 4.0
	giants.spawn_many(_spiral(10, 1500.0))
	var cases := [
		["10,000 at rest", _apart(_crowd(_spiral(10_000, 1.5), 1800))],
		["10,000 at rest, 2D", _apart(_crowd_2d(_spiral(10_000, 1.5), 1800))],
		["10,000 packed", _apart(_crowd(_spiral(10_000, 1.5), 900))],
		["10,000 packed, one thread", _apart(_crowd(_spiral(10_000, 1.5), 900, 1))],
		["10,000 packed, 2D", _apart(_crowd_2d(_spiral(10_000, 1.5), 900))],
		["10,000 packed, with 10 giants", _settled(giants, 900)],
		["10,000 over 100 km²", _apart(_crowd(_spiral(10_000, 10_000.0), 10))],
		["100,000 packed", _apart(_crowd(_spiral(100_000, 1.5), 1200))],
		["100,000 packed, 2D", _apart(_crowd_2d(_spiral(100_000, 1.5), 1200))],
		["1,000,000 packed", _apart(_crowd(_spiral(1_000_000, 0.95), 10))],
	]
	# The cases take turns, so that a change in the machine's speed affects them all equally.
	var stock_times := []
	var times := cases.map(func(_case): return [])
	for round in ROUNDS:
		stock_times += await stock.run(20)
		for index in cases.size():
			var crowd = cases[index][1]
			var runs := clampi(1_500_000 / crowd.get_count(), 4, 60)
			var work: Callable = (
				crowd.step if "at rest" in cases[index][0] else _step_awake.bind(crowd)
			)
			times[index] += sample_ms(work.bind(TICK), runs)
	var stock_ms := percentile(stock_times, 50)
	var rows := [["Stock avoidance, 10,000", stock_ms, stock_ms * 100, "", ""]]
	for index in cases.size():
		var ms := mean(times[index])
		var each: float = ms * 1e6 / cases[index][1].get_count()
		var worst := ratio(stock_ms * 100, each * percentile(times[index], 99) / ms)
		rows.append([cases[index][0], ms, each, ratio(stock_ms * 100, each), worst])
	print_table(["Crowd", "Mean ms", "ns an agent", "Times stock", "At p99"], rows)


## The idle agents are 2 m apart, outside the camera's view, and in the same node as the chasers.
func bench_idle() -> void:
	var crowds := [0, 1_000_000].map(_among_idle)
	var times := [[], []]
	for tick in 900:
		for index in 2:
			crowds[index].target.position = Vector3.RIGHT.rotated(Vector3.UP, tick * 0.005) * 20
			times[index] += sample_ms(crowds[index].step.bind(TICK), 1)
	var rows := []
	for index in 2:
		var own: Array = times[index].slice(300)
		var drawn: int = crowds[index].multimesh.visible_instance_count
		verify(drawn == 10_000, "%d are drawn" % drawn)
		var over := ratio(mean(own), mean(times[0].slice(300)))
		rows.append([crowds[index].get_count(), mean(own), own.max(), times[index].max(), over])
	var header := ["Agents, of whom 10,000 chase", "Mean ms", "Longest ms", "Since spawning"]
	print_table(header + ["Over the chasers alone"], rows)


func bench_streets() -> void:
	var stock: StockCrowd = add(StockCrowd.new(_spiral(10_000, 1.5)))
	await stock.run(900)
	# Each run gives its own ratio. Godot's avoidance gets few turns, because our tick after each
	# turn finds the caches cold, and more than nine such ticks would set the 99th percentile.
	var streets := {}
	var runs := []
	for is_default in [false, true]:
		runs = []
		for run in STREET_RUNS:
			if streets:
				streets.crowd.free()
				streets.grid.free()
			streets = _streets()
			if not is_default:
				streets.crowd.full_rate_distance = INF
			runs.append(await _race_streets(streets, stock))
		runs.sort_custom(func(one, other): return one[4] < other[4])
		var rate := "default settings" if is_default else "all at the full rate"
		print("100,000 in %s with %s. The middle row is the median." % [streets.place, rate])
		print_table(STREET_COLUMNS, runs)
	var median: float = runs[STREET_RUNS / 2][2]

	var parts := [streets.grid, streets.crowd]
	var saves := parts.map(func(part): return part.save_state())
	var loads := func():
		for index in 2:
			verify(parts[index].load_state(saves[index]) == OK, "a load failed")
	var work := [
		streets.crowd.step.bind(TICK), func(): parts.map(func(part): part.save_state()), loads
	]
	var rounds := range(15).map(func(_round): return work.map(time_ms))
	var rows := []
	for index in [1, 2]:
		var ms := percentile(rounds.map(func(round): return round[index]), 50)
		var megabytes: float = (saves[0].size() + saves[1].size()) / 1e6
		rows.append([["", "Save", "Load"][index], megabytes, ms, ratio(ms, median)])
	print_table(["That grid and crowd", "MB", "ms", "Over a tick"], rows)


func bench_million() -> void:
	var stock: StockCrowd = add(StockCrowd.new(_spiral(10_000, 1.5)))
	await stock.run(900)
	var streets := _million_streets()
	var row := await _race_streets(streets, stock)
	var drawn: int = streets.crowd.multimesh.visible_instance_count
	print("1,000,000 in %s, of which %d are drawn." % [streets.place, drawn])
	print_table(STREET_COLUMNS, [row])


func bench_mixtures() -> void:
	var ways := ["one node", "20 nodes", "100 small", "radius_variation 0.5", "a fast one gone"]
	var levels := ways.map(_mixture)
	var times := ways.map(func(_way): return [])
	for round in ROUNDS:
		for index in ways.size():
			levels[index].process_mode = PROCESS_MODE_ALWAYS
			get_tree().paused = true
			await get_tree().process_frame
			for frame in 20:
				var start := Time.get_ticks_usec()
				await get_tree().process_frame
				times[index].append((Time.get_ticks_usec() - start) / 1000.0)
			levels[index].process_mode = PROCESS_MODE_PAUSABLE
	get_tree().paused = false
	var medians := times.map(percentile.bind(50))
	var row := func(index):
		return [ways[index], medians[index], "%.2f×" % (medians[index] / medians[0])]
	print_table(["20,000 scattered", "ms a frame", "Over one node"], range(ways.size()).map(row))


func bench_squads() -> void:
	var crowds := [_squads(1), _squads(40)]
	var times := [[], []]
	for second in 30:
		for index in 2:
			if second % 10 == 0:
				_send_squads(crowds[index], second)
			times[index] += sample_ms(crowds[index].step.bind(TICK), 60)
	var row := func(index):
		var ms := mean(times[index])
		return [[1, 40][index], ms, times[index].max(), ratio(ms, mean(times[0]))]
	print_table(["Squads of 2,000 in all", "Mean ms", "Longest ms", "Over one"], [0, 1].map(row))


func bench_battle() -> void:
	var streets := _streets()
	var armies := _armies()
	var times := [[], []]
	var frame := func():
		var start := Time.get_ticks_usec()
		await get_tree().process_frame
		return (Time.get_ticks_usec() - start) / 1000.0
	await get_tree().process_frame
	for tick in 1500:
		streets.crowd.target.position = streets.route[tick / 10]
		streets.crowd.set_process_internal(false)
		times[0] += sample_ms(streets.crowd.step.bind(TICK), 1)
		times[1].append(await frame.call())
	var living: int = armies[0].get_count() + armies[1].get_count()
	verify(living > 80_000 and living < 99_000, "%d are left" % living)
	var means := times.map(func(all): return mean(all.slice(600)))
	var row := [living, means[1], percentile(times[1].slice(600), 99), ratio(means[1], means[0])]
	print_table(["Left of two teams of 50,000", "Mean ms", "p99 ms", "Over streets"], [row])


func bench_rays() -> void:
	var crowd := _shooting_range()
	var rows := []
	for length in [0.5, 40.0]:
		var rays := _rays(length)
		var ids := crowd.raycast_many(rays[0], rays[1])
		for index in ids.size():
			var hit := crowd.raycast(rays[0][index], rays[1][index])
			verify(hit.get("id", -1) == ids[index], "the two find different agents")
		var loop := time_ms(_cast_each.bind(crowd, rays[0], rays[1]), 31)
		var many := time_ms(crowd.raycast_many.bind(rays[0], rays[1]), 31)
		rows.append([length, loop, many, ratio(loop, many)])
	print_table(["2,000 rays of length", "Loop ms", "raycast_many ms", "Ratio"], rows)


func bench_heap() -> void:
	add(NavGrid.new()).region = Rect2i(0, -150, 300, 300)
	var points := PackedVector3Array()
	points.resize(10_000)
	points.fill(Vector3(0.6, 0, 0))
	# Taking each tick's fastest time of three runs removes interruptions by the system.
	var times := []
	for run in 3:
		var crowd := _crowd(points, 0)
		crowd.target.position = points[0]
		var sample := sample_ms(crowd.step.bind(TICK), 720)
		times = range(720).map(func(tick): return minf(sample[tick], times[tick] if run else INF))
		crowd.free()
	var usual := percentile(times.slice(600), 50)
	var row := ["10,000 from one point by a wall", usual, times.max(), ratio(times.max(), usual)]
	print_table(["Crowd", "Usual ms", "Longest ms", "Longest over usual"], [row])


## Gives a crowd with no grid a world of its own, or all such crowds would push each other.
func _apart(crowd: Node) -> Node:
	var viewport := SubViewport.new()
	viewport.own_world_3d = true
	viewport.size = get_viewport().size
	crowd.reparent(add(viewport))
	return crowd


func _among_idle(count: int) -> CrowdMultiMesh:
	var crowd := _apart(_crowd([], 0))
	var camera: Camera3D = add(Camera3D.new(), crowd.get_parent())
	camera.look_at_from_position(Vector3(0, 160, 0), Vector3.ZERO, Vector3.FORWARD)
	var kinds: Array[CrowdKind] = [CrowdKind.new(), CrowdKind.new()]
	kinds[1].sight_range = 10.0
	crowd.kinds = kinds
	crowd.mesh = BoxMesh.new()
	crowd.culling_enabled = true
	crowd.spawn_many(_spiral(10_000, 1.5), 0)
	var spot := func(index): return Vector3(400 + index % 1000 * 2, 0, index / 1000 * 2 - 1000)
	crowd.spawn_many(range(count).map(spot), 1)
	return crowd


## Returns one row of the streets table. Pace is the mean speed divided by the full speed.
func _race_streets(streets: Dictionary, stock: StockCrowd) -> Array:
	var times := []
	var stock_times := []
	var speeds := []
	for tick in 1500:
		streets.crowd.target.position = streets.route[tick / 10]
		times += sample_ms(streets.crowd.step.bind(TICK), 1)
		if tick >= 600 and tick % 60 == 59:
			speeds += Array(streets.ids.slice(0, 1000)).map(
				func(id): return streets.crowd.get_agent_velocity(id).length()
			)
		if tick >= 600 and tick % 300 in [0, 299]:
			stock_times += await stock.run(25)
	times = times.slice(600)
	var theirs := percentile(stock_times, 50)
	var median := percentile(times, 50)
	var p99 := percentile(times, 99)
	var scale: float = theirs * streets.ids.size() / 10_000
	var ratios := [scale / mean(times), scale / p99, p99 / median]
	var near: PackedInt64Array = streets.crowd.query_radius(streets.crowd.target.position, 32.0)
	var overlaps := [near, streets.ids.slice(0, 20_000)].map(_overlap_p99.bind(streets.crowd))
	return [theirs, mean(times), median, p99] + ratios + [mean(speeds) / 3.0] + overlaps


## An agent's overlap is how deep it is in another, divided by the sum of their radii.
func _overlap_p99(ids: PackedInt64Array, crowd: CrowdMultiMesh) -> float:
	var depths := []
	for id in ids:
		var position := crowd.get_agent_position(id)
		var gaps := [1.0]
		for other in crowd.query_radius(position + Vector3.UP * 0.9, 0.5):
			if other != id:
				gaps.append(crowd.get_agent_position(other).distance_to(position))
		depths.append(1.0 - gaps.min())
	return percentile(depths, 99)


## Spawns 2,000 agents in 40 groups on a grid of blocks, and divides them into `count` squads.
func _squads(count: int) -> CrowdMultiMesh:
	var level := add(Node3D.new())
	var grid: NavGrid = add(NavGrid.new(), level)
	grid.region = Rect2i(0, 0, 256, 256)
	for index in 256 * 256:
		grid.set_solid(Vector2i(index % 256, index / 256), index % 16 < 6 and index / 256 % 16 < 6)
	var crowd := _crowd([], 0)
	crowd.reparent(level)
	var squads := range(count).map(func(_index): return PackedInt64Array())
	for group in 40:
		var corner := Vector3(group % 8 * 32, 0, group / 8 * 50)
		squads[group % count] += crowd.spawn_in_area(50, AABB(corner, Vector3(14, 0, 14)))
	crowd.set_meta("squads", squads)
	return crowd


func _send_squads(crowd: CrowdMultiMesh, goal_seed: int) -> void:
	seed(goal_seed)
	for squad in crowd.get_meta("squads"):
		crowd.order_move(squad, Vector3(randf() * 256, 0, randf() * 256))


## Returns two teams that update in physics ticks, 10 m apart along a front of 600 m.
func _armies() -> Array:
	var level := add(Node3D.new())
	add(NavGrid.new(), level).region = Rect2i(0, 0, 1024, 1024)
	var armies := []
	for team in 2:
		var army := CrowdMultiMesh.new()
		army.initial_count = 0
		army.culling_enabled = false
		army.team = team
		army.health = 5.0
		var area := AABB(Vector3(347 + 170 * team, 0, 212), Vector3(160, 0, 600))
		add(army, level).spawn_in_area(50_000, area)
		armies.append(army)
	return armies


## Returns a separate level whose crowds update in physics ticks, on one thread.
func _mixture(way: String) -> Node:
	var level := add(Node3D.new())
	add(NavGrid.new(), level).region = Rect2i(-128, -128, 256, 256)
	var area := AABB(Vector3(-128, 0, -128), Vector3(256, 0, 256))
	var nodes := 20 if way == "20 nodes" else 1
	var crowd: CrowdMultiMesh
	for index in nodes:
		crowd = CrowdMultiMesh.new()
		crowd.target = level
		crowd.initial_count = 0
		crowd.thread_count = 1
		crowd.seed = index
		crowd.radius_variation = 0.5 if way == "radius_variation 0.5" else 0.0
		add(crowd, level).spawn_in_area(20_000 / nodes, area)
	if way == "100 small":
		crowd.radius = 0.1
		crowd.speed = 1.0
		crowd.spawn_in_area(100, area)
	elif way == "a fast one gone":
		crowd.speed = 90.0
		crowd.despawn(crowd.spawn(Vector3.ONE))
	return level


## Runs NavigationServer2D's avoidance through the server's own calls, without a node per agent.
class StockCrowd:
	extends Node
	var map := NavigationServer2D.map_create()
	var agents: Array[RID] = []
	var positions := PackedVector2Array()

	func _init(points: PackedVector3Array) -> void:
		for point in points:
			var agent := NavigationServer2D.agent_create()
			NavigationServer2D.agent_set_map(agent, map)
			NavigationServer2D.agent_set_avoidance_enabled(agent, true)
			NavigationServer2D.agent_set_radius(agent, 0.5)
			NavigationServer2D.agent_set_max_speed(agent, 3.0)
			NavigationServer2D.agent_set_max_neighbors(agent, 10)
			NavigationServer2D.agent_set_neighbor_distance(agent, 3.0)
			NavigationServer2D.agent_set_time_horizon_agents(agent, 1.0)
			NavigationServer2D.agent_set_avoidance_callback(agent, _move.bind(agents.size()))
			agents.append(agent)
			positions.append(Vector2(point.x, point.z))

	func _exit_tree() -> void:
		for rid in agents + [map]:
			NavigationServer2D.free_rid(rid)

	## Runs `ticks` frames in which nothing else runs, and returns the milliseconds of each.
	func run(ticks: int) -> Array:
		var times := []
		NavigationServer2D.map_set_active(map, true)
		await get_tree().physics_frame
		for tick in ticks:
			var start := Time.get_ticks_usec()
			for index in agents.size():
				var position := positions[index]
				NavigationServer2D.agent_set_position(agents[index], position)
				NavigationServer2D.agent_set_velocity(agents[index], position.normalized() * -3.0)
			await get_tree().physics_frame
			times.append((Time.get_ticks_usec() - start) / 1000.0)
		NavigationServer2D.map_set_active(map, false)
		return times

	func _move(velocity: Vector2, index: int) -> void:
		positions[index] += velocity * TICK
