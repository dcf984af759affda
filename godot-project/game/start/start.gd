extends Control
## The start screen offers the levels. Each button is named after the folder of its level.

const LEVEL_ARGUMENT: String = "--level="

var _seconds: float = 0.0

@onready var _lure: Node2D = $Lure


func _ready() -> void:
	Input.set_default_cursor_shape(Input.CURSOR_ARROW)
	for button: Button in %Levels.get_children():
		button.pressed.connect(_play.bind(button.name.to_lower()))
	(%Levels.get_child(0) as Button).grab_focus()
	var wanted: String = "town" if BotRun.is_requested() else ""
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with(LEVEL_ARGUMENT):
			wanted = argument.trim_prefix(LEVEL_ARGUMENT)
	# This happens only at startup. Otherwise the player could never return to this screen.
	if wanted and Engine.get_process_frames() == 0:
		_play.call_deferred(wanted)


func _physics_process(delta: float) -> void:
	_seconds += delta
	_lure.position = size * Vector2(0.5 + 0.5 * sin(_seconds * 0.2), 0.95)


func _play(level: String) -> void:
	get_tree().change_scene_to_file("res://game/%s/%s.tscn" % [level, level])
