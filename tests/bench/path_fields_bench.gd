extends "res://tests/bench/path_maps.gd"
## Measures many actors that chase one target, and the memory of a large grid.

const MODES := {
	4: AStarGrid2D.DIAGONAL_MODE_NEVER, 8: AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
}


## This runs first. Later the process has freed memory to reuse, so its size would not grow.
func bench_memory():
	var map := load_map("Berlin_0_1024")
	var agent := make_agent(map.grid, MODES[8])
	var before := resident_mib()
	var stock := make_stock(map.grid, MODES[8])
	stock.get_id_path(map.queries.back()[0], map.queries.back()[1])
	var rows := [["AStarGrid2D (Linux only)", resident_mib() - before]]
	for costs in ["Shamble", "Shamble, with costs"]:
		agent.find_path(map.queries.back()[0], map.queries.back()[1])
		rows.append([costs, map.grid.get_statistics().bytes / 1048576.0])
		map.grid.set_cost(map.queries.back()[0], 2)
	time_queries(agent.find_path, map.queries + map.queries)
	rows.append(["Shamble, with landmarks", map.grid.get_statistics().bytes / 1048576.0])
	print_table(["1024×1024 and a search", "MiB"], rows)


func bench_pack():
	var rows := []
	for ways in MODES:
		for place in ["edge", "middle"]:
			rows.append([place, ways] + _chase(MODES[ways], place == "middle"))
	var header := ["500 chasers, target at", "ways", "AStarGrid2D ms", "one flood ms"]
	header += ["median turn ms", "longest ms", "over queries", "over a flood", "at worst"]
	print_table(header, rows)


func bench_field():
	var rows := []
	for kind in ["maze", "Berlin_0_1024"]:
		var grid: NavGrid = add(NavGrid.new()) if kind == "maze" else load_map(kind).grid
		if kind == "maze":
			make_maze(grid, 1025, 1)
		var side := grid.region.size.x + 2
		var walls := _walls_of(grid)
		var goal := Vector2i(1, 1)
		var flood := _flood.bind(walls, side, 2 * side + 2)
		var last: Array = flood.call()
		var farthest := Vector2i(last[0] % side - 1, last[0] / side - 1)
		var navigator: MazeNavigator = add(MazeNavigator.new())
		navigator.grid = grid
		navigator.set_goal_cells([goal])
		verify(navigator.get_distance(farthest) == last[1], "the distances differ")
		# An edit resets the field, and asking for the farthest cell computes all of it.
		var rebuild := func():
			grid.set_solid(goal, true)
			grid.set_solid(goal, false)
			navigator.get_distance(farthest)
		var rounds := range(7).map(func(_round): return [time_ms(flood), time_ms(rebuild, 3)])
		var theirs := percentile(rounds.map(func(times): return times[0]), 50)
		var four := percentile(rounds.map(func(times): return times[1]), 50)
		navigator.diagonal_mode = MODES[8]
		rows.append([kind, theirs, four, ratio(theirs, four), time_ms(rebuild, 9)])
	print_table(["whole field", "GDScript ms", "Shamble ms", "ratio", "8 ways ms"], rows)


func bench_navigators():
	var map := load_map("16room_000")
	var target := _body_at(map.grid, map.queries.back()[1])
	seed(1)
	var navigators := range(1000).map(
		func(_index):
			var body := _body_at(map.grid, map.grid.get_random_cell(map.queries.back()[1]))
			var navigator: MazeNavigator = add(MazeNavigator.new(), body)
			navigator.grid = map.grid
			navigator.target = target
			return navigator
	)
	var tick := func():
		for navigator in navigators:
			navigator.step(1.0 / 60.0)
	var median := time_ms(tick, 200)
	var statistics := map.grid.get_statistics()
	verify(statistics.fields == 1 and statistics.field_builds == 1, "the field is not shared")
	print_table(
		["MazeNavigators", "ms a tick", "fields", "builds"],
		[[navigators.size(), median, statistics.fields, statistics.field_builds]]
	)


