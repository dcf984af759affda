extends TestCase
## Tests the queries of a town or a maze, and that the grid agrees with them.

const Kits = preload("res://tests/godot/generators/kits.gd")

var world: Node3D
var grid: NavGrid


func before_each():
	world = add(Node3D.new())
	world.transform = Transform3D(
		Basis(Vector3.UP, 0.6).scaled(Vector3.ONE * 2), Vector3(-30, 4, 9)
	)
	grid = add(NavGrid.new(), world)
	grid.cell_size = 0.75


## Reads one of the core's expected levels. The nodes must have the same defaults as the core.
func golden(file: String) -> PackedStringArray:
	var folder := OS.get_environment("SHAMBLE_ROOT").path_join("tests/core/generators/golden")
	return FileAccess.get_file_as_string(folder.path_join(file)).split("\n", false)


func test_the_default_town_is_the_pinned_one():
	var town = add(RoadGenerator.new(), world)
	var rows := golden("town.txt")
	for tile in Kits.tiles(town.size):
		var symbol: String = " ╵╶└╷│┌├╴┘─┴┐┤┬┼"[town.get_connections(tile)]
		if town.get_piece(tile) == RoadGenerator.PIECE_BUILDING:
			symbol = "^>v<"[town.get_piece_rotation(tile)]
		elif town.get_piece(tile) == RoadGenerator.PIECE_PARK:
			symbol = str(town.get_piece_rotation(tile))
		assert_eq(symbol, rows[tile.y][tile.x], str(tile))


func test_the_default_maze_is_the_pinned_one():
	var maze = add(MazeGenerator.new(), world)
	var rows := golden("maze.txt")
	for cell in Kits.tiles(maze.size):
		assert_eq(grid.is_solid(cell), rows[cell.y][cell.x] == "#", str(cell))
	assert_eq(rows[maze.get_entrance().y][maze.get_entrance().x], "S")
	assert_eq(rows[maze.get_exit().y][maze.get_exit().x], "E")


func test_a_dungeons_rooms_are_open_in_the_grid():
	var maze = add(MazeGenerator.new(), world)
	maze.size = Vector2i(46, 31)
	maze.corridor_width = 2
	maze.room_count = 3
	maze.room_size = 9
	maze.generate()
	assert_eq(grid.region, Rect2i(0, 0, 46, 31))
	assert_eq(maze.get_rooms().size(), 3)
	for room in maze.get_rooms():
		assert_false(
			Kits.tiles(room.size).any(func(cell): return grid.is_solid(room.position + cell))
		)


func test_the_grid_is_solid_under_buildings_and_nowhere_else():
	var town = add(RoadGenerator.new(), world)
	town.output = RoadGenerator.OUTPUT_NONE
	town.size = Vector2i(12, 9)
	town.cells_per_tile = 3
	town.generate()
	assert_eq(grid.region, Rect2i(0, 0, 36, 27))
	for cell in Kits.tiles(grid.region.size):
		var tile: Vector2i = town.world_to_tile_3d(grid.cell_to_world_3d(cell))
		assert_eq(tile, cell / 3)
		assert_eq(grid.is_solid(cell), town.get_piece(tile) == RoadGenerator.PIECE_BUILDING)
	assert_near(town.tile_to_world_3d(Vector2i(2, 5)), grid.cell_to_world_3d(Vector2i(7, 16)))


func test_lots_are_the_tiles_without_road_and_face_a_street():
	var town = add(RoadGenerator.new(), world)
	var lots := Kits.tiles(town.size).filter(func(tile): return town.get_connections(tile) == 0)
	assert_eq(town.get_lots(), lots)
	for lot in lots:
		var is_on_street := Kits.SIDES.any(func(side): return town.get_connections(lot + side))
		assert_eq(town.get_connections(lot + town.get_lot_facing(lot)) != 0, is_on_street)


func test_a_route_follows_the_connections():
	var town = add(RoadGenerator.new(), world)
	var route: Array[Vector2i] = town.get_route(Vector2i.ZERO, Vector2i(19, 19))
	assert_eq([route[0], route[-1], route.size()], [Vector2i.ZERO, Vector2i(19, 19), 39])
	for index in route.size() - 1:
		var bit := 1 << Kits.SIDES.find(route[index + 1] - route[index])
		assert_ne(town.get_connections(route[index]) & bit, 0)
	assert_eq(town.get_route(Vector2i.ZERO, town.get_lots()[0]), [])


func test_road_points_are_seeded_and_on_open_road():
	var town = add(RoadGenerator.new(), world)
	var points: PackedVector3Array = town.get_road_points_3d(500, 1)
	assert_eq(points.size(), 500)
	assert_eq(town.get_road_points_3d(500, 1), points)
	assert_ne(town.get_road_points_3d(500), points)
	for point in points:
		assert_ne(town.get_connections(town.world_to_tile_3d(point)), 0)
		assert_false(grid.is_solid(grid.world_to_cell_3d(point)))
		assert_eq(point.y, 4)
	for count in [-1, 1 << 40]:
		assert_eq(town.get_road_points_3d(count), [])
		assert_error("RoadGenerator.get_road_points_3d", str(count))


func test_positions_in_2d_follow_the_grid():
	var flat = add(Node2D.new())
	flat.position = Vector2(100, 50)
	add(NavGrid.new(), flat).cell_size = 4
	var town = add(RoadGenerator.new(), flat)
	assert_near(town.tile_to_world_2d(Vector2i(1, 0)), Vector2(148, 66))
	for point in town.get_road_points_2d(50):
		assert_ne(town.get_connections(town.world_to_tile_2d(point)), 0)
	var plan: Sprite2D = Kits.built(town, "Sprite2D")[0]
	assert_eq(plan.global_transform * plan.get_rect(), Rect2(100, 50, 640, 640))


func test_asking_outside_the_town_or_before_there_is_one_is_ordinary():
	for town in [add(RoadGenerator.new(), world), auto_free(RoadGenerator.new())]:
		for tile in [Vector2i(-1, 0), Vector2i(20, 3), Vector2i.MAX, Vector2i.MIN]:
			assert_eq(town.get_connections(tile), 0)
			assert_eq(town.get_piece(tile), RoadGenerator.PIECE_NONE)
			assert_eq(town.get_piece_rotation(tile), 0)
			assert_eq(town.get_lot_facing(tile), Vector2i.ZERO)
			assert_eq(town.get_route(tile, tile), [])
