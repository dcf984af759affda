extends "stage.gd"
## Tests maps whose region moves or grows while a game runs.

const Crowds = preload("../crowd/crowds.gd")
const Shapes = preload("res://tests/harness/shapes.gd")
const CHUNK = 16


## Paints a chunk of floor with a pillar on every fourth tile.
func paint(layer: TileMapLayer, chunk: Vector2i) -> void:
	for index in CHUNK * CHUNK:
		var cell := chunk * CHUNK + Vector2i(index % CHUNK, floori(1.0 * index / CHUNK))
		layer.set_cell(cell, 0, Vector2i(int(cell.x & 3 == 2 and cell.y & 3 == 2), 0))


func test_nobody_stops_or_jumps_while_the_region_follows_the_player():
	var layer := make_layer([])
	for index in 15 * 5:
		paint(layer, Vector2i(index % 15 - 2, floori(index / 15.0) - 2))
	grid = add(NavGrid.new())
	grid.region = Rect2i(-2 * CHUNK, -2 * CHUNK, 5 * CHUNK, 5 * CHUNK)
	grid.map = layer
	var space = Crowds.spaces(self)[1]
	var crowd = space.crowd({target = space.marker(8, 8), radius = 0.3, speed = 3.0})
	var ids: PackedInt64Array = crowd.spawn_in_area(300, space.area(-30, -30, 25, 70))
	Crowds.run(crowd, 1.0)
	for move in 6:
		crowd.target.position.x += CHUNK * space.unit
		grid.region = Rect2i(grid.region.position + Vector2i(CHUNK, 0), grid.region.size)
		for tick in 10:
			var before := Array(ids).map(crowd.get_agent_position)
			crowd.step(Crowds.TICK)
			var moves := range(ids.size()).map(
				func(index): return before[index].distance_to(crowd.get_agent_position(ids[index]))
			)
			assert_lt(moves.max(), 2 * crowd.radius, "move %d" % move)
			assert_lt(moves.filter(func(length): return length < 0.1).size(), 10, "move %d" % move)
		Crowds.run(crowd, 2.0)
	assert_true(grid.is_solid(grid.region.end - Vector2i(2, 2)))
	assert_false(grid.is_solid(grid.region.end - Vector2i(1, 1)))
	Crowds.run(crowd, 50.0)
	assert_eq(crowd.query_radius(crowd.target.position, 12 * space.unit).size(), ids.size())


func test_a_fitted_grid_grows_to_hold_a_new_chunk_and_keeps_its_edits():
	var layer := make_layer([])
	paint(layer, Vector2i.ZERO)
	grid = add(NavGrid.new())
	grid.map = layer
	grid.set_cost(Vector2i(1, 1), 7.0)
	for chunk in [Vector2i(1, 0), Vector2i(0, -1)]:
		paint(layer, chunk)
		grid.rebuild_region(Rect2i(chunk * CHUNK, Vector2i.ONE * CHUNK))
		assert_true(grid.are_cells_connected(Vector2i.ZERO, chunk * CHUNK))
	assert_eq(grid.region, Rect2i(0, -CHUNK, 2 * CHUNK, 2 * CHUNK))
	assert_true(grid.is_solid(Vector2i(CHUNK, -CHUNK)))
	assert_eq(grid.get_cost(Vector2i(1, 1)), 7.0)


## Only the tiles near an area are looked at, so a shape that reaches far must be noticed.
func test_an_area_of_a_large_layer_is_read_with_the_long_shapes_of_distant_tiles():
	for shape in [TileSet.TILE_SHAPE_SQUARE, TileSet.TILE_SHAPE_HEXAGON]:
		var layer := make_layer([])
		layer.tile_set.tile_shape = shape
		layer.rotation = 0.4
		var fence := [Vector2(0, -4), Vector2(640, -4), Vector2(640, 4), Vector2(0, 4)]
		var tile: TileData = layer.tile_set.get_source(0).get_tile_data(Vector2i(2, 0), 0)
		tile.add_collision_polygon(0)
		tile.set_collision_polygon_points(0, 0, fence)
		for corner in [Vector2i(-200, -200), Vector2i(200, 200)]:
			layer.set_cell(corner, 0, Vector2i(1, 0))
		var settings := {colliders = layer, cell_size = 16.0, region = Rect2i(-9, -9, 80, 60)}
		grid = add(Shapes.with(NavGrid.new(), settings))
		var end := grid.world_to_cell_2d(layer.to_global(layer.map_to_local(Vector2i(38, 0))))
		assert_false(grid.is_solid(end))
		layer.set_cell(Vector2i.ZERO, 0, Vector2i(2, 0))
		grid.rebuild_region(Rect2i(end, Vector2i.ONE))
		assert_true(grid.is_solid(end))


func test_an_area_of_a_grid_map_is_read_with_the_long_shapes_of_distant_items():
	var level: Node3D = add(Node3D.new())
	level.add_child(Shapes.ground(120))
	var map: GridMap = add(Shapes.with(GridMap.new(), {mesh_library = MeshLibrary.new()}), level)
	map.transform = Transform3D(Basis(Vector3.UP, -0.5).scaled(Vector3.ONE * 2), Vector3(5, 0, 5))
	map.mesh_library.create_item(0)
	var fence := Shapes.with(BoxShape3D.new(), {size = Vector3(20, 4, 1)})
	map.mesh_library.set_item_shapes(0, [fence, Transform3D(Basis(), Vector3(30, 0, 0))])
	grid = add(Shapes.with(NavGrid.new(), {colliders = level}))
	var end := grid.world_to_cell_3d(map.to_global(Vector3(39, 0, 1)))
	assert_false(grid.is_solid(end))
	map.set_cell_item(Vector3i.ZERO, 0)
	grid.rebuild_region(Rect2i(end, Vector2i.ONE))
	assert_true(grid.is_solid(end))