## The target runs along the longest query's path, a cell a turn, from its start or its middle.
func _chase(mode: int, from_middle: bool) -> Array:
	var map := load_map("16room_000")
	var stock := make_stock(map.grid, mode)
	var flight := stock.get_id_path(map.queries.back()[0], map.queries.back()[1])
	flight = flight.slice(flight.size() / 2 if from_middle else 0)
	var target := _body_at(map.grid, flight[0])
	seed(1)
	var agents := []
	for index in 500:
		var body := _body_at(map.grid, map.grid.get_random_cell(flight[0]))
		agents.append(make_agent(map.grid, mode, body))
		agents.back().target = target
		agents.back().moved.connect(_hear_move)
	var queries := agents.map(func(agent): return [agent.get_cell(), flight[0]])
	var theirs := [0.0, 0.0]
	var turns := []
	var floods := []
	var side := map.grid.region.size.x + 2
	var walls := _walls_of(map.grid)
	var cells := PackedInt32Array(
		queries.map(func(query): return (query[0].y + 1) * side + query[0].x + 1)
	)
	for turn in 50:
		# Each turn times 10 of the 500 queries without jumping, and 2 of those with jumping.
		for jumping in 2:
			stock.jumping_enabled = jumping
			var share := queries.slice(turn * 10, turn * 10 + (2 if jumping else 10))
			theirs[jumping] += time_queries(stock.get_id_path, share) * 10 / 1000
		target.position = map.grid.cell_to_world_3d(flight[turn % flight.size()])
		turns.append(time_ms(_take_turns.bind(agents)))
		var goal: Vector2i = flight[turn % flight.size()] + Vector2i.ONE
		floods.append(time_ms(_step_down_flood.bind(walls, side, goal.y * side + goal.x, cells)))
	var median := percentile(turns, 50)
	var flood := percentile(floods, 50)
	var ratios := [ratio(theirs.min(), median), ratio(flood, median), ratio(flood, turns.max())]
	return [theirs.min(), flood, median, turns.max()] + ratios


## This is what a careful script would do: one flood fill, and then one step down it for each actor.
## It moves in four directions and emits no signals.
func _step_down_flood(walls: PackedByteArray, side: int, goal: int, cells: PackedInt32Array):
	var steps: PackedInt32Array = _flood(walls, side, goal)[2]
	for index in cells.size():
		for offset in [1, -1, side, -side]:
			var next: int = cells[index] + offset
			if steps[next] > 0 and steps[next] < steps[cells[index]]:
				cells[index] = next
				break


## Returns the walls row by row, with a solid border.
func _walls_of(grid: NavGrid) -> PackedByteArray:
	var side := grid.region.size.x + 2
	var walls := PackedByteArray()
	for index in side * side:
		walls.append(int(grid.is_solid(Vector2i(index % side - 1, index / side - 1))))
	return walls


func _take_turns(agents: Array):
	for agent: AStarAgent in agents:
		agent.take_turn()


func _hear_move(_from: Vector2i, _to: Vector2i):
	pass


func _body_at(grid: NavGrid, cell: Vector2i) -> Node3D:
	var body: Node3D = add(Node3D.new())
	body.position = grid.cell_to_world_3d(cell)
	return body


## Runs a breadth-first search as fast as GDScript can. Returns the last cell, its distance and the
## distances of all cells.
func _flood(walls: PackedByteArray, side: int, goal: int) -> Array:
	var steps := PackedInt32Array()
	steps.resize(walls.size())
	steps.fill(-1)
	var queue := PackedInt32Array()
	queue.resize(walls.size())
	var offsets := PackedInt32Array([1, -1, side, -side])
	steps[goal] = 0
	queue[0] = goal
	var head := 0
	var tail := 1
	while head < tail:
		var cell := queue[head]
		var further := steps[cell] + 1
		head += 1
		for offset in offsets:
			var next := cell + offset
			if walls[next] == 0 and steps[next] < 0:
				steps[next] = further
				queue[tail] = next
				tail += 1
	return [queue[tail - 1], steps[queue[tail - 1]], steps]
