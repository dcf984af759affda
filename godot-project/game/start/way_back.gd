extends CanvasLayer
## Stays above an example, and returns to the start screen on the same key as a level does.


func _input(event: InputEvent) -> void:
	if event.is_action_pressed(&"change_level"):
		get_tree().paused = false
		get_tree().change_scene_to_file(ProjectSettings.get_setting("application/run/main_scene"))
		queue_free()
