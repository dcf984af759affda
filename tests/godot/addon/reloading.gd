@tool
extends Node
## Fills the open scene with every class, then has the editor reload a new library --reloads=N
## times. A reload cancels every await, so the steps are taken from _process.

const Classes = preload("classes.gd")
const ThreadedCrowd = preload("threaded_crowd.gd")
const LIBRARIES = "res://addons/shamble/bin/"
const FRAMES_TO_SETTLE = 20

var _reloads_wanted := 0
var _reloads := 0
var _frames := 0
var _next_step := "_fill_scene"
var _values := {}


func _ready():
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--reloads="):
			_reloads_wanted = argument.get_slice("=", 1).to_int()
	set_process(_reloads_wanted > 0)


func _process(_delta):
	_frames += 1
	if _next_step and _frames > FRAMES_TO_SETTLE:
		var step := _next_step
		_next_step = ""
		call(step)


func _then(step: String):
	_next_step = step
	_frames = 0


func _fill_scene():
	add_child(Classes.scene(Classes.node_names()))
	for node in find_children("*", "", true, false):
		if node.owner == $Root or node == $Root:
			node.owner = self
	GDExtensionManager.extensions_reloaded.connect(_then.bind("_check"))
	_then("_replace_library")


## What a rebuild does, and then a click back into the editor's window.
func _replace_library():
	_values = _property_values()
	ThreadedCrowd.step_new_crowd(self).name = "Threaded"
	if not ThreadedCrowd.wait_for_threads(true):
		push_error("the crowd started no thread")
	# Godot compares the file's time in whole seconds.
	OS.delay_msec(1020 - int(Time.get_unix_time_from_system() * 1000) % 1000)
	for file in DirAccess.get_files_at(LIBRARIES):
		DirAccess.copy_absolute(LIBRARIES + file, LIBRARIES + "new")
		DirAccess.rename_absolute(LIBRARIES + "new", LIBRARIES + file)
	get_tree().root.propagate_notification.call_deferred(NOTIFICATION_APPLICATION_FOCUS_IN)


func _check():
	if not ThreadedCrowd.wait_for_threads(false):
		push_error("threads outlived the reload")
	var values := _property_values()
	for key in _values:
		if values[key] != _values[key]:
			push_error("%s went from %s to %s" % [key, _values[key], values[key]])
	if $Root/Grid.is_solid(Vector2i(1, 1)):
		push_error("the grid lost its level")
	$Threaded.free()
	_reloads += 1
	_then("_replace_library" if _reloads < _reloads_wanted else "_wait_for_help")


## A reload rebuilds the help on a thread, and Godot aborts if it quits meanwhile (godot#111048).
func _wait_for_help():
	EditorInterface.get_script_editor().goto_help("class_name:NavGrid")
	_then("_finish")


func _finish():
	print("reloaded %d times" % _reloads)
	get_tree().quit()


func _property_values() -> Dictionary:
	var values := {}
	for type in Classes.node_names():
		for property in Classes.properties(type):
			if property.usage & PROPERTY_USAGE_STORAGE:
				values[type + "." + property.name] = Classes.node_in($Root, type).get(property.name)
	return values
