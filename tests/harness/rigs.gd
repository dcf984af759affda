@tool
## Makes the characters of the tests. Each is 1.8 m tall, faces +Z and has a pure magenta left foot.

## STRIDE is the metres that one walk cycle covers. IMPACT is the fraction of the attack clip at
## which the sword is fully extended.
const STRIDE := 1.6
const IMPACT := 0.6
## Each bone has the name of its parent and its position in the scene.
const BONES := {
	"hips": ["", Vector3(0, 0.9, 0)],
	"chest": ["hips", Vector3(0, 1.2, 0)],
	"head": ["chest", Vector3(0, 1.5, 0)],
	"arm_l": ["chest", Vector3(0.35, 1.4, 0)],
	"arm_r": ["chest", Vector3(-0.35, 1.4, 0)],
	"leg_l": ["hips", Vector3(0.14, 0.9, 0)],
	"leg_r": ["hips", Vector3(-0.14, 0.9, 0)],
	"tail": ["hips", Vector3(0, 0.9, -0.2)],
}
## Each limb has a bone, the middle of its box, and the size of its box.
const LIMBS := [
	["arm_l", Vector3(0.35, 1.1, 0), Vector3(0.16, 0.6, 0.16)],
	["arm_r", Vector3(-0.35, 1.1, 0), Vector3(0.16, 0.6, 0.16)],
	["leg_l", Vector3(0.14, 0.5, 0), Vector3(0.2, 0.8, 0.2)],
	["leg_r", Vector3(-0.14, 0.45, 0), Vector3(0.2, 0.9, 0.2)],
]


static func pack(root: Node) -> PackedScene:
	for node in root.find_children("*", "", true, false):
		node.owner = root
	root.name = "Character"
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


## Returns a character with two skins, a body of three surfaces, a sword on a bone and a hidden hat.
## A higher `detail` gives more triangles.
static func skinned(weights := 4, detail := 1, has_root_motion := false) -> Node3D:
	var root := Node3D.new()
	var skeleton: Skeleton3D = child(root, Skeleton3D.new(), "Bones")
	for bone in BONES:
		var index := skeleton.add_bone(bone)
		skeleton.set_bone_parent(index, BONES.keys().find(BONES[bone][0]))
		skeleton.set_bone_rest(index, Transform3D(Basis.IDENTITY, _rest(bone)))
	skeleton.reset_bone_poses()

	var body := _skinned_part(skeleton, "Body", BONES.keys())
	var trunk := _box(Vector3(0.54, 0.6, 0.3), 3 * detail)
	_add_surface(body, [[trunk, Vector3(0, 1.2, 0), ""]], weights, patterned())
	var limbs := LIMBS.map(func(limb): return [_box(limb[2], detail), limb[1], limb[0]])
	_add_surface(body, limbs, weights, plain(Color.STEEL_BLUE))
	var foot := plain(Color.MAGENTA)
	foot.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	var sole := _box(Vector3(0.24, 0.1, 0.24), 0)
	_add_surface(body, [[sole, Vector3(0.14, 0.05, 0), "leg_l"]], weights, foot)

	var ball := SphereMesh.new()
	ball.radius = 0.17
	ball.height = 0.34
	ball.radial_segments = 10 * detail
	ball.rings = 5 * detail
	var head := _skinned_part(skeleton, "Head", ["head", "hips"])
	_add_surface(head, [[ball, Vector3(0, 1.63, 0), "head"]], 4, plain(Color.SANDY_BROWN))

	var hand: BoneAttachment3D = child(skeleton, BoneAttachment3D.new(), "Hand")
	hand.bone_name = "arm_r"
	part(hand, "Sword", Vector3(0, -0.8, 0), Vector3(0.08, 0.5, 0.14), Color.GOLD)
	part(skeleton, "Hat", Vector3(0, 1.9, 0), Vector3(0.8, 0.3, 0.8), Color.RED).visible = false
	_add_clips(root, func(bone): return "Bones:" + bone, has_root_motion)
	return root


