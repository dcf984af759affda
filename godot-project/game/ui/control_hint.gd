@tool
extends HBoxContainer
## Shows one control on the screen, with its key or button on the device that was used last.

const STICK_THRESHOLD: float = 0.5

@export var keyboard: String
@export var gamepad: String
@export var caption: String

@onready var _key: Label = $Key


func _ready() -> void:
	_key.text = keyboard
	($Caption as Label).text = caption


func _input(event: InputEvent) -> void:
	var stick: InputEventJoypadMotion = event as InputEventJoypadMotion
	if event is InputEventJoypadButton or (stick and absf(stick.axis_value) > STICK_THRESHOLD):
		_key.text = gamepad
	elif event is InputEventKey or event is InputEventMouseButton:
		_key.text = keyboard
