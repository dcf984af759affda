@tool
extends "stage.gd"
## Tests which colliders a NavGrid reads, when it reads them and what it refuses.

const Shapes = preload("res://tests/harness/shapes.gd")

var level: Node


func make_level(children: Array, settings := {}) -> void:
	level = add(Node2D.new() if children and children[0] is Node2D else Node3D.new())
	children.map(level.add_child)
	grid = add(Shapes.with(NavGrid.new(), settings.merged({colliders = level})), level)


func door() -> StaticBody3D:
	return Shapes.block(Vector3(5.2, 0, 0), Vector3(5.3, 3, 10))


func is_open() -> bool:
	return grid.are_cells_connected(Vector2i(1, 1), Vector2i(8, 8))


func test_characters_areas_and_what_is_off_are_no_walls():
	var others := []
	for type in ["CharacterBody3D", "Area3D", "RigidBody3D"]:
		var body := door()
		others.append(ClassDB.instantiate(type))
		body.get_child(0).reparent(others[-1], false)
		others[-1].transform = body.transform
		body.free()
	others += [door(), door(), door()]
	others[3].get_child(0).disabled = true
	others[4].process_mode = PROCESS_MODE_DISABLED
	others[5].collision_layer = 2
	make_level([Shapes.ground(10)] + others, {collision_mask = 1})
	assert_eq(grid.region, Rect2i(0, 0, 10, 10))
	assert_false("#" in grid.to_text())
	grid.collision_mask = 3
	assert_false(is_open())


func test_csg_is_there_by_the_second_physics_frame_and_edits_stay():
	var solid: CSGBox3D = Shapes.with(
		CSGBox3D.new(), {size = Vector3(10, 4, 10), use_collision = true}
	)
	solid.position = Vector3(5, 1, 5)
	var hollow := {
		size = Vector3(8, 4, 8), position = Vector3.UP, operation = CSGShape3D.OPERATION_SUBTRACTION
	}
	solid.add_child(Shapes.with(CSGBox3D.new(), hollow))
	make_level([solid], {region = Rect2i(0, 0, 10, 10)})
	grid.set_cost(Vector2i(4, 4), 3.0)
	await physics_frames(2)
	assert_eq(grid.to_text().split("\n").slice(0, 2), ["##########", "#........#"])
	assert_eq(grid.get_cost(Vector2i(4, 4)), 3.0)
	assert_near(grid.get_height(Vector2i(0, 3)), 3.0)


func test_a_grid_map_with_a_ramp():
	var map: GridMap = Shapes.with(
		GridMap.new(), {mesh_library = MeshLibrary.new(), cell_size = Vector3(2, 1, 2)}
	)
	var items := [
		Shapes.with(BoxShape3D.new(), {size = map.cell_size}), Shapes.wedge(map.cell_size)
	]
	for item in 2:
		map.mesh_library.create_item(item)
		map.mesh_library.set_item_shapes(item, [items[item], Transform3D.IDENTITY])
	for x in 8:
		for z in 8:
			map.set_cell_item(Vector3i(x, 0 if z >= 5 else -1, z), 0)
	var turn := map.get_orthogonal_index_from_basis(Basis(Vector3.UP, -PI / 2))
	map.set_cell_item(Vector3i(3, 0, 4), 1, turn)
	make_level([map])
	var path := agent_at(0, 0).find_path(Vector2i(0, 0), Vector2i(0, 15))
	assert_true(Vector2i(6, 9) in path or Vector2i(7, 9) in path, grid.to_text())
	assert_near(grid.cell_to_world_3d(Vector2i(0, 15)), Vector3(0.5, 1, 15.5))


func test_tile_polygons_scene_tiles_and_a_thin_fence():
	var layer := make_layer(["0000", "0100"])
	var scenes := TileSetScenesCollectionSource.new()
	var prop := Shapes.rectangle(Rect2(-3, -3, 6, 6))
	prop.get_child(0).owner = prop
	var scene := PackedScene.new()
	scene.pack(auto_free(prop))
	layer.set_cell(
		Vector2i(3, 0),
		layer.tile_set.add_source(scenes),
		Vector2i.ZERO,
		scenes.create_scene_tile(scene)
	)
	layer.add_child(Shapes.rectangle(Rect2(1, 0, 2, 32)))
	var settings := {colliders = layer, cell_size = 8.0, region = Rect2i(0, 0, 8, 4)}
	grid = add(Shapes.with(NavGrid.new(), settings))
	await physics_frames(2)
	assert_eq(grid.to_text(), "#.....##\n#.....##\n#.##....\n#.##....")
	grid = add(Shapes.with(NavGrid.new(), {map = layer}))
	assert_eq(grid.to_text(), "...#\n.#..")


