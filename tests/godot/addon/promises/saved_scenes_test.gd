extends TestCase
## A scene that any release saved loads with its values. docs/development.md says how to add a set.

const Classes = preload("../classes.gd")
const OtherValues = preload("other_values.gd")
const Records = preload("records.gd")

var folder := Records.folder(self, "saved_scenes")


func before_each():
	var path := folder.path_join(Records.release() + ".tscn")
	if Records.is_due(path):
		_record(path)


func test_every_saved_value_loads():
	var types_seen := []
	for file in DirAccess.get_files_at(folder):
		var scene: PackedScene = load(folder.path_join(file))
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
		OtherValues.apply(Classes.node_in(root, type))
	# A property refuses the values that do not suit it.
	take_errors()
	var scene := PackedScene.new()
	scene.pack(root)
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	assert_eq(ResourceSaver.save(scene, path), OK)
