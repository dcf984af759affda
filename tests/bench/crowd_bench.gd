extends Benchmark
## The crowd beside Godot's own avoidance. Radius 0.5, speed 3, 60 ticks a second.

const TICK := 1.0 / 60.0
const ROUNDS := 6


func bench_packed() -> void:
	var stock: StockCrowd = add(StockCrowd.new(_spiral(10_000, 1.5)))
	await stock.run(900)
	verify(stock.positions[-1].length() < 65.0, "the stock crowd did not close in")
	var giants := _crowd(_spiral(10_000, 1.5), 0)
	giants.radius = 4.0
	giants.spawn_many(_spiral(10, 1500.0))
	var cases := [
		["10,000 packed", _crowd(_spiral(10_000, 1.5), 1800)],
		["10,000 packed, one thread", _crowd(_spiral(10_000, 1.5), 900, 1)],
		["10,000 packed, 2D", _crowd_2d(_spiral(10_000, 1.5), 900)],
		["10,000 packed, with 10 giants", _settled(giants, 900)],
		["10,000 over 100 km²", _crowd(_spiral(10_000, 10_000.0), 10)],
		["100,000 packed", _crowd(_spiral(100_000, 1.5), 1200)],
		["1,000,000 packed", _crowd(_spiral(1_000_000, 0.95), 10)],
	]
	# Taking turns lets a change in the machine's speed fall on every case alike.
	var stock_times := []
	var times := cases.map(func(_case): return [])
	for round in ROUNDS:
		stock_times += await stock.run(20)
		for index in cases.size():
			var crowd = cases[index][1]
			var runs := clampi(1_500_000 / crowd.get_count(), 4, 60)
			times[index] += sample_ms(crowd.step.bind(TICK), runs)
	var stock_ms := percentile(stock_times, 50)
	var rows := [["Stock avoidance, 10,000", stock_ms, stock_ms * 100, ratio(1, 1)]]
	for index in cases.size():
		var ms := percentile(times[index], 50)
		var each: float = ms * 1e6 / cases[index][1].get_count()
		rows.append([cases[index][0], ms, each, ratio(stock_ms * 100, each)])
	print_table(["Crowd", "ms a tick", "ns an agent", "Stock's time an agent over ours"], rows)


func bench_streets() -> void:
	var grid: NavGrid = add(NavGrid.new())
	var map := read_map("Berlin_0_1024.map")
	if map:
		grid.load_text(map)
	else:
		var town := RoadGenerator.new()
		town.output = RoadGenerator.OUTPUT_NONE
		town.size = Vector2i(128, 128)
		add(town)
	var crowd := _crowd([], 0)
	var ids := crowd.spawn_in_area(100_000, AABB(Vector3.ZERO, Vector3(1024, 0, 1024)))
	var start := crowd.get_agent_position(crowd.get_nearest(Vector3(512, 0, 512)))
	var planner: AStarAgent = add(AStarAgent.new())
	var route := []
	for id in ids:
		var goal := grid.world_to_cell_3d(crowd.get_agent_position(id))
		route = planner.find_path(grid.world_to_cell_3d(start), goal)
		if route.size() > 200:
			break
	var times := []
	for tick in 1200:
		# Six cells a second, so the field is never done being rebuilt.
		crowd.target.position = grid.cell_to_world_3d(route[tick / 10])
		times += sample_ms(crowd.step.bind(TICK), 1)
	var median := percentile(times.slice(60), 50)
	var p99 := percentile(times.slice(60), 99)
	var place := "Berlin_0_1024" if map else "a generated town"
	var row := ["100,000 in %s, target running" % place, median, p99, "%.2f×" % (p99 / median)]
	print_table(["Crowd", "Median ms", "p99 ms", "p99 over median"], [row])


func bench_heap() -> void:
	add(NavGrid.new()).region = Rect2i(0, -150, 300, 300)
	var points := PackedVector3Array()
	points.resize(10_000)
	points.fill(Vector3(0.6, 0, 0))
	# The least of three runs for each tick leaves out what the system does in between.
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


func _spiral(count: int, area: float) -> PackedVector3Array:
	var points := PackedVector3Array()
	for index in count:
		var angle := fmod(index * 2.399963229728653, TAU)
		points.append(Vector3(cos(angle), 0, sin(angle)) * sqrt((index + 1.5) * area / PI))
	return points


func _crowd(points: PackedVector3Array, ticks: int, threads := 0) -> CrowdMultiMesh:
	var crowd: CrowdMultiMesh = _manual(CrowdMultiMesh.new())
	crowd.thread_count = threads
	crowd.spawn_many(points)
	return _settled(crowd, ticks)


func _crowd_2d(points: PackedVector3Array, ticks: int) -> CrowdMultiMesh2D:
	var crowd: CrowdMultiMesh2D = _manual(CrowdMultiMesh2D.new())
	crowd.spawn_many(Array(points).map(func(point): return Vector2(point.x, point.z) * 16))
	return _settled(crowd, ticks)


func _manual(crowd: Node) -> Node:
	crowd.initial_count = 0
	crowd.update_mode = CrowdMultiMesh.UPDATE_MANUAL
	crowd.culling_enabled = false
	crowd.target = add(Node3D.new())
	return add(crowd)


func _settled(crowd: Node, ticks: int) -> Node:
	for tick in ticks:
		crowd.step(TICK)
	var drawn: int = crowd.multimesh.visible_instance_count
	verify(ticks == 0 or drawn == crowd.get_count(), "not every agent was drawn")
	return crowd


## NavigationServer2D's avoidance through the server's own calls, with no node for an agent.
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

	## The milliseconds of each of `ticks` frames, in which nothing else runs.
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
