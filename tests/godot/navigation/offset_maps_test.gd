extends "stage.gd"
## Compares hexagonal and staggered maps in every layout with the engine's own neighbouring cells.

const Crowds = preload("../crowd/crowds.gd")
const Shapes = preload("res://tests/harness/shapes.gd")
const SHAPES = [
	TileSet.TILE_SHAPE_HEXAGON, TileSet.TILE_SHAPE_ISOMETRIC, TileSet.TILE_SHAPE_HALF_OFFSET_SQUARE
]
const START = Vector2i(-1, 0)

var layer: TileMapLayer
var random := RandomNumberGenerator.new()


## Calls `check` on a random map of each shape, layout and axis.
func each_map(check: Callable) -> void:
	for number in 36:
		random.seed = number
		var rows := range(9).map(func(_y): return "".join(range(10).map(_random_tile)))
		layer = make_layer(rows, Vector2i(-5, -3))
		layer.set_cell(START, 0, Vector2i.ZERO)
		layer.transform = Transform2D(0.2, Vector2(1.5, 1.5), 0, Vector2(40, -70))
		var settings := {
			tile_shape = SHAPES[floori(number / 12.0)],
			tile_layout = number % 6,
			tile_offset_axis = floori(number / 6.0) % 2,
			tile_size = Vector2i(36, 30),
		}
		Shapes.with(layer.tile_set, settings)
		grid = add(Shapes.with(NavGrid.new(), {map = layer}), layer)
		await check.call("map %d" % number)
		layer.free()


func _random_tile(_x) -> String:
	return "0000000232"[random.randi() % 10]


func costs_from(start: Vector2i) -> Dictionary:
	var costs := {start: 0.0}
	var waiting := [start]
	while waiting:
		var cell: Vector2i = waiting.pop_front()
		for next in layer.get_surrounding_cells(cell):
			if not grid.is_solid(next) and costs[cell] + grid.get_cost(next) < costs.get(next, INF):
				costs[next] = costs[cell] + grid.get_cost(next)
				waiting.append(next)
	return costs


func marker_at(cell: Vector2i) -> Node2D:
	return add(Crowds.marker(layer.map_to_local(cell)), layer)


func farthest(costs: Dictionary) -> Vector2i:
	return costs.find_key(costs.values().max())


func test_positions_are_the_maps_own():
	await each_map(
		func(note):
			var is_wrong := func(cell):
				var centre := layer.to_global(layer.map_to_local(cell))
				var point := (
					layer.map_to_local(cell)
					+ Vector2.from_angle(random.randf() * TAU) * random.randf() * 24
				)
				var is_square := layer.tile_set.tile_shape == TileSet.TILE_SHAPE_HALF_OFFSET_SQUARE
				var under = cell if is_square else layer.local_to_map(point)
				return (
					grid.cell_to_world_2d(cell).distance_to(centre) > 0.01
					or grid.is_solid(cell) != (layer.get_cell_atlas_coords(cell).x == 2)
					or (
						grid.world_to_cell_2d(centre if is_square else layer.to_global(point))
						!= under
					)
				)
			assert_eq(layer.get_used_cells().filter(is_wrong), [], note)
			assert_eq(grid.region, layer.get_used_rect(), note)
	)


