@tool
extends TestCase
## Tests how a kind uses its scene or its sprite frames, without inspecting pixels.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Rigs := preload("res://tests/harness/rigs.gd")
const Sheets := preload("res://tests/harness/sheets.gd")


func test_the_clips_are_offered_in_a_dropdown() -> void:
	var model := CrowdKind.new()
	model.scene = Rigs.pack(Rigs.skinned())
	var sprite := CrowdKind2D.new()
	sprite.sprite_frames = Sheets.frames(
		{"hop_up": Color.RED, "hop_left": Color.RED, "sit": Color.RED}
	)
	for case in [[model, "Walking_A,Walking_Backwards,Wave"], [sprite, "hop,sit"]]:
		var all: Array = case[0].get_property_list()
		var clips := all.filter(func(property): return property.name.ends_with("_animation"))
		assert_eq(clips.size(), 6 if case[0] == model else 4)
		for property in clips:
			assert_eq(property.hint, PROPERTY_HINT_ENUM_SUGGESTION)
			assert_true(property.hint_string.ends_with(case[1]), property.hint_string)


func test_the_inspector_shows_the_clips_that_were_guessed() -> void:
	var sprite := CrowdKind2D.new()
	assert_eq(sprite.guessed_animations, "")
	sprite.sprite_frames = Sheets.frames({"hop_up": Color.RED, "bite": Color.RED, "sit": Color.RED})
	sprite.idle_animation = "sit"
	assert_eq(sprite.guessed_animations, "Walk: hop\nAttack: bite\nDeath: no clip")
	sprite.sprite_frames.rename_animation("bite", "die")
	sprite.sprite_frames.emit_changed()
	assert_eq(sprite.guessed_animations, "Walk: hop\nAttack: no clip\nDeath: die")
	var model := CrowdKind.new()
	model.scene = Rigs.pack(Rigs.skinned())
	assert_true("Walk: Walking_A\n" in model.guessed_animations, model.guessed_animations)
	var shown := model.get_property_list().filter(
		func(own): return own.name == "guessed_animations"
	)
	assert_eq(shown[0].usage, PROPERTY_USAGE_EDITOR | PROPERTY_USAGE_READ_ONLY)


func test_a_clip_that_no_kind_has_is_one_error_and_a_save_holds_one_that_plays() -> void:
	var colors := {}
	for clip in ["idle", "walk", "attack", "death", "Wave"]:
		colors[clip] = Color.RED
	for space in Crowds.spaces(self):
		var kind = space.kind()
		kind.set("scene", Rigs.pack(Rigs.skinned()))
		kind.set("sprite_frames", Sheets.frames(colors))
		var crowd = space.crowd({"kinds": [kind, space.kind()]})
		var ids := [crowd.spawn(space.at(0, 0)), crowd.spawn(space.at(5, 0), 1), 77]
		var before: PackedByteArray = crowd.save_state()
		crowd.play_agents_animation(ids, "Wive")
		assert_error("play_agents_animation", "Wive")
		assert_eq(crowd.save_state(), before)
		crowd.play_agents_animation(ids, "Wave", true)
		var playing: PackedByteArray = crowd.save_state()
		assert_ne(playing, before)
		var other = space.crowd({"kinds": crowd.kinds})
		assert_eq(other.load_state(playing), OK)
		Crowds.run(other, 0.1)


func test_nodes_share_a_bake_and_the_last_one_frees_it() -> void:
	var kind := CrowdKind.new()
	kind.scene = Rigs.pack(Rigs.skinned())
	var space = Crowds.spaces(self)[0]
	space.crowd()
	var counts := [_objects()]
	var crowds := []
	for index in 3:
		crowds.append(space.crowd({"kinds": [kind.duplicate(), kind]}))
		counts.append(_objects())
	assert_eq(counts[3] - counts[2], counts[2] - counts[1])
	assert_lt(counts[2] - counts[1], counts[1] - counts[0] - 8)
	crowds.map(func(crowd): crowd.free())
	assert_le(_objects(), counts[0])
	assert_eq(Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT), 0)


func test_an_unusable_scene_leaves_the_crowd_working() -> void:
	var flat := Rigs.skinned()
	flat.scale = Vector3(1, 1e-20, 1)
	var lone := MeshInstance3D.new()
	lone.mesh = PlaneMesh.new()
	for scene in [PackedScene.new(), Rigs.pack(Node2D.new()), Rigs.pack(flat), Rigs.pack(lone)]:
		var space = Crowds.spaces(self)[0]
		var crowd = space.crowd({"kinds": [space.kind({"scene": scene})]})
		crowd.damage(crowd.spawn_many([Vector3.ZERO, Vector3.ONE])[0], 1.0)
		Crowds.run(crowd, 0.2)
		assert_eq(crowd.get_count(), 1)
		assert_true(take_errors().all(func(text): return "Kind 0: Scene" in text))


func test_editor_previews_a_model_and_saves_none_of_it() -> void:
	var crowd: CrowdMultiMesh = add(CrowdMultiMesh.new())
	crowd.kinds = [CrowdKind.new()]
	crowd.kinds[0].scene = Rigs.pack(Rigs.skinned())
	crowd.kinds[0].scene.take_over_path("user://rig.tscn")
	await process_frames(2)
	assert_eq(crowd.multimesh.visible_instance_count, 0, "they are no zombies")
	var scene := PackedScene.new()
	scene.pack(crowd)
	ResourceSaver.save(scene, "user://horde.tscn")
	assert_lt(FileAccess.get_file_as_string("user://horde.tscn").length(), 600)


func _objects() -> int:
	return int(Performance.get_monitor(Performance.OBJECT_COUNT))
