extends SceneTree
## As a main loop, restores the game in the file that its argument names, and plays on.

const Game := preload("res://tests/godot/crowd/saved_game.gd")


func _initialize() -> void:
	await process_frame
	var game = Game.new(false, 2, true)
	root.add_child(game)
	var file := FileAccess.open(OS.get_cmdline_user_args()[0], FileAccess.READ)
	game.restore(file.get_var())
	print("story ", str(await game.play(40)).sha256_text())
	quit()
