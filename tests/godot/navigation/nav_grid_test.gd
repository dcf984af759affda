extends "res://tests/godot/navigation/stage.gd"


func test_text_round_trips():
	make_grid("\n\t\t#.3\r\n\t\t. #  \r\n\t\t.\n\t")
	assert_eq(grid.region, Rect2i(0, 0, 3, 3))
	assert_eq(grid.to_text(), "#.3\n..#\n.##")
	assert_eq(grid.get_cost(Vector2i(2, 0)), 3.0)


func test_bad_text_names_its_place_and_keeps_the_grid():
	make_grid("#.#")
	assert_eq(grid.load_text("...\n.X."), ERR_PARSE_ERROR)
	assert_error("NavGrid.load_text", "line 2, column 2", "'X'")
	assert_eq(grid.to_text(), "#.#")
	grid.wall_characters = "X"
	grid.floor_characters = "@é"
	assert_eq(grid.load_text("@é.\n.X."), OK)
	assert_eq(grid.to_text(), "...\n.#.")


func test_text_property_is_read_when_first_needed():
	grid = add(NavGrid.new())
	grid.text = "X.."
	grid.wall_characters = "X"
	assert_eq(grid.region.size, Vector2i(3, 1))
	grid.set_solid(Vector2i(1, 0))
	assert_eq(grid.to_text(), "##.")
	grid.rebuild()
	assert_eq(grid.to_text(), "#..")
	grid.text = "?"
	assert_eq(grid.to_text(), "#..")
	assert_error("NavGrid.text", "line 1, column 1")


func test_loaded_cells_outlast_the_source_and_are_not_saved():
	grid = auto_free(NavGrid.new())
	grid.text = "#."
	grid.load_text("..")
	grid.wall_characters = "X"
	add(grid)
	await physics_frames(2)
	assert_eq(grid.to_text(), "..")
	var scene := PackedScene.new()
	scene.pack(grid)
	assert_eq(auto_free(scene.instantiate()).to_text(), "#.")


func test_text_file():
	var file := FileAccess.open("user://level.txt", FileAccess.WRITE)
	file.store_buffer(PackedByteArray([0xFF, 0xFE]) + "#.\r\n.9\r\n".to_utf16_buffer())
	file.close()
	grid = add(NavGrid.new())
	grid.text_file = "user://level.txt"
	assert_eq(grid.to_text(), "#.\n.9")
	DirAccess.remove_absolute("user://level.txt")
	grid.rebuild()
	assert_error("NavGrid.text_file", "level.txt", "cannot be opened")
	assert_eq(grid.to_text(), "#.\n.9")


func test_image_and_texture():
	var image := Image.create(3, 1, true, Image.FORMAT_RGBA8)
	image.set_pixel(0, 0, Color.WHITE)
	image.set_pixel(1, 0, Color.BLACK)
	image.set_pixel(2, 0, Color.TRANSPARENT)
	grid = add(NavGrid.new())
	assert_eq(grid.load_image(image), OK)
	assert_eq(grid.to_text(), ".##")
	assert_eq(image.get_format(), Image.FORMAT_RGBA8)
	assert_eq(grid.load_image(null), ERR_INVALID_PARAMETER)
	assert_error("NavGrid.load_image")
	image.flip_x()
	grid.texture = ImageTexture.create_from_image(image)
	assert_eq(grid.to_text(), "##.")


func test_region_keeps_the_cells_that_stay():
	make_grid("#5")
	grid.region = Rect2i(-1, 0, 3, 2)
	assert_eq(grid.to_text(), ".#5\n...")
	assert_true(grid.is_solid(Vector2i(2, 0)))
	grid.region = Rect2i(0, 0, 5000, 1)
	assert_error("NavGrid.region", "5000")
	assert_eq(grid.region, Rect2i(-1, 0, 3, 2))


func test_a_region_alone_is_saved():
	grid = add(NavGrid.new())
	grid.region = Rect2i(-2, -2, 4, 4)
	var scene := PackedScene.new()
	scene.pack(grid)
	assert_eq(auto_free(scene.instantiate()).region, grid.region)


func test_bad_edits_change_nothing():
	make_grid("..")
	grid.set_cost(Vector2i.ZERO, NAN)
	assert_error("NavGrid.set_cost", "NaN")
	grid.set_solid(Vector2i(9, 9), false)
	assert_error("NavGrid.set_solid", "9, 9")
	grid.cell_size = 0
	assert_error("NavGrid.cell_size")
	assert_eq([grid.to_text(), grid.cell_size], ["..", 1.0])


func test_cells_follow_the_parent():
	var parent: Node3D = add(Node3D.new())
	parent.position = Vector3(10, 2, 0)
	make_grid("..", parent).cell_size = 2
	assert_eq(grid.cell_to_world_3d(Vector2i(1, -1)), Vector3(13, 2, -1))
	assert_eq(grid.world_to_cell_3d(Vector3(9.9, 50, 2.1)), Vector2i(-1, 1))


func test_sight_and_connection():
	make_grid(".#..\n#...\n..#.")
	assert_false(grid.has_line_of_sight(Vector2i(0, 0), Vector2i(1, 1)))
	assert_true(grid.has_line_of_sight(Vector2i(1, 1), Vector2i(3, 0)))
	assert_false(grid.are_cells_connected(Vector2i(0, 0), Vector2i(3, 2)))
	assert_true(grid.are_cells_connected(Vector2i(0, 0), Vector2i(3, 2), 0))
	grid.set_solid(Vector2i(1, 0), false)
	assert_true(grid.are_cells_connected(Vector2i(0, 0), Vector2i(3, 2)))


func test_random_cells_are_free_reachable_and_in_range():
	make_grid("......#..")
	agent_at(3, 0)
	var seen := {}
	for draw in 100:
		seen[grid.get_random_cell(Vector2i.ZERO, 2).x] = true
	seen.sort()
	assert_eq(seen.keys(), [2, 4, 5])
	assert_eq(grid.get_random_cell(Vector2i(1, 0), 6, 20), Vector2i(1, 0))
