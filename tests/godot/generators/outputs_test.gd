extends TestCase
## Tests levels that are made of the user's own pieces.

const Kits = preload("res://tests/godot/generators/kits.gd")
const NosyPiece = preload("res://tests/godot/generators/nosy_piece.gd")


func on_floor(tile: Vector2i) -> Vector3i:
	return Vector3i(tile.x, 0, tile.y)


func test_every_piece_read_back_from_a_grid_map_opens_toward_its_neighbours():
	var map: GridMap = add(Kits.grid_map())
	var town = add(Kits.town(map))
	var items := {}
	for value in 5:
		town.seed = value
		town.generate()
		for tile in Kits.tiles(town.size):
			var item := map.get_cell_item(on_floor(tile))
			var basis := map.get_cell_item_basis(on_floor(tile))
			assert_eq(Kits.turned_bits_3d(item, basis), Kits.wanted_bits(town, tile), str(tile))
			assert_near(basis.y, Vector3.UP)
			items[item] = true
	assert_eq(items.size(), 7)


func test_pixels_of_a_tile_map_open_toward_their_neighbours():
	var atlas := Image.create_empty(128, 16, false, Image.FORMAT_RGB8)
	for index in Kits.OPENINGS.size():
		for side in Kits.OPENINGS[index]:
			var corner := Vector2i(index * 16 + 6, 6) + Vector2i(side * 6)
			atlas.fill_rect(Rect2i(corner, Vector2i(4, 4)), Color.WHITE)
	var town = add(Kits.town(add(Kits.tile_map(atlas))))
	var image := await screenshot("tile_map_town")
	for tile in Kits.tiles(town.size):
		var bits := 0
		for side in 4:
			var pixel: Vector2i = tile * 16 + Vector2i(8, 8) + Kits.SIDES[side] * 6
			bits |= int(image.get_pixelv(pixel).r > 0.5) << side
		assert_eq(bits, Kits.wanted_bits(town, tile), str(tile))


func test_scenes_stand_on_their_tiles_at_their_own_size_and_open_toward_their_neighbours():
	var world = add(Node3D.new())
	world.position = Vector3(5, 2, -40)
	add(NavGrid.new(), world).cell_size = 0.5
	var town = add(Kits.town(), world)
	var pieces := Kits.built(town).filter(func(node): return node.has_meta("piece"))
	assert_eq(pieces.size(), 18 * 14)
	for piece in pieces:
		var tile: Vector2i = town.world_to_tile_3d(piece.global_position)
		assert_near(
			piece.global_position, world.position + Vector3(on_floor(tile)) * 4 + Vector3(2, 0, 2)
		)
		assert_near(piece.global_basis.get_scale(), Vector3.ONE)
		var bits := Kits.turned_bits_3d(piece.get_meta("piece"), piece.global_basis)
		assert_eq(bits, Kits.wanted_bits(town, tile))


func test_scenes_in_2d_open_toward_their_neighbours():
	var world = add(Node2D.new())
	add(NavGrid.new(), world).cell_size = 8
	var town = add(Kits.town(null, "Node2D"), world)
	for piece in Kits.built(town).filter(func(node): return node.has_meta("piece")):
		var tile: Vector2i = town.world_to_tile_2d(piece.global_position)
		assert_near(piece.global_position, Vector2(tile) * 64 + Vector2(32, 32))
		assert_near(piece.global_scale, Vector2.ONE)
		var bits := Kits.turned_bits(
			piece.get_meta("piece"), func(side): return side.rotated(piece.global_rotation)
		)
		assert_eq(bits, Kits.wanted_bits(town, tile))


func test_three_pieces_are_enough_without_crossroads():
	var map: GridMap = add(Kits.grid_map())
	var town := RoadGenerator.new()
	town.output = RoadGenerator.OUTPUT_MAP
	town.map = map
	for index in 3:
		town.set(Kits.ROADS[index], Kits.piece(index))
	add(town)
	assert_eq(map.get_used_cells().size(), 400 - town.get_lots().size())
	town.crossroads = true
	town.generate()
	assert_error("crossroads_piece is missing")


