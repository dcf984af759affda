extends SceneTree
## Runs a test file as a game would, leaving the current scene free for the tests to change.


func _initialize() -> void:
	root.add_child(preload("runner.gd").new())