## Returns a character of animated nodes without a skeleton. One of its parts is mirrored.
static func jointed() -> Node3D:
	var root := Node3D.new()
	var joints := {"": root}
	for bone in BONES:
		joints[bone] = child(joints[BONES[bone][0]], Node3D.new(), bone)
		joints[bone].position = _rest(bone)
	for limb in LIMBS + [["chest", Vector3(0, 1.3, 0), Vector3(0.5, 0.9, 0.3)]]:
		part(joints[limb[0]], "Box", limb[1] - BONES[limb[0]][1], limb[2], Color.TEAL)
	joints.arm_l.get_node("Box").scale = Vector3(-2, 1, 1)
	var wave: Animation = _add_clips(root, func(bone): return root.get_path_to(joints[bone]), false)
	for keys in [["hips/chest:rotation:y", 0.0, 1.0], ["hips/leg_r:visible", false, false]]:
		var track := wave.add_track(Animation.TYPE_VALUE)
		wave.track_set_path(track, keys[0])
		wave.track_insert_key(track, 0.0, keys[1])
		wave.track_insert_key(track, 1.0, keys[2])
	return root


## Returns a ball with three blend shapes. One is saved at half weight, and the clip "idle_too"
## changes the others, each through another type of track.
static func with_blend_shapes(mode: Mesh.BlendShapeMode) -> Node3D:
	var arrays := SphereMesh.new().get_mesh_arrays()
	var mesh := ArrayMesh.new()
	mesh.blend_shape_mode = mode
	var shapes := []
	for axis in 3:
		mesh.add_blend_shape("xyz"[axis])
		var shape := []
		shape.resize(Mesh.ARRAY_MAX)
		for column in [Mesh.ARRAY_VERTEX, Mesh.ARRAY_NORMAL, Mesh.ARRAY_TANGENT]:
			shape[column] = arrays[column].duplicate()
		for index in shape[Mesh.ARRAY_VERTEX].size():
			var point: Vector3 = shape[Mesh.ARRAY_VERTEX][index]
			var moved := point if mode == Mesh.BLEND_SHAPE_MODE_NORMALIZED else Vector3.ZERO
			moved[axis] += maxf(point[axis], 0.0) * 1.5
			shape[Mesh.ARRAY_VERTEX][index] = moved
		shapes.append(shape)
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, shapes)
	var root := Node3D.new()
	var ball := part(root, "Ball", Vector3(0, 0.6, 0), Vector3.ONE, Color.ORANGE)
	ball.mesh = mesh
	ball.rotation.y = 0.5
	ball.set_blend_shape_value(2, 0.5)
	var clip := Animation.new()
	clip.track_set_path(clip.add_track(Animation.TYPE_BLEND_SHAPE), "Ball:x")
	clip.track_set_path(clip.add_track(Animation.TYPE_VALUE), "Ball:blend_shapes/y")
	for time in [0.0, 1.0]:
		clip.blend_shape_track_insert_key(0, time, time)
		clip.track_insert_key(1, time, time)
	var library := AnimationLibrary.new()
	library.add_animation("idle", Animation.new())
	library.add_animation("idle_too", clip)
	library.add_animation("walk", Animation.new())
	library.add_animation("attack", Animation.new())
	library.add_animation("death", Animation.new())
	child(root, AnimationPlayer.new(), "AnimationPlayer").add_animation_library("", library)
	return root


static func child(parent: Node, node: Node, node_name: String) -> Node:
	node.name = node_name
	parent.add_child(node)
	return node


static func part(parent: Node, part_name: String, at: Vector3, size: Vector3, color: Color) -> Node:
	var node: MeshInstance3D = child(parent, MeshInstance3D.new(), part_name)
	node.position = at
	node.mesh = _box(size, 0)
	node.material_override = plain(color)
	return node


static func plain(color: Color) -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	return material


static func patterned() -> StandardMaterial3D:
	var material := plain(Color(1.0, 0.9, 0.8))
	material.albedo_texture = checks(Color.FOREST_GREEN, Color.WHEAT)
	return material


static func checks(one: Color, other: Color) -> Texture2D:
	var image := Image.create_empty(48, 48, false, Image.FORMAT_RGBA8)
	for y in 6:
		for x in 6:
			image.fill_rect(Rect2i(x * 8, y * 8, 8, 8), one if (x + y) % 2 else other)
	return ImageTexture.create_from_image(image)


static func _rest(bone: String) -> Vector3:
	return BONES[bone][1] - BONES.get(BONES[bone][0], ["", Vector3.ZERO])[1]


static func _box(size: Vector3, cuts: int) -> BoxMesh:
	var box := BoxMesh.new()
	box.size = size
	box.subdivide_width = cuts
	box.subdivide_height = cuts
	box.subdivide_depth = cuts
	return box


