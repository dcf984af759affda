@tool
extends Node3D
## Adds a node of each extension class, lets them run, prints their classes and quits. It also
## reports the size of each NavGrid scene that is named on the command line.


func _ready():
	for path in OS.get_cmdline_user_args():
		var grid: Node = load(path).instantiate()
		add_child(grid)
		print("level of ", grid.region.size)
		grid.free()
	var classes := Array(ClassDB.get_class_list()).filter(_is_extension_node)
	classes.sort()
	for type in classes:
		var actor := Node3D.new()
		add_child(actor)
		actor.add_child(ClassDB.instantiate(type))
	if Engine.is_editor_hint():
		# This waits for the help to be built. Godot aborts if it quits before that (godot#111048).
		Engine.get_singleton("EditorInterface").get_script_editor().goto_help("class_name:NavGrid")
	for frame in 30:
		await get_tree().process_frame
	for actor in get_children():
		print("tried ", actor.get_child(0).get_class())
	get_tree().quit()


func _is_extension_node(type) -> bool:
	var is_extension := ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION
	return is_extension and ClassDB.is_parent_class(type, "Node") and ClassDB.can_instantiate(type)
