@tool
extends EditorPlugin
## Runs a test file inside the editor, once the editor has settled.


func _enter_tree() -> void:
	if not "--mode=editor" in OS.get_cmdline_user_args():
		return
	OS.low_processor_usage_mode_sleep_usec = 1000
	await EditorInterface.get_resource_filesystem().filesystem_changed
	for frame in 10:
		await get_tree().process_frame
	add_child(load("res://tests/harness/runner.gd").new())
