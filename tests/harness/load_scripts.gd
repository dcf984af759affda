extends SceneTree
## Compiles every script of the project, so that Godot logs what is wrong with any of them.


func _initialize() -> void:
	_load_scripts("res://")
	quit()


func _load_scripts(folder: String) -> void:
	for entry in ResourceLoader.list_directory(folder):
		if entry.ends_with("/"):
			_load_scripts(folder + entry)
		elif entry.ends_with(".gd"):
			load(folder + entry)