func test_a_rotation_offset_turns_a_kit_that_faces_another_way():
	var map: GridMap = add(Kits.grid_map())
	var town = add(Kits.town(map))
	town.building_pieces[0].rotation_offset = 3
	town.park_pieces[0].rotatable = false
	town.generate()
	for lot in town.get_lots():
		var basis := map.get_cell_item_basis(on_floor(lot))
		if town.get_piece(lot) == RoadGenerator.PIECE_PARK:
			assert_eq(basis, Basis.IDENTITY)
		else:
			# This kit's buildings face east.
			assert_near(basis * Vector3.RIGHT, Vector3(on_floor(town.get_lot_facing(lot))))


func test_several_buildings_are_all_used():
	var map: GridMap = add(Kits.grid_map())
	var town = add(Kits.town(map))
	town.building_pieces.append_array([null, Kits.piece(7)])
	town.generate()
	assert_gt(map.get_used_cells_by_item(5).size(), 30)
	assert_gt(map.get_used_cells_by_item(7).size(), 30)


func test_the_grid_is_laid_over_the_map():
	var grid: NavGrid = add(NavGrid.new())
	var map: GridMap = add(Kits.grid_map())
	map.cell_size = Vector3(6, 1, 6)
	map.position = Vector3(3, 0, -8)
	var town = add(Kits.town(map))
	for tile in Kits.tiles(town.size):
		var centre := map.to_global(map.map_to_local(on_floor(tile)))
		assert_eq(town.world_to_tile_3d(centre), tile)
		var is_building := map.get_cell_item(on_floor(tile)) == RoadGenerator.PIECE_BUILDING
		assert_eq(grid.is_solid(grid.world_to_cell_3d(centre + Vector3(2.9, 0, -2.9))), is_building)


func test_a_smaller_level_leaves_only_the_users_cells_outside_it():
	var map: TileMapLayer = add(Kits.tile_map())
	var own := Vector2i(Kits.USERS_OWN, 0)
	map.set_cell(Vector2i(-1, 0), 0, Vector2i.ZERO)
	map.set_cell(Vector2i(10, 10), 0, Vector2i.ZERO, TileSetAtlasSource.TRANSFORM_FLIP_H)
	var town = add(Kits.town(map))
	map.set_cell(Vector2i(12, 3), 0, own)
	town.size = Vector2i(5, 5)
	town.generate()
	assert_eq(map.get_used_cells().size(), 25 + 3)
	assert_true(map.is_cell_flipped_h(Vector2i(10, 10)))
	assert_eq(map.get_cell_atlas_coords(Vector2i(12, 3)), own)
	town.output = RoadGenerator.OUTPUT_NONE
	town.generate()
	assert_eq(map.get_used_cells().size(), 3)


func test_a_level_saved_in_a_map_is_replaced_after_loading():
	var world = add(Node3D.new())
	var map = add(Kits.grid_map(), world)
	map.set_cell_item(Vector3i(2, 1, 2), Kits.USERS_OWN)
	var town = add(Kits.town(map), world)
	map.owner = world
	town.owner = world
	town.size = Vector2i(4, 4)
	var scene := PackedScene.new()
	scene.pack(world)
	assert_eq(add(scene.instantiate()).get_child(0).get_used_cells().size(), 16 + 1)


func test_edits_made_by_hand_outlast_loading_and_reach_the_grid():
	var world = add(Node3D.new())
	var grid: NavGrid = add(NavGrid.new(), world)
	var map: GridMap = add(Kits.grid_map(), world)
	var town = add(Kits.town(map), world)
	for node in world.get_children():
		node.owner = world
	var lots: Array = town.get_lots().filter(func(lot): return grid.is_solid(lot * 8))
	var edits := {
		Vector2i(3, 0): RoadGenerator.PIECE_BUILDING,
		Vector2i(4, 0): Kits.USERS_OWN,
		lots[0]: RoadGenerator.PIECE_PARK,
		lots[1]: GridMap.INVALID_CELL_ITEM,
	}
	for tile in edits:
		map.set_cell_item(on_floor(tile), edits[tile])
	for saves in 2:
		var scene := PackedScene.new()
		scene.pack(world)
		world.free()
		world = add(scene.instantiate())
		grid = world.get_child(0)
		map = world.get_child(1)
		assert_eq(edits.keys().map(on_floor).map(map.get_cell_item), edits.values())
		var solids := edits.keys().map(func(tile): return grid.is_solid(tile * 8 + Vector2i(7, 7)))
		assert_eq(solids, [true, false, false, false])
	world.get_child(2).generate()
	assert_eq(map.get_cell_item(on_floor(lots[1])), RoadGenerator.PIECE_BUILDING)
	assert_false(grid.is_solid(Vector2i(3, 0) * 8))


