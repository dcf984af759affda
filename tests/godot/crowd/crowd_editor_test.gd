@tool
extends TestCase


func test_editor_shows_a_still_preview_that_follows_the_properties() -> void:
	for crowd in [add(CrowdMultiMesh.new()), add(CrowdMultiMesh2D.new())]:
		crowd.target = add(Node3D.new())
		crowd.initial_count = 50
		await process_frames(2)
		var before: PackedFloat32Array = crowd.multimesh.buffer
		assert_eq(crowd.multimesh.visible_instance_count, 50)
		await physics_frames(10)
		assert_eq(crowd.multimesh.buffer, before)


func test_editor_saves_a_large_preview_as_a_small_scene_twice_alike() -> void:
	var crowd = add(CrowdMultiMesh.new())
	crowd.name = "Horde"
	crowd.initial_count = 100_000
	var texts := []
	for round in 2:
		await process_frames(2)
		assert_gt(crowd.multimesh.visible_instance_count, 10_000)
		var scene := PackedScene.new()
		scene.pack(crowd)
		ResourceSaver.save(scene, "user://crowd.tscn")
		texts.append(FileAccess.get_file_as_string("user://crowd.tscn"))
		crowd.free()
		scene = ResourceLoader.load("user://crowd.tscn", "", ResourceLoader.CACHE_MODE_IGNORE)
		crowd = add(scene.instantiate(PackedScene.GEN_EDIT_STATE_MAIN))
	assert_lt(texts[0].length(), 300)
	assert_eq(texts[0], texts[1])


func test_editor_runs_a_crowd_after_its_target_without_signals_and_puts_it_back() -> void:
	for crowd in [add(CrowdMultiMesh.new()), add(CrowdMultiMesh2D.new())]:
		crowd.target = add(Node3D.new() if crowd is Node3D else Node2D.new())
		crowd.initial_count = 20
		crowd.speed *= 10.0
		await process_frames(2)
		var before = crowd.get_positions()
		var attacks := watch(crowd.agents_attacked)
		crowd.run_in_editor.call()
		var has_arrived := func(): return crowd.get_nearest(crowd.position, crowd.radius * 3) != -1
		assert_true(await wait_until(has_arrived))
		await physics_frames(70)
		assert_eq(attacks, [])
		crowd.run_in_editor.call()
		await process_frames(2)
		assert_eq(crowd.get_positions(), before)


func test_editor_handle_resizes_the_initial_area_and_the_region_with_undo() -> void:
	var root := add(Node2D.new())
	var grid: NavGrid = add(NavGrid.new(), root)
	grid.cell_size = 16
	grid.region = Rect2i(0, 0, 20, 20)
	var crowd: CrowdMultiMesh2D = add(CrowdMultiMesh2D.new(), root)
	crowd.position = Vector2(160, 160)
	crowd.initial_count = 10
	crowd.initial_area_size = Vector2(200, 200)
	await _drag(crowd, Vector2(260, 260), Vector2(240, 190))
	assert_near(crowd.initial_area_size, Vector2(160, 60), 0.1)
	for place in crowd.get_positions():
		assert_true(Rect2(80, 130, 160, 60).grow(0.1).has_point(place), str(place))
	await _drag(grid, Vector2(320, 320), Vector2(287, 273))
	assert_eq(grid.region, Rect2i(0, 0, 18, 17))
	var manager := EditorInterface.get_editor_undo_redo()
	manager.get_history_undo_redo(manager.get_object_history_id(grid)).undo()
	assert_eq(grid.region, Rect2i(0, 0, 20, 20))
	manager.clear_history()
	EditorInterface.inspect_object(null)


func test_editor_shows_only_the_grid_settings_of_the_source_in_use() -> void:
	var grid: NavGrid = add(NavGrid.new())
	var some := ["map", "colliders", "text", "max_slope", "wall_characters", "floor_level"]
	var find_shown := func():
		var shown := grid.get_property_list().filter(
			func(it): return it.usage & PROPERTY_USAGE_EDITOR
		)
		return some.filter(shown.map(func(it): return it.name).has)
	assert_eq(find_shown.call(), ["map", "colliders", "text", "wall_characters"])
	grid.text = "..."
	grid.colliders = add(Node3D.new())
	assert_eq(find_shown.call(), ["colliders", "text", "max_slope"])
	grid.text = ""
	assert_eq(find_shown.call(), ["colliders", "max_slope"])


func _drag(node: Node, from: Vector2, to: Vector2) -> void:
	EditorInterface.edit_node(node)
	await process_frames(3)
	var view: Control = (
		get_tree().root.find_children("*", "CanvasItemEditorViewport", true, false)[0]
	)
	var to_view := EditorInterface.get_editor_viewport_2d().global_canvas_transform
	var press := InputEventMouseButton.new()
	press.button_index = MOUSE_BUTTON_LEFT
	var release := press.duplicate()
	var motion := InputEventMouseMotion.new()
	press.pressed = true
	press.position = to_view * from
	motion.position = to_view * to
	for event in [press, motion, release]:
		view.gui_input.emit(event)
	await process_frames(3)
