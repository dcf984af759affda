extends TestCase
## Runs each gdscript block of the manual as a node's script, in a scene with a grid.
##
## The node gets a child for each `$Name` in the block, and a node for each exported one. A child's
## class is the one that the block declares for it, or else its name, or else the scene's own.
## Every block needs a method in manual_scripts.gd, which checks that it does what its page says.

const Classes = preload("classes.gd")
const FiveMinutes = preload("five_minutes.gd")
const ManualScripts = preload("manual_scripts.gd")
const TICKS = 30
## Keeps what a block prints, for its check to read.
const PRINT = """
var printed: Array = []
func _print(...values: Array) -> void:
	printed.append(values)
"""


func test_every_gdscript_block_does_what_its_page_says_with_a_clean_log():
	var fence := RegEx.create_from_string("(?ms)^```gdscript\\n(.*?)^```")
	var count := 0
	for page in _pages("docs") + ["README.md", "godot-project/addons/shamble/README.md"]:
		var text := FileAccess.get_file_as_string(checkout_path(page))
		var blocks := fence.search_all(text)
		for block in blocks:
			var title: String = page.get_file().get_basename().to_lower().replace("-", "_")
			var place := "%s:%d" % [page, text.count("\n", 0, block.get_start(1))]
			report_progress(place)
			await _run_block(block.get_string(1), place, "%s_%d" % [title, blocks.find(block) + 1])
			assert_eq(test_record.error_log.take_faults() + take_errors(), [], place)
			count += 1
	assert_gt(count, 0, "blocks found")


func test_the_3d_start_gives_time_to_look_round_attacks_that_hurt_and_a_gun_that_kills():
	var root := add(FiveMinutes.build_3d(FileAccess.get_file_as_string(checkout_path("README.md"))))
	var to_screen := func(place):
		return get_viewport().get_camera_3d().unproject_position(place + Vector3.UP)
	await _play_start(root.get_node("CharacterBody3D"), to_screen)


func test_the_2d_start_gives_time_to_look_round_attacks_that_hurt_and_a_gun_that_kills():
	var page := FileAccess.get_file_as_string(checkout_path("docs/start-2d.md"))
	var root := add(FiveMinutes.build_2d(page))
	var to_screen := func(place): return get_viewport().canvas_transform * place
	await _play_start(root.get_node("CharacterBody2D"), to_screen)


func _play_start(player: Node, to_screen: Callable):
	var bites := watch(player.horde.agents_attacked)
	await physics_frames(8 * 60)
	assert_eq(bites, [])
	assert_true(await wait_until(func(): return bites, 20 * 60))
	assert_lt(player.health, 100)
	var click := InputEventMouseButton.new()
	click.position = to_screen.call(player.horde.get_agent_position(bites[0][1][0]))
	click.button_index = MOUSE_BUTTON_LEFT
	click.pressed = true
	get_viewport().push_input(click, true)
	await physics_frames(10)
	assert_false(player.horde.is_alive(bites[0][1][0]))


## Accessors go with their property, and a 2D class with its twin.
func test_the_manual_names_every_member():
	var pages := _pages("docs").filter(func(page): return "benchmarks" not in page)
	var manual := "".join(
		pages.map(func(page): return FileAccess.get_file_as_string(checkout_path(page)))
	)
	var snapshot := FileAccess.get_file_as_string(
		"res://tests/godot/addon/promises/api_snapshot.txt"
	)
	var members := RegEx.create_from_string("(?m)^(\\w+) (?:func|var|signal|const) ([a-zA-Z]\\w*)")
	var missing := {}
	for found in members.search_all(snapshot):
		var member := found.get_string(2)
		var is_accessor := "%s var %s:" % [found.get_string(1), member.substr(4)] in snapshot
		if not is_accessor and not RegEx.create_from_string("\\b%s\\b" % member).search(manual):
			missing[member] = true
	assert_eq(" ".join(missing.keys()), "")


func _pages(folder: String) -> Array:
	var pages := []
	for file in DirAccess.get_files_at(checkout_path(folder)):
		if file.ends_with(".md"):
			pages.append(folder.path_join(file))
	for child in DirAccess.get_directories_at(checkout_path(folder)):
		pages += _pages(folder.path_join(child))
	return pages


func _run_block(source: String, place: String, key: String):
	var script := GDScript.new()
	script.source_code = source.replace("print(", "_print(") + PRINT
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
	var scripts := ManualScripts.new(self, root, node)
	if assert_true(scripts.has_method(key), "manual_scripts.gd has no method " + key):
		await scripts.call(key)
		await physics_frames(TICKS)
	root.free()


func _add_path(parent: Node, path: String, declared_type: String, usual_type: String):
	for part in path.split("/"):
		if not parent.has_node(part):
			var is_declared := (
				ClassDB.is_parent_class(declared_type, "Node") and part == path.get_file()
			)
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