static func _skinned_part(skeleton: Skeleton3D, part_name: String, bones: Array) -> MeshInstance3D:
	var node: MeshInstance3D = child(skeleton, MeshInstance3D.new(), part_name)
	node.mesh = ArrayMesh.new()
	node.skeleton = ^".."
	node.skin = Skin.new()
	for bone in bones:
		node.skin.add_named_bind(bone, Transform3D(Basis.IDENTITY, -BONES[bone][1]))
	node.set_meta("bones", bones)
	return node


## Each piece has a mesh, a position and a bone. A piece without a bone is weighted to the first
## `count` bones.
static func _add_surface(node: MeshInstance3D, pieces: Array, count: int, paint: Material) -> void:
	var surface := SurfaceTool.new()
	var bones := PackedInt32Array()
	var weights := PackedFloat32Array()
	for piece in pieces:
		surface.append_from(piece[0], 0, Transform3D(Basis.IDENTITY, piece[1]))
		for point in piece[0].get_mesh_arrays()[Mesh.ARRAY_VERTEX]:
			var shares := range(count).map(func(bone): return 0.3 + absf(sin(bone + point.y * 2.0)))
			var total: float = shares.reduce(func(sum, share): return sum + share)
			for slot in count:
				bones.append(node.get_meta("bones").find(piece[2]) if piece[2] else slot)
				weights.append(float(slot == 0) if piece[2] else shares[slot] / total)
	var arrays := surface.commit_to_arrays()
	arrays[Mesh.ARRAY_BONES] = bones
	arrays[Mesh.ARRAY_WEIGHTS] = weights
	var flags := Mesh.ARRAY_FLAG_USE_8_BONE_WEIGHTS if count == 8 else 0
	node.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, flags)
	node.mesh.surface_set_material(node.mesh.get_surface_count() - 1, paint)


## Adds an AnimationPlayer with every clip, and returns the clip "Wave".
static func _add_clips(root: Node, path_of: Callable, has_root_motion: bool) -> Animation:
	var reach := STRIDE / 4
	var step := [Vector3(0, 0, reach), Vector3(0, 0, -reach), Vector3(0, 0.25, 0)]
	var walk := {
		"leg_l": {0.0: step[0], 0.5: step[1], 0.75: step[2], 1.0: step[0]},
		"leg_r": {0.0: step[1], 0.25: step[2], 0.5: step[0], 1.0: step[1]},
	}
	if has_root_motion:
		walk.hips = {0.0: Vector3.ZERO, 1.0: Vector3(0, 0, STRIDE)}
	var clips := {
		"Idle": {"arm_l": {0.0: _roll(0.4)}, "arm_r": {0.0: _roll(-0.4)}},
		"Walking_A": walk,
		"Walking_Backwards": {"head": {0.0: _pitch(1.0)}},
		"Block_Attack": {"head": {0.0: _pitch(-1.0)}},
		"Sword_Attack":
		{"arm_r": {0.0: _pitch(0), 0.3: _pitch(1), IMPACT: _pitch(-PI / 2), 1.0: _pitch(0)}},
		"Death_A": {"hips": {0.0: _roll(0), 1.0: _roll(1.5)}},
		"Wave":
		{
			"arm_l": {0.0: _roll(1.5), 1.0: _roll(3.0)},
			"head": {0.0: _pitch(0), 1.0: _pitch(0.8)},
			"leg_l": {0.0: Vector3.ZERO, 1.0: Vector3(0.4, 0.3, 0.5)},
			"tail": {0.0: Vector3.ZERO, 1.0: Vector3(-2, 0, 0)},
		},
	}
	var library := AnimationLibrary.new()
	for clip in clips:
		library.add_animation(clip, _animation(clips[clip], path_of))
	child(root, AnimationPlayer.new(), "Player").add_animation_library("", library)
	return library.get_animation("Wave")


## `tracks` maps each bone to its keys by time, which are either rotations or offsets.
static func _animation(tracks: Dictionary, path_of: Callable) -> Animation:
	var animation := Animation.new()
	for bone in tracks:
		var turns: bool = tracks[bone][0.0] is Quaternion
		var type := Animation.TYPE_ROTATION_3D if turns else Animation.TYPE_POSITION_3D
		var track := animation.add_track(type)
		animation.track_set_path(track, path_of.call(bone))
		for time in tracks[bone]:
			var key = tracks[bone][time]
			animation.track_insert_key(track, time, key if turns else key + _rest(bone))
	return animation


static func _pitch(angle: float) -> Quaternion:
	return Quaternion(Vector3.RIGHT, angle)


static func _roll(angle: float) -> Quaternion:
	return Quaternion(Vector3.BACK, angle)