func test_an_area_is_read_again_and_the_rest_keeps_its_edits():
	var gate := door()
	make_level([Shapes.ground(30), gate], {region = Rect2i(0, 0, 12, 10)})
	await physics_frames(2)
	grid.set_solid(Vector2i(0, 9), true)
	for is_shut in [false, true, false]:
		gate.position.y = 1.5 if is_shut else -9.0
		assert_eq(is_open(), is_shut)
		grid.rebuild_region(Rect2i(5, -100, 1, 200))
		assert_eq(is_open(), not is_shut)
		await physics_frames()
	assert_eq(grid.to_text().count("#"), 1)
	grid.rebuild_region(Rect2i(0, 0, -1, 1))
	assert_error("rebuild_region", "negative")


func test_an_edited_terrain_is_seen_when_an_area_is_read_again():
	var hill := Shapes.terrain(20, func(_x, _z): return 0.0)
	make_level([hill])
	await physics_frames(2)
	var shape: HeightMapShape3D = hill.get_child(0).shape
	var heights := shape.map_data
	heights.fill(0.25)
	shape.map_data = heights
	grid.rebuild_region(Rect2i(2, 2, 2, 2))
	assert_eq([grid.get_height(Vector2i(2, 2)), grid.get_height(Vector2i(9, 9))], [0.25, 0.0])


func test_what_cannot_be_read_leaves_the_grid():
	make_level([Shapes.ground(10), door()])
	await physics_frames(2)
	var before := grid.save_state()
	var faults := {
		"endless plane": Shapes.body_3d(WorldBoundaryShape3D.new()),
		"raise cell_size": Shapes.ground(50_000),
		"no static collision": Node3D.new(),
	}
	for cause in faults:
		grid.colliders = add(faults[cause])
		await physics_frames(2)
		assert_error("NavGrid.colliders", cause)
		assert_eq(grid.save_state(), before)


func test_an_endless_plane_fills_a_region():
	var plane := Shapes.body_3d(WorldBoundaryShape3D.new(), Transform3D(Basis(), Vector3.UP * 2))
	make_level([plane], {region = Rect2i(-2, -2, 4, 1)})
	assert_eq([grid.to_text(), grid.get_height(Vector2i(-1, -2))], ["....", 2.0])


func test_editor_fills_the_data_which_then_stands_in_for_the_level():
	var gate := door()
	make_level([Shapes.ground(10), gate], {data = NavGridData.new()})
	grid.notification(NOTIFICATION_EDITOR_PRE_SAVE)
	var shut: NavGridData = grid.data.duplicate()
	gate.free()
	grid.notification(NOTIFICATION_EDITOR_PRE_SAVE)
	assert_true(is_open())
	assert_ne(grid.data.bytes, shut.bytes)
	grid = add(Shapes.with(NavGrid.new(), {data = shut}))
	assert_eq([is_open(), grid.get_height(Vector2i(5, 5))], [false, 3.0])


func test_a_game_trusts_the_data_until_it_rebuilds():
	make_level([Shapes.ground(10), door()], {cell_size = 0.5})
	var data := Shapes.with(NavGridData.new(), {bytes = grid.save_state()})
	level.free()
	make_level([Shapes.ground(10)], {data = data})
	await physics_frames(2)
	assert_eq([grid.cell_size, grid.is_solid(Vector2i(10, 3))], [0.5, true])
	grid.rebuild()
	assert_false(grid.is_solid(Vector2i(10, 3)))


func test_the_first_agents_stand_where_there_is_a_way_to_their_node():
	make_level([Shapes.ground(10), door()])
	var crowd: CrowdMultiMesh = add(
		Shapes.with(CrowdMultiMesh.new(), {initial_count = 40, position = Vector3(7, 0, 5)})
	)
	await physics_frames(2)
	assert_eq(Array(crowd.get_positions()).filter(func(at): return at.x < 5.3), [])
	assert_eq(crowd.get_count(), 40)
