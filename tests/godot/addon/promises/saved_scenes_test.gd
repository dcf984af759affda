extends TestCase
## A scene that any release saved loads with its values. docs/development.md says how to add a set.

const Classes = preload("../classes.gd")
const FOLDER = "tests/godot/addon/promises/saved_scenes"
const OTHER_VALUES = {
	TYPE_STRING: "x",
	TYPE_STRING_NAME: &"saved",
	TYPE_VECTOR2: Vector2(2, 3),
	TYPE_VECTOR3: Vector3(2, 3, 4),
	TYPE_VECTOR2I: Vector2i(11, 9),
	TYPE_RECT2: Rect2(1, 2, 3, 4),
	TYPE_RECT2I: Rect2i(1, 2, 3, 4),
	TYPE_COLOR: Color.TEAL,
	TYPE_DICTIONARY: {1: 2.0},
	TYPE_PACKED_INT32_ARRAY: [1, 2],
}


func before_each():
	var version := OS.get_environment("SHAMBLE_RECORD")
	var path := checkout_path(FOLDER).path_join(version + ".tscn")
	if version and not FileAccess.file_exists(path):
		_record(path)


func test_every_saved_value_loads():
	var types_seen := []
	for file in DirAccess.get_files_at(checkout_path(FOLDER)):
		var scene: PackedScene = load(checkout_path(FOLDER).path_join(file))
		var root: Node = auto_free(scene.instantiate())
		var state := scene.get_state()
		for index in state.get_node_count():
			var node := root.get_node(state.get_node_path(index))
			assert_eq(node.get_class(), state.get_node_type(index), file)
			types_seen.append(node.get_class())
			for slot in state.get_node_property_count(index):
				var property := state.get_node_property_name(index, slot)
				_assert_loaded(node, property, state.get_node_property_value(index, slot))
	for type in Classes.node_names():
		assert_has(types_seen, type, "a saved scene for each class")


func _assert_loaded(node: Node, property: StringName, saved):
	var note := "%s: %s.%s" % [node.owner.scene_file_path.get_file(), node.name, property]
	if saved is float:
		# A property may hold 32 bits, and the text is read as 64.
		assert_near(node.get(property), saved, absf(saved) * 1e-6, note)
	else:
		assert_eq(node.get(property), node.get_node(saved) if saved is NodePath else saved, note)


## Saves a scene of every class, with its properties moved off their defaults.
func _record(path: String):
	var root: Node = auto_free(Classes.scene(Classes.node_names()))
	for type in Classes.node_names():
		var node := Classes.node_in(root, type)
		for property in Classes.properties(type):
			var default = ClassDB.class_get_property_default_value(type, property.name)
			for value in _other_values(property, default):
				if node.get(property.name) == default:
					node.set(property.name, value)
	# A property refuses the values that do not suit it.
	take_errors()
	var scene := PackedScene.new()
	scene.pack(root)
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	assert_eq(ResourceSaver.save(scene, path), OK)


func _other_values(property: Dictionary, default) -> Array:
	match property.type:
		TYPE_BOOL:
			return [not default]
		TYPE_INT, TYPE_FLOAT:
			return [default + 1, default - 1, 0.25]
	var other = OTHER_VALUES.get(property.type)
	return [] if other == null else [type_convert(other, property.type)]
