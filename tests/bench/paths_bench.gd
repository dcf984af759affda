extends "res://tests/bench/path_maps.gd"
## Compares single path queries with AStarGrid2D.

const OCTILE := AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
const FOUR_WAYS := AStarGrid2D.DIAGONAL_MODE_NEVER
const WARM_UP := 1000
const MAPS := [
	"maze512-1-0", "maze512-4-0", "maze512-32-0", "16room_000", "random512-10-0", "Berlin_0_1024"
]


func bench_uniform():
	var rows := []
	var ratios := []
	for file in MAPS:
		var map := load_map(file)
		var stock := make_stock(map.grid, OCTILE)
		var agent := make_agent(map.grid, OCTILE)
		# The slower mode takes minutes, so a sample of the queries chooses between the two.
		var plain := time_queries(stock.get_id_path, every(20, map.queries))
		stock.jumping_enabled = true
		stock.jumping_enabled = time_queries(stock.get_id_path, every(20, map.queries)) < plain
		var theirs := time_queries(stock.get_id_path, map.queries)
		var first := time_queries(agent.find_path, map.queries)
		_warm_up(map, agent)
		var again := time_queries(agent.find_path, map.queries)
		_verify_lengths(map, agent, stock)
		var mode := "jumping" if stock.jumping_enabled else "plain"
		rows.append([map.title, mode, theirs, first, again, ratio(theirs, again), _mib(map)])
		ratios.append(theirs / again)
	var header := [
		"map", "better mode", "AStarGrid2D µs", "first pass µs", "with tables µs", "ratio", "MiB"
	]
	print_table(header, rows)
	print("Geometric mean: %.1f× " % geometric_mean(ratios))


func bench_costs():
	var rows := []
	for file in ["maze512-4-0", "16room_000", "random512-10-0"]:
		var map := load_map(file)
		var queries := every(8, map.queries)
		seed(1)
		for index in map.grid.region.get_area():
			var cell := Vector2i(index % map.grid.region.size.x, index / map.grid.region.size.x)
			map.grid.set_cost(cell, randi_range(1, 9))
		var stock := make_stock(map.grid, OCTILE)
		for mode in [FOUR_WAYS, OCTILE]:
			set_stock_mode(stock, mode)
			var first := time_queries(make_agent(map.grid, mode).find_path, queries)
			_warm_up(map, make_agent(map.grid, mode))
			rows.append(_race(map, make_agent(map.grid, mode), stock, queries) + [first])
			for query in every(5, queries):
				_verify_cost(map, make_agent(map.grid, mode), stock, query)
	print_table(
		["costs of 1 to 9", "ways", "AStarGrid2D µs", "Shamble µs", "ratio", "first pass µs"], rows
	)


func bench_actors():
	var rows := []
	for file in ["maze512-4-0", "16room_000", "random512-10-0"]:
		var map := load_map(file)
		var queries := every(8, map.queries)
		var stock := make_stock(map.grid, OCTILE)
		seed(1)
		for actor in 2000:
			var cell := map.grid.get_random_cell(queries[0][0])
			var body: Node3D = add(Node3D.new())
			body.position = map.grid.cell_to_world_3d(cell)
			make_agent(map.grid, OCTILE, body)
			stock.set_point_weight_scale(cell, 21)
		for mode in [FOUR_WAYS, OCTILE]:
			set_stock_mode(stock, mode)
			_warm_up(map, make_agent(map.grid, mode))
			rows.append(_race(map, make_agent(map.grid, mode), stock, queries))
			for query in every(5, queries):
				_verify_cost_among_actors(map, make_agent(map.grid, mode), stock, query)
	print_table(["2,000 actors", "ways", "AStarGrid2D µs", "Shamble µs", "ratio"], rows)


func bench_no_way():
	var map := load_map("16room_000")
	var from: Vector2i = map.queries.back()[0]
	var sealed: Vector2i = map.queries.back()[1]
	var agent := make_agent(map.grid, OCTILE)
	for index in 9:
		var cell := sealed + Vector2i(index % 3 - 1, index / 3 - 1)
		if cell != sealed and map.grid.region.has_point(cell):
			map.grid.set_solid(cell)
	var stock := make_stock(map.grid, OCTILE)
	var theirs := time_queries(stock.get_id_path, [[from, sealed]])
	var first := time_queries(agent.find_path, [[from, sealed]])
	var ours := time_queries(agent.find_path, range(1000).map(func(_run): return [from, sealed]))
	verify(agent.get_path_status() == AStarAgent.PATH_UNREACHABLE, "the goal is not sealed off")
	verify(map.grid.get_statistics().expanded_cells == 0, "it searched")
	var start := Time.get_ticks_usec()
	for edit in 1000:
		map.grid.set_solid(sealed + Vector2i.UP, edit % 2 == 1)
		map.grid.are_cells_connected(from, sealed)
	var door := (Time.get_ticks_usec() - start) / 1000.0
	print_table(
		["sealed goal", "AStarGrid2D µs", "Shamble µs", "first query µs", "door and query µs"],
		[[map.title, theirs, ours, first, door]]
	)


## Runs enough searches for the grid to build its tables, on other paths than those that are timed.
func _warm_up(map: Map, agent: AStarAgent):
	seed(2)
	for query in WARM_UP:
		agent.find_path(map.queries.pick_random()[0], map.queries.pick_random()[1])


func _mib(map: Map) -> float:
	return map.grid.get_statistics().bytes / 1048576.0


func _verify_cost_among_actors(map: Map, agent: AStarAgent, stock: AStarGrid2D, query: Array):
	var cost_of := func(path: Array[Vector2i]):
		var cost := 0.0
		for step in range(1, path.size()):
			var is_held := step < path.size() - 1 and map.grid.get_occupant(path[step]) != null
			cost += path[step].distance_to(path[step - 1]) + 20 * int(is_held)
		return cost
	var ours: float = cost_of.call(agent.find_path(query[0], query[1]))
	verify(
		ours > 0 and ours <= cost_of.call(stock.get_id_path(query[0], query[1])) + 0.01,
		"dearer than AStarGrid2D's path"
	)


## The two take turns, so that a change in the machine's speed affects both.
func _race(map: Map, agent: AStarAgent, stock: AStarGrid2D, queries: Array) -> Array:
	var theirs := 0.0
	var ours := 0.0
	for query in queries:
		theirs += time_queries(stock.get_id_path, [query]) / queries.size()
		ours += time_queries(agent.find_path, [query]) / queries.size()
	var ways := 4 if agent.diagonal_mode == FOUR_WAYS else 8
	return [map.title, ways, theirs, ours, ratio(theirs, ours)]


func _verify_lengths(map: Map, agent: AStarAgent, stock: AStarGrid2D):
	for index in map.lengths.size():
		agent.find_path(map.queries[index][0], map.queries[index][1])
		var length: float = map.lengths[index]
		verify(absf(agent.get_path_cost() - length) <= 0.006 + 1e-6 * length, "not the shortest")
	stock.jumping_enabled = false
	for query in every(50, map.queries):
		_verify_cost(map, agent, stock, query)


func _verify_cost(map: Map, agent: AStarAgent, stock: AStarGrid2D, query: Array):
	var path := stock.get_id_path(query[0], query[1])
	var cost := 0.0
	for step in range(1, path.size()):
		cost += map.grid.get_cost(path[step]) * path[step].distance_to(path[step - 1])
	agent.find_path(query[0], query[1])
	verify(absf(agent.get_path_cost() - cost) <= 0.006 + 1e-5 * cost, "not AStarGrid2D's cost")