func test_a_maze_is_written_to_either_map():
	var grid: NavGrid = add(NavGrid.new())
	var isometric: TileMapLayer = Kits.tile_map()
	isometric.tile_set.tile_shape = TileSet.TILE_SHAPE_ISOMETRIC
	isometric.tile_set.tile_layout = TileSet.TILE_LAYOUT_DIAMOND_DOWN
	var maze = add(MazeGenerator.new())
	maze.output = MazeGenerator.OUTPUT_MAP
	maze.wall_piece = Kits.piece(1)
	maze.floor_piece = Kits.piece(2)
	maze.exit_piece = Kits.piece(3)
	for map in [Kits.grid_map(), Kits.tile_map(), isometric]:
		maze.map = add(map)
		maze.generate()
		for cell in Kits.tiles(maze.size):
			var wanted := 1 if grid.is_solid(cell) else (3 if cell == maze.get_exit() else 2)
			if map is GridMap:
				assert_eq(map.get_cell_item(on_floor(cell)), wanted)
			else:
				assert_eq(map.get_cell_atlas_coords(cell).x, wanted)
				assert_near(grid.cell_to_world_2d(cell), map.map_to_local(cell))


func test_a_faulty_piece_or_map_is_named_and_the_old_level_stays():
	var map: GridMap = add(Kits.grid_map())
	var town = add(Kits.town(map))
	var hexagons: TileMapLayer = add(Kits.tile_map())
	hexagons.tile_set.tile_shape = TileSet.TILE_SHAPE_HEXAGON
	town.corner_piece = Kits.piece(40, "Node2D")
	var faults := {
		map: "corner_piece has item 40",
		add(Kits.tile_map()): "corner_piece has tile (40, 0)",
		add(GridMap.new()): "no mesh_library",
		add(TileMapLayer.new()): "no tile_set",
		hexagons: "map",
		self: "must be a GridMap or a TileMapLayer",
	}
	for faulty in faults:
		town.map = faulty
		town.generate()
		assert_error("RoadGenerator.generate", faults[faulty])
	town.output = RoadGenerator.OUTPUT_SCENES
	town.generate()
	assert_error("corner_piece", "Node2D")
	town.corner_piece.scene = PackedScene.new()
	town.generate()
	assert_error("corner_piece has no scene")
	assert_eq(map.get_used_cells().size(), 18 * 14)


func test_a_pieces_script_may_ask_the_generator_but_not_replace_itself_at_once():
	var town = add(Kits.town())
	town.size = Vector2i(3, 3)
	town.building_pieces.assign([Kits.piece(5, "Node3D", NosyPiece)])
	town.generate()
	assert_error("RoadGenerator.generate", "deferred")
	var nosy = Kits.built(town).filter(func(node): return node is NosyPiece)[0]
	assert_eq(nosy.tile, Vector2i.ONE)
	town.building_pieces.clear()
	assert_eq(nosy.generate_again(), OK)


func test_a_kit_of_any_size_is_fitted_to_the_tiles_and_gets_a_ground():
	var slab: MeshInstance3D = auto_free(MeshInstance3D.new())
	slab.mesh = BoxMesh.new()
	slab.mesh.size = Vector3(0.7, 0.01, 0.7)
	slab.position = Vector3(3, 0, -1)
	var piece := LevelPiece.new()
	piece.scene = PackedScene.new()
	piece.scene.pack(slab)
	piece.fit_to_tile = true
	var town := Kits.town()
	for property in Kits.ROADS:
		town.set(property, piece)
	add(town, add(Node3D.new()))
	var side := float(town.cells_per_tile)
	var roads := Kits.built(town, "MeshInstance3D").filter(
		func(node): return node.mesh == slab.mesh
	)
	assert_gt(roads.size(), 50)
	for road in roads:
		var box: AABB = road.global_transform * road.get_aabb()
		assert_near(Vector2(box.size.x, box.size.z), Vector2(side, side), 0.01)
		assert_near(box.position, box.position.snapped(Vector3(side, 0, side)), 0.01)
	await physics_frames(2)
	var ray := PhysicsRayQueryParameters3D.create(Vector3(2, 1, 2), Vector3(2, -1, 2))
	assert_near(roads[0].get_world_3d().direct_space_state.intersect_ray(ray).position.y, 0.0, 0.01)
