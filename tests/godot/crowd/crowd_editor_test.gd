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
