extends "res://tests/godot/navigation/stage.gd"


func before_each():
	grid = add(NavGrid.new())


func test_tile_rules():
	grid.map = make_layer(["012", "3 0"])
	assert_eq(grid.to_text(), ".##\n5#.")
	grid.empty_is_solid = false
	grid.collision_is_solid = false
	grid.solid_data_layer = "none"
	grid.cost_data_layer = ""
	assert_eq(grid.to_text(), "...\n...")
	assert_error("solid_data_layer", "none")


func test_rebuild_reads_edited_tiles():
	grid.map = make_layer(["00"])
	assert_eq(grid.to_text(), "..")
	grid.map.set_cell(Vector2i(2, 0), 0, Vector2i(1, 0))
	grid.rebuild()
	assert_eq(grid.to_text(), "..#")


func test_walls_on_further_layers():
	grid.map = make_layer(["000", "000"])
	var shifted := make_layer(["0"])
	shifted.position = Vector2(32, 16)
	var freed := make_layer(["0"])
	grid.wall_layers = [make_layer([" 0"]), null, shifted, freed]
	freed.free()
	assert_eq(grid.to_text(), ".#.\n..#")


func test_negative_cells_under_a_moved_parent_agree_with_local_to_map():
	var parent: Node2D = add(Node2D.new())
	parent.transform = Transform2D(0.3, Vector2(2, 3), 0, Vector2(70, -40))
	var layer := make_layer(["010", "000"], Vector2i(-5, -3), parent)
	grid.map = layer
	assert_eq(grid.region, Rect2i(-5, -3, 3, 2))
	assert_true(grid.is_solid(Vector2i(-4, -3)))
	_assert_agrees_with(layer)
	layer.tile_set.tile_shape = TileSet.TILE_SHAPE_ISOMETRIC
	layer.tile_set.tile_size = Vector2i(32, 16)
	for layout in [TileSet.TILE_LAYOUT_DIAMOND_DOWN, TileSet.TILE_LAYOUT_DIAMOND_RIGHT]:
		for axis in [TileSet.TILE_OFFSET_AXIS_HORIZONTAL, TileSet.TILE_OFFSET_AXIS_VERTICAL]:
			layer.tile_set.tile_layout = layout
			layer.tile_set.tile_offset_axis = axis
			grid.rebuild()
			_assert_agrees_with(layer)


func test_a_freed_map_leaves_the_cells():
	grid.map = make_layer(["01"])
	assert_eq(grid.to_text(), ".#")
	grid.map.free()
	grid.rebuild()
	assert_eq([grid.map, grid.to_text()], [null, ".#"])


func test_grid_map():
	var map: GridMap = add(GridMap.new())
	map.transform = Transform3D(Basis(Vector3.UP, 0.7).scaled(Vector3.ONE * 2), Vector3(5, 1, -9))
	for x in range(-2, 3):
		map.set_cell_item(Vector3i(x, 1, -1), [0, 0, 1, 2, 0][x + 2])
	map.set_cell_item(Vector3i(-1, 2, -1), 3)
	map.set_cell_item(Vector3i(7, 0, 7), 0)
	grid.map = map
	grid.floor_level = 1
	grid.item_costs = {2: 4}
	assert_eq([grid.region, grid.to_text()], [Rect2i(-2, -1, 5, 1), ".#.4."])
	grid.wall_items = [1]
	assert_eq(grid.to_text(), "..#4.")
	var centre := map.to_global(map.map_to_local(Vector3i(-2, 1, -1)))
	assert_near(grid.cell_to_world_3d(Vector2i(-2, -1)), centre)
	for step in 50:
		var point := Vector3(step * 0.77 - 20, 0, 13 - step * 0.51)
		var block := map.local_to_map(map.to_local(point))
		assert_eq(grid.world_to_cell_3d(point), Vector2i(block.x, block.z))
	grid.item_costs = {2: -1}
	assert_error("NavGrid.item_costs", "-1")


func test_markers_are_the_centres_of_cells():
	var points: Node3D = add(Node3D.new())
	points.position = Vector3(1, 0, 1)
	for point in [Vector3(-2, 0, 0), Vector3(0, 0, 0), Vector3(0, 0, 2)]:
		add(Marker3D.new(), points).position = point
	grid.cell_size = 2
	grid.map = points
	assert_eq([grid.region, grid.to_text()], [Rect2i(-1, 0, 2, 2), "..\n#."])
	assert_near(grid.cell_to_world_3d(Vector2i(0, 1)), Vector3(1, 0, 3))


func _assert_agrees_with(layer: TileMapLayer):
	for step in 50:
		var point := Vector2(step * 17.3 - 400, 311 - step * 13.9)
		var cell := layer.local_to_map(layer.to_local(point))
		assert_eq(grid.world_to_cell_2d(point), cell)
		assert_near(grid.cell_to_world_2d(cell), layer.to_global(layer.map_to_local(cell)), 0.01)
