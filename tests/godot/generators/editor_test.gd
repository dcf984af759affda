@tool
extends TestCase
## Tests the live preview, the buttons, undo and saving.

const Kits = preload("res://tests/godot/generators/kits.gd")
const SAVED = "user://generators_test.tscn"

var world: Node3D
var grid: NavGrid


func before_each():
	world = add(Node3D.new())
	world.name = "World"
	grid = own(NavGrid.new())
	EditorInterface.get_editor_undo_redo().clear_history()


func own(node: Node) -> Node:
	world.add_child(node, true)
	node.owner = world
	return node


func history_of(node: Node) -> UndoRedo:
	var manager := EditorInterface.get_editor_undo_redo()
	return manager.get_history_undo_redo(manager.get_object_history_id(node))


func save(root: Node) -> String:
	var scene := PackedScene.new()
	scene.pack(root)
	ResourceSaver.save(scene, SAVED)
	return FileAccess.get_file_as_string(SAVED)


func load_saved() -> Node:
	var scene: PackedScene = ResourceLoader.load(SAVED, "", ResourceLoader.CACHE_MODE_IGNORE)
	return add(scene.instantiate(PackedScene.GEN_EDIT_STATE_MAIN), add(Node.new()))


func shown_properties(node: Node) -> Array:
	var shown := node.get_property_list().filter(func(p): return p.usage & PROPERTY_USAGE_EDITOR)
	return shown.map(func(property): return property.name)


func test_editor_preview_follows_each_edit_and_rests_between_them():
	for generator in [MazeGenerator.new(), RoadGenerator.new()]:
		var emissions := watch(own(generator).generated)
		await process_frames(3)
		var first := grid.to_text()
		generator.new_seed.call()
		await process_frames(3)
		assert_ne(grid.to_text(), first)
		history_of(generator).undo()
		await process_frames(3)
		assert_eq([grid.to_text(), emissions.size()], [first, 3])
		generator.free()


func test_editor_generate_button_is_undone_and_redone():
	var maze := MazeGenerator.new()
	maze.live_preview = false
	own(maze)
	await process_frames(2)
	assert_eq(Kits.built(maze), [])
	maze.generate_now.call()
	var first := grid.to_text()
	maze.size = Vector2i(9, 9)
	maze.generate_now.call()
	assert_eq(grid.region.size, Vector2i(9, 9))
	history_of(maze).undo()
	assert_eq([grid.to_text(), maze.size], [first, Vector2i(9, 9)])
	history_of(maze).redo()
	assert_eq(grid.region.size, Vector2i(9, 9))
	history_of(maze).undo()
	history_of(maze).undo()
	assert_eq(Kits.built(maze), [])


func test_editor_undo_brings_back_a_level_that_was_saved_in_a_map():
	for map in [Kits.grid_map(), Kits.tile_map()]:
		var town = own(Kits.town(own(map)))
		town.live_preview = false
		town.generate()
		save(world)
		var loaded := load_saved()
		var loaded_town = loaded.get_child(2)
		loaded_town.size = Vector2i(4, 4)
		loaded_town.generate_now.call()
		assert_eq(loaded_town.map.get_used_cells().size(), 16)
		history_of(loaded_town).undo()
		assert_eq(loaded_town.map.get_used_cells().size(), 18 * 14)
		history_of(loaded_town).redo()
		assert_eq(loaded_town.map.get_used_cells().size(), 16)
		for node in [town, map, loaded]:
			node.free()


func test_editor_keeps_edits_made_by_hand_through_reopening_and_undo():
	var map: TileMapLayer = own(Kits.tile_map())
	own(Kits.town(map))
	await process_frames(2)
	map.erase_cell(Vector2i(3, 0))
	map.set_cell(Vector2i(4, 0), 0, Vector2i(RoadGenerator.PIECE_PARK, 0))
	save(world)
	var town = load_saved().get_child(2)
	var edited := func():
		return [3, 4].map(func(x): return town.map.get_cell_atlas_coords(Vector2i(x, 0)).x)
	await process_frames(2)
	assert_eq(edited.call(), [-1, RoadGenerator.PIECE_PARK])
	for button in [town.new_seed, town.generate_now]:
		button.call()
		await process_frames(2)
		assert_false(-1 in edited.call())
		history_of(town).undo()
		await process_frames(2)
		assert_eq(edited.call(), [-1, RoadGenerator.PIECE_PARK])


func test_editor_saves_a_previewed_city_small_and_the_same_twice():
	own(RoadGenerator.new()).size = Vector2i(100, 100)
	await process_frames(2)
	assert_eq(grid.region.size, Vector2i(800, 800))
	var first := save(world)
	assert_lt(first.length(), 600)
	var loaded := load_saved()
	await process_frames(2)
	assert_eq(save(loaded), first)


func test_editor_saves_a_previewed_map_the_same_twice():
	var map = own(Kits.grid_map())
	map.set_cell_item(Vector3i(3, 0, 3), Kits.USERS_OWN)
	own(Kits.town(map))
	await process_frames(2)
	var first := save(world)
	var loaded := load_saved()
	await process_frames(2)
	assert_eq(save(loaded), first)


func test_editor_warns_of_a_missing_piece_keeps_the_level_and_recovers():
	var map: GridMap = own(Kits.grid_map())
	var town = own(Kits.town(map))
	await process_frames(2)
	town.corner_piece = null
	town.size = Vector2i(5, 5)
	await process_frames(2)
	assert_eq(map.get_used_cells().size(), 18 * 14)
	town.generate_now.call()
	assert_error("corner_piece is missing")
	town.corner_piece = Kits.piece(1)
	await process_frames(2)
	assert_eq(map.get_used_cells().size(), 25)
	town.corner_piece.item = Kits.USERS_OWN
	await process_frames(2)
	assert_eq(map.get_cell_item(Vector3i.ZERO), Kits.USERS_OWN)


func test_editor_shows_only_the_properties_of_the_chosen_output():
	var town = own(RoadGenerator.new())
	var wanted := [["outskirts"], ["map", "park_pieces"], ["park_pieces"], []]
	for output in wanted.size():
		town.output = output
		var shown := shown_properties(town)
		assert_eq(["map", "outskirts", "park_pieces"].filter(shown.has), wanted[output])


func test_editor_survives_an_edit_of_every_property():
	for generator in [own(MazeGenerator.new()), own(RoadGenerator.new())]:
		var emissions := watch(generator.generated)
		var values := {TYPE_INT: 3, TYPE_FLOAT: 0.5, TYPE_VECTOR2I: Vector2i(9, 8), TYPE_BOOL: true}
		generator.grid = grid
		generator.see_through_target = world
		for property in ClassDB.class_get_property_list(generator.get_class(), true):
			if property.type in values:
				generator.set(property.name, values[property.type])
				await process_frames()
				generator.output = 0
		assert_gt(emissions.size(), 8)
