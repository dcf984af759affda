extends Benchmark
## Loads the public benchmark maps, or generates similar ones if SHAMBLE_MAPS is not set.

const QUERIES := 200


class Map:
	var title: String
	var grid: NavGrid
	## Each query is a start and a goal.
	var queries := []
	## On a public map, this holds the published path length of each query.
	var lengths := []


func load_map(file: String) -> Map:
	var map := Map.new()
	map.title = file
	map.grid = add(NavGrid.new())
	var text := read_map(file + ".map")
	if text:
		map.grid.load_text(text)
		_read_scenarios(map, read_map(file + ".map.scen"))
	else:
		map.title = "like " + file
		_generate(map.grid, file)
		_draw_queries(map)
	return map


func make_maze(grid: NavGrid, side: int, corridor_width: int):
	var maze := MazeGenerator.new()
	maze.output = MazeGenerator.OUTPUT_NONE
	maze.grid = grid
	maze.size = Vector2i(side, side)
	maze.corridor_width = corridor_width
	maze.generate()
	maze.free()


## Returns an AStarGrid2D with the same walls and costs.
func make_stock(grid: NavGrid, diagonal_mode: int) -> AStarGrid2D:
	var stock := AStarGrid2D.new()
	stock.region = grid.region
	stock.update()
	set_stock_mode(stock, diagonal_mode)
	for y in stock.region.size.y:
		for x in stock.region.size.x:
			var cell := Vector2i(x, y)
			stock.set_point_solid(cell, grid.is_solid(cell))
			stock.set_point_weight_scale(cell, grid.get_cost(cell))
	return stock


## Sets the diagonal mode, and the tightest heuristic that still gives the shortest paths.
func set_stock_mode(stock: AStarGrid2D, diagonal_mode: int):
	var four_ways := diagonal_mode == AStarGrid2D.DIAGONAL_MODE_NEVER
	var heuristic := AStarGrid2D.HEURISTIC_MANHATTAN if four_ways else AStarGrid2D.HEURISTIC_OCTILE
	stock.diagonal_mode = diagonal_mode
	stock.default_compute_heuristic = heuristic
	stock.default_estimate_heuristic = heuristic


func make_agent(grid: NavGrid, diagonal_mode: int, parent: Node = self) -> AStarAgent:
	var agent := AStarAgent.new()
	agent.grid = grid
	agent.diagonal_mode = diagonal_mode
	agent.update_mode = AStarAgent.UPDATE_MANUAL
	return add(agent, parent)


func every(nth: int, items: Array) -> Array:
	return range(nth / 2, items.size(), nth).map(func(index): return items[index])


## Returns the mean microseconds that `find` takes for one of `queries`.
func time_queries(find: Callable, queries: Array) -> float:
	var start := Time.get_ticks_usec()
	for query in queries:
		find.call(query[0], query[1])
	return float(Time.get_ticks_usec() - start) / queries.size()


func _read_scenarios(map: Map, text: String):
	var lines := text.strip_edges().split("\n").slice(1)
	for query in QUERIES:
		var words := lines[query * lines.size() / QUERIES].replace("\t", " ").split(" ", false)
		map.queries.append([4, 6].map(func(x): return Vector2i(int(words[x]), int(words[x + 1]))))
		map.lengths.append(float(words[8]))


func _draw_queries(map: Map):
	seed(1)
	var hub := map.grid.region.get_center()
	while map.grid.get_random_cell(hub, 100) == hub:
		hub += Vector2i.RIGHT if hub.x <= hub.y else Vector2i.DOWN
	for query in QUERIES:
		map.queries.append([map.grid.get_random_cell(hub), map.grid.get_random_cell(hub)])


func _generate(grid: NavGrid, file: String):
	if file.begins_with("maze"):
		make_maze(grid, 511, mini(int(file.get_slice("-", 1)), 16))
	elif file.begins_with("Berlin"):
		var town := RoadGenerator.new()
		town.output = RoadGenerator.OUTPUT_NONE
		town.grid = grid
		town.size = Vector2i(64, 64)
		town.cells_per_tile = 16
		town.generate()
		town.free()
	else:
		seed(1)
		grid.region = Rect2i(0, 0, 512, 512)
		for index in 512 * 512:
			var cell := Vector2i(index % 512, index / 512)
			var is_room_wall := (cell.x % 16 == 0 or cell.y % 16 == 0) and randf() < 0.9
			grid.set_solid(cell, is_room_wall if "room" in file else randf() < 0.1)
