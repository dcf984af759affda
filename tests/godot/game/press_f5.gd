extends SceneTree
## This main loop starts the scene that its first argument names, and presses F5 there.


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	change_scene_to_file(arguments[0])
	await scene_changed
	if current_scene is Siege:
		QuickSave.file = SaveFile.new(arguments[1])
		current_scene.announced.connect(func(_title, subtitle): print(subtitle))
	var event := InputEventKey.new()
	event.keycode = KEY_F5
	event.physical_keycode = KEY_F5
	event.pressed = true
	root.push_input(event)
	quit()
