## Builds the character of the benchmarks, as scenes and as a crowd. SHAMBLE_MODEL may name a glTF
## file to use for it.

const Rigs := preload("res://tests/harness/rigs.gd")


static func scene() -> PackedScene:
	var file := OS.get_environment("SHAMBLE_MODEL")
	if not file:
		return Rigs.pack(Rigs.skinned(4, 4))
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	if document.append_from_file(file, state) != OK:
		push_error("cannot read " + file)
	return Rigs.pack(document.generate_scene(state))


## Returns an instance that walks on the spot.
static func walker(character: PackedScene) -> Node3D:
	var instance := character.instantiate()
	# A release build logs an error for each BoneAttachment3D that leaves the tree. Removing them
	# only makes Godot's side of the comparison faster.
	instance.find_children("*", "BoneAttachment3D").map(func(node): node.free())
	var player: AnimationPlayer = instance.find_child("*Player")
	var clips := Array(player.get_animation_list())
	var walk: String = clips.filter(func(clip): return "walk" in clip.to_lower())[0]
	player.get_animation(walk).loop_mode = Animation.LOOP_LINEAR
	player.autoplay = walk
	return instance


## Returns a crowd that walks toward a distant target. With no character, it is of zombies.
static func crowd(character: PackedScene, count: int) -> CrowdMultiMesh:
	var node := CrowdMultiMesh.new()
	node.kinds = [CrowdKind.new()]
	node.kinds[0].scene = character
	node.initial_count = count
	var target := Node3D.new()
	target.position.x = 1000
	node.add_child(target)
	node.target = target
	return node
