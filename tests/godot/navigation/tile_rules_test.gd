extends "stage.gd"
## Tests the different ways to mark walls in a tile map, and images in every format.

const Shapes = preload("res://tests/harness/shapes.gd")


func read(layer: TileMapLayer, settings := {}) -> Array:
	grid = add(Shapes.with(NavGrid.new(), settings.merged({map = layer})))
	return grid.to_text().split("\n")


func test_extra_layers_add_walls_and_costs():
	var extras: Array[TileMapLayer] = [make_layer([" 1 3"]), make_layer(["00 "])]
	assert_eq(read(make_layer(["20000"]), {extra_layers = extras}), ["##.5."])


func test_tiles_may_be_the_walls_in_a_region_that_stays():
	var settings := {tiles_are_solid = true, region = Rect2i(-1, 0, 5, 1)}
	assert_eq(read(make_layer(["0 0"]), settings), [".#.#."])
	grid.rebuild()
	assert_eq(grid.region, settings.region)
	grid.region = Rect2i()
	assert_eq(grid.to_text(), "#.#")


func test_data_may_mean_walkable():
	var layer := make_layer(["0303"])
	layer.tile_set.add_custom_data_layer()
	layer.tile_set.set_custom_data_layer_name(2, "walkable")
	layer.tile_set.set_custom_data_layer_type(2, TYPE_BOOL)
	layer.get_cell_tile_data(Vector2i(1, 0)).set_custom_data("walkable", true)
	assert_eq(read(layer, {walkable_data_layer = "walkable"}), ["#5#5"])
	read(layer, {walkable_data_layer = "walkabel"})
	assert_error("walkable_data_layer", "walkabel")


func test_a_grid_with_no_floor_gets_a_warning():
	read(make_layer(["1 1"]))
	assert_error("no floor", "tiles_are_solid")


func test_one_way_polygons_and_other_physics_layers_are_no_walls():
	var layer := make_layer(["010"])
	assert_eq(read(layer, {collision_mask = 2}), ["..."])
	layer.get_cell_tile_data(Vector2i(1, 0)).set_collision_polygon_one_way(0, 0, true)
	assert_eq(read(layer), ["..."])


func test_a_large_tile_covers_all_its_cells():
	var layer := make_layer(["00000", "00000", "00100", "00000"])
	var corners := [Vector2(-24, -24), Vector2(24, -24), Vector2(24, 24), Vector2(-24, 24)]
	layer.get_cell_tile_data(Vector2i(2, 2)).set_collision_polygon_points(0, 0, corners)
	assert_eq(read(layer), [".....", ".###.", ".###.", ".###."])
	var walls: Array[TileMapLayer] = [make_layer([" 0"])]
	walls[0].tile_set.tile_size *= 2
	assert_eq(
		read(make_layer(["0000", "0000", "0000"]), {wall_layers = walls}), ["..##", "..##", "...."]
	)


func test_an_old_tile_map_is_told_the_cure():
	grid = add(Shapes.with(NavGrid.new(), {map = add(ClassDB.instantiate("TileMap"))}))
	grid.to_text()
	assert_error("TileMap", "TileMapLayer")


func test_every_image_format_reads_alike():
	grid = add(NavGrid.new())
	var masks := [
		Image.FORMAT_R8, Image.FORMAT_RH, Image.FORMAT_RF, Image.FORMAT_R16, Image.FORMAT_L8
	]
	var coloured := [Image.FORMAT_RGBA8, Image.FORMAT_RGB8, Image.FORMAT_RGBAF, Image.FORMAT_RGBH]
	for format in masks + coloured:
		var image := Image.create_empty(3, 1, false, format)
		image.set_pixel(0, 0, Color.WHITE)
		image.set_pixel(1, 0, Color.BLACK)
		image.set_pixel(2, 0, Color.RED if format in coloured else Color.BLACK)
		grid.load_image(image)
		assert_eq(grid.to_text(), ".##", "format %d" % format)


func test_a_tile_outside_the_sight_mask_stops_only_bodies():
	var layer := make_layer(["01020"])
	for mask in [1, 2]:
		grid = add(NavGrid.new())
		grid.sight_mask = mask
		grid.map = layer
		assert_true(grid.is_solid(Vector2i(1, 0)))
		assert_eq(grid.has_line_of_sight(Vector2i(0, 0), Vector2i(2, 0)), mask == 2)
		assert_false(grid.has_line_of_sight(Vector2i(2, 0), Vector2i(4, 0)))
