extends CanvasLayer
## Shows the pause, win and lose screens of its parent level, and handles the keys that leave it.

const START_SCREEN: String = "res://game/start/start.tscn"
## The result screen waits this many seconds, so that the player sees how the game ended.
const RESULT_DELAY: float = 1.4
const WON_COLOR: Color = Color(1.0, 0.82, 0.3)
const LOST_COLOR: Color = Color(1.0, 0.4, 0.36)

@onready var _level: Level = get_parent()
@onready var _title: Label = %Title
@onready var _resume: Button = %Resume
@onready var _restart: Button = %Restart


func _ready() -> void:
	_restart.text = "New %s" % _level.name.to_lower()
	(%Quit as Button).visible = not OS.has_feature("web")
	_level.finished.connect(_on_level_finished)
	Input.set_default_cursor_shape(Input.CURSOR_CROSS)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"restart"):
		_restart_level()
	elif event.is_action_pressed(&"change_level"):
		_change_level()
	elif event.is_action_pressed(&"pause") and _level.state == Level.State.PLAYING:
		_set_paused(not visible)


func _set_paused(is_paused: bool) -> void:
	get_tree().paused = is_paused and _level.can_pause()
	if is_paused:
		_open("PAUSED" if _level.can_pause() else "MENU", Color.WHITE, _resume)
	else:
		hide()


func _open(title: String, color: Color, focused: Button) -> void:
	_title.text = title
	_title.modulate = color
	(%Figures as Label).text = (
		"\n"
		. join(
			[
				Numbers.grouped(_level.score),
				Numbers.grouped(_level.get_best_score()),
				Numbers.grouped(_level.get_kill_count()),
				Numbers.clock(_level.seconds),
			]
		)
	)
	_resume.visible = focused == _resume
	show()
	focused.grab_focus()


func _restart_level() -> void:
	_level.go_to(_level.scene_file_path)


func _change_level() -> void:
	_level.go_to(START_SCREEN)


func _quit() -> void:
	get_tree().quit()


func _on_level_finished() -> void:
	var has_won: bool = _level.state == Level.State.WON
	var title: String = _level.victory_text if has_won else _level.defeat_text
	var opening: Callable = _open.bind(title, WON_COLOR if has_won else LOST_COLOR, _restart)
	create_tween().tween_callback(opening).set_delay(RESULT_DELAY)
