extends TestCase
## Runs each gdscript block of the manual as a node's script, in a scene with a grid.
##
## The node gets a child for each `$Name` in the block, and a node for each exported one. A child's
## class is the one that the block declares for it, or else its name, or else the scene's own.

const Classes = preload("classes.gd")
const TICKS = 30


func test_every_gdscript_block_runs_with_a_clean_log():
	var fence := RegEx.create_from_string("(?ms)^```gdscript\\n(.*?)^```")
	var count := 0
	for page in _pages("docs") + ["README.md", "godot-project/addons/shamble/README.md"]:
		var text := FileAccess.get_file_as_string(checkout_path(page))
		for block in fence.search_all(text):
			var place := "%s:%d" % [page, text.count("\n", 0, block.get_start(1))]
			report_progress(place)
			await _run_block(block.get_string(1), place)
			assert_eq(test_record.error_log.take_faults() + take_errors(), [], place)
			count += 1
	assert_gt(count, 0, "blocks found")


func _pages(folder: String) -> Array:
	var pages := []
	for file in DirAccess.get_files_at(checkout_path(folder)):
		if file.ends_with(".md"):
			pages.append(folder.path_join(file))
	for child in DirAccess.get_directories_at(checkout_path(folder)):
		pages += _pages(folder.path_join(child))
	return pages


func _run_block(source: String, place: String):
	var script := GDScript.new()
	script.source_code = source
	if not assert_true(source.begins_with("extends "), place + " is a whole script"):
		return
	if not assert_eq(script.reload(), OK, place + " compiles"):
		return
	var node: Node = script.new()
	var root := Classes.scene([], node is CanvasItem)
	root.add_child(node)
	for reference in RegEx.create_from_string("(?:: (\\w+) = )?\\$([\\w/]+)").search_all(source):
		_add_path(node, reference.get_string(2), reference.get_string(1), root.get_class())
	for property in script.get_script_property_list():
		if property.hint == PROPERTY_HINT_NODE_TYPE:
			node.set(property.name, _find_or_add(root, property.hint_string))
	add_child(root)
	await physics_frames(TICKS)
	root.free()


func _add_path(parent: Node, path: String, declared_type: String, usual_type: String):
	for part in path.split("/"):
		if not parent.has_node(part):
			var is_declared := declared_type and part == path.get_file()
			var type := part if ClassDB.class_exists(part) else usual_type
			var child: Node = ClassDB.instantiate(declared_type if is_declared else type)
			child.name = part
			if child is NavGrid:
				child.text = Classes.LEVEL
			parent.add_child(child)
		parent = parent.get_node(part)


func _find_or_add(root: Node, type: String) -> Node:
	for path in ["Target", "Grid"]:
		if root.get_node(path).is_class(type):
			return root.get_node(path)
	return add(ClassDB.instantiate(type), root)