func test_paths_fields_and_ranges_follow_the_surrounding_cells():
	await each_map(
		func(note):
			var agent: AStarAgent = add(AStarAgent.new(), marker_at(START))
			var navigator: MazeNavigator = add(MazeNavigator.new(), layer)
			grid.set_solid(layer.get_surrounding_cells(START)[0], false)
			var costs := costs_from(START)
			for cell in layer.get_used_cells():
				var path := agent.find_path(START, cell)
				navigator.set_goal_cells([cell])
				assert_near(agent.get_path_cost(), costs.get(cell, INF), 0.001, note)
				assert_near(navigator.get_distance(START), costs.get(cell, INF), 0.001, note)
				assert_eq(grid.are_cells_connected(START, cell), cell in costs, note)
				for step in range(1, path.size()):
					assert_has(layer.get_surrounding_cells(path[step - 1]), path[step], note)
			var near := costs.keys().filter(func(cell): return costs[cell] <= 3)
			for cells in [agent.get_reachable_cells(3), navigator.get_cells_within(START, 3)]:
				assert_true(cells.size() == near.size() and near.all(cells.has), note)
			assert_has(costs, grid.get_random_cell(START), note)
			for cell in grid.get_visible_cells(START, 4):
				assert_true(grid.is_solid(cell) or START in grid.get_visible_cells(cell, 4), note)
			assert_true(
				layer.get_surrounding_cells(START).all(grid.get_visible_cells(START, 1).has), note
			)
	)


func test_turns_go_from_tile_to_tile_and_end_in_an_attack():
	await each_map(
		func(note):
			var goal := farthest(costs_from(START))
			var body := marker_at(START)
			var agent: AStarAgent = add(
				Shapes.with(AStarAgent.new(), {target = marker_at(goal)}), body
			)
			var moves := watch(agent.moved)
			assert_true(
				range(60).any(func(_turn): return agent.take_turn() == AStarAgent.ACTION_ATTACK),
				note
			)
			assert_true(
				moves.all(func(move): return move[1] in layer.get_surrounding_cells(move[0])), note
			)
			assert_has(layer.get_surrounding_cells(goal) + [goal], agent.get_cell(), note)
			assert_eq(grid.get_occupant(agent.get_cell()), body, note)
			agent.step(100.0)
			assert_near(body.position, layer.map_to_local(agent.get_cell()), 0.01, note)
	)


func test_crowds_walk_and_strike_tiles():
	await each_map(
		func(note):
			var goal := farthest(costs_from(START))
			var settings := {grid = grid, target = marker_at(goal), radius = 4.0, speed = 200.0}
			var crowd: CrowdMultiMesh2D = add(
				Crowds.manual(Shapes.with(CrowdMultiMesh2D.new(), settings)), layer
			)
			var id := crowd.spawn(grid.cell_to_world_2d(START))
			Crowds.run(crowd, 10.0)
			assert_lt(
				crowd.get_agent_position(id).distance_to(crowd.target.global_position), 40.0, note
			)
			var blows := watch(crowd.cells_attacked)
			var gates := layer.get_surrounding_cells(goal).filter(
				func(cell): return not grid.is_solid(cell)
			)
			gates.map(grid.set_breakable.bind(2.0))
			crowd.set_agent_position(id, grid.cell_to_world_2d(START))
			Crowds.run(crowd, 10.0)
			assert_true(blows.size() > 0 and blows[0][0][0] in gates, note)
	)


func test_open_ground_is_crossed_near_the_straight_line():
	await each_map(
		func(note):
			for number in 29 * 29:
				layer.set_cell(Vector2i(number % 29, floori(number / 29.0)), 0, Vector2i.ZERO)
			for cell in layer.get_used_cells():
				layer.set_cell(cell, 0, Vector2i.ZERO)
			grid.rebuild()
			var from := Vector2i(14, 14)
			var agent: AStarAgent = add(AStarAgent.new(), layer)
			var navigator: MazeNavigator = add(MazeNavigator.new(), marker_at(from))
			for trial in 6:
				var to := Vector2i(random.randi_range(2, 26), random.randi_range(2, 26))
				navigator.set_goal_cells([to])
				for path in [agent.find_path(from, to), navigator.get_current_path()]:
					assert_eq([path.front(), path.back()], [from, to], note)
					assert_lt(_stray(path), layer.tile_set.tile_size.x * 0.55, note)
	)


## Returns how many pixels a path strays from the line between its ends.
func _stray(path: Array) -> float:
	var points := path.map(layer.map_to_local)
	var gap := func(point):
		return point.distance_to(
			Geometry2D.get_closest_point_to_segment(point, points.front(), points.back())
		)
	return points.map(gap).max()
