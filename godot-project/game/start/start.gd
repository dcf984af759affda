extends Control
## The start screen offers the levels and the examples. A level's button is named after its folder.

const EXAMPLES: String = "res://examples"
const WAY_BACK: PackedScene = preload("way_back.tscn")

var _seconds: float = 0.0

@onready var _lure: Node2D = $Lure
@onready var _address: LineEdit = %Address


func _ready() -> void:
	Input.set_default_cursor_shape(Input.CURSOR_ARROW)
	Connection.mode = Connection.Mode.ALONE
	for button: Button in %Levels.get_children():
		button.pressed.connect(_play.bind(button.name.to_lower()))
	(%Levels.get_child(0) as Button).grab_focus()
	# A browser cannot open the sockets that ENet needs.
	(%Coop as Control).visible = not OS.has_feature("web")
	(%Host as Button).pressed.connect(_play_together.bind(Connection.Mode.HOST))
	(%Join as Button).pressed.connect(_play_together.bind(Connection.Mode.JOIN))
	_address.text_submitted.connect(_play_together.bind(Connection.Mode.JOIN).unbind(1))
	_address.text = Connection.host_address
	_offer_examples()
	# This happens only at startup. Otherwise the player could never return to this screen.
	if Engine.get_process_frames() == 0:
		_follow_arguments.call_deferred()


func _physics_process(delta: float) -> void:
	_seconds += delta
	_lure.position = size * Vector2(0.5 + 0.5 * sin(_seconds * 0.2), 0.95)


func _play(level: String) -> void:
	get_tree().change_scene_to_file("res://game/%s/%s.tscn" % [level, level])


func _play_together(mode: Connection.Mode) -> void:
	Connection.mode = mode
	Connection.host_address = _address.text.strip_edges()
	_play("rooftop")


## An example's folder has a number before the name of its scene.
func _offer_examples() -> void:
	for folder: String in DirAccess.get_directories_at(EXAMPLES):
		var number: String = folder.get_slice("_", 0)
		if number.is_valid_int():
			var example: String = folder.trim_prefix(number + "_")
			var button: Button = Button.new()
			button.text = example.capitalize()
			button.add_theme_font_size_override(&"font_size", 14)
			button.pressed.connect(
				_open_example.bind("%s/%s/%s.tscn" % [EXAMPLES, folder, example])
			)
			%Examples.add_child(button)


func _open_example(path: String) -> void:
	get_tree().root.add_child(WAY_BACK.instantiate())
	get_tree().change_scene_to_file(path)


func _follow_arguments() -> void:
	var options: Dictionary[String, String] = {}
	for argument: String in OS.get_cmdline_user_args():
		options[argument.get_slice("=", 0)] = argument.get_slice("=", 1)
	Connection.port = int(options.get("--port", str(Connection.port)))
	_address.text = options.get("--join", _address.text)
	if "--join" in options or "--host" in options:
		_play_together(Connection.Mode.JOIN if "--join" in options else Connection.Mode.HOST)
	elif "--level" in options or BotRun.is_requested():
		_play(options.get("--level", "town"))
